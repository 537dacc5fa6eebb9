//! Ranks for a board's order that change for as few cards as they can, since a new rank rewrites an item.

use scrumline_core::Rank;

/// `earlier` has each card's last rank, in the present order. The ranks that come back rise.
pub(crate) fn in_order(earlier: &[Option<&Rank>]) -> Vec<Rank> {
    let mut ranks = Vec::with_capacity(earlier.len());
    for place in longest_rise(earlier) {
        let kept = earlier[place].expect("a rise has only ranks");
        fill_up_to(&mut ranks, place, Some(kept));
        ranks.push(kept.clone());
    }
    fill_up_to(&mut ranks, earlier.len(), None);
    ranks
}

/// The places of as many ranks as possible that are still in order.
fn longest_rise(ranks: &[Option<&Rank>]) -> Vec<usize> {
    // For each length, the place of the lowest rank in which a rise of that length ends.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = vec![None; ranks.len()];
    for (place, rank) in ranks.iter().enumerate().filter(|(_, rank)| rank.is_some()) {
        let length = ends.partition_point(|end| ranks[*end] < *rank);
        before[place] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    let mut rise = Vec::from_iter(std::iter::successors(ends.last().copied(), |place| {
        before[*place]
    }));
    rise.reverse();
    rise
}

/// Adds ranks below `next` until there are `length`.
fn fill_up_to(ranks: &mut Vec<Rank>, length: usize, next: Option<&Rank>) {
    let missing = length - ranks.len();
    match (ranks.last().cloned(), next) {
        _ if missing == 0 => {}
        (Some(last), Some(next)) => {
            // Halving keeps the ranks of a long run short.
            let middle = Rank::between(Some(&last), Some(next));
            fill_up_to(ranks, ranks.len() + missing / 2, Some(&middle));
            ranks.push(middle);
            fill_up_to(ranks, length, Some(next));
        }
        (None, Some(next)) => {
            let falling =
                std::iter::successors(Some(next.clone()), |it| Some(Rank::between(None, Some(it))));
            ranks.extend(falling.skip(1).take(missing));
            ranks.reverse();
        }
        (_, None) => (0..missing).for_each(|_| ranks.push(Rank::between(ranks.last(), None))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_one_card_changes_one_rank() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut ranks = in_order(&[None; 40]);
            for _ in 0..30 {
                let mut earlier = Vec::from_iter(ranks.iter().map(Some));
                let moved = earlier.remove(random.usize(..earlier.len()));
                earlier.insert(random.usize(..=earlier.len()), moved);
                let place = random.usize(..=earlier.len());
                earlier.splice(place..place, vec![None; random.usize(..4)]);
                let new = in_order(&earlier);
                assert!(
                    new.len() == earlier.len() && new.is_sorted_by(|a, b| a < b),
                    "seed {seed}"
                );
                let changed = earlier
                    .iter()
                    .zip(&new)
                    .filter(|(old, new)| old.is_some_and(|old| old != *new));
                assert!(changed.count() <= 1, "seed {seed}");
                ranks = new;
            }
        }
    }
}
