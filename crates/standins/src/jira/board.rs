//! A board: the filter that chooses its issues, and its columns.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardKind {
    Scrum,
    Kanban,
    /// Team-managed, with sprints turned on.
    SimpleWithSprints,
    /// Team-managed, with sprints turned off.
    Simple,
}

#[derive(Clone, Debug)]
pub struct Board {
    pub id: u64,
    pub name: String,
    pub kind: BoardKind,
    /// The project that the board lives in, which only Cloud tells. Empty for one that lives under a user.
    /// It is listed for that project, and for each that its filter mentions.
    pub project: String,
    /// The JQL of its saved filter, which has the board's id. `None` if the account may not use it.
    pub filter: Option<String>,
    /// A Kanban board's second filter.
    pub sub_filter: Option<String>,
    /// With none, there is one for each category of status.
    pub columns: Vec<Column>,
    /// It estimates in the field that [`Editor::other_points`](super::Editor::other_points) sets.
    pub uses_other_points: bool,
    /// The status with which it answers for its sprints and its configuration.
    pub fails_with: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// By name.
    pub statuses: Vec<String>,
    pub least: Option<usize>,
    pub most: Option<usize>,
}

impl Board {
    /// The sub-filter that Jira gives a new Kanban board.
    pub const USUAL_SUB_FILTER: &str = "fixVersion in unreleasedVersions() OR fixVersion is EMPTY";

    pub(super) fn new(id: u64, name: &str, kind: BoardKind, project: &str) -> Board {
        Board {
            id,
            name: name.to_owned(),
            kind,
            project: project.to_owned(),
            filter: Some(format!("project = {project} ORDER BY Rank ASC")),
            sub_filter: None,
            columns: Vec::new(),
            uses_other_points: false,
            fails_with: None,
        }
    }

    /// Adds a column on the right.
    pub fn column(&mut self, name: &str, statuses: &[&str]) -> &mut Column {
        self.columns.push_mut(Column {
            name: name.to_owned(),
            statuses: statuses.iter().map(|&status| status.to_owned()).collect(),
            least: None,
            most: None,
        })
    }
}
