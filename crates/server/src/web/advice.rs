//! Hints and notes are written for the command line. A page names the button or the page that does the same.

use maud::{Markup, html};
use scrumline_core::team::{Gap, GapKind, Team, Unseen};
use scrumline_core::{Code, Error, ProjectKey};

use super::parts;
use super::visit::Visit;

const ITEM: &str = "the item's page";
const BACKLOG: &str = "the Backlog page";
const RUNNER: &str = "the Runner page";

/// A command that is not here, such as `init` or `doctor`, needs a terminal.
#[rustfmt::skip]
const IN_PLACE_OF: &[(&str, &str)] = &[
    ("approvals", "the Approvals page"),
    ("approve", "“Approve”"),
    ("reject", "“Reject”"),
    ("sync", "“Sync now”"),
    ("search", "the search box"),
    ("ask", "the box on the Today page"),
    ("token list", "the People page"),
    ("usage", "the Standups page"),
    ("capacity", "the Decisions page"),
    ("cut", "the Decisions page"),
    ("forecast", "the Decisions page"),
    ("inbox", "the Inbox page"),
    ("sprint diff", "the change's page"),
    ("sprint resume", "“Resume”"),
    ("plan status", "the plan's page"),
    ("sprint list", "the Sprints page"),
    ("sprint report", "the Sprints page"),
    ("list", BACKLOG), ("ready", BACKLOG),
    ("sprint add", BACKLOG), ("sprint close", BACKLOG), ("sprint create", BACKLOG), ("sprint start", BACKLOG),
    ("sprint impediments", RUNNER), ("sprint log", RUNNER), ("sprint rule", RUNNER), ("sprint runs", RUNNER), ("sprint watch", RUNNER),
    ("brief", ITEM), ("comment", ITEM), ("edit", ITEM), ("link", ITEM), ("pick-up", ITEM), ("progress", ITEM), ("review", ITEM), ("show", ITEM),
];

/// Advice that names a flag and no command.
const IN_PLACE_OF_FLAGS: &[(&str, &str)] = &[
    (
        "Add --force to post it again",
        "“Post it again” sends it anyway",
    ),
    ("run again with --force", "use “Post it again”"),
    (
        "Give --answer TEXT, or one of --allow, --drop and --add",
        "Write an answer first",
    ),
    (
        "Add --sprint NAME, leave --team out,",
        "Put it in one of the team's sprints,",
    ),
    (", or leave --team out", ""),
    ("Give --until", "End the period on"),
];

pub(super) fn for_a_page(error: Error) -> Error {
    let hint = match error.code {
        // With no project there is no page to send anyone to.
        Code::NoProject | Code::UnknownProject | Code::ProjectMissing => error.hint.clone(),
        Code::WhichTeam => Some("Choose a team at the top of the sidebar".to_owned()),
        Code::ReadOnly | Code::OutOfSight => {
            Some("Ask someone who may approve to invite you with more access".to_owned())
        }
        Code::NeedsPerson => Some("Leave it to a person who may approve".to_owned()),
        // A flag has nowhere to go in a page.
        _ => error
            .hint
            .as_deref()
            .map(reworded)
            .filter(|hint| !names_a_flag(hint)),
    };
    Error { hint, ..error }
}

/// Our own words, which may name commands between backticks.
pub(super) fn note(words: &str) -> Markup {
    parts::with_code(&reworded(words))
}

/// What went wrong, and the next step.
pub(super) fn failure(error: &Error) -> Markup {
    let Error { message, hint, .. } = for_a_page(error.clone());
    html! {
        (message.trim_end_matches('.')) "."
        @if let Some(hint) = hint { " " (parts::with_code(&hint)) "." }
    }
}

/// What an answer could not see, unless the head of the page says so already.
pub(super) fn unseen(visit: &Visit, unseen: &Unseen) -> Markup {
    let is_new = |gap: &&Gap| visit.status.unseen.notes().all(|known| known != gap.note);
    html! {
        @for each in unseen.gaps().iter().filter(is_new) { (gap_of(visit, visit.team.as_ref(), each)) }
    }
}

/// With a button, where a sync of some project would close it. The head of the page has the one for the team's own.
pub(super) fn gap_of(visit: &Visit, team: Option<&Team>, gap: &Gap) -> Markup {
    let needs_settings = team.is_some_and(|team| team.is_named || team.project.needs_a_section());
    let is_unread = gap.kind == GapKind::UnmirroredProject;
    let would_begin_a_mirror = gap.kind == GapKind::UnnamedProject && !needs_settings;
    let may_begin_one = visit.who.caller.require_keyholder("this").is_ok();
    let has_button = is_unread || (would_begin_a_mirror && may_begin_one);
    html! {
        div.callout.warn.with-button role="note" {
            p {
                (note(&gap.note))
                @if would_begin_a_mirror && !may_begin_one {
                    " Only a person who may approve can have another project read."
                }
            }
            @if let Some(project) = gap.project.as_ref().filter(|_| has_button) {
                (sync_button(visit, Some(project)))
            }
        }
    }
}

/// For one project, or else for all that the page is about.
pub(super) fn sync_button(visit: &Visit, project: Option<&ProjectKey>) -> Markup {
    let breadth: &[_] = if visit.asker().project.is_none() {
        &[("all_teams", "true")]
    } else {
        &[]
    };
    html! {
        @if visit.can_write() {
            form.sync method="post" action=(visit.href("/sync", breadth)) data-says="Synced" data-stays {
                @if let Some(project) = project {
                    input type="hidden" name="only" value=(project);
                }
                button.quiet[project.is_none()] {
                    (parts::icon("sync"))
                    "Sync now"
                    @if let Some(project) = project { ": " (project) }
                }
            }
        }
    }
}

/// Outside any command.
fn names_a_flag(hint: &str) -> bool {
    let is_flag = |word: &str| {
        word.strip_prefix("--")
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    hint.split('`')
        .step_by(2)
        .flat_map(str::split_whitespace)
        .any(is_flag)
}

/// Our own words, with what does the same in a page in place of each command.
pub(super) fn reworded(words: &str) -> String {
    let words = IN_PLACE_OF_FLAGS
        .iter()
        .fold(words.to_owned(), |words, (flag, button)| {
            words.replace(flag, button)
        });
    let mut said = String::new();
    let mut rest = words.as_str();
    while let Some((before, after)) = rest.split_once("`scrumline ")
        && let Some((command, after)) = after.split_once('`')
    {
        said += before;
        match in_place_of(command) {
            Some(place) => put_in(&mut said, place),
            None => said += &format!("`scrumline {command}`"),
        }
        rest = after;
    }
    said + rest
}

fn in_place_of(command: &str) -> Option<&'static str> {
    let is_it = |name: &str| {
        command
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let (_, place) = IN_PLACE_OF.iter().find(|(name, _)| is_it(name))?;
    Some(place)
}

/// Fits the word before it: nobody runs a page.
fn put_in(said: &mut String, place: &str) {
    let with = if place.ends_with("page") {
        " on "
    } else {
        " with "
    };
    for (of_command, of_place) in [
        ("Run ", "Use "),
        (" run ", " use "),
        (" runs ", " uses "),
        (" with ", with),
    ] {
        if let Some(start) = said.strip_suffix(of_command) {
            *said = format!("{start}{of_place}");
            break;
        }
    }
    if said.is_empty() || said.ends_with(". ") {
        *said += &parts::capitalised(place);
    } else {
        *said += place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gives_way_to_what_does_the_same_in_a_page() {
        for (hint, expected) in [
            (
                "Close it first with `scrumline sprint close`",
                "Close it first on the Backlog page",
            ),
            (
                "It failed. Run `scrumline sync --project OPS` to read it.",
                "It failed. Use “Sync now” to read it.",
            ),
            (
                "`scrumline list` shows it; then run `scrumline approve 3` again",
                "The Backlog page shows it; then use “Approve” again",
            ),
            (
                "Run `scrumline doctor`, or mend `board`",
                "Run `scrumline doctor`, or mend `board`",
            ),
            (
                "`scrumline shows` and `scrumline show",
                "`scrumline shows` and `scrumline show",
            ),
        ] {
            assert_eq!(reworded(hint), expected);
        }
    }

    #[test]
    fn no_flag_is_advised_without_its_command() {
        let in_a_page =
            |hint| for_a_page(Error::invalid(Code::BadArguments, "Bad").hint(hint)).hint;
        assert_eq!(
            in_a_page("Give --until an earlier day").unwrap(),
            "End the period on an earlier day"
        );
        assert_eq!(in_a_page("Name each with --path"), None);
        let needs_a_terminal = "Run `scrumline login --scope approve` there";
        assert_eq!(in_a_page(needs_a_terminal).unwrap(), needs_a_terminal);
    }
}
