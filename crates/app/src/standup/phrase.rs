//! Has a model word the blockers. Whatever goes wrong here, the plain report stands.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use scrumline_api::standup::Wording;
use scrumline_core::audit::AuditEntry;
use scrumline_core::standup::Standup;
use scrumline_core::standup::phrasing::{Grounds, Names, Slot, Ticket};
use scrumline_core::team::Team;
use scrumline_core::{Key, ProjectKey, Result, SprintId, prose};
use scrumline_llm::{Choice, Failure, Model};
use scrumline_store::facts::{self, Fact};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Writer, full_items, people, projects};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::job::Job;
use super::prompt::Question;
use crate::access::secret;
use crate::models;
use crate::privacy::Audience;

/// One for each of a project's teams and parallel sprints, and a few for past ones.
const MOST_CACHED: usize = 64;

/// The latest reply for each team's sprint, newest first.
#[derive(Default, Serialize, Deserialize)]
struct Cache(Vec<Cached>);

#[derive(Serialize, Deserialize)]
struct Cached {
    #[serde(default)]
    team: Option<String>,
    sprint: Option<SprintId>,
    /// Of the model's name and all that it was told.
    hash: String,
    reply: Value,
}

impl Fact for Cache {
    const NAME: &'static str = "standup_wording";
}

/// A model's sentences may hold, in other words, text that has since been erased.
pub(crate) fn forget_wording(tx: &Writer) -> Result<()> {
    for project in projects::all(tx)? {
        if facts::get::<Cache>(tx, &project.key)?.is_some() {
            facts::put(tx, &project.key, &Cache::default())?;
        }
    }
    Ok(())
}

impl Job<'_> {
    /// Notes the call, or why there was none, in `entry`. `None` if no model is named.
    pub(super) fn phrase(
        &mut self,
        standup: &mut Standup,
        team: &Team,
        audience: Audience,
        entry: &mut AuditEntry,
    ) -> Option<Wording> {
        let Choice::Model(model) = self.model.clone() else {
            return None;
        };
        let mut wording = Wording {
            model: model.to_string(),
            ..Wording::default()
        };
        let has_news = !standup.to_phrase().is_empty();
        if has_news {
            wording.fallback = self
                .try_to_phrase(&model, standup, team, audience, entry, &mut wording)
                .err();
        }
        let summary = match &wording.fallback {
            Some(error) => format!("Plain wording: {}", error.message),
            None if standup.work.blockers.is_empty() => "No blockers to word".to_owned(),
            None if !has_news => "No news of blockers to word".to_owned(),
            None => {
                let source = if wording.cached {
                    " from the cache"
                } else {
                    ""
                };
                format!(
                    "Kept {} of {} sentences{source}",
                    wording.kept,
                    wording.kept + wording.replaced.len()
                )
            }
        };
        entry.note = Some(
            [summary]
                .into_iter()
                .chain(wording.budget_alert.clone())
                .collect::<Vec<_>>()
                .join(". "),
        );
        Some(wording)
    }

    fn try_to_phrase(
        &mut self,
        model: &Model,
        standup: &mut Standup,
        team: &Team,
        audience: Audience,
        entry: &mut AuditEntry,
        wording: &mut Wording,
    ) -> Result<()> {
        let project = &team.project.key;
        let (names, tickets, real) = self.facts(standup, team, audience)?;
        let question = Question::about(tickets);
        let sprint = entry.sprint_id;
        let hash = secret::hash(&format!("{model}{:?}", question.prompt()));
        let Cache(cache) = self
            .session
            .store
            .read(|tx| facts::get(tx, project))?
            .unwrap_or_default();
        let reply = match cache.into_iter().find(|cached| cached.hash == hash) {
            Some(cached) => {
                wording.cached = true;
                cached.reply
            }
            None => {
                let reply = self.call(model, &question, entry, wording)?;
                self.remember(
                    project,
                    Cached {
                        team: entry.team_id.clone(),
                        sprint,
                        hash,
                        reply: reply.clone(),
                    },
                )?;
                reply
            }
        };
        let grounds = Grounds {
            tickets: &question.tickets,
            names: &names,
            real: &real,
        };
        for (slot, sentence) in question.sentences(&reply) {
            if matches!(&slot, Slot::Ask(key) if !standup.asks_someone(key)) {
                continue;
            }
            match standup.phrase(&slot, sentence, grounds) {
                Ok(()) => wording.kept += 1,
                Err(fault) => wording.replaced.push(fault),
            }
        }
        Ok(())
    }

    /// The names to withhold, what the model may be told, and which of the keys in that are real.
    fn facts(
        &mut self,
        standup: &Standup,
        team: &Team,
        audience: Audience,
    ) -> Result<(Names, Vec<Ticket>, HashSet<Key>)> {
        let listed = self.session.workspace.settings.people.iter();
        let listed = listed.map(|(name, ids)| ids.actor(name));
        self.session.store.read(|tx| {
            let mut everyone = Vec::from_iter(listed);
            for project in &team.projects {
                everyone.extend(people::in_project(tx, project)?);
            }
            let names = Names::of(everyone);
            let mut tickets = Vec::new();
            let mut real = HashSet::new();
            for blocked in standup.to_phrase() {
                let mut comments = full_items::get(tx, &blocked.item.key)?
                    .map(|it| it.comments)
                    .unwrap_or_default();
                comments.retain(|comment| comment.at <= standup.at);
                let comments = audience.sift(tx, &blocked.item.key, comments)?;
                let ticket = Ticket::new(blocked, &comments, &names);
                let named: Vec<Key> = prose::keys(&ticket.text()).map(|(_, key)| key).collect();
                real.extend(
                    items::load(tx, Selection::Keys(&named))?
                        .into_iter()
                        .map(|item| item.key),
                );
                real.extend(blocked.item.links.iter().map(|link| link.key.clone()));
                tickets.push(ticket);
            }
            Ok((names, tickets, real))
        })
    }

    fn call(
        &mut self,
        model: &Model,
        question: &Question,
        entry: &mut AuditEntry,
        wording: &mut Wording,
    ) -> Result<Value> {
        let workspace = &self.session.workspace;
        // One deadline for all of a team's reports.
        let allowed = Duration::from_secs(workspace.settings.standup.timeout_seconds.into());
        let deadline = *self
            .deadline
            .get_or_insert_with(|| Instant::now() + allowed);
        if Instant::now() >= deadline {
            return Err(Failure::TimedOut.error(model));
        }
        let client = models::connect(workspace, model, self.request.model_url.as_deref())?;
        let ledger = self.ledger.as_mut().unwrap_or(&mut self.session.store);
        let call = models::call(workspace, ledger, &client, question.prompt(), deadline)?;
        entry.add(call.step);
        wording.budget_alert = call.alert;
        call.reply
            .and_then(|reply| question.read(&reply.text))
            .map_err(|failure| failure.error(model))
    }

    fn remember(&mut self, project: &ProjectKey, latest: Cached) -> Result<()> {
        self.session.store.write(|tx| {
            let Cache(mut cache) = facts::get(tx, project)?.unwrap_or_default();
            cache.retain(|cached| cached.sprint != latest.sprint || cached.team != latest.team);
            cache.insert(0, latest);
            cache.truncate(MOST_CACHED);
            facts::put(tx, project, &Cache(cache))
        })
    }
}
