//! The servers that an address names, and how to log in to each.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scrumline_core::Result;
use tokio_postgres::Config;
use tokio_postgres::config::ChannelBinding;

use super::address::Parameters;
use super::files;

const PORT: u16 = 5432;
/// Where Linux distributions put the socket, and where PostgreSQL itself does.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

pub(super) struct Server {
    /// A name, an address or a socket's folder.
    pub host: String,
    pub port: u16,
    /// Used in place of looking the host up.
    pub address: Option<IpAddr>,
}

/// In the order in which to try them.
pub(super) fn all(parameters: &Parameters) -> Result<Vec<Server>> {
    let list = |name| -> Vec<&str> {
        let entries = parameters
            .get(name)
            .into_iter()
            .flat_map(|it| it.split(','));
        entries.map(str::trim).collect()
    };
    let hosts = list("host");
    let addresses = list("hostaddr");
    let mut ports = list("port");
    let count = hosts.len().max(addresses.len()).max(1);
    if let [only] = ports[..] {
        ports = vec![only; count];
    }
    for (name, entries) in [("host", &hosts), ("hostaddr", &addresses), ("port", &ports)] {
        if ![0, count].contains(&entries.len()) {
            let hint = "Give one for each server, with commas between them";
            return Err(parameters.fault(name, "has too many or too few entries", hint));
        }
    }
    let server = |place: usize| {
        let [host, address, port] = [&hosts, &addresses, &ports]
            .map(|entries| entries.get(place).copied().filter(|it| !it.is_empty()));
        let port = port
            .map_or(Ok(PORT), str::parse)
            .map_err(|_| parameters.fault("port", "is not a port", "Give a number up to 65535"))?;
        Ok(Server {
            host: host
                .or(address)
                .unwrap_or_else(|| default_host(port))
                .to_owned(),
            address: address.map(str::parse).transpose().map_err(|_| {
                parameters.fault("hostaddr", "is not an IP address", "Give a name as host")
            })?,
            port,
        })
    };
    let mut servers = (0..count).map(server).collect::<Result<Vec<_>>>()?;
    let orders = [("disable", false), ("random", true)];
    if parameters.choice("load_balance_hosts", &orders)? == Some(true) {
        fastrand::shuffle(&mut servers);
    }
    Ok(servers)
}

pub(super) fn application_name(parameters: &Parameters) -> &str {
    parameters
        .get("application_name")
        .or(parameters.get("fallback_application_name"))
        .unwrap_or("scrumline")
}

fn default_host(port: u16) -> &'static str {
    let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    SOCKET_FOLDERS
        .into_iter()
        .find(has_socket)
        .unwrap_or("localhost")
}

impl Server {
    pub fn is_socket(&self) -> bool {
        self.address.is_none() && self.host.starts_with('/')
    }

    pub fn is_on_this_machine(&self) -> bool {
        scrumline_net::is_loopback(&self.host) && self.address.is_none_or(|it| it.is_loopback())
    }

    /// All but the network address and the encryption.
    pub fn config(&self, parameters: &Parameters) -> Result<Config> {
        let user = parameters.get("user").map(str::to_owned);
        let user = user.or_else(|| whoami::username().ok()).ok_or_else(|| {
            parameters.fault("user", "is missing", "Use postgres://USER@HOST/DATABASE")
        })?;
        let database = parameters.get("dbname").unwrap_or(&user);
        let mut config = Config::new();
        config
            .host(&self.host)
            .port(self.port)
            .user(&user)
            .dbname(database)
            .application_name(application_name(parameters));
        if let Some(password) = self.password(parameters, database, &user) {
            config.password(password);
        }
        if let Some(options) = parameters.get("options") {
            config.options(options);
        }
        let bindings = [
            ("disable", ChannelBinding::Disable),
            ("prefer", ChannelBinding::Prefer),
            ("require", ChannelBinding::Require),
        ];
        if let Some(binding) = parameters.choice("channel_binding", &bindings)? {
            config.channel_binding(binding);
        }
        keep_alive(&mut config, parameters)?;
        Ok(config)
    }

    fn password(&self, parameters: &Parameters, database: &str, user: &str) -> Option<String> {
        if let Some(given) = parameters.get("password") {
            return Some(given.to_owned());
        }
        let file = parameters.get("passfile").map(PathBuf::from);
        let file = file.or_else(|| parameters.at_home("pgpass"))?;
        let is_usual_socket = SOCKET_FOLDERS.contains(&self.host.as_str());
        let host = if is_usual_socket {
            "localhost"
        } else {
            &self.host
        };
        files::password(&file, [host, &self.port.to_string(), database, user])
    }
}

fn keep_alive(config: &mut Config, parameters: &Parameters) -> Result<()> {
    let positive = |name| -> Result<Option<u32>> {
        let number = parameters.number::<i32>(name)?;
        Ok(number.filter(|it| *it > 0).map(i32::unsigned_abs))
    };
    config.keepalives(parameters.number::<i32>("keepalives")? != Some(0));
    if let Some(seconds) = positive("keepalives_idle")? {
        config.keepalives_idle(Duration::from_secs(seconds.into()));
    }
    if let Some(seconds) = positive("keepalives_interval")? {
        config.keepalives_interval(Duration::from_secs(seconds.into()));
    }
    if let Some(count) = positive("keepalives_count")?.or(positive("keepalives_retries")?) {
        config.keepalives_retries(count);
    }
    if let Some(milliseconds) = positive("tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(milliseconds.into()));
    }
    Ok(())
}
