//! Reads what `core::insight::Hygiene` looks at.

use std::collections::HashSet;

use scrumline_api::insight::{GetHygiene, HygieneReport};
use scrumline_core::Result;
use scrumline_core::insight::{Finding, Hygiene, ItemSummary, likely_duplicates};
use scrumline_store::full_items;
use scrumline_store::gather::{Depth, Part};
use scrumline_store::items::Selection;

use super::answer::Share;
use super::context::Context;
use super::load::Loader;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetHygiene>()];

/// One team's.
struct Backlog {
    findings: Vec<Finding>,
    /// What another team's work could repeat.
    comparable: Vec<ItemSummary>,
}

impl Handler for GetHygiene {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let insight = session.insight_of_each(&teams, None, findings)?;
        Ok(insight.map(|shares| {
            let mut all = Vec::new();
            let mut comparable = Vec::new();
            for Share { team, answer } in shares {
                all.extend(answer.findings.into_iter().map(|mut finding| {
                    finding.item.team.clone_from(&team);
                    finding
                }));
                if team.is_some() {
                    comparable.extend(answer.comparable.into_iter().map(|item| ItemSummary {
                        team: team.clone(),
                        ..item
                    }));
                }
            }
            // Boards may overlap.
            let mut listed = HashSet::new();
            comparable.retain(|item| listed.insert(item.key.clone()));
            all.extend(likely_duplicates(&comparable));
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

fn findings(loader: Loader, context: &Context) -> Result<Backlog> {
    let tx = loader.tx;
    let mut loader = loader.backlog()?;
    loader.read(&[Part::Open], Depth::BackTo(context.at))?;
    let snapshot = loader.parents()?.snapshot()?;
    let hygiene = Hygiene::new(&snapshot, context.norms.calendar);
    let near_top = full_items::load(tx, Selection::Keys(&hygiene.near_top()))?.into_iter();
    let undescribed = near_top.filter(|full_item| full_item.description.trim().is_empty());
    let undescribed = undescribed.map(|full_item| full_item.history.item.key);
    Ok(Backlog {
        findings: hygiene.findings(&undescribed.collect()),
        comparable: hygiene.comparable(),
    })
}
