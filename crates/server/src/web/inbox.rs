//! Where the visitor was mentioned, in any team's work.

use maud::{Markup, html};
use scrumline_api::inbox::{GetInbox, MarkMentions, MentionView};
use scrumline_core::Calendar;
use serde::Deserialize;

use super::page::Page;
use super::visit::{Breadth, Visit};
use super::{forms, markdown, parts};
use crate::http::problem::Answer;

const USUALLY_SHOWN: usize = 50;
const MOST_SHOWN: usize = 500;

#[derive(Deserialize)]
struct Extent {
    #[serde(default)]
    more: bool,
}

pub(super) async fn page(mut visit: Visit) -> Answer {
    let Extent { more } = visit.query()?;
    visit.widen(Breadth::AllTeams).await?;
    let limit = Some(if more { MOST_SHOWN } else { USUALLY_SHOWN });
    let inbox = visit.call(GetInbox { all: true, limit }).await?;
    let calendar = visit.calendar()?;
    let name = &visit.who.caller.actor().name;
    let beside = html! {
        @if visit.can_write() {
            span.muted { (inbox.unread) " unread" }
            span.spring {}
            @if let Some(newest) = inbox.mentions.first() {
                form #read-all method="post" action=(forms::action_for_all_teams::<MarkMentions>()) {
                    input type="hidden" name="up_to" value=(newest.id);
                    button disabled[inbox.unread == 0] { (parts::icon("check")) "Mark all as read" }
                }
            }
        }
    };
    let content = html! {
        div.narrow {
            (parts::head("Inbox", beside))
            @if inbox.mentions.is_empty() {
                (parts::empty(
                    "Nobody has mentioned you.",
                    &format!("When someone writes @{name} in a comment or a description, it appears here."),
                ))
            } @else {
                ul #mentions .panel.flush.lines.inbox {
                    @for mention in &inbox.mentions { (row(&visit, mention, &calendar)) }
                }
            }
            @if inbox.more && !more {
                p { a href=(visit.href("/inbox", &[("more", "true")])) { "Show earlier mentions" } }
            }
        }
    };
    visit.show(&Page::new("/inbox", "Inbox", content))
}

fn row(visit: &Visit, mention: &MentionView, calendar: &Calendar) -> Markup {
    let is_unread = !mention.read && visit.can_write();
    let part = match mention.comment {
        Some(number) => format!("comment-{number}"),
        None => "description".to_owned(),
    };
    html! {
        li.unread[is_unread] id={ "mention-" (mention.id) } {
            (parts::avatar(&mention.by, mention.by_kind))
            a.spring href={ "/items/" (mention.key) "#" (part) } {
                @if is_unread { span.sr { "Unread: " } }
                span.subject {
                    span.key { (mention.key) }
                    " "
                    (parts::short_title(&mention.title))
                }
                span.said {
                    (parts::named(&mention.by, mention.by_kind))
                    @if mention.excerpt.is_empty() {
                        " mentioned you, in words that have been changed since."
                    } @else {
                        ": " (markdown::plain(&mention.excerpt))
                    }
                }
            }
            (parts::ago(mention.at, visit.now(), calendar))
            @if visit.can_write() {
                form id={ "mark-" (mention.id) } method="post" action=(forms::action_for_all_teams::<MarkMentions>()) {
                    input type="hidden" name="ids" value=(mention.id);
                    input type="hidden" name="unread" value=(mention.read);
                    button.quiet { @if mention.read { "Mark unread" } @else { "Mark read" } }
                }
            }
        }
    }
}
