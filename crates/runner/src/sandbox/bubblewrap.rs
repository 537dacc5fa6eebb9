//! The command line of bubblewrap, which gives a run a file system, processes and perhaps a network of its own.

use std::path::{Path, PathBuf};

use scrumline_core::runs::Network;

use super::access::Access;
use super::grants::{Grants, Mode};
use crate::folders::identity;

/// Root keeps its capabilities unless they are dropped, and could then remount what is read-only.
const ALWAYS: &str =
    "--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --new-session --die-with-parent
    --dev /dev --proc /proc";
/// No port leads in or out, and this machine's loopback has no other name.
const PASTA: &str = "--quiet --config-net -t none -u none -T none -U none --no-map-gw";
/// Where systemd's resolver lists the servers behind its own, which is on this machine's loopback.
const UPSTREAM_RESOLVERS: &str = "/run/systemd/resolve/resolv.conf";

#[derive(Clone)]
pub(super) struct Bubblewrap {
    pub program: PathBuf,
    /// Gives a private network its way out.
    pub pasta: Option<PathBuf>,
}

#[derive(Default)]
struct Words(Vec<String>);

impl Bubblewrap {
    /// `temporary` must be new, since mount points are made in it.
    pub fn command(&self, grants: &Grants, access: &Access, temporary: &Path) -> Vec<String> {
        let mut words = Words::default();
        if access.network == Network::Private {
            words.path(self.pasta.as_deref().unwrap_or(Path::new("pasta")));
            let (user, group) = identity();
            words.plain(&format!("{PASTA} --runas {user}:{group} --"));
            words.path(&self.program);
            // Inside pasta, everyone is root.
            words.plain(&format!("--uid {user} --gid {group}"));
        } else {
            words.path(&self.program);
        }
        words.plain(ALWAYS);
        if access.network == Network::None {
            words.plain("--unshare-net");
        }
        for place in ["/tmp", "/var/tmp"] {
            words.plain("--bind").path(temporary).plain(place);
        }
        for (link, target) in grants.links() {
            words.plain("--symlink").path(target).path(link);
        }
        for (path, mode) in grants.paths() {
            let how = match mode {
                _ if path.starts_with("/dev") => "--dev-bind-try",
                Mode::Read => "--ro-bind-try",
                Mode::Write => "--bind-try",
            };
            words.plain(how).path(path).path(path);
        }
        if access.network == Network::Private
            && let Ok(resolvers) = Path::new("/etc/resolv.conf").canonicalize()
        {
            words.plain("--ro-bind-try").plain(UPSTREAM_RESOLVERS);
            words.path(&resolvers);
        }
        // Otherwise a write to a hidden place would seem to work, and be lost.
        words.plain("--remount-ro / --chdir").path(&access.worktree);
        words.plain("--");
        words.0
    }

    /// Does what Codex's own sandbox does. That can do without a fresh `/proc`.
    pub fn nested_command(&self) -> Vec<String> {
        let mut words = Words::default();
        words.path(&self.program).plain(
            "--unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev -- /bin/sh -c :",
        );
        words.0
    }
}

impl Words {
    fn plain(&mut self, words: &str) -> &mut Self {
        self.0.extend(words.split_whitespace().map(str::to_owned));
        self
    }

    fn path(&mut self, path: &Path) -> &mut Self {
        self.0.push(path.to_string_lossy().into_owned());
        self
    }
}
