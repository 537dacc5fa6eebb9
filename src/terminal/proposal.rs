use scrumline_api::backlog::Written;
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::text;

use super::{BOLD, DIM, hint, items, styled, time};

/// All that a yes would allow, uncut. The bar keeps its text from passing for ours.
pub fn describe(proposal: &Proposal) -> String {
    let by = &proposal.proposed_by;
    let mut lines = vec![
        styled(
            BOLD,
            format!("Proposal {}: {}", proposal.id, proposal.summary()),
        ),
        format!(
            "  {} {}, {}",
            styled(DIM, "from"),
            items::who(&by.name, by.kind),
            time(proposal.proposed_at)
        ),
    ];
    lines.extend(
        text::printable(proposal.body().unwrap_or_default())
            .lines()
            .map(|line| format!("  │ {line}")),
    );
    if let Some(reason) = &proposal.reason {
        lines.push(format!(
            "  {} {}",
            styled(DIM, "why"),
            text::one_line(reason)
        ));
    }
    if let Some(failure) = proposal
        .failure
        .as_ref()
        .filter(|_| proposal.detail.is_none())
    {
        lines.push(format!(
            "  {} {}",
            styled(DIM, "failed"),
            text::one_line(&failure.message)
        ));
    }
    if proposal.status != Status::Waiting || proposal.detail.is_some() {
        let by = proposal
            .decided_by
            .as_ref()
            .map(|actor| format!(" ({})", actor.name))
            .unwrap_or_default();
        let detail = proposal
            .detail
            .as_ref()
            .map(|detail| format!(": {detail}"))
            .unwrap_or_default();
        lines.push(format!(
            "  {}",
            text::one_line(&format!("{}{by}{detail}", proposal.status.as_str()))
        ));
    }
    lines.join("\n")
}

/// What a decision came to.
pub fn outcome(proposal: &Proposal) -> String {
    format!(
        "Proposal {} is {}: {}",
        proposal.id,
        proposal.status.as_str(),
        proposal.summary()
    )
}

/// A write that was made, or left for a person.
pub fn written(verb: &str, written: &Written) -> String {
    match written {
        Written::Done(item) => items::changed(verb, item),
        Written::Proposed { proposal, .. } => {
            let next = format!(
                "Nothing has changed yet. A person decides with `scrumline approve {}`.",
                proposal.id
            );
            format!("{}\n{}", describe(proposal), hint(next))
        }
    }
}
