//! What tools leave behind in a working copy, and nobody means to commit.

use std::sync::LazyLock;

use super::class::built_in;
use super::{Paths, StoryCard};

const LITTER: &str = "**/*.orig **/*.rej **/*.bak **/*.swp **/*.swo **/*~ **/.DS_Store **/Thumbs.db **/nohup.out
    **/*.pyc **/*.log **/*debug.log.* **/*_BACKUP_[0-9]* **/*_BASE_[0-9]* **/*_LOCAL_[0-9]* **/*_REMOTE_[0-9]*
    **/.coverage **/.coverage.* **/.nyc_output/** **/.pytest_cache/** **/.mypy_cache/** **/.ruff_cache/** **/.eslintcache";

/// Tests keep odd files on purpose.
const SAMPLES: &str = "**/fixtures/** **/__fixtures__/** **/testdata/** **/test-data/** **/test_data/** **/test/resources/**";

/// For a file that the story adds. A scope that names its kind of file, such as `logs/*.log`, asks for it.
pub fn is_litter(path: &str, card: &StoryCard) -> bool {
    static NAMES: LazyLock<(Paths, Paths)> =
        LazyLock::new(|| (built_in(LITTER), built_in(SAMPLES)));
    let (litter, samples) = &*NAMES;
    let asks_for_it = || {
        let patterns = card.story.scope.0.iter().chain(&card.granted.0);
        let of_litter = patterns.filter(|pattern| litter.cover(&pattern.example()));
        Paths(of_litter.cloned().collect()).cover(path)
    };
    litter.cover(path) && !samples.cover(path) && !asks_for_it()
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::runs::{Story, StoryOrigin};

    #[test]
    fn leftovers_are_litter_unless_they_are_samples_or_asked_for() {
        let story = Story {
            scope: built_in("** logs/*.log"),
            ..Story::blank("APP-1".parse().unwrap())
        };
        let card = StoryCard::new(
            story,
            String::new(),
            StoryOrigin::Committed,
            Timestamp::UNIX_EPOCH,
        );
        for path in [
            "debug.log",
            "src/debug.log",
            "src/a.js.orig",
            "a.rs~",
            ".coverage",
            ".pytest_cache/v/cache",
        ] {
            assert!(is_litter(path, &card), "{path}");
        }
        for path in [
            "src/log.rs",
            ".coveragerc",
            "tests/fixtures/a.log",
            "logs/sample.log",
        ] {
            assert!(!is_litter(path, &card), "{path}");
        }
    }
}
