use std::time::{Duration, Instant};

use jiff::Timestamp;
use scrumline_core::pull_request::{PullRequest, standing_of_open};
use scrumline_core::{Code, Error};
use scrumline_forge::{Cause, Failure, Patience, Reader};
use scrumline_standins::forge::{Fault, Forge, Kind, Outcome, Repository, TOKEN};

use crate::{KINDS, PATH, access, access_with, hour, path};

const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(20));

fn reader(forge: &Forge) -> Reader {
    Reader::new(&access(forge), &path(), PATIENCE).unwrap()
}

/// In order of number, with how the reading ended.
fn read(forge: &Forge, since: Timestamp) -> (Vec<PullRequest>, Result<(), Failure>) {
    let reader = reader(forge);
    let mut readings = Vec::new();
    let outcome = reader.read(&reader.list(since).unwrap().requests, &mut readings);
    let mut requests: Vec<_> = readings
        .into_iter()
        .map(|it| it.added_to(None, None, hour(99)))
        .collect();
    requests.sort_by_key(|request| request.name.clone());
    (requests, outcome)
}

/// The hour of its last activity, and where it stands.
fn told(request: &PullRequest) -> String {
    let active = request
        .trail
        .last_activity(hour(99))
        .map(|it| it.at.duration_since(hour(0)).as_hours());
    let standing = standing_of_open(request, hour(99))
        .map(|it| it.words().to_string().replace(&request.name, ""));
    format!("{}{}", active.unwrap_or(-1), standing.unwrap_or_default())
}

fn untidy() -> Repository {
    let mut repository = Repository::new(PATH);
    let waiting = repository
        .open("A", "ana", hour(1))
        .at(hour(2))
        .push()
        .ask("bo")
        .ask("reviewer[bot]");
    waiting
        .by("tidy[bot]")
        .at(hour(3))
        .push()
        .at(hour(4))
        .rebase()
        .at(hour(5))
        .comment("Coverage fell")
        .approve();
    repository
        .open("B", "ana", hour(1))
        .ask("bo")
        .by("bo")
        .at(hour(6))
        .request_changes("No");
    repository
        .open("C", "copilot-swe-agent[bot]", hour(1))
        .at(hour(7))
        .push()
        .check("test", Outcome::Failed, "");
    repository
        .open("D", "ana", hour(1))
        .ask("bo")
        .by("bo")
        .at(hour(8))
        .approve();
    repository
        .open("E", "ana", hour(1))
        .with(|pull| pull.is_draft = true)
        .ask("bo");
    repository
}

#[test]
fn both_forges_tell_the_same_of_the_same_work_and_are_only_read() {
    for kind in KINDS {
        let forge = Forge::start(kind, untidy());
        let (requests, outcome) = read(&forge, hour(50));
        assert_eq!(outcome, Ok(()));
        let expected = [
            "2 is waiting for review by bo",
            "6 has changes requested by bo",
            "7 has checks failing",
            "8 is approved but not merged",
            "1",
        ];
        assert_eq!(
            requests.iter().map(told).collect::<Vec<_>>(),
            expected,
            "{kind:?}"
        );
        assert!(requests[0].id.ends_with(".example/7/1"));
        assert!(
            forge
                .take_requests()
                .iter()
                .all(|request| !request.is_write())
        );
    }
}

#[test]
fn all_open_requests_are_listed_and_others_since_the_time_given() {
    for kind in KINDS {
        let mut repository = Repository::new(PATH);
        for number in 0..330 {
            let pull = repository.open("Work", "ana", hour(number));
            if number % 3 > 0 {
                pull.merge();
            }
        }
        let forge = Forge::start(kind, repository);
        let listing = reader(&forge).list(hour(150)).unwrap();
        assert_eq!(
            (listing.requests.len(), listing.is_cut),
            (110 + 120, false),
            "{kind:?}"
        );
    }
}

#[test]
fn a_merge_counts_by_the_title_that_it_had_and_the_branch_that_it_went_to() {
    for kind in KINDS {
        let mut repository = Repository::new(PATH);
        repository
            .open("Tidy up", "ana", hour(1))
            .by("bo")
            .at(hour(2))
            .merge()
            .at(hour(3))
            .retitle("PAY-1 Tidy up");
        repository
            .open("PAY-2", "ana", hour(1))
            .with(|pull| pull.base = "release".to_owned())
            .by("queue[bot]")
            .at(hour(2))
            .merge();
        let (requests, _) = read(&Forge::start(kind, repository), hour(0));
        let merges: Vec<_> = requests
            .iter()
            .map(|it| it.merge.clone().unwrap())
            .collect();
        assert!(
            !merges[0].title.contains("PAY-1")
                && merges[0].into_default_branch
                && !merges[1].into_default_branch,
            "{kind:?}"
        );
        assert_eq!(
            requests
                .iter()
                .map(told)
                .map(|it| it[..1].to_owned())
                .collect::<Vec<_>>(),
            ["2", "1"]
        );
    }
}

#[test]
fn what_a_server_lacks_does_not_cost_the_rest() {
    let github = Forge::start(Kind::GitHub, untidy());
    github.edit(|repository| repository.lacking.insert("statusCheckRollup"));
    let (requests, outcome) = read(&github, hour(0));
    assert!(matches!(outcome.unwrap_err().cause, Cause::Forbidden(_)));
    assert_eq!(told(&requests[0]), "2 is waiting for review by bo");

    github.edit(|repository| repository.lacking.clear());
    github.fail("Trails", 1, Fault::Status(422));
    let (requests, outcome) = read(&github, hour(0));
    assert_eq!(
        (told(&requests[1]).as_str(), outcome.is_err()),
        ("6 has changes requested by bo", true)
    );

    let gitlab = Forge::start(Kind::GitLab, untidy());
    gitlab.edit(|repository| repository.lacking.extend(["discussions", "approvals"]));
    let (requests, _) = read(&gitlab, hour(0));
    assert_eq!(
        [told(&requests[0]), told(&requests[1])],
        [
            "2 is waiting for review by bo",
            "1 has changes requested by bo"
        ]
    );
}

#[test]
fn passing_trouble_is_ridden_out_and_lasting_trouble_is_named_without_the_token() {
    for kind in KINDS {
        let forge = Forge::start(kind, untidy());
        forge.fail("", 1, Fault::Status(502));
        forge.fail("", 1, Fault::RateLimited(0));
        assert_eq!(reader(&forge).list(hour(0)).unwrap().requests.len(), 5);

        for (fault, code) in [
            (Fault::RateLimited(3000), Code::ForgeRateLimited),
            (Fault::Status(401), Code::ForgeUnauthorized),
            (Fault::Status(403), Code::ForgeUnauthorized),
            (Fault::Status(302), Code::ForgeRefused),
            (Fault::Status(400), Code::ForgeRefused),
            (Fault::Status(200), Code::ForgeUnreadable),
        ] {
            forge.take_requests();
            forge.fail("", 1, fault);
            let error = Error::from(reader(&forge).list(hour(0)).unwrap_err());
            assert_eq!(
                (error.code, forge.take_requests().len()),
                (code, 1),
                "{kind:?} {fault:?}"
            );
            assert!(!error.to_string().contains(TOKEN));
        }
        let unknown =
            Reader::new(&access(&forge), &"acme/other".parse().unwrap(), PATIENCE).unwrap();
        assert!(
            Error::from(unknown.list(hour(0)).unwrap_err())
                .message
                .contains("acme/other")
        );

        forge.fail("", 1, Fault::Slow(Duration::from_secs(600)));
        let hurried = Reader::new(
            &access(&forge),
            &path(),
            Patience::Until(Instant::now() + Duration::from_millis(200)),
        );
        assert_eq!(
            hurried.unwrap().list(hour(0)).unwrap_err().cause,
            Cause::TooSlow
        );

        let mut variables = forge.env();
        variables[1].1 = "expired".to_owned();
        let stranger = Reader::new(&access_with(&variables), &path(), PATIENCE).unwrap();
        assert_eq!(
            stranger.list(hour(0)).unwrap_err().cause,
            Cause::Unauthorized
        );
    }
}
