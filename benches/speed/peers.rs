//! Other trackers, given the same 10,000 items and the same work.

use scrumline_core::{Category, FullItem, Key};
use serde_json::json;

use crate::figures::{Targets, heading, row, shown, typical};
use crate::install::{Install, run, time};
use crate::record::{MEDIUM, RARE_WORD, Shape, UNPLANNED};

const SHAPE: Shape = Shape {
    items: MEDIUM.items,
    ..UNPLANNED
};
const FEWEST_TIMES_QUICKER: f64 = 2.0;

struct Peer {
    program: &'static str,
    fill: fn(&Install, &[FullItem]),
    /// Each of its commands, with ours that does the same.
    lines: [(&'static str, &'static str); 4],
}

const PEERS: [Peer; 2] = [
    Peer {
        program: "filigree",
        fill: fill_filigree,
        lines: [
            // It lists every ready item.
            ("ready", "ready --limit 10000"),
            ("show pay-0000001388", "show PAY-5000"),
            ("search RARE", "search RARE"),
            ("create Fresh", "add Fresh"),
        ],
    },
    Peer {
        program: "backlog",
        fill: fill_backlog_md,
        lines: [
            ("task list --ready --limit 10 --plain", "ready --limit 10"),
            ("task view 5000 --plain", "show PAY-5000"),
            ("search RARE --plain", "search RARE"),
            ("task create Fresh --plain", "add Fresh"),
        ],
    },
];

pub fn compare(targets: &mut Targets) {
    let ours = SHAPE.install(None);
    let now = ours.workspace().environment.now();
    let all = Vec::from_iter(SHAPE.full_items(&"PAY".parse().expect("a key"), now));
    let present = PEERS
        .iter()
        .filter_map(|peer| Some((peer, ours.version_of(peer.program)?)));
    let present = Vec::from_iter(present);
    heading(&[
        "Theirs / ours, ms (ratio)",
        "Ready work",
        "Show",
        "Search",
        "Add",
    ]);
    for (peer, name) in present {
        let theirs = Install::new(None);
        (peer.fill)(&theirs, &all);
        let cells = peer.lines.map(|(their_line, our_line)| {
            let their_time = typical(|| {
                let mut command = theirs.program(peer.program);
                command.args(their_line.replace("RARE", RARE_WORD).split(' '));
                time(command)
            });
            let our_time = typical(|| ours.time(&our_line.replace("RARE", RARE_WORD)));
            let ratio = targets.ratio_at_least(their_time / our_time, FEWEST_TIMES_QUICKER);
            format!("{} / {} ({ratio})", shown(their_time), shown(our_time))
        });
        row([name].into_iter().chain(cells));
    }
}

fn fill_filigree(install: &Install, all: &[FullItem]) {
    let (id, time) = (
        |key: &Key| format!("pay-{:010x}", key.number()),
        "2026-03-02T09:15:00+00:00",
    );
    let issues = all.iter().map(|FullItem { history, description, .. }| {
        let status = match history.item.category() {
            Category::Proposed => "open",
            Category::InProgress => "in_progress",
            _ => "closed",
        };
        json!({
            "_type": "issue", "id": id(&history.item.key), "title": history.item.title, "description": description,
            "status": status, "priority": 2, "type": "task", "created_at": time, "updated_at": time,
        })
    });
    let links = all.iter().map(|full_item| &full_item.history.item).flat_map(|item| {
        item.blockers().map(move |blocker| {
            json!({
                "_type": "dependency", "issue_id": id(&item.key), "depends_on_id": id(blocker), "type": "blocks",
                "created_at": time,
            })
        })
    });
    install.write(
        "all.jsonl",
        issues
            .chain(links)
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
    run(install.shell("filigree init --prefix pay; filigree import all.jsonl"));
}

fn fill_backlog_md(install: &Install, all: &[FullItem]) {
    run(install.shell("git init; backlog init pay --defaults --integration-mode none"));
    for FullItem {
        history,
        description,
        ..
    } in all
    {
        let item = &history.item;
        let number = history.item.key.number();
        let status = if item.category().is_open() {
            "To Do"
        } else {
            "Done"
        };
        let blockers =
            scrumline_core::text::list(item.blockers().map(|key| format!("TASK-{}", key.number())));
        let task = format!(
            "---\nid: TASK-{number}\ntitle: {}\nstatus: {status}\ncreated_date: '2026-03-02 09:15'\n\
             dependencies: [{blockers}]\n---\n\n## Description\n\n{description}\n",
            item.title
        );
        install.write(&format!("backlog/tasks/task-{number} - work.md"), task);
    }
}
