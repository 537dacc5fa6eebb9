//! Statements and transactions on PostgreSQL.
//!
//! Behind a pooler, each transaction may run in another session. So a transaction sets up all that it needs, and
//! leaves nothing behind.

mod address;
mod connect;
mod encryption;
mod failure;
mod files;
mod schema;
mod servers;
mod syntax;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use postgres::binary_copy::BinaryCopyInWriter;
use postgres::types::{ToSql, Type};
use postgres::{Client, Statement};
use scrumline_core::Result;

pub use self::address::Address;
use self::failure::explain;
use self::schema::Survey;
use super::value::{Column, Columns, Param, Row, damaged, placeholders};

/// Some statements are built around a list of ids, so the cache needs a bound.
const MOST_STATEMENTS: usize = 256;
/// Preparing costs a round trip, which most of a short command's statements would never repay.
const RUNS_BEFORE_PREPARING: u8 = 3;
/// For fewer rows, plain inserts take fewer round trips than COPY.
const FEWEST_ROWS_TO_COPY: usize = 4;
const FEWEST_ROWS_TO_ANALYSE: u64 = 2048;

pub(super) struct Postgres {
    client: RefCell<Client>,
    /// Quoted for SQL.
    pub schema: String,
    has_schema: Cell<bool>,
    /// Whether the server's session is ours alone, and so may keep prepared statements.
    is_direct: bool,
    is_writing: Cell<bool>,
    statements: RefCell<HashMap<String, Seen>>,
    /// How many rows this connection has copied into each table.
    copied: RefCell<HashMap<String, u64>>,
}

enum Seen {
    Times(u8),
    Prepared(Statement),
}

impl Postgres {
    /// Creates nothing.
    pub(super) fn connect(address: &Address) -> Result<Self> {
        let parameters = address.parameters()?;
        let mut client = connect::connect(&parameters)?;
        let survey = Survey::take(&mut client, &parameters)?;
        let schema = survey.schema()?;
        Ok(Self {
            client: RefCell::new(client),
            schema: schema::quoted(&schema.name),
            has_schema: Cell::new(schema.exists),
            is_direct: survey.started_as == servers::application_name(&parameters),
            is_writing: Cell::new(false),
            statements: RefCell::default(),
            copied: RefCell::default(),
        })
    }

    pub(super) fn begin_read(&self) -> Result<()> {
        self.is_writing.set(false);
        self.run_script(&self.begin("REPEATABLE READ READ ONLY"))
    }

    /// One writer at a time for each schema, as on SQLite.
    pub(super) fn begin_write(&self) -> Result<()> {
        self.is_writing.set(true);
        let begin = format!(
            "{}; SET LOCAL lock_timeout = '60s'",
            self.begin("READ COMMITTED")
        );
        let lock =
            "SELECT pg_advisory_xact_lock(hashtext('scrumline'), hashtext(current_schema()))";
        if self.has_schema.get() {
            return self.run_script(&format!("{begin}; {lock}"));
        }
        // Reading the catalogue brings news of a schema that another process made while we waited.
        self.run_script(&format!(
            "{begin}; SELECT pg_advisory_xact_lock(hashtext('scrumline'), 0); SELECT FROM pg_namespace LIMIT 1;
             CREATE SCHEMA IF NOT EXISTS {}; {lock}",
            self.schema
        ))
    }

    /// A transaction that changed anything also rewrites the version's row, for watchers to see.
    pub(super) fn commit(&self) -> Result<()> {
        if !self.is_writing.get() {
            return self.run_script("COMMIT");
        }
        self.run_script(
            "UPDATE schema_version SET version = version WHERE txid_current_if_assigned() IS NOT NULL; COMMIT",
        )?;
        self.has_schema.set(true);
        Ok(())
    }

    /// A number that changes with each commit that wrote something. `LISTEN` would not pass a pooler.
    pub(super) fn data_version(&self) -> Result<i64> {
        let sql = format!(
            "SELECT xmin::text::bigint FROM {}.schema_version",
            self.schema
        );
        let row = self.client.borrow_mut().query_typed_one(&sql, &[]);
        row.and_then(|row| row.try_get(0)).map_err(explain)
    }

    /// Every transaction ends with a script, so this is where a pooled session's statements are closed.
    pub(super) fn run_script(&self, sql: &str) -> Result<()> {
        if !self.is_direct {
            self.statements.borrow_mut().clear();
        }
        self.client.borrow_mut().batch_execute(sql).map_err(explain)
    }

    pub(super) fn each(
        &self,
        sql: &str,
        params: &[Param],
        visit: &mut dyn FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        let rows = match self.prepared(sql, params)? {
            Some(statement) => self.client.borrow_mut().query(&statement, &values(params)),
            None => self.client.borrow_mut().query_typed(sql, &typed(params)),
        };
        rows.map_err(explain)?
            .into_iter()
            .try_for_each(|row| visit(&mut Row::new(&row)))
    }

    pub(super) fn execute(&self, sql: &str, params: &[Param]) -> Result<u64> {
        let changed = match self.prepared(sql, params)? {
            Some(statement) => self
                .client
                .borrow_mut()
                .execute(&statement, &values(params)),
            None => self.client.borrow_mut().execute_typed(sql, &typed(params)),
        };
        changed.map_err(explain)
    }

    pub(super) fn insert<'a>(
        &self,
        into: &str,
        width: usize,
        mut rows: impl Iterator<Item = impl AsRef<[Param<'a>]>>,
    ) -> Result<()> {
        let first: Vec<_> = rows.by_ref().take(FEWEST_ROWS_TO_COPY).collect();
        if first.len() < FEWEST_ROWS_TO_COPY {
            let sql = format!("INSERT INTO {into} VALUES ({})", placeholders(1, width));
            return first
                .iter()
                .try_for_each(|row| self.execute(&sql, row.as_ref()).map(drop));
        }
        let mut client = self.client.borrow_mut();
        let sink = client
            .copy_in(&format!("COPY {into} FROM STDIN (FORMAT binary)"))
            .map_err(explain)?;
        let mut writer = BinaryCopyInWriter::new(sink, &types(first[0].as_ref()));
        for row in first.into_iter().chain(rows) {
            writer.write(&values(row.as_ref())).map_err(explain)?;
        }
        let added = writer.finish().map_err(explain)?;

        // Until autovacuum comes round, the planner would take a newly filled table for an empty one and scan it.
        let table = into.split(' ').next().unwrap_or(into);
        let mut copied = self.copied.borrow_mut();
        let total = copied.entry(table.to_owned()).or_default();
        let has_doubled = (*total + added).ilog2() > (*total).max(FEWEST_ROWS_TO_ANALYSE).ilog2();
        *total += added;
        if has_doubled {
            client
                .batch_execute(&format!("ANALYZE {table}"))
                .map_err(explain)
        } else {
            Ok(())
        }
    }

    /// Compiling a statement takes PostgreSQL longer than running any of ours.
    fn begin(&self, isolation: &str) -> String {
        format!(
            "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL jit = off; SET LOCAL search_path = {}",
            self.schema
        )
    }

    /// `None` until the statement has been run often enough.
    fn prepared(&self, sql: &str, params: &[Param]) -> Result<Option<Statement>> {
        let mut statements = self.statements.borrow_mut();
        let Some(seen) = statements.get_mut(sql) else {
            if statements.len() == MOST_STATEMENTS {
                statements.clear();
            }
            statements.insert(sql.to_owned(), Seen::Times(1));
            return Ok(None);
        };
        match seen {
            Seen::Prepared(statement) => Ok(Some(statement.clone())),
            Seen::Times(times @ ..RUNS_BEFORE_PREPARING) => {
                *times += 1;
                Ok(None)
            }
            Seen::Times(_) => {
                let statement = self.client.borrow_mut().prepare_typed(sql, &types(params));
                let statement = statement.map_err(explain)?;
                *seen = Seen::Prepared(statement.clone());
                Ok(Some(statement))
            }
        }
    }
}

fn types(params: &[Param]) -> Vec<Type> {
    let type_of = |param: &Param| match param {
        Param::Integer(_) => Type::INT8,
        Param::Text(_) => Type::TEXT,
    };
    params.iter().map(type_of).collect()
}

fn values<'a>(params: &'a [Param]) -> Vec<&'a (dyn ToSql + Sync)> {
    let value_of = |param: &'a Param| -> &'a (dyn ToSql + Sync) {
        match param {
            Param::Integer(number) => number,
            Param::Text(text) => text,
        }
    };
    params.iter().map(value_of).collect()
}

fn typed<'a>(params: &'a [Param]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    values(params).into_iter().zip(types(params)).collect()
}

impl Columns for postgres::Row {
    fn column(&self, index: usize) -> Result<Column<'_>> {
        let column = match self.columns().get(index).map(postgres::Column::type_) {
            Some(&Type::INT8) => self
                .try_get::<_, Option<i64>>(index)
                .map(|number| number.map(Column::Integer)),
            Some(&Type::INT4) => self
                .try_get::<_, Option<i32>>(index)
                .map(|number| number.map(|n| Column::Integer(n.into()))),
            _ => self
                .try_get::<_, Option<&str>>(index)
                .map(|text| text.map(Column::Text)),
        };
        Ok(column.map_err(damaged)?.unwrap_or(Column::Null))
    }
}
