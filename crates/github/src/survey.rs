//! Reading what is not an issue: the repository, its milestones and the board's fields.

use jiff::tz::TimeZone;
use scrumline_core::{Code, Error, Result};
use scrumline_forge::{Cause, Failure, RepositoryPath};
use scrumline_source::Release;
use serde_json::{Value, json};

use crate::client::{Client, error, parse};
use crate::documents::{BOARD, MILESTONES, Parts, REPOSITORY};
use crate::layout::Layout;
use crate::settings::{BoardName, Mirrored};
use crate::wire::{Milestone, Openness, Repository};

pub(crate) struct SignedIn {
    /// The token's account.
    pub login: String,
    pub repository: Repository,
    /// Like `https://github.com`.
    pub site: String,
}

pub(crate) fn variables_for(path: &RepositoryPath) -> Value {
    let (owner, name) = path.owner_and_name();
    json!({ "owner": owner, "name": name })
}

pub(crate) fn sign_in(client: &Client, path: &RepositoryPath) -> Result<SignedIn> {
    let answer = client
        .ask(REPOSITORY, &Parts::new(), &variables_for(path))
        .map_err(error)?;
    let lacking = |_| error(client.graphql.failure(&answer.errors));
    let repository: Repository = parse(&answer.data["repository"]).map_err(lacking)?;
    let address = url::Url::parse(&repository.url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let address = address.ok_or_else(|| {
        Error::failed(
            Code::ForgeUnreadable,
            format!("GitHub gives {path} a link that is no web address"),
        )
        .hint("Ask whoever runs it to check its own address")
    })?;
    Ok(SignedIn {
        login: answer.data["viewer"]["login"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        site: address.origin().ascii_serialization(),
        repository: Repository {
            url: address.as_str().trim_end_matches('/').to_owned(),
            ..repository
        },
    })
}

/// `None` if GitHub would not give them all.
pub(crate) fn releases(
    client: &Client,
    path: &RepositoryPath,
) -> Result<Option<Vec<Release>>, Failure> {
    let listing = match client.list(
        MILESTONES,
        variables_for(path),
        "/repository/milestones",
        |_| true,
    ) {
        Ok(listing) if !listing.has_holes => listing,
        Err(failure) if !failure.is_lack() => return Err(failure),
        _ => return Ok(None),
    };
    let release = |milestone: Milestone| Release {
        name: milestone.title,
        // GitHub keeps a date as some hour of that day in UTC.
        date: milestone
            .due_on
            .map(|time| TimeZone::UTC.to_datetime(time).date()),
        released: milestone.state == Openness::Closed,
    };
    listing
        .entries
        .iter()
        .map(|it| parse(it).map(release))
        .collect::<Result<_, _>>()
        .map(Some)
}

/// `None` for a repository alone.
pub(crate) fn layout_of(client: &Client, settings: &Mirrored) -> Result<Option<Layout>> {
    settings
        .board
        .as_ref()
        .map(|board| layout(client, board, settings))
        .transpose()
}

fn layout(client: &Client, board: &BoardName, settings: &Mirrored) -> Result<Layout> {
    let variables = json!({ "owner": board.owner, "number": board.number });
    let listing = client.list(
        BOARD,
        variables,
        "/repositoryOwner/projectV2/fields",
        |_| true,
    );
    let listing = listing.map_err(|failure| match failure.cause {
        // An owner that does not exist is null, with no error.
        Cause::NotFound(_) | Cause::Unreadable(_) => not_found(board),
        _ => error(failure),
    })?;
    if listing.has_holes || listing.has_errors {
        let message = format!("GitHub would not give all fields of the Project {board}");
        return Err(Error::failed(Code::ForgeUnreadable, message).hint("Try again later"));
    }
    let fields = listing
        .entries
        .iter()
        .map(parse)
        .collect::<Result<_, _>>()
        .map_err(error)?;
    let id = parse(&listing.owner["id"]).map_err(error)?;
    let title = parse(&listing.owner["title"]).map_err(error)?;
    Layout::of(id, title, fields, settings)
}

fn not_found(board: &BoardName) -> Error {
    Error::failed(
        Code::UnknownBoard,
        format!("GitHub did not find the Project {board}"),
    )
    .hint(
        "Check `github_project` in scrumline.toml, and that GITHUB_TOKEN may read Projects. \
         A user's own Project needs a classic token with read:project",
    )
}
