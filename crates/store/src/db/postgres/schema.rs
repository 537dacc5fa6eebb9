//! Which schema holds the store, or is to hold it.

use scrumline_core::{Code, Error, Result};
use tokio_postgres::Row;
use tokio_postgres::types::Type;

use super::address::Parameters;
use super::failure::{NEEDS_UTF8, explain};
use super::line::Line;

const OWN: &str = "scrumline";
/// Some hosts serve this one to the web, so no store is put there unless the address insists.
const PUBLIC: &str = "public";
const OLDEST_SERVER: i32 = 12_00_00;

/// What one round trip tells of the database.
pub(super) struct Survey {
    version: i32,
    encoding: String,
    /// The application name with which the server's session began.
    pub started_as: String,
    /// Quoted for SQL.
    role: String,
    may_create_schema: bool,
    /// The one that the address asks for.
    chosen: Option<Choice>,
    /// Those on the search path, in its order, and then any other that could be the store's.
    schemas: Vec<Found>,
}

enum Choice {
    /// By `schema=NAME`.
    Named(String),
    /// By a search path in `options`, of which this is the first.
    FirstOnPath(String),
}

struct Found {
    name: String,
    is_on_path: bool,
    may_use: bool,
    may_create_table: bool,
    has_version: bool,
    has_store: bool,
}

pub(super) struct Schema {
    pub name: String,
    pub exists: bool,
}

impl Survey {
    pub fn take(line: &Line, parameters: &Parameters) -> Result<Self> {
        let chosen = Choice::of(parameters);
        let wanted = chosen.as_ref().map_or(OWN, Choice::name);
        let rows = line.wait(
            line.client
                .query_typed(include_str!("survey.sql"), &[(&wanted, Type::TEXT)]),
        );
        rows.and_then(|rows| Self::read(&rows, chosen))
            .map_err(explain)
    }

    /// A store stays where it is. A new one goes where the address says, or else into a schema of its own.
    pub fn schema(&self) -> Result<Schema> {
        let wanted = self.chosen.as_ref().map_or(OWN, Choice::name);
        let named = self.schemas.iter().find(|it| it.name == wanted);
        let on_path = self.schemas.iter().filter(|it| it.is_on_path);
        let searched = match self.chosen {
            Some(Choice::Named(_)) => 0,
            Some(Choice::FirstOnPath(_)) => 1,
            None => usize::MAX,
        };
        let mut candidates = on_path.clone().take(searched).chain(named);
        if let Some(found) = candidates.find(|it| it.has_store && it.may_use) {
            return Ok(found.schema());
        }

        self.require_fit_for_a_store()?;
        let is_open = |it: &&Found| it.may_use && it.may_create_table;
        // An administrator may have given the user a schema, in place of the right to make one.
        let given = on_path
            .take(1)
            .find(|it| self.chosen.is_none() && it.name != PUBLIC);
        match named.filter(is_open) {
            Some(found) => found.unless_taken(),
            None if named.is_none() && self.may_create_schema => Ok(Schema {
                name: wanted.to_owned(),
                exists: false,
            }),
            None => given
                .filter(is_open)
                .ok_or_else(|| self.no_right(wanted, named))?
                .unless_taken(),
        }
    }

    fn read(rows: &[Row], chosen: Option<Choice>) -> Result<Self, tokio_postgres::Error> {
        let found = |row: &Row| {
            Ok(Found {
                name: row.try_get("name")?,
                is_on_path: row.try_get("is_on_path")?,
                may_use: row.try_get("may_use")?,
                may_create_table: row.try_get("may_create_table")?,
                has_version: row.try_get("has_version")?,
                has_store: row.try_get("has_store")?,
            })
        };
        // The catalogue's own schema is always among them.
        let any = &rows[0];
        Ok(Self {
            version: any.try_get("version")?,
            encoding: any.try_get("encoding")?,
            started_as: any.try_get("started_as")?,
            role: any.try_get("role")?,
            may_create_schema: any.try_get("may_create_schema")?,
            schemas: rows.iter().map(found).collect::<Result<_, _>>()?,
            chosen,
        })
    }

    fn require_fit_for_a_store(&self) -> Result<()> {
        if self.version < OLDEST_SERVER {
            return Err(
                unfit("This PostgreSQL is older than version 12".into()).hint("Upgrade the server")
            );
        }
        // SQL_ASCII keeps whatever bytes it is given.
        if !["UTF8", "SQL_ASCII"].contains(&self.encoding.as_str()) {
            let encoding = &self.encoding;
            let message =
                format!("This PostgreSQL database is {encoding}, which cannot hold all text");
            return Err(unfit(message).hint(NEEDS_UTF8));
        }
        Ok(())
    }

    fn no_right(&self, name: &str, found: Option<&Found>) -> Error {
        let role = &self.role;
        let schema = quoted(name);
        let (lack, remedy) = match found {
            None => (
                "create",
                format!("CREATE SCHEMA {schema} AUTHORIZATION {role}"),
            ),
            Some(found) if found.has_store => (
                "use",
                format!(
                    "GRANT USAGE ON SCHEMA {schema} TO {role}; GRANT ALL ON ALL TABLES IN SCHEMA {schema} TO {role}"
                ),
            ),
            Some(_) => (
                "create tables in",
                format!("GRANT USAGE, CREATE ON SCHEMA {schema} TO {role}"),
            ),
        };
        unfit(format!("PostgreSQL's user {role} may not {lack} the schema {schema}"))
            .hint(format!("Have an administrator run `{remedy}`, or add schema=NAME to the address for one that is yours"))
    }
}

impl Choice {
    fn of(parameters: &Parameters) -> Option<Self> {
        // Hosts append `schema=public` for another driver's sake, which is nobody's choice.
        let named = parameters.get("schema").filter(|name| *name != PUBLIC);
        let first_on_path = || first_on_path(parameters.get("options")?).map(Self::FirstOnPath);
        named
            .map(|name| Self::Named(name.to_owned()))
            .or_else(first_on_path)
    }

    fn name(&self) -> &str {
        let (Self::Named(name) | Self::FirstOnPath(name)) = self;
        name
    }
}

impl Found {
    fn schema(&self) -> Schema {
        Schema {
            name: self.name.clone(),
            exists: true,
        }
    }

    /// Any other name that is taken stops the first migration, which then leaves nothing behind.
    fn unless_taken(&self) -> Result<Schema> {
        if self.has_version {
            let schema = quoted(&self.name);
            let message = format!("The schema {schema} has another program's table schema_version");
            return Err(unfit(message).hint(
                "It was not touched. Give Scrumline a schema of its own, with schema=NAME in the address",
            ));
        }
        Ok(self.schema())
    }
}

/// The schema that the last `search_path` of the options begins with, if it names one outright.
fn first_on_path(options: &str) -> Option<String> {
    const SETTING: &str = "search_path=";
    let start = options
        .to_ascii_lowercase()
        .replace('-', "_")
        .rfind(SETTING)?
        + SETTING.len();
    // A space ends the option, unless a backslash is before it.
    let path = options[start..].replace("\\ ", "\0");
    let path = path.split(' ').next()?.replace('\0', " ");
    let mut names = path.split(',').map(str::trim).map(|name| {
        match name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(exactly) => exactly.replace("\"\"", "\""),
            None => name.to_ascii_lowercase(),
        }
    });
    names
        .next()
        .filter(|name| !name.is_empty() && name != "$user")
}

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn unfit(message: String) -> Error {
    Error::failed(Code::StoreUnfit, message)
}

#[cfg(test)]
mod tests {
    use super::first_on_path;

    #[test]
    fn a_search_path_is_read_as_the_server_reads_it() {
        for (options, first) in [
            ("-csearch_path=Team,public", Some("team")),
            (
                r#"-c search_path="Our\ Team",\ b -c jit=off"#,
                Some("Our Team"),
            ),
            ("-csearch_path=a --search-path=b", Some("b")),
            (r#"-csearch_path="$user",public"#, None),
            ("endpoint=ep-1", None),
        ] {
            assert_eq!(first_on_path(options).as_deref(), first, "{options}");
        }
    }
}
