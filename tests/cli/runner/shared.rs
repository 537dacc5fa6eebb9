//! Runners in folders of their own, with no store, that share a server.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::shop::{APPROVES, Background, Shop, WRITES_ITS_FILE, lifetime, numbers};
use crate::served::{Served, eventually, outcome};

const RUN_ONCE: [&str; 3] = ["sprint", "run", "--once"];

/// Another machine: the same settings and scripts, and nothing else.
struct Machine<'a> {
    shop: &'a Shop,
    name: &'a str,
    url: String,
    token: String,
}

impl<'a> Machine<'a> {
    fn new(shop: &'a Shop, name: &'a str, server: &Served) -> Self {
        let origin = shop.path("origin.git");
        shop.shell(&format!(
            "mkdir ../{name}; cp developer reviewer ../{name}
             sed 's|origin.git|{}|' scrumline.toml > ../{name}/scrumline.toml",
            origin.display()
        ));
        Self {
            shop,
            name,
            url: server.url.clone(),
            token: shop.sandbox.token(name, "write"),
        }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.shop.sandbox.local_command(args);
        command
            .current_dir(self.shop.path("..").join(self.name))
            .env("SCRUMLINE_URL", &self.url)
            .env("SCRUMLINE_TOKEN", &self.token);
        command
    }

    fn start(&self, team: &str) -> Background {
        let mut command = self.command(&RUN_ONCE);
        command.args(["--team", team]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Background(command.spawn().unwrap())
    }

    fn stores(&self) -> String {
        self.shop
            .shell(&format!("find ../{} -name 'scrumline.db*'", self.name))
    }
}

fn restart(shop: &Shop, server: Served, meanwhile: impl FnOnce()) -> Served {
    let address = server.address().to_owned();
    drop(server);
    meanwhile();
    shop.sandbox.serve_at(&["serve"], &address)
}

/// Two teams merge into one branch, while one of the three processes is killed every so often.
fn two_runners_survive_kills(seed: u64) {
    let developer =
        r#"echo "$KEY-$$" >> $KEY.txt; echo "$KEY-$$" >> "$NOTES/written"; sleep 0.1; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.add(6);
    shop.commit("one", 600, &[(1, ""), (2, ""), (3, "")]);
    let other = shop.backlog("two", 600, &[(4, ""), (5, ""), (6, "")]);
    shop.sandbox.write("red.toml", other.replace("blue", "red"));
    shop.sandbox.json(&["sprint", "commit", "red.toml"]);
    let mut server = shop.sandbox.serve();
    let teams = ["blue", "red"];
    let machines = teams.map(|team| Machine::new(&shop, team, &server));
    let report = |sprint| shop.sandbox.json(&["sprint", "report", sprint]);

    let mut random = fastrand::Rng::with_seed(seed);
    let mut runners: [Option<Background>; 2] = [None, None];
    let mut rounds = 0;
    while ["one", "two"]
        .iter()
        .any(|it| report(it)["phase"] != "wrapped")
    {
        for (place, runner) in runners.iter_mut().enumerate() {
            // One that found the repository leased has exited.
            runner.take_if(|runner| runner.0.try_wait().unwrap().is_some());
            runner.get_or_insert_with(|| machines[place].start(teams[place]));
        }
        std::thread::sleep(lifetime(&mut random, Duration::from_millis(400), rounds));
        match rounds % 3 {
            2 => server = restart(&shop, server, || ()),
            place => runners[place as usize] = None,
        }
        rounds += 1;
        assert!(rounds < 60, "seed {seed} makes no progress");
    }
    drop(runners);

    eventually("every process ended", || shop.alive().is_empty());
    shop.assert_sound();
    assert_eq!(numbers(&report("one")["merged"]), [1, 2, 3], "seed {seed}");
    assert_eq!(numbers(&report("two")["merged"]), [4, 5, 6], "seed {seed}");
    let merges = shop.shell("git -C origin.git log --first-parent --format=%b main");
    for key in (1..=6).map(|number| format!("APP-{number}")) {
        assert_eq!(
            merges.matches(&format!("{key} ")).count(),
            1,
            "seed {seed}: {merges}"
        );
        let comments = shop.sandbox.json(&["show", &key])["comments"].to_string();
        assert_eq!(
            comments.matches("Merged into").count(),
            1,
            "seed {seed}: {comments}"
        );
    }
    let lines = shop.shell("git -C origin.git grep -h APP main");
    for line in shop.note("written").lines() {
        assert!(lines.contains(line), "seed {seed} lost {line}");
    }
    assert_eq!(machines.map(|machine| machine.stores()), ["", ""]);
    println!("seed {seed}: {rounds} kills");
}

#[test]
fn two_runners_merge_nothing_twice_and_lose_nothing_when_either_side_is_killed() {
    two_runners_survive_kills(0);
}

#[test]
#[ignore = "slow"]
fn nor_with_other_seeds() {
    let seeds = std::env::var("SCRUMLINE_TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    (1..=seeds).for_each(two_runners_survive_kills);
}

#[test]
fn agents_work_on_while_the_server_is_away() {
    let developer = r#"until_noted go; echo a > a.txt; (sleep 0.3; echo Still logged; touch "$NOTES/reporting") &
        scrumline report --status done --summary 'Sent in the dark' > "$NOTES/answer""#;
    let shop = Shop::new(developer, APPROVES);
    shop.configure("runner.retries = 0");
    shop.stock(1);
    let server = shop.sandbox.serve();
    let mut runner = Machine::new(&shop, "far", &server).start("blue");
    eventually("an agent started", || !shop.note("runs").is_empty());

    let _server = restart(&shop, server, || {
        shop.sandbox.write("notes/go", "");
        eventually("its output was logged during its report", || {
            shop.shell("cat ../far/.scrumline/runner/blue/logs/one/*.log")
                .contains("Still logged")
        });
    });
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(
        numbers(&shop.sandbox.json(&["sprint", "report"])["merged"]),
        [1]
    );
    assert_eq!(shop.note("runs").lines().count(), 2);
    assert!(shop.note("answer").contains("the runner commits them"));
    let comments = shop.sandbox.json(&["show", "APP-1"])["comments"].to_string();
    assert_eq!(comments.matches("Sent in the dark").count(), 1);
}

#[test]
fn a_sprint_and_its_agents_answer_only_to_their_runner_until_it_is_taken_over() {
    let shop = Shop::new(WRITES_ITS_FILE, "[ $RUN != 1 ] || hang; approve");
    // Building a story again on another machine is no fix round.
    shop.configure("runner.fix_rounds = 0");
    shop.stock(1);
    let server = shop.sandbox.serve();
    let first = Machine::new(&shop, "first", &server);
    let second = Machine::new(&shop, "second", &server);
    let runner = first.start("blue");
    eventually("it is in review", || shop.note("runs").contains("reviewer"));

    let secret = shop.shell("cat ../first/.scrumline/runner/blue/secret");
    assert!(!shop.sandbox.run(&["export"]).stdout.contains(&secret));
    let caller = |secret: &str| json!({"project": "APP", "team": "blue", "secret": secret});
    let comment = |secret: &str, agent: Value| {
        let call = json!({
            "runner": caller(secret), "agent": agent, "tool": "add_comment", "arguments": {"key": "APP-1", "text": "Hi"},
        });
        let request = server.post("/api/v1/call_for_agent");
        outcome(request.bearer_auth(&second.token).json(&call)).1
    };
    let job = |id| json!({"job": {"sprint": "one", "id": id}});
    assert_eq!(comment("another", job(2)), "taken_over");
    assert_eq!(comment("another", json!("planner")), "already_running");
    assert_eq!(comment(&secret, job(1)), "wrong_run");
    assert_eq!(comment(&secret, job(2)), "");

    let timetable = server.call(
        &second.token,
        "get_timetable",
        json!({"runner": caller("another")}),
    );
    let mut run = timetable["next"].clone();
    assert_eq!(run["runner"], Value::Null);
    run["version"] = json!(99);
    let step = json!({"runner": caller(&secret), "run": run, "notes": [], "targets": {}});
    let save = server.post("/api/v1/save_run").bearer_auth(&first.token);
    assert_eq!(outcome(save.json(&step)).1, "run_too_new");

    drop(runner);
    eventually("every process ended", || shop.alive().is_empty());
    let watched = |minutes_on: u64| {
        let then = jiff::Timestamp::now() + Duration::from_mins(minutes_on);
        let mut watch = shop.sandbox.local_command(&["sprint", "watch"]);
        shop.sandbox
            .ran(
                watch
                    .env("SCRUMLINE_NOW", then.to_string())
                    .output()
                    .unwrap(),
            )
            .stdout
    };
    assert!(!watched(0).contains("no word from its runner"));
    assert!(
        watched(2).contains("no word from its runner for 2m"),
        "{}",
        watched(2)
    );
    let run_second = |flags: &[&str]| {
        shop.sandbox
            .ran(second.command(&RUN_ONCE).args(flags).output().unwrap())
    };
    assert!(run_second(&[]).stderr.contains("is leased"));
    let ran = run_second(&["--take-over"]);
    assert!(ran.stdout.contains("APP-1 is merged"), "{ran}");
    shop.assert_sound();
}

#[test]
fn the_servers_token_is_given_to_no_agent_or_check_and_is_kept_nowhere() {
    // It looks where `connect` keeps the token, which only a sandbox could prevent.
    let developer = r#"env > "$NOTES/environment"; login=$HOME/.config/scrumline/servers.toml
        cat $login; cp $login found.txt; echo a > a.txt; scrumline report --status done --summary "$(cat $login)""#;
    let shop = Shop::new(developer, APPROVES);
    shop.sandbox.write(
        "notes/during-check",
        format!(
            "'{}' list > \"$NOTES/listed\" 2>&1",
            env!("CARGO_BIN_EXE_scrumline")
        ),
    );
    shop.stock(1);
    let server = shop.sandbox.serve();
    let far = Machine::new(&shop, "far", &server);
    let ran = |command: &mut Command| shop.sandbox.ran(command.output().unwrap());

    let refused = ran(far.command(&RUN_ONCE).env("AGENT_KEY", &far.token));
    assert!(
        refused.stderr.contains("AGENT_KEY may not be passed"),
        "{refused}"
    );
    assert_eq!(ran(&mut far.command(&["connect", &far.url])).status, 0);
    let mut connected = far.command(&RUN_ONCE);
    let sprint = ran(connected
        .env_remove("SCRUMLINE_URL")
        .env_remove("SCRUMLINE_TOKEN"));
    assert_eq!(sprint.status, 0, "{sprint}");

    assert_eq!(shop.on_main(), ["AGENTS.md", "a.txt", "shared.txt"]);
    assert!(
        shop.note("listed").contains("missing"),
        "{}",
        shop.note("listed")
    );
    let log = shop.shell("cat ../far/.scrumline/runner/blue/logs/one/*.log");
    assert!(log.contains("[hidden]"), "{log}");
    let export = shop.sandbox.run(&["export"]).stdout;
    for text in [
        log,
        export,
        shop.note("environment"),
        shop.note("check-environment"),
    ] {
        assert!(!text.is_empty() && !text.contains(&far.token));
    }
}
