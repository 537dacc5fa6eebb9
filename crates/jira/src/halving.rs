//! Reading many issues from a Jira that may fail on a large batch, or on one issue whatever the batch.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::convert::Converter;
use crate::glimpses::Lookout;
use crate::issues::{BATCH, Batch, Unread, Wanted};
use crate::query::Query;
use crate::{Client, Failure, parallel};

/// Batches that fail are halved further, but no later one starts out smaller.
const SMALLEST_BATCH: usize = 12;
const ATTEMPTS: usize = 3;

struct Halving<'a> {
    client: &'a Client,
    converter: &'a Converter,
    /// Larger batches have failed for their size alone.
    most: AtomicUsize,
}

impl Client {
    /// Hands `take` each batch as it is read, so memory does not grow with the project.
    pub fn read<E: From<Failure>>(
        &self,
        converter: &Converter,
        wanted: &[Wanted],
        take: impl FnMut(Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        let halving = Halving {
            client: self,
            converter,
            most: AtomicUsize::new(BATCH),
        };
        let (suspects, others): (Vec<_>, Vec<_>) =
            wanted.iter().cloned().partition(|issue| issue.has_failed);
        let batches = Vec::from_iter(others.chunks(BATCH).chain(suspects.chunks(1)));
        parallel::stream(&batches, |wanted| halving.read(wanted, false), take)
    }
}

impl Halving<'_> {
    /// `is_half` of a batch in which some issue could be read.
    fn read(&self, wanted: &[Wanted], is_half: bool) -> Result<Batch, Failure> {
        if let [issue] = wanted {
            return self.read_alone(issue);
        }
        if wanted.len() > self.most.load(Ordering::Relaxed) {
            return self.read_halves(wanted);
        }
        if let Ok(batch) = self.attempt(wanted, ATTEMPTS)? {
            return Ok(batch);
        }
        // A few bad issues may well lie side by side.
        let is_few = is_half && wanted.len() < SMALLEST_BATCH;
        if !is_few && !self.reads_any_alone(wanted)? {
            // The fault is Jira's, and not the batch's. It gets the usual time to recover.
            return self.client.read_batch(self.client, self.converter, wanted);
        }
        let batch = self.read_halves(wanted)?;
        if batch.unread.is_empty() {
            self.most.fetch_min(
                wanted.len().div_ceil(2).max(SMALLEST_BATCH),
                Ordering::Relaxed,
            );
        }
        Ok(batch)
    }

    fn read_halves(&self, wanted: &[Wanted]) -> Result<Batch, Failure> {
        let (first, second) = wanted.split_at(wanted.len() / 2);
        let mut batch = self.read(first, true)?;
        let second = self.read(second, true)?;
        batch.asked += second.asked;
        batch.issues.extend(second.issues);
        batch.gone.extend(second.gone);
        batch.unread.extend(second.unread);
        Ok(batch)
    }

    fn read_alone(&self, issue: &Wanted) -> Result<Batch, Failure> {
        let attempts = if issue.has_failed { 1 } else { ATTEMPTS };
        Ok(self
            .attempt(std::slice::from_ref(issue), attempts)?
            .unwrap_or_else(|failure| Batch {
                asked: 1,
                unread: vec![self.unread(issue, &failure)],
                ..Batch::default()
            }))
    }

    fn reads_any_alone(&self, wanted: &[Wanted]) -> Result<bool, Failure> {
        for place in [0, wanted.len() - 1, wanted.len() / 2] {
            if self.attempt(&wanted[place..=place], 1)?.is_ok() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The batch is asked for once, and each further request at most `attempts` times.
    /// The inner failure is one that other issues may not meet.
    fn attempt(
        &self,
        wanted: &[Wanted],
        attempts: usize,
    ) -> Result<Result<Batch, Failure>, Failure> {
        let in_bulk = self.client.giving_up_after(1);
        match self
            .client
            .giving_up_after(attempts)
            .read_batch(&in_bulk, self.converter, wanted)
        {
            Err(failure) if !failure.may_be_particular() => Err(failure),
            outcome => Ok(outcome),
        }
    }

    /// A search can often still tell the issue's key, and whether it is open or in a sprint.
    fn unread(&self, issue: &Wanted, failure: &Failure) -> Unread {
        let account = self.client.account.giving_up_after(1);
        let lookout = Lookout {
            account: &account,
            converter: self.converter,
            read: &[],
        };
        let query = match &issue.key {
            Some(key) => Query::Keys(std::slice::from_ref(key)),
            None => Query::Ids(issue.id.as_slice()),
        };
        let glimpse = lookout
            .find(self.client.search(None, query))
            .ok()
            .and_then(|mut found| found.pop());
        let key = glimpse
            .as_ref()
            .map(|glimpse| glimpse.key.clone())
            .or(issue.key.clone());
        Unread {
            issue: Wanted {
                id: issue.id,
                key,
                held: None,
                has_failed: true,
            },
            glimpse,
            why: failure.in_brief(),
        }
    }
}
