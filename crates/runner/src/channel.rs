//! How `scrumline` in an agent's worktree reaches the runner: files in a folder there.
//! Sandboxes forbid sockets, but an agent can always write to its own worktree.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use scrumline_api::{Call, Client};
use scrumline_core::{Code, Error, Result};
use scrumline_git::{Lookup, Variables};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::folders::{io_error, random_secret};
use crate::record::PATIENCE;
use crate::untrusted::{self, OpenFolder};

pub(crate) const FOLDER: &str = ".scrumline-run";
const FOLDER_VARIABLE: &str = "SCRUMLINE_CHANNEL";
/// Some agents drop variables with TOKEN or KEY in their names.
const TOKEN_VARIABLE: &str = "SCRUMLINE_RUN";
const LARGEST_REQUEST: u64 = 2 << 20;
/// So that a flood of requests cannot keep a run from its limits.
const ANSWERED_AT_ONCE: usize = 20;
/// The runner may itself be waiting for the record.
const LONGEST_WAIT: Duration = PATIENCE.saturating_add(Duration::from_mins(2));

/// Either end of one run's channel.
pub struct Channel {
    folder: PathBuf,
    token: String,
}

#[derive(Serialize, Deserialize)]
struct Request {
    token: String,
    tool: String,
    arguments: Value,
}

type Reply = Result<Value>;

impl Channel {
    /// The channel of the run that this process is part of, if any.
    pub fn of<'a>(environment: impl Lookup<'a>) -> Option<Self> {
        Some(Self {
            folder: environment(FOLDER_VARIABLE)?.into(),
            token: environment(TOKEN_VARIABLE).unwrap_or_default().to_owned(),
        })
    }

    pub fn ask(&self, tool: &str, arguments: Value) -> Result<Value> {
        let gone = |why: String| {
            Error::failed(
                Code::NoRunner,
                format!("Cannot reach the sprint runner: {why}"),
            )
            .hint("This run is over; stop here")
        };
        let name = PathBuf::from(format!("{:016x}", fastrand::u64(..)));
        let request = Request {
            token: self.token.clone(),
            tool: tool.to_owned(),
            arguments,
        };
        // `git clean` may have removed the folder.
        let folder = self
            .create()
            .and_then(|()| OpenFolder::open(&self.folder))
            .map_err(|error| gone(error.to_string()))?;
        post(&folder, &name.with_extension("request"), &request)
            .map_err(|error| gone(error.to_string()))?;
        let file = name.with_extension("reply");
        let asked = Instant::now();
        while !self.folder.join(&file).exists() {
            if asked.elapsed() > LONGEST_WAIT || !self.folder.exists() {
                return Err(gone("it did not answer".to_owned()));
            }
            std::thread::sleep(Duration::from_millis(4));
        }
        collect::<Reply>(&folder, &file, u64::MAX).map_err(|error| gone(error.to_string()))?
    }

    pub(crate) fn open(worktree: &Path) -> Result<Self> {
        let channel = Self {
            folder: worktree.join(FOLDER),
            token: random_secret()?,
        };
        // An earlier run, or a commit, may have left anything under that name.
        untrusted::remove(&channel.folder)
            .and_then(|()| channel.create())
            .map_err(io_error(&channel.folder))?;
        Ok(channel)
    }

    pub(crate) fn announce(&self, variables: Variables) -> Variables {
        variables
            .set(FOLDER_VARIABLE, self.folder.to_string_lossy())
            .set(TOKEN_VARIABLE, &self.token)
    }

    /// Answers what has been asked since the last time.
    pub(crate) fn serve(&self, mut answer: impl FnMut(&str, Value) -> Result<Value>) {
        let Ok(folder) = OpenFolder::open(&self.folder) else {
            return;
        };
        let files = folder.names().map(PathBuf::from);
        for file in files
            .filter(|file| {
                file.extension()
                    .is_some_and(|extension| extension == "request")
                    && folder.file(file.as_os_str()).is_ok()
            })
            .take(ANSWERED_AT_ONCE)
        {
            let outcome = match collect::<Request>(&folder, &file, LARGEST_REQUEST) {
                Ok(request) if request.token == self.token => {
                    answer(&request.tool, request.arguments)
                }
                Ok(_) => Err(
                    Error::refused(Code::WrongRun, "This channel is another run's").hint(format!(
                        "Leave {FOLDER_VARIABLE} and {TOKEN_VARIABLE} as they were set"
                    )),
                ),
                Err(error) => Err(Error::invalid(
                    Code::BadRequest,
                    format!("The runner cannot read the request: {error}"),
                )
                .hint("Keep it under 2 MiB")),
            };
            // Only the agent can be in the way, and it will hear no answer.
            let _ = post(&folder, &file.with_extension("reply"), &outcome);
        }
    }

    fn create(&self) -> io::Result<()> {
        match fs::create_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => created.and_then(|()| fs::write(self.folder.join(".gitignore"), "*\n")),
        }
    }
}

impl Client for Channel {
    fn send(&self, call: &Call) -> Result<Box<RawValue>> {
        let answer = self.ask(call.tool.name, call.input.clone())?;
        Ok(to_raw_value(&answer).expect("an answer is JSON"))
    }
}

fn post(folder: &OpenFolder, name: &Path, message: &impl Serialize) -> io::Result<()> {
    folder.put(name.as_os_str(), &serde_json::to_vec(message)?)
}

fn collect<T: serde::de::DeserializeOwned>(
    folder: &OpenFolder,
    name: &Path,
    most: u64,
) -> io::Result<T> {
    let mut bytes = Vec::new();
    folder
        .file(name.as_os_str())?
        .take(most)
        .read_to_end(&mut bytes)?;
    folder.remove(name.as_os_str())?;
    Ok(serde_json::from_slice(&bytes)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    /// Whether the request reached a tool. Either way it is gone, and its reply says which.
    fn is_answered(request: impl FnOnce(&str) -> Vec<u8>) -> bool {
        let worktree = tempfile::tempdir().unwrap();
        let channel = Channel::open(worktree.path()).unwrap();
        let file = channel.folder.join("a.request");
        let mut answered = false;
        fs::write(&file, request(&channel.token)).unwrap();
        channel.serve(|_, arguments| {
            answered = true;
            Ok(arguments)
        });
        let folder = OpenFolder::open(&channel.folder).unwrap();
        let reply: Reply = collect(&folder, Path::new("a.reply"), LARGEST_REQUEST).unwrap();
        assert_eq!(
            (file.exists(), matches!(reply, Reply::Ok(_))),
            (false, answered)
        );
        answered
    }

    fn request(token: &str, arguments: &str) -> Vec<u8> {
        format!(r#"{{"token":"{token}","tool":"get_brief","arguments":{arguments}}}"#).into_bytes()
    }

    #[test]
    fn a_request_that_is_too_large_or_too_deep_is_refused() {
        let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(is_answered(|token| request(token, &nested(20))));
        assert!(!is_answered(|token| request(token, &nested(500_000))));
        assert!(!is_answered(|token| request(
            token,
            &format!("\"{}\"", "a".repeat(3 << 20))
        )));
    }

    #[test]
    #[cfg(unix)]
    fn a_link_leads_the_runner_nowhere() {
        use std::os::unix::fs::symlink;
        let [worktree, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let channel = Channel::open(worktree.path()).unwrap();
        let theirs = outside.path().join("a.request");
        fs::write(&theirs, request(&channel.token, "{}")).unwrap();

        symlink(&theirs, channel.folder.join("a.request")).unwrap();
        channel.serve(|_, _| panic!("it read through a linked file"));
        fs::remove_dir_all(&channel.folder).unwrap();
        symlink(outside.path(), &channel.folder).unwrap();
        channel.serve(|_, _| panic!("it read through a linked folder"));
        Channel::open(worktree.path()).unwrap();

        assert!(theirs.exists() && !channel.folder.is_symlink());
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 1);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_request_gets_a_reply_and_no_tool_without_the_token(place: Index, bytes: [u8; 2], cut in 0..3_usize) {
            let mut has_token = false;
            let answered = is_answered(|token| {
                let mut request = request(token, r#"{"key":"APP-1"}"#);
                let place = place.index(request.len() - cut);
                request.splice(place..place + cut, bytes);
                has_token = String::from_utf8_lossy(&request).contains(&format!("\"{token}\""));
                request
            });
            prop_assert!(has_token || !answered);
        }
    }
}
