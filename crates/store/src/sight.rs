//! Which rows a caller may read if it may see only some projects.
//!
//! The limit lies beneath every query, so no function of the store, and no tool, has to remember it.

use std::collections::BTreeSet;

use scrumline_core::{ProjectKey, Sight, text};

use crate::db::{Dialect, Reader, Shadow, Shadows};
use crate::migrate;

/// How a table's rows belong to projects.
#[derive(Clone, Copy)]
enum Rule {
    /// They belong to none, or hold nothing of one but keys and numbers.
    Shared,
    /// This column holds the project's key.
    Project(&'static str),
    /// This column holds a JSON object, whose `project` is the project's key.
    ProjectInJson(&'static str),
    /// This column holds an item's key.
    Key(&'static str),
    /// A row may be seen if one may be in `table` whose column `theirs` equals its column `ours`.
    Through {
        ours: &'static str,
        table: &'static str,
        theirs: &'static str,
    },
    /// Items that may not be seen are among them, like those of a project that nobody named.
    Glimpses,
}

const OF_AN_ITEM: Rule = Rule::Through {
    ours: "item_id",
    table: "items",
    theirs: "id",
};

/// A query is refused if it reads a table that has no rule.
fn rule(table: &str) -> Option<Rule> {
    Some(match table {
        "projects" => Rule::Project("key"),
        "item_values" | "saved_views" => Rule::Project("project"),
        "documents" | "facts" | "items" | "job_logs" | "runs" | "sprint_items" | "sprints"
        | "standups" | "story_diffs" => Rule::Project("project"),
        "attachments" | "baselines" | "claims" | "mentions" | "proposals"
        | "pull_request_items" | "snoozes" | "versions" => Rule::Key("key"),
        "comments" | "courses" | "descriptions" | "events" => OF_AN_ITEM,
        "attempts" => Rule::Project("project"),
        "attempt_stories" => Rule::Key("key"),
        "job_log_pieces" => Rule::Through {
            ours: "log_id",
            table: "job_logs",
            theirs: "id",
        },
        "pull_requests" => Rule::Through {
            ours: "id",
            table: "pull_request_items",
            theirs: "request_id",
        },
        "boards" => Rule::ProjectInJson("board"),
        "glimpses" => Rule::Glimpses,
        // Of `search`, only the numbers of rows are ever read.
        "blockers" | "board_items" | "erasures" | "search" => Rule::Shared,
        "absences" | "budget_alerts" | "heartbeats" | "leases" | "login_links" | "logins"
        | "receipts" | "schema_version" | "spend" | "tokens" => Rule::Shared,
        _ => return None,
    })
}

pub(crate) fn shadows(tx: &Reader, sight: &Sight) -> Shadows {
    let Some(projects) = sight.projects() else {
        return Shadows::default();
    };
    let limit = Limit {
        projects,
        schema: tx.schema(),
        dialect: tx.dialect(),
    };
    let shadow = |table| match rule(table) {
        None => Some((table, Shadow::Refused)),
        Some(rule) => Some((table, Shadow::Query(limit.query(table, rule)?))),
    };
    Shadows {
        sight: sight.clone(),
        tables: migrate::tables().filter_map(shadow).collect(),
    }
}

struct Limit<'a> {
    /// A project's key has no quotes, so it is safe to write into a statement.
    projects: &'a BTreeSet<ProjectKey>,
    /// A table's name means the table itself when this comes before it.
    schema: &'a str,
    dialect: Dialect,
}

impl Limit<'_> {
    /// `None` if all of the table may be read.
    fn query(&self, table: &str, rule: Rule) -> Option<String> {
        match rule {
            Rule::Glimpses => Some(self.glimpses()),
            _ => Some(format!(
                "SELECT * FROM {}.{table} WHERE {}",
                self.schema,
                self.condition(table, rule)?
            )),
        }
    }

    fn condition(&self, table: &str, of_table: Rule) -> Option<String> {
        Some(match of_table {
            Rule::Shared | Rule::Glimpses => return None,
            Rule::Project(column) => self.is_seen(&format!("{table}.{column}")),
            Rule::ProjectInJson(column) => self.is_seen(&match self.dialect {
                Dialect::Sqlite => format!("({table}.{column} ->> 'project')"),
                Dialect::Postgres => format!("({table}.{column}::json ->> 'project')"),
            }),
            Rule::Key(column) => self.is_seen(&match self.dialect {
                Dialect::Sqlite => {
                    format!("SUBSTR({table}.{column}, 1, INSTR({table}.{column}, '-') - 1)")
                }
                Dialect::Postgres => format!("split_part({table}.{column}, '-', 1)"),
            }),
            Rule::Through {
                ours,
                table: other,
                theirs,
            } => {
                let is_seen = rule(other).and_then(|rule| self.condition(other, rule));
                format!(
                    "EXISTS (SELECT 1 FROM {}.{other} WHERE {other}.{theirs} = {table}.{ours} AND {})",
                    self.schema,
                    is_seen.as_deref().unwrap_or("FALSE")
                )
            }
        })
    }

    fn glimpses(&self) -> String {
        let schema = self.schema;
        let state = match self.dialect {
            Dialect::Sqlite => "json_object('name', state, 'category', category)",
            Dialect::Postgres => "json_build_object('name', state, 'category', category)::text",
        };
        let is_held = format!(
            "EXISTS (SELECT 1 FROM {schema}.items WHERE items.key = glimpses.key AND visibility <> 'gone')"
        );
        format!(
            "SELECT key, state, parent, sprints FROM {schema}.glimpses WHERE NOT {is_held}
             UNION ALL SELECT key, {state}, parent, sprints FROM {schema}.items WHERE visibility <> 'gone' AND NOT {}",
            self.is_seen("project")
        )
    }

    /// Adding nothing to the value keeps planners from choosing an index for this, in place of the query's own.
    fn is_seen(&self, project: &str) -> String {
        if self.projects.is_empty() {
            return "FALSE".to_owned();
        }
        let keys = text::list(self.projects.iter().map(|key| format!("'{key}'")));
        format!("({project} || '' IN ({keys}))")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_says_how_its_rows_belong_to_projects() {
        let lacking = Vec::from_iter(migrate::tables().filter(|table| rule(table).is_none()));
        assert!(lacking.is_empty(), "add {lacking:?} to `rule`");
    }
}
