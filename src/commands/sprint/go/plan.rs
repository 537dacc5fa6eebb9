//! What a person reads before saying yes.

use scrumline_api::runs::ready_work::{StoryForAgents, WorkForAgents};
use scrumline_core::runs::USUAL_SIZE;
use scrumline_core::runs::settings::{AgentSettings, Product};
use scrumline_core::text;

use super::outfit::Outfit;
use super::work::Work;
use crate::terminal::{self, BOLD, KEY, Page, WARNING, styled};

const MOST_STORIES: usize = 30;

pub fn describe(outfit: &Outfit, work: &Work) -> String {
    let mut page = Page::new(uses(outfit, work).join("\n"));
    page.section("Work", stories(outfit, work));
    let left_out = work.on_board.left_out.iter().map(|item| {
        let needs = item.needs.as_deref().unwrap_or_default();
        format!(
            "{} {}: it needs {needs}",
            styled(KEY, &item.key),
            text::shorten(&item.title, 60)
        )
    });
    page.section("Left out", left_out);
    let file = text::one_line(&outfit.workspace.settings_file.to_string_lossy());
    page.prose(&format!("To be added to {file}"), &outfit.added_text());
    let warning =
        |warning: &String| format!("{} {}.", styled(WARNING, "!"), text::one_line(warning));
    page.section("Take note", outfit.warnings.iter().map(warning));
    page.to_string()
}

fn uses(outfit: &Outfit, work: &Work) -> Vec<String> {
    let settings = &outfit.workspace.settings.runner;
    let mut rows = Vec::new();
    for repository in &outfit.repositories {
        rows.push((
            "Merges into",
            format!("{} of {}", repository.branch, repository.url),
        ));
        let setup = &repository.testing.setup;
        rows.extend((!setup.is_empty()).then(|| ("Set-up", setup.join(" "))));
        rows.push(("Check", repository.testing.check.join(" ")));
    }
    rows.push((
        "Developers",
        format!(
            "{}, up to {} at once",
            program(&outfit.developer),
            settings.developers
        ),
    ));
    rows.push(("Reviewers", program(&outfit.reviewer)));
    rows.extend(
        settings
            .agents
            .product_owner
            .as_ref()
            .map(|agent| ("Product owner", program(agent))),
    );
    rows.extend(
        work.new_project
            .as_ref()
            .map(|key| ("Project", format!("{key}, which is new"))),
    );
    let stops = format!(
        "when no work is left, after {} with no merge, or at {:.0}% of a weekly rate limit",
        text::count(settings.stop_after_empty_sprints.max(1) as usize, "sprint"),
        settings.weekly_stop * 100.0
    );
    rows.push(("Stops", stops));
    let row = |(label, value): (&str, String)| {
        format!(
            "{}{}",
            styled(BOLD, format!("{label:15}")),
            text::one_line(&value)
        )
    };
    rows.into_iter().map(row).collect()
}

fn program(agent: &AgentSettings) -> String {
    let name = match agent.preset {
        Some(preset) if agent.command.is_empty() => Product::as_str(preset).to_owned(),
        _ => agent.command.join(" "),
    };
    if agent.env.is_empty() {
        name
    } else {
        format!("{name} with {}", text::list(&agent.env))
    }
}

fn stories(outfit: &Outfit, work: &Work) -> Vec<String> {
    let WorkForAgents {
        committed,
        stories,
        sprints,
        later,
        unfinished,
        to_adopt,
        ..
    } = &work.on_board;
    let settings = &outfit.workspace.settings.runner;
    let mut lines = Vec::new();
    if !committed.is_empty() {
        lines.push(text::one_line(&format!(
            "First, and at once, what is committed: {}",
            text::list(committed)
        )));
    }
    let unlisted = unfinished
        .iter()
        .flatten()
        .filter(|key| stories.iter().all(|story| story.key != **key));
    let unlisted = text::list(unlisted);
    lines.extend(
        (!unlisted.is_empty())
            .then(|| format!("Unfinished, and resumed where they can go on: {unlisted}")),
    );
    lines.extend(to_adopt.iter().map(|(project, label)| {
        format!(
            "The ready issues of {project} that have the label {}",
            text::quoted(label)
        )
    }));
    if let Some(idea) = &work.idea {
        lines.push(format!("{} {}", styled(KEY, "New"), idea.title));
        let about = format!(
            "It becomes one story of {USUAL_SIZE} points, for one developer. Several small stories suit a large idea better."
        );
        lines.push(terminal::hint(about));
    }
    let line = |story: &StoryForAgents| {
        let size = if story.is_sized {
            story.points.with_unit()
        } else {
            "no points".to_owned()
        };
        format!(
            "{} {} ({size})",
            styled(KEY, &story.key),
            text::shorten(&story.title, 80)
        )
    };
    lines.extend(stories.iter().take(MOST_STORIES).map(line));
    let more = stories.len().saturating_sub(MOST_STORIES) + later;
    lines.extend(
        (more > 0).then(|| format!("and {more} more, as their turn comes and nothing blocks them")),
    );
    if *sprints > 0 {
        let sprints = text::count(*sprints, "sprint");
        let at_least = if *later > 0 { "At least" } else { "About" };
        lines.push(terminal::hint(format!(
            "{at_least} {sprints} of up to {}.",
            settings.sprint_length
        )));
    }
    if stories.iter().any(|story| !story.is_sized) {
        lines.push(terminal::hint(
            if settings.agents.product_owner.is_some() && work.takes_all() {
                "The product owner sizes those with no points first, and may leave some out."
                    .to_owned()
            } else {
                format!("An item with no points is given {USUAL_SIZE} when it is begun.")
            },
        ));
    }
    lines
}
