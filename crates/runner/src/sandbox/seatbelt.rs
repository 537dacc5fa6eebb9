//! The command line of macOS's `sandbox-exec`. It has never been run on a Mac.

use std::path::Path;

use scrumline_core::runs::settings::Product;

use super::access::Access;
use super::grants::{Grants, Mode};

const ALWAYS: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))
"#;

/// Claude Code keeps its login in the keychain.
const KEYCHAIN: &str = "(allow mach-lookup (global-name \"com.apple.SecurityServer\"))\n";

/// Paths are parameters, so that no name can change the profile.
pub(super) fn command(grants: &Grants, access: &Access) -> Vec<String> {
    let mut profile = ALWAYS.to_owned();
    let mut command = vec!["/usr/bin/sandbox-exec".to_owned()];
    for (number, (path, mode)) in grants.paths().enumerate() {
        let rights = match mode {
            Mode::Read => "file-read* file-map-executable",
            Mode::Write => "file-read* file-map-executable file-write* network*",
        };
        profile += &format!("(allow {rights} (subpath (param \"P{number}\")))\n");
        command.extend(["-D".to_owned(), format!("P{number}={}", path.display())]);
    }
    if access.product == Some(Product::Claude) {
        profile += KEYCHAIN;
    }
    command.extend(["-p".to_owned(), profile]);
    command
}

pub(super) fn add_keychain(grants: &mut Grants, access: &Access, users_home: &Path) {
    if access.product == Some(Product::Claude) {
        grants.add(&users_home.join("Library/Keychains"), Mode::Write);
    }
}
