//! `import` of made-up items in each format, and `export`, on both databases.

use std::fmt::Write;

use scrumline_standins::database::PostgresSchema;
use serde_json::json;

use crate::everyday::ROUND_TRIP;
use crate::figures::{Targets, heading, row, shown};
use crate::install::{Cost, Install, run};
use crate::record::words;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const CASES: [&str; 4] = [
    "Jira CSV, 60 columns",
    "The same CSV again",
    "Beads",
    "Restore an export",
];
/// For 10,000 items on SQLite.
const MOST_MILLISECONDS: f64 = 1000.0;

pub fn measure(targets: &mut Targets) {
    heading(&["ms (MB)", "1,000 items", "10,000", "100,000"]);
    let mut report = |database: &str, most: Option<f64>, install: &dyn Fn() -> Install| {
        let costs = SIZES.map(|items| round(items, install));
        for (place, case) in CASES.iter().enumerate() {
            let cells = SIZES.iter().zip(costs).map(|(items, costs)| {
                let time =
                    targets.at_most(costs[place].milliseconds, most.filter(|_| *items == 10_000));
                format!("{time} ({})", shown(costs[place].megabytes))
            });
            row([format!("{case}, {database}")].into_iter().chain(cells));
        }
    };
    report("SQLite", Some(MOST_MILLISECONDS), &|| Install::new(None));
    if std::env::var_os("SCRUMLINE_TEST_POSTGRES").is_some() {
        report("PostgreSQL", None, &|| {
            Install::new(Some(PostgresSchema::create().at_a_distance(ROUND_TRIP)))
        });
    }
}

fn round(items: usize, install: &dyn Fn() -> Install) -> [Cost; 4] {
    let [first, second, third] = [(); 3].map(|()| install());
    first.write("file", jira_csv(items));
    second.write("file", beads_jsonl(items));
    let [csv, again, beads] = [&first, &first, &second].map(|install| install.cost("import file"));
    third.write("file", run(first.command("export")));
    [csv, again, beads, third.cost("import file")]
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
