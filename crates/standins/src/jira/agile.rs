//! Boards and sprints, under `/rest/agile/1.0`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::board::{Board, BoardKind, Column};
use super::issue::{OTHER_POINTS_FIELD, POINTS_FIELD};
use super::jql::Query;
use super::refusal::refusal;
use super::render;
use super::site::{Site, Sprint};
use crate::http::{Answer, Request};

impl Site {
    pub(super) fn agile(&self, request: &Request, path: &[&str]) -> Answer {
        match path {
            _ if request.method != "GET" => refusal(405, "The stand-in takes no writes."),
            [.., "issue" | "backlog"] if self.is_cloud() => {
                refusal(410, "The requested API has been removed.")
            }
            ["board"] => match request.text("projectKeyOrId") {
                Some(key) if !self.has_project(key) => refusal(400, "No project was found."),
                project => {
                    let boards = self.boards.iter();
                    let listed =
                        boards.filter(|board| project.is_none_or(|key| self.lists(board, key)));
                    self.page(
                        request,
                        listed.map(|board| self.board_json(board)).collect(),
                    )
                }
            },
            ["board", id, part @ ..] => {
                match self.boards.iter().find(|b| b.id.to_string() == *id) {
                    Some(board) => self.board_part(request, board, part),
                    None => refusal(404, "The requested board cannot be viewed."),
                }
            }
            ["sprint", id] => match self.sprints.iter().find(|s| s.id.to_string() == *id) {
                Some(sprint) => Answer::ok(self.sprint_json(sprint)),
                None => refusal(404, "We could not find the sprint."),
            },
            _ => Answer::page(404, "Oops, you've found a dead link"),
        }
    }

    fn lists(&self, board: &Board, project: &str) -> bool {
        board.project == project
            || self
                .filter_of(board)
                .is_some_and(|filter| filter.mentions(project))
    }

    fn filter_of(&self, board: &Board) -> Option<Query> {
        Query::parse(board.filter.as_ref()?, self).ok()
    }

    fn board_part(&self, request: &Request, board: &Board, part: &[&str]) -> Answer {
        match (part, board.fails_with) {
            ([], _) => Answer::ok(self.board_json(board)),
            (_, Some(status)) => refusal(status, "The board's filter is not valid."),
            (["sprint"], _) if matches!(board.kind, BoardKind::Kanban | BoardKind::Simple) => {
                refusal(400, "Das Board unterstützt keine Sprints")
            }
            (["sprint"], _) => self.board_sprints(request, board),
            (["configuration"], _) => Answer::ok(self.configuration(board)),
            _ => Answer::page(404, "Oops, you've found a dead link"),
        }
    }

    /// Those that were made on the board, and any other that holds one of its issues.
    fn board_sprints(&self, request: &Request, board: &Board) -> Answer {
        let filter = self.filter_of(board);
        let holding: HashSet<u64> = self
            .issues
            .values()
            .filter(|issue| {
                filter
                    .as_ref()
                    .is_some_and(|filter| filter.matches(issue, self))
            })
            .flat_map(|issue| issue.sprints.iter().copied())
            .collect();
        let states = request.list("state");
        let sprints = self
            .sprints
            .iter()
            .filter(|sprint| sprint.board == board.id || holding.contains(&sprint.id))
            .filter(|sprint| states.is_empty() || states.iter().any(|state| state == sprint.state));
        let sprints: Vec<Value> = sprints.map(|sprint| self.sprint_json(sprint)).collect();
        if sprints.is_empty() && self.omits_empty_values {
            return Answer::ok(json!({"startAt": 0, "maxResults": 50, "isLast": true}));
        }
        self.page(request, sprints)
    }

    /// Where Data Center has two dates, Cloud has the real one.
    fn sprint_json(&self, sprint: &Sprint) -> Value {
        let mut json = render::sprint(sprint, "originBoardId");
        if let Some(activated) = sprint.activated {
            let member = if self.is_cloud() {
                "startDate"
            } else {
                "activatedDate"
            };
            json[member] = format!("{activated:.3}").into();
        }
        json
    }

    fn configuration(&self, board: &Board) -> Value {
        let columns = if board.columns.is_empty() {
            self.usual_columns()
        } else {
            board.columns.clone()
        };
        let has_limits = columns
            .iter()
            .any(|column| column.least.or(column.most).is_some());
        let mut json = json!({
            "id": board.id, "name": board.name, "filter": {"id": board.id.to_string()},
            "columnConfig": {
                "columns": columns.iter().map(|column| self.column_json(column)).collect::<Value>(),
                "constraintType": if has_limits { "issueCount" } else { "none" },
            },
        });
        if let Some(query) = &board.sub_filter {
            json["subQuery"] = json!({"query": query});
        }
        if board.kind == BoardKind::Scrum {
            let field = match (board.uses_other_points, self.has_points_field) {
                (true, _) => OTHER_POINTS_FIELD,
                (false, true) => POINTS_FIELD,
                (false, false) => "timeoriginalestimate",
            };
            json["estimation"] = json!({"type": "field", "field": {"fieldId": field}});
        }
        json
    }

    fn usual_columns(&self) -> Vec<Column> {
        let column = |(name, category): (&str, &str)| Column {
            name: name.to_owned(),
            statuses: self
                .statuses
                .iter()
                .filter(|status| status.category == category && !status.deleted)
                .map(|status| status.name.clone())
                .collect(),
            least: None,
            most: None,
        };
        [
            ("To Do", "new"),
            ("In Progress", "indeterminate"),
            ("Done", "done"),
        ]
        .map(column)
        .into()
    }

    fn column_json(&self, column: &Column) -> Value {
        let statuses = self
            .statuses
            .iter()
            .filter(|status| column.statuses.contains(&status.name));
        let mut json = json!({"name": column.name});
        json["statuses"] = statuses.map(|status| json!({"id": status.id})).collect();
        for (member, limit) in [("min", column.least), ("max", column.most)] {
            if let Some(limit) = limit {
                json[member] = limit.into();
            }
        }
        json
    }

    fn board_json(&self, board: &Board) -> Value {
        let kind = match board.kind {
            BoardKind::Scrum => "scrum",
            BoardKind::Kanban => "kanban",
            BoardKind::Simple | BoardKind::SimpleWithSprints => "simple",
        };
        let mut json = json!({"id": board.id, "name": board.name, "type": kind});
        if self.is_cloud() {
            json["location"] = match board.project.as_str() {
                "" => json!({"userAccountId": "712020:ana"}),
                project => json!({"projectKey": project}),
            };
        }
        json
    }

    /// These pages have no total.
    fn page(&self, request: &Request, all: Vec<Value>) -> Answer {
        let start = request.number("startAt", 0);
        let most = self.page_size(request, 50, 50);
        let is_last = start + most >= all.len();
        let values: Vec<Value> = all.into_iter().skip(start).take(most).collect();
        Answer::ok(
            json!({"startAt": start, "maxResults": most, "isLast": is_last, "values": values}),
        )
    }
}
