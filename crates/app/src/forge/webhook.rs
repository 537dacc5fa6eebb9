//! What a webhook's news of a pull request does to the record.

use schemars::JsonSchema;
use scrumline_api::{Effect, Tool};
use scrumline_core::pull_request::PullRequest;
use scrumline_core::{Actor, Key, Result};
use scrumline_forge::Forge;
use scrumline_store::pull_requests;
use serde::{Deserialize, Serialize};

use super::filing::Filer;
use super::merges;
use crate::backlog::Editor;
use crate::gate::{Admitted, Handler};
use crate::{Caller, Session};

/// It is in no list of tools, so only a webhook's proven delivery can call it, and no token can pose as a forge.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct ReceivePullRequest {
    forge: Forge,
    news: PullRequest,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Received {
    pub linked: Vec<Key>,
    pub closed: Vec<Key>,
}

/// For a delivery whose signature has been checked.
pub fn receive(session: &mut Session, forge: Forge, news: PullRequest) -> Result<Received> {
    session.caller = Caller::server();
    session.call(ReceivePullRequest { forge, news })
}

impl Tool for ReceivePullRequest {
    const NAME: &str = "receive_pull_request";
    const EFFECT: Effect = Effect::Sets;
    type Output = Received;
}

/// Hearing the same news again changes nothing.
impl Handler for ReceivePullRequest {
    fn run(self, session: &mut Admitted) -> Result<Received> {
        let Self { forge, mut news } = self;
        session.change(|editor| {
            let editor = Editor {
                actor: &Actor::system(),
                ..*editor
            };
            if let Some(merge) = &mut news.merge {
                // A forge whose clock runs ahead must not outlast a reopening.
                merge.at = merge.at.min(editor.now);
            }
            let known = pull_requests::get(editor.tx, &news.id)?;
            let request = match known.clone() {
                Some(known) => known.with(news),
                None => news,
            };
            let filer = Filer::new(&editor, forge)?;
            let filed = filer.file(known.as_ref(), request)?;
            let mut closed = Vec::new();
            for key in filed.linked.iter().chain(&filed.unlinked) {
                if !filer.is_mirrored(key) && merges::follow_ruling(&editor, key)? {
                    closed.push(key.clone());
                }
                merges::settle_proposal(&editor, key)?;
            }
            Ok(Received {
                linked: filed.linked,
                closed,
            })
        })
    }
}
