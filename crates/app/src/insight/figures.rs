//! The items that a figure counts.

use scrumline_api::insight::{FigureList, FigureSubject, GetFigure, ITEMS_A_PAGE};
use scrumline_core::insight::{Census, Ledger, Portion};
use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Key, Level, Result, Sprint, SprintState, text};
use scrumline_store::gather::{Depth, Part};

use super::context::Context;
use super::load::Loader;
use super::releases::Catalogue;
use super::{shared_releases, standups, timeline};
use crate::backlog::not_found;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetFigure>()];

struct Counted {
    about: FigureSubject,
    census: Census,
}

impl Handler for GetFigure {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let portion = self.portion;
        match (&self.sprint, &self.epic, &self.release) {
            (None, None, None) => session.insight(None, |loader, context| {
                list(&self, loader, |loader| of_flow(portion, loader, context))
            }),
            (Some(name), None, None) => {
                let team = session.team_with_sprint(teams, Some(name))?;
                session.insight_across(&[team], None, |loader, context| {
                    list(&self, loader, |loader| {
                        of_sprint(name, portion, loader, context)
                    })
                })
            }
            (None, Some(key), None) => {
                let teams = session.teams_that(teams, |tx, directory, team| {
                    directory.work(tx, team)?.includes(tx, key)
                })?;
                // Other teams that have some of it are found through the Epic.
                session.insight_across(&teams[..1], None, |loader, context| {
                    list(&self, loader, |loader| of_epic(key, loader, context))
                })
            }
            (None, None, Some(name)) => {
                let around = session.teams_around(&teams[0])?;
                session.insight_across(&teams, None, |loader, context| {
                    list(&self, loader, |loader| {
                        of_release(name, &around, loader, context)
                    })
                })
            }
            _ => Err(
                Error::invalid(Code::BadArguments, "A figure is of one thing at a time")
                    .hint("Give only one of sprint, epic and release"),
            ),
        }
    }
}

/// Counting needs little of each item, so only those on the page are then read whole.
fn list(
    asked: &GetFigure,
    loader: Loader,
    count: impl FnOnce(Loader) -> Result<Counted>,
) -> Result<FigureList> {
    let mut rows = Loader::new(loader.tx, loader.context)?;
    let Counted { about, census } = count(loader)?;
    let figures = census.figures();
    let members = census.members(asked.portion).ok_or_else(|| {
        let known = figures.portions.keys().map(|portion| portion.as_str());
        let message = format!("This work has no portion {}", asked.portion.as_str());
        Error::invalid(Code::BadArguments, message)
            .hint(format!("Use one of {}", text::list(known)))
    })?;
    let members = Vec::from_iter(members.into_iter().skip(asked.skip).take(ITEMS_A_PAGE));
    let keys = Vec::from_iter(members.iter().map(|member| member.key.clone()));
    let depth = Depth::BackTo(census.as_of.unwrap_or(rows.at));
    rows.read(&[Part::Keys(&keys)], depth)?;
    let snapshot = rows.snapshot()?;
    let items = members
        .iter()
        .filter_map(|member| member.summary(census.as_of, &snapshot));
    Ok(FigureList {
        about,
        figures,
        as_of: census.as_of,
        items: items.collect(),
    })
}

fn of_flow(portion: Portion, loader: Loader, context: &Context) -> Result<Counted> {
    let tx = loader.tx;
    let needs_standup = portion == Portion::Blocked;
    let loader = if needs_standup {
        loader.present()?
    } else {
        loader.backlog()?
    };
    let snapshot = loader.snapshot()?;
    let mut census = Census::of_flow(&snapshot, context.norms.calendar);
    if needs_standup {
        standups::count_blockers(
            standups::standup(tx, context, &snapshot, None)?,
            &mut census,
        );
    }
    Ok(Counted {
        about: FigureSubject::Flow,
        census,
    })
}

fn of_sprint(
    name: &str,
    portion: Portion,
    mut loader: Loader,
    context: &Context,
) -> Result<Counted> {
    let tx = loader.tx;
    let sprint = Sprint::named(&loader.sprints, name)?.clone();
    let needs_standup = portion == Portion::Blocked && sprint.state == SprintState::Active;
    if needs_standup {
        loader = loader.present()?;
    }
    loader.read_short_histories(&[Part::EverInSprints(&[sprint.id])])?;
    let snapshot = loader.snapshot()?;
    let mut census = Census::of_sprint(&sprint, &Ledger::new(&snapshot), context.at);
    if needs_standup {
        standups::count_blockers(
            standups::standup(tx, context, &snapshot, Some(&sprint))?,
            &mut census,
        );
    }
    Ok(Counted {
        about: FigureSubject::Sprint(sprint),
        census,
    })
}

fn of_epic(key: &Key, loader: Loader, context: &Context) -> Result<Counted> {
    let loader = loader.with_descendants(std::slice::from_ref(key))?;
    let snapshot = loader.backlog()?.snapshot()?;
    let epic = &snapshot.get(key).ok_or_else(|| not_found(key))?.item;
    if epic.item_type.level != Level::Epic {
        let message = format!(
            "{key} is of type {}, which groups no work",
            epic.item_type.name
        );
        return Err(Error::invalid(Code::NotAFeature, message).hint("Name an Epic or a Feature"));
    }
    let census = Census::of_epic(key, &snapshot);
    let outlook = timeline::of_epic(epic, &census, &snapshot, context);
    Ok(Counted {
        about: FigureSubject::Epic(outlook.into()),
        census,
    })
}

fn of_release(name: &str, around: &[Team], loader: Loader, context: &Context) -> Result<Counted> {
    let catalogue = Catalogue::load(loader.tx, context.projects())?;
    let (mut judged, _) =
        shared_releases::judge(loader, context, &[catalogue.named(name)?], around)?;
    let judged = judged.swap_remove(0);
    Ok(Counted {
        about: FigureSubject::Release(judged.outlook().into()),
        census: judged.census,
    })
}
