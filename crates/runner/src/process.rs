//! Starts a program under a [guard](crate::guard), and follows its output until it ends or is stopped.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use scrumline_app::scrum::Variables;
use scrumline_core::scrum::Timer;

const TICK: Duration = Duration::from_millis(15);
const LONGEST_LINE: usize = 16 << 20;
const LONGEST_LOG: usize = 8 << 20;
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
    pub log: Option<&'a Path>,
    /// How long it may go on if the runner dies.
    pub linger: Timer,
}

impl<'a> Launch<'a> {
    pub fn new(command: &'a [String], folder: &'a Path, variables: &'a Variables) -> Self {
        Self { command, folder, variables, input: None, log: None, linger: Timer::seconds(0) }
    }
}

/// What a watcher is shown, many times a second.
pub(crate) struct Progress<'a> {
    /// Whole lines of standard output since the last time.
    pub lines: &'a [String],
    pub running_for: Duration,
    pub silent_for: Duration,
}

pub(crate) struct Finished<Reason> {
    pub status: i32,
    /// The end of both streams.
    pub tail: String,
    pub stopped: Option<Reason>,
}

impl Launcher {
    /// The watcher may ask for a stop, and still sees what is written after that.
    pub fn run<Reason>(
        &self,
        launch: &Launch,
        mut watch: impl FnMut(&Progress) -> ControlFlow<Reason>,
    ) -> io::Result<Finished<Reason>> {
        let mut output = Output { log: launch.log.map(File::create).transpose()?, ..Output::default() };
        let mut guard = self.command(launch).spawn()?;
        let mut lifeline = guard.stdin.take();
        let (sender, chunks) = mpsc::sync_channel(64);
        forward(guard.stdout.take(), STDOUT, sender.clone());
        forward(guard.stderr.take(), STDERR, sender);

        let started = Instant::now();
        let (mut heard, mut exited, mut stopped, mut is_over) = (started, None::<Instant>, None, false);
        while !is_over {
            let lines = match chunks.recv_timeout(TICK) {
                Ok((stream, bytes)) => {
                    heard = Instant::now();
                    output.add(stream, &bytes, launch.variables)
                }
                Err(error) => {
                    exited = exited.or(guard.try_wait()?.map(|_| Instant::now()));
                    // Where the guard cannot adopt strays, one of them may hold the pipes open.
                    is_over =
                        error == RecvTimeoutError::Disconnected || exited.is_some_and(|at| at.elapsed().as_secs() >= 2);
                    if is_over { output.finish(launch.variables) } else { Vec::new() }
                }
            };
            let progress = Progress { lines: &lines, running_for: started.elapsed(), silent_for: heard.elapsed() };
            if let ControlFlow::Break(reason) = watch(&progress)
                && stopped.is_none()
                && !is_over
            {
                stopped = Some(reason);
                // It fails only if the guard has already gone.
                let _ = lifeline.as_mut().map(|lifeline| lifeline.write_all(b"stop"));
            }
        }
        Ok(Finished { status: guard.wait()?.code().unwrap_or(1), tail: output.tail.trim().to_owned(), stopped })
    }

    /// For a program that only has to finish in time. Gives the end of its output if it fails.
    pub fn run_within(&self, launch: &Launch, limit: Timer) -> Result<(), String> {
        let watch = |progress: &Progress| {
            if progress.running_for > limit.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match self.run(launch, watch).map_err(|error| error.to_string())? {
            Finished { stopped: Some(()), .. } => Err(format!("It had not finished after {limit}")),
            Finished { status: 0, .. } => Ok(()),
            Finished { tail, .. } => Err(tail),
        }
    }

    fn command(&self, launch: &Launch) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["sprint", "guard"]).arg(&self.lock).arg(launch.input.unwrap_or(Path::new("/dev/null")));
        command
            .args([self.grace, launch.linger].map(|timer| timer.to_string()))
            .arg("--")
            .args(launch.command)
            .current_dir(launch.folder);
        command.env_clear().envs(launch.variables.iter());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

const STDOUT: usize = 0;
const STDERR: usize = 1;

fn forward(pipe: Option<impl Read + Send + 'static>, stream: usize, to: SyncSender<(usize, Vec<u8>)>) {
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
    unfinished: [Vec<u8>; 2],
    log: Option<File>,
    logged: usize,
    tail: String,
}

impl Output {
    /// Returns the lines of standard output that these bytes complete.
    fn add(&mut self, stream: usize, bytes: &[u8], variables: &Variables) -> Vec<String> {
        let unfinished = &mut self.unfinished[stream];
        let whole = match bytes.iter().rposition(|byte| *byte == b'\n') {
            Some(end) => unfinished.len() + end + 1,
            None if unfinished.len() > LONGEST_LINE => unfinished.len(),
            None => 0,
        };
        unfinished.extend_from_slice(bytes);
        let text = variables.hide_secrets(String::from_utf8_lossy(&unfinished[..whole]).into_owned());
        unfinished.drain(..whole);
        if let Some(log) = self.log.as_mut().filter(|_| self.logged < LONGEST_LOG) {
            self.logged += text.len();
            // A full disk must not end the run for the sake of its log.
            let _ = log.write_all(text.as_bytes());
        }
        self.tail.push_str(&text);
        self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(TAIL)));
        if stream == STDOUT { text.lines().map(str::to_owned).collect() } else { Vec::new() }
    }

    fn finish(&mut self, variables: &Variables) -> Vec<String> {
        let open: Vec<usize> =
            [STDOUT, STDERR].into_iter().filter(|stream| !self.unfinished[*stream].is_empty()).collect();
        open.into_iter().flat_map(|stream| self.add(stream, b"\n", variables)).collect()
    }
}
