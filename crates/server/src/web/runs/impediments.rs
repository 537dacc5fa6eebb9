//! An open question, with the means to answer, allow, retry or drop right there.

use maud::{Markup, html};
use scrumline_api::runs::rulings::{
    ImpededItem, Impediments, Numbered, SettleImpediment, StoryOffer,
};
use scrumline_core::runs::Impediment;
use scrumline_core::{Calendar, text};

use super::{address, controls, said};
use crate::web::parts;
use crate::web::visit::Visit;

const LONGEST_QUESTION: usize = 4000;
const MOST_PATHS: usize = 20;

/// The first `most`, each under its item's title.
pub(in crate::web) fn list(
    visit: &Visit,
    open: &Impediments,
    most: usize,
    calendar: &Calendar,
) -> Markup {
    html! {
        @for each in open.impediments.iter().take(most) {
            @let item = open.items.iter().find(|item| Some(&item.key) == each.value.key.as_ref());
            li.impediment id={ "impediment-" (each.id) } {
                @match (item, &each.value.key) {
                    (Some(item), _) => strong { (parts::item_link(&item.key, &item.title)) },
                    (None, Some(key)) => (parts::key_link(key)),
                    (None, None) => strong { (controls::team(&each.value.team)) },
                }
                (question(visit, each, item, calendar))
            }
        }
    }
}

pub(super) fn question(
    visit: &Visit,
    open: &Numbered<Impediment>,
    item: Option<&ImpededItem>,
    calendar: &Calendar,
) -> Markup {
    let asked = &open.value.question;
    let words = text::printable(&asked.question);
    html! {
        p.exact { (words[..words.floor_char_boundary(LONGEST_QUESTION)]) }
        p.tags {
            span.flag.warn { (parts::icon("flag")) (parts::capitalised(asked.class.label())) }
            (parts::ago(open.value.at, visit.now(), calendar))
            @if let Some(item) = item.filter(|item| item.offers.contains(&StoryOffer::SendBack)) {
                a href=(address::change(visit, &item.key, None, &[])) { "See its change" }
            }
        }
        @if !asked.paths.is_empty() {
            p.muted {
                "Allowing it adds to its scope: "
                code { (text::printable(&text::list_first(asked.paths.iter(), MOST_PATHS))) }
            }
        }
        @if !asked.evidence.trim().is_empty() {
            details.fold id={ "evidence-" (open.id) } {
                summary { "What it ran into" }
                (said::output(visit, &asked.evidence))
            }
        }
        @match item {
            Some(item) => @if visit.can_write() { (answer(visit, open, item)) },
            None => @if open.value.key.is_none() {
                p.muted { (open.value.meanwhile) "." }
            },
        }
    }
}

fn answer(visit: &Visit, open: &Numbered<Impediment>, item: &ImpededItem) -> Markup {
    let key = &item.key;
    let asks_for_paths = !open.value.question.paths.is_empty();
    let retry = Vec::from_iter(
        item.offers
            .iter()
            .copied()
            .filter(|it| *it == StoryOffer::Retry),
    );
    let form_id = format!("settle-{}", open.id);
    html! {
        div.compose.decision data-shown=(open.id) {
            form id=(form_id) method="post" action=(visit.action::<SettleImpediment>()) {
                input type="hidden" name="key" value=(key);
                input type="hidden" name="id" value=(open.id);
                textarea name="note" rows="1" required placeholder="Your answer" aria-label={ "Your answer on " (key) } {}
            }
            div.actions {
                button.primary[!asks_for_paths] form=(form_id) name="verdict" value="answer" data-says="Answered" { "Answer" }
                @if asks_for_paths && item.is_runners {
                    button.primary form=(form_id) name="verdict" value="allow" formnovalidate data-says="Allowed" { "Allow" }
                }
                (controls::for_story(visit, key, &retry, "asked"))
                span.spring {}
                @if item.is_runners {
                    button.quiet
                        form=(form_id)
                        name="verdict"
                        value="drop"
                        formnovalidate
                        data-says="Dropped"
                        data-confirm={ "Take " (key) " out of the sprint? Its work so far is kept." }
                    { "Drop from the sprint" }
                }
            }
        }
    }
}
