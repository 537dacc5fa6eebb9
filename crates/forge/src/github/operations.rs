//! The documents in `queries/`, each joined with the fragments that it uses.

use super::graphql::{Mutation, Query};

macro_rules! operations {
    ($($constant:ident: $kind:ident $name:literal = $($file:literal)+;)*) => {
        $(pub(super) const $constant: $kind = $kind {
            name: $name,
            document: concat!($(include_str!(concat!("queries/", $file, ".graphql"))),+),
        };)*

        #[cfg(test)]
        const DOCUMENTS: &[&str] = &[$($constant.document),*];
    };
}

operations! {
    LIST: Query "PullRequests" = "list" "summary" "who";
    LIST_WITH_ISSUES: Query "PullRequests" = "list_with_issues" "summary" "who";
    TRAILS: Query "Trails" = "trails" "reviews" "reviewer" "who";
    PLAIN_TRAILS: Query "PlainTrails" = "plain_trails" "reviews" "reviewer" "who";
    FIND: Query "Find" = "find";
    REPOSITORY: Query "Repository" = "repository";
    METHODS: Query "Methods" = "methods";
    MERGE_STATE: Query "MergeState" = "merge_state" "who";
    CHECKS: Query "Checks" = "checks";
    THREADS: Query "Threads" = "threads" "who";
    REVIEW_TEXTS: Query "ReviewTexts" = "review_texts" "who";
    COMMENTS: Query "Comments" = "comments" "who";
    PERMISSION: Query "Permission" = "permission";
    OPEN: Mutation "Open" = "open";
    MERGE: Mutation "Merge" = "merge";
    ENQUEUE: Mutation "Enqueue" = "enqueue";
    DEQUEUE: Mutation "Dequeue" = "dequeue";
    STOP_AUTO_MERGE: Mutation "StopAutoMerge" = "stop_auto_merge";
    CLOSE: Mutation "Close" = "close";
    COMMENT: Mutation "Comment" = "comment";
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use scrumline_standins::graphql::Schema;

    #[test]
    #[ignore = "needs SCRUMLINE_TEST_DATA"]
    fn every_operation_is_valid_against_the_published_schema() {
        let data =
            PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"));
        let text = std::fs::read_to_string(data.join("sources/schemas/github.graphql")).unwrap();
        let schema = Schema::parse(&text);
        for document in super::DOCUMENTS {
            assert_eq!(schema.faults(document), [""; 0], "{document}");
        }
        for (right, wrong) in [
            ("headRefOid", "headOid"),
            ("first: $first", "top: $first"),
            ("$first: Int!", "$first: String!"),
            ("UPDATED_AT", "CHANGED_AT"),
            ("author { ...Who }", "author"),
            ("owner: $owner, ", ""),
            ("Who on Actor", "Who on Commit"),
        ] {
            assert!(
                !schema
                    .faults(&super::LIST.document.replace(right, wrong))
                    .is_empty(),
                "{wrong}"
            );
        }
    }
}
