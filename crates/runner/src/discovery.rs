//! Finds what `sprint go` would otherwise have to be told: the repository, its check, and an agent.

mod checkout;

use scrumline_core::runs::settings::Product;
use scrumline_git::Variables;

pub use self::checkout::{Checkout, Target};
pub use crate::recipe::Testing;
use crate::sandbox::{find_program, has_login};

const PRESETS: [Product; 3] = [Product::Claude, Product::Codex, Product::Opencode];

/// The presets whose programs are on the `PATH`. Those that have a login come first.
pub fn installed_agents(user: &Variables) -> Vec<Product> {
    let mut installed = Vec::from(PRESETS);
    installed.retain(|product| find_program(product.as_str(), user).is_some());
    installed.sort_by_key(|product| !has_login(*product, user));
    installed
}

/// Whether its login is known to be missing. On macOS, Claude Code keeps its own in the keychain.
pub fn lacks_login(product: Product, user: &Variables) -> bool {
    let is_in_keychain = cfg!(target_os = "macos") && product == Product::Claude;
    PRESETS.contains(&product) && !is_in_keychain && !has_login(product, user)
}
