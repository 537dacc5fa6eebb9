//! The answers that a transaction has had, and the questions that it is gathering for the next round trip.
//!
//! A reader sees one moment, and a writer has its turn, so an answer holds until the transaction itself writes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::statement::{Rows, Statement};

/// Answers that were not read ahead are kept only while they are small and few.
const MOST_BYTES_IN_PASSING: usize = 16 << 10;
const MOST_KEPT_IN_PASSING: usize = 256;

#[derive(Default)]
pub(super) struct Answers {
    known: HashMap<Statement, Arc<Rows>>,
    /// While there is one, a query that is not known is added to it, and gives no rows.
    pub questions: Option<HashSet<Statement>>,
}

impl Answers {
    /// `None` if the server must be asked now.
    pub fn find(&mut self, query: &Statement) -> Option<Arc<Rows>> {
        self.known.get(query).cloned().or_else(|| {
            self.questions.as_mut()?.insert(query.clone());
            Some(Arc::default())
        })
    }

    pub fn keep(&mut self, query: Statement, rows: Rows) {
        self.known.insert(query, Arc::new(rows));
    }

    pub fn keep_if_small(&mut self, query: Statement, rows: &Arc<Rows>) {
        let bytes: usize = rows.iter().map(tokio_postgres::Row::raw_size_bytes).sum();
        if bytes <= MOST_BYTES_IN_PASSING && self.known.len() < MOST_KEPT_IN_PASSING {
            self.known.insert(query, rows.clone());
        }
    }

    /// Forgets every answer that could depend on `table`.
    pub fn forget(&mut self, table: &str) {
        self.known.retain(|query, _| !query.sql.contains(table));
    }
}
