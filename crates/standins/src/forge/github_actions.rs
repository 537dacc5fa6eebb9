//! GitHub's REST API for the logs of Actions. A request's head has one run, whose id is the request's number.

use serde_json::{Value, json};

use super::pull::Outcome;
use super::repository::Repository;
use crate::http::{Answer, Request};

/// Stands for the other host that logs are fetched from.
pub(crate) const STORAGE: &str = "/storage/";

pub(crate) fn answer(repository: &Repository, request: &Request) -> Option<Answer> {
    if let Some(job) = request.path.strip_prefix(STORAGE) {
        let log = repository.log(job)?;
        return Some(if request.authorization.is_some() {
            Answer::error(400, "No token is taken here")
        } else {
            Answer::ok(log)
        });
    }
    let path = request
        .path
        .strip_prefix(&format!("/api/v3/repos/{}/actions/", repository.path))?;
    Some(match path.split('/').collect::<Vec<_>>()[..] {
        ["runs"] => {
            let pulls = repository
                .pulls
                .iter()
                .filter(|pull| request.query.get("head_sha") == Some(&pull.head));
            let runs =
                pulls.filter_map(|pull| Some(run(pull.number, "CI", repository.outcome(pull)?)));
            Answer::ok(json!({ "workflow_runs": Vec::from_iter(runs) }))
        }
        ["runs", number, "jobs"] => {
            let jobs = repository.jobs(repository.find(number.parse().ok()?)?);
            Answer::ok(
                json!({ "jobs": Vec::from_iter(jobs.map(|(id, check)| run(id, &check.name, check.outcome))) }),
            )
        }
        ["jobs", job, "logs"] => Answer {
            status: 302,
            headers: vec![("location", format!("{STORAGE}{job}"))],
            body: json!(""),
        },
        _ => return None,
    })
}

fn run(id: u64, name: &str, outcome: Outcome) -> Value {
    let conclusion = match outcome {
        Outcome::Passed => Some("success"),
        Outcome::Running => None,
        Outcome::Failed => Some("failure"),
    };
    json!({ "id": id, "name": name, "conclusion": conclusion })
}
