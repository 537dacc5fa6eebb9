//! What the board and backlog pages show.

mod card;
mod groups;
mod lineage;
mod outline;

use scrumline_api::backlog::{Board, GetBoard, Lane, Layout};
use scrumline_core::item_query::Grouping;
use scrumline_core::{ItemQuery, Origin, Project, Result, Sprint, SprintChoice, SprintState, text};
use scrumline_store::items::Order;
use scrumline_store::projects;
use scrumline_store::work::Work;

use self::outline::Outline;
use super::query::Asking;
use super::view::Viewer;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetBoard>()];

impl Handler for GetBoard {
    fn run(self, session: &mut Admitted) -> Result<Board> {
        let (project, team) = session.project_and_team()?;
        // A figure may count items of several projects or teams, and its list must hold them all.
        let named_keys = self
            .query
            .keys
            .as_ref()
            .filter(|_| self.layout == Layout::List);
        let team = team.filter(|_| named_keys.is_none());
        let actor = session.caller.actor.clone();
        let now = session.now();
        session.read(|tx, workspace| {
            let asking = Asking {
                tx,
                workspace,
                actor: &actor,
                team: team.as_ref(),
                now,
            };
            let mut others = named_keys.map(|keys| keys.projects()).unwrap_or_default();
            others.remove(&project.key);
            let mut board = of_project(asking, project, &self)?;
            for key in others {
                if let Some(other) = projects::get(tx, &key)? {
                    board.lanes.retain(|lane| lane.total > 0);
                    board.lanes.extend(of_project(asking, other, &self)?.lanes);
                }
            }
            Ok(board)
        })
    }
}

fn of_project(asking: Asking, project: Project, wanted: &GetBoard) -> Result<Board> {
    let tx = asking.tx;
    let viewer = Viewer::load(tx, project)?;
    let project = &viewer.project;
    let work = Work {
        project: &project.key,
        team: asking.team,
    };
    let mut sprints = viewer.sprints.clone();
    sprints.retain(|sprint| asking.team.is_none_or(|team| team.works_in(sprint)));
    let open_sprints = Sprint::open_among(&sprints);
    let running = open_sprints
        .first()
        .filter(|sprint| sprint.state == SprintState::Active);
    let sprint = match &wanted.query.sprint {
        None => running.filter(|_| wanted.layout == Layout::States),
        Some(SprintChoice::Any | SprintChoice::Unplanned) => None,
        Some(one) => one_sprint(
            asking,
            &String::from(one.clone()),
            &sprints,
            &viewer.sprints,
        )?,
    };
    let mut query = asking.settle(project, wanted.query.clone())?;
    query.sprint = sprint
        .map(|sprint| SprintChoice::Id(sprint.id))
        .or(query.sprint);

    let mut outlines = match wanted.layout {
        Layout::States => {
            let usual = asking.workspace.settings.states.usual();
            let is_mirror = project.origin == Origin::Mirror;
            let workflow = if is_mirror { &[] } else { usual.states() };
            outline::columns(tx, work, query, workflow, asking.now)?
        }
        Layout::Sprints if wanted.group.is_some() => vec![outline::open_work(query)],
        Layout::Sprints => {
            let mut others = Sprint::open_among(&viewer.sprints);
            others.retain(|sprint| !open_sprints.contains(sprint));
            outline::sections(tx, work, &query, &open_sprints, &others)?
        }
        Layout::List => vec![outline::list(tx, work, query, wanted.skip)?],
    };
    let mut board = Board {
        project: project.clone(),
        sprint: sprint.cloned(),
        open_sprints,
        lanes: Vec::new(),
        groups: 0,
        is_cut: false,
    };
    // A board is by state already.
    let is_of_use = |by: &Grouping| wanted.layout != Layout::States || *by != Grouping::State;
    if let Some(by) = wanted.group.filter(is_of_use) {
        let divided = groups::divide(tx, work, &outlines, by, wanted.skip)?;
        outlines = divided.outlines;
        board.groups = divided.groups;
        board.is_cut = divided.is_cut;
    }
    let items = outline::fill(tx, work, &outlines, wanted.skip)?;
    let cards = card::cards(asking, &viewer, items)?;
    let lane = |(outline, cards): (Outline, _)| Lane {
        query: as_asked(outline.whole(), &wanted.query),
        is_ranked: outline.order == Order::Rank,
        state: outline.state,
        sprint: outline.sprint,
        group: outline.group,
        total: outline.total,
        cards,
    };
    board.lanes = outlines.into_iter().zip(cards).map(lane).collect();
    Ok(board)
}

/// `None` for a name that several teams use, which means each one's sprint as it does in any list.
fn one_sprint<'a>(
    asking: Asking,
    name: &str,
    of_team: &'a [Sprint],
    of_project: &'a [Sprint],
) -> Result<Option<&'a Sprint>> {
    // A team's work may lie in another team's sprint.
    if let Some(sprint) = of_project.iter().find(|it| it.id_reference() == name) {
        return Ok(Some(sprint));
    }
    let sprint = Sprint::named(of_team, name)?;
    let is_shared = asking.team.is_none()
        && text::same_name(&sprint.name, name)
        && sprint.has_namesake(of_team);
    Ok((!is_shared).then_some(sprint))
}

/// Puts back what was settled for the store's sake, so that the query stays short and true tomorrow.
fn as_asked(settled: ItemQuery, asked: &ItemQuery) -> ItemQuery {
    ItemQuery {
        keys: asked.keys.clone(),
        blocked: asked.blocked,
        due: asked.due,
        ..settled
    }
}
