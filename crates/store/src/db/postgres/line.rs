//! A connection to PostgreSQL, which does its work only while its owner waits.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use scrumline_core::{Code, Error};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Socket};

use super::failure::Refusal;

pub(super) type Outcome<T> = Result<T, tokio_postgres::Error>;
type Connection = Pin<Box<dyn Future<Output = Outcome<()>> + Send>>;

pub(super) struct Line {
    // It is dropped first, which tells the connection to take its leave.
    pub client: Client,
    driver: Driver,
}

struct Driver {
    /// `None` once it has ended.
    connection: RefCell<Option<Connection>>,
    runtime: Runtime,
}

impl Line {
    pub fn open<T>(config: &Config, tls: T) -> Result<Self, Refusal>
    where
        T: MakeTlsConnect<Socket>,
        T::Stream: Send + 'static,
    {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| {
            let message = format!("Cannot connect to PostgreSQL: {error}");
            Error::failed(Code::StoreUnreachable, message)
                .hint("Check this process's limit on open files")
        })?;
        let (client, connection) = runtime.block_on(config.connect(tls))?;
        let driver = Driver {
            connection: RefCell::new(Some(Box::pin(connection))),
            runtime,
        };
        Ok(Self { client, driver })
    }

    /// Sends what the client has been asked to, and waits for `answer`.
    pub fn wait<T>(&self, answer: impl Future<Output = Outcome<T>>) -> Outcome<T> {
        let mut answer = pin!(answer);
        self.driver.runtime.block_on(poll_fn(|context| {
            if let Poll::Ready(outcome) = answer.as_mut().poll(context) {
                return Poll::Ready(outcome);
            }
            let Poll::Ready(Err(lost)) = self.driver.poll(context) else {
                return Poll::Pending;
            };
            // The server's last words say more than the loss of the connection does.
            Poll::Ready(match answer.as_mut().poll(context) {
                Poll::Ready(Ok(value)) => Ok(value),
                Poll::Ready(Err(error)) if !error.is_closed() => Err(error),
                _ => Err(lost),
            })
        }))
    }

    /// Sends what the client has been asked to, and takes in what has arrived, such as the news that the server has gone.
    pub fn catch_up(&self) {
        self.driver.runtime.block_on(async {
            // This has the runtime ask the system which sockets have news.
            tokio::task::yield_now().await;
            // An error closes the client, which is how it shows.
            let _ = poll_fn(|context| Poll::Ready(self.driver.poll(context))).await;
        });
    }
}

impl Driver {
    fn poll(&self, context: &mut Context) -> Poll<Outcome<()>> {
        let mut connection = self.connection.borrow_mut();
        let Some(open) = connection.as_mut() else {
            return Poll::Ready(Ok(()));
        };
        let progress = open.as_mut().poll(context);
        if progress.is_ready() {
            *connection = None;
        }
        progress
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // The server logs a connection that is merely cut.
        let _ = self.runtime.block_on(poll_fn(|context| self.poll(context)));
    }
}
