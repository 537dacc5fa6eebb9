//! Answers that take a while in a large project. A person is not kept waiting for one.

use std::sync::Arc;
use std::time::Duration;

use axum::http::header;
use maud::{Markup, html};
use scrumline_app::gate::Handler;
use scrumline_core::Result;

use super::caches::Caches;
use super::visit::Visit;
use crate::http::cache::VersionedCache;
use crate::http::problem::broken;

/// The script's own requests carry this, and can wait.
const LIVE: &str = "scrumline-live";

pub(super) struct Analysis<T> {
    pub answer: Arc<T>,
    pub is_current: bool,
}

/// How long a viewer waits for a new answer while there is an earlier one.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    /// A person waits this long, and a program until it comes.
    Brief(Duration),
    /// Only the page's script waits.
    None,
}

impl Visit {
    /// Whoever does not wait gets the last answer, while the new one is finished for the script to fetch.
    pub async fn analyse<T: Handler<Output: Send + Sync> + Send + 'static>(
        &self,
        cache: fn(&Caches) -> &VersionedCache<T::Output>,
        variant: &str,
        input: T,
        patience: Patience,
    ) -> Result<Analysis<T::Output>> {
        let who = self.asker();
        let key = format!(
            "{} {} {:?} {:?} {variant}",
            self.latest_erasure,
            who.caller.sight(),
            who.project,
            who.team
        );
        if let Some(answer) = cache(&self.app.caches).ready(&key, self.version) {
            return Ok(Analysis {
                answer,
                is_current: true,
            });
        }
        let latest = cache(&self.app.caches)
            .latest(&key)
            .filter(|(version, _)| self.app.live.is_of_this_store(*version));
        let visit = self.clone();
        let fresh = tokio::spawn(async move {
            let work = async {
                let version = visit.app.live.last_seen();
                visit.call(input).await.map(|answer| (version, answer))
            };
            cache(&visit.app.caches)
                .get(&key, visit.version, work)
                .await
        });
        let is_program = self.headers.contains_key(header::AUTHORIZATION);
        let longest_wait = match patience {
            _ if self.headers.contains_key(LIVE) => None,
            Patience::Brief(_) if is_program => None,
            Patience::Brief(wait) => Some(wait),
            Patience::None => Some(Duration::ZERO),
        };
        let fresh = match latest.zip(longest_wait) {
            None => fresh.await,
            Some(((_, answer), wait)) => match within(wait, fresh).await {
                Some(fresh) => fresh,
                None => {
                    return Ok(Analysis {
                        answer,
                        is_current: false,
                    });
                }
            },
        };
        Ok(Analysis {
            answer: fresh.map_err(broken)??,
            is_current: true,
        })
    }

    /// For a page that is not current: makes the script fetch it again at once, and returns a note that says so.
    pub fn updating_unless(&mut self, is_current: bool) -> Markup {
        if is_current {
            return html! {};
        }
        self.version = 0;
        html! {
            span.tag { "Updating…" }
        }
    }
}

/// Even a timer of no length would wait for the clock's next tick.
async fn within<T>(wait: Duration, work: impl Future<Output = T>) -> Option<T> {
    if wait.is_zero() {
        return None;
    }
    tokio::time::timeout(wait, work).await.ok()
}
