//! The tools for mentions. An inbox holds all that its owner may see, unless they name a project or a team.

use scrumline_api::inbox::{
    Colleague, Colleagues, FindColleagues, GetInbox, Inbox, MarkMentions, MarkedMentions,
    MentionView,
};
use scrumline_core::token::Token;
use scrumline_core::{Actor, Code, Error, Result, mention, text};
use scrumline_store::Reader;
use scrumline_store::mentions::{self, Stored};
use scrumline_store::work::Work;

use crate::backlog::{colleagues, find_full_item};
use crate::gate::{Admitted, Entry, Handler};
use crate::privacy::Audience;

pub(crate) const TOOLS: &[&[Entry]] = &[&[
    Entry::of::<GetInbox>(),
    Entry::of::<MarkMentions>(),
    Entry::of::<FindColleagues>(),
]];

const DEFAULT_LIMIT: usize = 50;
/// Older ones that were read are no longer listed.
const MOST_READ: usize = 1000;
const EXCERPT_BYTES_BEFORE: usize = 100;
const LONGEST_EXCERPT: usize = 300;

impl Handler for GetInbox {
    fn run(self, session: &mut Admitted) -> Result<Inbox> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        let mut own = own_mentions(session, if self.all { MOST_READ } else { 0 })?;
        let unread = own.iter().filter(|stored| !stored.is_read).count();
        let more = own.len() > limit;
        // What is unread is never crowded out by what was read.
        own.sort_by_key(|stored| stored.is_read);
        own.truncate(limit);
        own.sort_by_key(|stored| std::cmp::Reverse(stored.id));
        let owner = session.caller.actor.clone();
        let audience = session.audience;
        let mentions = session.store.read(|tx| {
            let views = own
                .into_iter()
                .map(|stored| view(tx, stored, &owner, audience));
            views.collect::<Result<Vec<_>>>()
        })?;
        Ok(Inbox {
            mentions,
            unread,
            more,
        })
    }
}

impl Handler for MarkMentions {
    fn run(self, session: &mut Admitted) -> Result<MarkedMentions> {
        if self.ids.is_empty() && self.up_to.is_none() {
            return Err(Error::invalid(Code::BadArguments, "No mention is named")
                .hint("Give `ids` or `up_to`"));
        }
        let own = own_mentions(session, MOST_READ)?;
        if let Some(id) = self
            .ids
            .iter()
            .find(|id| own.iter().all(|stored| stored.id != **id))
        {
            return Err(
                Error::invalid(Code::NotFound, format!("Your inbox has no mention {id}"))
                    .hint("`scrumline inbox --all` lists them"),
            );
        }
        let is_meant =
            |id: u32| self.ids.contains(&id) || self.up_to.is_some_and(|last| id <= last);
        let changing = own
            .iter()
            .filter(|stored| is_meant(stored.id) && stored.is_read == self.unread);
        let marked = Vec::from_iter(changing.map(|stored| stored.id));
        session.store.write(|tx| {
            marked
                .iter()
                .try_for_each(|id| mentions::mark(tx, *id, !self.unread))
        })?;
        Ok(MarkedMentions { marked })
    }
}

impl Handler for FindColleagues {
    fn run(self, session: &mut Admitted) -> Result<Colleagues> {
        let sight = session.caller.sight().clone();
        let project = session.project.clone();
        // Whoever has a token for other projects is none of this caller's business, and would see no mention.
        let counts = |token: &Token| {
            sight.covers(&token.only) && project.as_ref().is_none_or(|key| token.only.sees(key))
        };
        let mut known = session.read(|tx, workspace| colleagues::known(tx, workspace, counts))?;
        if !known.iter().any(|actor| actor.is(&session.caller.actor)) {
            known.push(session.caller.actor.clone());
        }
        let likely = mention::likely(self.words.as_deref().unwrap_or_default(), &known);
        let colleagues = likely.into_iter().map(|actor| Colleague {
            name: actor.name.clone(),
            kind: actor.kind,
        });
        Ok(Colleagues {
            colleagues: colleagues.collect(),
        })
    }
}

fn own_mentions(session: &mut Admitted, most_read: usize) -> Result<Vec<Stored>> {
    let team = session.named_team()?;
    let named = session.project.clone();
    let owner = session.caller.actor.clone();
    session.store.read(|tx| {
        let mut own = Vec::new();
        for stored in mentions::of(tx, &owner, most_read)? {
            let key = &stored.mention.key;
            let project = key.project();
            let work = Work {
                project: &project,
                team: team.as_ref(),
            };
            if named.as_ref().is_none_or(|named| *named == project) && work.includes(tx, key)? {
                own.push(stored);
            }
        }
        Ok(own)
    })
}

fn view(
    tx: &Reader,
    Stored {
        id,
        mention,
        is_read,
    }: Stored,
    owner: &Actor,
    audience: Audience,
) -> Result<MentionView> {
    let item = find_full_item(tx, &mention.key)?;
    let may_read = audience.may_read(tx, &mention.key.project())?;
    let words = match mention.comment {
        Some(number) => {
            let comment = number
                .checked_sub(1)
                .and_then(|place| item.comments.get(place));
            comment
                .filter(|it| may_read(it))
                .map_or("", |it| it.text.as_str())
        }
        None => item.description.as_str(),
    };
    Ok(MentionView {
        id,
        title: item.history.item.shown_title().to_owned(),
        excerpt: excerpt(words, owner),
        key: mention.key,
        comment: mention.comment,
        by: mention.by.name,
        by_kind: mention.by.kind,
        at: mention.at,
        read: is_read,
    })
}

fn excerpt(words: &str, owner: &Actor) -> String {
    let found = mention::find(words, std::slice::from_ref(owner));
    let Some((place, _)) = found.iter().find(|(_, whom)| whom.is(owner)) else {
        return String::new();
    };
    let start = words.floor_char_boundary(place.start.saturating_sub(EXCERPT_BYTES_BEFORE));
    let dots = if start > 0 { "…" } else { "" };
    text::shorten(&format!("{dots}{}", &words[start..]), LONGEST_EXCERPT)
}
