//! Tries an address's servers, with and without TLS as it allows, until one lets us in.

use std::net::{IpAddr, ToSocketAddrs};
use std::sync::mpsc;
use std::time::Duration;

use scrumline_core::Result;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Parameters;
use super::encryption::Encryption;
use super::failure::Refusal;
use super::line::Line;
use super::servers::{self, Server};

const PATIENCE: Duration = Duration::from_secs(10);

/// The values of `target_session_attrs`: for each, the tests to try all servers with, in turn.
const KINDS: &[(&str, &[Option<&str>])] = &[
    ("any", &[None]),
    (
        "read-write",
        &[Some("current_setting('transaction_read_only') = 'off'")],
    ),
    (
        "read-only",
        &[Some("current_setting('transaction_read_only') = 'on'")],
    ),
    ("primary", &[Some("NOT pg_is_in_recovery()")]),
    ("standby", &[Some("pg_is_in_recovery()")]),
    ("prefer-standby", &[Some("pg_is_in_recovery()"), None]),
];

pub(super) fn connect(parameters: &Parameters) -> Result<Line> {
    let connector = Connector {
        parameters,
        encryption: Encryption::of(parameters)?,
        patience: match parameters.number::<i64>("connect_timeout")? {
            None => PATIENCE,
            Some(..=0) => Duration::MAX,
            Some(seconds) => Duration::from_secs(seconds.unsigned_abs()),
        },
    };
    let servers = servers::all(parameters)?;
    let mut refusal = Refusal::NoSuchHost;
    for test in parameters
        .choice("target_session_attrs", KINDS)?
        .unwrap_or(&[None])
    {
        for server in &servers {
            match connector.reach(server).and_then(|it| require(it, *test)) {
                Ok(line) => return Ok(line),
                Err(latest) => refusal = refusal.or_more_telling(latest),
            }
        }
    }
    Err(refusal.into())
}

fn require(line: Line, test: Option<&str>) -> Result<Line, Refusal> {
    if let Some(test) = test {
        let row = line.wait(line.client.query_typed_one(&format!("SELECT {test}"), &[]))?;
        if !row.try_get::<_, bool>(0)? {
            return Err(Refusal::WrongKind);
        }
    }
    Ok(line)
}

struct Connector<'a> {
    parameters: &'a Parameters,
    encryption: Encryption<'a>,
    /// For each attempt, from dialling to being logged in.
    patience: Duration,
}

impl Connector<'_> {
    fn reach(&self, server: &Server) -> Result<Line, Refusal> {
        let config = server.config(self.parameters)?;
        if server.is_socket() {
            return self.attempt(server, config, SslMode::Disable);
        }
        let addresses: Vec<IpAddr> = match server.address {
            Some(address) => vec![address],
            None => {
                let found = (server.host.as_str(), server.port).to_socket_addrs();
                found.into_iter().flatten().map(|it| it.ip()).collect()
            }
        };
        let mut refusal = Refusal::NoSuchHost;
        for address in addresses {
            match self.negotiate(server, config.clone().hostaddr(address)) {
                Ok(line) => return Ok(line),
                Err(latest) => refusal = refusal.or_more_telling(latest),
            }
        }
        Err(refusal)
    }

    fn negotiate(&self, server: &Server, config: &Config) -> Result<Line, Refusal> {
        let (first, second) = self.encryption.attempts();
        match (self.attempt(server, config.clone(), first), second) {
            (Err(refusal), Some(second)) if refusal.is_of_the_way_in() => self
                .attempt(server, config.clone(), second)
                .map_err(|latest| {
                    if latest.is_of_the_way_in() && second == SslMode::Disable {
                        refusal
                    } else {
                        latest
                    }
                }),
            (outcome, _) => outcome,
        }
    }

    fn attempt(&self, server: &Server, mut config: Config, mode: SslMode) -> Result<Line, Refusal> {
        let tls = match mode {
            SslMode::Disable => None,
            _ => Some(self.encryption.tls(server.is_on_this_machine())?),
        };
        config
            .ssl_mode(mode)
            .ssl_negotiation(self.encryption.negotiation)
            .connect_timeout(self.patience);
        // The driver's own limit covers only dialling, and a tunnel to nowhere accepts and then says nothing.
        let (sender, outcome) = mpsc::channel();
        std::thread::spawn(move || {
            let _ = sender.send(match tls {
                Some(tls) => Line::open(&config, MakeRustlsConnect::new(tls)),
                None => Line::open(&config, NoTls),
            });
        });
        let outcome = outcome.recv_timeout(self.patience);
        outcome.map_err(|_| Refusal::Silent)?
    }
}
