//! All that one agent was told, said and did, or all that one check printed.

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use maud::{Markup, html};
use scrumline_api::runs::logs::GetJobLog;
use scrumline_api::runs::transcript::{
    AgentAction, GetTranscript, TranscriptEntry, TranscriptPage,
};
use scrumline_core::runs::LONGEST_LOG;
use scrumline_core::{Result, text};
use serde::Deserialize;

use super::{address, attempts, said};
use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::parts;
use crate::web::visit::{Breadth, Visit};

/// In characters. A longer command is shown whole once its action is opened.
const LONGEST_SUBJECT: usize = 160;

#[derive(Deserialize)]
struct Choices {
    page: Option<usize>,
    /// Every action starts open, so that the browser can search and print it all.
    #[serde(default)]
    open: bool,
    /// The log as it was written, as a file.
    #[serde(default)]
    raw: bool,
}

pub(in crate::web) async fn page(
    mut visit: Visit,
    Path((sprint, job)): Path<(String, u32)>,
) -> Answer {
    let Choices { page, open, raw } = visit.query()?;
    visit.widen(Breadth::Project).await?;
    if raw {
        let disposition = format!("attachment; filename=\"job-{job}.log\"");
        return Ok((
            [(header::CONTENT_DISPOSITION, disposition)],
            whole_log(&visit, &sprint, job).await?,
        )
            .into_response());
    }
    let read = visit.call(GetTranscript { sprint, job, page }).await?;
    let log = &read.log;
    let title = match &log.key {
        Some(key) => format!("{} of {key}", parts::capitalised(&log.what)),
        None => parts::capitalised(&log.what),
    };
    let link = |more: &[(&str, &str)]| address::transcript(&visit, &log.sprint, log.job, more);
    let beside = html! {
        @if let Some(attempt) = &read.attempt { (attempts::result(attempt, read.has_runner)) }
        span.muted {
            (parts::moment(log.started, &visit.calendar()?))
            @for fact in read.attempt.iter().flat_map(attempts::facts) { " · " (fact) }
        }
        span.spring {}
        a href=(link(&[("page", &read.page.to_string()), ("open", &(!open).to_string())])) {
            @if open { "Fold all" } @else { "Open all" }
        }
        a href=(link(&[("raw", "true")])) { "Download" }
    };
    let pages = html! {
        @if read.pages > 1 {
            p.rounds {
                @for number in 1..=read.pages {
                    a href=(link(&[("page", &number.to_string()), ("open", &open.to_string())])) aria-current=[(number == read.page).then_some("page")] {
                        "Page " (number)
                    }
                }
            }
        }
    };
    let content = html! {
        div.transcript {
            nav.crumbs aria-label="Path" {
                a href=(address::run(&visit, &log.sprint)) { (log.sprint) }
                @if let Some(key) = &log.key { (parts::key_link(key)) }
                span.key { "Job " (log.job.0) }
            }
            (parts::head(&title, beside))
            (pages)
            (entries(&visit, &read, open))
            (pages)
        }
    };
    visit.show(&Page::new("/sprint", title, content))
}

async fn whole_log(visit: &Visit, sprint: &str, job: u32) -> Result<String> {
    let mut whole = String::new();
    let mut next = Some(0);
    while let Some(from) = next {
        let page = visit
            .call(GetJobLog {
                sprint: sprint.to_owned(),
                job,
                from,
                prompt: false,
            })
            .await?;
        whole.push_str(&page.text);
        next = page.next;
    }
    Ok(whole)
}

fn entries(visit: &Visit, read: &TranscriptPage, open: bool) -> Markup {
    let is_last = read.page == read.pages;
    html! {
        @if let Some(prompt) = read.prompt.as_ref().filter(|_| read.page == 1) {
            details #prompt .step open[open] {
                summary { strong { "What it was told" } }
                pre.printed { (text::printable(prompt)) }
            }
        }
        @if read.log.is_erased {
            (parts::empty("This transcript was erased.", "It may have held text that has since been restricted."))
        } @else if read.entries.is_empty() {
            p.muted { "It has written nothing." }
        }
        ol {
            @for (place, each) in read.entries.iter().enumerate() {
                li id={ "entry-" (place) } { (entry(each, open)) }
            }
        }
        @if is_last && read.is_cut {
            p.callout.warn { "It wrote more than the " (LONGEST_LOG >> 20) " MiB that are kept, so the rest is missing." }
        }
        @if let Some(attempt) = read.attempt.as_ref().filter(|it| is_last && it.end.is_some()) {
            section #ending .panel.tile {
                h2 { "How it ended " (attempts::result(attempt, read.has_runner)) }
                (attempts::ending(visit, attempt))
            }
        }
    }
}

fn entry(entry: &TranscriptEntry, open: bool) -> Markup {
    html! {
        @match entry {
            TranscriptEntry::Said { text } => (said::prose(text)),
            TranscriptEntry::Thought { text } => div.thought { span.sr { "It thought: " } (said::prose(text)) },
            TranscriptEntry::Told { text } => div.callout { strong { "It was told" } (said::prose(text)) },
            TranscriptEntry::Error { text } => p.callout.bad.exact { (said::plain(text)) },
            TranscriptEntry::Output { text } => pre.printed { (said::plain(text)) },
            TranscriptEntry::Action(done) => (action(done, open)),
        }
    }
}

fn action(action: &AgentAction, open: bool) -> Markup {
    let subject = text::shorten(&action.subject, LONGEST_SUBJECT);
    html! {
        details.step open[open || action.has_failed] {
            summary {
                strong { (parts::capitalised(&text::shorten(&action.tool, 40))) }
                span.path.spring { (subject) }
                @if action.has_failed { span.flag.bad { "Failed" } }
            }
            @if subject != action.subject { pre.printed { (said::plain(&action.subject)) } }
            @if !action.input.is_empty() { pre.printed { (said::plain(&action.input)) } }
            @if action.output.trim().is_empty() {
                p.none { "It gave no output." }
            } @else {
                pre.printed.answer { (said::plain(&action.output)) }
            }
        }
    }
}
