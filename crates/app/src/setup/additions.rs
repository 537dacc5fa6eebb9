//! Adds settings to a person's `scrumline.toml`. Lines are only put in: what is there stays, comments included.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use scrumline_core::{Code, Error, Result};
use serde::Serialize;
use toml::{Table, Value};

use crate::workspace::cannot_write;

/// Keys for one section, none of which the file has.
#[derive(Debug, Clone)]
pub struct Addition {
    section: Vec<String>,
    entries: Vec<(&'static str, Value)>,
}

impl Addition {
    pub fn to(section: &[&str]) -> Self {
        Self {
            section: section.iter().map(|name| (*name).to_owned()).collect(),
            entries: Vec::new(),
        }
    }

    /// Nothing and an empty list are left out.
    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Serialize) -> Self {
        let value = Value::try_from(value).ok();
        let value = value.filter(|value| value.as_array().is_none_or(|list| !list.is_empty()));
        self.entries.extend(value.map(|value| (key, value)));
        self
    }

    /// As a section of its own.
    pub fn text(&self) -> String {
        format!("[{}]\n{}", dotted(&self.section), self.lines(&[]))
    }

    fn lines(&self, below: &[String]) -> String {
        let prefix = if below.is_empty() {
            String::new()
        } else {
            dotted(below) + "."
        };
        self.entries
            .iter()
            .map(|(key, value)| format!("{prefix}{key} = {value}\n"))
            .collect()
    }

    /// TOML has several ways to write a section, and each takes new keys in another place. So places are tried
    /// until the file reads as it did, with these keys more.
    fn added_to(&self, text: &str) -> Option<String> {
        let mut wanted: Table = text.parse().ok()?;
        let mut section = &mut wanted;
        for name in &self.section {
            section = section
                .entry(name)
                .or_insert_with(|| Table::new().into())
                .as_table_mut()?;
        }
        for (key, value) in &self.entries {
            section.entry(*key).or_insert(value.clone());
        }
        let ending = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        let text = &format!("{text}{ending}");
        let at_the_end = format!("{text}\n{}", self.text());
        let mut end = 0;
        let ends_of_headers = text.split_inclusive('\n').filter_map(move |line| {
            end += line.len();
            line.trim_start().starts_with('[').then_some(end)
        });
        let inside = ends_of_headers.chain([text.len(), 0]).flat_map(|place| {
            let (before, after) = text.split_at(place);
            (0..=self.section.len())
                .map(move |depth| format!("{before}{}{after}", self.lines(&self.section[depth..])))
        });
        [at_the_end]
            .into_iter()
            .chain(inside)
            .find(|tried| tried.parse::<Table>().is_ok_and(|it| it == wanted))
    }
}

/// The file's text as it would be.
pub fn extended(file: &Path, additions: &[Addition]) -> Result<String> {
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| cannot_write(file, &error))?,
    };
    additions.iter().try_fold(text, |text, addition| {
        addition.added_to(&text).ok_or_else(|| {
            let section = dotted(&addition.section);
            let message = format!(
                "{} cannot take more keys for [{section}] without being rewritten",
                file.display()
            );
            let lines = addition.lines(&[]).trim_end().replace('\n', ", ");
            Error::invalid(Code::BadSettings, message)
                .hint(format!("Add these to it yourself: {lines}"))
        })
    })
}

/// The file must be there. It keeps its permissions, a link to it still leads to it, and a crash leaves no half of it.
pub fn write(file: &Path, additions: &[Addition]) -> Result<()> {
    if additions.is_empty() {
        return Ok(());
    }
    let text = extended(file, additions)?;
    let replace = || -> io::Result<()> {
        let real = file.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        draft.write_all(text.as_bytes())?;
        draft
            .as_file()
            .set_permissions(real.metadata()?.permissions())?;
        draft.as_file().sync_all()?;
        draft
            .persist(real)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    replace().map_err(|error| cannot_write(file, &error))
}

fn dotted(names: &[String]) -> String {
    let written = |name: &String| {
        if name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            name.clone()
        } else {
            Value::from(name.as_str()).to_string()
        }
    };
    Vec::from_iter(names.iter().map(written)).join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_added_however_the_section_is_written_and_every_line_stays() {
        let addition = Addition::to(&["repositories", "my.app"])
            .with("check", ["sh", "-c", "echo \"it's\"\nfalse"]);
        for text in [
            "",
            "# Ours\nproject = 'APP' # no line break",
            "[repositories.'my.app'] # Ours\r\nurl = 'x'\r\n[people.ana]\r\n",
            "[repositories]\n'my.app'.url = 'x'\n[runner]\n",
            "repositories.'my.app'.url = 'x'\n[runner]\nteam = '''\n[repositories.'my.app']\n'''\n",
        ] {
            let added = addition.added_to(text).unwrap_or_else(|| panic!("{text}"));
            let table: Table = added.parse().unwrap();
            assert_eq!(
                table["repositories"]["my.app"]["check"][2].as_str(),
                Some("echo \"it's\"\nfalse")
            );
            let mut lines = added.lines();
            assert!(
                text.lines().all(|old| lines.any(|line| line == old)),
                "{added}"
            );
        }
        assert_eq!(
            addition.added_to("repositories = { 'my.app' = { url = 'x' } }"),
            None
        );
    }
}
