//! Searching, and Cloud's two bulk reads.

use serde_json::{Value, json};

use super::issue::Issue;
use super::jql::Query;
use super::refusal::refusal;
use super::render::View;
use super::site::Site;
use crate::http::{Answer, Request};

impl Site {
    pub(super) fn view(&self, request: &Request) -> View {
        View {
            fields: request.list("fields"),
            changelog: request
                .list("expand")
                .iter()
                .any(|part| part == "changelog"),
            most_comments: if self.is_cloud() { 20 } else { usize::MAX },
            most_histories: 40,
        }
    }

    /// Cloud's search: no total, `startAt` is ignored, and a wrong query matches nothing.
    pub(super) fn search_by_token(&self, request: &Request) -> Answer {
        let jql = request.text("jql").unwrap_or_default();
        if jql.is_empty() || jql.starts_with("ORDER BY") {
            return refusal(400, "Unbounded JQL queries are not allowed here.");
        }
        if let Some(refusal) = self.refusal_of(request) {
            return refusal;
        }
        let Some(start) = page_start(request) else {
            return bad_token();
        };
        let view = self.view(request);
        let ids_only = view
            .fields
            .iter()
            .all(|field| field == "id" || field == "key");
        let most = self.page_size(request, 50, if ids_only { 5000 } else { 100 });
        let found = self.find(jql).unwrap_or_default();
        let shown: Vec<&Issue> = found.iter().copied().skip(start).take(most).collect();
        if let Some(failure) = self.choke_on(&shown, &view) {
            return failure;
        }
        let mut page = json!({"isLast": start + most >= found.len()});
        page["issues"] = shown
            .iter()
            .map(|issue| self.issue_json(issue, &view))
            .collect();
        if start + most < found.len() {
            let next = if self.repeats_page {
                most
            } else {
                start + most
            };
            page["nextPageToken"] = format!("page-{next}").into();
        }
        Answer::ok(page)
    }

    pub(super) fn search_by_offset(&self, request: &Request) -> Answer {
        if let Some(refusal) = self.refusal_of(request) {
            return refusal;
        }
        let found = match self.find(request.text("jql").unwrap_or_default()) {
            Ok(found) => found,
            Err(message) => return refusal(400, &message),
        };
        let start = if self.repeats_page {
            0
        } else {
            request.number("startAt", 0)
        };
        let most = self.page_size(request, 50, 1000);
        let view = self.view(request);
        let shown: Vec<&Issue> = found.iter().copied().skip(start).take(most).collect();
        if let Some(failure) = self.choke_on(&shown, &view) {
            return failure;
        }
        let mut page = json!({"startAt": start, "maxResults": most, "total": found.len()});
        page["issues"] = shown
            .iter()
            .map(|issue| self.issue_json(issue, &view))
            .collect();
        Answer::ok(page)
    }

    /// Missing and forbidden issues are left out without a word.
    pub(super) fn bulk_issues(&self, request: &Request) -> Answer {
        let Some(issues) = self.named_issues(request, 100) else {
            return too_many();
        };
        let view = self.view(request);
        if let Some(failure) = self.choke_on(&issues, &view) {
            return failure;
        }
        let mut answer = json!({"issueErrors": []});
        answer["issues"] = issues
            .iter()
            .map(|issue| self.issue_json(issue, &view))
            .collect();
        Answer::ok(answer)
    }

    /// Oldest first across all issues, so one issue's entries are spread over pages.
    pub(super) fn bulk_changelogs(&self, request: &Request) -> Answer {
        let Some(issues) = self.named_issues(request, 1000) else {
            return too_many();
        };
        let Some(start) = page_start(request) else {
            return bad_token();
        };
        let most = self.page_size(request, 1000, 10_000);
        let mut all: Vec<_> = issues
            .iter()
            .flat_map(|issue| issue.histories.iter().map(|h| (issue.id, h)))
            .collect();
        all.sort_by_key(|(id, history)| (history.at, *id));
        let mut shown: Vec<_> = all.iter().skip(start).take(most).collect();
        shown.sort_by_key(|(id, _)| *id);
        let logs = shown.chunk_by(|a, b| a.0 == b.0).map(|entries| {
            let histories = entries.iter().map(|(_, history)| {
                let mut json = self.history_json(history);
                json["created"] = history.at.as_millisecond().into();
                json
            });
            let mut log = json!({"issueId": entries[0].0.to_string()});
            log["changeHistories"] = histories.collect();
            log
        });
        let mut page = json!({});
        page["issueChangeLogs"] = logs.collect::<Value>();
        if start + most < all.len() {
            page["nextPageToken"] = format!("page-{}", start + most).into();
        }
        Answer::ok(page)
    }

    /// The failure, if Jira cannot give these issues with their history.
    pub(super) fn choke_on(&self, issues: &[&Issue], view: &View) -> Option<Answer> {
        if !view.changelog {
            None
        } else if issues.len() > self.most_with_history {
            Some(Answer::page(504, "Gateway timeout"))
        } else {
            issues
                .iter()
                .any(|issue| issue.breaks_reads)
                .then(|| refusal(500, "Internal server error"))
        }
    }

    pub(super) fn page_size(&self, request: &Request, default: usize, ceiling: usize) -> usize {
        request
            .number("maxResults", default)
            .min(ceiling)
            .min(self.page_limit)
    }

    fn refusal_of(&self, request: &Request) -> Option<Answer> {
        let jql = request.text("jql")?;
        let is_refused = self.refused_jql.iter().any(|text| jql.contains(text));
        is_refused.then(|| refusal(400, "Error in the JQL Query."))
    }

    fn find(&self, jql: &str) -> Result<Vec<&Issue>, String> {
        let query = Query::parse(jql, self)?;
        Ok(self
            .issues
            .values()
            .filter(|i| !i.forbidden && i.archived.is_none() && query.matches(i, self))
            .collect())
    }

    fn named_issues(&self, request: &Request, most: usize) -> Option<Vec<&Issue>> {
        let names = request.list("issueIdsOrKeys");
        let mut issues: Vec<&Issue> = names.iter().filter_map(|name| self.visible(name)).collect();
        issues.sort_by_key(|issue| issue.id);
        (1..=most).contains(&names.len()).then_some(issues)
    }
}

/// An empty token is as wrong as any other that the site did not issue.
fn page_start(request: &Request) -> Option<usize> {
    match request.text("nextPageToken") {
        None => Some(0),
        Some(token) => token.strip_prefix("page-")?.parse().ok(),
    }
}

fn bad_token() -> Answer {
    refusal(400, "The provided next page token is invalid or expired.")
}

fn too_many() -> Answer {
    refusal(400, "Too many or too few issues were named.")
}
