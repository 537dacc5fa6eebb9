//! "Sync now".

use axum::body::Body;
use scrumline_api::Tool;
use scrumline_api::sync::SyncProject;
use scrumline_core::{Error, ProjectKey};

use super::forms::{self, Reach};
use super::visit::{Breadth, Visit};
use crate::http::problem::Answer;
use crate::http::{api, body};

/// It is no form to `/do/`, which can name only a project that is stored, and takes a partial failure for a success.
pub(super) async fn now(mut visit: Visit, form: Body) -> Answer {
    api::permitted(&visit.who, SyncProject::NAME)?;
    let form = body::read(form, body::LARGEST).await?;
    let only = url::form_urlencoded::parse(&form).find(|(name, _)| name == "only");
    if let Some((_, project)) = only {
        visit.who.project = Some(project.parse::<ProjectKey>()?);
        visit.breadth = Breadth::Project;
    } else if visit.query::<Reach>()?.all_teams {
        visit.breadth = Breadth::AllTeams;
    }
    let synced = visit.call(SyncProject {}).await?;
    if let Some(failure) = synced.failures.first() {
        let message = format!(
            "{} could not be synced: {}",
            failure.project, failure.error.message
        );
        return Err(Error {
            message,
            ..failure.error.clone()
        }
        .into());
    }
    Ok(forms::done(&visit, synced))
}
