//! Finds each field of a document. Those of pull requests are left to the forge's stand-in.

use serde_json::{Value, json};

use super::objects::{
    PROJECT_ID, forbidden, handle, issue_handle, not_found, page_of, place_in, who,
};
use super::site::Site;
use super::{issues, mutations, project};
use crate::forge::{self, ME};
use crate::graphql::{FieldError, connection, execute, failing_entry};
use crate::http::Request;

/// Of the fields that can err here, those that the schema says are never null. Their object is null instead.
const NEVER_NULL: [&str; 10] = [
    "assignees",
    "authorAssociation",
    "blockedBy",
    "blocking",
    "body",
    "fieldValues",
    "issueDependenciesSummary",
    "subIssues",
    "subIssuesSummary",
    "timelineItems",
];

struct Resolver<'a> {
    site: &'a mut Site,
    is_write: bool,
    /// The repository that was last named, by its path or in an id.
    repository: usize,
}

pub(super) fn answer(site: &mut Site, request: &Request) -> Value {
    let document = request.body["query"].as_str().unwrap_or_default();
    let mut resolver = Resolver {
        site,
        is_write: request.is_write(),
        repository: 0,
    };
    let mut answer = execute(
        document,
        &request.body["variables"],
        |object, field, arguments| resolver.field(object, field, arguments),
    );
    for error in answer["errors"].as_array().cloned().unwrap_or_default() {
        let steps = error["path"].as_array().into_iter().flatten();
        let steps = Vec::from_iter(steps.map(|step| {
            step.as_str()
                .map_or_else(|| step.to_string(), str::to_owned)
        }));
        if let Some((field, owner)) = steps.split_last()
            && NEVER_NULL.contains(&field.as_str())
            && let Some(owner) = answer.pointer_mut(&format!("/data/{}", owner.join("/")))
        {
            *owner = Value::Null;
        }
    }
    answer
}

impl Resolver<'_> {
    fn field(
        &mut self,
        object: &Value,
        field: &str,
        arguments: &Value,
    ) -> Result<Value, FieldError> {
        if self.errs(object, field) {
            return Err(forbidden());
        }
        if object.is_null() {
            return if self.is_write {
                self.mutate(field, arguments)
            } else {
                self.root(field, arguments)
            };
        }
        let type_name = object["__typename"].as_str().unwrap_or_default();
        if self
            .site
            .empty
            .contains(format!("{type_name}.{field}").as_str())
        {
            return match arguments.get("first") {
                Some(_) => connection(&[], arguments),
                None => Ok(Value::Null),
            };
        }
        let site = &*self.site;
        let repository = self.repository;
        let place = object["__place"].as_u64().unwrap_or_default() as usize;
        match (
            object["__typename"].as_str().unwrap_or_default(),
            field,
            &site.project,
        ) {
            (_, "__typename", _) => Ok(object[field].clone()),
            ("Issue", _, _) => issues::field(site, place, field, arguments),
            ("ProjectV2", _, Some(board)) => project::field(site, board, field, arguments),
            ("ProjectV2Item", _, Some(board)) => {
                project::card_field(site, board, place, field, arguments)
            }
            (_, "projectV2", Some(board)) if arguments["number"] == board.number => {
                Ok(handle("ProjectV2", 0))
            }
            (_, "projectV2", _) => Err(not_found(format!(
                "a ProjectV2 with the number {}",
                arguments["number"]
            ))),
            ("Repository", "issues", _) => issues::of_repository(site, repository, arguments),
            ("Repository", "milestones", _) => issues::milestones(site, arguments),
            ("Repository", "url", _) => Ok(json!(format!(
                "https://github.example/{}",
                site.repositories[repository].path
            ))),
            ("Repository", "databaseId", _) => Ok(json!(repository + 1)),
            ("Repository" | "PullRequest", "id", _) => Ok(json!(format!(
                "{}@{repository}",
                object["id"].as_str().unwrap_or_default()
            ))),
            ("PullRequest", "closingIssuesReferences", _) => {
                let pulls = site.repositories[repository]
                    .pulls
                    .iter()
                    .filter(|pull| object["number"] == pull.number);
                page_of(
                    &Vec::from_iter(pulls.flat_map(|pull| site.closed_by(repository, pull))),
                    arguments,
                    issue_handle,
                )
            }
            // A plain list, which does not come in pages.
            _ if object[field].is_array() && *arguments == json!({}) => Ok(object[field].clone()),
            _ => self.of_forge(object, field, arguments),
        }
    }

    fn errs(&self, object: &Value, field: &str) -> bool {
        let is_issue = |number: u32| {
            let place = self.site.find(&self.site.repositories[0].path, number);
            place.is_some_and(|place| {
                *object == issue_handle(place)
                    || self.site.issues[place]
                        .card
                        .is_some_and(|card| *object == handle("ProjectV2Item", card))
            })
        };
        // A summary's counts share their names with the lists.
        let is_count = object.get(field).is_some_and(Value::is_number);
        self.site
            .erring
            .iter()
            .any(|(name, number)| *name == field && !is_count && number.is_none_or(is_issue))
    }

    fn root(&mut self, field: &str, arguments: &Value) -> Result<Value, FieldError> {
        let text = |name: &str| arguments[name].as_str().unwrap_or_default();
        match field {
            "viewer" => Ok(who(ME)),
            "node" => self.node(&arguments["id"]),
            "nodes" => {
                let ids = arguments["ids"].as_array().into_iter().flatten();
                Ok(ids
                    .map(|id| self.node(id).unwrap_or_else(|error| failing_entry(&error)))
                    .collect())
            }
            "repositoryOwner" => {
                let is_owner = self.site.repositories[0]
                    .path
                    .starts_with(&format!("{}/", text("login")));
                let is_user = self.site.project.as_ref().is_some_and(|it| it.is_a_users);
                let owner = json!({ "__typename": if is_user { "User" } else { "Organization" }, "__also": ["ProjectV2Owner"] });
                Ok(if is_owner { owner } else { Value::Null })
            }
            _ => {
                let path = format!("{}/{}", text("owner"), text("name"));
                let found = self
                    .site
                    .repository_named(&path)
                    .filter(|_| !self.site.hidden.contains(path.as_str()));
                self.repository = found
                    .ok_or_else(|| not_found(format!("a Repository with the name '{path}'")))?;
                self.of_forge(&Value::Null, field, arguments)
            }
        }
    }

    fn node(&mut self, id: &Value) -> Result<Value, FieldError> {
        if let Some(id) = self.enter(id) {
            return self.of_forge(&Value::Null, "node", &json!({ "id": id }));
        }
        let site = &*self.site;
        let issue = place_in(id, "I_")
            .filter(|place| *place < site.issues.len() && site.is_visible(*place));
        let is_on_project = |place: &usize| {
            site.project
                .as_ref()
                .and_then(|it| it.cards.get(*place))
                .is_some_and(|card| !card.is_removed)
        };
        let card = || {
            place_in(id, "PVTI_")
                .filter(is_on_project)
                .map(|place| handle("ProjectV2Item", place))
        };
        let project =
            || (id == PROJECT_ID && site.project.is_some()).then(|| handle("ProjectV2", 0));
        let found = issue.map(issue_handle).or_else(card).or_else(project);
        found.ok_or_else(|| not_found(format!("a node with the global id of {id}")))
    }

    fn mutate(&mut self, field: &str, arguments: &Value) -> Result<Value, FieldError> {
        if let Some(issue) = mutations::subject(self.site, &arguments["input"]) {
            return mutations::mutate(self.site, issue, field, &arguments["input"]);
        }
        let mut arguments = arguments.clone();
        for name in ["repositoryId", "pullRequestId", "subjectId", "id"] {
            if let Some(id) = self.enter(&arguments["input"][name]) {
                arguments["input"][name] = json!(id);
            }
        }
        self.of_forge(&Value::Null, field, &arguments)
    }

    /// Turns to the repository that an id names after its `@`, and gives the id as the forge's stand-in knows it.
    fn enter(&mut self, id: &Value) -> Option<String> {
        let (id, repository) = id.as_str()?.split_once('@')?;
        self.repository = repository.parse().ok()?;
        Some(id.to_owned())
    }

    fn of_forge(
        &mut self,
        object: &Value,
        field: &str,
        arguments: &Value,
    ) -> Result<Value, FieldError> {
        forge::github::field(
            &mut self.site.repositories[self.repository],
            self.is_write,
            object,
            field,
            arguments,
        )
    }
}
