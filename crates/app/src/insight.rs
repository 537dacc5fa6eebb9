//! Delivery insight for each team: reads what `core::insight` needs, and says how fresh it is.

mod advice_steps;
mod answer;
mod context;
mod decisions;
mod digest;
mod figures;
mod forecasts;
mod hygiene;
mod load;
mod metrics;
mod overview;
mod release_dates;
mod releases;
mod review;
mod risks;
mod shared_releases;
mod since;
pub(crate) mod snapshot;
mod source;
mod sprint_figures;
mod standups;
mod status;
mod steps;
mod summary;
#[cfg(test)]
mod tests;
mod timeline;
mod unowned;

pub(crate) use self::context::require_past;
pub(crate) use self::releases::{release_names, require_release};
pub(crate) use self::since::parse_since;
pub(crate) use self::source::staleness;

pub(crate) const TOOLS: &[&[crate::gate::Entry]] = &[
    summary::TOOLS,
    risks::TOOLS,
    forecasts::TOOLS,
    decisions::TOOLS,
    releases::TOOLS,
    metrics::TOOLS,
    review::TOOLS,
    overview::TOOLS,
    digest::TOOLS,
    hygiene::TOOLS,
    source::TOOLS,
    status::TOOLS,
    figures::TOOLS,
    sprint_figures::TOOLS,
    timeline::TOOLS,
    release_dates::TOOLS,
];
