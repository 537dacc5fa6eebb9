//! Statements and transactions on PostgreSQL, in as few round trips as can be.
//!
//! Behind a pooler, each transaction may run in another session. So a transaction sets up all that it needs, and
//! leaves nothing behind.

mod address;
mod answers;
mod connect;
mod encryption;
mod failure;
mod files;
mod line;
mod locks;
mod pipeline;
mod rounds;
mod schema;
mod servers;
mod statement;
mod syntax;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::sync::Arc;

use scrumline_core::{ProjectKey, Result, text};
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;

pub use self::address::Address;
use self::answers::Answers;
use self::line::Outcome;
use self::locks::Held;
use self::pipeline::Pipeline;
use self::schema::Survey;
use self::statement::{Rows, Statement, types, values};
use super::at_hand::AtHand;
use super::value::{Param, Row, placeholders};

/// Plain inserts need no round trip of their own, and COPY needs several.
const FEWEST_ROWS_TO_COPY: usize = 64;
const FEWEST_ROWS_TO_ANALYSE: u64 = 2048;
/// A write that needs a new id in one table often needs one in these next.
const OFTEN_ADDED_TO: [&str; 3] = ["items", "events", "comments"];

pub(super) struct Postgres {
    pipeline: RefCell<Pipeline>,
    answers: RefCell<Answers>,
    pub at_hand: RefCell<AtHand>,
    /// Quoted for SQL.
    pub schema: String,
    has_schema: Cell<bool>,
    held: Cell<Held>,
    /// How many rows this connection has copied into each table.
    copied: RefCell<HashMap<String, u64>>,
}

impl Postgres {
    /// Creates nothing.
    pub(super) fn connect(address: &Address) -> Result<Self> {
        let parameters = address.parameters()?;
        let line = connect::connect(&parameters)?;
        let survey = Survey::take(&line, &parameters)?;
        let schema = survey.schema()?;
        let is_direct = survey.started_as == servers::application_name(&parameters);
        Ok(Self {
            pipeline: RefCell::new(Pipeline::new(line, is_direct)),
            answers: RefCell::default(),
            at_hand: RefCell::default(),
            schema: schema::quoted(&schema.name),
            has_schema: Cell::new(schema.exists),
            held: Cell::new(Held::Nothing),
            copied: RefCell::default(),
        })
    }

    pub(super) fn is_connected(&self) -> bool {
        self.pipeline.borrow_mut().is_connected()
    }

    /// It goes to the server with the first query.
    pub(super) fn begin_read(&self) -> Result<()> {
        self.begin("REPEATABLE READ READ ONLY", Held::Nothing, "");
        Ok(())
    }

    /// Waits for the turn of one project or, with none, of the whole store.
    pub(super) fn begin_write(&self, project: Option<&ProjectKey>) -> Result<()> {
        let (held, locks) = match project {
            _ if !self.has_schema.get() => {
                let create = locks::new_schema(&self.schema);
                (Held::Store, format!("{create}; {}", locks::whole_store()))
            }
            Some(project) => (Held::Project, locks::one_project(project)),
            None => (Held::Store, locks::whole_store()),
        };
        self.begin(
            "READ COMMITTED",
            held,
            &format!("SET LOCAL lock_timeout = '60s'; {locks}"),
        );
        // The writer reads the clock next. Nor may any write be sent before the transaction is known to have begun.
        self.settle()
    }

    /// For a transaction that began with one project's turn. If two do this at once, the server fails one of them.
    pub(super) fn widen_turn(&self) -> Result<()> {
        if self.held.replace(Held::Store) == Held::Store {
            return Ok(());
        }
        self.forget_all();
        self.pipeline.borrow_mut().add_script(locks::whole_store());
        self.settle()
    }

    /// A transaction that changed anything also rewrites the version's row, for watchers to see.
    pub(super) fn commit(&self) -> Result<()> {
        self.forget_all();
        let mut pipeline = self.pipeline.borrow_mut();
        if self.held.get() == Held::Nothing {
            return pipeline.end_reading();
        }
        pipeline.add_script("UPDATE schema_version SET version = version WHERE txid_current_if_assigned() IS NOT NULL; COMMIT");
        pipeline.send()?;
        self.has_schema.set(true);
        Ok(())
    }

    pub(super) fn roll_back(&self) -> Result<()> {
        self.forget_all();
        let mut pipeline = self.pipeline.borrow_mut();
        if self.held.get() == Held::Nothing {
            return pipeline.end_reading();
        }
        pipeline.start_afresh();
        pipeline.add_script("ROLLBACK");
        pipeline.send().map(drop)
    }

    /// For a statement that makes or releases a savepoint.
    pub(super) fn mark_savepoint(&self, sql: &str) {
        self.pipeline.borrow_mut().add_script(sql);
    }

    /// This also gives up a lock that was taken since the savepoint.
    pub(super) fn return_to_savepoint(&self, sql: &str) -> Result<()> {
        self.forget_all();
        // Otherwise this could revive a transaction that a write had spoilt unheard, and a commit behind it would go through.
        self.settle()?;
        if self.held.get() == Held::ProjectAndWriting {
            self.held.set(Held::Project);
        }
        self.pipeline.borrow_mut().add_script(sql);
        Ok(())
    }

    /// Sends what is waiting, so that any failure shows now.
    pub(super) fn settle(&self) -> Result<()> {
        self.pipeline.borrow_mut().send().map(drop)
    }

    /// A number that changes with each commit that wrote something. `LISTEN` would not pass a pooler.
    pub(super) fn data_version(&self) -> Result<i64> {
        let sql = format!(
            "SELECT xmin::text::bigint FROM {}.schema_version",
            self.schema
        );
        let mut pipeline = self.pipeline.borrow_mut();
        pipeline.start_afresh();
        pipeline.converse(async |client| client.query_typed_one(&sql, &[]).await?.try_get(0))
    }

    pub(super) fn run_script(&self, sql: &str) -> Result<()> {
        self.before_writing(None);
        self.pipeline.borrow_mut().add_script(sql);
        self.settle()
    }

    pub(super) fn each(
        &self,
        sql: &str,
        params: &[Param],
        visit: &mut dyn FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        let query = Statement::new(sql, params);
        let known = self.answers.borrow_mut().find(&query);
        let rows = match known {
            Some(rows) => rows,
            None if self.held.get() == Held::Nothing => Arc::new(self.ask(query)?),
            None => {
                let rows = Arc::new(self.ask(query.clone())?);
                self.answers.borrow_mut().keep_if_small(query, &rows);
                rows
            }
        };
        rows.iter().try_for_each(|row| visit(&mut Row::new(row)))
    }

    /// It goes to the server with the next query, or with the commit. `table` is the one that it writes, if that is known.
    pub(super) fn execute(&self, table: Option<&str>, sql: &str, params: &[Param]) -> Result<()> {
        self.before_writing(table);
        let mut pipeline = self.pipeline.borrow_mut();
        pipeline.add(Statement::new(sql, params));
        pipeline.send_if_full()
    }

    pub(super) fn insert<'a>(
        &self,
        table: &str,
        into: &str,
        width: usize,
        mut rows: impl Iterator<Item = impl AsRef<[Param<'a>]>>,
    ) -> Result<()> {
        let first: Vec<_> = rows.by_ref().take(FEWEST_ROWS_TO_COPY).collect();
        if first.len() < FEWEST_ROWS_TO_COPY {
            let sql = format!("INSERT INTO {into} VALUES ({})", placeholders(1, width));
            return first
                .iter()
                .try_for_each(|row| self.execute(Some(table), &sql, row.as_ref()));
        }
        let types = types(first[0].as_ref());
        self.copy(table, into, &types, async |mut writer| {
            for row in first.into_iter().chain(rows) {
                writer.as_mut().write(&values(row.as_ref())).await?;
            }
            Ok(())
        })
    }

    pub(super) fn insert_search_vectors(
        &self,
        rows: impl Iterator<Item = (i64, Vec<u8>)>,
    ) -> Result<()> {
        // The binary form of a copy names no types, so the server reads the bytes as its column's.
        let types = [Type::INT8, Type::BYTEA];
        self.copy(
            "search",
            "search (rowid, words)",
            &types,
            async |mut writer| {
                for (rowid, vector) in rows {
                    writer.as_mut().write(&[&rowid, &vector]).await?;
                }
                Ok(())
            },
        )
    }

    fn copy(
        &self,
        table: &str,
        into: &str,
        types: &[Type],
        write: impl AsyncFnOnce(Pin<&mut BinaryCopyInWriter>) -> Outcome<()>,
    ) -> Result<()> {
        self.before_writing(Some(table));
        self.settle()?;
        let mut pipeline = self.pipeline.borrow_mut();
        let added = pipeline.converse(async |client| {
            let sink = client
                .copy_in(&format!("COPY {into} FROM STDIN (FORMAT binary)"))
                .await?;
            let mut writer = pin!(BinaryCopyInWriter::new(sink, types));
            write(writer.as_mut()).await?;
            writer.as_mut().finish().await
        })?;

        // Until autovacuum comes round, the planner would take a newly filled table for an empty one and scan it.
        let mut copied = self.copied.borrow_mut();
        let total = copied.entry(table.to_owned()).or_default();
        let magnitude = |rows: u64| rows.max(FEWEST_ROWS_TO_ANALYSE).ilog(4);
        let has_quadrupled = magnitude(*total + added) > magnitude(*total);
        *total += added;
        if has_quadrupled {
            // A small sample will do until then.
            pipeline.add_script(format!(
                "SET LOCAL default_statistics_target = 10; ANALYZE {table}"
            ));
        }
        Ok(())
    }

    /// Nobody else adds a row from now until this transaction ends.
    pub(super) fn next_id(&self, table: &str) -> Result<i64> {
        if let Some(known) = self.at_hand.borrow().next_ids.get(table) {
            return Ok(*known);
        }
        self.take_turn_to_write();
        let tables = Vec::from_iter([table].into_iter().chain(OFTEN_ADDED_TO));
        let highest = tables
            .iter()
            .map(|table| format!("(SELECT MAX(id) FROM {table})"));
        let rows = self.ask(Statement::new(
            &format!("SELECT {}", text::list(highest)),
            &[],
        ))?;
        let mut row = Row::new(&rows[0]);
        let mut at_hand = self.at_hand.borrow_mut();
        for table in tables {
            let last = row.take::<Option<i64>>()?.unwrap_or(0);
            at_hand.next_ids.insert(table.to_owned(), last + 1);
        }
        Ok(at_hand.next_ids[table])
    }

    fn ask(&self, query: Statement) -> Result<Rows> {
        let mut pipeline = self.pipeline.borrow_mut();
        let place = pipeline.add(query);
        Ok(pipeline.send()?.swap_remove(place))
    }

    /// Compiling a statement takes PostgreSQL longer than running any of ours.
    fn begin(&self, isolation: &str, held: Held, then: &str) {
        self.forget_all();
        self.held.set(held);
        let mut pipeline = self.pipeline.borrow_mut();
        pipeline.start_afresh();
        pipeline.add_script(format!(
            "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL jit = off; SET LOCAL search_path = {}; {then}",
            self.schema
        ));
    }

    fn before_writing(&self, table: Option<&str>) {
        assert!(!self.is_gathering(), "work that runs in rounds only reads");
        self.take_turn_to_write();
        match table {
            Some(table) => {
                self.answers.borrow_mut().forget(table);
                self.at_hand.borrow_mut().forget(table);
            }
            None => self.forget_all(),
        }
    }

    fn take_turn_to_write(&self) {
        if self.held.get() == Held::Project {
            self.held.set(Held::ProjectAndWriting);
            self.pipeline.borrow_mut().add_script(locks::WRITING);
        }
    }

    fn forget_all(&self) {
        self.answers.take();
        self.at_hand.take();
    }
}
