//! An issue that has been read in full.

use std::collections::HashSet;

use scrumline_core::{Actor, Change, Comment, Event, FullItem, History};
use scrumline_source::{Remark, add_comments};

use super::UNLOGGED;
use super::converter::Converter;
use super::cycles::Move;
use super::people::People;
use crate::wire::Issue;

impl Converter<'_> {
    /// Its type is left to its [`Family`](super::Family). `None` if the issue is not the team's.
    pub fn full_item(&self, issue: &Issue) -> Option<FullItem> {
        let mut item = self.outline(&issue.glance)?;
        item.title.clone_from(&issue.title);
        item.created = issue.created_at;
        let links = self.links(&issue.glance).unwrap_or_default();
        item.links = links.iter().map(|(link, _)| link.clone()).collect();
        item.sort_links();

        let entries = self.dated(issue);
        let moves = entries.iter().map(|it| Move {
            at: it.at,
            actor: it.actor.clone(),
            from: it.entry.from_cycle_id.as_deref(),
            to: it.entry.to_cycle_id.as_deref(),
        });
        let moves = moves.filter(|it| it.from.is_some() || it.to.is_some());
        let (sprints, sprint_events) = self.cycles.follow(issue, moves.collect());
        item.sprints = sprints;

        let external = issue.external_user_creator.as_ref();
        let creator = self
            .people
            .writer(&issue.glance, issue.creator.as_ref(), external, None);
        let mut events = vec![Event {
            at: item.created,
            actor: creator,
            change: Change::Created,
        }];
        events.extend(self.events(issue, &item, &entries));
        events.extend(sprint_events);
        // A relation's own date stands in for an entry that history lacks.
        for (link, at) in links {
            let change = Change::Linked {
                relation: link.relation,
                key: link.key,
            };
            if item.created.duration_until(at) > UNLOGGED
                && events.iter().all(|it| it.change != change)
            {
                let actor = Actor::unknown();
                events.push(Event { at, actor, change });
            }
        }
        events.sort_by_key(|event| event.at);

        let mut full_item = FullItem {
            history: History { item, events },
            source_id: Some(issue.glance.id.clone()),
            description: issue.description.clone().unwrap_or_default(),
            comments: Vec::new(),
        };
        self.add_blocker_moves(issue, &mut full_item.history);
        let own_account = People::account(&self.contact.viewer.id);
        add_comments(&mut full_item, self.remarks(issue), &own_account);
        Some(full_item)
    }

    fn remarks(&self, issue: &Issue) -> Vec<Remark> {
        let mut seen = HashSet::new();
        // Linear gives the newest first.
        let comments = issue.comments.entries.iter().rev();
        // A comment that is archived without its issue has been deleted.
        let kept = comments
            .filter(|it| it.stamp.archived_at.is_none() || issue.glance.archived_at.is_some());
        let remarks = kept.filter(|it| seen.insert(&it.stamp.id)).map(|comment| {
            let writer = self.people.writer(
                &issue.glance,
                comment.user.as_ref(),
                comment.external_user.as_ref(),
                comment.bot_actor.as_ref(),
            );
            Remark {
                comment: Comment {
                    at: comment.stamp.created_at,
                    author: writer,
                    text: comment.body.clone(),
                },
                edited: comment.stamp.edited_at,
            }
        });
        remarks.collect()
    }
}
