//! What programs need in order to run: the system's folders, the `PATH`, and the toolchains behind it.

use std::fs;
use std::path::{Path, PathBuf};

use scrumline_git::Variables;

use super::grants::{Grants, Mode};

/// Never all of `/` or `/run`, whose sockets run commands outside.
const SYSTEM: &str = "/usr /etc /bin /sbin /lib /lib32 /lib64 /libx32 /sys /nix/store /gnu/store /run/current-system
    /etc/resolv.conf /etc/localtime /var/lib/ca-certificates
    /System/Library /System/Volumes/Preboot /Library/Apple /Library/Developer /Library/Frameworks /Library/Java
    /Applications/Xcode.app /private/var/db/timezone /private/var/select";

/// Each is named so narrowly that it holds no login.
const IN_HOME: &str = ".rustup .cargo/bin .pyenv .nvm .volta .asdf .rbenv .rvm .sdkman .nix-profile .tool-versions
    .bun/bin .bun/install/global .deno/bin .opencode/bin .claude/local .local/pipx .local/share/claude .local/share/fnm
    .local/share/mise .local/share/pipx .local/share/uv/python .local/share/uv/tools";

const NAMED_BY: &str = "RUSTUP_HOME JAVA_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS";

/// Beside a `bin`, one of these shows that the whole folder is a toolchain.
const MARKS_OF_A_TOOLCHAIN: &str = "pyvenv.cfg conda-meta go.env jmods Cellar codex-package.json";
const BESIDE_BIN: &str = "lib lib64 libexec include share";

pub(super) fn add_all(grants: &mut Grants, variables: &Variables) {
    for folder in SYSTEM.split_whitespace() {
        grants.add_system(Path::new(folder));
    }
    let home = Path::new(variables.get("HOME").unwrap_or_default());
    for folder in IN_HOME.split_whitespace() {
        grants.add(&home.join(folder), Mode::Read);
    }
    for path in NAMED_BY.split(' ').filter_map(|name| variables.get(name)) {
        grants.add(Path::new(path), Mode::Read);
    }
    for folder in search_path(variables) {
        grants.add(&folder, Mode::Read);
        add_what_is_around(grants, &folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_symlink())) {
            add_program(grants, &link.path());
        }
    }
}

/// The program, and the files that its arguments name, such as an interpreter's script.
pub(super) fn add_command(grants: &mut Grants, command: &[String], variables: &Variables) {
    if let Some(program) = command.first().and_then(|name| find(name, variables)) {
        grants.add(&program, Mode::Read);
        add_program(grants, &program);
    }
    for file in command.iter().map(Path::new).filter(|it| it.is_file()) {
        grants.add(file, Mode::Read);
    }
}

/// A program on the `PATH`, or one that is named by its whole path.
pub(crate) fn find(name: &str, variables: &Variables) -> Option<PathBuf> {
    let mut places = search_path(variables).map(|folder| folder.join(name));
    places.find(|file| is_program(file))
}

fn search_path(variables: &Variables) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(variables.get("PATH").unwrap_or("/usr/bin:/bin"))
        .filter(|folder| folder.is_absolute())
}

fn add_program(grants: &mut Grants, program: &Path) {
    let Ok(real) = program.canonicalize() else {
        return;
    };
    if !is_program(&real) {
        return;
    }
    grants.add(program, Mode::Read);
    if let Some(folder) = real.parent().filter(|_| grants.mode_of(&real).is_some()) {
        add_what_is_around(grants, folder);
    }
}

/// The libraries that go with a folder of programs.
fn add_what_is_around(grants: &mut Grants, programs: &Path) {
    let packages = programs
        .ancestors()
        .filter(|it| it.ends_with("node_modules"));
    if let Some(outermost) = packages.last() {
        grants.add(outermost, Mode::Read);
    }
    let Some(prefix) = programs.parent().filter(|_| programs.ends_with("bin")) else {
        return;
    };
    let is_guarded = |real: PathBuf| grants.guarded.exposed_by(&real).is_some();
    if grants.mode_of(prefix).is_some() || prefix.canonicalize().is_ok_and(is_guarded) {
        return;
    }
    let mut marks = MARKS_OF_A_TOOLCHAIN.split(' ');
    if marks.any(|mark| prefix.join(mark).exists()) {
        return grants.add(prefix, Mode::Read);
    }
    // `~/.local/share` holds every program's data, logins included.
    let beside = BESIDE_BIN.split(' ').map(|name| prefix.join(name));
    for folder in beside.filter(|folder| !folder.ends_with(".local/share")) {
        grants.add(&folder, Mode::Read);
    }
}

pub(crate) fn is_program(file: &Path) -> bool {
    let Ok(about) = file.metadata() else {
        return false;
    };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&about) & 0o111 == 0 {
        return false;
    }
    about.is_file()
}
