//! Groups of tools, so that an agent is shown no more than it needs.

use scrumline_core::{Code, Error, Result, text};

/// The tools for one kind of job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Set {
    Work,
    Plan,
    Delivery,
    Sprint,
    /// Beside any job. Every agent would pay for it, so it is given only when it is named.
    Inbox,
}

impl Set {
    /// What `all` stands for.
    pub const JOBS: [Self; 4] = [Self::Work, Self::Plan, Self::Delivery, Self::Sprint];
    const EVERY: [Self; 5] = [
        Self::Work,
        Self::Plan,
        Self::Delivery,
        Self::Sprint,
        Self::Inbox,
    ];

    /// Reads `work,plan` or `all`.
    pub fn listed(names: &str) -> Result<Vec<Self>> {
        let mut sets = Vec::new();
        for name in names.split(',') {
            if text::same_name(name, "all") {
                sets.extend(Self::JOBS);
            } else {
                sets.push(Self::named(name)?);
            }
        }
        Ok(sets)
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    fn named(name: &str) -> Result<Self> {
        Self::EVERY
            .into_iter()
            .find(|set| text::same_name(set.as_str(), name))
            .ok_or_else(|| {
                Error::invalid(
                    Code::UnknownSet,
                    format!("{} is not a set of tools", text::quoted(name)),
                )
                .hint(format!(
                    "Use all, or some of {}",
                    text::list(Self::EVERY.map(Self::as_str))
                ))
            })
    }
}
