//! What is read to judge a sprint that is running or still to come, and to cut work from it.

use jiff::Timestamp;
use scrumline_core::insight::{Capacity, undated_to_learn_from};
use scrumline_core::{Code, Error, Result, Sprint, SprintId, SprintState, text};
use scrumline_store::gather::{Depth, Part};

use super::load::Loader;

impl Loader<'_> {
    /// The one of the team's sprints that a person means.
    pub(super) fn unclosed_sprint(&self, name: &str) -> Result<Sprint> {
        let sprint = Sprint::named(&self.sprints, name)?;
        if sprint.state == SprintState::Closed {
            let message = format!("{} is closed", text::quoted(&sprint.name));
            return Err(Error::invalid(Code::SprintClosed, message).hint(
                "`scrumline sprint report` says how it went, and `scrumline backtest` what was expected of it",
            ));
        }
        Ok(sprint.clone())
    }

    /// The sub-tasks of the open work that has been read. Even a finished one shows that its parent was started.
    pub(super) fn sub_tasks(mut self) -> Result<Self> {
        let open = self.any_keys(|item| item.category().is_open());
        self.read(&[Part::SubtasksOf(&open)], Depth::BackTo(self.at))?;
        Ok(self)
    }

    /// The work that says who is in the team at `time`, for the capacity of `sprint`.
    pub(super) fn members(mut self, sprint: Option<&Sprint>, time: Timestamp) -> Result<Self> {
        let recent = Capacity::sprints_to_read(sprint, &self.sprints, time);
        let is_closed = |id: &SprintId| {
            let mut sprints = self.sprints.iter();
            sprints.any(|it| it.id == *id && it.state == SprintState::Closed)
        };
        let (closed, unclosed): (Vec<_>, Vec<_>) = recent.into_iter().partition(is_closed);
        let parts = [
            Part::EverInSprints(&unclosed),
            Part::HoldersInSprints(&closed, time),
        ];
        self.read(&parts, Depth::BackTo(time))?;
        Ok(self)
    }

    /// The short histories in these sprints, in the running ones, and in those that they learn from.
    pub(super) fn for_judging(
        mut self,
        sprints: impl IntoIterator<Item = SprintId>,
    ) -> Result<Self> {
        let undated = undated_to_learn_from(&self.sprints).into_iter();
        let ids = Vec::from_iter(undated.map(|sprint| sprint.id).chain(sprints));
        self.read_short_histories(&[Part::EverInSprints(&ids)])?;
        let at = self.at;
        self.sprints_since(at)
    }
}
