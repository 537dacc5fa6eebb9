//! The releases and Epics that have open work, and when each will be finished.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_api::insight::{GetTimeline, ROWS_A_PAGE, Timeline, WorkOutlook};
use scrumline_core::insight::{Census, Finish, Portion};
use scrumline_core::{Item, Key, Level, Result, Snapshot, Visibility};
use scrumline_store::gather;
use scrumline_store::items::{self, Selection};

use super::context::Context;
use super::load::Loader;
use super::releases::Catalogue;
use super::shared_releases::{self, Judged};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetTimeline>()];

impl Handler for GetTimeline {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let around = session.teams_around(&teams[0])?;
        session.insight_across(&teams, None, |loader, context| {
            let tx = loader.tx;
            let loader = loader.backlog()?;
            let all_epics = loader.open_epics()?;
            let keys = page_of(&all_epics, self.skip);
            let snapshot = loader.with_descendants(&keys)?.snapshot()?;
            let epics = keys.iter().filter_map(|key| snapshot.get(key)).map(|epic| {
                let census = Census::of_epic(&epic.item.key, &snapshot);
                of_epic(&epic.item, &census, &snapshot, context)
            });

            let catalogue = Catalogue::load(tx, context.projects())?;
            let all_releases = catalogue.open();
            let releases = match &page_of(&all_releases, self.skip)[..] {
                [] => Vec::new(),
                shown => {
                    shared_releases::judge(Loader::new(tx, context)?, context, shown, &around)?.0
                }
            };
            let finished = catalogue.0.iter().rev();
            let finished =
                finished.filter(|it| !it.has_open_work() && it.projects().next().is_some());
            Ok(Timeline {
                releases: releases.iter().map(Judged::outlook).collect(),
                total_releases: all_releases.len(),
                epics: epics.collect(),
                total_epics: all_epics.len(),
                finished_releases: finished
                    .take(ROWS_A_PAGE)
                    .map(|it| it.name.clone())
                    .collect(),
            })
        })
    }
}

fn page_of<T: Clone>(all: &[T], skip: usize) -> Vec<T> {
    all.iter().skip(skip).take(ROWS_A_PAGE).cloned().collect()
}

pub(super) fn of_epic(
    epic: &Item,
    census: &Census,
    snapshot: &Snapshot,
    context: &Context,
) -> WorkOutlook {
    let figures = census.figures();
    let forecast = Finish::of_epic(epic, snapshot, context.norms.calendar);
    let has_work = figures.amount(Portion::All).items > 0;
    WorkOutlook {
        title: epic.shown_title().to_owned(),
        ready: has_work && forecast.remaining == 0 && forecast.undated.is_none(),
        figures,
        forecast,
    }
}

impl Loader<'_> {
    /// A team's own, and those above its open work, which must have been read. Several teams have all of their projects'.
    /// Those that are due first come first.
    fn open_epics(&self) -> Result<Vec<Key>> {
        let mut wanted = BTreeSet::new();
        for project in self.context.projects() {
            wanted.extend(gather::open_epics(self.tx, &project.key)?);
        }
        if self.context.teams.len() == 1 {
            wanted = self.work.among(self.tx, &wanted)?.into_iter().collect();
        }
        let positions = self.short_histories.iter().map(|it| it.position());
        let open = positions.filter(|it| it.category.is_open() && it.part_of().is_none());
        wanted.extend(open.filter_map(|it| it.parent.cloned()));

        let mut found = BTreeMap::new();
        while !wanted.is_empty() {
            let mut items = items::load(self.tx, Selection::Keys(&Vec::from_iter(wanted)))?;
            items.retain(|item| self.is_open_epic(item));
            let above = BTreeSet::from_iter(items.iter().filter_map(|it| it.parent.clone()));
            found.extend(items.into_iter().map(|item| (item.key.clone(), item)));
            wanted = above
                .into_iter()
                .filter(|key| !found.contains_key(key))
                .collect();
        }
        let mut epics = Vec::from_iter(found.into_values());
        epics.sort_by(|a, b| {
            (a.due.is_none(), a.due, a.place()).cmp(&(b.due.is_none(), b.due, b.place()))
        });
        Ok(epics.into_iter().map(|epic| epic.key).collect())
    }

    fn is_open_epic(&self, item: &Item) -> bool {
        let is_shown = self
            .context
            .directory
            .project(&item.key.project())
            .is_some();
        item.item_type.level == Level::Epic
            && item.category().is_open()
            && item.visibility != Visibility::Gone
            && is_shown
    }
}
