//! Work that many viewers ask for at once is done once for each version of the record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::sync::{Cache, EntryAction, EntryResult};
use scrumline_core::Result;

use super::live::Version;

/// Enough for a page or two of each team in a large company.
const MOST_KEYS: usize = 128;
/// Pages show how long work has waited, which changes even when the record does not.
const FRESH_FOR: Duration = Duration::from_secs(30);

pub(crate) struct VersionedCache<T> {
    /// A key is absent while its value is being made, and others who want it wait.
    current: Cache<String, Arc<Made<T>>>,
    /// For those who cannot wait.
    latest: Cache<String, (Version, Arc<T>)>,
}

struct Made<T> {
    version: Version,
    at: Instant,
    value: Arc<T>,
}

impl<T> VersionedCache<T> {
    /// A value at least as new as `wanted`. `make` also says which version the record had when it began.
    pub async fn get(
        &self,
        key: &str,
        wanted: Version,
        make: impl Future<Output = Result<(Version, T)>>,
    ) -> Result<Arc<T>> {
        let entry = self.current.entry_async(key, |_, made| {
            if made.serves(wanted) {
                EntryAction::Retain(made.value.clone())
            } else {
                EntryAction::ReplaceWithGuard
            }
        });
        let vacancy = match entry.await {
            EntryResult::Retained(value) => return Ok(value),
            EntryResult::Vacant(vacancy) | EntryResult::Replaced(vacancy, _) => vacancy,
            EntryResult::Removed(..) | EntryResult::Timeout => {
                unreachable!("neither was asked for")
            }
        };
        let (version, value) = make.await?;
        let value = Arc::new(value);
        self.latest.insert(key.to_owned(), (version, value.clone()));
        // If the key was evicted meanwhile, the next viewer makes the value again.
        let _ = vacancy.insert(Arc::new(Made {
            version,
            at: Instant::now(),
            value: value.clone(),
        }));
        Ok(value)
    }

    /// As [`get`](Self::get), if that is at hand.
    pub fn ready(&self, key: &str, wanted: Version) -> Option<Arc<T>> {
        let made = self.current.get(key).filter(|made| made.serves(wanted))?;
        Some(made.value.clone())
    }

    /// However old it is.
    pub fn latest(&self, key: &str) -> Option<(Version, Arc<T>)> {
        self.latest.get(key)
    }
}

impl<T> Made<T> {
    fn serves(&self, wanted: Version) -> bool {
        self.version >= wanted && self.at.elapsed() < FRESH_FOR
    }
}

impl<T> Default for VersionedCache<T> {
    fn default() -> Self {
        Self {
            current: Cache::new(MOST_KEYS),
            latest: Cache::new(MOST_KEYS),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::task::yield_now;

    use super::*;
    use crate::http::problem::broken;

    async fn slowly(version: Version, text: &str) -> Result<(Version, &str)> {
        yield_now().await;
        Ok((version, text))
    }

    #[tokio::test]
    async fn viewers_share_a_value_unless_it_is_too_old_for_them() {
        let cache = VersionedCache::default();
        let (first, second, later) = tokio::join!(
            cache.get("page", 1, slowly(1, "first")),
            cache.get("page", 1, slowly(1, "second")),
            cache.get("page", 2, slowly(2, "later")),
        );
        assert_eq!(*first.unwrap(), "first");
        assert_ne!(*second.unwrap(), "second");
        assert_eq!(*later.unwrap(), "later");
    }

    #[tokio::test]
    async fn the_latest_value_outlasts_a_failure_to_make_the_next() {
        let cache = VersionedCache::default();
        cache.get("page", 1, slowly(1, "old")).await.unwrap();
        let failed = cache.get("page", 2, async { Err(broken("no store")) });
        assert!(failed.await.is_err());
        assert_eq!(cache.latest("page"), Some((1, Arc::new("old"))));
        let again = cache.get("page", 2, slowly(2, "new")).await;
        assert_eq!(*again.unwrap(), "new");
    }
}
