//! `import` of 100,000 made-up items in each format, on both databases, beside version 0.2.0.

use std::fmt::Write;

use scrumline_standins::database::PostgresSchema;
use serde_json::json;

use crate::everyday::ROUND_TRIP;
use crate::figures::{Targets, heading, row, shown};
use crate::install::{Cost, Install, baseline, run};
use crate::record::words;

const ITEMS: usize = 100_000;

/// Gives an empty install of the program that is being timed.
type Fresh<'a> = &'a dyn Fn() -> Install;

pub fn of_new_items(targets: &mut Targets) {
    let files = [jira_csv(ITEMS), beads_jsonl(ITEMS)];
    let cases = ["Jira CSV, 60 columns", "Beads"];
    compare(targets, cases, 2.0, |fresh| {
        files.each_ref().map(|file| import(&fresh(), file))
    });
}

pub fn of_known_items(targets: &mut Targets) {
    let file = jira_csv(ITEMS);
    let cases = ["The same CSV again", "Restore an export"];
    compare(targets, cases, 1.0, |fresh| {
        let filled = fresh();
        import(&filled, &file);
        let export = run(filled.command("export"));
        [import(&filled, &file), import(&fresh(), export)]
    });
}

/// One run of each case, with each program on each database.
fn compare(
    targets: &mut Targets,
    cases: [&str; 2],
    least_gain: f64,
    costs: impl Fn(Fresh) -> [Cost; 2],
) {
    let baseline = baseline();
    heading(&[
        "100,000 items",
        "Database",
        "ms",
        "MB",
        "0.2.0, ms",
        "Times as fast",
    ]);
    let mut report = |database: &str, fresh: Fresh| {
        let old = baseline.as_ref().map(|old| costs(&|| fresh().running(old)));
        for (place, new) in costs(fresh).into_iter().enumerate() {
            let old = old.map(|costs| costs[place].milliseconds);
            let gain = old.map(|old| targets.ratio_at_least(old / new.milliseconds, least_gain));
            row([
                cases[place].to_owned(),
                database.to_owned(),
                shown(new.milliseconds),
                shown(new.megabytes),
                old.map(shown).unwrap_or_default(),
                gain.unwrap_or_default(),
            ]);
        }
    };
    report("SQLite", &|| Install::new(None));
    if std::env::var_os("SCRUMLINE_TEST_POSTGRES").is_some() {
        report("PostgreSQL", &|| {
            Install::new(Some(PostgresSchema::create().at_a_distance(ROUND_TRIP)))
        });
    }
}

fn import(install: &Install, file: impl AsRef<[u8]>) -> Cost {
    install.write("file", file);
    install.cost("import file")
}

/// 60 columns, as an export of all fields has.
fn jira_csv(items: usize) -> String {
    let mut file = format!(
        "Summary,Issue key,Issue id,Issue Type,Status,Priority,Assignee,Assignee Id,Created,Updated,Resolved,Labels,\
         Description,Sprint,Custom field (Story Points),Outward issue link (Blocks),Comment,Parent{}\n",
        ",Watchers".repeat(42)
    );
    for n in 1..=items {
        let (status, resolved) = [
            ("To Do", ""),
            ("In Progress", ""),
            ("Done", "20/Apr/26 3:00 PM"),
        ][n % 3];
        let (kind, parent) = if n % 50 == 1 {
            ("Epic", String::new())
        } else {
            ("Story", (n - (n - 1) % 50).to_string())
        };
        let blocks = if n % 10 == 0 {
            format!("PAY-{}", n - 1)
        } else {
            String::new()
        };
        let title = words(n, 7);
        let description = words(n + 1, 80);
        let comment = words(n + 2, 25);
        let person = n % 12;
        writeln!(
            file,
            "{title},PAY-{n},{n},{kind},{status},Medium,Person {person},712020:{person},02/Mar/26 9:15 AM,\
             22/Apr/26 7:56 AM,{resolved},api,\"{description}\",Sprint {},3.0,{blocks},10/Mar/26 1:00 PM;712020:1;{comment},{parent}{}",
            n / 60,
            ",x".repeat(42)
        )
        .expect("a string takes any text");
    }
    file
}

fn beads_jsonl(items: usize) -> String {
    let bead = |n: usize| {
        let on = [
            (n - n % 50, "parent-child"),
            (n - usize::from(n % 10 == 9), "blocks"),
        ];
        let on = on.iter().filter(|(other, _)| *other != n);
        let status = ["open", "in_progress", "closed"][n % 3];
        let bead = json!({
            "id": format!("bd-{n:x}"), "title": words(n, 7), "description": words(n + 1, 80), "status": status,
            "priority": n % 5, "issue_type": "task", "created_by": "ana", "labels": ["api"],
            "created_at": "2026-03-02T09:15:00.123456Z", "updated_at": "2026-04-22T07:56:00.123456Z",
            "dependencies": on.map(|(other, kind)| json!({"depends_on_id": format!("bd-{other:x}"), "type": kind})).collect::<Vec<_>>(),
            "comments": [{"id": n, "author": "ana", "text": words(n + 2, 25), "created_at": "2026-03-10T13:00:00Z"}],
        });
        format!("{bead}\n")
    };
    (0..items).map(bead).collect()
}
