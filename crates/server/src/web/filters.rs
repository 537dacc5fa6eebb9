//! What a board or a list shows: an item query and a grouping, which live in the address.

use scrumline_api::backlog::{Board, GetBoard, ItemChoices, Layout, ListChoices};
use scrumline_core::item_query::{Grouping, KeySet};
use scrumline_core::{ItemQuery, Result, Stage};
use serde::Deserialize;

use super::visit::Visit;

/// The page of the visitor's own work.
pub(super) const MINE: &str = "/mine";

#[derive(Clone)]
pub(super) struct Listing {
    pub layout: Layout,
    pub query: ItemQuery,
    pub group: Option<Grouping>,
    /// Cards or, with a grouping, groups.
    pub skip: usize,
    /// A heading, from the figure that led here.
    pub title: Option<String>,
    /// What the visitor has just added, which is shown whether or not it belongs here.
    pub added: Option<KeySet>,
}

/// The parameters that are no part of the query.
#[derive(Deserialize)]
struct Beside {
    group: Option<Grouping>,
    #[serde(default)]
    skip: usize,
    title: Option<String>,
    added: Option<KeySet>,
}

impl Listing {
    pub fn in_address(visit: &Visit, layout: Layout) -> Result<Self> {
        let Beside {
            group,
            skip,
            title,
            added,
        } = visit.query()?;
        let is_paged = group.is_some() || layout == Layout::List;
        Ok(Self {
            layout,
            query: visit.query()?,
            group,
            skip: if is_paged { skip } else { 0 },
            title,
            added,
        })
    }

    /// Its lanes, and what its menus offer.
    pub async fn read(&self, visit: &Visit) -> Result<(Board, ItemChoices)> {
        tokio::try_join!(visit.call(self.request()), visit.call(ListChoices {}))
    }

    fn request(&self) -> GetBoard {
        GetBoard {
            layout: self.layout,
            query: self.query.clone(),
            group: self.group,
            skip: self.skip,
        }
    }

    /// Those of its first page.
    pub fn parameters(&self) -> Vec<(String, String)> {
        let mut all = parameters(&self.query);
        all.extend(
            self.group
                .map(|group| ("group".to_owned(), group.as_str().to_owned())),
        );
        all.extend(self.title.clone().map(|title| ("title".to_owned(), title)));
        all
    }

    /// This page, from another card or group on.
    pub fn href_from(&self, visit: &Visit, skip: usize) -> String {
        let mut all = self.parameters();
        all.push(("skip".to_owned(), skip.to_string()));
        href_of(visit, visit.uri.path(), &all)
    }
}

/// The page that has this layout.
pub(super) fn path_of(layout: Layout) -> &'static str {
    match layout {
        Layout::States => "/board",
        Layout::Sprints => "/backlog",
        Layout::List => "/items",
    }
}

pub(super) fn parameters(query: &ItemQuery) -> Vec<(String, String)> {
    let encoded = serde_urlencoded::to_string(query).expect("a query has only plain values");
    url::form_urlencoded::parse(encoded.as_bytes())
        .into_owned()
        .collect()
}

pub(super) fn href(visit: &Visit, path: &str, query: &ItemQuery) -> String {
    href_of(visit, path, &parameters(query))
}

pub(super) fn href_of(visit: &Visit, path: &str, parameters: &[(String, String)]) -> String {
    let pairs = parameters
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()));
    visit.href(path, &Vec::from_iter(pairs))
}

/// Whether anything but the sprint narrows the view.
pub(super) fn narrows(query: &ItemQuery) -> bool {
    *query != cleared(query)
}

pub(super) fn cleared(query: &ItemQuery) -> ItemQuery {
    ItemQuery {
        sprint: query.sprint.clone(),
        sort: query.sort,
        ..ItemQuery::default()
    }
}

/// As in an address, and as in a heading.
pub(super) fn progress_names(progress: Stage) -> (&'static str, &'static str) {
    match progress {
        Stage::Proposed => ("proposed", "Not started"),
        Stage::InProgress => ("in_progress", "In progress"),
        Stage::Done => ("done", "Done"),
        Stage::Removed => ("removed", "Removed"),
    }
}
