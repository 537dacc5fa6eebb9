//! The documents in `queries/`, each joined with the fragments that it uses.

use scrumline_net::graphql::{Mutation, Query};

/// A query that takes `$first` and `$after`.
#[derive(Clone, Copy)]
pub(crate) struct List {
    pub query: Query,
    /// Where the list is in an answer's data.
    pub pointer: &'static str,
    /// As many as keep a page under the limit of complexity.
    pub page_size: usize,
}

macro_rules! operation {
    ($kind:ident $name:literal = $($file:literal)+) => {
        $kind {
            name: $name,
            document: concat!($(include_str!(concat!("queries/", $file, ".graphql"))),+),
        }
    };
}

macro_rules! lists {
    ($($constant:ident: $name:literal at $pointer:literal by $size:literal = $($file:literal)+;)*) => {
        $(pub(crate) const $constant: List = List {
            query: operation!(Query $name = $($file)+ "page"),
            pointer: $pointer,
            page_size: $size,
        };)*

        #[cfg(test)]
        const LISTS: &[List] = &[$($constant),*];
    };
}

pub(crate) const TEAM: Query = operation!(Query "Team" = "team");
pub(crate) const TRIAL: Query = operation!(Query "Trial" = "trial");
pub(crate) const PROJECT_OF: Query = operation!(Query "ProjectOf" = "project_of");
pub(crate) const ONE_ISSUE: Query = operation!(Query "OneIssue" = "one_issue" "whole" "glance" "person" "relations" "far_end" "entry" "remark" "page");
pub(crate) const POSTED: Query = operation!(Query "Posted" = "posted");
pub(crate) const COMMENT: Mutation = operation!(Mutation "Comment" = "comment");
pub(crate) const MOVE: Mutation = operation!(Mutation "Move" = "move");

lists! {
    USERS: "Users" at "/users" by 250 = "users" "person";
    LABELS: "Labels" at "/issueLabels" by 250 = "labels";
    PROJECTS: "Projects" at "/projects" by 250 = "projects";
    MILESTONES: "Milestones" at "/projectMilestones" by 250 = "milestones";
    CYCLES: "Cycles" at "/cycles" by 250 = "cycles";
    CARRIED_OVER: "CarriedOver" at "/cycle/uncompletedIssuesUponClose" by 250 = "carried_over";
    CHILDREN_ELSEWHERE: "ChildrenElsewhere" at "/issues" by 250 = "children_elsewhere" "far_end";
    ALL_ISSUES: "AllIssues" at "/issues" by 250 = "all_issues" "glance" "person";
    CHANGED_ISSUES: "ChangedIssues" at "/issues" by 250 = "changed_issues" "glance" "person";
    WATCHED_ISSUES: "WatchedIssues" at "/issues" by 100 = "watched_issues" "glance" "person" "relations" "far_end";
    ISSUES: "Issues" at "/issues" by 25 = "issues" "whole" "glance" "person" "relations" "far_end" "entry" "remark";
    ISSUE_IDS: "IssueIds" at "/issues" by 250 = "issue_ids";
    ALL_IN_FULL: "AllInFull" at "/issues" by 25 = "all_in_full" "whole" "glance" "person" "relations" "far_end" "entry" "remark";
    ALL_WATCHED: "AllWatched" at "/issues" by 100 = "all_watched" "glance" "person" "relations" "far_end";
    ALL_COMMENTS: "AllComments" at "/comments" by 250 = "all_comments" "remark";
    LABELS_OF: "LabelsOf" at "/issue/labels" by 100 = "labels_of";
    MORE_HISTORY: "MoreHistory" at "/issue/history" by 100 = "more_history" "entry";
    MORE_COMMENTS: "MoreComments" at "/issue/comments" by 100 = "more_comments" "remark";
    MORE_RELATIONS: "MoreRelations" at "/issue/relations" by 100 = "more_relations" "far_end";
    MORE_INVERSE_RELATIONS: "MoreInverseRelations" at "/issue/inverseRelations" by 100 = "more_inverse_relations" "far_end";
    ALL_RELATIONS: "AllRelations" at "/issueRelations" by 250 = "all_relations" "far_end";
    COMMENT_STAMPS: "CommentStamps" at "/comments" by 250 = "comment_stamps";
}

#[cfg(test)]
mod tests {
    use scrumline_standins::linear::published_schema;

    use super::*;
    use crate::optional::{FIELDS, without};

    #[test]
    #[ignore = "needs SCRUMLINE_TEST_DATA"]
    fn every_operation_is_valid_against_the_published_schema() {
        let schema = published_schema().expect("SCRUMLINE_TEST_DATA");
        let lists = LISTS.iter().map(|list| list.query.document);
        for document in lists.chain([
            TEAM.document,
            TRIAL.document,
            PROJECT_OF.document,
            ONE_ISSUE.document,
            POSTED.document,
            COMMENT.document,
            MOVE.document,
        ]) {
            assert_eq!(schema.faults(document), [""; 0], "{document}");
            let plainest = without(document, |name| {
                FIELDS.iter().any(|(field, _)| *field == name)
            });
            assert_eq!(schema.faults(&plainest), [""; 0], "{plainest}");
        }
        assert!(
            !schema
                .faults(&TEAM.document.replace("urlKey", "url_key"))
                .is_empty()
        );
    }
}
