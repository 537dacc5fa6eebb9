//! One item with very many links, which must cost no more for each than one with fewer does.

use serde_json::json;

use crate::figures::{Targets, heading, row, typical};
use crate::install::Install;

const SIZES: [usize; 2] = [5_000, 20_000];
/// Four times the links. Sorting and caches make linear work a little more than four times as slow.
const MOST_GROWTH: f64 = 6.0;
const COMMANDS: [&str; 5] = [
    "risks",
    "comment APP-1 Noted",
    "show APP-1",
    "brief APP-1",
    "standup",
];

#[derive(Debug, Clone, Copy)]
enum Hub {
    Waits,
    Blocks,
}

pub fn measure(targets: &mut Targets) {
    heading(&[
        "The item",
        "Command",
        "5,000 links, ms",
        "20,000 links, ms",
        "Growth",
    ]);
    for hub in [Hub::Waits, Hub::Blocks] {
        let [few, many] = SIZES.map(|links| times(hub, links));
        let names = ["import"].into_iter().chain(COMMANDS);
        for (command, (few, many)) in names.zip(few.into_iter().zip(many)) {
            row([
                format!("{hub:?}"),
                format!("`{command}`"),
                format!("{few:.0}"),
                format!("{many:.0}"),
                targets.ratio_at_most(many / few, MOST_GROWTH),
            ]);
        }
    }
}

/// Of the import, and then of each command.
fn times(hub: Hub, links: usize) -> Vec<f64> {
    let file = beads_file(hub, links);
    let imported = || {
        let install = Install::new(None);
        install.write("issues.jsonl", &file);
        install.time("init APP");
        (install.time("import issues.jsonl"), install)
    };
    let import = typical(|| imported().0);
    let (_, install) = imported();
    let commands = COMMANDS.map(|command| typical(|| install.time(command)));
    [import].into_iter().chain(commands).collect()
}

fn beads_file(hub: Hub, links: usize) -> String {
    let line = |number: usize| {
        let blockers = match (hub, number) {
            (Hub::Waits, 0) => 1..links + 1,
            (Hub::Blocks, 1..) => 0..1,
            _ => 0..0,
        };
        let link = |blocker| json!({ "issue_id": format!("bd-{number}"), "depends_on_id": format!("bd-{blocker}"), "type": "blocks", "created_at": "2026-01-06T09:00:00Z" });
        let issue = json!({
            "id": format!("bd-{number}"),
            "title": format!("Item {number}"),
            "status": if number == 0 { "in_progress" } else { "open" },
            "issue_type": "task",
            "created_at": "2026-01-05T09:00:00Z",
            "updated_at": "2026-01-06T09:00:00Z",
            "dependencies": Vec::from_iter(blockers.map(link)),
        });
        format!("{issue}\n")
    };
    (0..=links).map(line).collect()
}
