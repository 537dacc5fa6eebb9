//! Changing an issue the way a person would, with the history that Jira would write.

use std::mem::replace;

use jiff::Timestamp;

use super::issue::{
    Change, Comment, FLAGGED_FIELD, History, Issue, Link, OTHER_POINTS_FIELD, POINTS_FIELD,
    RANK_FIELD, Readers, SPRINT_FIELD, Side, display_name,
};
use super::site::Site;

pub struct Editor<'a> {
    site: &'a mut Site,
    id: u64,
    /// `None` while the issue is being created, which leaves no history.
    at: Option<Timestamp>,
    by: Option<String>,
}

impl Site {
    /// Adds a story in the first status. Until [`Editor::at`], changes are part of its creation.
    pub fn add(&mut self, title: &str, created: Timestamp) -> Editor<'_> {
        self.add_to(&self.project.clone(), title, created)
    }

    pub fn add_to(&mut self, project: &str, title: &str, created: Timestamp) -> Editor<'_> {
        let id = self.next_id();
        let key = self.next_key(project);
        self.insert(Issue::new(id, key, title, &self.statuses[0].id, created));
        Editor::new(self, id, None)
    }

    /// Changes an issue, now unless [`Editor::at`] says otherwise.
    pub fn issue(&mut self, key: &str) -> Editor<'_> {
        let id = self.keys[key];
        Editor::new(self, id, Some(Timestamp::now()))
    }
}

impl<'a> Editor<'a> {
    fn new(site: &'a mut Site, id: u64, at: Option<Timestamp>) -> Self {
        Editor {
            site,
            id,
            at,
            by: Some("ana".to_owned()),
        }
    }

    pub fn key(&mut self) -> String {
        self.issue().key.clone()
    }

    /// The time of the changes that follow.
    pub fn at(&mut self, at: Timestamp) -> &mut Self {
        self.at = Some(at);
        self
    }

    /// The author of the changes that follow; `ana` at first.
    pub fn by(&mut self, person: &str) -> &mut Self {
        self.by = Some(person.to_owned());
        self
    }

    pub fn by_nobody(&mut self) -> &mut Self {
        self.by = None;
        self
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        let old = replace(&mut self.issue().title, title.to_owned());
        self.record(
            "summary",
            "summary",
            Side::text(Some(old)),
            Side::text(Some(title)),
        )
    }

    pub fn description(&mut self, text: &str) -> &mut Self {
        let old = self.issue().description.replace(text.to_owned());
        self.record(
            "description",
            "description",
            Side::text(old),
            Side::text(Some(text)),
        )
    }

    pub fn kind(&mut self, kind: &str) -> &mut Self {
        let old = replace(&mut self.issue().kind, kind.to_owned());
        self.record(
            "issuetype",
            "issuetype",
            Side::named(1, old),
            Side::named(2, kind),
        )
    }

    pub fn status(&mut self, name: &str) -> &mut Self {
        let statuses = &self.site.statuses;
        let new = statuses
            .iter()
            .find(|status| status.name == name)
            .expect("no such status");
        let id = new.id.clone();
        let old = replace(&mut self.issue().status, id.clone());
        let from = Side::named(&old, &self.site.status_by_id(&old).name);
        self.record("status", "status", from, Side::named(id, name))
    }

    /// An empty name clears the resolution.
    pub fn resolution(&mut self, name: &str) -> &mut Self {
        let new = (!name.is_empty()).then(|| name.to_owned());
        let old = replace(&mut self.issue().resolution, new.clone());
        let side = |name: Option<String>| name.map_or_else(Side::default, |n| Side::named(1, n));
        self.record("resolution", "resolution", side(old), side(new))
    }

    pub fn priority(&mut self, name: &str) -> &mut Self {
        let old = self.issue().priority.replace(name.to_owned());
        self.record(
            "priority",
            "priority",
            Side::text(old),
            Side::text(Some(name)),
        )
    }

    pub fn assignee(&mut self, person: &str) -> &mut Self {
        let old = self.issue().assignee.replace(person.to_owned());
        // Data Center's history holds the user's key, which is not the user name.
        let prefix = if self.site.is_cloud() {
            "712020:"
        } else {
            "JIRAUSER-"
        };
        let side = |person: &str| Side::named(format!("{prefix}{person}"), display_name(person));
        self.record(
            "assignee",
            "assignee",
            old.as_deref().map(side).unwrap_or_default(),
            side(person),
        )
    }

    pub fn points(&mut self, points: f64) -> &mut Self {
        let old = self.issue().points.replace(points);
        self.record(
            "Story Points",
            POINTS_FIELD,
            Side::text(old),
            Side::text(Some(points)),
        )
    }

    /// Points in a second field, which only some boards estimate in.
    pub fn other_points(&mut self, points: f64) -> &mut Self {
        let old = self.issue().other_points.replace(points);
        self.record(
            "QE Story Points",
            OTHER_POINTS_FIELD,
            Side::text(old),
            Side::text(Some(points)),
        )
    }

    pub fn component(&mut self, name: &str) -> &mut Self {
        self.issue().components.push(name.to_owned());
        self.record(
            "Component",
            "components",
            Side::default(),
            Side::named(1, name),
        )
    }

    /// The field that JQL calls `Team`.
    pub fn team(&mut self, name: &str) -> &mut Self {
        let old = self.issue().team.replace(name.to_owned());
        self.record(
            "Team",
            "customfield_10030",
            Side::text(old),
            Side::text(Some(name)),
        )
    }

    pub fn flagged(&mut self, flagged: bool) -> &mut Self {
        let old = replace(&mut self.issue().flagged, flagged);
        let side = |on| {
            if on {
                Side::named("[10019]", "Impediment")
            } else {
                Side::named("", "")
            }
        };
        self.record("Flagged", FLAGGED_FIELD, side(old), side(flagged))
    }

    pub fn labels(&mut self, labels: &[&str]) -> &mut Self {
        let new = labels.iter().map(|&label| label.to_owned()).collect();
        let old = replace(&mut self.issue().labels, new).join(" ");
        self.record(
            "labels",
            "labels",
            Side::text(Some(old)),
            Side::text(Some(labels.join(" "))),
        )
    }

    pub fn due(&mut self, due: jiff::civil::Date) -> &mut Self {
        let old = self.issue().due.replace(due);
        let side = |day| Side::named(day, format!("{day} 00:00:00.0"));
        self.record(
            "duedate",
            "duedate",
            old.map(side).unwrap_or_default(),
            side(due),
        )
    }

    pub fn release(&mut self, name: &str) -> &mut Self {
        if let Some(old) = self.issue().release.replace(name.to_owned()) {
            self.record(
                "Fix Version",
                "fixVersions",
                Side::named(1, old),
                Side::default(),
            );
        }
        self.record(
            "Fix Version",
            "fixVersions",
            Side::default(),
            Side::named(2, name),
        )
    }

    /// The whole list, closed sprints included. Sub-tasks follow their parent.
    pub fn sprints(&mut self, sprints: &[u64]) -> &mut Self {
        let old = replace(&mut self.issue().sprints, sprints.to_vec());
        let side = |ids: &[u64]| {
            let sprints = self
                .site
                .sprints
                .iter()
                .filter(|sprint| ids.contains(&sprint.id));
            let (ids, names): (Vec<_>, Vec<_>) = sprints
                .map(|sprint| (sprint.id.to_string(), sprint.name.as_str()))
                .unzip();
            Side::named(ids.join(", "), names.join(", "))
        };
        let from = side(&old);
        let to = side(sprints);
        self.record("Sprint", SPRINT_FIELD, from, to)
    }

    pub fn rerank(&mut self) -> &mut Self {
        self.record(
            "Rank",
            RANK_FIELD,
            Side::named("", ""),
            Side::named("", "Ranked higher"),
        )
    }

    pub fn subtask_of(&mut self, parent: &str) -> &mut Self {
        let id = self.id;
        let parent = self.site.keys[parent];
        (self.issue().kind, self.issue().parent) = ("Sub-task".to_owned(), Some(parent));
        self.site
            .issues
            .get_mut(&parent)
            .expect("no such parent")
            .subtasks
            .push(id);
        self
    }

    pub fn epic(&mut self, epic: &str) -> &mut Self {
        let id = self.site.keys[epic];
        let old = self.issue().parent.replace(id);
        let from = old.map(|old| Side::named(old, &self.site.issues[&old].key));
        let field = if self.site.is_cloud() {
            "IssueParentAssociation"
        } else {
            "Epic Link"
        };
        self.record(field, "", from.unwrap_or_default(), Side::named(id, epic))
    }

    pub fn blocked_by(&mut self, key: &str) -> &mut Self {
        self.link(key, true)
    }

    pub fn relates_to(&mut self, key: &str) -> &mut Self {
        self.link(key, false)
    }

    /// Removes the link between this issue and that one.
    pub fn unlink(&mut self, key: &str) -> &mut Self {
        let this = self.id;
        let other = self.site.keys[key];
        for (id, far) in [(other, this), (this, other)] {
            self.id = id;
            let links = &mut self.issue().links;
            let link = links.remove(links.iter().position(|l| l.other == far).expect("no link"));
            self.record("Link", "", self.link_side(&link), Side::default());
        }
        self
    }

    pub fn comment(&mut self, text: &str) -> &mut Self {
        self.add_comment(text, Readers::Everyone)
    }

    /// A comment that only one role may read.
    pub fn restricted_comment(&mut self, text: &str) -> &mut Self {
        self.add_comment(text, Readers::Role)
    }

    /// A comment that a service desk's customers may not read.
    pub fn internal_note(&mut self, text: &str) -> &mut Self {
        self.add_comment(text, Readers::Agents)
    }

    /// Lets only one role read the comments so far.
    pub fn restrict_comments(&mut self) -> &mut Self {
        let at = self.at;
        let issue = self.issue();
        for comment in &mut issue.comments {
            comment.readers = Readers::Role;
        }
        issue.updated = at.map_or(issue.updated, |at| issue.updated.max(at));
        self
    }

    pub fn delete_comments(&mut self) -> &mut Self {
        let old = std::mem::take(&mut self.issue().comments);
        for comment in old {
            self.record(
                "Comment",
                "",
                Side(Some(comment.text), None),
                Side::default(),
            );
        }
        self
    }

    pub fn security_level(&mut self, level: &str) -> &mut Self {
        let old = self.issue().security_level.replace(level.to_owned());
        self.record(
            "security",
            "security",
            Side::text(old),
            Side::named(10_100, level),
        )
    }

    /// Hides the issue from the account, or shows it again, without touching `updated`.
    pub fn forbidden(&mut self, forbidden: bool) -> &mut Self {
        self.issue().forbidden = forbidden;
        self
    }

    /// Takes the issue out of searches, without touching `updated`. It can still be read by its key.
    pub fn archive(&mut self) -> &mut Self {
        let at = self.at.unwrap_or(self.issue().created);
        self.issue().archived = Some(at);
        self
    }

    /// Makes Jira fail on every answer that would hold the issue's history, or mends that.
    pub fn breaks_reads(&mut self, breaks: bool) -> &mut Self {
        self.issue().breaks_reads = breaks;
        self
    }

    pub fn move_to(&mut self, project: &str) -> &mut Self {
        let new = self.site.next_key(project);
        self.site.keys.insert(new.clone(), self.id);
        let old = replace(&mut self.issue().key, new.clone());
        self.record("Key", "", Side::text(Some(old)), Side::text(Some(new)))
    }

    fn link(&mut self, key: &str, blocking: bool) -> &mut Self {
        let this = self.id;
        let other = self.site.keys[key];
        let link_id = self.site.next_id();
        for (id, far) in [(other, this), (this, other)] {
            self.id = id;
            let link = Link {
                id: link_id,
                other: far,
                blocking,
                outward: id == other,
            };
            self.record("Link", "", Side::default(), self.link_side(&link));
            self.issue().links.push(link);
        }
        self
    }

    fn link_side(&self, link: &Link) -> Side {
        let words = match (link.blocking, link.outward) {
            (true, false) => self.site.blocks[1],
            (true, true) => self.site.blocks[2],
            (false, _) => "relates to",
        };
        let key = &self.site.issues[&link.other].key;
        let noun = if self.site.is_cloud() {
            "work item"
        } else {
            "issue"
        };
        Side::named(key, format!("This {noun} {words} {key}"))
    }

    fn add_comment(&mut self, text: &str, readers: Readers) -> &mut Self {
        let id = self.site.next_id();
        let author = self.by.clone();
        let at = self.at.unwrap_or(self.issue().created);
        let issue = self.issue();
        issue.comments.push(Comment {
            id,
            author,
            at,
            text: text.to_owned(),
            readers,
        });
        issue.comments.sort_by_key(|comment| comment.at);
        issue.updated = issue.updated.max(at);
        self
    }

    fn record(&mut self, field: &str, field_id: &str, from: Side, to: Side) -> &mut Self {
        let Some(at) = self.at else { return self };
        let field_id = (!field_id.is_empty()).then(|| field_id.to_owned());
        let change = Change {
            field: field.to_owned(),
            field_id,
            from,
            to,
        };
        let id = self.site.next_id();
        let author = self.by.clone();
        let issue = self.issue();
        match issue.histories.last_mut() {
            Some(last) if last.at == at && last.author == author => last.items.push(change),
            _ => issue.histories.push(History {
                id,
                author,
                at,
                items: vec![change],
            }),
        }
        issue.histories.sort_by_key(|history| history.at);
        issue.updated = issue.updated.max(at);
        self
    }

    fn issue(&mut self) -> &mut Issue {
        self.site
            .issues
            .get_mut(&self.id)
            .expect("the issue was deleted")
    }
}
