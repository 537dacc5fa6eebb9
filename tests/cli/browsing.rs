//! A server that people use from their browsers, over a link that can be made slow.

use serde_json::Value;

use crate::chromium::Chromium;
use crate::sandbox::Sandbox;
use crate::served::{Served, eventually, project};
use crate::slow_link::SlowLink;

pub struct Office {
    pub link: SlowLink,
    pub server: Served,
    pub sandbox: Sandbox,
}

impl Office {
    /// The project APP, with an item of each title.
    pub fn with_items(titles: &[&str]) -> Self {
        let sandbox = project(None);
        for title in titles {
            sandbox.json(&["add", title]);
        }
        Self::of(sandbox)
    }

    pub fn of(sandbox: Sandbox) -> Self {
        let server = sandbox.serve();
        Self {
            link: SlowLink::to(server.address()),
            server,
            sandbox,
        }
    }

    /// A browser of their own, in which someone who may approve has logged in and gone to `path`.
    pub fn person(&self, name: &str, path: &str) -> Chromium {
        self.logged_in(Chromium::start(), &self.sandbox.approve_token(name), path)
    }

    pub fn logged_in(&self, browser: Chromium, token: &str, path: &str) -> Chromium {
        browser.log_in_at(&self.url(path), token);
        browser
    }

    /// By way of the link.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.link.url)
    }

    /// Until an item's field has this value in the store.
    #[track_caller]
    pub fn wait_for_stored(&self, key: &str, field: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(&format!("{key}'s {field} became {value}"), || {
            self.sandbox.json(&["show", key])[field] == value
        });
    }
}
