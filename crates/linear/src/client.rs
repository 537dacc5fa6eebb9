//! Queries: retries, pages, and telling a field that erred from one that is empty. It sends no mutation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Instant;

use scrumline_core::text;
use scrumline_net::graphql::Query;
use scrumline_net::retry;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::access::Access;
use crate::failure::Failure;
use crate::operations::List;
use crate::optional::{self, Optional};
use crate::transport::{FieldError, LONGEST_WAIT, Transport};
use crate::wire::Page;

/// How many requests of one kind are under way together.
pub(crate) const AT_ONCE: usize = 8;

pub(crate) struct Client {
    pub transport: Transport,
    lessons: Mutex<Lessons>,
}

/// What this server has shown that it will not give.
#[derive(Default)]
struct Lessons {
    lacking: BTreeSet<Optional>,
    /// Fields whose errors take the whole answer with them.
    left_out: BTreeSet<&'static str>,
    /// By operation, where the usual size is too complex.
    page_sizes: BTreeMap<&'static str, usize>,
    ignores_ids: bool,
}

pub(crate) struct Listing<T> {
    pub entries: Vec<T>,
    /// Those that have a hole.
    pub faulty: Vec<Faulty>,
    /// Whether it was read to its end.
    pub is_whole: bool,
}

pub(crate) struct Faulty {
    pub id: String,
    pub identifier: Option<String>,
    /// In words for people.
    pub why: String,
}

/// Data, and the errors in fields that we cannot do without.
struct Partial {
    data: Value,
    holes: Vec<FieldError>,
}

impl Client {
    pub fn new(access: Access) -> scrumline_core::Result<Self> {
        Ok(Self {
            transport: Transport::new(access)?,
            lessons: Mutex::default(),
        })
    }

    pub fn query<T: DeserializeOwned>(
        &self,
        query: Query,
        variables: &Value,
    ) -> Result<T, Failure> {
        let Partial { data, holes } = self.ask(query, variables)?;
        match holes.first() {
            Some(hole) => Err(self.transport.failure(Some(hole))),
            None => decode(&data),
        }
    }

    /// A whole list, with no holes.
    pub fn all<T: DeserializeOwned>(
        &self,
        list: List,
        variables: Value,
    ) -> Result<Vec<T>, Failure> {
        Ok(self.pages(list, variables, usize::MAX)?.sound()?.entries)
    }

    /// Up to `most_pages` of a list, from `$after` on. If `$ids` are given, it fails on any other entry.
    pub fn pages<T: DeserializeOwned>(
        &self,
        list: List,
        mut variables: Value,
        most_pages: usize,
    ) -> Result<Listing<T>, Failure> {
        let mut listing = Listing::default();
        let mut cursors = BTreeSet::new();
        while cursors.len() < most_pages {
            let page = self.page(list, &mut variables, &mut listing.faulty)?;
            listing.entries.extend(page.entries);
            let Some(next) = page.next else {
                listing.is_whole = true;
                break;
            };
            if !cursors.insert(next.clone()) {
                return Err(Failure::Unreadable(
                    "it gave the same page again".to_owned(),
                ));
            }
            variables["after"] = next.into();
        }
        Ok(listing)
    }

    /// `None` if Linear will not give it, which is then remembered.
    pub fn unless_denied<T>(
        &self,
        what: Optional,
        answer: Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        match answer {
            // Names that are stored with history are not read again, so a passing failure must not cost them.
            Err(failure @ Failure::Strained(_)) if what == Optional::Authors => Err(failure),
            Err(failure) if failure.is_of_this_request() => {
                self.note_lack(what);
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    pub fn note_lack(&self, what: Optional) {
        self.lessons().lacking.insert(what);
    }

    pub fn lacking(&self) -> BTreeSet<Optional> {
        self.lessons().lacking.clone()
    }

    /// One page, from `$after` on. Its entries that have a hole go to `faulty`.
    pub fn page<T: DeserializeOwned>(
        &self,
        list: List,
        variables: &mut Value,
        faulty: &mut Vec<Faulty>,
    ) -> Result<Page<T>, Failure> {
        let name = list.query.name;
        let learned = self.lessons().page_sizes.get(name).copied();
        let ids = variables["ids"].as_array().cloned();
        if ids.is_some() && self.lessons().ignores_ids {
            return Err(Failure::Unfiltered);
        }
        // Room for one more shows a server that gives what was not asked for.
        let named = ids.as_ref().map_or(usize::MAX, |ids| ids.len() + 1);
        let mut size = learned.unwrap_or(list.page_size).min(named);
        let Partial { mut data, holes } = loop {
            variables["first"] = size.into();
            match self.ask(list.query, variables) {
                Err(Failure::TooComplex(_)) if size > 1 => {
                    size /= 2;
                    self.lessons().page_sizes.insert(name, size);
                }
                answer => break answer?,
            }
        };
        let nodes = format!("{}/nodes", list.pointer);
        let given = data.pointer(&nodes).and_then(Value::as_array);
        if let (Some(ids), Some(given)) = (&ids, given)
            && given
                .iter()
                .any(|it| it["id"].is_string() && !ids.contains(&it["id"]))
        {
            return Err(self.unfiltered());
        }
        let depth = nodes.matches('/').count();
        let mut holed = BTreeMap::new();
        for hole in &holes {
            let place = hole.path().get(depth).and_then(Value::as_u64);
            let entry = place.and_then(|place| data.pointer(&format!("{nodes}/{place}")));
            let text_in = |field: &str| entry?[field].as_str().map(str::to_owned);
            let id = text_in("id").ok_or_else(|| self.transport.failure(Some(hole)))?;
            let field = hole
                .path()
                .iter()
                .rev()
                .find_map(Value::as_str)
                .unwrap_or_default();
            let why = format!(
                "Linear would not give its {}: {}",
                text::one_line(field),
                self.transport.words(hole)
            );
            let identifier = text_in("identifier");
            holed.insert(
                id.clone(),
                Faulty {
                    id,
                    identifier,
                    why,
                },
            );
        }
        let entries = data.pointer_mut(&nodes).and_then(Value::as_array_mut);
        let entries = entries.ok_or_else(|| self.transport.failure(None))?;
        entries.retain(|entry| {
            !entry["id"]
                .as_str()
                .is_some_and(|id| holed.contains_key(id))
        });
        faulty.extend(holed.into_values());
        decode(data.pointer(list.pointer).expect("it has nodes"))
    }

    fn ask(&self, query: Query, variables: &Value) -> Result<Partial, Failure> {
        let attempt = || self.attempt(query, variables);
        retry::until(Instant::now() + LONGEST_WAIT, attempt, Failure::least_wait)
    }

    fn attempt(&self, query: Query, variables: &Value) -> Result<Partial, Failure> {
        let document = self.document(query);
        let reply = self.transport.send(query.name, &document, variables)?;
        let mut holes = reply.errors.unwrap_or_default();
        if reply.data.is_null() {
            let fields = holes.iter().filter_map(optional_field);
            for (field, what) in fields.filter(|(field, _)| !is_needed_by(query, field)) {
                let mut lessons = self.lessons();
                lessons.left_out.insert(field);
                lessons.lacking.insert(what);
            }
            if self.document(query) != document {
                return self.attempt(query, variables);
            }
            let failure = self.transport.failure(holes.first());
            let is_of_the_list = holes.first().is_some_and(|hole| hole.path().len() <= 1);
            let refuses_ids = variables["ids"].is_array() && is_of_the_list && failure.is_denial();
            return Err(if refuses_ids {
                self.unfiltered()
            } else {
                failure
            });
        }
        let lacking = holes.iter().filter_map(optional_field);
        self.lessons().lacking.extend(lacking.map(|(_, what)| what));
        holes.retain(|hole| optional_field(hole).is_none());
        Ok(Partial {
            data: reply.data,
            holes,
        })
    }

    fn unfiltered(&self) -> Failure {
        self.lessons().ignores_ids = true;
        Failure::Unfiltered
    }

    fn document(&self, query: Query) -> String {
        let lessons = self.lessons();
        optional::without(query.document, |field| lessons.left_out.contains(field))
    }

    fn lessons(&self) -> std::sync::MutexGuard<'_, Lessons> {
        self.lessons.lock().expect("not poisoned")
    }
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            faulty: Vec::new(),
            is_whole: false,
        }
    }
}

impl<T> Listing<T> {
    /// Fails if an entry has a hole.
    pub fn sound(mut self) -> Result<Self, Failure> {
        match self.faulty.pop() {
            Some(faulty) => Err(Failure::Erred(faulty.why)),
            None => Ok(self),
        }
    }
}

/// The innermost field on an error's path that we can do without.
fn optional_field(error: &FieldError) -> Option<(&'static str, Optional)> {
    let mut names = error.path().iter().rev().filter_map(Value::as_str);
    names.find_map(|name| {
        optional::FIELDS
            .into_iter()
            .find(|(field, _)| *field == name)
    })
}

/// A field of the same name may be optional in one query and not in another.
fn is_needed_by(query: Query, field: &str) -> bool {
    optional::without(query.document, |name| name == field) == query.document
}

fn decode<T: DeserializeOwned>(data: &Value) -> Result<T, Failure> {
    // The parser's own message could quote an issue's text.
    serde_path_to_error::deserialize(data).map_err(|error| {
        let place = text::one_line(&error.path().to_string());
        Failure::Unreadable(format!(
            "it has another shape than was asked for, at {place}"
        ))
    })
}
