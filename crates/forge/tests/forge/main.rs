mod landing;
mod reading;
mod recordings;

use jiff::{SignedDuration, Timestamp};
use scrumline_forge::{Access, Forge, RepositoryPath};
use scrumline_standins::forge::{Forge as StandIn, Kind};

const KINDS: [Kind; 2] = [Kind::GitHub, Kind::GitLab];
const PATH: &str = "acme/web";

fn hour(hours: i64) -> Timestamp {
    "2027-01-04T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

fn path() -> RepositoryPath {
    PATH.parse().unwrap()
}

fn access(stand_in: &StandIn) -> Access {
    access_with(&stand_in.env())
}

fn access_with(variables: &[(&str, String)]) -> Access {
    let forge = if variables[0].0.starts_with("GITHUB") {
        Forge::GitHub
    } else {
        Forge::GitLab
    };
    Access::from_variables(forge, |name| {
        variables
            .iter()
            .find(|it| it.0 == name)
            .map(|it| it.1.as_str())
    })
    .unwrap()
}
