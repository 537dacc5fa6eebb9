//! Everything about a project that is not an issue, found without asking the user.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use scrumline_core::{SprintId, State};
use scrumline_source::Release;
use serde::{Deserialize, Serialize};

use crate::convert::{self, Converter, Estimate, Rules};
use crate::failure::optional;
use crate::fields::CustomFields;
use crate::parallel::join;
use crate::{Client, Failure, wire};

pub struct Survey {
    pub releases: Vec<Release>,
    pub landmarks: Landmarks,
    /// Every board whose filter mentions the project, if they were asked for.
    pub(crate) boards: Option<Vec<wire::Board>>,
    /// What JQL may call the project.
    pub(crate) project_names: Vec<String>,
    /// The project's, by id.
    project_statuses: BTreeMap<String, State>,
    is_team_managed: bool,
    is_service_desk: bool,
}

/// What is the same for every project of a site. A survey asks only for what is lacking here.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Landmarks {
    /// Not kept, since a field that was added should count at once.
    #[serde(skip)]
    fields: Option<Arc<Vec<wire::Field>>>,
    /// By id. History names statuses that the project no longer uses.
    site_statuses: Option<BTreeMap<String, State>>,
}

/// Where a survey gets the project's boards from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BoardList {
    Ask,
    /// They are taken to be those that are known.
    Remembered,
}

impl Client {
    pub fn survey(&self, known: &Landmarks, boards: BoardList) -> Result<Survey, Failure> {
        let (project, fields, statuses, site_statuses, boards) = thread::scope(|scope| {
            let project = scope.spawn(|| self.project());
            let fields = scope.spawn(|| match &known.fields {
                Some(fields) => Ok(Arc::clone(fields)),
                None => self.get::<Vec<wire::Field>>("field", &[]).map(Arc::new),
            });
            let statuses = scope.spawn(|| self.project_statuses());
            let site_statuses = scope.spawn(|| match &known.site_statuses {
                Some(statuses) => Ok(statuses.clone()),
                None => self.get("status", &[]).map(by_id),
            });
            let boards = (boards == BoardList::Ask)
                .then(|| self.boards())
                .transpose();
            (
                join(project),
                join(fields),
                join(statuses),
                join(site_statuses),
                boards,
            )
        });
        // A wrong project key makes several of these fail, and this one says why.
        let project = project?;
        let fields = fields?;
        let (project_statuses, site_statuses) = match (optional(statuses)?, site_statuses) {
            (Some(statuses), site_statuses) => (statuses, optional(site_statuses)?),
            (None, site_statuses) => (BTreeMap::new(), Some(site_statuses?)),
        };
        let has_sprint_field = !CustomFields::find(&fields, &[], false, &self.settings)?
            .sprint
            .is_empty();
        let boards = match boards {
            // A site without Jira Software has no boards to ask about.
            Err(failure) if failure.has_status(&[404]) && !has_sprint_field => Some(Vec::new()),
            other => other?,
        };
        Ok(Survey {
            releases: project.versions.into_iter().map(release).collect(),
            landmarks: Landmarks {
                fields: Some(fields),
                site_statuses,
            },
            boards,
            project_names: [Some(project.key), project.name, project.id]
                .into_iter()
                .flatten()
                .collect(),
            project_statuses,
            is_team_managed: project.simplified.unwrap_or(false),
            is_service_desk: project.project_type_key.as_deref() == Some("service_desk"),
        })
    }

    /// `estimates` are those of the project's teams, and `sprints` the ones that they work in.
    pub fn converter(
        &self,
        survey: &Survey,
        estimates: Vec<Estimate>,
        sprints: &[SprintId],
    ) -> Result<Converter, Failure> {
        let all = survey
            .landmarks
            .fields
            .as_deref()
            .map_or(&[][..], Vec::as_slice);
        let estimation = Vec::from_iter(estimates.iter().map(|estimate| estimate.field.clone()));
        let fields = CustomFields::find(all, &estimation, survey.is_team_managed, &self.settings)?;
        if fields.sprint.is_empty() && !sprints.is_empty() {
            return Err(Failure::NoSprintField);
        }
        let account = self.account.me.id().unwrap_or_default();
        let statuses = survey.project_statuses.clone();
        let mut rules = Rules::new(
            self.project.clone(),
            account,
            fields,
            statuses,
            &self.settings,
        );
        if !self.is_cloud() && survey.is_service_desk {
            rules = rules.with_unmarked_notes();
        }
        Ok(
            Converter::new(rules, &survey.statuses(), sprints.iter().copied())
                .with_estimates(estimates),
        )
    }

    fn boards(&self) -> Result<Vec<wire::Board>, Failure> {
        let query = [("projectKeyOrId", self.project.as_str())];
        self.account
            .agile_list("board", &query, |board: &wire::Board| board.id)
    }

    /// A search in a project that does not exist finds nothing and reports no error.
    fn project(&self) -> Result<wire::Project, Failure> {
        match self.get::<wire::Project>(&format!("project/{}", self.project), &[]) {
            Err(failure) if failure.has_status(&[403, 404]) => {
                Err(Failure::UnknownProject(self.project.clone()))
            }
            Ok(project) if !project.key.eq_ignore_ascii_case(self.project.as_str()) => {
                Err(Failure::RenamedProject {
                    old: self.project.clone(),
                    new: project.key,
                })
            }
            other => other,
        }
    }

    fn project_statuses(&self) -> Result<BTreeMap<String, State>, Failure> {
        let types: Vec<wire::TypeStatuses> =
            self.get(&format!("project/{}/statuses", self.project), &[])?;
        Ok(by_id(
            types.into_iter().flat_map(|kind| kind.statuses).collect(),
        ))
    }
}

impl Survey {
    /// All that are known, by id.
    pub(crate) fn statuses(&self) -> BTreeMap<String, State> {
        let mut statuses = self.landmarks.site_statuses.clone().unwrap_or_default();
        statuses.extend(self.project_statuses.clone());
        statuses
    }
}

fn by_id(statuses: Vec<wire::Status>) -> BTreeMap<String, State> {
    statuses
        .into_iter()
        .filter_map(|status| Some((status.id.clone()?, convert::declared_state(&status)?)))
        .collect()
}

fn release(version: wire::Version) -> Release {
    let date = version.release_date.and_then(|date| date.parse().ok());
    Release {
        name: version.name,
        date,
        released: version.released.unwrap_or(false),
    }
}
