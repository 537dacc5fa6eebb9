use scrumline_api::standup::{AbsenceList, CancelAway, ListAway, SetAway};
use scrumline_core::absence::Absence;
use scrumline_core::{Result, text};

use crate::invocation::{Invocation, Needs};
use crate::terminal::Table;

/// Say that someone is away, so that the standup leaves them in peace; or list who is
#[derive(clap::Args)]
pub struct Args {
    /// An entry of [people], or an assignee's name
    name: Option<String>,
    /// The first day away, like 2027-01-11 [default: today]
    #[arg(long, value_name = "DATE", requires = "name", requires = "change")]
    from: Option<String>,
    /// The last day away
    #[arg(long, value_name = "DATE", requires = "name", group = "change")]
    until: Option<String>,
    /// They are back, and have no absence ahead. With --from, drop only the absence that covers that day
    #[arg(long, requires = "name", group = "change")]
    cancel: bool,
}

pub fn run(
    Args {
        name,
        from,
        until,
        cancel,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let client = invocation.client_for(Needs::Settings)?;
    match (name, until) {
        (Some(name), Some(until)) => invocation
            .print(&client.call(SetAway { name, from, until })?, |absence| {
                format!("{}.", describe(absence, "is away"))
            }),
        (Some(name), None) if cancel => {
            invocation.print(&client.call(CancelAway { name, from })?, cancelled)
        }
        (name, _) => invocation.print(&client.call(ListAway { name })?, table),
    }
}

fn describe(absence: &Absence, verb: &str) -> String {
    let name = text::one_line(&absence.person.name);
    format!(
        "{name} {verb} from {} to {}, both days included",
        absence.from, absence.until
    )
}

fn cancelled(list: &AbsenceList) -> String {
    if list.absences.is_empty() {
        return "There was no such absence to cancel.".to_owned();
    }
    let lines = list
        .absences
        .iter()
        .map(|absence| format!("Cancelled: {}.", describe(absence, "was to be away")));
    Vec::from_iter(lines).join("\n")
}

fn table(list: &AbsenceList) -> String {
    if list.absences.is_empty() {
        return "No absence is noted. Add one with `scrumline away NAME --until DATE`.".to_owned();
    }
    let mut table = Table::new(&["WHO", "FROM", "UNTIL"]);
    for absence in &list.absences {
        table.row([
            absence.person.name.clone(),
            absence.from.to_string(),
            absence.until.to_string(),
        ]);
    }
    table.to_string()
}
