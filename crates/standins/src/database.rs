//! Not a stand-in: a throwaway schema on the real PostgreSQL that `SCRUMLINE_TEST_POSTGRES` names.

mod link;

use std::time::Duration;

use postgres::{Client, NoTls};

pub use self::link::Link;

pub struct PostgresSchema {
    client: Client,
    name: String,
    url: String,
}

impl PostgresSchema {
    pub fn create() -> Self {
        let server = std::env::var("SCRUMLINE_TEST_POSTGRES")
            .expect("SCRUMLINE_TEST_POSTGRES names a PostgreSQL database");
        let mut client = Client::connect(&server, NoTls).expect("PostgreSQL is running");
        let name = format!("test_{:x}", fastrand::u64(..));
        client
            .batch_execute(&format!("CREATE SCHEMA {name}"))
            .expect("a schema can be created");
        let url = format!("{server}?sslmode=disable&options=-csearch_path%3D{name}");
        Self { client, name, url }
    }

    /// From now on its address leads through a link that adds `delay` to each round trip.
    #[must_use]
    pub fn at_a_distance(mut self, delay: Duration) -> Self {
        self.url = Link::slow(&self.url, delay).url().to_owned();
        self
    }

    /// A value for `SCRUMLINE_DATABASE_URL`.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for PostgresSchema {
    fn drop(&mut self) {
        // A failure here must not hide the test's own.
        let _ = self
            .client
            .batch_execute(&format!("DROP SCHEMA {} CASCADE", self.name));
    }
}

/// Runs each named scenario, a function of the enclosing module, on both databases.
/// It is given the address of PostgreSQL, or `None` for SQLite.
#[macro_export]
macro_rules! on_both_databases {
    ($($scenario:ident),* $(,)?) => {
        mod sqlite {$(
            #[test]
            fn $scenario() {
                super::$scenario(None);
            }
        )*}

        mod postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL"]
            fn $scenario() {
                let schema = $crate::database::PostgresSchema::create();
                super::$scenario(Some(schema.url()));
            }
        )*}
    };
}
