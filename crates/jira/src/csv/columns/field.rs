//! What a column can hold.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    Key,
    Id,
    Summary,
    Type,
    Status,
    StatusCategory,
    Resolution,
    Priority,
    Assignee,
    AssigneeId,
    Reporter,
    ReporterId,
    Creator,
    CreatorId,
    Created,
    Updated,
    Resolved,
    CategoryChanged,
    Due,
    Description,
    Comment,
    Labels,
    Releases,
    SecurityLevel,
    Parent,
    ParentKey,
    EpicLink,
    Sprint,
    Points,
    Flagged,
    Rank,
    InwardLink,
    OutwardLink,
    /// Of no use itself, but a sign of an export of all fields.
    ProjectType,
    /// Known to be none of these, like Votes.
    Unused,
}

impl Field {
    pub const DATES: [Self; 5] = [
        Self::Created,
        Self::Updated,
        Self::Resolved,
        Self::CategoryChanged,
        Self::Due,
    ];
    pub const REQUIRED: [Self; 3] = [Self::Key, Self::Summary, Self::Status];

    /// An English header that is read as this field.
    pub fn header(self) -> &'static str {
        match self {
            Self::Key => "Issue key",
            Self::Id => "Issue id",
            Self::Summary => "Summary",
            Self::Type => "Issue Type",
            Self::Status => "Status",
            Self::StatusCategory => "Status Category",
            Self::Resolution => "Resolution",
            Self::Priority => "Priority",
            Self::Assignee => "Assignee",
            Self::AssigneeId => "Assignee Id",
            Self::Reporter => "Reporter",
            Self::ReporterId => "Reporter Id",
            Self::Creator => "Creator",
            Self::CreatorId => "Creator Id",
            Self::Created => "Created",
            Self::Updated => "Updated",
            Self::Resolved => "Resolved",
            Self::CategoryChanged => "Status Category Changed",
            Self::Due => "Due date",
            Self::Description => "Description",
            Self::Comment => "Comment",
            Self::Labels => "Labels",
            Self::Releases => "Fix version",
            Self::SecurityLevel => "Security Level",
            Self::Parent => "Parent",
            Self::ParentKey => "Parent key",
            Self::EpicLink => "Epic Link",
            Self::Sprint => "Sprint",
            Self::Points => "Story Points",
            Self::Flagged => "Flagged",
            Self::Rank => "Rank",
            Self::InwardLink => "Inward issue link (TYPE)",
            Self::OutwardLink => "Outward issue link (TYPE)",
            Self::ProjectType => "Project type",
            Self::Unused => "Unused",
        }
    }

    /// Whether an export of all fields may have no column for it when no issue has a value.
    pub fn is_left_out_when_empty(self) -> bool {
        use Field::*;
        matches!(
            self,
            Labels
                | Releases
                | Parent
                | ParentKey
                | Sprint
                | Points
                | Flagged
                | InwardLink
                | OutwardLink
        )
    }
}
