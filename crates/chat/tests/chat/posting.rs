use std::time::Duration;

use scrumline_chat::{Delivery, Destination, Patience, Service};
use scrumline_core::Code;
use scrumline_standins::chat::{ChatServer, ClosedPort, Fault, Kind, SECRET};

use crate::sample::{SITE, people, report, service_of};

fn destination(kind: Kind, url: &str) -> Destination {
    match kind {
        Kind::SlackBot => Destination::slack_bot(
            "SLACK_BOT_TOKEN",
            &format!("xoxb-{SECRET}"),
            "C01TEAM",
            Some(url),
        ),
        _ => Destination::webhook(service_of(kind), service_of(kind).webhook_variable(), url),
    }
    .unwrap()
}

fn post_to(to: &Destination, timeout: Duration) -> Delivery {
    let patience = Patience {
        timeout,
        first_pause: Duration::from_millis(1),
        ..Patience::default()
    };
    let delivery = to.post(
        &report("Refunds", 3, SITE),
        &people(to.service()),
        "PAY 2027-01-04",
        patience,
    );
    assert!(
        !format!("{delivery:?} {to} {to:?}").contains(SECRET),
        "{delivery:?}"
    );
    delivery
}

fn post(kind: Kind, faults: &[Fault]) -> (Delivery, ChatServer) {
    let server = ChatServer::start(kind);
    faults
        .iter()
        .for_each(|fault| server.fail_next(fault.clone()));
    (
        post_to(
            &destination(kind, &server.url()),
            Patience::default().timeout,
        ),
        server,
    )
}

fn failure(delivery: Delivery) -> String {
    let Delivery::Failed(error) = delivery else {
        panic!("{delivery:?}")
    };
    error.to_string()
}

#[test]
fn a_report_is_one_request() {
    for kind in Kind::ALL {
        let (delivery, server) = post(kind, &[]);
        assert_eq!(
            delivery,
            if kind == Kind::Teams {
                Delivery::Accepted
            } else {
                Delivery::Sent
            }
        );
        assert_eq!((server.requests().len(), server.posts().len()), (1, 1));
        let request = &server.requests()[0];
        assert_eq!(
            request.content_type.as_deref(),
            Some("application/json; charset=UTF-8")
        );
        match kind {
            Kind::SlackBot => {
                assert!(
                    request.target == "/api/chat.postMessage"
                        && request.body["channel"] == "C01TEAM"
                )
            }
            Kind::Discord => assert!(request.target.ends_with("?wait=true")),
            Kind::GoogleChat => assert!(request.target.ends_with("%3D&requestId=PAY+2027-01-04")),
            _ => assert!(server.url().ends_with(&request.target)),
        }
    }
}

#[test]
fn discord_keeps_its_thread_and_always_waits() {
    let server = ChatServer::start(Kind::Discord);
    let to = destination(
        Kind::Discord,
        &format!("{}?wait=false&thread_id=7", server.url()),
    );
    assert_eq!(post_to(&to, Patience::default().timeout), Delivery::Sent);
    assert!(
        server.requests()[0]
            .target
            .ends_with("?thread_id=7&wait=true")
    );
}

#[test]
fn a_rate_limit_is_waited_out_within_bounds() {
    for kind in Kind::ALL {
        let (_, server) = post(kind, &[Fault::RateLimit(0.0), Fault::RateLimit(0.0)]);
        assert_eq!((server.requests().len(), server.posts().len()), (3, 1));
        for (faults, requests) in [
            (vec![Fault::RateLimit(0.0); 9], 4),
            (vec![Fault::RateLimit(3600.0)], 1),
        ] {
            let (delivery, server) = post(kind, &faults);
            assert!(failure(delivery).contains("is limiting our posts"));
            assert_eq!(server.requests().len(), requests);
        }
    }
}

#[test]
fn a_post_that_may_have_arrived_is_not_repeated() {
    let doubts = Kind::ALL
        .map(|kind| (kind, Fault::FailAfterPosting))
        .into_iter()
        .chain([
            (
                Kind::SlackBot,
                Fault::Answer(200, r#"{"ok":false,"error":"internal_error"}"#.to_owned()),
            ),
            (
                Kind::Mattermost,
                Fault::Answer(200, "<html>Sign in</html>".to_owned()),
            ),
            (
                Kind::Teams,
                Fault::Answer(200, "<html>Sign in</html>".to_owned()),
            ),
        ]);
    for (kind, fault) in doubts {
        let (delivery, server) = post(kind, &[fault]);
        assert!(matches!(delivery, Delivery::Unknown(_)), "{delivery:?}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn silence_is_an_unknown_outcome() {
    let server = ChatServer::start(Kind::SlackWebhook);
    server.fail_next(Fault::Hang);
    let delivery = post_to(
        &destination(Kind::SlackWebhook, &server.url()),
        Duration::from_secs(1),
    );
    assert!(
        matches!(&delivery, Delivery::Unknown(error) if error.message.contains("timed out")),
        "{delivery:?}"
    );
    assert!(server.requests().len() <= 1);
}

#[test]
fn a_refusal_names_its_cause_and_is_final() {
    let answer = |status, body: &str| Fault::Answer(status, body.to_owned());
    for (kind, fault, wanted) in [
        (
            Kind::SlackBot,
            answer(200, r#"{"ok":false,"error":"not_in_channel"}"#),
            "not_in_channel). Invite the bot",
        ),
        (
            Kind::SlackWebhook,
            answer(410, "channel_is_archived"),
            "(HTTP 410 channel_is_archived). Unarchive",
        ),
        (
            Kind::Discord,
            answer(404, r#"{"code":10015}"#),
            "10015). The webhook is wrong or was removed",
        ),
        (
            Kind::Mattermost,
            answer(404, &format!("No route to /hooks/{SECRET}")),
            "(HTTP 404)",
        ),
        (
            Kind::Teams,
            answer(401, &format!(r#"{{"error":{{"code":"bad_{SECRET}"}}}}"#)),
            "(HTTP 401)",
        ),
        (
            Kind::GoogleChat,
            Fault::Redirect,
            "Redirects are not followed",
        ),
    ] {
        let (delivery, server) = post(kind, &[fault]);
        let failure = failure(delivery);
        assert!(failure.contains(wanted), "{failure}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_service_that_is_down_got_nothing() {
    let port = ClosedPort::reserve();
    let delivery = post_to(
        &destination(Kind::Teams, &port.url()),
        Patience::default().timeout,
    );
    assert!(failure(delivery).starts_with("Cannot reach Teams"));
}

#[test]
fn direct_messages_and_retired_connectors_are_refused() {
    for channel in [
        "U0123ABCD",
        "W0123ABCD",
        "D0123ABCD",
        "USLACKBOT",
        "@ana",
        "C1,U1",
        "",
    ] {
        assert_eq!(
            Destination::slack_bot("SLACK_BOT_TOKEN", "xoxb-1", channel, None)
                .unwrap_err()
                .code,
            Code::BadChannel,
            "{channel}"
        );
    }
    assert_eq!(
        Destination::slack_bot("SLACK_BOT_TOKEN", "xoxb-1", "#dev-team", None)
            .unwrap()
            .to_string(),
        "slack:#dev-team"
    );
    let retired = Destination::webhook(
        Service::Teams,
        "TEAMS_WEBHOOK_URL",
        "https://example.webhook.office.com/webhookb2/1",
    );
    assert_eq!(retired.unwrap_err().code, Code::RetiredWebhook);
}
