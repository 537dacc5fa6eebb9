//! Asking a GitHub that may lack a field, fail on one, or find a request too large. It can send only queries.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use scrumline_core::Error;
use scrumline_forge::graphql::{ErrorKind, FieldError, Graphql, Partial};
use scrumline_forge::{Cause, Failure, Forge};
use scrumline_net::parallel;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::documents::{LISTS, Operation, Part, Parts};

/// The most that GitHub gives in a page, or takes as ids.
pub(crate) const PAGE: usize = 100;
/// How many light requests are made at once. GitHub allows a hundred.
pub(crate) const AT_ONCE: usize = 16;
const SMALLEST_PAGE: usize = 6;
/// After so many single nodes have failed in a row, the fault is taken to be GitHub's and not theirs.
const MOST_FAILURES: usize = 10;

pub(crate) struct Client {
    pub graphql: Graphql,
    /// Where people browse the server, for when it does not say.
    pub site: String,
    /// What the server's schema does not have.
    lacking: Mutex<Parts>,
    /// More ids than this have failed for their number alone.
    most_ids: Mutex<BTreeMap<Operation, usize>>,
    failures_in_a_row: AtomicUsize,
}

/// What was asked for by its id.
#[derive(Debug, Clone)]
pub(crate) enum Node {
    /// With all pages of its lists. It lacks the parts that `erred`.
    Found {
        value: Value,
        erred: Parts,
    },
    /// Deleted, or hidden from the token.
    Missing,
    Failed(Failure),
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// The object that has the list.
    pub owner: Value,
    pub entries: Vec<Value>,
    /// How many the list has, where that was asked.
    pub total: Option<usize>,
    /// Some entry was lost to an error.
    pub has_holes: bool,
    /// That, or some entry's field.
    pub has_errors: bool,
    /// Its last page was read.
    pub is_at_end: bool,
}

impl Client {
    pub fn new(graphql: Graphql, site: String) -> Self {
        Self {
            graphql,
            site,
            lacking: Mutex::default(),
            most_ids: Mutex::default(),
            failures_in_a_row: AtomicUsize::new(0),
        }
    }

    pub fn lacking(&self) -> Parts {
        self.lacking
            .lock()
            .expect("no thread panics with it")
            .clone()
    }

    /// Saves finding it out again.
    pub fn assume_lacking(&self, parts: &Parts) {
        self.lacking
            .lock()
            .expect("no thread panics with it")
            .extend(parts);
    }

    /// A server refuses a whole document for one field that it lacks, so then we find out which and ask again.
    pub fn ask(
        &self,
        operation: Operation,
        without: &Parts,
        variables: &Value,
    ) -> Result<Partial<Value>, Failure> {
        loop {
            let lacking = self.lacking();
            match self.send(operation, &(without | &lacking), variables) {
                Err(failure) if matches!(failure.cause, Cause::Refused(_)) => {
                    self.learn_lacks(operation, without, variables, &lacking)?;
                    if self.lacking() == lacking {
                        return Err(failure);
                    }
                }
                answer => return answer,
            }
        }
    }

    /// Reads the list at `path` in the answer, for as long as `goes_on` says so of a page.
    pub fn list(
        &self,
        operation: Operation,
        mut variables: Value,
        path: &str,
        goes_on: impl Fn(&[Value]) -> bool,
    ) -> Result<Listing, Failure> {
        let (owner_path, _) = path.rsplit_once('/').expect("a path");
        let size_name = if variables.get("last").is_some() {
            "last"
        } else {
            "first"
        };
        let mut listing = Listing::default();
        let mut size = PAGE;
        let mut erred = Parts::new();
        loop {
            variables[size_name] = json!(size);
            let answer = self.ask(operation, &erred, &variables);
            let is_too_much = answer
                .as_ref()
                .map_or_else(may_be_particular, |it| it.errors.iter().any(is_about_size));
            if is_too_much
                && size > SMALLEST_PAGE
                && (answer.is_ok() || self.answers_at_all(operation, &erred, &variables))
            {
                size /= 2;
                continue;
            }
            let Partial { mut data, errors } = answer?;
            let parts = Parts::from_iter(errors.iter().filter_map(part_of));
            if !parts.is_subset(&erred) {
                erred.extend(parts);
                continue;
            }
            let page = data.pointer_mut(path).map(Value::take).unwrap_or_default();
            let Some(entries) = page["nodes"].as_array() else {
                return Err(self.graphql.failure(&errors));
            };
            listing.owner = data
                .pointer_mut(owner_path)
                .map(Value::take)
                .unwrap_or_default();
            listing.total = page["totalCount"].as_u64().map(|total| total as usize);
            listing.has_holes |= entries.contains(&Value::Null);
            listing.has_errors |= !errors.is_empty();
            listing
                .entries
                .extend(entries.iter().filter(|it| !it.is_null()).cloned());
            listing.is_at_end = page["pageInfo"]["hasNextPage"] == false;
            if listing.is_at_end || !goes_on(entries) {
                return Ok(listing);
            }
            variables["after"] = next_cursor(&page, &variables["after"])?;
            erred.clear();
        }
    }

    /// As [`nodes`](Self::nodes), for any number of light ones.
    pub fn many_nodes(
        &self,
        operation: Operation,
        without: &Parts,
        ids: &[&str],
    ) -> Result<Vec<Node>, Failure> {
        let batches = Vec::from_iter(ids.chunks(PAGE));
        let found = parallel::map(AT_ONCE, &batches, |ids| self.nodes(operation, without, ids))?;
        Ok(found.into_iter().flatten().collect())
    }

    /// One for each id, in their order. It fails only if GitHub fails whatever it is asked about.
    pub fn nodes(
        &self,
        operation: Operation,
        without: &Parts,
        ids: &[&str],
    ) -> Result<Vec<Node>, Failure> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let most = self
            .most_ids
            .lock()
            .expect("no thread panics with it")
            .get(&operation)
            .copied();
        if most.is_some_and(|most| ids.len() > most) {
            return self.in_halves(operation, without, ids);
        }
        let variables = json!({ "ids": ids });
        let failure = match self.ask(operation, without, &variables) {
            Ok(answer) if answer.errors.iter().any(is_about_size) => {
                self.graphql.failure(&answer.errors)
            }
            Ok(answer) => {
                self.failures_in_a_row.store(0, Ordering::Relaxed);
                return self.sort_out(operation, without, ids, answer);
            }
            Err(failure)
                if may_be_particular(&failure)
                    && self.answers_at_all(operation, without, &variables) =>
            {
                failure
            }
            Err(failure) => return Err(failure),
        };
        if ids.len() == 1 {
            let is_usual = self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) >= MOST_FAILURES;
            return if is_usual {
                Err(failure)
            } else {
                Ok(vec![Node::Failed(failure)])
            };
        }
        let nodes = self.in_halves(operation, without, ids)?;
        if !nodes.iter().any(|node| matches!(node, Node::Failed(_))) {
            let half = ids.len().div_ceil(2);
            let mut most_ids = self.most_ids.lock().expect("no thread panics with it");
            most_ids
                .entry(operation)
                .and_modify(|most| *most = half.min(*most))
                .or_insert(half);
        }
        Ok(nodes)
    }

    fn in_halves(
        &self,
        operation: Operation,
        without: &Parts,
        ids: &[&str],
    ) -> Result<Vec<Node>, Failure> {
        let (first, second) = ids.split_at(ids.len() / 2);
        let mut nodes = self.nodes(operation, without, first)?;
        nodes.extend(self.nodes(operation, without, second)?);
        Ok(nodes)
    }

    /// A node of which a part erred is asked for again without that part, since the error may have taken all of it.
    fn sort_out(
        &self,
        operation: Operation,
        without: &Parts,
        ids: &[&str],
        mut answer: Partial<Value>,
    ) -> Result<Vec<Node>, Failure> {
        let values = match answer.data.get_mut("nodes").map(Value::take) {
            Some(Value::Array(values)) if values.len() == ids.len() => values,
            _ => return Err(self.graphql.failure(&answer.errors)),
        };
        let mut nodes = Vec::with_capacity(ids.len());
        let mut again = BTreeMap::<Parts, Vec<usize>>::new();
        for (place, value) in values.into_iter().enumerate() {
            let is_its = |error: &&FieldError| {
                steps(error).get(1).is_some_and(|step| *step == place) && !is_hidden_entry(error)
            };
            let errors = Vec::from_iter(answer.errors.iter().filter(is_its).cloned());
            let parts: Option<Parts> = errors.iter().map(part_of).collect();
            nodes.push(match (&errors[..], parts) {
                ([], _) if value.is_null() => Node::Missing,
                ([], _) => self.with_later_pages(ids[place], value, without)?,
                ([error], _)
                    if steps(error).len() == 2 && error.kind == Some(ErrorKind::NotFound) =>
                {
                    Node::Missing
                }
                (_, parts) => {
                    if let Some(parts) = parts.filter(|parts| !parts.is_subset(without)) {
                        again.entry(parts).or_default().push(place);
                    }
                    Node::Failed(self.graphql.failure(&errors))
                }
            });
        }
        for (parts, places) in again {
            let ids = Vec::from_iter(places.iter().map(|place| ids[*place]));
            for (place, mut node) in
                places
                    .into_iter()
                    .zip(self.nodes(operation, &(without | &parts), &ids)?)
            {
                if let Node::Found { erred, .. } = &mut node {
                    erred.extend(&parts);
                }
                nodes[place] = node;
            }
        }
        Ok(nodes)
    }

    fn with_later_pages(
        &self,
        id: &str,
        mut value: Value,
        without: &Parts,
    ) -> Result<Node, Failure> {
        for (name, more) in LISTS {
            let mut cursor = Value::Null;
            while value[name].is_object() && value[name]["pageInfo"]["hasNextPage"] != false {
                cursor = next_cursor(&value[name], &cursor)?;
                let Partial { data, errors } =
                    match self.ask(more, without, &json!({ "ids": [id], "after": cursor })) {
                        Err(failure) if may_be_particular(&failure) => {
                            return Ok(Node::Failed(failure));
                        }
                        answer => answer?,
                    };
                let page = &data["nodes"][0][name];
                let entries = page["nodes"]
                    .as_array()
                    .filter(|_| errors.iter().all(is_hidden_entry));
                let (Some(entries), Some(all)) = (entries, value[name]["nodes"].as_array_mut())
                else {
                    return Ok(Node::Failed(self.graphql.failure(&errors)));
                };
                all.extend(entries.iter().cloned());
                value[name]["pageInfo"] = page["pageInfo"].clone();
            }
        }
        Ok(Node::Found {
            value,
            erred: Parts::new(),
        })
    }

    /// Tries the operation with each of its parts alone. Does nothing if another thread has learned more than `known`.
    fn learn_lacks(
        &self,
        operation: Operation,
        without: &Parts,
        variables: &Value,
        known: &Parts,
    ) -> Result<(), Failure> {
        let mut lacking = self.lacking.lock().expect("no thread panics with it");
        let all = Part::all();
        let all_but = |part: &Part| &all - &Parts::from([*part]);
        let bare = operation.document(&all);
        let mut suspects = Vec::from_iter(&(&all - without) - known);
        suspects.retain(|part| operation.document(&all_but(part)) != bare);
        let variables = about_nothing(variables);
        let is_refused = |without: &Parts| match self.send(operation, without, &variables) {
            Err(Failure {
                cause: Cause::Refused(_),
                ..
            }) => Ok(true),
            answer => answer.map(|_| false),
        };
        if *lacking != *known || suspects.is_empty() || is_refused(&all)? {
            return Ok(());
        }
        let verdicts = parallel::map(AT_ONCE, &suspects, |part| is_refused(&all_but(part)))?;
        lacking.extend(
            suspects
                .into_iter()
                .zip(verdicts)
                .filter_map(|(part, is_refused)| is_refused.then_some(part)),
        );
        Ok(())
    }

    /// Tells a request that is too much for GitHub from a GitHub that is down.
    fn answers_at_all(&self, operation: Operation, without: &Parts, variables: &Value) -> bool {
        self.ask(operation, without, &about_nothing(variables))
            .is_ok()
    }

    fn send(
        &self,
        operation: Operation,
        without: &Parts,
        variables: &Value,
    ) -> Result<Partial<Value>, Failure> {
        self.graphql
            .query_text(operation.0, &operation.document(without), variables)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, Failure> {
    // The parser's own message would quote the answer.
    T::deserialize(value).map_err(|_| unreadable("it lacks what was asked for"))
}

/// As the forge words it, but with the manual's page for issues.
pub(crate) fn error(failure: Failure) -> Error {
    match failure.cause {
        Cause::Forbidden(_) => {
            Error::from(failure).hint("Give the token the permissions that docs/github.md lists")
        }
        _ => failure.into(),
    }
}

fn unreadable(why: &str) -> Failure {
    Failure {
        forge: Forge::GitHub,
        cause: Cause::Unreadable(why.to_owned()),
    }
}

fn next_cursor(page: &Value, last: &Value) -> Result<Value, Failure> {
    let next = &page["pageInfo"]["endCursor"];
    if next.is_string() && next != last {
        Ok(next.clone())
    } else {
        Err(unreadable("a list has no way to its next page"))
    }
}

/// The same request with next to nothing to look up.
fn about_nothing(variables: &Value) -> Value {
    let mut variables = variables.clone();
    for (name, value) in variables.as_object_mut().into_iter().flatten() {
        match name.as_str() {
            "ids" => *value = json!([]),
            "first" | "last" => *value = json!(1),
            _ => {}
        }
    }
    variables
}

/// Whether a request for less, or for other things, may succeed.
fn may_be_particular(failure: &Failure) -> bool {
    matches!(
        failure.cause,
        Cause::Unavailable(_) | Cause::TooSlow | Cause::Refused(_)
    )
}

fn is_about_size(error: &FieldError) -> bool {
    error.kind == Some(ErrorKind::TooCostly) || steps(error).is_empty()
}

fn steps(error: &FieldError) -> &[Value] {
    error.path.as_deref().unwrap_or_default()
}

pub(crate) fn part_of(error: &FieldError) -> Option<Part> {
    steps(error)
        .iter()
        .find_map(|step| Part::named(step.as_str()?))
}

/// In a node's list, an issue, a pull request or a board that the token may not see. The rest of the list stands.
fn is_hidden_entry(error: &FieldError) -> bool {
    let is_hidden = matches!(error.kind, Some(ErrorKind::Forbidden | ErrorKind::NotFound));
    let names = Vec::from_iter(steps(error).iter().filter_map(Value::as_str));
    let is_entry = matches!(
        names[..],
        [_, "blockedBy" | "blocking" | "subIssues" | "closedByPullRequestsReferences", "nodes"] if steps(error).len() == 5
    );
    is_hidden
        && (is_entry
            || matches!(
                names[..],
                [
                    _,
                    "timelineItems",
                    "nodes",
                    "project" | "blockingIssue" | "parent"
                ]
            ))
}
