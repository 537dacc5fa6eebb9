//! The week across all the teams that the visitor may see.

use maud::{Markup, html};
use scrumline_api::insight::{GetDigest, PostDigest};
use scrumline_core::Result;

use super::frame::{self, DIGEST};
use crate::http::problem::Answer;
use crate::web::visit::{Breadth, Visit};
use crate::web::{forms, message, parts};

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    visit.widen(Breadth::AllTeams).await?;
    DIGEST.show(&visit, content(&visit)).await
}

async fn content(visit: &Visit) -> Result<Markup> {
    let digest = match visit.call(GetDigest::default()).await {
        Ok(digest) => digest,
        Err(error) => return frame::explained(error),
    };
    Ok(html! {
        div.stack.narrow {
            div.takeaway {
                @if visit.can_write() {
                    form
                        method="post"
                        action=(forms::action_for_all_teams::<PostDigest>())
                        data-confirm="Post this digest to chat?"
                        data-says="Posted"
                    {
                        button.primary { (parts::icon("chat")) "Post to chat" }
                    }
                }
                (message::to_copy(&digest.text))
            }
            (message::article(&digest.message))
        }
    })
}
