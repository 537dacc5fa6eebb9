//! What the doctor finds.

use scrumline_core::{ProjectKey, Result, text};
use scrumline_forge::may_write;
use scrumline_source::Look;
use serde_json::json;

use crate::client::{Client, Node, error};
use crate::documents::{CARD_LIST, ISSUES, LATEST_ISSUES, Part, Parts};
use crate::layout::Layout;
use crate::settings::Mirrored;
use crate::survey;
use crate::wire::Field;

/// What is lost with each part, where that is worth saying.
const LOSSES: [(Part, &str); 6] = [
    (Part::Type, "issue types"),
    (Part::Children, "sub-issues"),
    (Part::Blockers, "blockers"),
    (Part::Pulls, "the pull requests that close an issue"),
    (Part::StatusEvents, "the history of statuses"),
    (Part::Archive, "a Project's archived items"),
];

pub(crate) fn check(client: &Client, project: &ProjectKey, settings: &Mirrored) -> Result<Look> {
    let path = &settings.repository;
    let signed_in = survey::sign_in(client, path)?;
    let latest = client
        .list(
            LATEST_ISSUES,
            survey::variables_for(path),
            "/repository/issues",
            |_| false,
        )
        .map_err(error)?;
    let name = &signed_in.repository.name_with_owner;
    let issues = text::count(latest.total.unwrap_or_default(), "issue");
    let mut look = Look {
        found: format!("as {}; {project} is {name}, with {issues}", signed_in.login),
        warnings: Vec::new(),
    };
    if !name.eq_ignore_ascii_case(path.as_str()) {
        look.warnings.push(format!(
            "{path} is now called {name}. Put that name in the settings."
        ));
    }

    let layout = survey::layout_of(client, settings)?;
    if let Some(layout) = &layout {
        client
            .list(
                CARD_LIST,
                json!({ "project": layout.id }),
                "/node/items",
                |_| false,
            )
            .map_err(error)?;
        describe(layout, &mut look);
    }

    let without = Parts::from_iter(layout.is_none().then_some(Part::StatusEvents));
    let sample = Vec::from_iter(
        latest
            .entries
            .iter()
            .take(1)
            .filter_map(|it| it["id"].as_str()),
    );
    let erred = match client
        .nodes(ISSUES, &without, &sample)
        .map_err(error)?
        .pop()
    {
        Some(Node::Found { erred, .. }) => erred,
        Some(Node::Failed(failure)) => return Err(error(failure)),
        Some(Node::Missing) | None => Parts::new(),
    };
    let losses = |parts: &Parts| {
        text::list(
            LOSSES
                .iter()
                .filter(|(part, _)| parts.contains(part))
                .map(|(_, words)| words),
        )
    };
    let lacking = losses(&client.lacking());
    if !lacking.is_empty() {
        look.warnings.push(format!(
            "This server does not tell of {lacking}. A newer Enterprise Server does."
        ));
    }
    let refused = losses(&erred);
    if !refused.is_empty() {
        look.warnings.push(format!("GitHub would not give {refused}. Give the token the permissions that docs/github.md lists."));
    }
    if may_write(&client.graphql, path, &signed_in.login)
        .map_err(error)?
        .is_none()
    {
        look.warnings.push(format!(
            "The token is not shown who may write to {name}, so every member and collaborator counts as someone who may. Use the token of an account that may push."
        ));
    }
    Ok(look)
}

fn describe(layout: &Layout, look: &mut Look) {
    let called = |field: &Option<Field>| {
        field
            .as_ref()
            .map_or_else(|| "none".to_owned(), |it| text::quoted(&it.name))
    };
    look.found += &format!(
        "; Project {}, sprints: {}, points: {}",
        text::quoted(&layout.title),
        called(&layout.iteration),
        called(&layout.points)
    );
    if !layout.statuses.unexplained.is_empty() {
        look.warnings
            .push(format!("{}.", layout.statuses.question()));
    }
    for (chosen, others, setting) in [
        (&layout.points, &layout.other_numbers, "points_field"),
        (
            &layout.iteration,
            &layout.other_iterations,
            "iteration_field",
        ),
    ] {
        if chosen.is_none() && !others.is_empty() {
            let names = text::list(others.iter().map(|it| text::quoted(it)));
            look.warnings.push(format!("None of the fields {names} is read. Name one as `{setting}` in the project's section of the settings."));
        }
    }
}
