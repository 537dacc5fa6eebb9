//! Every command beside the store, and through a server on loopback.

use crate::figures::{Targets, heading, median, row, shown};
use crate::install::time;
use crate::operations::{self, Needs, Operation};
use crate::record::{LARGE, SMALL, Shape};
use crate::scene::Scene;

const SHAPES: [Shape; 2] = [SMALL, LARGE];
const MOST_RATIO: f64 = 2.0;
const ROUNDS: usize = 9;
/// Work that takes this many milliseconds varies little, so one round will do.
const SLOW: f64 = 500.0;

/// Medians, in milliseconds.
struct Times {
    local: f64,
    remote: f64,
}

pub fn measure(targets: &mut Targets) {
    let operations = operations::all();
    let columns = SHAPES.map(|shape| {
        let scene = &mut Scene::new(shape, None);
        Vec::from_iter(
            operations
                .iter()
                .map(|operation| Times::of(operation, scene)),
        )
    });
    heading(
        &[
            &["Local / through a server, ms (ratio)"][..],
            &SHAPES.map(|shape| shape.name),
        ]
        .concat(),
    );
    for (place, operation) in operations.iter().enumerate() {
        let mut cells = vec![operation.name.to_owned()];
        for Times { local, remote } in columns.iter().filter_map(|column| column[place].as_ref()) {
            let ratio = targets.ratio_at_most(remote / local, MOST_RATIO);
            cells.push(format!("{} / {} ({ratio})", shown(*local), shown(*remote)));
        }
        if cells.len() > 1 {
            row(cells);
        }
    }
}

impl Times {
    /// The two ways take turns, so that both meet the same record and the same noise. `None` if no command does this.
    fn of(operation: &Operation, scene: &mut Scene) -> Option<Self> {
        let mut local = Vec::new();
        let mut remote = Vec::new();
        while local.len() < ROUNDS && local.iter().all(|time| *time < SLOW) {
            let line = operation.command(scene)?;
            local.push(scene.install.time(&line));

            let (line, _) = (operation.prepare)(scene);
            let token = match operation.needs {
                Needs::Person | Needs::PersonAndSprints => scene.person_token.clone(),
                Needs::NewCaller => scene.new_token(),
                Needs::Nothing | Needs::Sprints => scene.agent_token.clone(),
            };
            let mut command = scene.install.command(&line);
            command.env_remove("SCRUMLINE_ACTOR");
            command.env("SCRUMLINE_URL", scene.server.url());
            command.env("SCRUMLINE_TOKEN", token);
            remote.push(time(command));
        }
        Some(Self {
            local: median(local),
            remote: median(remote),
        })
    }
}
