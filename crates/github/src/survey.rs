//! Reading what is not an issue: the repository, its milestones and the board's fields.

use scrumline_core::{Code, Error, Result};
use scrumline_forge::{Cause, Failure, RepositoryPath};
use scrumline_source::Release;
use serde_json::{Value, json};
use url::Url;

use crate::client::{Client, error, parse, part_of};
use crate::documents::{BOARD, MILESTONES, Part, Parts, REPOSITORY};
use crate::layout::Layout;
use crate::settings::{BoardName, Mirrored};
use crate::wire::{Issue, Milestone, Repository};

pub(crate) struct SignedIn {
    /// The token's account.
    pub login: String,
    pub repository: Repository,
    /// Like `https://github.com`.
    pub site: String,
    /// What comes before an issue's number in its address, if the repository gives its own.
    pub issue_address: Option<String>,
}

pub(crate) fn variables_for(path: &RepositoryPath) -> Value {
    let (owner, name) = path.owner_and_name();
    json!({ "owner": owner, "name": name })
}

pub(crate) fn sign_in(client: &Client, path: &RepositoryPath) -> Result<SignedIn> {
    let ask = |without: Parts| {
        client
            .ask(REPOSITORY, &without, &variables_for(path))
            .map_err(error)
    };
    let mut answer = ask(Parts::new())?;
    if answer
        .errors
        .iter()
        .any(|it| part_of(it) == Some(Part::Address))
    {
        answer = ask(Parts::from([Part::Address]))?;
    }
    let lacking = |_| error(client.graphql.failure(&answer.errors));
    let repository: Repository = parse(&answer.data["repository"]).map_err(lacking)?;
    let address = repository.url.as_deref().and_then(web_address);
    Ok(SignedIn {
        login: answer.data["viewer"]["login"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
        site: address.as_ref().map_or_else(
            || client.site.clone(),
            |it| it.origin().ascii_serialization(),
        ),
        issue_address: address.map(|it| format!("{}/issues/", it.as_str().trim_end_matches('/'))),
        repository,
    })
}

/// What comes before the number in the address of this issue, and so of the others.
pub(crate) fn issue_address(issue: &Issue) -> Option<String> {
    let address = web_address(issue.url.as_deref()?)?;
    let beginning = address.as_str().strip_suffix(&issue.number.to_string())?;
    Some(beginning.to_owned())
}

fn web_address(text: &str) -> Option<Url> {
    let address = Url::parse(text).ok()?;
    matches!(address.scheme(), "http" | "https").then_some(address)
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
    listing
        .entries
        .iter()
        .map(|it| parse::<Milestone>(it).map(|it| it.release()))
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
