//! What the board and backlog pages show.

mod card;
mod outline;

use scrumline_api::backlog::{Board, GetBoard, Lane, Layout};
use scrumline_core::{ItemQuery, Origin, Result, Sprint, SprintChoice, SprintState};
use scrumline_store::work::Work;

use self::outline::Outline;
use super::view::Viewer;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetBoard>()];

impl Handler for GetBoard {
    fn run(self, session: &mut Admitted) -> Result<Board> {
        let project = session.project()?;
        let team = session.named_team()?;
        let now = session.now();
        session.read(|tx, workspace| {
            let viewer = Viewer::load(tx, project)?;
            let project = &viewer.project;
            let work = Work {
                project: &project.key,
                team: team.as_ref(),
            };
            let sprints = work.sprints(tx)?;
            let open_sprints = open_sprints(&sprints);
            let running = open_sprints
                .first()
                .filter(|sprint| sprint.state == SprintState::Active);
            let sprint = match &self.query.sprint {
                None => running.filter(|_| self.layout == Layout::States),
                Some(SprintChoice::Any | SprintChoice::Unplanned) => None,
                Some(one) => Some(Sprint::named(&sprints, &String::from(one.clone()))?),
            };
            let by_id = sprint.map(|sprint| SprintChoice::Id(sprint.id));
            let query = ItemQuery {
                sprint: by_id.or(self.query.sprint),
                ..self.query
            };
            let outlines = match self.layout {
                Layout::States => {
                    let usual = workspace.settings.states.usual();
                    let is_mirror = project.origin == Origin::Mirror;
                    let workflow = if is_mirror { &[] } else { usual.states() };
                    outline::columns(tx, work, query, workflow, now)?
                }
                Layout::Sprints => outline::sections(tx, work, &query, &open_sprints)?,
                Layout::List => vec![outline::list(tx, work, query, self.skip)?],
            };
            let items = outline::fill(tx, work, &outlines, self.skip)?;
            let cards = card::cards(tx, workspace, &viewer, items, now)?;
            let lane = |(outline, cards): (Outline, _)| Lane {
                state: outline.state,
                sprint: outline.sprint,
                total: outline.total,
                cards,
            };
            Ok(Board {
                project: project.clone(),
                sprint: sprint.cloned(),
                lanes: outlines.into_iter().zip(cards).map(lane).collect(),
                open_sprints,
            })
        })
    }
}

/// The running one first.
fn open_sprints(sprints: &[Sprint]) -> Vec<Sprint> {
    let mut open = sprints.to_vec();
    open.retain(|sprint| sprint.state != SprintState::Closed);
    open.sort_by_key(|sprint| sprint.state != SprintState::Active);
    open
}
