use scrumline_core::{Key, ProjectKey, Result, text};
use scrumline_source::{Extent, Look, Mirror, Reader};

use crate::access::Access;
use crate::background::Contact;
use crate::client::Client;
use crate::convert::People;
use crate::scope::Scope;
use crate::sync::{Aim, Run, Shared};

/// Reads the teams that its [`Scope`] names. It can send no mutation.
pub struct LinearReader(Shared);

impl LinearReader {
    pub fn new(access: Access, scope: Scope) -> Result<Self> {
        Ok(Self(Shared::new(Client::new(access)?, scope)))
    }
}

impl Reader for LinearReader {
    fn check(&mut self, project: &ProjectKey) -> Result<Look> {
        let Shared { client, scope, .. } = &self.0;
        let Contact { team, viewer, .. } = Contact::make(client, scope, project)?;
        let cycles = if team.cycles_enabled { "in" } else { "without" };
        let estimates = if team.estimates() { "with" } else { "without" };
        let found = format!(
            "as {}; {project} mirrors {} ({}), which works {cycles} cycles and {estimates} estimates",
            viewer.name, team.name, team.key
        );

        let users = &self.0.directory()?.users;
        let people = People::new(users, &[]);
        let strangers = scope
            .people
            .iter()
            .filter(|given| !users.is_empty() && people.meant_by(given).is_none());
        let strangers = strangers.map(|given| {
            format!(
                "Under [people], linear = {} is no one person in Linear, so they cannot be mentioned. Give their display name or e-mail address.",
                text::quoted(given)
            )
        });
        let lacking = client
            .lacking()
            .into_iter()
            .map(|it| it.shortfall(project.as_str()).note);
        Ok(Look {
            found: text::one_line(&found),
            warnings: strangers.chain(lacking).collect(),
        })
    }

    fn sync(
        &mut self,
        project: &ProjectKey,
        extent: Extent,
        mirror: &mut dyn Mirror,
    ) -> Result<()> {
        let aim = match extent {
            Extent::Whole => Aim::Whole,
            Extent::Report { since } => Aim::Report { since },
        };
        Run::make(&self.0, project, aim, mirror)
    }

    fn reread(&mut self, key: &Key, mirror: &mut dyn Mirror) -> Result<()> {
        Run::make(&self.0, &key.project(), Aim::One(key), mirror)
    }
}
