//! Starts a program under a [guard](crate::guard), and follows its output until it ends or is stopped.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use scrumline_core::runs::{LONGEST_LOG, Timer};
use scrumline_git::Variables;

use crate::guard::{CLOSE, RELAY};
use crate::lines::Lines;
use crate::speech::Speech;

const TICK: Duration = Duration::from_millis(15);
const TAIL: usize = 6000;

#[derive(Clone)]
pub(crate) struct Launcher {
    /// Scrumline's own binary, which is also the guard.
    pub program: PathBuf,
    pub lock: PathBuf,
    pub grace: Timer,
}

pub(crate) struct Launch<'a> {
    pub command: &'a [String],
    pub folder: &'a Path,
    pub variables: &'a Variables,
    pub input: Option<&'a Path>,
    /// In place of `input`: what the program is told as it runs.
    pub relayed: Option<&'a Receiver<Input>>,
    /// It is added to.
    pub log: Option<&'a Path>,
    /// How long it may go on if the runner dies.
    pub linger: Timer,
    /// Whether the command starts with bubblewrap, which must be spared the polite signals.
    pub is_wrapped: bool,
}

impl<'a> Launch<'a> {
    pub fn new(command: &'a [String], folder: &'a Path, variables: &'a Variables) -> Self {
        Self {
            command,
            folder,
            variables,
            input: None,
            relayed: None,
            log: None,
            linger: Timer::seconds(0),
            is_wrapped: false,
        }
    }
}

/// For a running program's standard input.
pub(crate) enum Input {
    /// Without a line break.
    Line(String),
    Close,
}

/// What a watcher is shown, many times a second.
pub(crate) struct Progress<'a> {
    /// Whole lines of standard output since the last time.
    pub lines: &'a str,
    pub running_for: Duration,
    pub silent_for: Duration,
}

pub(crate) struct Finished<Reason> {
    pub status: i32,
    /// The end of both streams.
    pub tail: String,
    pub stopped: Option<Reason>,
    /// What the sandbox seems to have denied it, with the setting that would allow that.
    pub denial: Option<String>,
}

impl Launcher {
    /// The watcher may ask for a stop, and still sees what is written after that.
    pub fn run<Reason>(
        &self,
        launch: &Launch,
        mut watch: impl FnMut(&Progress) -> ControlFlow<Reason>,
    ) -> io::Result<Finished<Reason>> {
        let mut output = Output::to(launch.log)?;
        let mut guard = self.command(launch).spawn()?;
        let mut lifeline = guard.stdin.take();
        let (sender, chunks) = mpsc::sync_channel(64);
        forward(guard.stdout.take(), STDOUT, sender.clone());
        forward(guard.stderr.take(), STDERR, sender);

        let started = Instant::now();
        let (mut heard, mut exited, mut stopped, mut is_over) =
            (started, None::<Instant>, None, false);
        while !is_over {
            let lines = match chunks.recv_timeout(TICK) {
                Ok((stream, bytes)) => {
                    heard = Instant::now();
                    output.add(stream, &bytes, launch.variables)
                }
                Err(error) => {
                    exited = exited.or(guard.try_wait()?.map(|_| Instant::now()));
                    // Where the guard cannot adopt strays, one of them may hold the pipes open.
                    is_over = error == RecvTimeoutError::Disconnected
                        || exited.is_some_and(|at| at.elapsed().as_secs() >= 2);
                    if is_over {
                        output.finish(launch.variables)
                    } else {
                        String::new()
                    }
                }
            };
            let progress = Progress {
                lines: &lines,
                running_for: started.elapsed(),
                silent_for: heard.elapsed(),
            };
            let flow = watch(&progress);
            let Some(lifeline) = lifeline.as_mut().filter(|_| stopped.is_none() && !is_over) else {
                continue;
            };
            // These fail only if the guard has already gone.
            for input in launch.relayed.into_iter().flat_map(Receiver::try_iter) {
                let _ = match input {
                    Input::Line(line) => writeln!(lifeline, "{RELAY}{line}"),
                    Input::Close => writeln!(lifeline, "{CLOSE}"),
                };
            }
            if let ControlFlow::Break(reason) = flow {
                stopped = Some(reason);
                let _ = writeln!(lifeline, "stop");
            }
        }
        Ok(Finished {
            status: guard.wait()?.code().unwrap_or(1),
            tail: output.tail.trim().to_owned(),
            stopped,
            denial: None,
        })
    }

    /// For a program that only has to finish in time. Gives the end of its output if it fails.
    pub fn run_within(&self, launch: &Launch, limit: Timer) -> Result<(), String> {
        let watch = |progress: &Progress| {
            if progress.running_for > limit.0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        match self.run(launch, watch).map_err(|error| error.to_string())? {
            Finished {
                stopped: Some(()), ..
            } => Err(format!("It had not finished after {limit}")),
            Finished { status: 0, .. } => Ok(()),
            Finished { tail, .. } => Err(tail),
        }
    }

    fn command(&self, launch: &Launch) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(["sprint", "guard"])
            .arg(&self.lock)
            .arg(launch.input.unwrap_or(Path::new("/dev/null")));
        command
            .args([self.grace, launch.linger].map(|timer| timer.to_string()))
            .args(launch.is_wrapped.then_some("--wrapped"))
            .args(launch.relayed.map(|_| "--relay"))
            .arg("--")
            .args(launch.command)
            .current_dir(launch.folder);
        command.env_clear().envs(launch.variables.iter());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

const STDOUT: usize = 0;
const STDERR: usize = 1;

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    to: SyncSender<(usize, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && to.send((stream, buffer[..length].to_vec())).is_ok()
        {}
    });
}

#[derive(Default)]
struct Output {
    streams: [Lines; 2],
    speech: Speech,
    log: Option<File>,
    logged: usize,
    tail: String,
}

/// Adds a line of the runner's own to a program's log. No run fails for the sake of its log.
pub(crate) fn note_in(log: &Path, line: &str) {
    if let Ok(mut output) = Output::to(Some(log)) {
        output.keep(&format!("{line}\n"));
    }
}

impl Output {
    fn to(log: Option<&Path>) -> io::Result<Self> {
        let open = |log| File::options().create(true).append(true).open(log);
        let log = log.map(open).transpose()?;
        let length = log.as_ref().map(File::metadata).transpose()?;
        Ok(Self {
            logged: length.map_or(0, |about| LONGEST_LOG.min(about.len() as usize)),
            log,
            ..Self::default()
        })
    }

    /// Returns the lines of standard output that these bytes complete.
    fn add(&mut self, stream: usize, bytes: &[u8], variables: &Variables) -> String {
        let text = variables.hide_secrets(self.streams[stream].add(bytes));
        if stream != STDOUT {
            self.keep(&text);
            return String::new();
        }
        let text = self.speech.pass(&text, variables);
        self.keep(&text);
        text
    }

    fn finish(&mut self, variables: &Variables) -> String {
        let [stdout, stderr] = self
            .streams
            .each_mut()
            .map(|lines| variables.hide_secrets(lines.finish()));
        let stdout = self.speech.pass(&stdout, variables) + &self.speech.release();
        self.keep(&stdout);
        self.keep(&stderr);
        stdout
    }

    fn keep(&mut self, text: &str) {
        if let Some(log) = &mut self.log {
            let kept = &text[..text.floor_char_boundary(LONGEST_LOG - self.logged)];
            self.logged += kept.len();
            // A full disk must not end the run for the sake of its log. The log's time is what shows silence.
            let _ = if kept.is_empty() {
                log.set_modified(SystemTime::now())
            } else {
                log.write_all(kept.as_bytes())
            };
        }
        self.tail.push_str(last(text, TAIL));
        self.tail = last(&self.tail, TAIL).to_owned();
    }
}

fn last(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
