//! What one call knows of the teams: each one's work and sprints, whose an item is, and what a team cannot see.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scrumline_core::team::{Board, Counting, Gap, GapKind, Glimpse, Hidden, Members, Team, Unseen};
use scrumline_core::{
    Category, Code, Error, Key, Origin, Project, ProjectKey, Result, Sprint, SprintId, SprintState,
    State, Visibility,
};
use scrumline_store::items::{self, Selection};
use scrumline_store::team_work::TeamWork;
use scrumline_store::{Reader, boards, gather, glimpses, projects, sprints};

use super::roster;
use crate::privacy::Audience;
use crate::session::Session;
use crate::sync;
use crate::workspace::Workspace;

pub(crate) struct Directory {
    pub teams: Vec<Team>,
    /// Those whose items the answer may show.
    projects: Vec<Project>,
    /// Those that are stored, and that the answer's audience may learn nothing of.
    withheld: Vec<ProjectKey>,
    boards: Vec<Board>,
    /// By the team's name.
    work: Mutex<HashMap<String, Arc<TeamWork>>>,
}

impl Session {
    /// The team whose work an item is, if it is any's.
    pub fn owner_of(&mut self, item: &Key) -> Result<Option<Team>> {
        let directory = self.directory()?;
        let keys = std::slice::from_ref(item);
        let mut owners = self.store.read(|tx| directory.owners(tx, keys))?;
        Ok(owners.remove(item).cloned())
    }

    pub(crate) fn directory(&mut self) -> Result<Directory> {
        self.directory_for(self.audience)
    }

    /// For an answer that goes to others than the caller.
    pub(crate) fn directory_for(&mut self, audience: Audience) -> Result<Directory> {
        let mut directory = self.read(Directory::load)?;
        if audience == Audience::Here {
            return Ok(directory);
        }
        // The project to work on is admitted or refused as a whole, by whoever asks about it.
        let own = self.project_key().ok();
        self.store.read(|tx| {
            for Project { key, .. } in &directory.projects {
                if own.as_ref() != Some(key) && audience.admit(tx, key).is_err() {
                    directory.withheld.push(key.clone());
                }
            }
            Ok(())
        })?;
        let withheld = &directory.withheld;
        directory
            .projects
            .retain(|project| !withheld.contains(&project.key));
        Ok(directory)
    }
}

impl Directory {
    pub fn load(tx: &Reader, workspace: &Workspace) -> Result<Self> {
        Ok(Self {
            teams: roster::all(tx, workspace)?,
            projects: projects::all(tx)?,
            withheld: Vec::new(),
            boards: boards::all(tx)?,
            work: Mutex::default(),
        })
    }

    pub fn project(&self, key: &ProjectKey) -> Option<&Project> {
        self.projects.iter().find(|project| project.key == *key)
    }

    /// Every stored project has one.
    pub fn first_team_in(&self, project: &ProjectKey) -> Result<&Team> {
        let team = self.teams_in(project).into_iter().next();
        team.ok_or_else(|| Error::failed(Code::Internal, format!("{project} has no team")))
    }

    /// Those of a team's projects that are stored and may be shown.
    pub fn projects_of(&self, team: &Team) -> Vec<ProjectKey> {
        let readable = team.projects.iter().filter(|it| self.project(it).is_some());
        readable.cloned().collect()
    }

    pub fn work(&self, tx: &Reader, team: &Team) -> Result<Arc<TeamWork>> {
        if let Some(known) = self.known_work().get(&team.name) {
            return Ok(known.clone());
        }
        let projects = self.projects_of(team);
        let mut counting = Counting::default();
        if let Some(board) = team.board.as_ref().filter(|it| !it.columns.is_empty()) {
            let mut states = Vec::new();
            for project in &projects {
                states.extend(
                    sync::mirror_state(tx, project)?
                        .into_iter()
                        .flat_map(|it| it.states),
                );
            }
            counting = Counting::of(&board.columns, &states, &team.rules);
        }
        let work = Arc::new(TeamWork::of(tx, team, projects, counting)?);
        self.known_work().insert(team.name.clone(), work.clone());
        Ok(work)
    }

    fn known_work(&self) -> MutexGuard<'_, HashMap<String, Arc<TeamWork>>> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The team's own, in the order they started.
    pub fn sprints(&self, tx: &Reader, team: &Team) -> Result<Vec<Sprint>> {
        let mut all: Vec<Sprint> = Vec::new();
        for project in self.projects_of(team) {
            if !self.shares_sprints(team, &project) {
                continue;
            }
            let mut found = sprints::all(tx, &project)?;
            found.retain(|sprint| team.works_in(sprint));
            if team.board.is_none()
                && let Some(own) = self.work(tx, team)?.labelled_sprints(tx, &project)?
            {
                // One that is still to be filled could be anyone's.
                let used = sprints::ever_used(tx, &project)?;
                let is_free =
                    |it: &Sprint| it.state == SprintState::Future && !used.contains(&it.id);
                found.retain(|sprint| {
                    sprint.team.is_some() || own.contains(&sprint.id) || is_free(sprint)
                });
            }
            found.retain(|sprint| all.iter().all(|known| known.id != sprint.id));
            all.extend(found);
        }
        all.sort_by_key(|sprint| (sprint.start.is_none(), sprint.start, sprint.id));
        Ok(all)
    }

    /// Whether a sprint's id means the same in a project as in the team's home. Each local project numbers its own,
    /// but for those of a team.
    pub fn shares_sprints(&self, team: &Team, project: &ProjectKey) -> bool {
        let home = &team.project;
        let is_of_same_site = |other: &Project| {
            [home.origin, other.origin] == [Origin::Mirror; 2] && home.site == other.site
        };
        let holds_its_own =
            |other: &Project| team.shares_local_sprints() && other.origin != Origin::Mirror;
        *project == home.key
            || self
                .project(project)
                .is_some_and(|other| is_of_same_site(other) || holds_its_own(other))
    }

    /// Whose each item is. Of several teams, one that picked it out comes before one that has all of its project.
    /// What no board shows belongs to its project's team, if there is only one.
    pub fn owners(&self, tx: &Reader, keys: &[Key]) -> Result<HashMap<Key, &Team>> {
        let mut by_project: BTreeMap<ProjectKey, Vec<&Key>> = BTreeMap::new();
        for key in keys {
            by_project.entry(key.project()).or_default().push(key);
        }
        let mut owners = HashMap::new();
        for (project, mut keys) in by_project {
            let mut candidates = Vec::new();
            for team in self.teams_in(&project) {
                candidates.push((team, self.work(tx, team)?));
            }
            candidates.sort_by_key(|(team, work)| {
                let is_guest = team.project.key != project;
                (!work.is_narrowed(), Gap::of_board(team).is_some(), is_guest)
            });
            for (team, work) in &candidates {
                let own = work.among(tx, keys.iter().copied())?;
                keys.retain(|key| !own.contains(key));
                owners.extend(own.into_iter().map(|key| (key, *team)));
            }
            let sole_team = self.sole_team_of(&project);
            if let Some(team) = sole_team.filter(|team| !self.has_other_boards(team)) {
                owners.extend(keys.into_iter().map(|key| (key.clone(), team)));
            }
        }
        Ok(owners)
    }

    /// What no answer about the team can see.
    pub fn unseen(&self, tx: &Reader, team: &Team) -> Result<Unseen> {
        let mut unseen = Unseen::from_iter(Gap::of_board(team));
        let readable = self.projects_of(team);
        let mut others = BTreeSet::from_iter(team.projects.iter().chain(&team.hidden_projects));
        others.extend(team.board.iter().flat_map(|board| &board.projects));
        others.retain(|project| !readable.contains(project));
        for project in others {
            let kind = self.why_unseen(tx, team, project);
            match &team.board {
                Some(board) if board.members == Members::Listed => {
                    let keys = gather::listed_in(tx, board.id, project)?;
                    if !keys.is_empty() {
                        let glimpsed = self.glimpses(tx, team, &keys)?;
                        unseen.extend([Gap::of_members(
                            team,
                            project,
                            kind,
                            keys.len(),
                            &glimpsed,
                        )]);
                    }
                }
                Some(board)
                    if board.members == Members::WholeProject && board.project != *project => {}
                _ => unseen.extend([Gap::of_project(team, project, kind)]),
            }
        }
        for project in &readable {
            unseen.extend(self.unread(tx, team, project)?);
        }
        unseen.extend(Gap::of_other_boards(team, &self.boards));
        Ok(unseen)
    }

    /// Open work that we do not hold, under any of the team's items. An answer looks only under those that it speaks of.
    pub fn unseen_children(&self, tx: &Reader, team: &Team) -> Result<Vec<Gap>> {
        let mut found = Vec::new();
        let mut unchecked = Vec::new();
        for project in self.projects_of(team) {
            found.extend(gather::glimpsed_under(tx, &project)?);
            unchecked.extend(sync::unchecked_epics(tx, &project)?);
        }
        let mut children = self.glimpses(tx, team, &found)?;
        let parents = children.iter().filter_map(|child| child.parent.as_ref());
        let own = self.work(tx, team)?.among(tx, parents)?;
        children.retain(|child| {
            child.state.category.is_open()
                && child.parent.as_ref().is_some_and(|it| own.contains(it))
        });
        let mut gaps = self.gaps_of_children(tx, team, children)?;
        let unchecked = self.work(tx, team)?.among(tx, &unchecked)?;
        gaps.extend(Gap::of_unchecked(unchecked.into_iter().collect()));
        Ok(gaps)
    }

    /// One for each project in which some of these open children lie, and for each team that has their parents.
    pub fn gaps_of_children(
        &self,
        tx: &Reader,
        team: &Team,
        children: Vec<Glimpse>,
    ) -> Result<Vec<Gap>> {
        let mut parents = Vec::from_iter(children.iter().filter_map(|it| it.parent.clone()));
        let own = self.work(tx, team)?.among(tx, &parents)?;
        parents.retain(|parent| !own.contains(parent));
        let owners = self.owners(tx, &parents)?;
        let mut groups: BTreeMap<(ProjectKey, &str), (&Team, Vec<Glimpse>)> = BTreeMap::new();
        for child in children {
            let owner = child.parent.as_ref().and_then(|it| owners.get(it).copied());
            let owner = owner.unwrap_or(team);
            let group = groups.entry((child.key.project(), owner.name.as_str()));
            group.or_insert((owner, Vec::new())).1.push(child);
        }
        let mut gaps = Vec::new();
        for ((project, _), (owner, open)) in groups {
            // Another team's project is read for an Epic's sake without being named for this one.
            let kind = match self.project(&project) {
                Some(_) => GapKind::UnmirroredProject,
                None => self.why_unseen(tx, owner, &project),
            };
            gaps.push(Gap::of_children(owner, &project, kind, &open));
        }
        Ok(gaps)
    }

    /// The team's items on which the source fails, and whatever else the source does not give.
    fn unread(&self, tx: &Reader, team: &Team, project: &ProjectKey) -> Result<Vec<Gap>> {
        let Some(state) = sync::mirror_state(tx, project)? else {
            return Ok(Vec::new());
        };
        let is_cut_short = !state.complete && !sync::has_read_for_a_report(tx, team, project)?;
        let cut_short = is_cut_short.then(|| Gap::of_unfinished_sync(project));
        let keys = state.unread.iter().map(|(key, _)| key);
        let keys = Vec::from_iter(self.work(tx, team)?.among(tx, keys)?);
        let glimpsed = state.unread.into_iter().filter_map(|(_, glimpse)| glimpse);
        let glimpsed = Vec::from_iter(glimpsed.filter(|glimpse| keys.contains(&glimpse.key)));
        let unread =
            (!keys.is_empty()).then(|| Gap::of_unread(project, &state.source, &keys, &glimpsed));
        let shortfalls = state
            .shortfalls
            .into_iter()
            .filter(|it| !matches!(it.hides, Hidden::Plans(_)));
        let shortfalls = shortfalls.map(|shortfall| Gap::of_shortfall(project, shortfall));
        Ok(cut_short
            .into_iter()
            .chain(unread)
            .chain(shortfalls)
            .collect())
    }

    /// The closed sprints of which only what they finished is known, each group with the gap that says so.
    pub fn unknown_plans(
        &self,
        tx: &Reader,
        team: &Team,
    ) -> Result<Vec<(BTreeSet<SprintId>, Gap)>> {
        let mut found = Vec::new();
        for project in self.projects_of(team) {
            for shortfall in sync::mirror_state(tx, &project)?
                .into_iter()
                .flat_map(|it| it.shortfalls)
            {
                if let Hidden::Plans(sprints) = &shortfall.hides {
                    found.push((sprints.clone(), Gap::of_shortfall(&project, shortfall)));
                }
            }
        }
        Ok(found)
    }

    /// The open work of a project that has several teams, and that none of them has.
    pub fn left_out(&self, tx: &Reader, project: &ProjectKey) -> Result<Option<Gap>> {
        if self.sole_team_of(project).is_some() {
            return Ok(None);
        }
        let mut keys = gather::open_work(tx, project)?;
        for team in self.teams_in(project) {
            let own = self.work(tx, team)?.among(tx, &keys)?;
            keys.retain(|key| !own.contains(key));
        }
        Ok((!keys.is_empty()).then(|| Gap::of_no_team(project, &keys)))
    }

    /// The states of those of some items that are stored, and whose projects the answer may not show.
    pub fn states_out_of_view<'k>(
        &self,
        tx: &Reader,
        keys: impl IntoIterator<Item = &'k Key>,
    ) -> Result<HashMap<Key, State>> {
        let sight = tx.sight();
        let is_out_of_view =
            |key: &&Key| !sight.sees_item(key) || self.withheld.iter().any(|it| key.is_in(it));
        let keys = Vec::from_iter(keys.into_iter().filter(is_out_of_view).cloned());
        if keys.is_empty() {
            return Ok(HashMap::new());
        }
        let glimpsed = glimpses::of(tx, &keys)?.into_iter();
        let mut states = HashMap::from_iter(glimpsed.map(|it| (it.key, it.state)));
        for mut item in items::load(tx, Selection::Keys(&keys))? {
            // What is gone from its source holds nothing up.
            if item.visibility == Visibility::Gone {
                item.state.category = Category::Removed;
            }
            states.insert(item.key, item.state);
        }
        Ok(states)
    }

    /// For a project whose items a team's answer lacks.
    fn why_unseen(&self, tx: &Reader, team: &Team, project: &ProjectKey) -> GapKind {
        if !tx.sight().sees(project) || self.withheld.contains(project) {
            GapKind::HiddenProject
        } else if team.projects.contains(project) {
            GapKind::UnmirroredProject
        } else {
            GapKind::UnnamedProject
        }
    }

    /// The keys and states of some items, as the team counts them. One may be mirrored for another team's sake.
    fn glimpses(&self, tx: &Reader, team: &Team, keys: &[Key]) -> Result<Vec<Glimpse>> {
        let held = items::load(tx, Selection::Keys(keys))?;
        let glimpsed = glimpses::of(tx, keys)?.into_iter();
        let all = glimpsed.chain(held.iter().map(Glimpse::from));
        let mut by_key = BTreeMap::from_iter(all.map(|glimpse| (glimpse.key.clone(), glimpse)));
        let work = self.work(tx, team)?;
        for glimpse in by_key.values_mut() {
            work.counting.recount_state(&mut glimpse.state);
        }
        Ok(by_key.into_values().collect())
    }

    fn teams_in(&self, project: &ProjectKey) -> Vec<&Team> {
        let teams = self.teams.iter();
        teams.filter(|it| it.projects.contains(project)).collect()
    }

    /// The one team that is at home in a project or, with none at home, the one that works there.
    fn sole_team_of(&self, project: &ProjectKey) -> Option<&Team> {
        let mut teams = self.teams_in(project);
        if teams.iter().any(|team| team.project.key == *project) {
            teams.retain(|team| team.project.key == *project);
        }
        teams.pop().filter(|_| teams.is_empty())
    }

    /// Where the settings choose one of a project's boards, or only one can be read, the others' work is still not that team's.
    fn has_other_boards(&self, team: &Team) -> bool {
        let own = team.board.as_ref().map(|board| board.id);
        let home = &team.project.key;
        let mut others = self.boards.iter().filter(|board| Some(board.id) != own);
        others.any(|it| (it.is_own && it.project == *home) || it.may_be_own_in.contains(home))
    }
}
