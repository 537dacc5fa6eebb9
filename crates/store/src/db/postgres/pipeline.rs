//! Sending many statements in one round trip.
//!
//! A statement whose answer nobody needs waits here, and goes with the next one whose answer somebody does. The server runs
//! them in order. The first that fails spoils its transaction, so a `COMMIT` behind it keeps nothing.

use std::collections::HashMap;
use std::mem::take;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use scrumline_core::{Error, Result};
use tokio_postgres::Client;

use super::failure::explain;
use super::line::{Line, Outcome};
use super::statement::{Rows, Statement, typed, types, values};

/// Some statements are built around a list of ids, so the cache needs a bound.
const MOST_PREPARED: usize = 256;
/// Most of a short command's statements would never repay preparing.
const RUNS_BEFORE_PREPARING: u8 = 3;
/// It bounds the memory that waiting statements take.
const MOST_WAITING: usize = 10_000;
/// A connection that has been unused for longer may have been cut without a word, as firewalls do.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

pub(super) struct Pipeline {
    line: Line,
    /// Whether the server's session is ours alone, and not lent by a pooler for each transaction.
    is_direct: bool,
    waiting: Vec<Request>,
    seen: HashMap<String, Seen>,
    /// What spoilt this transaction. Its statement's caller may have been told nothing, so every later one is.
    failure: Option<Error>,
    last_heard: Instant,
}

enum Request {
    Script(String),
    Statement(Statement),
}

enum Seen {
    Times(u8),
    BeingPrepared,
    Prepared(tokio_postgres::Statement),
}

enum Step<'a> {
    Script(&'a str),
    Prepare(&'a Statement),
    Run(&'a Statement),
    RunPrepared(&'a Statement, tokio_postgres::Statement),
}

enum Answer {
    Rows(Rows),
    Prepared(String, tokio_postgres::Statement),
}

impl Pipeline {
    pub fn new(line: Line, is_direct: bool) -> Self {
        Self {
            line,
            is_direct,
            waiting: Vec::new(),
            seen: HashMap::new(),
            failure: None,
            last_heard: Instant::now(),
        }
    }

    pub fn add_script(&mut self, sql: impl Into<String>) {
        self.waiting.push(Request::Script(sql.into()));
    }

    /// Gives its place among the answers of the next [`send`](Self::send).
    pub fn add(&mut self, statement: Statement) -> usize {
        self.waiting.push(Request::Statement(statement));
        self.waiting.len() - 1
    }

    pub fn send_if_full(&mut self) -> Result<()> {
        if self.waiting.len() >= MOST_WAITING {
            self.send()?;
        }
        Ok(())
    }

    /// One round trip, or none if nothing waits. Gives the rows of each request.
    pub fn send(&mut self) -> Result<Vec<Rows>> {
        let requests = take(&mut self.waiting);
        if requests.is_empty() {
            return self.failure.clone().map_or(Ok(Vec::new()), Err);
        }
        let steps = self.steps(&requests);
        let answers = self.converse(async |client| exchange(client, steps).await)?;
        let mut all = Vec::with_capacity(requests.len());
        for answer in answers {
            match answer {
                Answer::Rows(rows) => all.push(rows),
                Answer::Prepared(sql, prepared) => {
                    self.seen.insert(sql, Seen::Prepared(prepared));
                }
            }
        }
        Ok(all)
    }

    /// For what takes round trips of its own. What waits must have been sent.
    pub fn converse<T>(&mut self, talk: impl AsyncFnOnce(&Client) -> Outcome<T>) -> Result<T> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let outcome = self.line.wait(talk(&self.line.client)).map_err(explain);
        self.failure = outcome.as_ref().err().cloned();
        self.last_heard = Instant::now();
        outcome
    }

    /// Forgets what waits, and any failure.
    pub fn start_afresh(&mut self) {
        self.waiting.clear();
        self.failure = None;
    }

    /// Ends a transaction that only read. Nothing depends on the answer, so it is not waited for.
    pub fn end_reading(&mut self) -> Result<()> {
        let has_begun = self.waiting.is_empty();
        self.start_afresh();
        if !has_begun {
            return Ok(());
        }
        if !self.is_direct {
            // A pooler may lend the session to another on that answer, with our next transaction already sent to it.
            self.add_script("END");
            return self.send().map(drop);
        }
        let end = std::pin::pin!(self.line.client.batch_execute("END"));
        // It fails only if the connection has gone, and the transaction with it.
        let _ = end.poll(&mut Context::from_waker(Waker::noop()));
        self.line.catch_up();
        Ok(())
    }

    pub fn is_connected(&mut self) -> bool {
        self.line.catch_up();
        if self.last_heard.elapsed() < LONGEST_SILENCE {
            return !self.line.client.is_closed();
        }
        self.start_afresh();
        self.add_script("");
        self.send().is_ok()
    }

    fn steps<'a>(&mut self, requests: &'a [Request]) -> Vec<Step<'a>> {
        let mut steps = Vec::with_capacity(requests.len());
        for request in requests {
            match request {
                Request::Script(sql) => steps.push(Step::Script(sql)),
                Request::Statement(statement) if self.is_direct => {
                    self.add_steps(statement, &mut steps)
                }
                Request::Statement(statement) => steps.push(Step::Run(statement)),
            }
        }
        steps
    }

    /// A statement is prepared alongside one of its runs, so that this takes no round trip.
    fn add_steps<'a>(&mut self, statement: &'a Statement, steps: &mut Vec<Step<'a>>) {
        let Some(seen) = self.seen.get_mut(&statement.sql) else {
            if self.seen.len() >= MOST_PREPARED {
                self.seen.clear();
            }
            self.seen.insert(statement.sql.clone(), Seen::Times(1));
            return steps.push(Step::Run(statement));
        };
        match seen {
            Seen::Prepared(prepared) => {
                return steps.push(Step::RunPrepared(statement, prepared.clone()));
            }
            Seen::BeingPrepared => {}
            Seen::Times(times @ ..RUNS_BEFORE_PREPARING) => *times += 1,
            Seen::Times(_) => {
                *seen = Seen::BeingPrepared;
                steps.push(Step::Prepare(statement));
            }
        }
        steps.push(Step::Run(statement));
    }
}

/// The driver sends a request when it is first polled, so all are polled before any is awaited.
async fn exchange(client: &Client, steps: Vec<Step<'_>>) -> Outcome<Vec<Answer>> {
    let mut sent = Vec::with_capacity(steps.len());
    for step in steps {
        let mut answer = Box::pin(ask(client, step));
        match answer
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Pending => sent.push(answer),
            // The server never hears of this one, so nothing may follow it.
            Poll::Ready(Err(unsendable)) => return Err(unsendable),
            Poll::Ready(Ok(_)) => {
                unreachable!("no answer comes before the connection has been polled")
            }
        }
    }
    let mut answers = Vec::with_capacity(sent.len());
    for answer in sent {
        answers.push(answer.await?);
    }
    Ok(answers)
}

async fn ask(client: &Client, step: Step<'_>) -> Outcome<Answer> {
    Ok(match step {
        Step::Script(sql) => {
            client.batch_execute(sql).await?;
            Answer::Rows(Vec::new())
        }
        Step::Prepare(Statement { sql, params }) => Answer::Prepared(
            sql.clone(),
            client.prepare_typed(sql, &types(params)).await?,
        ),
        Step::Run(Statement { sql, params }) => {
            Answer::Rows(client.query_typed(sql, &typed(params)).await?)
        }
        Step::RunPrepared(statement, prepared) => {
            Answer::Rows(client.query(&prepared, &values(&statement.params)).await?)
        }
    })
}
