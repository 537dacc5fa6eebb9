//! The menu that leads from one team's page to another's.

use std::collections::BTreeSet;

use maud::{Markup, html};
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, Result, text};

use super::parts::{self, icon};
use super::visit::{Visit, address, address_for};

const LONGEST_NAME: usize = 60;

/// Nothing where there is no choice. `section` is the path that each entry leads to.
pub(super) fn menu(visit: &Visit, section: &str) -> Markup {
    let shared = shared_projects(&visit.teams);
    if visit.teams.len() + shared.len() < 2 {
        return html! {};
    }
    let team = visit.team.as_ref();
    let project = visit.who.project.as_ref().filter(|_| team.is_none());
    html! {
        details.switcher {
            summary {
                (icon("teams"))
                span.sr { "Team: " }
                span.spring {
                    @match team {
                        Some(team) => (name(team)),
                        None => "Choose a team",
                    }
                }
            }
            nav aria-label="Teams" {
                @for each in visit.teams.iter() {
                    @let is_current = team.is_some_and(|team| team.name == each.name);
                    a href=(address_for(each, section)) aria-current=[is_current.then_some("true")] {
                        (name(each))
                    }
                }
                @for key in shared {
                    a   href=(address(section, &[("project", key.as_str())]))
                        aria-current=[(project == Some(key)).then_some("true")]
                    { "All of " (key) }
                }
            }
        }
    }
}

/// In place of a page that can only be one team's.
pub(super) fn choice(visit: &Visit, title: &str) -> Result<Markup> {
    Ok(html! {
        (parts::head(title, html! {}))
        (offer(visit, visit.uri.path())?)
    })
}

/// Leads to each team's page at `path`.
pub(super) fn offer(visit: &Visit, path: &str) -> Result<Markup> {
    visit.project()?;
    Ok(html! {
        section.panel.tile.narrow {
            h2 { "Choose a team" }
            p.muted { "This is worked out from one team's own work." }
            nav.actions aria-label="Whose work" {
                @for team in &visit.teams_in_address()? {
                    a.button href=(address_for(team, path)) { (name(team)) }
                }
            }
        }
    })
}

pub(super) fn name(team: &Team) -> String {
    text::shorten(&team.name, LONGEST_NAME)
}

/// Those that may hold work which is no team's, or that several teams plan in.
fn shared_projects(teams: &[Team]) -> BTreeSet<&ProjectKey> {
    let mut homes = BTreeSet::new();
    let mut shared = BTreeSet::new();
    for team in teams {
        if !homes.insert(&team.project.key) || !team.labels.is_empty() {
            shared.insert(&team.project.key);
        }
    }
    shared
}
