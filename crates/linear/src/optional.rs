//! What a workspace's plan or a key's rights may keep from us, and a mirror can do without.

use scrumline_core::team::{Hidden, Shortfall};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Optional {
    Authors,
    CarriedOver,
    ChildrenElsewhere,
    Cycles,
    Delegates,
    EmailAddresses,
    Labels,
    Order,
    Releases,
}

/// Each has a line to itself in `queries/`, so that it can be left out.
pub(crate) const FIELDS: [(&str, Optional); 11] = [
    ("botActor", Optional::Authors),
    ("creator", Optional::Authors),
    ("externalUser", Optional::Authors),
    ("externalUserCreator", Optional::Authors),
    ("delegate", Optional::Delegates),
    ("email", Optional::EmailAddresses),
    ("sortOrder", Optional::Order),
    ("project", Optional::Releases),
    ("projectMilestone", Optional::Releases),
    ("fromProjectMilestone", Optional::Releases),
    ("toProjectMilestone", Optional::Releases),
];

impl Optional {
    pub fn shortfall(self, team: &str) -> Shortfall {
        let (what, so) = match self {
            Self::Authors => ("who made some changes", "they have no name"),
            Self::CarriedOver => (
                "what past cycles left unfinished",
                "those cycles may look more complete than they were",
            ),
            Self::ChildrenElsewhere => (
                "which sub-issues lie in other teams",
                "they may be missing or out of date",
            ),
            Self::Cycles => (
                "which cycle some open issues are in",
                "any cycle may lack work",
            ),
            Self::Delegates => (
                "which agents issues are delegated to",
                "those may look unassigned",
            ),
            Self::EmailAddresses => (
                "people's e-mail addresses",
                "[people] must give their display names",
            ),
            Self::Labels => ("the names of labels", "issues may lack some"),
            Self::Order => ("the order of issues", "it may be out of date"),
            Self::Releases => ("some projects or milestones", "releases may lack work"),
        };
        Shortfall {
            note: format!(
                "For {team}, Linear would not tell {what}, so {so}. Check the workspace's plan and the key's rights."
            ),
            hides: match self {
                Self::Cycles => Hidden::Work {
                    is_open: false,
                    sprints: None,
                },
                _ => Hidden::Nothing,
            },
        }
    }
}

/// A document without the lines that ask for these fields.
pub(crate) fn without(document: &str, is_left_out: impl Fn(&str) -> bool) -> String {
    let lines = document.split_inclusive('\n');
    lines
        .filter(|line| !line.split_whitespace().next().is_some_and(&is_left_out))
        .collect()
}
