//! A captured plan, read back from its items.

use scrumline_api::backlog::{PlanItem, PlanOverview, StoryStatus, WaveStatus};
use scrumline_core::{Change, Code, Error, History, Key, Result};
use scrumline_store::Reader;
use scrumline_store::items::{self, Selection};

use super::{history, ready};

pub(crate) struct Plan {
    pub feature: History,
    /// In order of wave.
    pub stories: Vec<PlannedStory>,
    /// Work added directly under the Feature, which belongs to no wave.
    pub extras: Vec<History>,
}

pub(crate) struct PlannedStory {
    pub wave: u32,
    pub story: History,
    pub tasks: Vec<History>,
}

impl Plan {
    /// The plan that an item is part of, at any level.
    pub fn around(tx: &Reader, item: &History) -> Result<Option<Self>> {
        let above = ready::ancestors(tx, &item.item)?;
        for key in [&item.item].into_iter().chain(&above).map(|item| &item.key) {
            let feature = history(tx, key)?;
            if feature.common_brief().is_some() {
                return Self::load(tx, feature).map(Some);
            }
        }
        Ok(None)
    }

    pub fn of(tx: &Reader, key: &Key) -> Result<Self> {
        Self::around(tx, &history(tx, key)?)?.ok_or_else(|| {
            Error::invalid(Code::NoPlan, format!("{key} is not part of a plan")).hint(format!(
                "See it with `scrumline show {key}`; plans come from `scrumline plan capture FILE`"
            ))
        })
    }

    /// The first wave with a Story still open.
    pub fn current_wave(&self) -> Option<u32> {
        self.stories
            .iter()
            .find(|planned| planned.story.item.category().is_open())
            .map(|planned| planned.wave)
    }

    /// The Story that is or holds this item.
    pub fn story_of(&self, key: &Key) -> Option<&PlannedStory> {
        self.stories
            .iter()
            .find(|planned| planned.items().any(|history| history.item.key == *key))
    }

    pub fn overview(&self) -> PlanOverview {
        let (status, status_at) = self.feature.status_line().unzip();
        PlanOverview {
            feature: plan_item(&self.feature),
            status: status.map(str::to_owned),
            status_at,
            current_wave: self.current_wave(),
            waves: self.waves(),
            extras: self.extras.iter().map(plan_item).collect(),
            ready_to_close: self.ready_to_close(),
            lessons: self.lessons(),
        }
    }

    fn ready_to_close(&self) -> Vec<Key> {
        let is_open = |history: &History| history.item.category().is_open();
        let stories = self.stories.iter().map(|planned| &planned.story);
        if is_open(&self.feature) && !stories.chain(&self.extras).any(is_open) {
            return vec![self.feature.item.key.clone()];
        }
        let ready = self.stories.iter().filter(|planned| {
            is_open(&planned.story)
                && !planned.story.awaits_review()
                && !planned.tasks.iter().any(is_open)
        });
        ready
            .map(|planned| planned.story.item.key.clone())
            .collect()
    }

    fn lessons(&self) -> Vec<String> {
        let learned = self
            .feature
            .events
            .iter()
            .filter_map(|event| match &event.change {
                Change::Learned { lessons } => Some(lessons),
                _ => None,
            });
        learned.flatten().cloned().collect()
    }

    pub fn waves(&self) -> Vec<WaveStatus> {
        let waves = self.stories.chunk_by(|a, b| a.wave == b.wave);
        waves
            .map(|stories| WaveStatus {
                wave: stories[0].wave,
                stories: stories.iter().map(PlannedStory::status).collect(),
            })
            .collect()
    }

    fn load(tx: &Reader, feature: History) -> Result<Self> {
        let children = items::histories(
            tx,
            Selection::ChildrenOf(std::slice::from_ref(&feature.item.key)),
        )?;
        let keys: Vec<Key> = children
            .iter()
            .map(|child| child.item.key.clone())
            .collect();
        let mut tasks = items::histories(tx, Selection::ChildrenOf(&keys))?;
        let mut stories = Vec::new();
        let mut extras = Vec::new();
        for story in children {
            match story.wave() {
                Some(wave) => {
                    let tasks = tasks
                        .extract_if(.., |task| {
                            task.item.parent.as_ref() == Some(&story.item.key)
                        })
                        .collect();
                    stories.push(PlannedStory { wave, story, tasks });
                }
                None => extras.push(story),
            }
        }
        stories.sort_by_key(|story| story.wave);
        Ok(Self {
            feature,
            stories,
            extras,
        })
    }
}

impl PlannedStory {
    pub fn status(&self) -> StoryStatus {
        StoryStatus {
            story: plan_item(&self.story),
            tasks: self.tasks.iter().map(plan_item).collect(),
        }
    }

    /// The Story and its Tasks.
    pub fn items(&self) -> impl Iterator<Item = &History> {
        [&self.story].into_iter().chain(&self.tasks)
    }
}

fn plan_item(history: &History) -> PlanItem {
    let item = &history.item;
    let milestones = history.milestones();
    PlanItem {
        key: item.key.clone(),
        title: item.title.clone(),
        state: item.state.name.clone(),
        category: item.category(),
        flagged: item.flagged && item.category().is_open(),
        assignee: item.assignee.as_ref().map(|assignee| assignee.name.clone()),
        assignee_kind: item.assignee.as_ref().map(|assignee| assignee.kind),
        started: milestones.started,
        finished: milestones.finished,
        reported: history.latest_report().map(|report| report.status),
        commits: history.ever_reported(|report| &report.commits),
        review_rounds: history.review_rounds(),
        reviewer: history
            .latest_review()
            .map(|(reviewer, _)| reviewer.name.clone()),
        left_over_from: history.left_over_from().cloned(),
    }
}
