//! Whether a release is ready, and when it is due.

use std::collections::BTreeMap;

use jiff::civil::Date;
use scrumline_api::insight::GetRelease;
use scrumline_core::insight::Readiness;
use scrumline_core::{Code, Error, Key, Origin, Result, Snapshot, text};
use scrumline_store::{Reader, facts, gather};

use super::context::Context;
use super::load::Loader;
use crate::gate::{Admitted, Entry, Handler};
use crate::sync::Releases;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetRelease>()];

impl Handler for GetRelease {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(None, |loader, context| {
            read(&self.name, self.date, loader, context).map(|(readiness, _)| readiness)
        })
    }
}

/// A release's readiness, and the record that it was judged from.
pub(super) fn read(
    name: &str,
    date: Option<Date>,
    loader: Loader,
    context: &Context,
) -> Result<(Readiness, Snapshot)> {
    let planned =
        facts::get::<Releases>(loader.tx, &context.project.key)?.map_or_else(Vec::new, |it| it.0);
    let named = gather::releases(loader.tx, &context.project.key)?;
    let mut names: Vec<&String> = named
        .keys()
        .filter(|name| planned.iter().all(|it| it.name != **name))
        .collect();
    names.splice(..0, planned.iter().map(|release| &release.name));
    let exact = names.iter().find(|known| **known == name);
    let Some(name) = exact
        .or(names.iter().find(|known| text::same_name(known, name)))
        .map(|it| it.to_string())
    else {
        let hint = match text::list(names.iter().rev().take(8).map(|name| text::quoted(name))) {
            latest if latest.is_empty() => {
                "No item of the project names a release (in Jira, a fix version)".to_owned()
            }
            latest => format!("The latest are {latest}"),
        };
        return Err(Error::invalid(
            Code::UnknownRelease,
            format!("There is no release named {}", text::quoted(name)),
        )
        .hint(hint));
    };
    let dates = match date {
        Some(date) => Dates([(name.clone(), (date, None))].into()),
        None => Dates::load(loader.tx, context)?,
    };
    let members = named
        .get(&name)
        .map(|release| gather::members(loader.tx, &context.project.key, release));
    let snapshot = loader
        .present()?
        .with_descendants(&members.transpose()?.unwrap_or_default())?
        .pressing_beside()?
        .sub_tasks()?
        .snapshot()?;
    Ok((dates.readiness(&name, &snapshot, context), snapshot))
}

/// When releases are due: as Jira has it or, in a local project, by the item that is due last.
pub(super) struct Dates(BTreeMap<String, (Date, Option<Key>)>);

impl Dates {
    pub fn load(tx: &Reader, Context { project, .. }: &Context) -> Result<Self> {
        Ok(Self(if project.origin == Origin::Mirror {
            let planned =
                facts::get::<Releases>(tx, &project.key)?.map_or_else(Vec::new, |it| it.0);
            planned
                .into_iter()
                .filter_map(|release| Some((release.name, (release.date?, None))))
                .collect()
        } else {
            let latest = gather::latest_dues(tx, &project.key)?;
            latest
                .into_iter()
                .map(|(name, (due, key))| (name, (due, Some(key))))
                .collect()
        }))
    }

    pub fn of(&self, release: &str) -> Option<Date> {
        self.0.get(release).map(|(date, _)| *date)
    }

    pub fn readiness(&self, release: &str, snapshot: &Snapshot, context: &Context) -> Readiness {
        let mut readiness = Readiness::of(release, self.of(release), snapshot, context.norms);
        readiness.forecast.due_from = self.0.get(release).and_then(|(_, from)| from.clone());
        readiness
    }
}
