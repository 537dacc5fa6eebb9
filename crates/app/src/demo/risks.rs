//! The kinds of risk that the running sprint's blockers do not already show, and a release.

use scrumline_core::{Key, Link, Relation, SprintId, Urgency};

use super::past::Epics;
use super::story::Story;
use super::team::{RUNNING, Team};

pub(super) const RELEASE: &str = "2.0";

/// Returns the blocked item that holds up further work.
pub(super) fn add(team: &mut Team, epics: &Epics) -> Key {
    let earlier = [2, 1].map(|back| SprintId(RUNNING.0 - back));
    let [first_start, first_close, second_close] =
        [(earlier[0], 0), (earlier[0], 9), (earlier[1], 9)]
            .map(|(sprint, day)| team.at(team.first_day(sprint) - day, 17));
    let long_ago = team.at(team.first_day(earlier[0]) + 3, 10);
    let [h3, h6, h8, h22] = [3, 6, 8, 22].map(|hours| team.hours_ago(hours));
    let [late, soon, later, release_day] = [2, -1, -8, -12].map(|days| team.day(days));

    team.add("Task", "Upgrade the payment gateway library", long_ago)
        .planned(&epics.checkout, 2, Some(earlier[0]))
        .started(first_start, "Chidi")
        .joins(first_close, earlier[1])
        .joins(second_close, RUNNING)
        .comment(h6, "Two call sites still use the old client.");
    team.add("Bug", "Receipt shows the wrong tax rate", long_ago)
        .planned(&epics.checkout, 1, None)
        .started(first_start, "Dana")
        .done(first_close)
        .started(h22, "Dana")
        .comment(
            h22,
            "A regression: it is back for orders shipped to Norway.",
        );
    team.add("Incident", "Payouts to two banks are delayed", h8)
        .started(h6, "Ben")
        .comment(
            h3,
            "The outage is at the clearing house. Queued payouts are safe.",
        );

    team.add("Task", "Renew the card-data security attestation", long_ago)
        .with(|item| item.due = Some(late));
    team.add("Task", "Send the refund terms to legal", long_ago)
        .with(|item| item.due = Some(later))
        .edit(h8, |item| item.due = Some(soon));

    let partial = team
        .stories
        .iter()
        .map(Story::item)
        .rfind(|item| item.blockers().next().is_some());
    let partial = partial
        .expect("the running sprint has a blocked item")
        .key
        .clone();
    let ana = team.story(&partial).item().assignee.clone();
    let mut items = team.stories.iter().map(Story::item);
    let unplanned = items.rfind(|item| item.title.starts_with("Payouts in"));
    let unplanned = unplanned.expect("the backlog has it").key.clone();
    team.story(&unplanned).with(|item| {
        item.priority = Some(Urgency::High.into());
        item.assignee.clone_from(&ana);
    });
    let last_in_chain = team
        .add("Story", "Refund part of a subscription", long_ago)
        .planned(&epics.refunds, 5, Some(SprintId(RUNNING.0 + 1)))
        .with(|item| (item.priority, item.assignee) = (Some(Urgency::High.into()), ana))
        .with(|item| {
            item.links
                .push(Link::new(Relation::BlockedBy, partial.clone()))
        })
        .key();
    team.story(&partial)
        .with(|item| item.links.push(Link::new(Relation::Blocks, last_in_chain)));

    let forgotten = team.add("Epic", "Gift card top-ups", long_ago).key();
    for title in ["Top up a gift card online", "Top up a gift card in a shop"] {
        team.add("Story", title, long_ago)
            .planned(&forgotten, 2, Some(earlier[0]))
            .started(first_start, "Ana")
            .done(first_close);
    }

    team.story(&epics.refunds)
        .with(|item| (item.releases, item.due) = (vec![RELEASE.to_owned()], Some(release_day)));
    partial
}
