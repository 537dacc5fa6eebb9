//! How Scrumline connects to other machines: one TLS set-up, one rule for plain connections, and answers of bounded size.

pub mod graphql;
pub mod parallel;
pub mod retry;
mod tls;
mod trust;

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::blocking::{ClientBuilder, Response};
use reqwest::redirect::Policy;
use scrumline_core::{Code, Error, Result};
use url::Url;

use self::tls::tls;

pub use self::tls::{Insecure, tls_error};
pub use self::trust::{Identity, Trust};

/// Why an answer's body was not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unread {
    TooLarge,
    BrokeOff,
}

/// A client for the service at `url`. It follows no redirects, which could carry a secret
/// elsewhere, and honours the proxy variables except for loopback.
pub fn http_client(url: &Url) -> Result<ClientBuilder> {
    let is_local = url.host_str().is_some_and(is_loopback);
    // A machine that has no certificates can still talk to itself.
    let tls = if is_local && url.scheme() == "http" {
        tls::trusting_nobody()
    } else {
        tls()
    };
    let client = ClientBuilder::new()
        .tls_backend_preconfigured(tls?)
        .redirect(Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .user_agent(concat!("scrumline/", env!("CARGO_PKG_VERSION")));
    Ok(if is_local { client.no_proxy() } else { client })
}

/// `most` counts the bytes after unpacking, and no more than that are ever held.
pub fn body(response: Response, most: u64) -> Result<Vec<u8>, Unread> {
    let mut body = Vec::new();
    match response.take(most + 1).read_to_end(&mut body) {
        Ok(length) if length as u64 > most => Err(Unread::TooLarge),
        Ok(_) => Ok(body),
        Err(_) => Err(Unread::BrokeOff),
    }
}

/// Reads the address in `variable`, to which secrets will be sent. Errors never repeat it.
pub fn secure_url(variable: &str, address: &str) -> Result<Url> {
    let bad = |problem: &str| {
        Error::invalid(Code::BadUrl, format!("{variable} {problem}"))
            .hint("Give the whole address, starting with https://")
    };
    let url = Url::parse(address.trim())
        .map_err(|error| bad(&format!("is not a web address: {error}")))?;
    match url.scheme() {
        "https" => Ok(url),
        "http" if url.host_str().is_some_and(is_loopback) => Ok(url),
        "http" => Err(bad(
            "uses plain http, which would show its secret to the network",
        )),
        _ => Err(bad("is not a web address")),
    }
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|ip| ip.is_loopback())
}

/// Why a request failed, without its address, which may hold a secret.
pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let root = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
        error.source()
    })
    .last();
    if error.is_timeout() {
        "timed out".to_owned()
    } else {
        root.map(ToString::to_string).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::secure_url;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for good in [
            "https://jira.example.com/jira",
            "http://localhost:8080",
            "http://127.0.0.1:1",
            "http://[::1]/x",
        ] {
            assert!(secure_url("URL", good).is_ok(), "{good}");
        }
        for bad in [
            "http://example.com/secret",
            "http://localhost.example.com/secret",
            "example.com/secret",
            "file:///secret",
        ] {
            assert!(
                !secure_url("URL", bad)
                    .unwrap_err()
                    .to_string()
                    .contains("example.com"),
                "{bad}"
            );
        }
    }
}
