//! Signing in to the stand-in and reading all that it holds.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use scrumline_core::FullItem;
use scrumline_core::team::Board;
use scrumline_jira::{
    Access, Account, BoardList, Client, Content, Failure, Landmarks, Plan, Query, Settings, Wanted,
};
use scrumline_standins::jira::{Deployment, EMAIL, Jira, Site, TOKEN};

pub fn on_both(scenario: impl Fn(Site)) {
    for deployment in [Deployment::Cloud, Deployment::DataCenter] {
        println!("on {deployment:?}");
        scenario(Site::new(deployment, "PAY"));
    }
}

/// Hours after nine o'clock on Monday, 2 November 2026.
pub fn hour(hours: i64) -> Timestamp {
    "2026-11-02T09:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

pub fn connect_to(url: &str, settings: &Settings) -> Result<Client, Failure> {
    let account = Account::sign_in(
        &Access::new(url, Some(EMAIL), &TOKEN.into()).unwrap(),
        settings,
        None,
    )?;
    Ok(Client::new(account, &"PAY".parse().unwrap(), settings))
}

pub fn connect(jira: &Jira) -> Client {
    connect_to(&jira.url(), &Settings::default()).unwrap()
}

/// Every board that Jira lists for the project.
pub fn boards(client: &Client) -> Vec<Board> {
    let survey = client
        .survey(&Landmarks::default(), BoardList::Ask)
        .unwrap();
    let plan = Plan {
        named: &[],
        only: None,
        fresh: &BTreeSet::new(),
        now: hour(100),
    };
    let tour = client.tour(&survey, [], &plan).unwrap();
    let all = Vec::from_iter(tour.boards.values());
    all.iter().map(|board| board.described(&all)).collect()
}

pub fn try_read(jira: &Jira, settings: &Settings) -> Result<BTreeMap<String, FullItem>, Failure> {
    let client = connect_to(&jira.url(), settings)?;
    let survey = client.survey(&Landmarks::default(), BoardList::Ask)?;
    let converter = client.converter(&survey, Vec::new(), &[])?;
    let listed = client.list(&[Query::Everything])?.concat();
    let wanted: Vec<_> = listed
        .into_iter()
        .map(|issue| Wanted::new(issue.id, issue.key))
        .collect();
    let mut full_items = BTreeMap::new();
    client.read(&converter, &wanted, |batch| {
        for found in batch.issues {
            let Content::Whole(full_item) = found.content else {
                panic!("nothing was held")
            };
            full_items.insert(found.key.to_string(), *full_item);
        }
        Ok::<_, Failure>(())
    })?;
    Ok(full_items)
}

pub fn read(site: Site) -> BTreeMap<String, FullItem> {
    try_read(&site.start(), &Settings::default()).unwrap()
}

pub fn code(failure: Failure) -> &'static str {
    scrumline_core::Error::from(failure).code.into()
}
