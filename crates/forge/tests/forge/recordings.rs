//! Answers and deliveries recorded from the real services, found through `SCRUMLINE_TEST_DATA`.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use scrumline_core::pull_request::{Deed, Status};
use scrumline_forge::graphql::{ErrorKind, Graphql, Partial, Query};
use scrumline_forge::{Access, Patience, Reader, read_github_delivery, read_gitlab_delivery};
use scrumline_standins::canned::{self, Body};
use serde_json::{Value, json};

use crate::{access_with, hour, path};

const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(20));

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA")).join(name)
}

fn recorded(name: &str) -> Value {
    serde_json::from_slice(&fs::read(data(name)).unwrap()).unwrap()
}

fn always_answering(address: &'static str, token: &'static str, body: &Value) -> Access {
    access_with(&[
        (address, canned::serve(Body::Text(body.to_string()))),
        (token, "token".to_owned()),
    ])
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn githubs_answers_keep_their_data_and_their_errors() {
    let mut errors_seen = Vec::new();
    for file in fs::read_dir(data("sources/responses/github-graphql")).unwrap() {
        let body = recorded(file.unwrap().path().to_str().unwrap())["body"].take();
        let graphql = Graphql::new(
            &always_answering("GITHUB_API_URL", "GITHUB_TOKEN", &body),
            PATIENCE,
        )
        .unwrap();
        match graphql.query::<Value>(
            Query {
                name: "Any",
                document: "",
            },
            json!({}),
        ) {
            Ok(Partial { data, errors }) => {
                assert_eq!(data, body["data"]);
                errors_seen.extend(errors.iter().map(|error| error.kind));
            }
            Err(failure) => {
                assert!(
                    body["data"].is_null() && !failure.is_passing(),
                    "{failure:?}"
                );
                errors_seen.push(None);
            }
        }
    }
    errors_seen.sort_by_key(Option::is_some);
    assert_eq!(
        errors_seen,
        [None, Some(ErrorKind::NotFound), Some(ErrorKind::NotFound)]
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn gitlabs_merge_requests_are_listed() {
    let list = recorded("sources/responses/gitlab/merge-requests.json");
    let reader = Reader::new(
        &always_answering("GITLAB_URL", "GITLAB_TOKEN", &list),
        &path(),
        PATIENCE,
    )
    .unwrap();
    let listed = reader.list(hour(0)).unwrap().requests;
    assert_eq!(listed.len(), list.as_array().unwrap().len());
    let merged = &listed[0].request;
    assert_eq!(
        (merged.id.as_str(), merged.status),
        ("gitlab.com/12345678/1", Status::Merged)
    );
    assert_eq!(
        merged
            .trail
            .last_activity(hour(0))
            .unwrap()
            .by
            .as_ref()
            .unwrap()
            .login,
        "user1"
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn deliveries_tell_who_did_what() {
    let last_deed = |news: Option<scrumline_core::pull_request::PullRequest>| {
        news.unwrap().trail.moments.pop().unwrap().deed
    };
    let from_github = |body: &Value| read_github_delivery(body.to_string().as_bytes()).unwrap();
    let mut delivery = recorded("webhooks-and-chat/github/pull_request.synchronize.json");
    assert_eq!(
        from_github(&delivery).unwrap().trail.asked[0].login,
        "dev-two"
    );
    assert_eq!(last_deed(from_github(&delivery)), Deed::Pushed);
    delivery["action"] = json!("submitted");
    for review in recorded("sources/responses/github-rest/reviews.json")
        .as_array()
        .unwrap()
    {
        delivery["review"] = review.clone();
        let moments = from_github(&delivery).unwrap().trail.moments;
        assert_eq!(
            moments[1].by.as_ref().unwrap().login,
            review["user"]["login"]
        );
    }
    for (name, deed) in [
        ("merge", Deed::Merged),
        ("close", Deed::Closed),
        ("reopen", Deed::Reopened),
        ("open_newer_shape", Deed::Opened),
    ] {
        let body = fs::read(data(&format!(
            "webhooks-and-chat/gitlab/merge_request.{name}.json"
        )))
        .unwrap();
        assert_eq!(last_deed(read_gitlab_delivery(&body).unwrap()), deed);
    }
}
