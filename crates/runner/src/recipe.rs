//! The check's recipe: all that decides how it runs, from build tools' settings to the scripts that they name.
//! A change to it could switch the check off, so it is not the team's to merge.

mod builds;
mod commands;
mod essence;
mod files;
mod formatter;
mod kinds;
mod makefile;
mod manifests;
mod reach;
mod testing;
#[cfg(test)]
mod tests;

pub(crate) use self::files::Files;
pub(crate) use self::formatter::Formatter;
use self::kinds::Kinds;
use self::reach::Reach;
pub use self::testing::Testing;

pub(crate) struct Recipe<'a> {
    before: &'a dyn Files,
    reach: Reach,
    kinds: Kinds,
}

impl<'a> Recipe<'a> {
    /// `commands` are the check, and what runs before it.
    pub fn of(commands: &[&[String]], before: &'a dyn Files) -> Self {
        let reach = Reach::of(commands, before);
        Self {
            kinds: Kinds::for_programs(&reach.programs),
            reach,
            before,
        }
    }

    /// Whether any of the file could matter.
    pub fn involves(&self, path: &str) -> bool {
        self.reach.kind_of(path).or(self.kinds.of(path)).is_some()
    }

    /// Whether what has become of this file changes how the check runs.
    pub fn is_altered(&self, path: &str, after: &dyn Files) -> bool {
        if self.reach.is_mistaken_for_goal(path, self.before) {
            return true;
        }
        let Some(kind) = self.kinds.of(path).or(self.reach.kind_of(path)) else {
            return false;
        };
        let essence =
            |files: &dyn Files| kind.essence(files.text(path).as_deref(), &self.reach.scripts);
        !essence(self.before).is_kept_in(&essence(after))
    }
}
