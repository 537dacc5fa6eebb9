//! Reading and storing everything about a project that is not an issue.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use scrumline_core::team::BoardId;
use scrumline_core::{Key, Origin, Project, ProjectKey, Result};
use scrumline_jira::{Board, BoardList, Client, Converter, Plan, Tour};
use scrumline_store::{Writer, facts, mirror, projects};

use super::contact::Contact;
use super::state::{Coverage, Discovery, name};
use super::{boards, named};
use crate::Session;
use crate::sync::state::{Releases, is_trusted};
use crate::sync::write;

/// The boards to read.
pub(super) enum Due {
    All,
    /// Unless the project is new to us, or its boards have not been gone through for long.
    Only(BTreeSet<BoardId>, BoardList),
}

/// A project whose issues can now be read.
pub(super) struct Surveyed {
    pub client: Client,
    pub converter: Converter,
    pub project: ProjectKey,
    pub tour: Tour,
    /// The issues that each board has lost since it was last read.
    pub left: BTreeMap<BoardId, BTreeSet<Key>>,
    pub now: Timestamp,
    pub next_cursor: Timestamp,
}

impl Contact {
    /// If Jira refuses, nothing is stored.
    pub fn survey(
        &mut self,
        session: &mut Session,
        key: &ProjectKey,
        due: Due,
    ) -> Result<Surveyed> {
        let workspace = session.workspace.clone();
        let settings = &workspace.settings;
        let server = self.account.server().clone();
        let (discovery, mut known) = session
            .store
            .read(|tx| Ok((facts::get::<Discovery>(tx, key)?, boards::load(tx)?)))?;
        if discovery
            .as_ref()
            .is_some_and(|earlier| earlier.server.site != server.site)
        {
            known.retain(|_, kept| !kept.board.is_listed_under(key));
        }
        let has_boards = known.values().any(|kept| kept.board.is_listed_under(key));
        let made = discovery
            .map(|earlier| earlier.made)
            .filter(|made| has_boards && is_trusted(*made, self.now));
        let (only, list) = match &due {
            Due::Only(boards, list) if made.is_some() => (Some(boards), *list),
            Due::Only(..) | Due::All => (None, BoardList::Ask),
        };

        let client = Client::new(self.account.clone(), key, &settings.jira);
        let survey = client.survey(&self.landmarks, list)?;
        self.landmarks = survey.landmarks.clone();
        let plan = Plan {
            named: &named::boards_in(settings, key),
            only,
            fresh: &self.read_boards,
            now: self.now,
        };
        let tour = client.tour(&survey, boards::all_of(&known), &plan)?;
        let chosen = named::chosen_board(settings, key, &tour)?;

        let toured = Vec::from_iter(tour.boards.values());
        let estimates = boards::estimates(key, &toured, |board| match tour.members.get(&board) {
            Some(members) => Ok(members.clone()),
            None => session
                .store
                .read(|tx| scrumline_store::boards::members(tx, board)),
        })?;
        let sprints = Vec::from_iter(
            boards::sprints_in(key, &toured, &tour.read)
                .iter()
                .map(|sprint| sprint.id),
        );
        let converter = client.converter(&survey, estimates, &sprints)?;

        let has_sprints = |board: &&Board| board.is_a_teams_in(key) && board.has_sprints();
        let project = Project {
            source: Some(name()),
            site: server.site.clone(),
            time_zone: self
                .account
                .zone()
                .and_then(|zone| zone.iana_name().map(str::to_owned)),
            kanban: !chosen.map_or_else(|| toured.iter().any(has_sprints), Board::has_sprints),
            ..Project::new(key.clone(), Origin::Mirror)
        };
        let discovery = Discovery {
            server,
            landmarks: survey.landmarks,
            made: made.filter(|_| only.is_some()).unwrap_or(self.discovered),
        };
        let left = session.store.write(|tx| {
            self.store_coverage(tx, &project, &converter)?;
            write::project(tx, &project)?;
            facts::put(tx, key, &Releases(survey.releases))?;
            facts::put(tx, key, &discovery)?;
            store_boards(tx, key, &tour, &known)
        })?;
        self.read_boards.extend(tour.read.iter().filter(|board| {
            !tour.failures.contains_key(board) || !tour.boards[board].is_a_teams()
        }));
        Ok(Surveyed {
            client,
            converter,
            project: key.clone(),
            tour,
            left,
            now: self.now,
            next_cursor: self.next_cursor(),
        })
    }

    /// Starts it, or notes that the held issues have to be converted anew.
    fn store_coverage(&self, tx: &Writer, project: &Project, converter: &Converter) -> Result<()> {
        let key = &project.key;
        let is_same_site =
            projects::get(tx, key)?.is_some_and(|stored| stored.site == project.site);
        let mut coverage = match facts::get::<Coverage>(tx, key)?.filter(|_| is_same_site) {
            Some(coverage) => coverage,
            None => Coverage {
                complete: false,
                cursor: self.next_cursor(),
                rules: (!mirror::holds_any(tx, key)?).then(|| converter.rules().clone()),
                searched: BTreeSet::new(),
                unread: Vec::new(),
                unchecked_epics: BTreeSet::new(),
                is_reported: false,
                whole: None,
            },
        };
        coverage.rules.take_if(|rules| rules != converter.rules());
        facts::put(tx, key, &coverage)
    }
}

/// `earlier` is what was known before the tour. Returns the issues that have left each board.
fn store_boards(
    tx: &Writer,
    project: &ProjectKey,
    tour: &Tour,
    earlier: &boards::Known,
) -> Result<BTreeMap<BoardId, BTreeSet<Key>>> {
    let is_changed = |board: &&Board| {
        tour.read.contains(&board.id)
            || earlier
                .get(&board.id)
                .is_none_or(|kept| kept.board != **board)
    };
    let known = boards::save(tx, tour.boards.values().filter(is_changed))?;
    write::sprints(
        tx,
        project,
        &boards::sprints_in(project, &boards::all_of(&known), &tour.read),
    )?;
    let lists = tour.members.iter().filter(|(board, _)| {
        known
            .get(board)
            .is_some_and(|kept| kept.board.selector().is_some())
    });
    lists
        .map(|(board, members)| Ok((*board, boards::set_members(tx, *board, members)?)))
        .collect()
}
