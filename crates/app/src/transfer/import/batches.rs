//! Taking in a file's entries some at a time, each batch read while the one before it is stored.

use std::ops::Range;
use std::sync::mpsc::sync_channel;

use scrumline_core::Result;

/// A batch ends at whichever comes first, so that neither long texts nor many items fill the memory.
/// Each costs some dozens of round trips to PostgreSQL.
const ITEMS_AT_ONCE: usize = 4_000;
const BYTES_AT_ONCE: usize = 4 << 20;

/// Splits a file's entries, whose sizes in bytes are given, into those that are taken in together.
pub(super) fn batches(sizes: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut bytes = 0;
    for size in sizes {
        if end - start == ITEMS_AT_ONCE || bytes > BYTES_AT_ONCE {
            batches.push(start..end);
            (start, bytes) = (end, 0);
        }
        end += 1;
        bytes += size;
    }
    batches.push(start..end);
    batches
}

/// Gives `store` what `read` makes of each batch, in order. `read` runs on another thread, one batch ahead.
pub(super) fn read_ahead<T: Send>(
    sizes: impl Iterator<Item = usize>,
    read: impl Fn(Range<usize>) -> Result<T> + Send,
    mut store: impl FnMut(Range<usize>, T) -> Result<()>,
) -> Result<()> {
    let batches = batches(sizes);
    let (sender, received) = sync_channel(0);
    std::thread::scope(|scope| {
        // It stops when storing has failed, since nobody then receives.
        scope.spawn(move || {
            let mut batches = batches.into_iter();
            batches.all(|batch| sender.send((batch.clone(), read(batch))).is_ok())
        });
        let mut received = received.into_iter();
        received.try_for_each(|(batch, entries)| store(batch, entries?))
    })
}
