//! What agents' runs used, in words. What is unknown is said, and is never shown as nothing.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bill, Tokens};
use crate::text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Spending {
    /// Of the runs that reported any.
    pub tokens: Option<Tokens>,
    pub bill: Bill,
}

impl Spending {
    /// Of one run that left no word of what it used.
    pub const UNKNOWN: Self = Self {
        tokens: None,
        bill: Bill {
            dollars: None,
            unpriced_runs: 1,
            uncounted_runs: 1,
        },
    };

    /// Such as "1.9 million tokens".
    pub fn tokens_in_words(&self) -> String {
        let Some(counted) = self.tokens.map(Tokens::counted) else {
            return "tokens unknown".to_owned();
        };
        let at_least = if self.bill.uncounted_runs > 0 {
            "at least "
        } else {
            ""
        };
        match counted {
            0..1_000 => format!("{at_least}{}", text::count(counted as usize, "token")),
            1_000..1_000_000 => {
                format!("{at_least}{} tokens", text::grouped(counted))
            }
            _ => format!("{at_least}{:.1} million tokens", counted as f64 / 1e6),
        }
    }

    /// Such as "at least $3.20". An agent that has no prices for its model reports a cost of nothing.
    pub fn cost_in_words(&self) -> String {
        match self.bill.dollars.filter(|cost| cost.0 > 0) {
            None => "cost unknown".to_owned(),
            Some(cost) if self.bill.unpriced_runs > 0 => format!("at least {cost}"),
            Some(cost) => cost.to_string(),
        }
    }

    /// Why the figures are not whole, if they are not.
    pub fn gap(&self) -> Option<String> {
        let lacking = |runs: u32, what: &str| {
            (runs > 0).then(|| {
                format!(
                    "{} did not report {what}",
                    text::count(runs as usize, "run")
                )
            })
        };
        if self.bill.unpriced_runs == self.bill.uncounted_runs {
            return lacking(self.bill.unpriced_runs, "a cost or all tokens");
        }
        let gaps = [
            lacking(self.bill.unpriced_runs, "a cost"),
            lacking(self.bill.uncounted_runs, "all tokens"),
        ];
        gaps.into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}, and {second}"))
    }
}

impl std::iter::Sum for Spending {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            tokens: Tokens::total([sum.tokens, part.tokens]),
            bill: sum.bill + part.bill,
        })
    }
}

impl fmt::Display for Spending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.tokens_in_words(), self.cost_in_words())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(input: u64, dollars: f64) -> Spending {
        Spending {
            tokens: Some(Tokens {
                input,
                ..Tokens::default()
            }),
            bill: Bill {
                dollars: Some(dollars.into()),
                ..Bill::default()
            },
        }
    }

    #[test]
    fn what_is_unknown_is_said_and_is_never_nothing() {
        let words = |runs: &[Spending]| runs.iter().copied().sum::<Spending>().to_string();
        assert_eq!(
            words(&[run(1_000, 1.5), run(50, 1.7)]),
            "1,050 tokens, $3.20"
        );
        assert_eq!(
            words(&[run(1_900_000, 0.0)]),
            "1.9 million tokens, cost unknown"
        );
        assert_eq!(
            words(&[run(7, 2.0), Spending::UNKNOWN]),
            "at least 7 tokens, at least $2.00"
        );
        assert_eq!(words(&[Spending::UNKNOWN]), "tokens unknown, cost unknown");
        assert_eq!(run(1, 1.0).gap(), None);
    }
}
