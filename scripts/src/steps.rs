//! The timed steps of a test run, and the summary that ends it.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// Runs steps, from any thread, and remembers their times and the tests that were skipped.
pub struct Steps {
    start: Instant,
    results: Mutex<Results>,
}

#[derive(Default)]
struct Results {
    finished: Vec<Finished>,
    skipped: Vec<String>,
}

struct Finished {
    name: String,
    time: Duration,
    has_passed: bool,
}

impl Steps {
    pub fn start() -> Self {
        Self { start: Instant::now(), results: Mutex::default() }
    }

    /// Runs one step, and prints its result and time.
    pub fn run<T>(&self, name: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
        println!("== {name}");
        let start = Instant::now();
        let outcome = step();
        let finished =
            Finished { name: name.into(), time: start.elapsed(), has_passed: outcome.is_ok() };
        println!("== {}", finished.line());
        self.results().finished.push(finished);
        outcome.with_context(|| name.to_owned())
    }

    /// Records a test that did not run, with the reason if it is known.
    pub fn skip(&self, test: &str) {
        self.results().skipped.push(test.into());
    }

    /// Returns a line for each step and each skipped test, and a last line with the totals.
    pub fn summary(&self) -> String {
        let results = self.results();
        let steps = results.finished.iter().map(Finished::line);
        let skipped = results.skipped.iter().map(|test| format!("skipped {:8}  {test}", ""));
        let lines: String = steps.chain(skipped).map(|line| line + "\n").collect();
        let failed = results.finished.iter().filter(|step| !step.has_passed).count();
        let passed = results.finished.len() - failed;
        let seconds = self.start.elapsed().as_secs();
        format!(
            "{lines}{passed} steps passed, {failed} failed, {} tests skipped, in {} min {} s",
            results.skipped.len(),
            seconds / 60,
            seconds % 60
        )
    }

    fn results(&self) -> MutexGuard<'_, Results> {
        self.results.lock().expect("no step runs under the lock")
    }
}

impl Finished {
    fn line(&self) -> String {
        let verdict = if self.has_passed { "ok" } else { "FAILED" };
        format!("{verdict:7} {:6.1} s  {}", self.time.as_secs_f64(), self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_and_skipped_work_is_not_counted_as_passed() {
        let steps = Steps::start();
        assert_eq!(steps.run("first", || Ok(7)).unwrap(), 7);
        let error = steps.run::<()>("second", || anyhow::bail!("broken")).unwrap_err();
        assert_eq!(format!("{error:#}"), "second: broken");
        steps.skip("third");
        let summary = steps.summary();
        let verdicts: Vec<_> = summary.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(verdicts[..3], ["ok", "FAILED", "skipped"]);
        assert!(summary.contains("1 steps passed, 1 failed, 1 tests skipped"), "{summary}");
    }
}
