//! What a known agent keeps in the home folder: its settings, which a run may only read, and its login.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use scrumline_core::runs::settings::Product;
use scrumline_git::{Variables, may_be_secret};
use serde_json::Value;

use super::access::Access;
use super::grants::{Grants, Mode};
use super::home;
use crate::folders::link;
use crate::untrusted::{self, OpenFolder, vacate};

const LARGEST_LOGIN: u64 = 1 << 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// Endings of the names under which logins keep their secrets.
const SECRET_FIELDS: [&str; 4] = ["token", "key", "access", "refresh"];

struct Layout {
    /// The folder of its settings.
    folder: &'static str,
    /// Endings of the names in it that are shown. History and other sessions are not among them.
    shown: &'static str,
    login: &'static str,
}

/// A token is renewed by replacing it, so a copy that did not lead back would sign the user out.
///
/// The run has a second name for the user's file. Where that cannot be, or either side replaces its file, changes
/// are carried across.
pub(super) struct Login {
    users: PathBuf,
    home: PathBuf,
    place: &'static Path,
    /// What both sides last held.
    agreed: Vec<u8>,
    looked: Instant,
}

/// Furnishes a run's home. Whatever set-up left in the agent's folders goes first.
pub(super) fn add(
    product: Product,
    access: &Access,
    user: &Variables,
    grants: &mut Grants,
) -> io::Result<Option<Login>> {
    let Some(layout) = Layout::of(product) else {
        return Ok(None);
    };
    let home = &access.home();
    let settings = fs::read_dir(home::of_user(user, layout.folder));
    let entries = settings.into_iter().flatten().flatten();
    let shown =
        Vec::from_iter(entries.filter(|it| layout.shows(&it.file_name().to_string_lossy())));
    for entry in &shown {
        grants.add_own(&entry.path(), Mode::Read);
    }
    if !access.is_resumed {
        let folder = vacate(home, Path::new(layout.folder))?;
        fs::create_dir(&folder)?;
        for entry in &shown {
            link(&entry.path(), &folder.join(entry.file_name()))?;
        }
        copy_state(product, home, user)?;
    }
    Login::lend(
        home::of_user(user, layout.login),
        home,
        Path::new(layout.login),
    )
}

/// Whether the user has the file that this agent keeps its login in.
pub(crate) fn has_login(product: Product, user: &Variables) -> bool {
    Layout::of(product).is_some_and(|layout| home::of_user(user, layout.login).is_file())
}

/// The tokens and keys that this agent's login holds now.
pub(crate) fn login_secrets(product: Option<Product>, user: &Variables) -> Vec<String> {
    let file = product
        .and_then(Layout::of)
        .map(|it| home::of_user(user, it.login));
    let login = file.and_then(|file| File::open(file).and_then(read).ok());
    let login = login.and_then(|login| serde_json::from_slice::<Value>(&login).ok());
    secrets_in(&login.unwrap_or_default())
}

fn secrets_in(login: &Value) -> Vec<String> {
    let is_secret = |name: &str| {
        SECRET_FIELDS
            .iter()
            .any(|it| name.to_lowercase().ends_with(it))
    };
    let fields = login.as_object().into_iter().flatten();
    let secrets = fields.flat_map(|(name, value)| match value.as_str() {
        Some(text) if is_secret(name) && may_be_secret(text) => vec![text.to_owned()],
        _ => secrets_in(value),
    });
    secrets.collect()
}

/// A run gets a copy of what its agent both needs and writes to, since that can name programs for later sessions.
fn copy_state(product: Product, home: &Path, user: &Variables) -> io::Result<()> {
    let place = match product {
        Product::Claude => ".claude.json",
        // The model that the user last chose.
        Product::Opencode => ".local/state/opencode/model.json",
        Product::Codex | Product::Acp | Product::None => return Ok(()),
    };
    let users = match user.get("CLAUDE_CONFIG_DIR") {
        Some(folder) if product == Product::Claude => Path::new(folder).join(place),
        _ => home::of_user(user, place),
    };
    match fs::read(users) {
        Ok(state) => fs::write(vacate(home, Path::new(place))?, state),
        Err(_) => Ok(()),
    }
}

impl Layout {
    fn of(product: Product) -> Option<Self> {
        match product {
            Product::Claude => Some(Self {
                folder: ".claude",
                shown: "settings.json CLAUDE.md agents commands hooks output-styles plugins rules skills",
                login: ".claude/.credentials.json",
            }),
            Product::Codex => Some(Self {
                folder: ".codex",
                shown: "config.toml AGENTS.md AGENTS.override.md prompts rules skills",
                login: ".codex/auth.json",
            }),
            Product::Opencode => Some(Self {
                folder: ".config/opencode",
                shown: ".json .jsonc AGENTS.md node_modules agent agents command commands plugin plugins skill skills \
                    tool tools",
                login: ".local/share/opencode/auth.json",
            }),
            Product::Acp | Product::None => None,
        }
    }

    fn shows(&self, name: &str) -> bool {
        let mut endings = self.shown.split_whitespace();
        endings.any(|ending| name.ends_with(ending))
    }
}

impl Login {
    fn lend(users: PathBuf, home: &Path, place: &'static Path) -> io::Result<Option<Self>> {
        let Ok(users) = users.canonicalize() else {
            return Ok(None);
        };
        let agreed = fs::read(&users)?;
        let ours = vacate(home, place)?;
        fs::hard_link(&users, &ours).or_else(|_| fs::copy(&users, &ours).map(drop))?;
        Ok(Some(Self {
            users,
            home: home.to_owned(),
            place,
            agreed,
            looked: Instant::now(),
        }))
    }

    /// May be called many times a second.
    pub fn keep_up(&mut self) {
        if self.looked.elapsed() > BETWEEN_LOOKS {
            self.settle();
        }
    }

    pub fn settle(&mut self) {
        self.looked = Instant::now();
        // Either side may be in the middle of a change, or signed out. The next look tries again.
        let _ = self.carry_across();
    }

    fn carry_across(&mut self) -> io::Result<()> {
        let runs = read(untrusted::open_file(&self.home, self.place)?)?;
        let users = read(File::open(&self.users)?)?;
        if runs == users {
            self.agreed = runs;
        } else if runs != self.agreed {
            // In place, so that other runs' names for the file stay good.
            fs::write(&self.users, &runs)?;
            self.agreed = runs;
        } else if let Some((folder, name)) = self.place.parent().zip(self.place.file_name()) {
            OpenFolder::below(&self.home, folder)?.put(name, &users)?;
            self.agreed = users;
        }
        Ok(())
    }
}

fn read(file: File) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    match file.take(LARGEST_LOGIN).read_to_end(&mut content)? as u64 {
        0 | LARGEST_LOGIN => Err(io::ErrorKind::InvalidData.into()),
        _ => Ok(content),
    }
}
