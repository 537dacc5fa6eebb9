use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A place in the backlog: text that sorts bytewise.
///
/// Our own ranks are base-36 fractions, so there is room between any two and moving
/// an item touches no other.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct Rank(String);

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
/// Ranks at either end of a backlog count in this many digits, so they never grow.
const WIDTH: usize = 8;
const MIDDLE: u64 = 36u64.pow(WIDTH as u32) / 2;

impl Rank {
    /// The rank of the `position`th item of a fresh backlog.
    pub fn nth(position: usize) -> Self {
        Self::counted(MIDDLE + position as u64)
    }

    /// A rank between two of our own; `None` is that end of the backlog.
    pub fn between(before: Option<&Self>, after: Option<&Self>) -> Self {
        match (before, after) {
            (None, None) => Self::nth(0),
            (Some(last), None) => Self::counted(last.count() + 1),
            (None, Some(first)) => Self::counted(first.count().saturating_sub(1)),
            (Some(low), Some(high)) => Self::midpoint(low.0.as_bytes(), high.0.as_bytes()),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn counted(count: u64) -> Self {
        let digit = |place: usize| DIGITS[(count / 36u64.pow(place as u32) % 36) as usize] as char;
        Self((0..WIDTH).rev().map(digit).collect())
    }

    fn count(&self) -> u64 {
        (0..WIDTH).fold(0, |count, place| {
            count * 36 + digit_at(self.0.as_bytes(), place) as u64
        })
    }

    fn midpoint(low: &[u8], high: &[u8]) -> Self {
        let mut rank = String::new();
        let mut is_bounded = true;
        for place in 0.. {
            let floor = digit_at(low, place);
            let ceiling = if is_bounded && place < high.len() {
                digit_at(high, place)
            } else {
                DIGITS.len()
            };
            if ceiling > floor + 1 {
                rank.push(DIGITS[floor.midpoint(ceiling)] as char);
                break;
            }
            rank.push(DIGITS[floor] as char);
            is_bounded &= ceiling == floor;
        }
        Self(rank)
    }
}

fn digit_at(rank: &[u8], place: usize) -> usize {
    rank.get(place)
        .and_then(|byte| char::from(*byte).to_digit(36))
        .unwrap_or(0) as usize
}

impl From<String> for Rank {
    fn from(rank: String) -> Self {
        Self(rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_always_room_between_two_ranks() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut ranks: Vec<Rank> = Vec::new();
            for _ in 0..300 {
                // Crowding the first few places makes the longest ranks.
                let place = random.usize(..=ranks.len().min(1 + seed as usize * 15));
                let rank = Rank::between(ranks[..place].last(), ranks.get(place));
                ranks.insert(place, rank);
            }
            assert!(ranks.is_sorted_by(|a, b| a < b), "seed {seed}");
        }
    }

    #[test]
    fn appending_does_not_grow_ranks() {
        let last = (0..5000).fold(Rank::nth(0), |last, _| Rank::between(Some(&last), None));
        assert_eq!(last, Rank::nth(5000));
    }
}
