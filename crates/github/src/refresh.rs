//! The first half of a sync: the survey and the looks, all at once, after which the notes say what is to be read.

use std::collections::{BTreeMap, HashSet};
use std::thread;

use scrumline_core::{Category, Held, Item, Result, SprintId};
use scrumline_forge::Failure;
use scrumline_net::parallel;

use crate::client::{Client, error};
use crate::layout::Layout;
use crate::look::cards::{self, CardList};
use crate::look::issues::{self, Looked, Ties};
use crate::notes::{Cards, Content, Notes};
use crate::settings::Mirrored;
use crate::survey::{self, SignedIn};

/// A report asks about the blockers and pull requests of all work that is under way, and of more up to this number.
const TIES_FOR_A_REPORT: usize = 500;

/// The cards of each board that a round has listed, by the board's id. Several repositories may be on one.
pub(crate) type CardLists = BTreeMap<String, CardList>;

pub(crate) struct Refresh<'a> {
    pub client: &'a Client,
    pub settings: &'a Mirrored,
    /// The issues that are unfinished, in a running sprint or lately finished.
    pub current: &'a [(Held, Item)],
    pub running: &'a [SprintId],
}

pub(crate) struct Refreshed {
    pub signed_in: SignedIn,
    pub layout: Option<Layout>,
    /// How many issues GitHub says that there are.
    pub total: usize,
    /// Some issues or cards could not be listed.
    pub is_short: bool,
}

impl Refresh<'_> {
    /// Looks at every issue and every card.
    pub fn all(&self, notes: &mut Notes, lists: &mut CardLists) -> Result<Refreshed> {
        let mut ties = Ties::default();
        for (held, item) in self
            .current
            .iter()
            .filter(|(_, item)| item.category().is_open())
        {
            let goes_by_pulls = notes
                .issues
                .get(&held.source_id)
                .is_some_and(|it| it.goes_by_pulls);
            let needs_pulls = (goes_by_pulls && item.assignee.is_some())
                || item.category() == Category::InProgress;
            match (item.blockers().next().is_some(), needs_pulls) {
                (true, true) => ties.both.push(&held.source_id),
                (true, false) => ties.blockers.push(&held.source_id),
                (false, true) => ties.pulls.push(&held.source_id),
                (false, false) => {}
            }
        }
        let path = &self.settings.repository;
        let Notes {
            issues,
            cards,
            board,
            ..
        } = notes;
        let (surveyed, looked, of_board) = thread::scope(|scope| {
            let surveying = scope.spawn(|| self.survey_repository());
            let looking = scope.spawn(|| issues::at_all(self.client, path, issues, &ties));
            let of_board = survey::layout_of(self.client, self.settings).and_then(|layout| {
                let is_short = self.list_cards(layout.as_ref(), board, cards, lists)?;
                Ok((layout, is_short))
            });
            (parallel::join(surveying), parallel::join(looking), of_board)
        });
        let signed_in = note_survey(notes, surveyed?);
        let (layout, lacks_cards) = of_board?;
        let Looked {
            total, is_short, ..
        } = note_unlisted(notes, looked.map_err(error)?);
        Ok(Refreshed {
            signed_in,
            layout,
            total,
            is_short: is_short || lacks_cards,
        })
    }

    /// Looks at what a report could tell of, in one round of requests. Where the counts show that there is more to
    /// find, it looks at all.
    pub fn some(
        &self,
        notes: &mut Notes,
        lists: &mut CardLists,
        is_elsewhere: impl Fn(&str) -> bool,
    ) -> Result<Refreshed> {
        let ties = Ties {
            both: self.ties_for_a_report(),
            ..Ties::default()
        };
        let unlisted = notes.unlisted;
        let in_play = self.cards_in_play(notes, is_elsewhere);
        let in_play = Vec::from_iter(in_play.iter().map(String::as_str));
        let path = &self.settings.repository;
        let Notes {
            issues,
            cards,
            board,
            ..
        } = notes;
        let (surveyed, layout, looked, are_all_cards) = thread::scope(|scope| {
            let surveying = scope.spawn(|| self.survey_repository());
            let laying_out = scope.spawn(|| survey::layout_of(self.client, self.settings));
            let looking =
                scope.spawn(|| issues::at_latest(self.client, path, issues, unlisted, &ties));
            let known_board = board.as_ref().filter(|_| self.settings.board.is_some());
            let are_all_cards = known_board.map_or(Ok(false), |id| {
                cards::at_some(self.client, id, &in_play, cards)
            });
            (
                parallel::join(surveying),
                parallel::join(laying_out),
                parallel::join(looking),
                are_all_cards,
            )
        });
        let signed_in = note_survey(notes, surveyed?);
        let layout = layout?;
        let Looked {
            total,
            mut is_short,
            was_whole,
        } = note_unlisted(notes, looked.map_err(error)?);
        let is_same_board = layout.as_ref().map(|it| &it.id) == notes.board.as_ref();
        if was_whole || !is_same_board || !are_all_cards.or_else(unless_lack).map_err(error)? {
            is_short |=
                self.list_cards(layout.as_ref(), &mut notes.board, &mut notes.cards, lists)?;
        }
        Ok(Refreshed {
            signed_in,
            layout,
            total,
            is_short,
        })
    }

    fn survey_repository(&self) -> Result<RepositorySurvey> {
        let path = &self.settings.repository;
        let (signed_in, releases) = thread::scope(|scope| {
            let releases = scope.spawn(|| survey::releases(self.client, path));
            (survey::sign_in(self.client, path), parallel::join(releases))
        });
        Ok(RepositorySurvey {
            signed_in: signed_in?,
            releases: releases.map_err(error)?,
        })
    }

    /// `board` is the id of the board that `cards` are of. Returns whether some cards could not be listed.
    fn list_cards(
        &self,
        layout: Option<&Layout>,
        board: &mut Option<String>,
        cards: &mut Cards,
        lists: &mut CardLists,
    ) -> Result<bool> {
        let id = layout.map(|it| it.id.clone());
        if *board != id {
            cards.clear();
            board.clone_from(&id);
        }
        let Some(id) = id else { return Ok(false) };
        if !lists.contains_key(&id) {
            lists.insert(id.clone(), cards::list(self.client, &id).map_err(error)?);
        }
        cards::at_all(self.client, &lists[&id], cards).map_err(error)
    }

    fn ties_for_a_report(&self) -> Vec<&str> {
        let is_under_way = |item: &Item| {
            item.category() == Category::InProgress
                || item.sprints.iter().any(|it| self.running.contains(it))
        };
        let mut current = Vec::from_iter(self.current);
        current
            .sort_by_key(|(_, item)| (!is_under_way(item), item.assignee.is_none(), item.place()));
        let under_way = current
            .iter()
            .filter(|(_, item)| is_under_way(item))
            .count();
        let asked = current.into_iter().take(under_way.max(TIES_FOR_A_REPORT));
        asked.map(|(held, _)| held.source_id.as_str()).collect()
    }

    /// `is_elsewhere` says whether another project looks after a repository's cards.
    fn cards_in_play(&self, notes: &Notes, is_elsewhere: impl Fn(&str) -> bool) -> Vec<String> {
        let current =
            HashSet::<&String>::from_iter(self.current.iter().map(|(held, _)| &held.source_id));
        let in_play = notes.cards.iter().filter(|(_, card)| match &card.content {
            Content::Issue {
                id,
                repository,
                is_open,
                ..
            } => {
                current.contains(id)
                    || (*is_open && !card.times.is_archived && !is_elsewhere(repository))
            }
            Content::Draft | Content::Hidden => !card.times.is_archived,
            Content::PullRequest => false,
        });
        in_play.map(|(id, _)| id.clone()).collect()
    }
}

struct RepositorySurvey {
    signed_in: SignedIn,
    releases: Option<Vec<scrumline_source::Release>>,
}

/// Milestones that GitHub would not give stay as they were.
fn note_survey(notes: &mut Notes, survey: RepositorySurvey) -> SignedIn {
    if let Some(releases) = survey.releases {
        notes.releases = releases;
    }
    survey.signed_in
}

/// Those that were lost to an error do not count, so that the next look tries for them again.
fn note_unlisted(notes: &mut Notes, looked: Looked) -> Looked {
    let unlisted = looked.total.saturating_sub(notes.issues.len());
    notes.unlisted = if looked.is_short { 0 } else { unlisted };
    looked
}

/// A server that refuses the quick way can still be asked the slow way.
fn unless_lack(failure: Failure) -> Result<bool, Failure> {
    if failure.is_lack() {
        Ok(false)
    } else {
        Err(failure)
    }
}
