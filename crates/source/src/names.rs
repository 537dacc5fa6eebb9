//! Our names for a source's things.

use sha2::{Digest, Sha256};

/// Six bytes stay exact as a number in JavaScript.
const NUMBER_BYTES: usize = 6;

/// A sprint's or a board's number, for a source whose ids are text. The same id always gives the same number.
pub fn number_for(id: &str) -> i64 {
    let digest = Sha256::digest(id.as_bytes());
    let bytes = digest.iter().take(NUMBER_BYTES);
    bytes.fold(0, |number, byte| number << 8 | i64::from(*byte))
}

/// An actor's account, from the key under `[people]` that holds such ids and the id itself. One login may be two
/// people's in two services.
pub fn account(service: &str, id: &str) -> String {
    format!("{service}:{}", id.trim().trim_start_matches('@'))
}

#[cfg(test)]
mod tests {
    /// Numbers are stored, so the rule may never change.
    #[test]
    fn a_number_is_the_start_of_the_ids_sha_256() {
        assert_eq!(super::number_for("abc"), 0xba78_16bf_8f01);
    }
}
