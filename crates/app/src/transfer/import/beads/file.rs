//! Beads' `issues.jsonl`, checked once and then read again a line at a time.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::panic::resume_unwind;
use std::thread;

use scrumline_core::{Code, Error, Result, Urgency, text};

use super::wire::{Bead, Dependency, Line, Time};
use crate::transfer::import::answers::Answers;
use crate::transfer::import::input::unreadable;

const MOST_ISSUES: usize = 1_000_000;
const BYTES_CHECKED_AT_ONCE: usize = 1 << 20;

pub struct File {
    text: std::fs::File,
    /// Oldest first, each id once.
    pub(super) entries: Vec<Entry>,
    /// The numbers of the lines that are not issues.
    pub(super) skipped: Vec<usize>,
}

/// Where a bead's line is, and what of it must be known before any bead is stored.
pub(super) struct Entry {
    pub id: String,
    start: u64,
    pub length: usize,
    created_at: Time,
    updated_at: Option<Time>,
    pub urgency: Urgency,
    /// Set if beads itself has no such status.
    pub custom_status: Option<String>,
    pub dependencies: Box<[Dependency]>,
}

struct Lines<'a> {
    reader: BufReader<&'a std::fs::File>,
    /// How many have been read, and their length in all.
    count: usize,
    bytes: u64,
}

struct PlacedLine {
    number: usize,
    start: u64,
    text: String,
}

impl File {
    pub fn read(text: std::fs::File) -> Result<Self> {
        let (mut entries, mut skipped) = (Vec::<Entry>::new(), Vec::new());
        let mut lines = Lines::of(&text);
        loop {
            let (first, second) = (lines.some()?, lines.some()?);
            if first.is_empty() {
                break;
            }
            // Nothing can be stored until all are checked, so both processors share the checking.
            let checked = thread::scope(|scope| {
                let second = scope.spawn(|| check(&second));
                let first = check(&first);
                [first, second.join().unwrap_or_else(|it| resume_unwind(it))]
            });
            for part in checked {
                let (more_entries, more_skipped) = part?;
                entries.extend(more_entries);
                skipped.extend(more_skipped);
            }
            if entries.len() > MOST_ISSUES {
                return Err(Error::invalid(
                    Code::FileTooLarge,
                    format!("The file is over the limit of {MOST_ISSUES} issues"),
                )
                .hint(
                    "Nothing was imported. Export fewer issues at a time, and import each file",
                ));
            }
        }
        if entries.is_empty() {
            return Err(Error::invalid(Code::BadBeads, "The file holds no issues")
                .hint("Run `bd export` again"));
        }
        // A git merge can leave two versions of an issue, of which the later one counts.
        entries.sort_unstable_by(|a, b| {
            (&a.id, b.updated_at, b.start).cmp(&(&b.id, a.updated_at, a.start))
        });
        entries.dedup_by(|a, b| a.id == b.id);
        entries.sort_unstable_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        Ok(Self {
            text,
            entries,
            skipped,
        })
    }

    pub fn issues(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn bead(&self, entry: &Entry) -> Result<Bead> {
        let mut text = &self.text;
        let mut line = vec![0; entry.length];
        text.seek(SeekFrom::Start(entry.start))
            .and_then(|_| text.read_exact(&mut line))
            .map_err(unreadable)?;
        serde_json::from_slice(&line).map_err(|error| unreadable(error.into()))
    }
}

impl Entry {
    fn of(bead: Bead, start: u64, length: usize) -> Self {
        let is_custom = bead.state(&Answers::default()).is_none();
        Self {
            start,
            length,
            created_at: bead.created_at,
            updated_at: bead.updated_at,
            urgency: bead.urgency(),
            custom_status: bead.status.filter(|_| is_custom),
            dependencies: bead.dependencies.unwrap_or_default().into(),
            id: bead.id,
        }
    }
}

impl<'a> Lines<'a> {
    fn of(text: &'a std::fs::File) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 16, text),
            count: 0,
            bytes: 0,
        }
    }

    /// The next few that are not blank. There are none at the end of the file.
    fn some(&mut self) -> Result<Vec<PlacedLine>> {
        let mut lines = Vec::new();
        let mut room = BYTES_CHECKED_AT_ONCE;
        while room > 0 {
            let mut text = String::new();
            if self.reader.read_line(&mut text).map_err(unreadable)? == 0 {
                break;
            }
            let start = self.bytes;
            self.bytes += text.len() as u64;
            self.count += 1;
            if !text.trim().is_empty() {
                room = room.saturating_sub(text.len());
                let number = self.count;
                lines.push(PlacedLine {
                    number,
                    start,
                    text,
                });
            }
        }
        Ok(lines)
    }
}

/// The entries among some lines, and the numbers of the lines that are not issues.
fn check(lines: &[PlacedLine]) -> Result<(Vec<Entry>, Vec<usize>)> {
    let (mut entries, mut skipped) = (Vec::new(), Vec::new());
    for PlacedLine {
        number,
        start,
        text,
    } in lines
    {
        match parse(text).map_err(|problem| bad(*number, problem))? {
            Some(bead) => entries.push(Entry::of(bead, *start, text.len())),
            None => skipped.push(*number),
        }
    }
    Ok((entries, skipped))
}

/// `None` for a line that holds something other than an issue.
fn parse(line: &str) -> Result<Option<Bead>, String> {
    let is_other = |kind: &Option<String>| {
        kind.as_deref()
            .is_some_and(|kind| !text::same_name(kind, "issue"))
    };
    match serde_json::from_str::<Bead>(line.trim_end()) {
        Ok(bead) if is_other(&bead.kind) => Ok(None),
        Ok(bead) if bead.id.trim().is_empty() => Err("its id is empty".to_owned()),
        Ok(bead) if bead.title.trim().is_empty() => Err("its title is empty".to_owned()),
        Ok(bead) => Ok(Some(bead)),
        Err(_) if serde_json::from_str::<Line>(line).is_ok_and(|line| is_other(&line.kind)) => {
            Ok(None)
        }
        Err(error) => Err(named_problem(line)
            .unwrap_or_else(|| error.to_string())
            .replace("at line 1 column", "at column")),
    }
}

/// Reads a bad line again, more slowly, to name the field.
fn named_problem(line: &str) -> Option<String> {
    let mut json = serde_json::Deserializer::from_str(line.trim_end());
    Some(
        serde_path_to_error::deserialize::<_, Bead>(&mut json)
            .err()?
            .to_string(),
    )
}

fn bad(number: usize, problem: impl Display) -> Error {
    let problem = text::shorten(&problem.to_string(), 200);
    Error::invalid(
        Code::BadBeads,
        format!("Line {number} is not a beads issue: {problem}"),
    )
    .hint("Nothing was imported. Mend that line, or give the issues.jsonl that `bd export` writes")
}
