//! A headless Chromium, driven through `chromedriver` from the path.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::Client;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::served::{client, eventually};

pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
/// Held until the end of the keys that it comes in.
pub const SHIFT: &str = "\u{e008}";
pub const RIGHT: &str = "\u{e014}";
pub const UP: &str = "\u{e013}";
pub const DOWN: &str = "\u{e015}";
pub const TAB: &str = "\u{e004}";
/// In `type_into`, this replaces what a field holds with what follows.
pub const SELECT_ALL: &str = "\u{e009}a\u{e000}";

const MOST_DRIVER_STARTS: usize = 3;

/// A screen, and the colours that its owner prefers.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub name: &'static str,
    width: u32,
    height: u32,
    scheme: &'static str,
}

#[rustfmt::skip]
pub const LOOKS: [Look; 4] = [
    Look { name: "desktop-light", width: 1360, height: 850, scheme: "light" },
    Look { name: "desktop-dark", width: 1360, height: 850, scheme: "dark" },
    Look { name: "phone-light", width: 390, height: 800, scheme: "light" },
    Look { name: "phone-dark", width: 390, height: 800, scheme: "dark" },
];

pub struct Chromium {
    driver: Child,
    session: String,
    client: Client,
    _home: TempDir,
}

/// With its port. It picks one that is free for one version of IP, and ends if another test has it for the other.
fn start_driver(home: &Path) -> (Child, String) {
    let mut said = Vec::new();
    for _ in 0..MOST_DRIVER_STARTS {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", home)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("chromedriver is installed");
        let lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines();
        let port = lines.map_while(Result::ok).find_map(|line| {
            said.push(line.clone());
            let (_, port) = line.split_once("successfully on port ")?;
            Some(port.trim_end_matches('.').to_owned())
        });
        match port {
            Some(port) => return (driver, port),
            None => said.push(driver.wait().unwrap().to_string()),
        }
    }
    panic!("chromedriver does not start: {said:#?}");
}

impl Chromium {
    pub fn start() -> Self {
        Self::with(json!({}))
    }

    /// Pages' scripts do not run. Those of `evaluate` still do.
    pub fn without_scripts() -> Self {
        Self::with(json!({ "profile.managed_default_content_settings.javascript": 2 }))
    }

    fn with(preferences: Value) -> Self {
        let home = TempDir::new().unwrap();
        let (driver, port) = start_driver(home.path());
        let mut flags = vec![
            "--headless",
            "--window-size=1360,1000",
            "--disable-gpu",
            "--disable-dev-shm-usage",
        ];
        flags.extend([
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            // Pages of the browser's own, and processes that it makes ahead, take half of the time that it needs to start.
            "--disable-extensions",
            "--disable-features=SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
        ]);
        // Chromium will not start as root with its sandbox on.
        if Command::new("id")
            .arg("-u")
            .output()
            .is_ok_and(|id| id.stdout == b"0\n")
        {
            flags.push("--no-sandbox");
        }
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self {
            driver,
            session,
            client: client(),
            _home: home,
        };
        let wanted = json!({ "goog:chromeOptions": { "args": flags, "prefs": preferences }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let started = browser.send("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    pub fn open(&self, url: &str) {
        self.send("/url", json!({ "url": url }));
    }

    /// "refresh" or "back", as the browser's buttons do. Any question about leaving is answered with yes.
    pub fn go(&self, way: &str) {
        self.send(&format!("/{way}"), json!({}));
    }

    /// Asks for a page, and gives the token when asked to log in.
    pub fn log_in_at(&self, url: &str, token: &str) {
        self.open(url);
        self.evaluate(&format!(
            "void (document.querySelector('[name=token]').value = '{token}')"
        ));
        self.click("button");
        self.wait_until("document.getElementById('page') && document.readyState === 'complete'");
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send(
            "/execute/sync",
            json!({ "script": format!("return {expression}"), "args": [] }),
        )
    }

    #[track_caller]
    pub fn wait_until(&self, expression: &str) {
        eventually(expression, || {
            self.evaluate(&format!("Boolean({expression})")) == true
        });
    }

    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, text: &str) {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.wait_until(&format!(
            "{all}.some((it) => it.textContent.includes({}))",
            json!(text)
        ));
    }

    /// Until every button of a decision takes clicks.
    pub fn wait_until_still(&self) {
        self.wait_until("document.getAnimations().every((it) => it.playState !== 'running')");
    }

    /// Where an element's middle is in the window.
    pub fn place(&self, selector: &str) -> Value {
        self.element(selector);
        let found = format!(
            "document.querySelector({}).getBoundingClientRect()",
            json!(selector)
        );
        self.evaluate(&format!(
            "((it) => [it.x + it.width / 2, it.y + it.height / 2].map(Math.round))({found})"
        ))
    }

    /// With the mouse, on whatever is at that place: once after each of these pauses, in milliseconds.
    pub fn click_at(&self, place: &Value, pauses: &[u64]) {
        let mut steps =
            vec![json!({ "type": "pointerMove", "x": place[0], "y": place[1], "duration": 0 })];
        for pause in pauses {
            steps.push(json!({ "type": "pause", "duration": pause }));
            steps.extend(
                ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 })),
            );
        }
        self.send(
            "/actions",
            json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }),
        );
    }

    /// Focuses an element, and holds Enter down for this many repeats.
    pub fn hold_enter(&self, selector: &str, repeats: usize) {
        self.evaluate(&format!(
            "document.querySelector({}).focus()",
            json!(selector)
        ));
        for stroke in 0..=repeats {
            let key = json!({ "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13, "autoRepeat": stroke > 0 });
            self.devtools("Input.dispatchKeyEvent", key);
        }
    }

    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.send(
            "/goog/cdp/execute",
            json!({ "cmd": command, "params": parameters }),
        )
    }

    /// The second click lands on whatever is there by then.
    pub fn double_click(&self, selector: &str) {
        self.element(selector);
        self.evaluate(&format!(
            "document.querySelector({}).scrollIntoView({{ block: 'nearest' }})",
            json!(selector)
        ));
        self.wait_until_still();
        self.click_at(&self.place(selector), &[0, 80]);
    }

    /// What a field holds.
    pub fn value(&self, selector: &str) -> Value {
        self.element(selector);
        self.evaluate(&format!(
            "document.querySelector({}).value",
            json!(selector)
        ))
    }

    pub fn look(&self, look: Look) {
        let screen = json!({ "width": look.width, "height": look.height, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
        let scheme = json!({ "name": "prefers-color-scheme", "value": look.scheme });
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": [scheme] }),
        );
    }

    /// Of the whole page, as a PNG file.
    pub fn screenshot(&self, file: impl AsRef<Path>) {
        let size = "({ x: 0, y: 0, scale: 1, width: innerWidth, height: document.documentElement.scrollHeight })";
        let wanted = json!({ "captureBeyondViewport": true, "clip": self.evaluate(size) });
        let picture = self.devtools("Page.captureScreenshot", wanted);
        let bytes = BASE64_STANDARD.decode(picture["data"].as_str().unwrap());
        std::fs::write(file, bytes.unwrap()).unwrap();
    }

    /// What axe-core finds wrong with the page as it is now, and whether it is wider than the window.
    pub fn axe(&self) -> Vec<String> {
        self.axe_with(&json!({}))
    }

    /// With options for `axe.run`.
    pub fn axe_with(&self, options: &Value) -> Vec<String> {
        if self.evaluate("'axe' in window") == false {
            let source =
                std::fs::read_to_string(checkers().join("node_modules/axe-core/axe.min.js"))
                    .expect("scripts/install-checkers has installed axe-core");
            self.devtools("Runtime.evaluate", json!({ "expression": source }));
        }
        let found = self.evaluate(&format!(
            "axe.run({{ resultTypes: ['violations'], preload: false, ...{options} }}).then(({{ violations }}) => [
                ...violations.map((it) => `${{it.id}} at ${{it.nodes[0].target}}: ${{it.help}}`),
                ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the window'] : []),
            ])"
        ));
        serde_json::from_value(found).unwrap()
    }

    pub fn click(&self, selector: &str) {
        self.wait_until_still();
        self.send(
            &format!("/element/{}/click", self.id_of(selector)),
            json!({}),
        );
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.send(
            &format!("/element/{}/value", self.id_of(selector)),
            json!({ "text": text }),
        );
    }

    /// To whatever has the focus.
    pub fn press(&self, keys: &str) {
        let stroke = |kind, key: char| json!({ "type": kind, "value": key });
        let strokes = keys.chars().flat_map(|key| {
            [
                Some(stroke("keyDown", key)),
                (!SHIFT.contains(key)).then(|| stroke("keyUp", key)),
            ]
            .into_iter()
            .flatten()
        });
        let strokes: Vec<_> = strokes
            .chain(SHIFT.chars().map(|key| stroke("keyUp", key)))
            .collect();
        self.send(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
        );
    }

    /// With the mouse, to just above the middle of `onto`.
    pub fn drag(&self, selector: &str, onto: &str) {
        let to = |selector, y| json!({ "type": "pointerMove", "origin": self.element(selector), "x": 0, "y": y, "duration": 50 });
        let button = |kind| json!({ "type": kind, "button": 0 });
        let steps = [
            to(selector, 0),
            button("pointerDown"),
            to(selector, 8),
            to(onto, -9),
            button("pointerUp"),
        ];
        self.send(
            "/actions",
            json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }),
        );
    }

    /// What scripts threw, and what the content security policy blocked.
    pub fn errors(&self) -> Vec<Value> {
        let entries = self.send("/se/log", json!({ "type": "browser" }));
        entries
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry["source"] != "network")
            .cloned()
            .collect()
    }

    fn element(&self, selector: &str) -> Value {
        self.wait_until(&format!("document.querySelector({})", json!(selector)));
        self.send(
            "/element",
            json!({ "using": "css selector", "value": selector }),
        )
    }

    fn id_of(&self, selector: &str) -> String {
        self.element(selector)
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn send(&self, path: &str, body: Value) -> Value {
        let response = self
            .client
            .post(format!("{}{path}", self.session))
            .json(&body)
            .send()
            .unwrap();
        let (is_done, mut answer) = (
            response.status().is_success(),
            response.json::<Value>().unwrap(),
        );
        assert!(is_done, "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }
}

/// Where `scripts/install-checkers` puts its tools.
fn checkers() -> PathBuf {
    let folder = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    folder("CHECKERS")
        .or_else(|| Some(cache?.join("scrumline-checkers")))
        .expect("HOME is set")
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // A failure here must not hide the test's own.
        let _ = self.client.delete(&self.session).send();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
