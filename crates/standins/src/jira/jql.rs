//! JQL: comparisons and lists, joined by `AND`, `OR` and `NOT`. Whatever the ordering says, issues come by id.

mod clause;
mod words;

use self::clause::Clause;
use self::words::Words;
use super::issue::Issue;
use super::site::Site;

pub(super) enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    Is(Clause),
}

impl Query {
    /// The error is what Data Center would answer with a 400. Cloud would match nothing.
    pub fn parse(jql: &str, site: &Site) -> Result<Query, String> {
        let mut words = Words::of(jql);
        let query = Query::alternatives(&mut words, site)?;
        if words.is_empty() || words.skip("order") {
            Ok(query)
        } else {
            Err(words.complaint())
        }
    }

    pub fn matches(&self, issue: &Issue, site: &Site) -> bool {
        match self {
            Query::All(parts) => parts.iter().all(|part| part.matches(issue, site)),
            Query::Any(parts) => parts.iter().any(|part| part.matches(issue, site)),
            Query::Not(part) => !part.matches(issue, site),
            Query::Is(clause) => clause.matches(issue, site),
        }
    }

    pub fn mentions(&self, project: &str) -> bool {
        match self {
            Query::All(parts) | Query::Any(parts) => {
                parts.iter().any(|part| part.mentions(project))
            }
            Query::Not(_) => false,
            Query::Is(clause) => clause.mentions(project),
        }
    }

    fn alternatives(words: &mut Words, site: &Site) -> Result<Query, String> {
        let mut parts = vec![Query::conditions(words, site)?];
        while words.skip("or") {
            parts.push(Query::conditions(words, site)?);
        }
        Ok(Query::Any(parts))
    }

    fn conditions(words: &mut Words, site: &Site) -> Result<Query, String> {
        let mut parts = vec![Query::condition(words, site)?];
        while words.skip("and") {
            parts.push(Query::condition(words, site)?);
        }
        Ok(Query::All(parts))
    }

    fn condition(words: &mut Words, site: &Site) -> Result<Query, String> {
        if words.skip("not") {
            return Ok(Query::Not(Box::new(Query::condition(words, site)?)));
        }
        if words.skip("(") {
            let inner = Query::alternatives(words, site)?;
            return words.expect(")").map(|()| inner);
        }
        if words.skip("filter") {
            words.expect("=")?;
            let id = words.take()?;
            let filter = site.saved_filter(&id);
            return Query::parse(filter.ok_or_else(|| clause::unknown("filter", &id))?, site);
        }
        Clause::parse(words, site).map(Query::Is)
    }
}
