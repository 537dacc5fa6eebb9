//! A local project's sprints.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::runs::Run;
use scrumline_core::{
    Code, Error, Item, ItemQuery, Key, Origin, Project, ProjectKey, Result, Sprint, SprintChoice,
    SprintId, SprintState, text,
};
use scrumline_store::items::{self, Selection, Window};
use scrumline_store::{documents, projects, sprints};

use super::{Draft, Editor, clock, input, open_descendants, ready};

impl Editor<'_> {
    /// A future sprint of the local `team` with this name or, with none, of the whole project.
    pub fn create_sprint(
        &self,
        project: &Project,
        team: Option<&str>,
        name: &str,
    ) -> Result<Sprint> {
        self.own(project)?;
        let mut sprint = Sprint {
            team: team.map(str::to_owned),
            ..Sprint::future(SprintId(1), sprint_name(name)?)
        };
        let homes = self.homes(&project.key, &sprint)?;
        for home in &homes {
            for other in sprints::all(self.tx, home)? {
                refuse_namesake(&sprint, &other)?;
                sprint.id = sprint.id.max(SprintId(other.id.0 + 1));
            }
        }
        homes
            .iter()
            .try_for_each(|home| sprints::put(self.tx, home, &sprint))?;
        Ok(sprint)
    }

    pub fn rename_sprint(
        &self,
        project: &ProjectKey,
        sprint: &mut Sprint,
        name: &str,
    ) -> Result<()> {
        if name == sprint.name {
            return Ok(());
        }
        let name = sprint_name(name)?;
        for either in [&sprint.name, &name] {
            if documents::get::<Run>(self.tx, project, either)?.is_some() {
                let message = format!(
                    "{} is a sprint of the runner, which knows it by that name",
                    text::quoted(either)
                );
                return Err(Error::refused(Code::RunnerHolds, message)
                    .hint("Leave that name to the runner; the goal can still be changed"));
            }
        }
        // Its copies are told by the name that they have now.
        let homes = self.homes_of_stored(project, sprint)?;
        sprint.name = name;
        for home in &homes {
            let mut others = sprints::all(self.tx, home)?
                .into_iter()
                .filter(|other| other.id != sprint.id);
            others.try_for_each(|other| refuse_namesake(sprint, &other))?;
            sprints::put(self.tx, home, sprint)?;
        }
        Ok(())
    }

    /// For one that [`create_sprint`](Self::create_sprint) made.
    pub fn put_sprint(&self, project: &ProjectKey, sprint: Sprint) -> Result<Sprint> {
        if let Some((start, end)) = sprint
            .start
            .zip(sprint.end)
            .filter(|(start, end)| end <= start)
        {
            return Err(Error::invalid(
                Code::BadDates,
                format!("The sprint would end at {end}, which is not after its start at {start}"),
            )
            .hint("Give a later end"));
        }
        for home in self.homes_of_stored(project, &sprint)? {
            sprints::put(self.tx, &home, &sprint)?;
        }
        Ok(sprint)
    }

    /// Where a sprint belongs. That of a team is in each of its local projects, under one id, to hold work from them all.
    fn homes(&self, project: &ProjectKey, sprint: &Sprint) -> Result<Vec<ProjectKey>> {
        let mut homes = vec![project.clone()];
        let Some(team) = self.team_of(project, sprint)? else {
            return Ok(homes);
        };
        team.hidden_projects
            .iter()
            .try_for_each(|hidden| self.tx.sight().require(hidden))?;
        let is_local = |other: &Project| other.origin != Origin::Mirror;
        for other in team.projects.into_iter().filter(|other| other != project) {
            homes.extend(
                projects::get(self.tx, &other)?
                    .filter(is_local)
                    .map(|other| other.key),
            );
        }
        Ok(homes)
    }

    /// A project that joined the team later may have another sprint under the same id.
    pub(super) fn homes_of_stored(
        &self,
        project: &ProjectKey,
        sprint: &Sprint,
    ) -> Result<Vec<ProjectKey>> {
        let mut homes = Vec::new();
        for home in self.homes(project, sprint)? {
            let is_same = |copy: &Sprint| copy.team == sprint.team && copy.name == sprint.name;
            if home == *project
                || sprints::among(self.tx, &home, [sprint.id])?
                    .iter()
                    .any(is_same)
            {
                homes.push(home);
            }
        }
        Ok(homes)
    }

    /// The unclosed sprint with this name or, with none given, the first in one of `states`, tried in order.
    /// It is one of the named team's. With no team named it is the whole project's, or else the only team's to have one.
    pub fn open_sprint(
        &self,
        project: &ProjectKey,
        name: Option<&str>,
        states: &[SprintState],
    ) -> Result<Sprint> {
        let work = self.work(project);
        let all = work.sprints(self.tx)?;
        let found = match name {
            Some(name) => Sprint::named(&all, name)?,
            None => states
                .iter()
                .find_map(|state| all.iter().find(|sprint| sprint.state == *state))
                .ok_or_else(|| {
                    let states = states
                        .iter()
                        .map(|state| state.as_str())
                        .collect::<Vec<_>>()
                        .join(" or ");
                    let whose = self.team.map_or(project.as_str(), |team| &team.name);
                    Error::invalid(Code::NoSprint, format!("{whose} has no {states} sprint"))
                        .hint("Use `scrumline sprint create NAME`, then `scrumline sprint start`")
                })?,
        };
        let sprint = match name {
            _ if self.team.is_some() || found.team.is_none() => found,
            Some(name) => one_of(
                all.iter().filter(|other| {
                    other.state != SprintState::Closed && text::same_name(&other.name, name)
                }),
                found,
            )?,
            None => {
                let fitting = states
                    .iter()
                    .flat_map(|state| all.iter().filter(move |other| other.state == *state));
                one_of(fitting, found)?
            }
        };
        if sprint.state == SprintState::Closed {
            return Err(Error::refused(
                Code::SprintClosed,
                format!("{} is closed", text::quoted(&sprint.name)),
            )
            .hint("Create another with `scrumline sprint create NAME`"));
        }
        Ok(sprint.clone())
    }

    /// Puts an item in `sprint` in place of any other unclosed one; with none, in the backlog.
    fn schedule(&self, item: &mut Item, sprint: Option<SprintId>) -> Result<()> {
        let all = sprints::among(self.tx, &item.key.project(), item.sprints.iter().copied())?;
        item.sprints.retain(|id| {
            Some(*id) == sprint
                || all
                    .iter()
                    .any(|known| known.id == *id && known.state == SprintState::Closed)
        });
        let joins = sprint.filter(|id| !item.sprints.contains(id));
        item.sprints.extend(joins);
        Ok(())
    }

    /// As [`schedule`](Self::schedule), and the item becomes the work of the sprint's team.
    fn join(&self, item: &mut Item, sprint: Option<&Sprint>) -> Result<()> {
        sprint.map_or(Ok(()), |sprint| self.give_to_team_of(sprint, item))?;
        self.schedule(item, sprint.map(|sprint| sprint.id))
    }

    /// The open work below an item goes where it goes, and a sub-task brings in the item that it is part of.
    pub fn schedule_with_parts(&self, draft: &mut Draft, sprint: Option<SprintId>) -> Result<()> {
        for part in open_descendants(self.tx, &draft.item.key)? {
            self.update(&part, |part| self.schedule(&mut part.item, sprint))?;
        }
        let joined = sprints::among(self.tx, &draft.item.key.project(), sprint)?.pop();
        let above = ready::ancestors(self.tx, &draft.item)?;
        let wholes = [&draft.item]
            .into_iter()
            .chain(&above)
            .map_while(Item::part_of)
            .take(above.len());
        for whole in wholes.filter(|_| sprint.is_some()) {
            self.update(whole, |whole| self.join(&mut whole.item, joined.as_ref()))?;
        }
        self.join(&mut draft.item, joined.as_ref())
    }

    pub fn start_sprint(
        &self,
        project: &ProjectKey,
        sprint: Sprint,
        end: Timestamp,
    ) -> Result<Sprint> {
        self.put_sprint(
            project,
            Sprint {
                state: SprintState::Active,
                start: Some(self.now),
                end: Some(end),
                length: None,
                ..sprint
            },
        )
    }

    /// After all that was done in the sprint, by any clock, or finished work would count as carried over.
    fn closing_time(&self, homes: &[ProjectKey], sprint: SprintId) -> Result<Timestamp> {
        let mut held = Vec::new();
        for home in homes {
            held.extend(items::load(
                self.tx,
                Selection::EverInSprints(home, &[sprint]),
            )?);
        }
        let (ahead, sound): (Vec<_>, Vec<_>) = held
            .into_iter()
            .partition(|item| clock::is_ahead(item.updated, self.now));
        self.correct_times(&ahead.into_iter().map(|item| item.key).collect::<Vec<_>>())?;
        let skewed = sound
            .iter()
            .map(|item| item.updated)
            .filter(|time| *time > self.now);
        Ok(skewed.max().map_or(self.now, |last| last + clock::MOMENT))
    }

    /// Closes a sprint and carries its unfinished work to `next`, or back to the backlog. Returns that work.
    pub fn close_sprint(
        &self,
        project: &ProjectKey,
        sprint: Sprint,
        next: Option<&Sprint>,
    ) -> Result<(Sprint, Vec<Key>)> {
        let homes = self.homes_of_stored(project, &sprint)?;
        let editor = Editor {
            now: self.closing_time(&homes, sprint.id)?,
            ..*self
        };
        let in_sprint = ItemQuery {
            sprint: Some(SprintChoice::Id(sprint.id)),
            ..ItemQuery::default()
        };
        let mut unfinished = Vec::new();
        for home in &homes {
            unfinished.extend(items::matching(
                self.tx,
                home,
                &in_sprint,
                Window::first(usize::MAX),
            )?);
        }
        let sprint = self.put_sprint(
            project,
            Sprint {
                state: SprintState::Closed,
                closed: Some(editor.now),
                ..sprint
            },
        )?;
        let next_homes = next.map_or(Ok(Vec::new()), |next| self.homes_of_stored(project, next))?;
        let unfinished = Vec::from_iter(unfinished.into_iter().map(|item| item.key));
        editor.expect_updates(&unfinished)?;
        for key in &unfinished {
            let next = next.filter(|_| next_homes.contains(&key.project()));
            editor.update(key, |draft| self.join(&mut draft.item, next))?;
        }
        Ok((sprint, unfinished))
    }
}

fn sprint_name(given: &str) -> Result<String> {
    let name = input::name("A sprint's name", given)?;
    if Sprint::is_reserved_name(&name) {
        return Err(Error::invalid(
            Code::ReservedName,
            format!(
                "{} has a meaning of its own wherever a sprint is named",
                text::quoted(&name)
            ),
        )
        .hint("Choose another name, such as \"Sprint 1\""));
    }
    Ok(name)
}

fn refuse_namesake(sprint: &Sprint, other: &Sprint) -> Result<()> {
    if text::same_name(&other.name, &sprint.name) && other.shares_a_team_with(sprint) {
        return Err(Error::refused(
            Code::SprintExists,
            format!(
                "There is already a sprint named {}",
                text::quoted(&sprint.name)
            ),
        )
        .hint("Choose another name; `scrumline sprint list` shows them"));
    }
    Ok(())
}

/// For a caller who named no team. Of the sprints that fit, the whole project's, or else the first if all are one team's.
fn one_of<'a>(
    fitting: impl Iterator<Item = &'a Sprint>,
    otherwise: &'a Sprint,
) -> Result<&'a Sprint> {
    let fitting = Vec::from_iter(fitting);
    if let Some(shared) = fitting.iter().find(|sprint| sprint.team.is_none()) {
        return Ok(shared);
    }
    let teams = BTreeSet::from_iter(fitting.iter().filter_map(|sprint| sprint.team.as_deref()));
    if teams.len() > 1 {
        let message = format!(
            "Several teams have such a sprint: {}",
            text::list(teams.into_iter().map(text::quoted))
        );
        return Err(Error::invalid(Code::WhichTeam, message).hint("Add --team NAME"));
    }
    Ok(fitting.first().copied().unwrap_or(otherwise))
}
