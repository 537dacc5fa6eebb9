//! Made-up reports.

use scrumline_chat::{People, Service};
use scrumline_core::message::{Line, Message, Section};
use scrumline_core::{Actor, Addresses, Key};
use scrumline_standins::chat::Kind;
use serde_json::Value;

pub const SITE: &str = "https://jira.example.com/browse/";

pub fn ana() -> Actor {
    Actor {
        account: Some("712020:ana".to_owned()),
        ..Actor::person("Ana")
    }
}

/// Ana's id, and how a mention of her is spelled.
pub fn ana_on(service: Service) -> (&'static str, &'static str) {
    match service {
        Service::Slack => ("U01ANA", "<@U01ANA>"),
        Service::Teams => ("ana@example.com", "<at>Ana</at>"),
        Service::Discord => ("4242", "<@4242>"),
        Service::Mattermost => ("ana.m", "@ana.m"),
        Service::GoogleChat => ("users/4242", "<users/4242>"),
    }
}

pub fn people(service: Service) -> People {
    let mut people = People::default();
    people
        .add(
            service,
            Actor {
                name: "ana".to_owned(),
                ..ana()
            },
            ana_on(service).0,
        )
        .unwrap();
    people
}

pub fn service_of(kind: Kind) -> Service {
    match kind {
        Kind::SlackWebhook | Kind::SlackBot => Service::Slack,
        Kind::Teams => Service::Teams,
        Kind::Discord => Service::Discord,
        Kind::Mattermost => Service::Mattermost,
        Kind::GoogleChat => Service::GoogleChat,
    }
}

/// Shaped as a standup is, with `text` wherever other people's words go, `items` blockers, and two asks.
pub fn report(text: &str, items: usize, site: &str) -> Message {
    let key = |number: usize| format!("PAY-{number}").parse::<Key>().unwrap();
    let item = |number| {
        Line::new()
            .key(&key(number))
            .words(" ")
            .text(text, 60)
            .words(" (")
            .text(text, 40)
            .words(")")
    };
    let blockers = (1..=items)
        .map(|number| Line::new().strong("Critical").words(" ").then(item(number)))
        .collect();
    let ask = |actor| {
        Line::new()
            .mention(&actor)
            .words(": see ")
            .key(&key(1))
            .words(" for ")
            .text(text, 30)
            .words(".")
    };
    let stranger = Actor {
        account: Some("712020:other".to_owned()),
        ..Actor::person(text)
    };
    Message {
        title: Line::new()
            .words("[AI-AGENT] Standup: ")
            .text(text, 60)
            .words(", Mon 4 Jan"),
        sections: vec![
            Section {
                heading: "Blockers".to_owned(),
                bullets: blockers,
                notes: vec![Line::new().words("and 2 more")],
            },
            Section {
                heading: "Action items".to_owned(),
                bullets: vec![ask(ana()), ask(stranger)],
                notes: Vec::new(),
            },
        ],
        addresses: Addresses {
            item_url_prefix: Some(site.to_owned()),
            ..Addresses::default()
        },
    }
}

/// Every string in a payload, one to a line.
pub fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(values) => values.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}
