use jiff::SignedDuration;
use scrumline_api::backlog::{ListSprints, Sprints};
use scrumline_core::{Result, Sprint, text};

use crate::invocation::Invocation;
use crate::terminal::{self, Table};

/// List the sprints, oldest first
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(ListSprints {}, |Sprints { sprints, time_zone }| {
        if sprints.is_empty() {
            return format!(
                "No sprints.\n{}",
                terminal::hint("`scrumline sprint create NAME` makes one")
            );
        }
        let shown = |time| {
            time_zone
                .local_time(time)
                .strftime("%Y-%m-%d %H:%M")
                .to_string()
        };
        let mut table = Table::new(&["NAME", "STATE", "START", "END", "GOAL"]);
        for sprint in sprints {
            let [start, end] = [sprint.start, sprint.finished().or(sprint.end)]
                .map(|time| time.map(shown).unwrap_or_default());
            table.row([
                name(sprint, sprints),
                sprint.state.as_str().to_owned(),
                start,
                sprint.length.map_or(end, after_start),
                text::list(&sprint.goal),
            ]);
        }
        match &time_zone.name {
            Some(zone) => format!(
                "{table}\n{}",
                terminal::hint(format!("Times are in {zone}"))
            ),
            None => table.to_string(),
        }
    })
}

/// With its team, where there are several, and its id, where the name alone would mean something else.
fn name(sprint: &Sprint, all: &[Sprint]) -> String {
    let is_unclear =
        Sprint::is_reserved_name(&sprint.name) || Sprint::find(all, &sprint.name) != Some(sprint);
    let has_others = all.iter().any(|other| other.team != sprint.team);
    let team = sprint.team.clone().filter(|_| has_others);
    match text::list(
        team.into_iter()
            .chain(is_unclear.then(|| sprint.id_reference())),
    ) {
        remarks if remarks.is_empty() => sprint.name.clone(),
        remarks => format!("{} ({remarks})", sprint.name),
    }
}

fn after_start(length: SignedDuration) -> String {
    let days = length.as_hours() / 24;
    if length == SignedDuration::from_hours(days * 24) {
        format!("after {days}d")
    } else {
        format!("after {length:#}")
    }
}
