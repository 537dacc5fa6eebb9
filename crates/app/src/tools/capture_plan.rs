use schemars::JsonSchema;
use scrumline_core::plan::{self, Feature, Story};
use scrumline_core::work::PlanPart;
use scrumline_core::{Change, Error, Item, Key, Link, Project, Relation, Result, text};
use scrumline_store::backlog;
use serde::{Deserialize, Serialize};

use super::{Admitted, Effect, Tool};
use crate::board::plan::Plan;
use crate::board::{Board, input};

/// Create a Feature with Stories in waves and Tasks with briefs, all or nothing. Read planning_guide first.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CapturePlan {
    pub feature: Feature,
    /// What every Task needs to know
    #[serde(default)]
    pub common_brief: String,
    pub stories: Vec<Story>,
    /// An Epic's key
    pub parent: Option<Key>,
    pub sprint: Option<String>,
    /// Check only
    #[serde(default)]
    pub preview: bool,
}

/// A preview has no keys. Stories are in the order given.
#[derive(Debug, Serialize)]
pub struct Captured {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature: Option<Key>,
    pub title: String,
    pub stories: Vec<CapturedStory>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct CapturedStory {
    #[serde(flatten)]
    pub story: Entry,
    pub wave: u32,
    pub tasks: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
    pub title: String,
}

impl Tool for CapturePlan {
    const NAME: &'static str = "capture_plan";
    const EFFECT: Effect = Effect::Sets;
    type Output = Captured;

    fn run(self, session: &mut Admitted) -> Result<Captured> {
        let project = session.project_of(self.parent.as_ref())?;
        let mut captured = self.outline()?;
        if !self.preview {
            session.change(|board| {
                // The title names a plan while it is open, so a repeated call makes no second copy.
                let name = format!("plan:{}:{}", project.key, captured.title.to_lowercase());
                let earlier =
                    backlog::key_of_source(board.tx, &name)?.map(|key| Plan::of(board.tx, &key)).transpose()?;
                let plan = match earlier.filter(|plan| plan.feature.item.category().is_open()) {
                    Some(plan) => plan,
                    None => Plan::of(board.tx, &self.create(board, &project, name)?)?,
                };
                captured.take_keys(plan)
            })?;
        }
        Ok(captured)
    }
}

impl CapturePlan {
    /// Reads a plan written as JSON or as TOML.
    pub fn from_file(text: &str) -> Result<Self> {
        let plan = if text.trim_start().starts_with('{') {
            serde_json::from_str(text).map_err(|error| error.to_string())
        } else {
            toml::from_str(text).map_err(|error| crate::settings::with_line(&error, text))
        };
        plan.map_err(|problem| {
            Error::invalid("bad_plan", format!("The file is not a plan: {problem}"))
                .hint("`scrumline plan guide` shows the form")
        })
    }

    fn outline(&self) -> Result<Captured> {
        let warnings = plan::check(&self.feature, &self.common_brief, &self.stories)?;
        let entry = |title: &str| Ok(Entry { key: None, title: input::title(title)? });
        let story = |story: &Story| {
            let tasks = story.tasks.iter().map(|task| entry(&task.title)).collect::<Result<_>>()?;
            Ok(CapturedStory { story: entry(&story.title)?, wave: story.wave, tasks })
        };
        let stories = self.stories.iter().map(story).collect::<Result<_>>()?;
        Ok(Captured {
            feature: None,
            title: input::title(&self.feature.title)?,
            stories,
            preview: self.preview,
            warnings,
        })
    }

    fn create(&self, board: &Board, project: &Project, name: String) -> Result<Key> {
        let sprint = self.sprint.as_deref().map(|name| board.open_sprint(&project.key, Some(name), &[])).transpose()?;
        let part = |item_type, title, parent: Option<&Key>| {
            let mut item = board.new_item(project, item_type, title)?;
            board.set_parent(&mut item, parent).map(|()| item)
        };
        let planned = Change::Planned(PlanPart::Feature { common_brief: self.common_brief.clone() });
        let feature = part("Feature", &self.feature.title, self.parent.as_ref())?;
        let feature = board.create_with_source(feature, &self.feature.goal, Some(planned), Some(name))?.item.key;

        let mut in_order: Vec<&Story> = self.stories.iter().collect();
        in_order.sort_by_key(|story| story.wave);
        let mut made: Vec<(u32, Key)> = Vec::new();
        for story in in_order {
            // Waves are ordinary blocking links, so every rule and report about blockers covers them.
            let earlier = made.iter().filter(|(wave, _)| *wave < story.wave);
            let item = Item {
                points: story.points,
                links: earlier.map(|(_, key)| Link::new(Relation::BlockedBy, key.clone())).collect(),
                sprints: sprint.iter().map(|sprint| sprint.id).collect(),
                ..part("Story", &story.title, Some(&feature))?
            };
            let key =
                board.create(item, &story.brief, Some(Change::Planned(PlanPart::Story { wave: story.wave })))?.item.key;
            for task in &story.tasks {
                board.create(part("Task", &task.title, Some(&key))?, &task.brief, None)?;
            }
            made.push((story.wave, key));
        }
        Ok(feature)
    }
}

impl Captured {
    /// Fills in the keys from the stored plan, which must hold all that this one does.
    fn take_keys(&mut self, Plan { feature, mut stories, .. }: Plan) -> Result<()> {
        let differs = || {
            let message = format!(
                "{} is an open plan with the same title, {}, and other content",
                feature.item.key,
                text::quoted(&self.title)
            );
            Error::refused("plan_exists", message)
                .hint("Change that plan with create_item and update_item, remove it, or give this one another title")
        };
        for CapturedStory { story, wave, tasks } in &mut self.stories {
            let place =
                stories.iter().position(|stored| stored.wave == *wave && stored.story.item.title == story.title);
            let mut stored = stories.remove(place.ok_or_else(differs)?);
            story.key = Some(stored.story.item.key);
            for task in tasks {
                let place = stored.tasks.iter().position(|stored| stored.item.title == task.title);
                task.key = Some(stored.tasks.remove(place.ok_or_else(differs)?).item.key);
            }
        }
        self.feature = Some(feature.item.key);
        Ok(())
    }
}
