//! Trying a request again after a passing failure.

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};

const MOST_ATTEMPTS: usize = 3;

/// Tries again as long as there is time. `least_wait` says how long a failure asks us to wait, or `None` if
/// repeating would not help.
pub fn until<T, E>(
    deadline: Instant,
    attempt: impl Fn() -> Result<T, E>,
    least_wait: impl Fn(&E) -> Option<Duration>,
) -> Result<T, E> {
    let mut pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(200))
        .with_max_times(MOST_ATTEMPTS - 1)
        .with_jitter()
        .build();
    loop {
        let failure = match attempt() {
            Ok(answer) => return Ok(answer),
            Err(failure) => failure,
        };
        let pause = least_wait(&failure).and_then(|least| Some(pauses.next()?.max(least)));
        let left = deadline.saturating_duration_since(Instant::now());
        match pause.filter(|pause| *pause < left) {
            Some(pause) => std::thread::sleep(pause),
            None => return Err(failure),
        }
    }
}
