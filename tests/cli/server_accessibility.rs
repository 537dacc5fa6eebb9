//! axe-core on each kind of page that the demo's links lead to, light and dark, on a desktop and on a phone.
//!
//! With `SCRUMLINE_TEST_SCREENSHOTS` set to a folder, a picture of each is kept there.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use serde_json::json;

use crate::chromium::{Chromium, LOOKS};
use crate::sandbox::Sandbox;

/// Pages to which no link leads.
const UNLINKED: [&str; 4] = ["/search?q=refund", "/items/DEMO-9999", "/nowhere", "/login"];

const LINKS: &str = "[...document.querySelectorAll('a[href^=\"/\"]:not([download])')].map((it) => it.getAttribute('href').split('#')[0])";

/// Addresses that differ only in their numbers and in their parameters show the same kind of page.
fn kind_of(address: &str) -> String {
    let path = address.split('?').next().unwrap_or_default();
    let is_name = |part: &str| part.contains(|c: char| c.is_ascii_digit());
    let parts = path
        .split('/')
        .map(|part| if is_name(part) { "N" } else { part });
    parts.collect::<Vec<_>>().join("/")
}

/// What is wrong with the page that a browser shows, in any look.
pub fn findings(browser: &Chromium, name: &str) -> Vec<String> {
    let mut found = Vec::new();
    for look in LOOKS {
        browser.look(look);
        browser.wait_until_still();
        if let Some(folder) = std::env::var_os("SCRUMLINE_TEST_SCREENSHOTS") {
            let file = name.replace(|c: char| !c.is_alphanumeric(), "-");
            browser.screenshot(Path::new(&folder).join(format!("page{file}-{}.png", look.name)));
        }
        // Only colours differ in the dark.
        let options = if look.name.ends_with("dark") {
            json!({ "runOnly": ["color-contrast", "link-in-text-block"] })
        } else {
            json!({})
        };
        let faults = browser.axe_with(&options);
        found.extend(
            faults
                .iter()
                .map(|fault| format!("{name} ({}): {fault}", look.name)),
        );
    }
    found
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn axe_finds_nothing_on_any_page() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve_with(&["demo", "--serve"]);
    let browser = Chromium::start();
    browser.open(server.login.as_ref().unwrap());
    assert_eq!(browser.axe(), [""; 0]);
    browser.click("button");
    browser.wait_for_text("h1", "Today");

    let mut waiting: VecDeque<String> = ["/"]
        .into_iter()
        .chain(UNLINKED)
        .map(str::to_owned)
        .collect();
    let mut kinds = BTreeSet::from(["/".to_owned()]);
    let mut found = Vec::new();
    while let Some(address) = waiting.pop_front() {
        browser.open(&format!("{}{address}", server.url));
        let links: Vec<String> = serde_json::from_value(browser.evaluate(LINKS)).unwrap();
        waiting.extend(links.into_iter().filter(|link| kinds.insert(kind_of(link))));
        found.extend(findings(&browser, &address));
    }
    for kind in ["/board", "/items/N", "/plans/N", "/standups"] {
        assert!(kinds.contains(kind), "no link led to {kind}: {kinds:?}");
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
    assert_eq!(browser.errors(), [serde_json::Value::Null; 0]);
}
