//! What each agent is told. It starts cold, so this is all that it knows.

use scrumline_core::runs::settings::RepositorySettings;
use scrumline_core::runs::{DoneWhen, ObjectId, Paths, Role, StoryCard};
use scrumline_core::text;

const UNATTENDED: &str = "Nobody is watching, and nobody can answer a question.";

/// What the sprint and the board add to a story.
pub(crate) struct Background<'a> {
    pub goal: &'a str,
    /// From the item and its plan.
    pub board: String,
    pub handoff: Option<String>,
    pub rejections: Vec<String>,
}

pub(crate) fn developer(
    card: &StoryCard,
    background: &Background,
    repository: &RepositorySettings,
    conflicts: Option<&str>,
) -> String {
    let key = card.key();
    let mut prompt = format!(
        "You are the developer of {key}: {}\nWork in the current folder. {UNATTENDED}\n",
        card.title
    );
    story(&mut prompt, card, background);
    section(
        &mut prompt,
        "Earlier work",
        if card.has_code() || !background.rejections.is_empty() {
            "This folder may already hold earlier work on the story. Carry on from it."
        } else {
            ""
        },
    );
    section(
        &mut prompt,
        "Put this right",
        card.feedback.as_deref().unwrap_or_default(),
    );
    let marked = conflicts.map(|conflicts| {
        format!(
            "The latest {} has been merged in. Resolve what is marked in the files:\n{conflicts}",
            repository.branch
        )
    });
    section(&mut prompt, "Conflicts", &marked.unwrap_or_default());
    section(
        &mut prompt,
        "Handoff from the last sprint",
        background.handoff.as_deref().unwrap_or_default(),
    );
    let how = format!(
        "The runner commits what you leave here, has it reviewed, and merges it once this passes: {}\n\
         Do not push or switch branches. End by running one of these:\n\
         scrumline report {key} --status done --summary \"what you did\"\n\
         scrumline report {key} --status partial --summary \"what is left\"\n\
         scrumline impediment {key} --class scope \"your question\"    (other classes: unclear_rules, merge_class, blocker)\n\
         A report may add --decision TEXT and --constraint TEXT, which later work is shown.",
        repository
            .check
            .iter()
            .map(|word| for_shell(word))
            .collect::<Vec<_>>()
            .join(" ")
    );
    section(&mut prompt, "How to finish", &how);
    prompt
}

/// `mended_from` is the commit that the mending of a conflict began from.
pub(crate) fn reviewer(
    card: &StoryCard,
    background: &Background,
    mended_from: Option<&ObjectId>,
) -> String {
    let key = card.key();
    let mut prompt = format!(
        "You are a reviewer of {key}: {}\nThe current folder holds the change. {UNATTENDED}\n",
        card.title
    );
    story(&mut prompt, card, background);
    let change = card.diff.as_ref().filter(|_| card.has_code()).map(|diff| {
        if let Some((marked, mending)) = mended_from.zip(card.mending.as_ref()) {
            return format!(
                "It was approved, and then conflicted with other work in: {}\n\
                 Review only the resolution, which is all that has changed since: `git diff {} HEAD`",
                text::list(mending.paths.iter().take(200)),
                marked.short()
            );
        }
        let files = text::list(diff.paths.iter().take(200));
        format!(
            "See it with `git diff {} HEAD`. It touches: {files}",
            diff.base.short()
        )
    });
    section(
        &mut prompt,
        "The change",
        change
            .as_deref()
            .unwrap_or("There is no code. Judge the developer's report."),
    );
    let task = match mended_from {
        Some(_) => {
            "Judge whether the resolution keeps what both sides meant, and does nothing else."
        }
        None => "Judge whether it does what the brief asks, correctly, with tests.",
    };
    let how = format!(
        "{task} The developer's report proves nothing.\n\
         The runner runs the check itself, and throws your edits away. End by running one of these:\n\
         scrumline review {key} --approve --note \"what you looked at\"\n\
         scrumline review {key} --request-changes --note \"what must change\""
    );
    section(&mut prompt, "How to finish", &how);
    prompt
}

/// For a run that is nearly out of time or tokens.
pub(super) fn wrap_up(role: Role) -> &'static str {
    match role {
        Role::Developer => {
            "Wrap up now: this run is about to be ended. Begin nothing new, and leave your work in this folder. \
             If the story is finished, run: scrumline report --status done --summary \"what you did\". Otherwise, for \
             the developer who will go on from here, run: scrumline report --status partial --summary \"what is left\""
        }
        Role::Reviewer => {
            "Wrap up now: this run is about to be ended. If you have seen enough to judge the change, give your \
             verdict with `scrumline review`. Otherwise stop, and another reviewer will judge it."
        }
        Role::ProductOwner => {
            "Wrap up now: this run is about to be ended. Record what you have decided, and leave the rest."
        }
    }
}

/// For an agent that ended its turn after being refused, and could not be told why at the time.
pub(super) fn refused(objections: &[String]) -> String {
    format!(
        "The runner refused a step of yours, for this reason:\n{}\nGo on without it, and end as your task says. {UNATTENDED}",
        objections.join("\n")
    )
}

/// What every agent is told of the machine. `section` holds its settings, if it is confined.
pub(super) fn surroundings(section_name: Option<&String>) -> String {
    let mut about =
        "Other runs share this machine. If you start a server, $SCRUMLINE_PORT is a free port."
            .to_owned();
    if let Some(name) = section_name {
        about += &format!(
            "\nYou are in a sandbox, which hides the user's files. If you need one, do not work around that: \
             raise an impediment that names it, for read or write under [{name}]."
        );
    }
    let mut prompt = String::new();
    section(&mut prompt, "This machine", &about);
    prompt
}

/// For an agent whose worktree could not be prepared, because of the story's own change.
pub(crate) fn failed_set_up(said: &str) -> String {
    let mut prompt = String::new();
    section(&mut prompt, "The set-up failed", said);
    prompt
}

/// `impediments` is the open ones, as JSON.
pub(crate) fn ruling(impediments: &str, checkouts: &str) -> String {
    let mut prompt = format!(
        "You are the product owner of a team of coding agents. Rule on each impediment below. {UNATTENDED}\n"
    );
    section(&mut prompt, "Impediments", impediments);
    section(&mut prompt, "Repositories, to read", checkouts);
    let how = "scrumline show KEY\n\
        scrumline sprint rule KEY --allow [--path PATTERN] --note \"why\"    widens its scope, by default by the listed paths\n\
        scrumline sprint rule KEY --note \"what to do\"                      sends it back to the team with your answer\n\
        scrumline sprint rule KEY --drop --note \"why\"                      takes it out of the sprint\n\
        scrumline sprint rule KEY --add [--displace KEY] --note \"why\"      adds a shaped story (see `scrumline list`)\n\
        Leave open whatever only a person can decide: money, auth, production data, releases and taste.";
    section(&mut prompt, "Commands", how);
    prompt
}

/// `items` has a line for each, and `checkouts` for each repository.
pub(crate) fn shaping(items: &str, checkouts: &str, goals: &str) -> String {
    let mut prompt = format!(
        "You are the product owner of a team of coding agents. Make each item below Ready. {UNATTENDED}\n"
    );
    section(&mut prompt, "This week's goals", goals);
    section(&mut prompt, "Items", items);
    section(&mut prompt, "Repositories, to read", checkouts);
    let how = "scrumline show KEY\n\
        scrumline sprint shape KEY --points 1|2|3|5|8 --repository NAME --scope PATTERN --brief TEXT --stop-rule TEXT\n\
        Repeat --scope for each path that the work needs, tests included. Add --reviewers 2 for core code, interfaces, \
        money and auth. Write the brief for a developer who knows nothing else. Skip an item that is too large or unclear, \
        and say why with `scrumline comment KEY TEXT`.";
    section(&mut prompt, "Commands", how);
    prompt
}

fn story(prompt: &mut String, card: &StoryCard, background: &Background) {
    let story = &card.story;
    section(prompt, "Brief", &story.brief);
    let scope = Paths(
        story
            .scope
            .0
            .iter()
            .chain(&card.granted.0)
            .cloned()
            .collect(),
    );
    let no_code = if story.done_when == DoneWhen::Closed {
        "No code is expected: the report is the result.\n"
    } else {
        ""
    };
    let paths = if scope.is_empty() {
        String::new()
    } else {
        format!("Only these paths may change: {scope}")
    };
    section(prompt, "Scope", &format!("{no_code}{paths}"));
    section(prompt, "Stop rule", &story.stop_rule);
    let decision = story
        .decision
        .as_ref()
        .map(|it| format!("{} ({}, {}), for {}", it.quote, it.by, it.at, it.paths));
    section(prompt, "A person's decision", &decision.unwrap_or_default());
    section(
        prompt,
        "A person rejected an earlier change. It must not be repeated",
        &background.rejections.join("\n"),
    );
    section(prompt, "Rulings", &card.rulings.join("\n"));
    let held_back = card.diff.as_ref().filter(|diff| !diff.held_back.is_empty());
    section(
        prompt,
        "Not committed, since they look like secrets",
        &held_back
            .map(|diff| text::list(&diff.held_back))
            .unwrap_or_default(),
    );
    let litter = card.diff.iter().flat_map(|diff| &diff.litter);
    section(
        prompt,
        "Not committed, since they look like a tool's leftovers",
        &text::list(litter),
    );
    section(prompt, "The sprint's goal", background.goal);
    section(prompt, "From the board", &background.board);
}

fn for_shell(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./=:,@+".contains(c));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

fn section(prompt: &mut String, heading: &str, text: &str) {
    if !text.trim().is_empty() {
        prompt.push_str(&format!("\n## {heading}\n{}\n", text.trim()));
    }
}
