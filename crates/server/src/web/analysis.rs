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

impl Visit {
    /// After `patience` a person gets the last answer, while the new one is finished for the script to fetch.
    pub async fn analyse<T: Handler<Output: Send + Sync> + Send + 'static>(
        &self,
        cache: fn(&Caches) -> &VersionedCache<T::Output>,
        variant: &str,
        input: T,
        patience: Duration,
    ) -> Result<Analysis<T::Output>> {
        let key = format!(
            "{} {} {} {:?} {variant}",
            self.latest_erasure,
            self.who.caller.sight(),
            self.project()?.key,
            self.who.team
        );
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
        let is_program =
            self.headers.contains_key(header::AUTHORIZATION) || self.headers.contains_key(LIVE);
        let fresh = match latest {
            None => fresh.await,
            Some(_) if is_program => fresh.await,
            Some((_, answer)) => match tokio::time::timeout(patience, fresh).await {
                Ok(fresh) => fresh,
                Err(_) => {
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
