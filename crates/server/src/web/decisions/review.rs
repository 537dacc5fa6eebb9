//! A running or closed sprint's facts, for its review and retrospective.

use maud::{Markup, html};
use scrumline_api::backlog::ListSprints;
use scrumline_api::insight::GetSprintReport;
use scrumline_core::{Result, Sprint, SprintState, text};
use serde::Deserialize;

use super::frame::{self, REVIEW};
use crate::http::problem::Answer;
use crate::web::visit::Visit;
use crate::web::{message, parts};

const WHAT_IT_NEEDS: &str = "A review can be read as soon as a sprint has begun. For work without sprints, the Digest tells of the week.";

#[derive(Deserialize)]
struct Choices {
    sprint: Option<String>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    REVIEW.show_for_team(&visit, content(&visit)).await
}

async fn content(visit: &Visit) -> Result<Markup> {
    let Choices { sprint } = visit.query()?;
    let mut sprints = visit.call(ListSprints {}).await?.sprints;
    sprints.retain(|it| it.state != SprintState::Future);
    if sprints.is_empty() {
        return Ok(parts::empty("There is no sprint to review.", WHAT_IT_NEEDS));
    }
    let wanted = GetSprintReport {
        name: sprint.clone(),
        // The review comes before the close.
        running: sprints.iter().any(|it| it.state == SprintState::Active),
    };
    let review = visit.call(wanted).await.map(|insight| insight.answer);
    let name = sprint.or_else(|| Some(review.as_ref().ok()?.facts.result.name.clone()));
    let chosen = name.and_then(|name| Sprint::find(&sprints, &name));
    Ok(html! {
        div.stack.narrow {
            div.takeaway {
                (chooser(visit, &sprints, chosen))
                @if let Ok(review) = &review { (message::to_copy(&review.text)) }
            }
            @match review {
                Ok(review) => {
                    @for chapter in &review.chapters { (message::article(chapter)) }
                }
                Err(error) => (frame::explained(error)?),
            }
        }
    })
}

fn chooser(visit: &Visit, sprints: &[Sprint], chosen: Option<&Sprint>) -> Markup {
    html! {
        form.actions action=(REVIEW.path) {
            (parts::place_fields(visit))
            select name="sprint" aria-label="Sprint" {
                @for sprint in sprints.iter().rev() {
                    option value=(sprint.id.reference()) selected[Some(sprint) == chosen] {
                        (text::shorten(&sprint.name, 60))
                        @if sprint.state == SprintState::Active { " (running)" }
                    }
                }
            }
            button { "Show" }
        }
    }
}
