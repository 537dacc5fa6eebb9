//! What ties pull requests to issues: the words "Closes #12".

use super::site::Site;
use crate::forge::{Act, Pull};

const KEYWORDS: [&str; 9] = [
    "close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved",
];

impl Site {
    /// The issues that a pull request of this repository says it closes.
    pub(super) fn closed_by(&self, repository: usize, pull: &Pull) -> Vec<usize> {
        let references = self.references(repository, pull).into_iter();
        references
            .filter_map(|(path, number)| self.find(path, number))
            .collect()
    }

    /// Each with the place of its repository.
    pub(super) fn closers_of(&self, issue: usize) -> Vec<(usize, &Pull)> {
        let name = (self.path_of(issue), self.issues[issue].number);
        let mut closers = Vec::new();
        for (place, repository) in self.repositories.iter().enumerate() {
            let closing = repository
                .pulls
                .iter()
                .filter(|pull| self.references(place, pull).contains(&name));
            closers.extend(closing.map(|pull| (place, pull)));
        }
        closers
    }

    /// Lets checks and queues go on, and closes the issues of what has been merged since the last call.
    pub(super) fn advance(&mut self) {
        for repository in 0..self.repositories.len() {
            self.repositories[repository].advance();
            let pulls = self.repositories[repository].pulls.iter();
            let is_new = |pull: &&Pull| {
                pull.last(&Act::Merge).is_some()
                    && !self.followed.contains(&(repository, pull.number))
            };
            for pull in Vec::from_iter(pulls.filter(is_new).cloned()) {
                self.followed.insert((repository, pull.number));
                let merge = pull.last(&Act::Merge).expect("it is merged");
                for issue in self.closed_by(repository, &pull) {
                    if self.issues[issue].closed.is_none() {
                        self.editor(issue).by(&merge.by).at(merge.at).close();
                    }
                }
            }
        }
    }

    fn references<'a>(&'a self, repository: usize, pull: &'a Pull) -> Vec<(&'a str, u32)> {
        let words = Vec::from_iter(pull.body.split_whitespace());
        let after_keywords = words
            .windows(2)
            .filter(|pair| KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(pair[0])));
        let reference = |word: &'a str| {
            let (path, number) = word.trim_end_matches(['.', ',']).split_once('#')?;
            let path = if path.is_empty() {
                self.repositories[repository].path.as_str()
            } else {
                path
            };
            Some((path, number.parse().ok()?))
        };
        after_keywords
            .filter_map(|pair| reference(pair[1]))
            .collect()
    }
}
