use std::time::Duration;

use scrumline_core::{Code, Error, Key, ProjectKey, Result};
use scrumline_forge::graphql::Graphql;
use scrumline_forge::{Access, Patience};
use scrumline_source::{Batch, Extent, Look, Mirror};

use crate::client::Client;
use crate::fetch::Wanted;
use crate::names::Names;
use crate::notes::{Notes, Trouble};
use crate::refresh::CardLists;
use crate::settings::Settings;
use crate::storing::Storing;
use crate::{check, survey, sync};

/// Long enough to wait out a secondary rate limit, which lasts a minute.
const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(90));

/// Reads the repositories that the settings name. It has no way to change anything.
pub struct Reader {
    client: Client,
    settings: Settings,
    card_lists: CardLists,
}

impl Reader {
    /// Sends nothing yet.
    pub fn new(access: &Access, settings: Settings) -> Result<Self> {
        Ok(Self {
            client: Client::new(Graphql::new(access, PATIENCE)?, access.site()),
            settings,
            card_lists: CardLists::new(),
        })
    }

    /// The statuses on a project's board that are not stock, and that nobody has explained.
    pub fn unexplained_statuses(&self, project: &ProjectKey) -> Result<Vec<String>> {
        let layout = survey::layout_of(&self.client, self.settings.of(project)?)?;
        Ok(layout.map(|it| it.statuses.unexplained).unwrap_or_default())
    }
}

impl scrumline_source::Reader for Reader {
    fn check(&mut self, project: &ProjectKey) -> Result<Look> {
        check::check(&self.client, project, self.settings.of(project)?)
    }

    fn sync(
        &mut self,
        project: &ProjectKey,
        extent: Extent,
        mirror: &mut dyn Mirror,
    ) -> Result<()> {
        sync::sync(
            &self.client,
            &self.settings,
            project,
            extent,
            &mut self.card_lists,
            mirror,
        )
    }

    fn reread(&mut self, key: &Key, mirror: &mut dyn Mirror) -> Result<()> {
        let project = key.project();
        let settings = self.settings.of(&project)?;
        let held = sync::held_by_id(mirror)?;
        let Some(id) = held
            .values()
            .find(|it| it.key == *key)
            .map(|it| it.source_id.clone())
        else {
            return Ok(());
        };
        let mut notes: Notes = mirror.notes()?.read().unwrap_or_default();
        self.client.assume_lacking(&notes.lacking);
        let signed_in = survey::sign_in(&self.client, &settings.repository)?;
        let layout = survey::layout_of(&self.client, settings)?;
        if signed_in.repository.id != notes.repository
            || layout.as_ref().map(|it| &it.id) != notes.board.as_ref()
        {
            let message = format!("The settings of {project} have changed since it was last read");
            return Err(
                Error::failed(Code::BadSettings, message).hint("Run `scrumline sync` first")
            );
        }
        let stored = mirror.sprints()?;
        let sprints = layout
            .as_ref()
            .map(|it| crate::sprints::of(it, &stored, &settings.calendar, mirror.now()));
        let storing = Storing {
            client: &self.client,
            settings,
            names: Names {
                settings: &self.settings,
                project: &project,
                repository: &signed_in.repository.name_with_owner,
            },
            layout: layout.as_ref(),
            sprints: &sprints.unwrap_or_default(),
            login: &signed_in.login,
            held: &held,
        };
        let card = notes
            .cards_by_issue()
            .get(id.as_str())
            .map(|it| (*it).to_owned());
        storing.store(
            &[Wanted {
                issue: id.clone(),
                card,
            }],
            &mut notes,
            mirror,
        )?;
        // The next sync reads it again, and so brings the board and the notes on what is unseen up to date.
        let trouble = notes.issues.get_mut(&id).and_then(|issue| {
            issue.marks = None;
            issue.trouble.clone()
        });
        mirror.put_batch(Batch {
            notes: Some(scrumline_source::Notes::of(&notes)),
            ..Batch::default()
        })?;
        match (trouble, layout) {
            (Some(Trouble::Failed(why)), _) => Err(Error::failed(
                Code::ForgeUnavailable,
                format!("{key} could not be read. {why}"),
            )
            .hint("Try again later")),
            (Some(Trouble::UnexplainedStatus), Some(layout)) => Err(layout.statuses.question()),
            _ => Ok(()),
        }
    }
}
