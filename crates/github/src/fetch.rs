//! Reading issues whole, with their cards.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

use scrumline_forge::{Failure, RepositoryPath, may_write};
use scrumline_net::parallel;

use crate::client::{AT_ONCE, Client, Node, parse};
use crate::documents::{CARDS, ISSUES, Part, Parts};
use crate::names::Names;
use crate::notes::Marks;
use crate::wire::{self, Association, Deed};

/// An issue that is to be read, by its id and its card's.
#[derive(Debug, Clone)]
pub(crate) struct Wanted {
    pub issue: String,
    pub card: Option<String>,
}

pub(crate) enum Fetched {
    Read(Box<Read>),
    /// Deleted, hidden or transferred.
    Gone,
    Failed(Failure),
}

pub(crate) struct Read {
    pub issue: wire::Issue,
    pub card: Option<wire::Card>,
    pub marks: Marks,
    /// What it lacks because GitHub failed on that.
    pub erred: Parts,
}

pub(crate) struct Fetcher<'a> {
    pub client: &'a Client,
    pub path: &'a RepositoryPath,
    pub names: Names<'a>,
    pub has_board: bool,
    /// Whether each member may write, as far as it has been asked.
    pub writers: Mutex<BTreeMap<String, bool>>,
}

impl Fetcher<'_> {
    /// One for each that is wanted, in order.
    pub fn fetch(&self, wanted: &[Wanted]) -> Result<Vec<Fetched>, Failure> {
        let issue_ids = Vec::from_iter(wanted.iter().map(|it| it.issue.as_str()));
        let card_ids = Vec::from_iter(wanted.iter().filter_map(|it| it.card.as_deref()));
        // A token that may not read Projects is refused any query that mentions one.
        let without = Parts::from_iter((!self.has_board).then_some(Part::StatusEvents));
        let (issues, cards) = thread::scope(|scope| {
            let cards = scope.spawn(|| self.client.nodes(CARDS, &Parts::new(), &card_ids));
            (
                self.client.nodes(ISSUES, &without, &issue_ids),
                parallel::join(cards),
            )
        });
        let issues = issues?;
        let mut cards = cards?.into_iter();
        let mut fetched = Vec::with_capacity(wanted.len());
        for (wanted, issue) in wanted.iter().zip(issues) {
            let card = wanted.card.as_ref().and_then(|_| cards.next());
            fetched.push(self.join(issue, card).unwrap_or_else(Fetched::Failed));
        }
        self.ask_about_members(&fetched)?;
        Ok(fetched)
    }

    pub fn writers(&self) -> BTreeMap<String, bool> {
        self.writers
            .lock()
            .expect("no thread panics with it")
            .clone()
    }

    fn join(&self, issue: Node, card: Option<Node>) -> Result<Fetched, Failure> {
        let (value, mut erred) = match issue {
            Node::Found { value, erred } => (value, erred),
            Node::Missing => return Ok(Fetched::Gone),
            Node::Failed(failure) => return Err(failure),
        };
        let issue: wire::Issue = parse(&value)?;
        if !self.names.is_own(&issue.repository.name_with_owner) {
            return Ok(Fetched::Gone);
        }
        let card = match card {
            Some(Node::Found {
                value,
                erred: of_card,
            }) => {
                erred.extend(of_card);
                Some(parse(&value)?)
            }
            Some(Node::Failed(failure)) => return Err(failure),
            Some(Node::Missing) | None => None,
        };
        Ok(Fetched::Read(Box::new(Read {
            issue,
            card,
            marks: Marks::of(&value),
            erred,
        })))
    }

    /// A member may only be able to read. Where the token is shown no collaborators, being one has to do.
    fn ask_about_members(&self, fetched: &[Fetched]) -> Result<(), Failure> {
        let mut logins = Vec::new();
        for read in fetched {
            let Fetched::Read(read) = read else { continue };
            let comments =
                read.issue
                    .timeline_items
                    .entries
                    .iter()
                    .filter_map(|entry| match &entry.deed {
                        Deed::IssueComment(comment) => {
                            Some((&entry.actor, comment.author_association))
                        }
                        _ => None,
                    });
            let authors = comments.chain([(&read.issue.author, read.issue.author_association)]);
            let members =
                authors.filter(|(_, association)| *association == Some(Association::Member));
            logins.extend(members.filter_map(|(who, _)| Some(who.as_ref()?.login.as_str())));
        }
        logins.sort_unstable();
        logins.dedup();
        let mut writers = self.writers.lock().expect("no thread panics with it");
        logins.retain(|login| !writers.contains_key(*login));
        let answers = parallel::map(AT_ONCE, &logins, |login| {
            may_write(&self.client.graphql, self.path, login)
        })?;
        writers.extend(
            logins
                .into_iter()
                .zip(answers)
                .map(|(login, answer)| (login.to_owned(), answer.unwrap_or(true))),
        );
        Ok(())
    }
}
