use jiff::Timestamp;
use scrumline_core::{Key, ProjectKey, Result};

use crate::Mirror;

/// Reads the projects that the settings give to one source, and of any other only keys and states.
///
/// One reader serves a whole round, so it may keep what several projects share.
pub trait Reader {
    /// Signs in and looks at a project for the doctor.
    fn check(&mut self, project: &ProjectKey) -> Result<Look>;

    /// Gives the mirror a survey, then batches of issues, and at last an ending. What has been stored by the time of a
    /// failure stays, and the next call goes on from there.
    fn sync(&mut self, project: &ProjectKey, extent: Extent, mirror: &mut dyn Mirror)
    -> Result<()>;

    /// Stores one held issue as it is now, or as gone, even if it seems unchanged. It gives no ending.
    fn reread(&mut self, key: &Key, mirror: &mut dyn Mirror) -> Result<()>;
}

/// How much a sync must make sure of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Every issue, and which have vanished.
    Whole,
    /// Enough for a standup to say what it would after a whole sync. Work that ended before `since` and is in no
    /// running sprint may wait. A mirror that has never been whole is asked for as `Whole`.
    Report { since: Timestamp },
}

/// What the doctor says of a project.
#[derive(Debug, Default)]
pub struct Look {
    /// Who is signed in and what was found, like "as ana-s; acme/web has 212 issues, …".
    pub found: String,
    /// Whole sentences, each on something that answers would lack and how to mend it.
    pub warnings: Vec<String>,
}
