//! Writing for people. Colours are dropped where the output is not a terminal.
//!
//! Other people's text goes through `text::one_line` or `text::printable` first, so that it cannot drive the terminal.

pub mod chart;
pub mod checks;
pub mod insight;
pub mod items;
pub mod json;
pub mod live;
pub mod message;
mod page;
pub mod plans;
pub mod progress;
pub mod prompt;
pub mod proposal;
pub mod runner;
pub mod spreadsheet;
mod table;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use scrumline_core::{Code, Error, Result, text};

pub use self::page::Page;
pub use self::table::Table;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const KEY: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A next step, set off from the result.
pub fn hint(text: impl Display) -> String {
    styled(DIM, text)
}

/// In this machine's zone.
pub fn time(time: Timestamp) -> String {
    TimeZone::system()
        .to_datetime(time)
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

/// As [`time`], for one that was planned by a team's calendar, whose zone may be another.
pub fn time_with_zone(instant: Timestamp) -> String {
    let zoned = instant.to_zoned_datetime(TimeZone::system());
    format!("{} {}", time(instant), zoned.strftime("%Z"))
}

/// Prints styled text and a newline.
pub fn print(text: &str) -> Result<()> {
    // Stripping colours in memory saves a system call for every line.
    let mut bytes = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    stream(|out| {
        writeln!(bytes, "{}", harmless(text.trim_end()))
            .and_then(|()| out.write_all(&bytes.into_inner()))
    })
}

/// Writes bytes to standard output as they are.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    finish(write(&mut out).and_then(|()| out.flush()))
}

/// Says something beside the result, on standard error.
pub fn note(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr().lock(), "{}", harmless(text));
}

/// A note on something that went wrong without stopping the command.
pub fn warn(label: &str, problem: impl Display) {
    note(&format!(
        "{} {}",
        styled(WARNING, label),
        text::one_line(&problem.to_string())
    ));
}

/// The last guard on all that is printed. Escape has to pass, for our own styles.
fn harmless(text: &str) -> Cow<'_, str> {
    let is_obeyed =
        |c: char| text::is_high_control(c) || (c < ' ' && !matches!(c, '\n' | '\t' | '\x1b'));
    if text.contains(is_obeyed) {
        text.replace(is_obeyed, "").into()
    } else {
        text.into()
    }
}

fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        // The reader, such as `head`, has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::failed(
            Code::Output,
            format!("Cannot write the output: {error}"),
        )
        .hint("Check the free space where it is sent")),
        _ => Ok(()),
    }
}

pub fn error_as_text(error: &Error) -> String {
    let message = format!(
        "{} {}",
        styled(BAD, "Error:"),
        text::printable(&error.message)
    );
    match &error.hint {
        Some(hint) => format!(
            "{message}\n{} {}",
            styled(BOLD, "Hint:"),
            text::printable(hint)
        ),
        None => message,
    }
}

pub fn error_as_json(error: &Error) -> String {
    text::escape_controls(&serde_json::json!({ "error": error }).to_string()).into_owned()
}
