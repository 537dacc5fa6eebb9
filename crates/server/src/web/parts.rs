//! Small things that look the same on every page.

use jiff::Timestamp;
use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_core::insight::Call;
use scrumline_core::{ActorKind, Calendar, Category, Key, State, text};

use super::visit::Visit;

const HUES: usize = 6;
const LONGEST_TITLE: usize = 140;

/// One of `assets/symbols.svg`.
pub(super) fn icon(name: &str) -> Markup {
    html! {
        svg.icon aria-hidden="true" {
            use href={ "#i-" (name) } {}
        }
    }
}

/// A page's heading, with whatever goes beside it.
pub(super) fn head(title: &str, beside: Markup) -> Markup {
    html! {
        div.head {
            h1 { (title) }
            (beside)
        }
    }
}

/// What a page says when it has nothing to show. Commands in `advice` go between backticks.
pub(super) fn empty(what: &str, advice: &str) -> Markup {
    html! {
        div.empty {
            p {
                strong { (what) }
            }
            p { (with_code(advice)) }
        }
    }
}

pub(super) fn with_code(words: &str) -> Markup {
    html! {
        @for (place, part) in words.split('`').enumerate() {
            @if place % 2 == 1 {
                code { (part) }
            } @else { (part) }
        }
    }
}

/// People are round and have an initial; agents are square.
pub(super) fn avatar(name: &str, kind: ActorKind) -> Markup {
    let hue = name.to_lowercase().bytes().map(usize::from).sum::<usize>() % HUES;
    let label = named(name, kind);
    let initial = name.chars().find(|c| c.is_alphanumeric()).unwrap_or('?');
    html! {
        @if kind == ActorKind::Person {
            span class={ "avatar hue" (hue) } role="img" aria-label=(label) title=(label) {
                (initial.to_uppercase())
            }
        } @else {
            span class={ "avatar " (kind.as_str()) } role="img" aria-label=(label) title=(label) {
                (icon(if kind == ActorKind::Agent { "agent" } else { "logo" }))
            }
        }
    }
}

pub(super) fn named(name: &str, kind: ActorKind) -> String {
    let name = text::shorten(name, 60);
    if kind == ActorKind::Agent {
        format!("{name} (agent)")
    } else {
        name
    }
}

pub(super) fn category_icon(category: Category) -> Markup {
    html! {
        svg class={ "icon " (category.as_str()) } aria-hidden="true" {
            use href={ "#i-" (category.as_str()) } {}
        }
    }
}

pub(super) fn state(State { name, category }: &State) -> Markup {
    html! {
        span.state { (category_icon(*category)) (text::shorten(name, 40)) }
    }
}

pub(super) fn key_link(key: &Key) -> Markup {
    html! {
        a.key href={ "/items/" (key) } { (key) }
    }
}

/// Plain text, in which the keys of any project here lead to their items.
pub(super) fn with_keys(visit: &Visit, words: &str) -> Markup {
    let is_here = |key: &Key| visit.overview.projects.iter().any(|it| key.is_in(&it.key));
    let is_gap = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_');
    html! {
        @for part in words.split_inclusive(is_gap) {
            @let word = part.trim_end_matches(is_gap);
            @match word.parse::<Key>() {
                Ok(key) if is_here(&key) => {
                    a.mention href={ "/items/" (key) } { (word) }
                    (part[word.len()..])
                }
                _ => (part),
            }
        }
    }
}

pub(super) fn item_link(key: &Key, title: &str) -> Markup {
    html! {
        a.item href={ "/items/" (key) } {
            span.key { (key) }
            " "
            (short_title(title))
        }
    }
}

pub(super) fn short_title(title: &str) -> String {
    text::shorten(title, LONGEST_TITLE)
}

/// Keeps a form that is sent as an address with the team and the project.
pub(super) fn place_fields(visit: &Visit) -> Markup {
    html! {
        @for (name, value) in visit.place() {
            input type="hidden" name=(name) value=(value);
        }
    }
}

pub(super) fn call(call: Call) -> Markup {
    let tone = match call {
        Call::OnTrack => "good",
        Call::Unknown | Call::AtRisk => "warn",
        Call::OffTrack => "bad",
    };
    html! {
        span class={ "call " (tone) } { (call) }
    }
}

/// "3h ago", with the time in the team's zone on hover.
pub(super) fn ago(at: Timestamp, now: Timestamp, calendar: &Calendar) -> Markup {
    let words = match now.duration_since(at).as_mins() {
        ..1 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..1440 => format!("{}h ago", minutes / 60),
        minutes @ ..20160 => format!("{}d ago", minutes / 1440),
        _ => calendar.date(at).strftime("%-d %b %Y").to_string(),
    };
    html! {
        time datetime=(at) title=(moment(at, calendar)) { (words) }
    }
}

pub(super) fn moment(at: Timestamp, calendar: &Calendar) -> String {
    calendar
        .zone()
        .to_datetime(at)
        .strftime("%a %-d %b, %H:%M")
        .to_string()
}

pub(super) fn day(date: Date) -> String {
    date.strftime("%-d %b").to_string()
}

/// A bar that is `done` and `started` of `total` full.
pub(super) fn progress(done: f64, started: f64, total: f64) -> Markup {
    let width = |part: f64| format!("{:.1}%", 100.0 * part / total.max(f64::EPSILON));
    html! {
        svg.progress aria-hidden="true" {
            rect.started width=(width(done + started)) height="100%" {}
            rect.finished width=(width(done)) height="100%" {}
        }
    }
}

pub(super) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
