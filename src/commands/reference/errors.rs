//! `docs/errors.md`, from the comments on the codes.

use scrumline_core::Code;

pub fn page() -> String {
    let mut page = include_str!("errors.md").to_owned();
    for code in Code::ALL {
        if let Some(said) = code.explanation() {
            page += &format!("| `{code}` | {} | {} |\n", said.meaning, said.next_step);
        }
    }
    page
}
