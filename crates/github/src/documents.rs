//! The queries in `queries.graphql`, each without the parts that a server lacks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

const DEFINITIONS: &str = include_str!("queries.graphql");
const TAG: &str = "# needs ";
const CURSOR: &str = "$after";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Operation(pub &'static str);

macro_rules! operations {
    ($($constant:ident = $name:literal),* $(,)?) => {
        $(pub(crate) const $constant: Operation = Operation($name);)*

        #[cfg(test)]
        const OPERATIONS: &[Operation] = &[$($constant),*];
    };
}

operations! {
    REPOSITORY = "IssueRepository",
    MILESTONES = "Milestones",
    BOARD = "Project",
    ALL_ISSUES = "AllIssues",
    LATEST_ISSUES = "LatestIssues",
    TIES = "Ties",
    ISSUES = "Issues",
    CARD_LIST = "ItemStamps",
    CARD_TIMES = "ItemTimes",
    CARDS = "Items",
    CARDS_OF_ISSUE = "ItemsOfIssue",
}

/// The lists within an issue or a card, each with the operation that gives its later pages.
pub(crate) const LISTS: [(&str, Operation); 8] = [
    ("assignees", Operation("MoreAssignees")),
    ("labels", Operation("MoreLabels")),
    ("blockedBy", Operation("MoreBlockers")),
    ("blocking", Operation("MoreBlocking")),
    ("subIssues", Operation("MoreChildren")),
    ("closedByPullRequestsReferences", Operation("MorePulls")),
    ("timelineItems", Operation("MoreTimeline")),
    ("fieldValues", Operation("MoreValues")),
];

/// Something that an issue can be read without. It is stored, so rename nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Type,
    Milestone,
    Parent,
    ParentEvents,
    Children,
    ChildCounts,
    Blockers,
    BlockerEvents,
    BlockerCounts,
    Blocking,
    Pulls,
    Association,
    EditTime,
    Editor,
    StatusEvents,
    IssueFields,
    Archive,
    Address,
}

pub(crate) type Parts = BTreeSet<Part>;

/// Each with what the schema calls it.
const PARTS: [(Part, &str); 18] = [
    (Part::Type, "issueType"),
    (Part::Milestone, "milestone"),
    (Part::Parent, "parent"),
    (Part::ParentEvents, "ParentIssueAddedEvent"),
    (Part::Children, "subIssues"),
    (Part::ChildCounts, "subIssuesSummary"),
    (Part::Blockers, "blockedBy"),
    (Part::BlockerEvents, "BlockedByAddedEvent"),
    (Part::BlockerCounts, "issueDependenciesSummary"),
    (Part::Blocking, "blocking"),
    (Part::Pulls, "closedByPullRequestsReferences"),
    (Part::Association, "authorAssociation"),
    (Part::EditTime, "lastEditedAt"),
    (Part::Editor, "editor"),
    (Part::StatusEvents, "ProjectV2ItemStatusChangedEvent"),
    (Part::IssueFields, "issueFieldValue"),
    (Part::Archive, "archivedStates"),
    (Part::Address, "url"),
];

impl Part {
    pub fn all() -> Parts {
        PARTS.iter().map(|(part, _)| *part).collect()
    }

    pub fn named(name: &str) -> Option<Self> {
        PARTS
            .iter()
            .find(|(_, own)| *own == name)
            .map(|(part, _)| *part)
    }
}

impl Operation {
    /// The operation and the fragments that it uses.
    pub fn document(self, without: &Parts) -> String {
        let mut definitions = vec![definition(&format!("query {}(", self.0), without)];
        let mut fragments = BTreeSet::new();
        let mut visited = 0;
        while let Some(text) = definitions.get(visited).cloned() {
            let new = spreads(&text).filter(|name| fragments.insert((*name).to_owned()));
            definitions.extend(new.map(|name| definition(&format!("fragment {name} "), without)));
            visited += 1;
        }
        let document = definitions.concat();
        // A server refuses a variable that is declared and not used.
        if document.matches(CURSOR).count() == 1 {
            document.replace(&format!(", {CURSOR}: String"), "")
        } else {
            document
        }
    }
}

fn definition(beginning: &str, without: &Parts) -> String {
    let lines = DEFINITIONS
        .lines()
        .skip_while(|line| !line.starts_with(beginning));
    let mut text = String::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        let (code, needs) = line.split_once(TAG).unwrap_or((line, ""));
        if Part::named(needs).is_none_or(|part| !without.contains(&part)) {
            text.push_str(code.trim());
            text.push('\n');
        }
    }
    text
}

/// The names in `...Name`.
fn spreads(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .split("...")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    names.filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use scrumline_standins::graphql::Schema;

    use super::*;

    #[test]
    fn every_tag_names_a_part_and_every_part_is_used() {
        let code = DEFINITIONS.lines().filter(|line| !line.starts_with('#'));
        let tags = code.filter_map(|line| Some(line.split_once(TAG)?.1));
        assert_eq!(
            Parts::from_iter(tags.map(|tag| Part::named(tag).expect(tag))),
            Part::all()
        );
    }

    #[test]
    #[ignore = "needs SCRUMLINE_TEST_DATA"]
    fn every_operation_is_valid_against_the_published_schema_whatever_it_goes_without() {
        let data =
            PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"));
        let text = std::fs::read_to_string(data.join("sources/schemas/github.graphql")).unwrap();
        let schema = Schema::parse(&text);
        let singles = Part::all().into_iter().map(|part| Parts::from([part]));
        let choices = Vec::from_iter(singles.chain([Parts::new(), Part::all()]));
        let operations = OPERATIONS
            .iter()
            .copied()
            .chain(LISTS.map(|(_, more)| more));
        let queries =
            operations.flat_map(|operation| choices.iter().map(move |it| operation.document(it)));
        let mutations = crate::writer::MUTATIONS.map(|it| it.document.to_owned());
        for document in BTreeSet::from_iter(queries.chain(mutations)) {
            assert_eq!(schema.faults(&document), [""; 0], "{document}");
        }
    }
}
