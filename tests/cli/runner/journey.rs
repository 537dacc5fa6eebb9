//! Jobs that cross the whole product.

use std::path::Path;

use scrumline_standins::chat::{self, ChatServer, Kind};
use scrumline_standins::jira::{Deployment, Fault, Jira};
use scrumline_standins::model::{self, ModelServer, Move, Wire};
use serde_json::json;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};
use crate::jira_site::team;
use crate::manual::{blocks, follow_block};
use crate::sandbox::keys;

crate::both_ways::both_ways!(
    the_runners_guide_ends_in_a_merge,
    a_jira_issue_is_adopted_merged_approved_and_in_the_next_standup,
);

fn with_jira(developer: &str) -> (Shop, Jira) {
    let mut shop = Shop::new(developer, APPROVES);
    let jira = team(Deployment::Cloud).start();
    for (name, value) in jira.env() {
        shop.sandbox.set(name, &value);
    }
    shop.as_approver(&["sync", "--project", "PAY"]);
    (shop, jira)
}

fn the_runners_guide_ends_in_a_merge() {
    let shop = Shop::new(
        "mkdir -p src/refunds; echo once > src/refunds/post.txt; done_",
        APPROVES,
    );
    follow_block(&shop.sandbox, "runner.md", 1);
    assert!(shop.on_main().contains(&"src/refunds/post.txt".to_owned()));
}

fn a_jira_issue_is_adopted_merged_approved_and_in_the_next_standup() {
    let (shop, _jira) = with_jira(WRITES_ITS_FILE);
    // A team that began with the standup has the Jira project as its own.
    shop.configure("project = 'PAY'");
    let guide = &blocks("runner.md", "sh")[2];
    for line in guide
        .lines()
        .take_while(|line| !line.starts_with("scrumline approve "))
    {
        let line = line.split('#').next().unwrap().replace("PAY-12", "PAY-10");
        let line = line.replace(
            "sprints/*.toml",
            &shop.shell("ls sprints/* 2>/dev/null || true"),
        );
        shop.sandbox
            .json(&line.split_whitespace().skip(1).collect::<Vec<_>>());
    }
    assert!(shop.on_main().contains(&"APP-1.txt".to_owned()));

    let standup = || shop.sandbox.json(&["standup", "--project", "PAY"])["reports"][0].clone();
    assert!(keys(&standup()["not_started"]).contains(&"PAY-10"));
    let proposal = shop.sandbox.json(&["sprint", "report"])["transitions"][0]["id"].to_string();
    assert!(
        !shop
            .sandbox
            .run(&["sprint", "report", "--project", "PAY"])
            .stdout
            .contains("APP-1")
    );
    shop.as_approver(&["approve", &proposal]);
    assert_eq!(keys(&standup()["done"]), ["PAY-10"]);
}

#[test]
fn no_secret_is_shown_stored_or_passed_on() {
    const MARKER: &str = "s3cretMarker";
    let (mut shop, jira) = with_jira("env > $NOTES/environment; echo $KEY > $KEY.txt; done_");
    let chat = ChatServer::start(Kind::SlackBot);
    let model = ModelServer::start(Wire::Anthropic);
    let others = [
        "SCRUMLINE_GITHUB_WEBHOOK_SECRET",
        "SCRUMLINE_GITLAB_WEBHOOK_SECRET",
        "SCRUMLINE_TOKEN",
        "OPENAI_API_KEY",
    ];
    for (name, value) in chat
        .environment()
        .into_iter()
        .chain(model.environment())
        .chain(others.map(|name| (name, MARKER.to_owned())))
    {
        shop.sandbox.set(name, &value);
    }
    shop.configure(&format!(
        "standup.channel = 'C01'\nstandup.model = '{0}'\nask.model = '{0}'",
        Wire::Anthropic.model()
    ));
    shop.stock(1);
    let jira_token = jira
        .env()
        .into_iter()
        .find(|(name, _)| *name == "JIRA_API_TOKEN")
        .unwrap()
        .1;
    let secrets = [MARKER, chat::SECRET, model::KEY, &jira_token];

    // Services that refuse a secret sometimes repeat it.
    model.improvise(|_| {
        Move::Answer(
            401,
            json!({ "error": { "message": format!("Bad key {}", model::KEY) } }).to_string(),
        )
    });
    let mut seen = vec![shop.sandbox.run(&["sprint", "run", "--once"]).to_string()];
    let mut run_everything = |shop: &Shop| {
        chat.fail_next(chat::Fault::Answer(
            403,
            format!("Bad token {}", chat::SECRET),
        ));
        for line in [
            "doctor",
            "sync",
            "standup --post",
            "risks",
            "ask Why?",
            "comment PAY-3 Hello",
            "approve 1",
            "audit --json",
            "usage",
            "export",
        ] {
            seen.push(
                shop.sandbox
                    .run(&[line.split(' ').collect(), vec!["--project", "PAY"]].concat())
                    .to_string(),
            );
        }
    };
    run_everything(&shop);
    let served = shop.sandbox.serve();
    served
        .post("/webhooks/gitlab")
        .header("X-Gitlab-Token", MARKER)
        .body("{")
        .send()
        .unwrap();
    served.get("/").bearer_auth(MARKER).send().unwrap();
    let log = served.log();
    drop(served);
    jira.fail("", usize::MAX, Fault::Status(403));
    run_everything(&shop);
    shop.sandbox.set(
        "SCRUMLINE_DATABASE_URL",
        &format!("postgres://ana:{MARKER}@localhost:port/db"),
    );
    run_everything(&shop);

    assert!(shop.note("environment").contains("SCRUMLINE_ITEM") && chat.requests().len() == 1);
    seen.extend([log, json!(model.take_requests()).to_string()]);
    [".scrumline", "notes"]
        .iter()
        .for_each(|folder| read_all(&shop.path(folder), &mut seen));
    for text in seen {
        assert_eq!(
            secrets.iter().find(|secret| text.contains(**secret)),
            None,
            "in {text:.600}"
        );
    }
}

fn read_all(path: &Path, texts: &mut Vec<String>) {
    if path.is_dir() {
        path.read_dir()
            .unwrap()
            .for_each(|entry| read_all(&entry.unwrap().path(), texts));
    } else if !path.is_symlink() {
        texts.push(String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_agent_cannot_read_the_environment_of_the_runner_or_its_guard() {
    use std::os::unix::process::CommandExt;

    let developer = r#"runner=$(cut -d' ' -f4 /proc/$PPID/stat)
        for pid in $$ $PPID $runner; do
            cat /proc/$pid/environ >/dev/null 2>&1 && seen=open || seen=closed
            echo "$(cat /proc/$pid/comm) $seen" >> "$NOTES/seen"
        done; echo a > a.txt; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.stock(1);
    let mut run = shop.sandbox.command(&["sprint", "run", "--once"]);
    // Nothing is closed to root, so the runner gets an account without privileges, and a program that it can reach.
    if shop.shell("id -u") == "0" {
        let program = run.get_program().display();
        shop.shell(&format!(
            "chown -R 65534 ..; ln '{program}' scrumline || cp '{program}' scrumline"
        ));
        let mut unprivileged = std::process::Command::new(shop.path("scrumline"));
        unprivileged
            .args(run.get_args())
            .current_dir(shop.sandbox.folder())
            .uid(65534)
            .gid(65534)
            .env_clear();
        unprivileged.envs(
            run.get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        run = unprivileged;
    }
    let ran = shop.sandbox.ran(run.output().unwrap());
    assert_eq!(
        shop.note("seen"),
        "developer open\nscrumline closed\nscrumline closed\n",
        "{ran}"
    );
}
