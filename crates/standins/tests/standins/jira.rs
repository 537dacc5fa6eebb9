use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use reqwest::blocking::Response;
use scrumline_standins::jira::{Board, BoardKind, Deployment, EMAIL, Jira, Site, TOKEN, Token};
use serde_json::{Value, json};

const FIELDS: &str = "summary,description,status,assignee,comment,issuelinks,customfield_10020";

fn busy_site(deployment: Deployment) -> Jira {
    let start: Timestamp = "2026-11-02T09:00:00Z".parse().unwrap();
    let mut site = Site::generated(deployment, 150, start, 1);
    site.board("Support", BoardKind::Kanban);
    site.boards[0].column("Doing", &["In Progress"]).most = Some(3);
    site.boards[0].sub_filter = Some(Board::USUAL_SUB_FILTER.to_owned());
    site.sprints[0].activated = Some(start);
    site.releases.push((
        "1.0".to_owned(),
        Some(jiff::civil::date(2026, 12, 1)),
        false,
    ));
    let mut issue = site.issue("PAY-1");
    for hour in 0..45 {
        issue
            .at(start + SignedDuration::from_hours(hour))
            .rerank()
            .restricted_comment("Hm");
    }
    site.start()
}

fn ask(jira: &Jira, path: &str, body: &Value) -> Response {
    let url: reqwest::Url = format!("{}{path}", jira.url()).parse().unwrap();
    let client = scrumline_net::http_client(&url).unwrap().build().unwrap();
    let request = if body.is_null() {
        client.get(url)
    } else {
        client.post(url).json(body)
    };
    let is_cloud = jira.env().iter().any(|(name, _)| *name == "JIRA_EMAIL");
    let request = if is_cloud {
        request.basic_auth(EMAIL, Some(TOKEN))
    } else {
        request.bearer_auth(TOKEN)
    };
    request.send().unwrap()
}

fn read(jira: &Jira, path: &str, body: &Value) -> Value {
    ask(jira, path, body)
        .error_for_status()
        .unwrap()
        .json()
        .unwrap()
}

fn search() -> Value {
    json!({"jql": "project = PAY", "fields": FIELDS.split(',').collect::<Vec<_>>(), "expand": "changelog"})
}

#[test]
fn cloud_has_removed_the_old_lists() {
    let jira = busy_site(Deployment::Cloud);
    for path in [
        "/rest/api/2/search",
        "/rest/api/3/search",
        "/rest/agile/1.0/sprint/1/issue",
    ] {
        assert_eq!(ask(&jira, path, &Value::Null).status(), 410, "{path}");
    }
}

#[test]
fn cloud_cuts_embedded_lists_short() {
    let page = read(
        &busy_site(Deployment::Cloud),
        "/rest/api/3/search/jql",
        &search(),
    );
    let issue = &page["issues"][0];
    assert_eq!(
        issue["changelog"]["histories"].as_array().unwrap().len(),
        40
    );
    assert_eq!(
        issue["fields"]["comment"]["comments"]
            .as_array()
            .unwrap()
            .len(),
        20
    );
    assert!(issue["changelog"]["total"].as_u64().unwrap() > 45);
}

#[test]
fn a_board_has_what_its_filter_finds_and_the_sprints_that_hold_it() {
    let at: Timestamp = "2026-11-02T09:00:00Z".parse().unwrap();
    let mut site = Site::data_center("WEB");
    let filter = "project in (WEB, API) AND (labels = a OR component = \"Or (b)\" OR Team = c) AND NOT type = Bug ORDER BY Rank";
    let board = site.board_in("OPS", "Falcon", BoardKind::Scrum, filter);
    let anothers = site.sprint("Web 1", at, at);
    site.sprint("Web 2", at, at);
    site.add("Label", at).labels(&["a"]).sprints(&[anothers]);
    site.add("Bug", at).labels(&["a"]).kind("Bug");
    site.add("Archived", at).labels(&["a"]).archive();
    site.add("Neither", at);
    site.add_to("API", "Component", at).component("Or (b)");
    site.add_to("API", "Team", at).team("c");
    let jira = site.start();
    let list = |path: &str, body: Value, list: &str, member: &str| -> Value {
        let answer = read(&jira, path, &body);
        answer[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|value| value[member].clone())
            .collect()
    };
    let query = json!({"jql": format!("filter = {board}")});
    assert_eq!(
        list("/rest/api/2/search", query, "issues", "key"),
        json!(["WEB-1", "API-1", "API-2"])
    );
    let names = |path: &str| {
        list(
            &format!("/rest/agile/1.0/{path}"),
            Value::Null,
            "values",
            "name",
        )
    };
    assert_eq!(names("board?projectKeyOrId=API"), json!(["Falcon"]));
    assert_eq!(names("board/2/sprint"), json!(["Web 1"]));
}

#[test]
fn an_expired_token_sees_an_empty_project() {
    let jira = busy_site(Deployment::Cloud);
    jira.edit(|site| site.token = Token::Expired);
    let response = ask(&jira, "/rest/api/3/search/jql", &search());
    assert_eq!(response.status(), 200);
    assert_eq!(
        response.headers()["x-seraph-loginreason"],
        "AUTHENTICATED_FAILED"
    );
    assert_eq!(response.json::<Value>().unwrap()["issues"], json!([]));
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn cloud_answers_match_the_openapi_documents() {
    let jira = busy_site(Deployment::Cloud);
    let platform = Document::open("cloud-platform-v3.json");
    let issues = json!({"issueIdsOrKeys": ["PAY-1", "PAY-2"], "fields": search()["fields"], "expand": ["changelog"]});
    for (operation, body) in [
        ("serverInfo", Value::Null),
        ("myself", Value::Null),
        ("field", Value::Null),
        ("status", Value::Null),
        ("project/{projectIdOrKey}", Value::Null),
        ("project/{projectIdOrKey}/statuses", Value::Null),
        ("issue/{issueIdOrKey}", Value::Null),
        ("issue/{issueIdOrKey}/comment", Value::Null),
        ("issue/{issueIdOrKey}/changelog", Value::Null),
        ("search/jql", search()),
        ("issue/bulkfetch", issues.clone()),
    ] {
        let operation = format!("/rest/api/3/{operation}");
        let answer = read(&jira, &address(&operation), &body);
        platform.check(&platform.answer_of(&operation, &body), &answer);
    }

    // The document declares `created` a string; the service sends a number.
    let mut logs = read(&jira, "/rest/api/3/changelog/bulkfetch", &issues);
    for log in logs["issueChangeLogs"].as_array_mut().unwrap() {
        for history in log["changeHistories"].as_array_mut().unwrap() {
            let at = Timestamp::from_millisecond(history["created"].as_i64().unwrap()).unwrap();
            history["created"] = json!(at);
        }
    }
    platform.check(
        &platform.answer_of("/rest/api/3/changelog/bulkfetch", &issues),
        &logs,
    );

    let software = Document::open("cloud-software.json");
    for operation in ["board", "board/{boardId}", "board/{boardId}/configuration"] {
        let operation = format!("/rest/agile/1.0/{operation}");
        let answer = read(&jira, &address(&operation), &Value::Null);
        software.check(&software.answer_of(&operation, &Value::Null), &answer);
    }
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn data_center_answers_match_the_openapi_document() {
    let jira = busy_site(Deployment::DataCenter);
    let document = Document::open("datacenter-10.0.json");
    // For a list, this document gives the schema of one element; the pointer finds the list.
    for (operation, body, list) in [
        ("/api/2/serverInfo", Value::Null, None),
        ("/api/2/myself", Value::Null, None),
        ("/api/2/field", Value::Null, Some("")),
        ("/api/2/status", Value::Null, Some("")),
        ("/api/2/project/{projectIdOrKey}", Value::Null, None),
        (
            "/api/2/project/{projectIdOrKey}/statuses",
            Value::Null,
            Some(""),
        ),
        ("/api/2/issue/{issueIdOrKey}", Value::Null, None),
        ("/api/2/issue/{issueIdOrKey}/comment", Value::Null, None),
        ("/api/2/search", search(), None),
        ("/agile/1.0/board", Value::Null, Some("/values")),
        (
            "/agile/1.0/board/{boardId}/configuration",
            Value::Null,
            None,
        ),
        (
            "/agile/1.0/board/{boardId}/sprint",
            Value::Null,
            Some("/values"),
        ),
    ] {
        let answer = read(&jira, &address(&format!("/rest{operation}")), &body);
        let schema = document.answer_of(operation, &body);
        match list {
            Some(at) => document.check(
                &json!({"type": "array", "items": schema}),
                answer.pointer(at).unwrap(),
            ),
            None => document.check(&schema, &answer),
        }
    }
}

fn address(operation: &str) -> String {
    let path = operation
        .replace("{projectIdOrKey}", "PAY")
        .replace("{issueIdOrKey}", "PAY-1");
    let query = if path.ends_with("PAY-1") {
        format!("?expand=changelog&fields={FIELDS}")
    } else {
        String::new()
    };
    path.replace("{boardId}", "1") + &query
}

struct Document(Value);

impl Document {
    fn open(name: &str) -> Document {
        let data =
            PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"));
        let bytes = std::fs::read(data.join("jira/openapi").join(name)).unwrap();
        let mut document: Value = serde_json::from_slice(&bytes).unwrap();
        // Recorded answers contradict the documents in two ways: the empty side of a change is
        // null, and a field's value can be of any type.
        for (name, schema) in document["components"]["schemas"].as_object_mut().unwrap() {
            if name == "ChangeDetails" || name == "ChangeItemBean" {
                for side in ["from", "fromString", "to", "toString"] {
                    schema["properties"][side]["type"] = json!(["string", "null"]);
                }
            } else if name == "IssueBean" {
                schema["properties"]["fields"] = json!({"type": "object"});
            }
        }
        Document(document)
    }

    fn answer_of(&self, operation: &str, body: &Value) -> Value {
        let method = if body.is_null() { "get" } else { "post" };
        let content = &self.0["paths"][operation][method]["responses"]["200"]["content"];
        let schema = &content.as_object().unwrap().values().next().unwrap()["schema"];
        assert!(schema.is_object(), "{operation} has no schema");
        schema.clone()
    }

    fn check(&self, schema: &Value, answer: &Value) {
        let whole = json!({"allOf": [schema], "components": self.0["components"]});
        let validator = jsonschema::draft4::options()
            .should_validate_formats(false)
            .build(&whole)
            .unwrap();
        let errors = validator
            .iter_errors(answer)
            .take(5)
            .map(|e| format!("{}: {e}", e.instance_path()));
        assert_eq!(
            errors.collect::<Vec<_>>(),
            Vec::<String>::new(),
            "against {schema}"
        );
        assert!(
            !validator.is_valid(&json!("text")),
            "{schema} accepts anything"
        );
    }
}
