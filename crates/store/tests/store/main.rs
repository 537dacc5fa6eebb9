mod adding_many;
mod counting;
mod record;
mod run_output;
mod sqlite_file;
mod turns;

use scrumline_store::Store;
use tempfile::TempDir;

/// Somewhere to open stores: a temporary SQLite file, or the given PostgreSQL.
struct Place {
    folder: TempDir,
    postgres: Option<String>,
}

impl Place {
    fn new(postgres: Option<&str>) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            postgres: postgres.map(str::to_owned),
        }
    }

    fn open(&self) -> Store {
        match &self.postgres {
            Some(url) => Store::connect(&url.as_str().into()).unwrap(),
            None => Store::open(&self.folder.path().join("scrumline.db")).unwrap(),
        }
    }
}
