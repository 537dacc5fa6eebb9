use scrumline_api::runs::rulings::{Rule, VerdictName};
use scrumline_core::{Key, Result, text};

use crate::input::{self, Note};
use crate::invocation::Invocation;

/// Answer an item's impediment, or rule on a story of the runner's
#[derive(clap::Args)]
pub struct Args {
    key: Key,
    /// Answer its question and lift its flag, as --note does by itself; - reads standard input
    #[arg(long, value_name = "TEXT", group = "verdict", allow_hyphen_values = true, conflicts_with_all = ["note", "note_file"])]
    answer: Option<String>,
    /// Widen its scope, by the files that it asked for unless --path names others
    #[arg(long, group = "verdict")]
    allow: bool,
    /// Take it out of the sprint; its branch stays
    #[arg(long, group = "verdict")]
    drop: bool,
    /// Add it to the running sprint, within the interrupt budget
    #[arg(long, group = "verdict")]
    add: bool,
    /// With --allow: what it may also change
    #[arg(long = "path", value_name = "PATTERN", requires = "allow", num_args = 1..)]
    paths: Vec<String>,
    /// With --add: a story that has not begun, which makes room for it
    #[arg(long, value_name = "KEY", requires = "add")]
    displace: Option<Key>,
    #[command(flatten)]
    note: Note,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let Args {
        key,
        answer,
        allow,
        drop,
        add,
        paths,
        displace,
        note,
    } = args;
    let given = [
        (allow, VerdictName::Allow),
        (drop, VerdictName::Drop),
        (add, VerdictName::Add),
    ];
    let verdict = given
        .into_iter()
        .find(|(is_given, _)| *is_given)
        .map_or(VerdictName::Answer, |(_, verdict)| verdict);
    let rule = Rule {
        key,
        verdict,
        note: input::text(answer, None)?
            .or(note.read()?)
            .unwrap_or_default(),
        paths,
        displace,
        team: invocation.global.team.clone(),
    };
    invocation.call(rule, |ruling| {
        text::one_line(&format!(
            "Ruled on {}: {}",
            ruling.value.key, ruling.value.verdict
        ))
    })
}
