//! What is left of a file once all that cannot affect the check is taken out.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub(super) struct Essence {
    /// Must stay as it is.
    pub fixed: Vec<String>,
    /// May grow but not shrink, like a list of modules or of tests.
    pub listed: BTreeSet<String>,
}

impl Essence {
    pub fn fixed<T: Into<String>>(parts: impl IntoIterator<Item = T>) -> Self {
        Self {
            fixed: parts.into_iter().map(Into::into).collect(),
            listed: BTreeSet::new(),
        }
    }

    pub fn is_kept_in(&self, later: &Self) -> bool {
        self.fixed == later.fixed && self.listed.is_subset(&later.listed)
    }

    /// A dependency may come and go, but without its test framework a build finds no tests, and passes.
    pub fn add_dependency(&mut self, declaration: &str) {
        let folded = declaration.to_lowercase();
        if ["test", "unit", "spock"]
            .iter()
            .any(|word| folded.contains(word))
        {
            self.listed.insert(without_versions(declaration));
        }
    }
}

/// With `#` for each version number. A bare `0.8` may be a threshold, so it stays.
pub(super) fn without_versions(line: &str) -> String {
    let is_part = |c: char| c.is_ascii_alphanumeric() || ".-+".contains(c);
    let mut masked = String::new();
    let mut rest = line;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        masked.push_str(&rest[..start]);
        rest = &rest[start..];
        let (word, after) = rest.split_at(rest.find(|c| !is_part(c)).unwrap_or(rest.len()));
        let lead = masked
            .trim_end_matches(['"', '\'', ' ', '(', 'v'])
            .to_lowercase();
        let is_announced = ["==", ">=", "~=", "~>", "@", "gradle-"]
            .iter()
            .any(|sign| lead.ends_with(sign))
            || masked.ends_with(':')
            || ["version", "channel"].iter().any(|name| {
                lead.trim_end_matches(['=', '>', ':', '"', ' '])
                    .ends_with(name)
            });
        let numbers = word
            .split('.')
            .take_while(|part| part.starts_with(|c: char| c.is_ascii_digit()))
            .count();
        masked.push_str(if numbers >= 3 || numbers == 2 && is_announced {
            "#"
        } else {
            word
        });
        rest = after;
    }
    masked + rest
}

/// Each line that starts in the first column, with the indented ones below it.
pub(super) fn blocks(text: &str) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        match blocks.last_mut() {
            Some(block)
                if line.starts_with([' ', '\t', ')', ']', '}'])
                    || block.starts_with('@') && !block.contains('\n') =>
            {
                block.push('\n');
                block.push_str(line);
            }
            _ => blocks.push(line.to_owned()),
        }
    }
    blocks
}

pub(super) fn is_source_file(word: &str) -> bool {
    const ENDINGS: &str = "c cc cpp cxx h hh hpp hxx m mm o s S cu f90";
    word.rsplit_once('.').is_some_and(|(stem, ending)| {
        ENDINGS.split(' ').any(|known| known == ending)
            && !stem.contains([';', '`', '&', '|', '#', '='])
    })
}
