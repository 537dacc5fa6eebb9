use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MOST_ROUNDS: usize = 41;
const FEWEST_ROUNDS: usize = 3;

/// Slow work gets fewer rounds.
pub fn median_ms(mut work: impl FnMut()) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < FEWEST_ROUNDS || (times.len() < MOST_ROUNDS && start.elapsed() < Duration::from_secs(1)) {
        let began = Instant::now();
        work();
        times.push(began.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

pub fn run(mut command: Command) {
    let output = command.stdin(Stdio::null()).output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// `None` without GNU time.
pub fn peak_megabytes(command: &Command) -> Option<f64> {
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).env_clear();
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let report = String::from_utf8(timed.output().ok()?.stderr).ok()?;
    Some(report.lines().last()?.parse::<f64>().ok()? / 1024.0)
}
