//! The body of work that a decision is about, and the links that choose one.

use maud::{Markup, html};
use scrumline_core::{Sprint, SprintState, text};

use super::frame::Tab;
use crate::web::visit::Visit;

const MOST_SPRINTS: usize = 6;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Subject {
    Sprint(String),
    Release(String),
    Backlog,
}

impl Subject {
    /// As an address or a form names it.
    pub fn parameter(&self) -> (&'static str, &str) {
        match self {
            Self::Sprint(name) => ("sprint", name),
            Self::Release(name) => ("release", name),
            Self::Backlog => ("backlog", "true"),
        }
    }

    pub fn href(&self, visit: &Visit, tab: Tab, more: &[(&str, &str)]) -> String {
        visit.href(tab.path, &[&[self.parameter()][..], more].concat())
    }

    pub fn sprint(&self) -> Option<String> {
        match self {
            Self::Sprint(name) => Some(name.clone()),
            Self::Release(_) | Self::Backlog => None,
        }
    }

    pub fn release(&self) -> Option<String> {
        match self {
            Self::Release(name) => Some(name.clone()),
            Self::Sprint(_) | Self::Backlog => None,
        }
    }

    fn label(&self) -> String {
        match self {
            Self::Sprint(name) => text::shorten(name, 40),
            Self::Release(name) => format!("Release {}", text::shorten(name, 40)),
            Self::Backlog => "All open work".to_owned(),
        }
    }
}

/// Those that are running, and then the first that are to come.
pub(super) fn open_sprints(sprints: &[Sprint]) -> Vec<Subject> {
    let in_state = |state| sprints.iter().filter(move |sprint| sprint.state == state);
    in_state(SprintState::Active)
        .chain(in_state(SprintState::Future))
        .take(MOST_SPRINTS)
        .map(|sprint| Subject::Sprint(sprint.name.clone()))
        .collect()
}

pub(super) fn links(
    visit: &Visit,
    tab: Tab,
    offered: &[Subject],
    chosen: Option<&Subject>,
) -> Markup {
    html! {
        @if !offered.is_empty() {
            nav.tabs.subjects aria-label="Which work" {
                @for subject in offered {
                    a   href=(subject.href(visit, tab, &[]))
                        aria-current=[(Some(subject) == chosen).then_some("true")]
                    { (subject.label()) }
                }
            }
        }
    }
}
