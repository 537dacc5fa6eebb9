//! What PostgreSQL's failures mean, and the remedy for each.

use std::error::Error as _;
use std::io;

use rustls::CertificateError;
use scrumline_core::{Code, Error};
use scrumline_net::tls_error;
use tokio_postgres::error::SqlState;

pub(super) const NEEDS_UTF8: &str = "Use a database made with `CREATE DATABASE scrumline ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`. `scrumline export` and `import` move a store to it";
const CHECK_THE_ADDRESS: &str = "Check the host and port in SCRUMLINE_DATABASE_URL, that the server is running, and that it lets this machine in";

/// Why one server gave us no connection.
pub(super) enum Refusal {
    NoSuchHost,
    Silent,
    WrongKind,
    Driver(tokio_postgres::Error),
    /// The address is at fault.
    Ours(Error),
}

impl Refusal {
    /// Whether switching between TLS and plain could help. Never so after a failed check, or a wrong password.
    pub fn is_of_the_way_in(&self) -> bool {
        let Self::Driver(error) = self else {
            return false;
        };
        match tls_error(error) {
            Some(error) => !matches!(error, rustls::Error::InvalidCertificate(_)),
            // The first is pg_hba.conf's answer, and the second PgBouncer's.
            None => {
                error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
                    || cause(error) == "SSL required"
            }
        }
    }

    /// A server that answered says more than one that is not there.
    pub fn or_more_telling(self, later: Self) -> Self {
        if later.weight() > self.weight() {
            later
        } else {
            self
        }
    }

    fn weight(&self) -> u8 {
        let is_network = |error: &tokio_postgres::Error| {
            tls_error(error).is_none() && error.source().is_some_and(|it| it.is::<io::Error>())
        };
        match self {
            Self::NoSuchHost => 0,
            Self::Silent => 1,
            Self::Driver(error) if is_network(error) => 1,
            Self::WrongKind => 2,
            Self::Driver(_) | Self::Ours(_) => 3,
        }
    }
}

impl From<tokio_postgres::Error> for Refusal {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Driver(error)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (why, hint) = match refusal {
            Refusal::Ours(error) => return error,
            Refusal::NoSuchHost => ("its host's name is not found".into(), CHECK_THE_ADDRESS),
            Refusal::Silent => ("it did not answer in time".into(), CHECK_THE_ADDRESS),
            Refusal::WrongKind => (
                "no server is of the kind that target_session_attrs asks for".into(),
                "Name the primary among the hosts, and use target_session_attrs=read-write",
            ),
            Refusal::Driver(error) => match tls_error(&error) {
                Some(rustls::Error::InvalidCertificate(fault)) => {
                    let (why, hint) = of_certificate(fault);
                    (why.into(), hint)
                }
                _ => (cause(&error), way_in(&error)),
            },
        };
        Error::failed(
            Code::StoreUnreachable,
            format!("Cannot connect to PostgreSQL: {why}"),
        )
        .hint(hint)
    }
}

fn of_certificate(fault: &CertificateError) -> (&'static str, &'static str) {
    use CertificateError::*;
    match fault {
        NotValidForName | NotValidForNameContext { .. } => (
            "its certificate is for another name",
            "Use the host name that is in the certificate; through a tunnel, add hostaddr=127.0.0.1. sslmode=verify-ca with sslrootcert=FILE checks only the authority",
        ),
        Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => (
            "its certificate has expired, or is not valid yet",
            "Check this machine's clock, or ask the server's administrator to renew the certificate",
        ),
        _ => (
            "its certificate is not trusted: it is self-signed, from an unknown authority, or unfit for a server",
            "Add sslmode=verify-full and sslrootcert=FILE, naming the authority's certificate that your host offers for download, or a self-signed server's own. sslmode=require with no root certificate encrypts without checking who answers",
        ),
    }
}

/// The driver and the poolers give several of these no code of their own.
fn way_in(error: &tokio_postgres::Error) -> &'static str {
    let cause = cause(error).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| cause.contains(phrase));
    let is = |code: SqlState| error.code() == Some(&code);
    if is(SqlState::INVALID_PASSWORD) || says(&["password", "sasl authentication failed"]) {
        "Check the user and the password. It comes from the address, PGPASSWORD, or ~/.pgpass if only you may read that (chmod 600)"
    } else if is(SqlState::INVALID_CATALOG_NAME) || says(&["no such database"]) {
        "Check the database's name, or create it with `createdb --encoding=UTF8 --template=template0 NAME`"
    } else if is(SqlState::TOO_MANY_CONNECTIONS) {
        "Close other connections, raise the server's limit, or use your host's pooled address"
    } else if is(SqlState::INSUFFICIENT_PRIVILEGE) {
        "Have the database's owner run `GRANT CONNECT ON DATABASE … TO …` for this user"
    } else if says(&["unsupported startup parameter"]) {
        "This pooler passes no options on. Take options out of the address and PGOPTIONS; schema=NAME chooses a schema"
    } else if says(&["channel binding"]) {
        "channel_binding=require needs TLS and a scram-sha-256 password. Set those up, or take it out and use sslmode=verify-full"
    } else if says(&["certificate", "unknownca"]) {
        "Set sslcert and sslkey to a client certificate that the server trusts, made out to this user"
    } else if says(&["does not support tls"]) {
        "Turn ssl on in the server's settings. On a network that you trust, sslmode=disable does without"
    } else if says(&["no encryption", "ssl off", "ssl required"]) {
        "The server may insist on TLS: use sslmode=verify-full or require. Otherwise add this machine to its pg_hba.conf"
    } else if says(&["unsupported authentication"]) {
        "Scrumline logs in with a password or a client certificate. Allow one in the server's pg_hba.conf"
    } else if is(SqlState::INVALID_AUTHORIZATION_SPECIFICATION) {
        "Check the user's name, and that the server's pg_hba.conf lets it in from this machine"
    } else if tls_error(error).is_some() {
        "The server needs TLS 1.2 or newer, and a key that is RSA of 2048 bits or more, P-256, P-384 or Ed25519"
    } else {
        CHECK_THE_ADDRESS
    }
}

/// For a statement that failed.
pub(super) fn explain(error: tokio_postgres::Error) -> Error {
    let hint = match error.code() {
        Some(&SqlState::INSUFFICIENT_PRIVILEGE) => {
            "Connect as the user who made the store, as an upgrade needs. Other users need `GRANT ALL ON ALL TABLES IN SCHEMA … TO …`"
        }
        Some(&SqlState::DUPLICATE_TABLE) => {
            "That table is another program's, and was not touched. Give Scrumline a schema of its own, with schema=NAME in the address"
        }
        Some(&SqlState::UNTRANSLATABLE_CHARACTER) => NEEDS_UTF8,
        Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => {
            "This server is a replica or is read-only. Name the primary, or add target_session_attrs=read-write to an address with several hosts"
        }
        Some(&SqlState::DUPLICATE_PSTATEMENT | &SqlState::INVALID_SQL_STATEMENT_NAME) => {
            "A pooler in transaction mode has mixed up its clients' prepared statements. Use your host's direct address, or the pooler's session mode"
        }
        _ => "Check the server, then run `scrumline doctor`",
    };
    Error::failed(
        Code::StoreFailed,
        format!("PostgreSQL failed: {}", cause(&error)),
    )
    .hint(hint)
}

fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}
