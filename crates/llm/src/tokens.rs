use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Cached input included.
    pub input: usize,
    /// Thinking included.
    pub output: usize,
}

impl Usage {
    pub fn total(self) -> usize {
        self.input + self.output
    }

    /// Counts arrive as 32 bits, so that no sum of them overflows.
    pub(crate) fn of(input: impl IntoIterator<Item = Option<u32>>, output: Option<u32>) -> Self {
        Self {
            input: input.into_iter().flatten().map(|count| count as usize).sum(),
            output: output.unwrap_or(0) as usize,
        }
    }
}

/// A count of tokens with no tokenizer, which errs on the high side for prose, JSON and other scripts.
pub fn estimate(text: &str) -> usize {
    let twelfths = |c: char| match c {
        ' ' => 1,
        'a'..='z' => 3,
        'A'..='Z' => 6,
        '0'..='9' => 12,
        _ if c.is_ascii() => 8,
        _ => 6 * c.len_utf8(),
    };
    text.chars().map(twelfths).sum::<usize>().div_ceil(12)
}
