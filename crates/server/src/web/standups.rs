//! Every run, and what it cost.

use maud::html;
use scrumline_app::tools::get_audit::GetAudit;

use super::{Page, Visit, parts};
use crate::http::problem::Answer;

pub(super) async fn page(visit: Visit) -> Answer {
    let (runs, calendar) = (visit.call(GetAudit::default()).await?.runs, visit.calendar()?);
    let content = html! {
        (parts::head("Standups", html! {}))
        @if runs.is_empty() { (parts::empty("No runs yet.", "Run `scrumline standup`, or set `standup` under [schedule].")) }
        ul.panel.flush.lines { @for run in &runs { li { (parts::moment(run.at, &calendar)) " " (run.outcome.label()) } } }
    };
    visit.show(&Page::new("/standups", "Standups", content))
}
