//! Lists and boards: filters, groups, saved views, changing many items at once, and undoing.

mod browser;
mod changing;
mod filters;
mod fuzzing;
mod pages;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, project};

/// A server on the project APP, with a token each for Ana and Bo.
struct Desk {
    server: Served,
    sandbox: Sandbox,
    ana: String,
    bo: String,
}

impl Desk {
    fn empty(postgres: Option<&str>) -> Self {
        let sandbox = project(postgres);
        let settings = "project = 'APP'\nserver.requests_per_second = 100000\npeople.ana = {}\npeople.bo = {}\n";
        sandbox.write("scrumline.toml", settings);
        Self {
            ana: sandbox.token("ana", "write"),
            bo: sandbox.token("bo", "write"),
            server: sandbox.serve(),
            sandbox,
        }
    }

    /// An Epic with a Feature in it, sub-tasks, a release that is inherited, and names in odd spellings.
    fn untidy(postgres: Option<&str>) -> Self {
        let desk = Self::empty(postgres);
        desk.call("create_sprint", json!({ "name": "One" }));
        for item in [
            json!({ "title": "Checkout", "type": "Epic", "release": "2.0" }),
            json!({ "title": "Wallets", "type": "Feature", "parent": "APP-1" }),
            json!({ "title": "Pay by ÉCLAIR wallet", "type": "Story", "parent": "APP-2", "points": 5, "assignee": "ana", "labels": ["Web", "a, b"] }),
            json!({ "title": "Wallet icon", "parent": "APP-3", "labels": ["web"], "due": "2027-01-12" }),
            json!({ "title": "Refund fails: 50% of carts", "type": "Bug", "parent": "APP-1", "release": "1.9", "priority": "highest", "points": 0.5, "assignee": "bo", "sprint": "One" }),
            json!({ "title": "Ledger", "type": "Story", "priority": "low", "points": 8, "blocked_by": ["APP-5"], "due": "2027-01-20" }),
            json!({ "title": "Ledger schema", "parent": "APP-6" }),
            json!({ "title": "Vendor contract", "flagged": true, "due": "2027-03-01", "sprint": "One" }),
            json!({ "title": "Old refund", "type": "Bug", "state": "Done", "assignee": "ana", "labels": ["legacy"], "due": "2027-01-02", "points": 3 }),
            json!({ "title": "Dropped", "state": "Removed" }),
        ] {
            desk.call("create_item", item);
        }
        desk
    }

    /// As Ana.
    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.server.call(&self.ana, tool, arguments)
    }

    #[track_caller]
    fn page(&self, path: &str) -> String {
        self.server.page(&self.ana, path)
    }
}

/// Like "3 5 8", for items of APP.
fn numbers(items: &Value) -> String {
    keys(items).join(" ").replace("APP-", "")
}

/// Likewise, for the cards and rows of a page.
fn cards(page: &str) -> String {
    let ids = page.split("<li id=\"APP-").skip(1);
    Vec::from_iter(ids.filter_map(|rest| rest.split(['"', '-']).next())).join(" ")
}
