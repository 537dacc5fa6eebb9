//! The few sums that several figures share.

/// The smallest of the `sorted` values that at least `percent` of them do not exceed (the nearest rank).
pub(super) fn percentile<T: Copy>(sorted: &[T], percent: usize) -> Option<T> {
    sorted
        .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
        .copied()
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = sorted(values);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The standard deviation of a sample, as a part of its mean. `None` for one value, or a mean of zero.
pub(super) fn spread(values: &[f64]) -> Option<f64> {
    let mean = mean(values.iter().copied()).filter(|mean| *mean > 0.0)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt() / mean)
}

pub(super) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values
}

/// Turns log-odds into a probability.
pub(super) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub(super) fn rounded(value: f64, places: i32) -> f64 {
    let scale = 10_f64.powi(places);
    // Adding zero turns the -0 of an empty sum into 0.
    (value * scale).round() / scale + 0.0
}

/// A share from 0 to 1 as `62%`.
pub fn percent(share: f64) -> String {
    format!("{}%", rounded(share * 100.0, 0))
}

/// How often a case that came true scored higher than one that did not, a tie counting half.
/// `None` unless there are cases of both kinds.
pub fn auc(cases: impl Iterator<Item = (f64, bool)> + Clone) -> Option<f64> {
    let others = sorted(
        cases
            .clone()
            .filter(|(_, came_true)| !came_true)
            .map(|(score, _)| score),
    );
    let beaten = |score: f64| {
        let below = others.partition_point(|o| *o < score);
        let up_to = others.partition_point(|o| *o <= score);
        (below + up_to) as f64 / 2.0 / others.len() as f64
    };
    mean(
        cases
            .filter(|(_, came_true)| *came_true && !others.is_empty())
            .map(|(score, _)| beaten(score)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let values = [15, 20, 35, 40, 50];
        assert_eq!(
            [5, 30, 40, 50, 85].map(|p| percentile(&values, p).unwrap()),
            [15, 20, 20, 35, 50]
        );
        assert_eq!(percentile::<u8>(&[], 50), None);
        assert_eq!(
            (median([4.0, 1.0, 2.0, 9.0]), median([])),
            (Some(3.0), None)
        );
    }

    #[test]
    fn auc_counts_pairs_in_the_right_order_and_ties_as_half() {
        // Of the four pairs, three are in order and one is tied.
        assert_eq!(
            auc([(0.9, true), (0.5, true), (0.5, false), (0.1, false)].into_iter()),
            Some(0.875)
        );
        assert_eq!(auc([(0.9, true)].into_iter()), None);
    }
}
