//! Reads what `core::insight::Hygiene` looks at.

use std::collections::HashSet;

use scrumline_api::insight::{GetHygiene, HygieneReport};
use scrumline_core::Result;
use scrumline_core::insight::{Finding, Hygiene};
use scrumline_store::full_items;
use scrumline_store::gather::{Depth, Part};
use scrumline_store::items::Selection;

use super::answer::Share;
use super::context::Context;
use super::load::Loader;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetHygiene>()];

impl Handler for GetHygiene {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let insight = session.insight_of_each(&teams, None, findings)?;
        Ok(insight.map(|shares| {
            let mut all = Vec::new();
            for Share { team, answer } in shares {
                all.extend(answer.into_iter().map(|mut finding: Finding| {
                    finding.item.team.clone_from(&team);
                    finding
                }));
            }
            // Boards may overlap.
            let mut seen = HashSet::new();
            all.retain(|finding| seen.insert((finding.item.key.clone(), finding.kind)));
            all.sort_by_key(|finding| finding.kind);
            let kinds = all.chunk_by(|a, b| a.kind == b.kind);
            let first = kinds.flat_map(|kind| kind.iter().take(self.limit.unwrap_or(usize::MAX)));
            HygieneReport {
                findings: first.cloned().collect(),
                total: all.len(),
            }
        }))
    }
}

fn findings(loader: Loader, context: &Context) -> Result<Vec<Finding>> {
    let tx = loader.tx;
    let mut loader = loader.backlog()?;
    loader.read(&[Part::Open], Depth::BackTo(context.at))?;
    let snapshot = loader.parents()?.snapshot()?;
    let hygiene = Hygiene::new(&snapshot, context.norms.calendar);
    let near_top = full_items::load(tx, Selection::Keys(&hygiene.near_top()))?.into_iter();
    let undescribed = near_top.filter(|full_item| full_item.description.trim().is_empty());
    Ok(hygiene.findings(
        &undescribed
            .map(|full_item| full_item.history.item.key)
            .collect(),
    ))
}
