//! A query, cut into words and signs.

use std::collections::VecDeque;

const SIGNS: &str = "=!<>~";

pub(in crate::jira) struct Words(VecDeque<Word>);

struct Word {
    text: String,
    is_quoted: bool,
}

impl Words {
    pub fn of(jql: &str) -> Words {
        let mut words = VecDeque::new();
        let mut letters = jql.chars().peekable();
        while let Some(first) = letters.next() {
            let is_quoted = matches!(first, '"' | '\'');
            let mut text = String::from(first);
            if is_quoted {
                text = letters
                    .by_ref()
                    .take_while(|letter| *letter != first)
                    .collect();
            } else if first.is_whitespace() {
                continue;
            } else if !"(),".contains(first) {
                let goes_on = |next: &char| {
                    let is_break = next.is_whitespace() || "(),\"'".contains(*next);
                    !is_break && SIGNS.contains(*next) == SIGNS.contains(first)
                };
                text.extend(std::iter::from_fn(|| letters.next_if(goes_on)));
            }
            words.push_back(Word { text, is_quoted });
        }
        Words(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Passes over the next word if it is this one.
    pub fn skip(&mut self, keyword: &str) -> bool {
        let is_next = |word: &mut Word| !word.is_quoted && word.text.eq_ignore_ascii_case(keyword);
        self.0.pop_front_if(is_next).is_some()
    }

    pub fn expect(&mut self, keyword: &str) -> Result<(), String> {
        if self.skip(keyword) {
            Ok(())
        } else {
            Err(self.complaint())
        }
    }

    pub fn take(&mut self) -> Result<String, String> {
        self.0
            .pop_front()
            .map(|word| word.text)
            .ok_or_else(|| self.complaint())
    }

    /// One value, a list of them, or a function, which keeps its brackets.
    pub fn values(&mut self) -> Result<Vec<String>, String> {
        if self.skip("(") {
            let mut values = self.values()?;
            while self.skip(",") {
                values.extend(self.values()?);
            }
            return self.expect(")").map(|()| values);
        }
        let mut value = self.take()?;
        if self.skip("(") {
            self.expect(")")?;
            value.push_str("()");
        }
        Ok(vec![value])
    }

    pub fn complaint(&self) -> String {
        let next = self.0.front().map_or("the end", |word| &word.text);
        format!("Error in the JQL Query: '{next}' is not understood.")
    }
}
