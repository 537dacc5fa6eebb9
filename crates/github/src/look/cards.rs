//! Which cards the board has, in what order, and when each was last changed.

use std::collections::HashSet;
use std::thread;

use jiff::Timestamp;
use scrumline_forge::Failure;
use scrumline_net::parallel;
use serde_json::json;

use crate::client::{Client, Listing, Node, parse};
use crate::documents::{CARD_LIST, CARD_TIMES, Part, Parts};
use crate::notes::{Card, Cards};
use crate::ranks;
use crate::wire::{self, CardTimes};

const PATH: &str = "/node/items";

/// Some of a board's cards, from the top down.
pub(crate) struct CardList {
    pub cards: Vec<wire::Card>,
    total: Option<usize>,
    has_holes: bool,
    is_at_end: bool,
}

pub(crate) fn list(client: &Client, board: &str) -> Result<CardList, Failure> {
    CardList::of(client.list(CARD_LIST, json!({ "project": board }), PATH, |_| true)?)
}

/// Goes by a list of every card. Returns whether some are neither in it nor in the notes.
pub(crate) fn at_all(client: &Client, list: &CardList, cards: &mut Cards) -> Result<bool, Failure> {
    // Pages shift when a card moves meanwhile, and an older server leaves out archived cards.
    let listed = HashSet::<&str>::from_iter(list.cards.iter().map(|card| card.id.as_str()));
    let unlisted = Vec::from_iter(
        cards
            .keys()
            .filter(|id| !listed.contains(id.as_str()))
            .cloned(),
    );
    let unlisted = Vec::from_iter(unlisted.iter().map(String::as_str));
    note_times(
        cards,
        &unlisted,
        client.many_nodes(CARD_TIMES, &Parts::new(), &unlisted)?,
    )?;
    note_order(cards, &list.cards, &[], &[]);
    Ok(list.has_holes && list.total > Some(cards.len()))
}

/// Looks at the cards that are `in_play`, and at the top and the bottom of the board, where new ones arrive.
/// Returns whether that accounts for every card that there is.
pub(crate) fn at_some(
    client: &Client,
    board: &str,
    in_play: &[&str],
    cards: &mut Cards,
) -> Result<bool, Failure> {
    let end = |variables| CardList::of(client.list(CARD_LIST, variables, PATH, |_| false)?);
    let (top, bottom, times) = thread::scope(|scope| {
        let top = scope.spawn(|| end(json!({ "project": board })));
        let bottom = scope.spawn(|| end(json!({ "project": board, "last": null })));
        let times = client.many_nodes(CARD_TIMES, &Parts::new(), in_play);
        (parallel::join(top), parallel::join(bottom), times)
    });
    let top = top?;
    note_times(cards, in_play, times?)?;
    let bottom = match bottom {
        Err(failure) if !failure.is_lack() => return Err(failure),
        Ok(bottom) if !top.is_at_end => bottom.cards,
        _ => Vec::new(),
    };
    let at_ends =
        HashSet::<&String>::from_iter(top.cards.iter().chain(&bottom).map(|card| &card.id));
    let mut middle = Vec::from_iter(cards.iter().filter(|(id, _)| !at_ends.contains(id)));
    middle.sort_by_key(|(_, card)| &card.rank);
    let middle = Vec::from_iter(middle.into_iter().map(|(id, _)| id.clone()));
    note_order(cards, &top.cards, &middle, &bottom);

    let counts_archived = !client.lacking().contains(&Part::Archive);
    let counted = cards
        .values()
        .filter(|card| counts_archived || !card.times.is_archived);
    Ok(top.total == Some(counted.count()) && !top.has_holes)
}

fn note_times(cards: &mut Cards, ids: &[&str], found: Vec<Node>) -> Result<(), Failure> {
    for (id, node) in ids.iter().zip(found) {
        match (node, cards.get_mut(*id)) {
            (Node::Found { value, .. }, Some(card)) => card.set_times(parse(&value)?),
            (Node::Missing, _) => _ = cards.remove(*id),
            // It counts as changed, so it is read, or named as unread.
            (Node::Failed(_), Some(card)) => card.set_times(CardTimes {
                updated_at: Timestamp::UNIX_EPOCH,
                ..card.times
            }),
            (_, None) => {}
        }
    }
    Ok(())
}

/// `middle` has the ids of noted cards that lie between the other two.
fn note_order(cards: &mut Cards, top: &[wire::Card], middle: &[String], bottom: &[wire::Card]) {
    fn seen(card: &wire::Card) -> (&str, Option<&wire::Card>) {
        (&card.id, Some(card))
    }
    let between = middle.iter().map(|id| (id.as_str(), None));
    let mut order = Vec::from_iter(
        top.iter()
            .map(seen)
            .chain(between)
            .chain(bottom.iter().map(seen)),
    );
    let mut ids = HashSet::new();
    order.retain(|(id, _)| ids.insert(*id));
    let ranks = ranks::in_order(&Vec::from_iter(
        order
            .iter()
            .map(|(id, _)| cards.get(*id).map(|card| &card.rank)),
    ));
    for ((id, seen), rank) in order.into_iter().zip(ranks) {
        match (cards.get_mut(id), seen) {
            (Some(card), seen) => {
                card.rank = rank;
                seen.into_iter().for_each(|seen| card.update(seen));
            }
            (None, seen) => cards.extend(seen.map(|seen| (id.to_owned(), Card::new(seen, rank)))),
        }
    }
}

impl CardList {
    fn of(listing: Listing) -> Result<Self, Failure> {
        Ok(Self {
            cards: listing
                .entries
                .iter()
                .map(parse)
                .collect::<Result<_, _>>()?,
            total: listing.total,
            has_holes: listing.has_holes,
            is_at_end: listing.is_at_end,
        })
    }
}
