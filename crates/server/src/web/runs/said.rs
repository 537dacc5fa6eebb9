//! What agents and checks have said: a report, a note, or a program's output.

use maud::{Markup, html};
use scrumline_core::runs::{JobId, lint};
use scrumline_core::text;
use scrumline_core::work::{Report, ReportStatus};

use super::address;
use crate::web::markdown;
use crate::web::visit::Visit;

/// The runner ends a failed check's excerpt with this, for whoever reads it in a terminal.
const LOG_COMMAND: &str = "The whole log: scrumline sprint log --sprint ";

pub(super) fn prose(words: &str) -> Markup {
    html! {
        @if !words.trim().is_empty() { (markdown::render(&text::printable(words))) }
    }
}

pub(in crate::web) fn report_flag(report: &Report) -> Markup {
    let status = report.status;
    html! {
        span.flag.good[status == ReportStatus::Done].warn[status == ReportStatus::Partial].bad[status == ReportStatus::Blocked] {
            (status.label())
        }
    }
}

/// Without its status.
pub(super) fn report(report: &Report) -> Markup {
    html! {
        div.report { (prose(&report.summary)) (report_lists(report)) }
    }
}

pub(in crate::web) fn report_lists(report: &Report) -> Markup {
    let lists = [
        ("Commits", &report.commits),
        ("Tests", &report.tests),
        ("Decisions", &report.decisions),
        ("Constraints", &report.constraints),
        ("Left undone", &report.left_undone),
    ];
    let lists = Vec::from_iter(lists.into_iter().filter(|(_, entries)| !entries.is_empty()));
    html! {
        @if !lists.is_empty() {
            dl {
                @for (name, entries) in lists {
                    dt { (name) }
                    dd {
                        @for entry in entries {
                            p { (text::printable(entry)) }
                        }
                    }
                }
            }
        }
    }
}

/// As it was printed, but with a link in place of the command that shows the whole log.
pub(super) fn output(visit: &Visit, printed: &str) -> Markup {
    let (excerpt, log) = match printed.rsplit_once(LOG_COMMAND) {
        Some((excerpt, rest)) if log_of(rest).is_some() => (excerpt, log_of(rest)),
        _ => (printed, None),
    };
    html! {
        @if !excerpt.trim().is_empty() {
            pre.printed { (plain(excerpt.trim_end())) }
        }
        @if let Some((sprint, job)) = log {
            a href=(address::transcript(visit, sprint, job, &[])) { "Read the whole log" }
        }
    }
}

/// Without a terminal's colours, or anything else that it would obey.
pub(super) fn plain(printed: &str) -> String {
    let mut parts = printed.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let after_codes = parts.map(|part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | '?'));
        rest.strip_prefix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(rest)
    });
    text::printable(&String::from_iter([first].into_iter().chain(after_codes))).into_owned()
}

fn log_of(arguments: &str) -> Option<(&str, JobId)> {
    let (sprint, job) = arguments.trim().split_once(" --job ")?;
    lint::is_plain_name(sprint).then_some((sprint, JobId(job.parse().ok()?)))
}
