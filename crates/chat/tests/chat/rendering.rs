use scrumline_chat::{People, Service, markdown, payload};
use scrumline_core::message::Line;
use scrumline_core::{Actor, Code};
use serde_json::json;

use crate::sample::{SITE, ana, ana_on, people, report, strings};

#[test]
fn markdown_reads_as_plain_text() {
    let mut message = report("[API] user_id < 2 * 3 & up", 1, SITE);
    message.sections[1].bullets.pop();
    assert_eq!(
        markdown(&message),
        "# [AI-AGENT] Standup: [API] user_id < 2 * 3 & up, Mon 4 Jan\n\n\
         ## Blockers\n\
         - **Critical** [PAY-1](https://jira.example.com/browse/PAY-1) [API] user_id < 2 * 3 & up ([API] user_id < 2 * 3 & up)\n\n\
         and 2 more\n\n\
         ## Action items\n\
         - Ana: see [PAY-1](https://jira.example.com/browse/PAY-1) for [API] user_id < 2 * 3 & up.\n"
    );
    message.addresses.item_url_prefix = None;
    assert!(markdown(&message).contains("- **Critical** PAY-1 [API]"));
}

#[test]
fn every_service_gets_the_tag_the_links_and_a_real_mention() {
    for service in Service::ALL {
        let text =
            strings(&payload(service, &report("Refunds", 3, SITE), &people(service)).unwrap());
        for wanted in [
            "[AI-AGENT] Standup: Refunds",
            "https://jira.example.com/browse/PAY-3",
            ana_on(service).1,
        ] {
            assert!(text.contains(wanted), "{service} lacks {wanted}: {text}");
        }
    }
}

#[test]
fn a_namesake_in_jira_is_not_mentioned_but_a_local_actor_is() {
    let mentions = |actor: Actor| {
        let mut message = report("Refunds", 0, SITE);
        message.sections[1].bullets = vec![Line::new().mention(&actor)];
        strings(&payload(Service::Slack, &message, &people(Service::Slack)).unwrap())
            .contains("<@U01ANA>")
    };
    assert!(mentions(Actor::person("ANA")));
    assert!(!mentions(Actor {
        account: Some("712020:other".to_owned()),
        ..ana()
    }));
}

#[test]
fn teams_tells_namesakes_apart() {
    let mut people = people(Service::Teams);
    people
        .add(
            Service::Teams,
            Actor {
                account: Some("712020:other".to_owned()),
                ..Actor::person("other")
            },
            "other@example.com",
        )
        .unwrap();
    let body = payload(Service::Teams, &report("Ana", 1, SITE), &people).unwrap();
    let card = &body["attachments"][0]["content"];
    let entities = card["msteams"]["entities"].as_array().unwrap();
    assert_eq!(
        entities[0]["mentioned"],
        json!({"id": "ana@example.com", "name": "Ana"})
    );
    assert_eq!(entities[1]["mentioned"]["id"], "other@example.com");
    for entity in entities {
        assert_eq!(
            strings(&card["body"])
                .matches(entity["text"].as_str().unwrap())
                .count(),
            1
        );
    }
}

#[test]
fn discord_notifies_from_the_content_however_long_the_report() {
    for (items, has_embeds) in [(1, false), (30, true)] {
        let body = payload(
            Service::Discord,
            &report("Refunds", items, SITE),
            &people(Service::Discord),
        )
        .unwrap();
        assert_eq!(body["embeds"].is_array(), has_embeds);
        assert!(body["content"].as_str().unwrap().contains("<@4242>"));
        assert_eq!(
            body["allowed_mentions"],
            json!({"parse": [], "users": ["4242"]})
        );
    }
}

#[test]
fn slack_converts_and_unfurls_nothing() {
    let body = payload(
        Service::Slack,
        &report("Refunds", 60, SITE),
        &People::default(),
    )
    .unwrap();
    assert!(
        body["blocks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|block| block["text"]["verbatim"] == true)
    );
    assert_eq!(
        (&body["unfurl_links"], &body["unfurl_media"]),
        (&json!(false), &json!(false))
    );
    assert!(body.get("link_names").is_none() && body.get("parse").is_none());
}

#[test]
fn an_address_cannot_end_its_link() {
    let message = report("Refunds", 1, "https://example.com/a (b)|c>/");
    assert!(markdown(&message).contains("[PAY-1](https://example.com/a%20%28b%29%7Cc%3E/PAY-1)"));
}

#[test]
fn ids_that_would_notify_everybody_or_nobody_are_refused() {
    for (service, id) in [
        (Service::Slack, "ana"),
        (Service::Slack, "U1><!channel"),
        (Service::Teams, "Ana Silva"),
        (Service::Discord, "&42"),
        (Service::Mattermost, "@Channel"),
        (Service::Mattermost, "all."),
        (Service::GoogleChat, "users/all"),
        (Service::GoogleChat, ""),
    ] {
        assert_eq!(
            People::default()
                .add(service, Actor::person("ana"), id)
                .unwrap_err()
                .code,
            Code::BadChatId,
            "{id}"
        );
    }
}
