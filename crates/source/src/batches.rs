//! Taking in a file's entries some at a time, each batch read while the one before it is stored.

use std::ops::Range;
use std::sync::mpsc::sync_channel;

use scrumline_core::Result;

/// A batch ends at whichever comes first, so that neither long texts nor many items fill the memory.
#[derive(Clone, Copy)]
pub struct BatchSize {
    items: usize,
    bytes: usize,
}

impl BatchSize {
    pub const SMALL: Self = Self {
        items: 2_000,
        bytes: 2 << 20,
    };
    /// For a store across a network, where each batch costs some dozens of round trips.
    pub const LARGE: Self = Self {
        items: 12_000,
        bytes: 12 << 20,
    };
}

/// Splits a file's entries, whose sizes in bytes are given, into those that are taken in together.
pub fn batches(most: BatchSize, sizes: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut end = 0;
    let mut bytes = 0;
    for size in sizes {
        if end - start == most.items || bytes > most.bytes {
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
pub fn read_ahead<T: Send>(
    most: BatchSize,
    sizes: impl Iterator<Item = usize>,
    read: impl Fn(Range<usize>) -> Result<T> + Send,
    mut store: impl FnMut(Range<usize>, T) -> Result<()>,
) -> Result<()> {
    let batches = batches(most, sizes);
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
