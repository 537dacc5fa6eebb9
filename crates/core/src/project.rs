use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Key, ProjectKey};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub key: ProjectKey,
    pub origin: Origin,
    /// What a mirror is a copy of.
    #[serde(default)]
    pub source: Option<SourceName>,
    /// The address at which people browse its source, with no trailing slash.
    pub site: Option<String>,
    /// An issue's address is this followed by its number. With none, it follows from the site and the key.
    #[serde(default)]
    pub issue_address: Option<String>,
    /// The zone that its source gives, which is the calendar's default.
    pub time_zone: Option<String>,
    /// It has no sprints at its source.
    pub kanban: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// We own its items.
    Local,
    /// We own its items, but they came from a CSV export, which holds no history.
    Export,
    /// A copy of a project at its source, changed only by sync.
    Mirror,
}

/// What people call the tracker that a mirror is read from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct SourceName(pub String);

/// Where a person can open the items that a text names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Addresses {
    /// An item's address is this followed by its key, unless its project is in `issue_addresses`.
    pub item_url_prefix: Option<String>,
    /// For each of these projects, an item's address is this followed by its number.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub issue_addresses: BTreeMap<ProjectKey, String>,
}

impl Project {
    pub fn new(key: ProjectKey, origin: Origin) -> Self {
        Self {
            key,
            origin,
            source: None,
            site: None,
            issue_address: None,
            time_zone: None,
            kanban: false,
        }
    }

    /// Where a person can open one of its items.
    pub fn url_of(&self, key: &Key) -> Option<String> {
        Some(format!("{}{}", self.before_number()?, key.number()))
    }

    /// Where a person can open the project.
    pub fn url(&self) -> Option<String> {
        // What is left without an issue's own part is the page of its list.
        Some(
            self.before_number()?
                .trim_end_matches(['-', '/'])
                .to_owned(),
        )
    }

    /// Whether its source is one that reads a project only if a section of the settings says where that is.
    pub fn needs_a_section(&self) -> bool {
        // Only there does an address not follow from a key.
        self.issue_address.is_some()
    }

    /// For a sentence about where its items come from.
    pub fn source_words(&self) -> &str {
        self.source.as_ref().map_or("its source", |name| &name.0)
    }

    fn before_number(&self) -> Option<String> {
        let by_site = || Some(format!("{}{}-", self.before_key()?, self.key));
        self.issue_address.clone().or_else(by_site)
    }

    /// Where any key of the site leads to its item.
    fn before_key(&self) -> Option<String> {
        let site = self.site.as_ref().filter(|_| self.issue_address.is_none());
        site.map(|site| format!("{site}/browse/"))
    }
}

impl Addresses {
    /// A key of none of the `projects` is looked for at the site of `home`.
    pub fn new<'a>(home: &Project, projects: impl IntoIterator<Item = &'a Project>) -> Self {
        let item_url_prefix = home.before_key();
        let elsewhere = projects
            .into_iter()
            .filter(|project| item_url_prefix.is_none() || project.before_key() != item_url_prefix);
        let address = |project: &Project| Some((project.key.clone(), project.before_number()?));
        Self {
            issue_addresses: elsewhere.filter_map(address).collect(),
            item_url_prefix,
        }
    }

    pub fn url_of(&self, key: &Key) -> Option<String> {
        match self.issue_addresses.get(&key.project()) {
            Some(address) => Some(format!("{address}{}", key.number())),
            None => Some(format!("{}{key}", self.item_url_prefix.as_ref()?)),
        }
    }
}

impl fmt::Display for SourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(key: &str, site: &str, issue_address: Option<&str>) -> Project {
        Project {
            site: Some(site.to_owned()),
            issue_address: issue_address.map(str::to_owned),
            ..Project::new(key.parse().unwrap(), Origin::Mirror)
        }
    }

    #[test]
    fn each_key_leads_to_its_own_source() {
        let all = [
            project("PAY", "https://one.example", None),
            project("OPS", "https://two.example", None),
            project(
                "WEB",
                "https://forge.example",
                Some("https://forge.example/web/issues/"),
            ),
        ];
        for home in &all {
            let addresses = Addresses::new(home, &all);
            let url = |key: &str| addresses.url_of(&key.parse().unwrap());
            assert_eq!(url("PAY-1").unwrap(), "https://one.example/browse/PAY-1");
            assert_eq!(url("OPS-2").unwrap(), "https://two.example/browse/OPS-2");
            assert_eq!(url("WEB-3").unwrap(), "https://forge.example/web/issues/3");
            assert_eq!(url("FAR-4").is_some(), home.issue_address.is_none());
        }
    }
}
