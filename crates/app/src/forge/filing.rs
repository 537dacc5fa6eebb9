//! Storing a pull request: who its accounts are, which items it belongs to, and which of its words may be kept.

use std::collections::{BTreeMap, BTreeSet};

use scrumline_core::prose::WITHHELD;
use scrumline_core::pull_request::{Account, AccountKind, PullRequest};
use scrumline_core::{Item, Key, Origin, Project, ProjectKey, Relation, Result, Visibility, text};
use scrumline_forge::Forge;
use scrumline_store::{Reader, items, projects, pull_requests};

use crate::backlog::{Editor, input};
use crate::settings::Settings;

/// What filing a request touched.
#[derive(Default)]
pub(super) struct Filed {
    /// The items that it names.
    pub linked: Vec<Key>,
    /// Those that it named before, and names no longer.
    pub unlinked: Vec<Key>,
}

pub(super) struct Filer<'a> {
    editor: &'a Editor<'a>,
    forge: Forge,
    projects: Vec<Project>,
    prefixes: Vec<ProjectKey>,
    kinds: BTreeMap<String, AccountKind>,
}

impl<'a> Filer<'a> {
    pub fn new(editor: &'a Editor<'a>, forge: Forge) -> Result<Self> {
        let projects = projects::all(editor.tx)?;
        let prefixes = projects.iter().map(|project| project.key.clone()).collect();
        Ok(Self {
            editor,
            forge,
            projects,
            prefixes,
            kinds: editor.workspace.settings.account_kinds(forge),
        })
    }

    /// `known` is what the store holds of it.
    pub fn file(&self, known: Option<&PullRequest>, mut request: PullRequest) -> Result<Filed> {
        let tx = self.editor.tx;
        request.url = input::web_address(&request.url)?;
        for account in request.trail.accounts_mut() {
            identify(
                account,
                self.forge,
                &self.editor.workspace.settings,
                &self.kinds,
            );
        }
        let named = request.keys(&self.prefixes);
        let mut filed = Filed::default();
        let mut mark = None;
        for key in &named {
            match items::get(tx, key)? {
                Some(item) => {
                    mark = is_restricted(tx, &item)?.then_some(WITHHELD).or(mark);
                    filed.linked.push(key.clone());
                }
                // A mirror may hold only part of its project, and the rest may be restricted.
                None if self.is_mirrored(key) => mark = mark.or(Some("")),
                None => continue,
            }
            pull_requests::link(tx, &request.id, key)?;
        }
        let before = known.map_or_else(BTreeSet::new, |known| known.keys(&self.prefixes));
        for key in before.difference(&named) {
            pull_requests::unlink(tx, &request.id, key)?;
            filed
                .unlinked
                .extend(items::get(tx, key)?.map(|item| item.key));
        }
        if let Some(mark) = mark {
            request.keep_only_keys(&self.prefixes, mark);
        }
        if known != Some(&request) {
            pull_requests::put(tx, &request)?;
        }
        Ok(filed)
    }

    pub fn is_mirrored(&self, key: &Key) -> bool {
        self.projects
            .iter()
            .any(|project| key.is_in(&project.key) && project.origin == Origin::Mirror)
    }
}

/// An item that was adopted has its issue's title.
fn is_restricted(tx: &Reader, item: &Item) -> Result<bool> {
    let adopted = item
        .links
        .iter()
        .find(|link| link.relation == Relation::adopts());
    let issue = adopted
        .map(|link| items::get(tx, &link.key))
        .transpose()?
        .flatten();
    Ok([item]
        .into_iter()
        .chain(&issue)
        .any(|it| it.visibility != Visibility::Visible))
}

/// The settings know better than the forge does.
fn identify(
    account: &mut Account,
    forge: Forge,
    settings: &Settings,
    kinds: &BTreeMap<String, AccountKind>,
) {
    if account.kind == AccountKind::Team {
        return;
    }
    let is_it = |login: &String| {
        text::same_name(
            login
                .trim()
                .trim_start_matches('@')
                .trim_end_matches("[bot]"),
            &account.login,
        )
    };
    let person = settings.people.iter().find(|(_, person)| match forge {
        Forge::GitHub => person.github.as_ref().is_some_and(is_it),
        Forge::GitLab => person.gitlab.as_ref().is_some_and(is_it),
    });
    account.kind = *kinds
        .get(&account.login.to_lowercase())
        .unwrap_or(&account.kind);
    account.known_as = person.map(|(name, person)| person.actor(name));
}
