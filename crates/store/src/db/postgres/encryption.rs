//! Whether a connection is encrypted, and how the server's certificate is checked.

use std::fs;
use std::path::{Path, PathBuf};

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use scrumline_core::{Code, Error, Result};
use scrumline_net::{Identity, Trust};
use tokio_postgres::config::{SslMode, SslNegotiation};

use super::address::Parameters;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: &[(&str, Mode)] = &[
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

pub(super) struct Encryption<'a> {
    parameters: &'a Parameters,
    /// `None` if the address does not say.
    mode: Option<Mode>,
    pub negotiation: SslNegotiation,
}

impl<'a> Encryption<'a> {
    pub fn of(parameters: &'a Parameters) -> Result<Self> {
        let mut mode = parameters.choice("sslmode", MODES)?;
        if parameters.get("sslrootcert") == Some("system")
            && *mode.get_or_insert(Mode::VerifyFull) < Mode::Require
        {
            let problem = "allows a plain connection, although sslrootcert=system asks for a check";
            return Err(parameters.fault("sslmode", problem, "Use sslmode=verify-full"));
        }
        let ways = [
            ("postgres", SslNegotiation::Postgres),
            ("direct", SslNegotiation::Direct),
        ];
        let negotiation = parameters
            .choice("sslnegotiation", &ways)?
            .unwrap_or_default();
        if negotiation == SslNegotiation::Direct && mode < Some(Mode::Require) {
            let problem = "is direct, which needs an sslmode that insists on TLS";
            return Err(parameters.fault("sslnegotiation", problem, "Add sslmode=verify-full"));
        }
        Ok(Self {
            parameters,
            mode,
            negotiation,
        })
    }

    /// What to try first, and what to try if the server turns that way down.
    pub fn attempts(&self) -> (SslMode, Option<SslMode>) {
        match self.mode {
            Some(Mode::Disable) => (SslMode::Disable, None),
            Some(Mode::Allow) => (SslMode::Disable, Some(SslMode::Prefer)),
            Some(Mode::Prefer) | None => (SslMode::Prefer, Some(SslMode::Disable)),
            Some(_) => (SslMode::Require, None),
        }
    }

    pub fn tls(&self, is_on_this_machine: bool) -> Result<ClientConfig> {
        let trust = self.trust(is_on_this_machine)?;
        let mut tls = trust.tls(self.identity()?, &self.versions()?)?;
        tls.enable_sni = self.parameters.get("sslsni") != Some("0");
        if self.negotiation == SslNegotiation::Direct {
            tls.alpn_protocols = vec![b"postgresql".to_vec()];
        }
        Ok(tls)
    }

    fn trust(&self, is_on_this_machine: bool) -> Result<Trust> {
        let roots = match self.parameters.get("sslrootcert") {
            Some("system") => return Ok(Trust::ThisMachine),
            Some(file) => Some(PathBuf::from(file)),
            // No network lies between, and the root file at home is for other servers.
            None if is_on_this_machine && self.mode < Some(Mode::Require) => {
                return Ok(Trust::Anyone);
            }
            None => self.parameters.at_home("postgresql/root.crt"),
        };
        let Some(roots) = roots else {
            // Only an address that says so goes unchecked. Public authorities sign for anybody, so the name counts too.
            return Ok(match self.mode {
                None | Some(Mode::VerifyCa | Mode::VerifyFull) => Trust::ThisMachine,
                Some(_) => Trust::Anyone,
            });
        };
        if let Some(list) = self.parameters.at_home("postgresql/root.crl") {
            return Err(unfit(
                &list,
                "lists revoked certificates, which Scrumline cannot check",
            )
            .hint("Move it aside if you can do without"));
        }
        let roots = certificates(&roots).map_err(|error| {
            error.hint("Set sslrootcert to the PEM file that your host offers for download, or to `system`")
        })?;
        Ok(match self.mode {
            Some(Mode::VerifyFull) => Trust::NamedBy(roots),
            // The file at home may hold public authorities, and the address has waived nothing.
            None if self.parameters.get("sslrootcert").is_none() => Trust::NamedBy(roots),
            _ => Trust::SignedBy(roots),
        })
    }

    fn identity(&self) -> Result<Option<Identity>> {
        let file = |name, default| {
            let named = self.parameters.get(name).map(PathBuf::from);
            named.or_else(|| self.parameters.at_home(default))
        };
        let modes = [("allow", true), ("disable", false)];
        let may_send = self.parameters.choice("sslcertmode", &modes)? != Some(false);
        let Some(chain) = file("sslcert", "postgresql/postgresql.crt").filter(|_| may_send) else {
            return Ok(None);
        };
        let hint = "Set sslcert to your certificate and sslkey to its key. `openssl pkey -in KEY -out PLAIN` decrypts a key, which sslpassword cannot";
        let read = || {
            let key = file("sslkey", "postgresql/postgresql.key")
                .ok_or_else(|| unfit(&chain, "has no key to go with it"))?;
            Identity::new(certificates(&chain)?, &content(&key)?)
                .map_err(|problem| unfit(&key, problem))
        };
        read().map(Some).map_err(|error| error.hint(hint))
    }

    fn versions(&self) -> Result<Vec<&'static SupportedProtocolVersion>> {
        let all = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
        let oldest = self.parameters.choice("ssl_min_protocol_version", &all)?;
        let newest = self.parameters.choice("ssl_max_protocol_version", &all)?;
        let allowed: Vec<_> = [(3, &TLS13), (2, &TLS12)]
            .into_iter()
            .filter(|(minor, _)| (oldest.unwrap_or(0)..=newest.unwrap_or(3)).contains(minor))
            .map(|(_, version)| version)
            .collect();
        if allowed.is_empty() {
            let name = "ssl_max_protocol_version";
            let problem = "is too low";
            return Err(self
                .parameters
                .fault(name, problem, "Allow TLSv1.2 or TLSv1.3"));
        }
        Ok(allowed)
    }
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&content(file)?).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| unfit(file, "holds no PEM certificate"))
}

fn content(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).map_err(|error| unfit(file, &format!("cannot be read: {error}")))
}

fn unfit(file: &Path, problem: &str) -> Error {
    Error::invalid(
        Code::BadDatabaseUrl,
        format!("{}, a file for PostgreSQL's TLS, {problem}", file.display()),
    )
}
