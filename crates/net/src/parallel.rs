//! Several requests at once, on plain threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread::{self, ScopedJoinHandle};

/// Hands each result to `take` on this thread, as it arrives. After a failure no new work starts,
/// but what was under way is still handed over, so that it need not be fetched again.
pub fn stream<T: Sync, R: Send, F: Send, E: From<F>>(
    at_once: usize,
    inputs: &[T],
    work: impl Fn(&T) -> Result<R, F> + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        // A short queue keeps memory flat when `take` is the slower side.
        let (sender, results) = mpsc::sync_channel(2);
        for _ in 0..inputs.len().min(at_once) {
            let sender = sender.clone();
            let next = &next;
            let work = &work;
            scope.spawn(move || {
                while let Some(input) = inputs.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let result = work(input);
                    if result.is_err() {
                        next.store(inputs.len(), Ordering::Relaxed);
                    }
                    if sender.send(result).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let mut first_failure = None;
        for result in results {
            match result {
                Ok(value) => take(value)?,
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        first_failure.map_or(Ok(()), |failure| Err(failure.into()))
    })
}

/// The results, in the order of the inputs.
pub fn map<T: Sync, R: Send, F: Send>(
    at_once: usize,
    inputs: &[T],
    work: impl Fn(&T) -> Result<R, F> + Sync,
) -> Result<Vec<R>, F> {
    let numbered: Vec<_> = inputs.iter().enumerate().collect();
    let mut results = Vec::with_capacity(inputs.len());
    stream(
        at_once,
        &numbered,
        |&(number, input)| work(input).map(|result| (number, result)),
        |result| {
            results.push(result);
            Ok::<_, F>(())
        },
    )?;
    results.sort_by_key(|(number, _)| *number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// Passes a thread's panic on.
pub fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
