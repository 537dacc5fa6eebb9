//! Reading whole issues: their fields, and all of the history and comments that Jira cuts short.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use scrumline_core::team::Glimpse;
use scrumline_core::{FullItem, Key, Link, SprintId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::convert::{Converter, Rules};
use crate::http::Lookup;
use crate::query::Query;
use crate::search::Listed;
use crate::wire::{self, Id, Serial, Time};
use crate::{Client, Failure, paging, parallel};

/// The most issues that Cloud's bulk read takes.
pub(crate) const BATCH: usize = 100;
const CHANGELOG_BATCH: usize = 1000;
/// Cloud cuts no embedded list shorter than this.
const SHORTEST_CUT: usize = 20;
const SYSTEM_FIELDS: &str = "summary,description,issuetype,status,resolution,resolutiondate,priority,assignee,\
    creator,security,duedate,created,updated,parent,subtasks,issuelinks,labels,fixVersions,comment,archiveddate";

/// An issue to read, known by its id, its key or both.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub id: Option<Id>,
    pub key: Option<Key>,
    /// The `updated` of the copy that the caller holds.
    pub(crate) held: Option<Timestamp>,
    /// Jira has failed on it before, so it is asked for alone, and once.
    pub(crate) has_failed: bool,
}

/// An issue on which Jira fails while it gives others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    /// To ask for it again.
    pub issue: Wanted,
    pub glimpse: Option<Glimpse>,
    /// In words for people.
    pub why: String,
}

/// What one batch of reading found.
#[derive(Debug, Default)]
pub struct Batch {
    /// How many issues were asked for.
    pub asked: usize,
    pub issues: Vec<Found>,
    /// Deleted, forbidden, archived, or moved to another project: Jira does not tell the first two apart.
    pub gone: Vec<Id>,
    pub unread: Vec<Unread>,
}

#[derive(Debug)]
pub struct Found {
    pub id: Id,
    pub key: Key,
    pub content: Content,
    pub subtasks: Vec<Key>,
}

#[derive(Debug)]
pub enum Content {
    Whole(Box<FullItem>),
    /// The held copy is current but for the states at the far ends of these links.
    Unchanged(Vec<Link>),
}

impl Wanted {
    pub fn new(id: Id, key: Option<Key>) -> Wanted {
        Wanted {
            id: Some(id),
            key,
            held: None,
            has_failed: false,
        }
    }

    pub fn by_key(key: Key) -> Wanted {
        Wanted {
            id: None,
            key: Some(key),
            held: None,
            has_failed: false,
        }
    }

    /// Spares the further requests that a long history takes, if the issue has not been updated since.
    #[must_use]
    pub fn held_at(self, updated: Timestamp) -> Wanted {
        Wanted {
            held: Some(updated),
            ..self
        }
    }

    fn name(&self) -> String {
        self.id
            .map(|id| id.to_string())
            .or(self.key.as_ref().map(Key::to_string))
            .unwrap_or_default()
    }

    fn is(&self, issue: &wire::Issue) -> bool {
        self.id.map_or_else(
            || {
                self.key
                    .as_ref()
                    .is_some_and(|key| key.as_str() == issue.key)
            },
            |id| id == issue.id,
        )
    }
}

impl Client {
    /// Narrows `candidates` down, where that is cheaper than reading them, keeping all that ever left one of `sprints`.
    pub fn leavers(
        &self,
        converter: &Converter,
        mut candidates: Vec<Listed>,
        sprints: &[SprintId],
    ) -> Result<Vec<Listed>, Failure> {
        if !self.is_cloud() || candidates.len() <= BATCH {
            return Ok(candidates);
        }
        let fields: Vec<&str> = converter
            .rules()
            .fields
            .sprint
            .iter()
            .map(|field| field.id.as_str())
            .collect();
        let ids: Vec<Id> = candidates.iter().map(|issue| issue.id).collect();
        let left = parallel::map(&ids.chunks(CHANGELOG_BATCH).collect::<Vec<_>>(), |ids| {
            let mut histories = self.giving_up_after(2).changelogs(ids, &fields)?;
            histories.retain(|_, entries| converter.names_sprint(entries, sprints));
            Ok(histories.into_keys().collect::<Vec<_>>())
        });
        let left: HashSet<Id> = match left {
            Err(failure) if failure.is_against_bulk() || failure.may_be_particular() => {
                return Ok(candidates);
            }
            left => left?.into_iter().flatten().collect(),
        };
        candidates.retain(|issue| left.contains(&issue.id));
        Ok(candidates)
    }

    /// `in_bulk` asks for them all at once.
    pub(crate) fn read_batch(
        &self,
        in_bulk: &Client,
        converter: &Converter,
        wanted: &[Wanted],
    ) -> Result<Batch, Failure> {
        let mut fields: Vec<&str> = SYSTEM_FIELDS
            .split(',')
            .chain(converter.rules().fields.ids())
            .collect();
        fields.extend(self.is_cloud().then_some("statuscategorychangedate"));
        let found_in_bulk = if self.is_cloud() {
            in_bulk.bulk_read(wanted, &fields)
        } else {
            in_bulk
                .search_by_key(wanted, &fields)
                .map(|issues| (issues, false))
        };
        let (mut issues, is_certain) = match found_in_bulk {
            Err(failure) if wanted.len() == 1 && failure.may_be_particular() => (Vec::new(), false),
            found => found?,
        };
        if !is_certain {
            let missing: Vec<_> = wanted
                .iter()
                .filter(|one| !issues.iter().any(|issue| one.is(issue)))
                .collect();
            issues.extend(
                parallel::map(&missing, |one| self.read_one(one, &fields))?
                    .into_iter()
                    .flatten(),
            );
        }
        issues.sort_by_key(|issue| issue.id);
        issues.dedup_by_key(|issue| issue.id);
        issues.retain(|issue| !issue.is_archived());
        issues.retain(|issue| {
            issue
                .key
                .parse::<Key>()
                .is_ok_and(|key| key.is_in(&self.project))
        });
        let gone = wanted
            .iter()
            .filter_map(|one| one.id)
            .filter(|id| issues.iter().all(|issue| issue.id != *id));
        let gone = gone.collect();

        let (unchanged, mut whole): (Vec<_>, Vec<_>) = issues.into_iter().partition(|issue| {
            let is_held = wanted
                .iter()
                .any(|one| one.is(issue) && one.held == Some(issue.fields.updated.0));
            is_held
                && issue.fields.security.is_none()
                && (lacks_history(issue) || lacks_comments(issue, converter.rules()))
        });
        self.complete(&mut whole, converter.rules())?;
        let unchanged = unchanged
            .iter()
            .filter_map(|issue| found(issue, Content::Unchanged(converter.links(issue))));
        let whole = whole.iter().filter_map(|issue| {
            found(issue, Content::Whole(Box::new(converter.full_item(issue)?)))
        });
        Ok(Batch {
            asked: wanted.len(),
            issues: unchanged.chain(whole).collect(),
            gone,
            unread: Vec::new(),
        })
    }

    /// Also tells whether an issue that was left out is certainly gone.
    fn bulk_read(
        &self,
        wanted: &[Wanted],
        fields: &[&str],
    ) -> Result<(Vec<wire::Issue>, bool), Failure> {
        let names: Vec<String> = wanted.iter().map(Wanted::name).collect();
        let body = json!({"issueIdsOrKeys": names, "fields": fields, "expand": ["changelog"]});
        let answer: wire::Issues<wire::Issue> =
            match self.account.http.look_up(Lookup::CloudIssues, &body) {
                Err(failure) if failure.is_against_bulk() => return Ok((Vec::new(), false)),
                answer => answer?.json()?,
            };
        let is_certain = answer.issue_errors.is_empty() && !answer.issues.is_empty();
        Ok((answer.issues, is_certain))
    }

    fn search_by_key(
        &self,
        wanted: &[Wanted],
        fields: &[&str],
    ) -> Result<Vec<wire::Issue>, Failure> {
        let keys: Vec<Key> = wanted.iter().filter_map(|one| one.key.clone()).collect();
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let jql = self.account.jql(self.search(None, Query::Keys(&keys)));
        let body = json!({"jql": jql, "fields": fields, "expand": ["changelog"], "maxResults": BATCH, "validateQuery": false});
        match self
            .account
            .search_range(&body, 0, keys.len(), |issue: &wire::Issue| issue.id)
        {
            // One key that no longer exists can spoil the query. The issues are then read one by one.
            Err(failure)
                if failure.is_bad_query() || matches!(failure, Failure::TooLarge { .. }) =>
            {
                Ok(Vec::new())
            }
            other => other,
        }
    }

    fn read_one(&self, wanted: &Wanted, fields: &[&str]) -> Result<Option<wire::Issue>, Failure> {
        match self.get(
            &format!("issue/{}", wanted.name()),
            &[("fields", &fields.join(",")), ("expand", "changelog")],
        ) {
            Err(failure) if failure.has_status(&[403, 404]) => Ok(None),
            other => other.map(Some),
        }
    }

    fn complete(&self, issues: &mut [wire::Issue], rules: &Rules) -> Result<(), Failure> {
        let ids = |lacks: &dyn Fn(&wire::Issue) -> bool| {
            issues
                .iter()
                .filter(|i| lacks(i))
                .map(|i| i.id)
                .collect::<Vec<_>>()
        };
        let without_history = ids(&lacks_history);
        let without_comments = ids(&|issue| lacks_comments(issue, rules));
        let mut histories = match without_history[..] {
            [] => BTreeMap::new(),
            _ if self.is_cloud() => match self.changelogs(&without_history, &[]) {
                Err(failure) if failure.is_against_bulk() || failure.may_be_particular() => {
                    BTreeMap::from_iter(parallel::map(&without_history, |&id| {
                        Ok((id, self.changelog(id)?))
                    })?)
                }
                histories => histories?,
            },
            // A search may cut history short where a read of the one issue does not.
            _ => BTreeMap::from_iter(parallel::map(&without_history, |&id| {
                let issue = self.read_one(&Wanted::new(id, None), &["status", "updated"])?;
                Ok((
                    id,
                    issue
                        .and_then(|issue| issue.changelog)
                        .unwrap_or_default()
                        .histories,
                ))
            })?),
        };
        let mut comments = BTreeMap::from_iter(parallel::map(&without_comments, |&id| {
            Ok((id, self.comments(id, rules)?))
        })?);
        for issue in issues {
            // An entry made between the two reads is newer than the fields, and waits for the next sync.
            if let Some(more) = histories.remove(&issue.id) {
                let known = &mut issue.changelog.get_or_insert_default().histories;
                let newest = known
                    .iter()
                    .map(|entry| entry.created)
                    .max()
                    .map(|at| at.max(issue.fields.updated));
                if more.len() >= known.len() {
                    *known = more
                        .into_iter()
                        .filter(|entry| newest.is_none_or(|at| entry.created <= at))
                        .collect();
                }
            }
            if let Some(comments) = comments.remove(&issue.id) {
                issue.fields.comment = Some(wire::Comments {
                    comments,
                    total: None,
                });
            }
        }
        Ok(())
    }

    /// Cloud's entries come oldest first across all the issues, so each one's are gathered from every page.
    fn changelogs(
        &self,
        ids: &[Id],
        only_fields: &[&str],
    ) -> Result<BTreeMap<Id, Vec<wire::History>>, Failure> {
        let names: Vec<String> = ids.iter().map(Id::to_string).collect();
        let mut body = json!({"issueIdsOrKeys": names, "maxResults": 10_000});
        if !only_fields.is_empty() {
            body["fieldIds"] = json!(only_fields);
        }
        let mut histories = BTreeMap::<Id, Vec<_>>::new();
        self.account
            .follow_tokens(Lookup::CloudChangelogs, body, |page: wire::Changelogs| {
                for log in page.issue_change_logs {
                    histories
                        .entry(log.issue_id)
                        .or_default()
                        .extend(log.change_histories);
                }
                Ok(page.next_page_token)
            })?;
        Ok(histories)
    }

    fn changelog(&self, issue: Id) -> Result<Vec<wire::History>, Failure> {
        self.list_of(issue, "changelog", None, |entry: &wire::History| {
            (entry.created, entry.id)
        })
    }

    fn comments(&self, issue: Id, rules: &Rules) -> Result<Vec<wire::Comment>, Failure> {
        let expand = rules.has_unmarked_notes.then_some("properties");
        match self.list_of(issue, "comment", expand, |comment: &wire::Comment| {
            (comment.created, comment.id)
        }) {
            // Deleted a moment ago, which the next sync will notice.
            Err(failure) if failure.has_status(&[404]) => Ok(Vec::new()),
            comments => comments,
        }
    }

    fn list_of<T: DeserializeOwned>(
        &self,
        issue: Id,
        list: &str,
        expand: Option<&str>,
        identify: fn(&T) -> (Time, Serial),
    ) -> Result<Vec<T>, Failure> {
        let path = format!("issue/{issue}/{list}");
        paging::all(
            |start| {
                let mut query = vec![("startAt", start), ("maxResults", "100")];
                query.extend(expand.map(|expand| ("expand", expand)));
                self.get(&path, &query)
            },
            identify,
        )
    }
}

fn found(issue: &wire::Issue, content: Content) -> Option<Found> {
    let subtasks = issue
        .fields
        .subtasks
        .iter()
        .filter_map(|subtask| subtask.key.as_ref()?.parse().ok());
    Some(Found {
        id: issue.id,
        key: issue.key.parse().ok()?,
        content,
        subtasks: subtasks.collect(),
    })
}

fn lacks_history(issue: &wire::Issue) -> bool {
    issue
        .changelog
        .as_ref()
        .is_none_or(|log| is_cut_short(log.histories.len(), log.total))
}

/// The comments that come with an issue may be too few, and never have their properties.
fn lacks_comments(issue: &wire::Issue, rules: &Rules) -> bool {
    issue.fields.comment.as_ref().is_some_and(|page| {
        is_cut_short(page.comments.len(), page.total)
            || (rules.has_unmarked_notes && !page.comments.is_empty())
    })
}

fn is_cut_short(length: usize, total: Option<usize>) -> bool {
    total.map_or(length >= SHORTEST_CUT, |total| total > length)
}
