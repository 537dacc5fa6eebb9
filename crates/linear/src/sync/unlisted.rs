//! The labels and projects that the workspace's lists lack. Each is asked of one issue that has it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::background::Directory;
use crate::client::Client;
use crate::failure::Failure;
use crate::operations::{LABELS_OF, PROJECT_OF};
use crate::optional::Optional;
use crate::wire::{Glance, InProject, Named, OfIssue, Project};

/// By id. It is stored, since not every sync sees an issue that has them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Unlisted {
    pub labels: BTreeMap<String, String>,
    pub projects: BTreeMap<String, Project>,
}

impl Unlisted {
    pub fn update<'a>(
        &mut self,
        client: &Client,
        directory: &Directory,
        glances: impl Iterator<Item = &'a Glance>,
    ) -> Result<(), Failure> {
        let mut labels = BTreeSet::from_iter(directory.labels.iter().map(|it| it.id.clone()));
        let mut projects = BTreeSet::from_iter(directory.projects.iter().map(|it| &it.id));
        self.labels.retain(|id, _| !labels.contains(id));
        self.projects.retain(|id, _| !projects.contains(id));
        for glance in glances.filter(|it| !it.is_trashed()) {
            if glance.label_ids.iter().any(|id| !labels.contains(id)) {
                labels.extend(glance.label_ids.iter().cloned());
                let own = client.all::<Named>(LABELS_OF, json!({ "issue": glance.id }));
                let own = client
                    .unless_denied(Optional::Labels, own)?
                    .unwrap_or_default();
                // Where others are listed, one that nothing names has been deleted.
                if own.is_empty() && directory.labels.is_empty() {
                    client.note_lack(Optional::Labels);
                }
                self.labels
                    .extend(own.into_iter().map(|it| (it.id, it.name)));
            }
            if glance
                .project
                .as_ref()
                .is_some_and(|it| projects.insert(&it.id))
            {
                let variables = json!({ "issue": glance.id });
                let answer = client.query::<OfIssue<InProject>>(PROJECT_OF, &variables);
                let answer = client.unless_denied(Optional::Releases, answer)?;
                match answer.and_then(|it| it.issue.project) {
                    Some(project) => _ = self.projects.insert(project.id.clone(), project),
                    None => client.note_lack(Optional::Releases),
                }
            }
        }
        Ok(())
    }
}
