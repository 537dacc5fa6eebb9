//! The code is layered as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

/// From the crate's root, like `["backlog", "draft"]`.
type ModulePath = Vec<String>;

/// What one file names of its own crate, outside its tests.
#[derive(Default)]
struct Names {
    module: ModulePath,
    used: Vec<ModulePath>,
    /// By the name under which the file offers it.
    reexported: BTreeMap<String, ModulePath>,
    children: BTreeSet<String>,
}

fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
}

fn crate_folders() -> Vec<PathBuf> {
    fs::read_dir(root().join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn each_crate_uses_only_what_its_row_names() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let crates = crate_folders().into_iter().map(|folder| {
        let name = format!("crates/{}", folder.file_name().unwrap().display());
        (name, folder)
    });
    for (name, folder) in crates.chain([("src/".to_owned(), root())]) {
        let row = page
            .lines()
            .find(|line| line.starts_with(&format!("| `{name}` |")));
        let may_use = row
            .unwrap_or_else(|| panic!("{name} has no row"))
            .rsplit('|')
            .nth(1)
            .unwrap();
        let named: BTreeSet<_> = may_use
            .split(',')
            .map(str::trim)
            .filter(|it| *it != "nothing of ours")
            .collect();
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let own = manifest.rsplit("\n[dependencies]").next().unwrap();
        let needed = own.split("[dev-dependencies]").next().unwrap().lines();
        let used: BTreeSet<_> = needed
            .filter_map(|line| line.strip_prefix("scrumline-")?.split('.').next())
            .collect();
        assert_eq!(used, named, "{name}");
    }
}

#[test]
fn no_two_files_import_each_other() {
    let mut pairs = Vec::new();
    for source in crate_folders()
        .into_iter()
        .chain([root()])
        .map(|folder| folder.join("src"))
    {
        let mut files = BTreeMap::new();
        let top = ["lib.rs", "main.rs"]
            .map(|name| source.join(name))
            .into_iter()
            .find(|file| file.exists());
        read(&source, &top.unwrap(), Vec::new(), &mut files);
        let imports: BTreeSet<(&ModulePath, ModulePath)> = files
            .values()
            .flat_map(|file| {
                file.used
                    .iter()
                    .map(|path| (&file.module, home_of(path, &files)))
            })
            .collect();
        assert!(!imports.is_empty());
        for (from, to) in &imports {
            if *from < to && imports.contains(&(to, (*from).clone())) {
                pairs.push(format!(
                    "{}: {} and {}",
                    source.display(),
                    from.join("/"),
                    to.join("/")
                ));
            }
        }
    }
    assert!(pairs.is_empty(), "\n{}", pairs.join("\n"));
}

fn read(source: &Path, file: &Path, module: ModulePath, files: &mut BTreeMap<ModulePath, Names>) {
    let syntax = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
    let declared = syntax.items.iter().filter_map(|item| match item {
        syn::Item::Mod(child) if child.content.is_none() && !is_for_tests(&child.attrs) => {
            Some(child.ident.to_string())
        }
        _ => None,
    });
    let mut names = Names {
        module: module.clone(),
        children: declared.collect(),
        ..Names::default()
    };
    names.visit_file(&syntax);
    for child in &names.children {
        let child = [&module[..], std::slice::from_ref(child)].concat();
        read(
            source,
            &source.join(child.join("/")).with_extension("rs"),
            child,
            files,
        );
    }
    files.insert(module, names);
}

/// The module whose file defines what `path` names.
fn home_of(path: &[String], files: &BTreeMap<ModulePath, Names>) -> ModulePath {
    let length = (0..=path.len())
        .rfind(|length| files.contains_key(&path[..*length]))
        .unwrap();
    let (module, rest) = path.split_at(length);
    match rest
        .first()
        .and_then(|name| files[module].reexported.get(name))
    {
        Some(original) => home_of(original, files),
        None => module.to_vec(),
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test = |condition: syn::Ident| condition == "test";
    attributes
        .iter()
        .any(|it| it.path().is_ident("cfg") && it.parse_args().is_ok_and(is_test))
}

impl Names {
    /// `None` for a path into another crate.
    fn resolve(&self, path: &[String]) -> Option<ModulePath> {
        let ups = path.iter().take_while(|part| *part == "super").count();
        match path.first()?.as_str() {
            "crate" => Some(path[1..].to_vec()),
            "self" => Some([&self.module, &path[1..]].concat()),
            "super" => Some([&self.module[..self.module.len() - ups], &path[ups..]].concat()),
            first if self.children.contains(first) && path.len() > 1 => {
                Some([&self.module, path].concat())
            }
            _ => None,
        }
    }
}

impl<'ast> Visit<'ast> for Names {
    fn visit_item_mod(&mut self, module: &'ast ItemMod) {
        if !is_for_tests(&module.attrs) {
            visit::visit_item_mod(self, module);
        }
    }

    /// `pub(super)` holds a path, but imports nothing.
    fn visit_visibility(&mut self, _: &'ast Visibility) {}

    fn visit_item_use(&mut self, import: &'ast ItemUse) {
        for path in leaves(&import.tree, &[]) {
            let Some(resolved) = self.resolve(&path) else {
                continue;
            };
            let is_reexport = !matches!(import.vis, Visibility::Inherited);
            match path.last().filter(|_| is_reexport) {
                Some(name) => drop(self.reexported.insert(name.clone(), resolved)),
                // Handed on to its children, perhaps, which then import it from its home.
                None => {
                    self.reexported.extend(
                        path.last()
                            .filter(|name| !self.children.contains(*name))
                            .map(|name| (name.clone(), resolved.clone())),
                    );
                    self.used.push(resolved);
                }
            }
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let parts: Vec<_> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        if parts.len() > 1 {
            self.used.extend(self.resolve(&parts));
        }
        visit::visit_path(self, path);
    }
}

fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<Vec<String>> {
    let with = |name: &syn::Ident| {
        let is_module_itself = name == "self" && !prefix.is_empty();
        prefix
            .iter()
            .cloned()
            .chain((!is_module_itself).then(|| name.to_string()))
            .collect::<Vec<_>>()
    };
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![with(&name.ident)],
        UseTree::Rename(rename) => vec![with(&rename.ident)],
        UseTree::Glob(_) => vec![prefix.to_vec()],
        UseTree::Group(group) => group
            .items
            .iter()
            .flat_map(|item| leaves(item, prefix))
            .collect(),
    }
}
