//! What a file cannot tell and the user can.

use std::collections::BTreeMap;

use scrumline_api::transfer::ImportFile;
use scrumline_core::Category;
use scrumline_core::transfer::DateOrder;
use scrumline_jira::csv::fold;
use scrumline_store::facts::Fact;
use serde::{Deserialize, Serialize};

/// All that the user has said of a project's files, so that they are asked once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Answers {
    /// By folded name.
    pub statuses: BTreeMap<String, Category>,
    pub date_order: Option<DateOrder>,
}

impl Fact for Answers {
    const NAME: &'static str = "import_answers";
}

impl Answers {
    pub fn add(&mut self, options: &ImportFile) {
        self.statuses.extend(
            options
                .statuses
                .iter()
                .map(|answer| (fold(&answer.status), answer.category)),
        );
        self.date_order = options.date_order.or(self.date_order);
    }
}
