//! What all GraphQL services have in common: documents, and lists that come in pages.

use serde::Deserialize;

/// A document with one operation, so that a server which lacks a field fails only what needs that field.
#[derive(Debug, Clone, Copy)]
pub struct Query {
    pub name: &'static str,
    pub document: &'static str,
}

/// As a [`Query`], but only a client that may write takes it.
#[derive(Debug, Clone, Copy)]
pub struct Mutation {
    pub name: &'static str,
    pub document: &'static str,
}

/// One page of a list.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection<T> {
    page_info: Option<PageInfo>,
    nodes: Option<Vec<Option<T>>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Connection<T> {
    /// The cursor of the next page, if there is one.
    pub fn next(&self) -> Option<&str> {
        self.page_info
            .as_ref()
            .filter(|page| page.has_next_page)?
            .end_cursor
            .as_deref()
    }

    /// Whether no entry was lost to an error.
    pub fn is_whole(&self) -> bool {
        self.nodes
            .as_ref()
            .is_some_and(|nodes| nodes.iter().all(Option::is_some))
    }

    pub fn into_nodes(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten().flatten()
    }
}
