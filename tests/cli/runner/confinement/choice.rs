//! Which mechanism is taken, and what is refused.

use std::fs::File;

use super::setting::{Confined, Setting, USER, Way};
use crate::runner::shop::{APPROVES, Shop, WRITES_ITS_FILE};

/// A seccomp filter under which the kernel has no `landlock_create_ruleset`: each step is a code, two jumps and a value.
const WITHOUT_LANDLOCK: [(u16, u8, u8, u32); 4] = [
    (0x20, 0, 0, 0),
    (0x15, 0, 1, 444),
    (0x06, 0, 0, 0x0005_0000 | 38),
    (0x06, 0, 0, 0x7fff_0000),
];

fn with_failing_bubblewrap() -> Confined {
    let setting = Setting {
        way: Way::Landlock,
        uid: USER,
    };
    let mut it = setting.shop(WRITES_ITS_FILE, APPROVES);
    it.shop.shell("mkdir ../bin");
    it.shop.program(
        "../bin/bwrap",
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n",
    );
    let path = format!("{}:/usr/bin:/bin", it.shop.path("../bin").display());
    it.shop.sandbox.set("PATH", &path);
    it.configure("runner.sandbox = 'confined'");
    it.shop.stock(1);
    it
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn the_default_is_bubblewrap_and_then_landlock() {
    let setting = Setting {
        way: Way::Off,
        uid: USER,
    };
    let it = setting.shop(WRITES_ITS_FILE, APPROVES);
    it.shop.shell("sed -i /runner.sandbox/d scrumline.toml");
    it.shop.stock(1);
    assert_eq!(it.merges(&[1])["sandbox"]["mechanism"], "bubblewrap");
    assert!(
        it.shop
            .sandbox
            .run(&["sprint", "report"])
            .stdout
            .contains("bubblewrap")
    );

    assert_eq!(
        with_failing_bubblewrap().merges(&[1])["sandbox"]["mechanism"],
        "landlock"
    );
}

#[test]
#[ignore = "needs bubblewrap and Landlock"]
fn with_neither_nothing_starts_until_the_sandbox_is_turned_off() {
    let it = with_failing_bubblewrap();
    let steps = WITHOUT_LANDLOCK.map(|(code, yes, no, value)| {
        [&code.to_ne_bytes()[..], &[yes, no], &value.to_ne_bytes()].concat()
    });
    it.shop.sandbox.write("filter", steps.concat());
    let attempt = || {
        let mut command = it.command(&["/usr/bin/bwrap", "--dev-bind", "/", "/", "--seccomp", "0"]);
        command.stdin(File::open(it.shop.path("filter")).unwrap());
        it.shop.sandbox.ran(command.output().unwrap())
    };

    let refused = attempt();
    assert_eq!(refused.status, 3, "{refused}");
    for part in [
        "no_sandbox",
        "setting up uid map",
        "Install the package bubblewrap",
        r#"sandbox = \"off\""#,
    ] {
        assert!(refused.stderr.contains(part), "{refused}");
    }
    assert_eq!(it.shop.note("runs"), "");
    it.configure("runner.sandbox = 'off'");
    assert_eq!(attempt().status, 0);
    assert!(it.shop.on_main().contains(&"APP-1.txt".to_owned()));
}

#[test]
fn a_grant_of_the_home_folder_or_the_store_is_refused() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.shell("mkdir -p ../home; ln -s ../home linked");
    shop.stock(1);
    for (grant, refusal) in [
        ("repositories.app.read = ['~']", (3, "grant_too_wide")),
        ("repositories.app.write = ['linked']", (3, "grant_too_wide")),
        ("runner.agents.reviewer.read = ['.']", (3, "grant_too_wide")),
        (
            "runner.agents.developer.read = ['/']",
            (3, "grant_too_wide"),
        ),
        (
            "runner.agents.developer.write = ['.scrumline/scrumline.db']",
            (3, "grant_too_wide"),
        ),
        ("repositories.app.read = ['misspelt']", (2, "bad_settings")),
    ] {
        shop.configure(&format!("runner.sandbox = 'confined'\n{grant}"));
        let failure = shop.sandbox.failure(&["sprint", "run", "--once"]);
        assert_eq!(failure, (refusal.0, refusal.1.into()), "{grant}");
    }
    assert_eq!(shop.note("runs"), "");
}
