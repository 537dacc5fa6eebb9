//! A shop whose runner is confined in one way.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::runner::shop::{Background, Shop, numbers};
use crate::sandbox::Ran;

pub const RUN_ONCE: [&str; 4] = ["--json", "sprint", "run", "--once"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Bubblewrap,
    Landlock,
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting {
    pub way: Way,
    /// Of the runner, which is given it by a user namespace.
    pub uid: u32,
}

pub struct Confined {
    pub shop: Shop,
    pub setting: Setting,
}

pub const USER: u32 = 1000;

/// The control comes first.
pub fn settings() -> impl Iterator<Item = Setting> {
    let ways = [
        (Way::Off, USER),
        (Way::Bubblewrap, USER),
        (Way::Bubblewrap, 0),
        (Way::Landlock, USER),
        (Way::Landlock, 0),
    ];
    ways.into_iter()
        .map(|(way, uid)| Setting { way, uid })
        .inspect(|setting| println!("{setting:?}"))
}

impl Setting {
    pub fn is_confined(self) -> bool {
        self.way != Way::Off
    }

    pub fn shop(self, developer: &str, reviewer: &str) -> Confined {
        let mut shop = Shop::new(developer, reviewer);
        let work = shop.sandbox.folder();
        shop.sandbox
            .set("PATH", "/usr/local/bin:/usr/bin:/bin")
            .set("ROOT", work.parent().unwrap().to_str().unwrap());
        let confined = Confined {
            shop,
            setting: self,
        };
        fs::create_dir_all(confined.home()).unwrap();
        confined.configure("");
        confined
    }
}

impl Confined {
    /// Runs may write to the notes, and `$ROOT` holds the user's home and work.
    pub fn configure(&self, more: &str) {
        let way = format!("{:?}", self.setting.way).to_lowercase();
        let base = format!(
            "runner.sandbox = '{way}'\nrunner.retries = 0\nrunner.agents.developer.env = ['NOTES', 'ROOT']\n\
             repositories.app.env = ['NOTES', 'ROOT']\nrepositories.app.write = ['notes']"
        );
        let is_replaced =
            |line: &&str| more.contains(&format!("{} =", line.split(" =").next().unwrap()));
        let kept: Vec<&str> = base.lines().filter(|line| !is_replaced(line)).collect();
        self.shop.configure(&format!("{}\n{more}", kept.join("\n")));
    }

    pub fn home(&self) -> PathBuf {
        self.shop.path("../home")
    }

    /// `wrapper` is a command that starts the runner.
    pub fn command(&self, wrapper: &[&str]) -> Command {
        let runner = self.shop.sandbox.command(&RUN_ONCE);
        let uid = self.setting.uid;
        let mut command = Command::new("unshare");
        command
            .args([format!("--map-user={uid}"), format!("--map-group={uid}")])
            .args(wrapper)
            .arg(runner.get_program())
            .args(runner.get_args())
            .current_dir(self.shop.sandbox.folder())
            .stdin(Stdio::null())
            .env_clear()
            .envs(
                runner
                    .get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            );
        command
    }

    pub fn attempt(&self) -> Ran {
        self.shop.sandbox.ran(self.command(&[]).output().unwrap())
    }

    #[track_caller]
    pub fn run(&self) -> Value {
        let ran = self.attempt();
        assert_eq!(ran.status, 0, "{ran}\n{}", self.logs());
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["sprints"][0].take()
    }

    #[track_caller]
    pub fn merges(&self, stories: &[u32]) -> Value {
        let report = self.run();
        assert_eq!(
            numbers(&report["merged"]),
            stories,
            "{report}\n{}",
            self.logs()
        );
        report
    }

    pub fn start(&self) -> Background {
        let mut command = self.command(&[]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Background(command.spawn().unwrap())
    }

    pub fn logs(&self) -> String {
        self.shop
            .shell("tail -n 40 .scrumline/runner/blue/logs/*/*.log 2>&1 || true")
    }
}
