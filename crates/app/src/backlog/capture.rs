//! Turns a plan into a Feature, its Stories and their Tasks.

use scrumline_api::backlog::{CapturePlan, Captured, CapturedItem, CapturedStory};
use scrumline_core::plan::{Story, check};
use scrumline_core::work::PlanPart;
use scrumline_core::{
    Change, Code, Error, Item, Key, Link, Project, Relation, Result, Sprint, waiting,
};
use scrumline_store::work::Work;
use scrumline_store::{Reader, backlog};

use super::editor::Editor;
use super::find::history;
use super::input;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<CapturePlan>()];

impl Handler for CapturePlan {
    fn run(self, session: &mut Admitted) -> Result<Captured> {
        let plan = &self;
        let project = session.project_of(plan.parent.as_ref())?;
        let mut captured = outline(plan)?;
        // The title names a plan while it is open, so a repeated call makes no second copy.
        let name = format!("plan:{}:{}", project.key, captured.title.to_lowercase());
        let team = session.named_team()?;
        let work = Work {
            project: &project.key,
            team: team.as_ref(),
        };
        let running = session
            .store
            .read(|tx| earlier(plan, tx, &name).and_then(|_| work.running_sprints(tx)))?;
        if plan.sprint.is_none() && !running.is_empty() {
            let how = "name a sprint, or give the Feature one with `scrumline sprint add` (tool update_item)";
            captured.warnings.push(format!(
                "A sprint is running, so this plan is not offered until it is in one: {how}"
            ));
        }
        if plan.preview {
            rehearse(plan, session, &project)?;
        } else {
            let feature = session.change(|editor| {
                earlier(plan, editor.tx, &name)?
                    .map_or_else(|| create(plan, editor, &project, name), Ok)
            })?;
            for (story, key) in captured.stories.iter_mut().zip(story_keys(plan, &feature)) {
                (1..)
                    .zip(&mut story.tasks)
                    .for_each(|(place, task)| task.key = Some(after(&key, place)));
                story.story.key = Some(key);
            }
            captured.feature = Some(feature);
        }
        Ok(captured)
    }
}

fn outline(plan: &CapturePlan) -> Result<Captured> {
    let warnings = check(&plan.feature, &plan.common_brief, &plan.stories)?;
    let entry = |title: &str| {
        Ok(CapturedItem {
            key: None,
            title: input::title(title)?,
        })
    };
    let story = |story: &Story| {
        let tasks = story
            .tasks
            .iter()
            .map(|task| entry(&task.title))
            .collect::<Result<_>>()?;
        Ok(CapturedStory {
            story: entry(&story.title)?,
            wave: story.wave,
            tasks,
        })
    };
    let stories = plan.stories.iter().map(story).collect::<Result<_>>()?;
    Ok(Captured {
        feature: None,
        title: input::title(&plan.feature.title)?,
        stories,
        preview: plan.preview,
        warnings,
    })
}

/// The open Feature that this very plan has made before, if any.
fn earlier(plan: &CapturePlan, tx: &Reader, name: &str) -> Result<Option<Key>> {
    let feature = backlog::key_of_source(tx, name)?
        .map(|key| history(tx, &key))
        .transpose()?;
    match feature.filter(|feature| feature.item.category().is_open()) {
            Some(feature) if feature.plan_checksum() != Some(checksum(plan)) => Err(Error::refused(
                Code::PlanExists,
                format!("{} is an open plan with the same title and other content", feature.item.key),
            )
            .hint("Change that plan with create_item and update_item, remove it, or give this one another title")),
            same => Ok(same.map(|feature| feature.item.key)),
        }
}

fn checksum(plan: &CapturePlan) -> u32 {
    crc32fast::hash(
        &serde_json::to_vec(&(&plan.feature, &plan.common_brief, &plan.stories))
            .unwrap_or_default(),
    )
}

/// The places of the Stories, in the order that they are created: by wave, each followed by its Tasks.
fn order(plan: &CapturePlan) -> Vec<usize> {
    let mut places: Vec<usize> = (0..plan.stories.len()).collect();
    places.sort_by_key(|place| plan.stories[*place].wave);
    places
}

/// Each Story's key, in the order given.
fn story_keys(plan: &CapturePlan, feature: &Key) -> Vec<Key> {
    let mut keys = vec![feature.clone(); plan.stories.len()];
    let mut created = 0;
    for place in order(plan) {
        keys[place] = after(feature, created + 1);
        created += 1 + plan.stories[place].tasks.len();
    }
    keys
}

/// Finds what the record would refuse. Anyone may preview, so nothing is kept.
fn rehearse(plan: &CapturePlan, session: &mut Admitted, project: &Project) -> Result<()> {
    session.rehearse(|editor| destination(plan, editor, project).map(drop))
}

/// The Feature under its parent, not yet stored, and the plan's sprint: all that the record itself could refuse.
fn destination(
    plan: &CapturePlan,
    editor: &Editor,
    project: &Project,
) -> Result<(Item, Option<Sprint>)> {
    let has_waves = plan
        .stories
        .windows(2)
        .any(|pair| pair[0].wave != pair[1].wave);
    if has_waves
        && !waiting::is_blocking(
            &Relation::BlockedBy,
            &editor.workspace.settings.blockers.links,
        )
    {
        return Err(Error::refused(
            Code::WavesWouldNotBlock,
            "With these settings, a later wave would not wait for an earlier one",
        )
        .hint("Add \"is blocked by\" to `links` under [blockers] in scrumline.toml"));
    }
    let sprint = plan
        .sprint
        .as_deref()
        .map(|name| editor.open_sprint(&project.key, Some(name), &[]))
        .transpose()?;
    let mut feature = new_part(
        editor,
        project,
        "Feature",
        &plan.feature.title,
        plan.parent.as_ref(),
    )?;
    match &sprint {
        Some(sprint) if sprint.team.is_some() => editor.give_to_team_of(sprint, &mut feature)?,
        _ => editor.give_to_named_team(&mut feature)?,
    }
    Ok((feature, sprint))
}

fn create(plan: &CapturePlan, editor: &Editor, project: &Project, name: String) -> Result<Key> {
    let (feature, sprint) = destination(plan, editor, project)?;
    let part =
        |item_type, title, parent: &Key| new_part(editor, project, item_type, title, Some(parent));
    let planned = PlanPart::Feature {
        common_brief: plan.common_brief.clone(),
        checksum: checksum(plan),
    };
    let feature = editor
        .store(
            feature,
            &plan.feature.goal,
            Some(Change::Planned(planned)),
            Some(name),
        )?
        .item
        .key;

    let keys = story_keys(plan, &feature);
    for place in order(plan) {
        let story = &plan.stories[place];
        // Waves are ordinary blocking links, so every rule and report about blockers covers them.
        let others = plan
            .stories
            .iter()
            .zip(&keys)
            .filter(|(other, _)| other.wave != story.wave);
        let relation = |other: &Story| {
            if other.wave < story.wave {
                Relation::BlockedBy
            } else {
                Relation::Blocks
            }
        };
        let item = Item {
            points: story.points,
            links: others
                .map(|(other, key)| Link::new(relation(other), key.clone()))
                .collect(),
            sprints: sprint.iter().map(|sprint| sprint.id).collect(),
            ..part("Story", &story.title, &feature)?
        };
        editor.store(
            item,
            &story.brief,
            Some(Change::Planned(PlanPart::Story { wave: story.wave })),
            None,
        )?;
        for task in &story.tasks {
            editor.create(part("Task", &task.title, &keys[place])?, &task.brief, None)?;
        }
    }
    Ok(feature)
}

fn new_part(
    editor: &Editor,
    project: &Project,
    item_type: &str,
    title: &str,
    parent: Option<&Key>,
) -> Result<Item> {
    let mut item = editor.new_item(project, item_type, title)?;
    editor.set_parent(&mut item, parent).map(|()| item)
}

/// Items that are created in one transaction get consecutive keys.
fn after(key: &Key, places: usize) -> Key {
    Key::new(&key.project(), key.number().saturating_add(places as u32))
}
