//! Reading the patch that git prints: its files, their hunks, and each line's numbers.

#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const FILE_START: &str = "diff --git ";
const PLAIN_MODE: &str = "100644";

/// One file of a change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChangedFile {
    pub path: String,
    pub fate: FileFate,
    /// What it was called, if it was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// Git's, if it has changed or is not that of a plain file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// In lines, as is `removed`.
    pub added: usize,
    pub removed: usize,
    pub is_binary: bool,
    /// A tool writes it, going by its name or the branch's `.gitattributes`.
    pub is_generated: bool,
    /// The patch lacks some of its lines.
    pub is_cut: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileFate {
    #[default]
    Modified,
    Added,
    Deleted,
    Renamed,
}

/// Which numbers a line goes by: those before the change, or after.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DiffSide")]
pub enum Side {
    Old,
    #[default]
    New,
}

#[derive(Debug, Default)]
pub struct FilePatch<'a> {
    pub file: ChangedFile,
    pub hunks: Vec<Hunk<'a>>,
}

/// Changed lines that are near each other, with those around them.
#[derive(Debug)]
pub struct Hunk<'a> {
    /// The function or section that git takes them to be in.
    pub heading: &'a str,
    pub lines: Vec<DiffLine<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DiffLine<'a> {
    /// `None` for a line that was added.
    pub old: Option<u32>,
    /// `None` for a line that was removed.
    pub new: Option<u32>,
    pub text: &'a str,
    /// It is the file's last, and has no newline.
    pub is_unended: bool,
}

/// What comes before the first file, and each file's part. Every line of a file's content has a prefix, so none can
/// pass for the start of a file.
pub(super) fn split(patch: &str) -> (&str, Vec<&str>) {
    let is_at_line_start = |place: &usize| *place == 0 || patch.as_bytes()[place - 1] == b'\n';
    let places = patch.match_indices(FILE_START).map(|(place, _)| place);
    let bounds = Vec::from_iter(places.filter(is_at_line_start).chain([patch.len()]));
    let parts = bounds.windows(2).map(|pair| &patch[pair[0]..pair[1]]);
    (&patch[..bounds[0]], parts.collect())
}

impl<'a> FilePatch<'a> {
    /// Of one part that [`split`] gave. It may end anywhere.
    pub(super) fn read(part: &'a str) -> Self {
        let mut read = Self::default();
        let mut old = 0;
        let mut new = 0;
        for line in part.split_terminator('\n') {
            if let Some((old_start, new_start, heading)) = hunk_start(line) {
                old = old_start;
                new = new_start;
                read.hunks.push(Hunk {
                    heading,
                    lines: Vec::new(),
                });
                continue;
            }
            let Some(hunk) = read.hunks.last_mut() else {
                read.file.learn(line);
                continue;
            };
            let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
            if mark == "\\" {
                hunk.lines
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.is_unended = true);
                continue;
            }
            read.file.added += usize::from(mark == "+");
            read.file.removed += usize::from(mark == "-");
            hunk.lines.push(DiffLine {
                old: (mark != "+").then(|| next_number(&mut old)),
                new: (mark != "-").then(|| next_number(&mut new)),
                text,
                is_unended: false,
            });
        }
        read
    }

    pub fn lines(&self) -> impl Iterator<Item = &DiffLine<'a>> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines)
    }
}

impl DiffLine<'_> {
    /// What a comment on it names: its new number, unless it was removed.
    pub fn place(&self) -> (Side, u32) {
        match self.new {
            Some(number) => (Side::New, number),
            None => (Side::Old, self.old.unwrap_or_default()),
        }
    }
}

impl ChangedFile {
    /// From one line of the file's header.
    fn learn(&mut self, line: &str) {
        if let Some(names) = line.strip_prefix(FILE_START) {
            // The two names are as long as each other, but for a rename, which has lines of its own.
            let second = unquoted(names.get(names.len() / 2 + 1..).unwrap_or(names));
            second
                .strip_prefix("b/")
                .unwrap_or(&second)
                .clone_into(&mut self.path);
        } else if let Some(name) = line.strip_prefix("rename from ") {
            self.fate = FileFate::Renamed;
            self.old_path = Some(unquoted(name));
        } else if let Some(name) = line.strip_prefix("rename to ") {
            self.path = unquoted(name);
        } else if let Some(mode) = line.strip_prefix("new file mode ") {
            self.fate = FileFate::Added;
            self.mode = (mode != PLAIN_MODE).then(|| mode.to_owned());
        } else if let Some(mode) = line.strip_prefix("new mode ") {
            self.mode = Some(mode.to_owned());
        } else if let Some((_, mode)) = line
            .strip_prefix("index ")
            .and_then(|it| it.split_once(' '))
        {
            self.mode = (mode != PLAIN_MODE).then(|| mode.to_owned());
        } else if line.starts_with("deleted file mode ") {
            self.fate = FileFate::Deleted;
        } else if line.starts_with("Binary files ") {
            self.is_binary = true;
        }
    }

    /// What its mode makes of it.
    pub fn kind(&self) -> Option<&'static str> {
        Some(match self.mode.as_deref()? {
            "100755" => "executable",
            "120000" => "symbolic link",
            "160000" => "submodule",
            _ => "no longer executable",
        })
    }
}

fn next_number(number: &mut u32) -> u32 {
    std::mem::replace(number, number.saturating_add(1))
}

/// `@@ -3,7 +3,8 @@ heading`
fn hunk_start(line: &str) -> Option<(u32, u32, &str)> {
    let (ranges, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    let first = |range: &str| range.split(',').next()?.parse().ok();
    Some((first(old)?, first(new)?, heading.trim()))
}

/// Git writes an unusual name as C would.
fn unquoted(name: &str) -> String {
    let Some(quoted) = name
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return name.to_owned();
    };
    let mut bytes = quoted.bytes();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            plain.push(byte);
            continue;
        }
        plain.push(match bytes.next().unwrap_or(b'\\') {
            first @ b'0'..=b'3' => {
                let digits = [first].into_iter().chain(bytes.by_ref().take(2));
                digits.fold(0, |value, digit| (value << 3) | (digit & 7))
            }
            b'a' => 7,
            b'b' => 8,
            b't' => b'\t',
            b'n' => b'\n',
            b'v' => 11,
            b'f' => 12,
            b'r' => b'\r',
            other => other,
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}
