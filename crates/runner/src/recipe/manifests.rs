//! Files that list a package's dependencies beside its settings. What is known to be harmless is taken out, so an
//! unknown setting counts.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::essence::{Essence, without_versions};

/// What a package says about itself, in any of these files.
const ABOUT: &str = "name version description keywords license license-file license-files author authors contributors
    maintainers homepage documentation repository bugs funding support readme categories classifiers urls private publish";

const PACKAGE_DEPENDENCIES: &str = "dependencies devDependencies peerDependencies optionalDependencies overrides resolutions require require-dev";
const PACKAGE_HARMLESS: &str =
    "main module browser types typings exports files sideEffects engines publishConfig
    peerDependenciesMeta autoload.psr-4 autoload-dev.psr-4 suggest conflict";

const CARGO_HARMLESS: &str = "dependencies dev-dependencies build-dependencies workspace.dependencies workspace.package
    target package.edition package.rust-version package.include package.exclude package.metadata.docs profile.release badges";

const PYPROJECT_HARMLESS: &str = "project.dependencies project.optional-dependencies project.requires-python project.scripts
    dependency-groups build-system.requires tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group
    tool.uv.dev-dependencies tool.pdm.dev-dependencies";

/// `package.json` and `composer.json`. Of their scripts, those count that the check `runs`.
pub(super) fn package(text: &str, runs: impl Fn(&str) -> bool) -> Option<Essence> {
    let mut package: Value = serde_json::from_str(text).ok()?;
    let mut essence = Essence::default();
    for key in PACKAGE_DEPENDENCIES.split(' ').chain(["pnpm.overrides"]) {
        let dependencies = take(&mut package, key);
        let all = dependencies
            .as_ref()
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        // Code from anywhere else could stand in for the test runner.
        let elsewhere = all.filter(|(_, wanted)| !is_from_registry(wanted));
        essence.fixed.extend(
            elsewhere
                .map(|(name, wanted)| format!("{name} {}", without_versions(&wanted.to_string()))),
        );
    }
    let manager = take(&mut package, "packageManager");
    essence
        .fixed
        .extend(manager.map(|manager| without_versions(&manager.to_string())));
    if let Some(Value::Object(scripts)) = package.get_mut("scripts") {
        scripts.retain(|name, _| runs(name));
    }
    take_list(&mut package, "workspaces", &mut essence.listed);
    Some(rest_of(package, &[ABOUT, PACKAGE_HARMLESS], essence))
}

pub(super) fn cargo(text: &str) -> Option<Essence> {
    let mut manifest: Value = toml::from_str(text).ok()?;
    let mut essence = Essence::default();
    take_list(&mut manifest, "workspace.members", &mut essence.listed);
    // Tests may depend on a feature that is on.
    if let Some(Value::Object(features)) = take(&mut manifest, "features") {
        for (name, enables) in features {
            let enables = enables.as_array().into_iter().flatten();
            essence
                .listed
                .extend(enables.map(|enabled| format!("{name} {enabled}")));
        }
    }
    for harmless in ["example", "bench"] {
        take(&mut manifest, harmless);
    }
    if let Some(Value::Object(package)) = manifest.get_mut("package") {
        package.retain(|key, _| ABOUT.split_whitespace().all(|about| about != key));
    }
    if manifest.pointer("/lints/workspace") == Some(&Value::Bool(true)) {
        essence
            .listed
            .extend(take(&mut manifest, "lints").map(|lints| lints.to_string()));
    }
    Some(rest_of(manifest, &[CARGO_HARMLESS], essence))
}

pub(super) fn pyproject(text: &str) -> Option<Essence> {
    let mut project: Value = toml::from_str(text).ok()?;
    for table in ["project", "tool.poetry"] {
        for about in ABOUT.split_whitespace() {
            take(&mut project, &format!("{table}.{about}"));
        }
    }
    let mut essence = rest_of(project, &[PYPROJECT_HARMLESS], Essence::default());
    essence.fixed = essence
        .fixed
        .iter()
        .map(|setting| without_versions(setting))
        .collect();
    Some(essence)
}

/// `tox.ini` and `setup.cfg`.
pub(super) fn ini(text: &str) -> Essence {
    let mut essence = Essence::default();
    let mut section = "";
    let mut key = "";
    for line in text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with(['#', ';']))
    {
        if line.starts_with('[') {
            section = line.trim();
            key = "";
        } else if !line.starts_with([' ', '\t']) {
            key = line.split(['=', ':']).next().unwrap_or_default().trim();
        }
        let is_about_package =
            ["[metadata]", "[options]", "[options.extras_require]"].contains(&section);
        let is_dependency = key == "deps" && !line.contains('/');
        if !is_about_package && !is_dependency {
            essence.fixed.push(line.to_owned());
        }
    }
    essence
}

/// A lock file, or a plain list of requirements. Only code that does not come from a registry counts.
pub(super) fn requirements(text: &str) -> Essence {
    const ELSEWHERE: &[&str] = &[
        "file:",
        "\"link\": true",
        "git+",
        "github:",
        "path:",
        "git:",
        "patch:",
        "portal:",
    ];
    const OPTIONS: &[&str] = &[
        "-e ",
        "-i ",
        "--index-url",
        "--extra-index-url",
        "--find-links",
        "./",
    ];
    let is_elsewhere = |line: &&str| {
        let mut words = line
            .split([' ', '@', ','])
            .map(|word| word.trim_start_matches(['"', '\'']));
        words.any(|word| ELSEWHERE.iter().any(|sign| word.starts_with(sign)))
            || ELSEWHERE.contains(&line.trim_end_matches(','))
            || OPTIONS.iter().any(|option| line.starts_with(option))
    };
    let lines = text.lines().map(str::trim).filter(is_elsewhere);
    Essence::fixed(lines.map(without_versions).collect::<BTreeSet<_>>())
}

/// A new `go.mod` counts too, since it takes its folder out of `./...`.
pub(super) fn go_mod(text: &str) -> Essence {
    let mut essence = Essence::default();
    let mut is_in_require = false;
    for line in text.lines().map(str::trim) {
        let first_word = line.split([' ', '(']).next().unwrap_or_default();
        if is_in_require {
            is_in_require = line != ")";
        } else if first_word == "require" {
            is_in_require = line.ends_with('(');
        } else if !["", "//", "go", "toolchain"].contains(&first_word) {
            essence.fixed.push(without_versions(line));
        }
    }
    essence
}

fn is_from_registry(wanted: &Value) -> bool {
    match wanted {
        Value::String(range)
            if range.starts_with("workspace:") || range.starts_with("catalog:") =>
        {
            true
        }
        Value::String(range) => {
            !range.contains([':', '/']) && !range.starts_with('.') && !range.ends_with(".tgz")
        }
        Value::Object(nested) => nested.values().all(is_from_registry),
        _ => false,
    }
}

/// Removes the value at a path such as `tool.poetry`.
fn take(document: &mut Value, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((table, rest)) => take(document.get_mut(table)?, rest),
        None => document.as_object_mut()?.remove(path),
    }
}

/// An entry that starts with `!` takes others away, so a list with one stays in the document.
fn take_list(document: &mut Value, path: &str, listed: &mut BTreeSet<String>) {
    let entries = document
        .pointer(&format!("/{}", path.replace('.', "/")))
        .and_then(Value::as_array);
    let entries: Vec<String> = entries
        .into_iter()
        .flatten()
        .map(Value::to_string)
        .collect();
    if !entries.is_empty() && !entries.iter().any(|entry| entry.starts_with("\"!")) {
        listed.extend(entries);
        take(document, path);
    }
}

fn rest_of(mut document: Value, harmless: &[&str], mut essence: Essence) -> Essence {
    for path in harmless.iter().flat_map(|paths| paths.split_whitespace()) {
        take(&mut document, path);
    }
    if let Value::Object(table) = &document {
        flatten("", table, &mut essence.fixed);
    }
    essence.fixed.sort();
    essence
}

/// So that neither the order of keys nor an empty table makes a difference.
fn flatten(above: &str, table: &Map<String, Value>, settings: &mut Vec<String>) {
    for (key, value) in table {
        let path = format!("{above}/{key}");
        match value {
            Value::Object(inner) => flatten(&path, inner, settings),
            value => settings.push(format!("{path} {value}")),
        }
    }
}
