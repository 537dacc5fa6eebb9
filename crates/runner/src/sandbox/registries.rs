//! The user's registry mirrors and proxies, without their credentials. Each list says what may pass.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// In either letter case.
const VARIABLES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO
    NPM_CONFIG_REGISTRY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY NPM_CONFIG_CAFILE
    COREPACK_NPM_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER CARGO_HTTP_PROXY CARGO_HTTP_CAINFO CARGO_NET_OFFLINE
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_PROXY PIP_CERT PIP_TRUSTED_HOST
    UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GONOPROXY";

const NPM: &str = "registry proxy https-proxy noproxy cafile strict-ssl ignore-scripts legacy-peer-deps audit fund
    update-notifier replace-registry-host omit-lockfile-registry-resolved";
const YARN: &str =
    "npmRegistryServer httpProxy httpsProxy httpsCaFilePath enableStrictSsl unsafeHttpWhitelist";
const PIP: &str = "index-url extra-index-url find-links no-index trusted-host proxy cert";
const GO: &str = "GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GONOPROXY";
/// A star stands for any name.
const CARGO: &str = "source.*.replace-with source.*.registry source.*.directory source.*.local-registry
    registries.*.index registries.*.protocol registry.default http.proxy http.cainfo http.multiplexing http.timeout
    net.retry net.offline net.git-fetch-with-cli";
const UV: &str =
    "index-url extra-index-url native-tls index.name index.url index.default index.explicit";

#[derive(Clone, Copy)]
enum Format {
    Lines,
    Toml,
}

/// Where a file lies in a home folder, the variable that may move it, and the settings that are taken from it.
const FILES: [(&str, Option<&str>, Format, &str); 11] = [
    (".npmrc", Some("NPM_CONFIG_USERCONFIG"), Format::Lines, NPM),
    (".yarnrc", None, Format::Lines, NPM),
    (".yarnrc.yml", None, Format::Lines, YARN),
    (".pip/pip.conf", None, Format::Lines, PIP),
    (
        ".config/pip/pip.conf",
        Some("PIP_CONFIG_FILE"),
        Format::Lines,
        PIP,
    ),
    (
        "Library/Application Support/pip/pip.conf",
        None,
        Format::Lines,
        PIP,
    ),
    (".config/go/env", Some("GOENV"), Format::Lines, GO),
    (
        "Library/Application Support/go/env",
        None,
        Format::Lines,
        GO,
    ),
    (
        ".config/uv/uv.toml",
        Some("UV_CONFIG_FILE"),
        Format::Toml,
        UV,
    ),
    (".cargo/config.toml", None, Format::Toml, CARGO),
    (".cargo/config", None, Format::Toml, CARGO),
];

pub(super) struct Registries {
    pub variables: BTreeMap<String, String>,
    /// The content of each, by its place in a home folder.
    pub files: BTreeMap<&'static str, String>,
}

impl Registries {
    /// `in_home` gives the place where the user really keeps a file of their home folder.
    pub fn of(environment: &BTreeMap<String, String>, in_home: impl Fn(&str) -> PathBuf) -> Self {
        let passes = |name: &str| {
            is_listed(VARIABLES, &name.to_uppercase())
                || name.starts_with("CARGO_REGISTRIES_") && name.ends_with("_INDEX")
        };
        let variables = environment.iter().filter(|(name, _)| passes(name));
        let mut files = BTreeMap::new();
        for (place, variable, format, keys) in FILES {
            let moved = environment
                .iter()
                .find(|(name, _)| variable.is_some_and(|it| name.eq_ignore_ascii_case(it)));
            let file = moved.map_or_else(|| in_home(place), |(_, file)| file.into());
            if let Ok(text) = fs::read_to_string(file) {
                let kept = match format {
                    Format::Lines => kept_lines(&text, keys),
                    Format::Toml => kept_toml(&text, keys),
                };
                files.insert(place, kept);
            }
        }
        Self {
            variables: variables
                .map(|(name, value)| (name.clone(), without_credentials(value)))
                .collect(),
            files,
        }
    }

    /// The certificates and local mirrors that the settings name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let settings = self.variables.values().chain(self.files.values());
        let words = settings.flat_map(|text| text.split([' ', '\n', '=', '"', '\'']));
        words
            .map(|word| Path::new(word.trim_start_matches("file://")))
            .filter(|path| path.is_absolute())
    }
}

/// For files with a setting on each line, perhaps in sections, where an indented line goes on from the last.
fn kept_lines(text: &str, keys: &str) -> String {
    let mut kept = String::new();
    let mut is_kept = false;
    for line in text.lines() {
        let setting = line.trim().trim_start_matches('"');
        let key = match setting.strip_prefix('@') {
            Some(scoped) => scoped.split_once(':').map_or("", |(_, key)| key),
            None => setting,
        };
        let key = key.split(['=', ':', ' ', '"']).next().unwrap_or_default();
        let goes_on = line.starts_with([' ', '\t']) && !setting.contains('=');
        if !goes_on {
            // A variable would stay unset, and may be a token.
            is_kept = is_listed(keys, &key.replace('_', "-")) && !line.contains("${");
        }
        if is_kept || line.starts_with('[') {
            kept += &without_credentials(line);
            kept.push('\n');
        }
    }
    kept
}

fn kept_toml(text: &str, keys: &str) -> String {
    let keys: Vec<Vec<&str>> = keys
        .split_whitespace()
        .map(|key| key.split('.').collect())
        .collect();
    let mut settings = toml::Value::Table(text.parse().unwrap_or_default());
    keep(
        &mut settings,
        &Vec::from_iter(keys.iter().map(Vec::as_slice)),
    );
    toml::to_string(&settings).unwrap_or_default()
}

/// `keys` holds the rest of each listed key that leads to this value.
fn keep(value: &mut toml::Value, keys: &[&[&str]]) {
    match value {
        toml::Value::String(text) => *text = without_credentials(text),
        toml::Value::Array(values) => values.iter_mut().for_each(|value| keep(value, keys)),
        toml::Value::Table(table) => table.retain(|name, value| {
            let rest: Vec<&[&str]> = keys
                .iter()
                .filter_map(|key| key.split_first())
                .filter_map(|(first, rest)| (*first == "*" || *first == name).then_some(rest))
                .collect();
            keep(value, &rest);
            rest.iter()
                .any(|rest| rest.is_empty() || value.is_table() || value.is_array())
        }),
        _ => {}
    }
}

/// Takes the user and the password out of each address in the text.
fn without_credentials(text: &str) -> String {
    let words = text.split_inclusive([' ', '\t']).map(|word| {
        // Go lists several addresses in one word.
        let parts = word.split_inclusive("://").enumerate();
        let has_scheme = word.contains("://");
        let bare = parts.map(|(place, part)| match split_at_user(part) {
            Some((user, host)) if place > 0 && (user.contains(':') || !user.contains('/')) => {
                host.to_owned()
            }
            Some((user, host)) if !has_scheme && user.contains(':') => {
                let key = user.split_inclusive('=').next();
                format!(
                    "{}{host}",
                    key.filter(|it| !it.contains(':')).unwrap_or_default()
                )
            }
            _ => part.to_owned(),
        });
        bare.collect::<String>()
    });
    words.collect()
}

/// An `@` after a slash begins a package's scope.
fn split_at_user(address: &str) -> Option<(&str, &str)> {
    let mut signs = address.rmatch_indices('@').map(|(place, _)| place);
    let place = signs.find(|place| !address[..*place].ends_with('/'))?;
    Some((&address[..place], &address[place + 1..]))
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn mirrors_stay_and_credentials_go() {
        let npmrc = "registry=https://ana:pw@npm.example/@all/\n//npm.example/:_authToken=pw\n_auth = pw\n\
            @shop:registry=https://shop.example/\nproxy=ana:pw@proxy.example:80\nhttps-proxy=${PROXY}\n";
        assert_eq!(
            kept_lines(npmrc, NPM),
            "registry=https://npm.example/@all/\n@shop:registry=https://shop.example/\nproxy=proxy.example:80\n"
        );
        let pip = "[global]\nextra_index_url =\n  https://pw@a.example\n  https://b.example\nclient-cert =\n  /pw.pem\n";
        assert_eq!(
            kept_lines(pip, PIP),
            "[global]\nextra_index_url =\n  https://a.example\n  https://b.example\n"
        );
        let cargo = "registry.token = 'pw'\nenv.KEY = 'pw'\nsource.crates-io.replace-with = 'ours'\n\
            [registries.ours]\nindex = 'sparse+https://ana:pw@crates.example/'\ntoken = 'pw'";
        let expected = "registry = {}\nsource.crates-io.replace-with = 'ours'\n\
            registries.ours.index = 'sparse+https://crates.example/'";
        assert_eq!(
            kept_toml(cargo, CARGO).parse::<toml::Table>().unwrap(),
            expected.parse::<toml::Table>().unwrap()
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_password_stays_in_an_address(password in "[a-z@:%=,|#?]{0,8}/?[a-z]", scheme in "(http://)?") {
            let address = format!("{scheme}ana:{password}@proxy.example:80");
            prop_assert_eq!(without_credentials(&address), format!("{scheme}proxy.example:80"));
            prop_assert_eq!(
                without_credentials(&format!("https://a.example,https://ana:{password}@b.example|direct")),
                "https://a.example,https://b.example|direct"
            );
        }
    }
}
