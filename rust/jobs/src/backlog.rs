//! One scheduler's waiting jobs, and which of them goes next.

use std::collections::VecDeque;

use crate::Step;

/// One level of urgency. A scheduler has a list of them, from the most urgent down.
#[derive(Clone, Copy, Debug)]
pub struct Priority {
    /// Roughly how long one step at this priority takes, in any unit that all priorities share.
    pub step_cost: u32,
    /// Once more urgent steps of this total cost have gone first, one step at this priority runs, so
    /// that it cannot starve. With `None` it waits for as long as there is more urgent work.
    pub patience: Option<u32>,
}

/// A job with its type erased, which knows the queue that it returns to.
pub trait Task: Send {
    /// Returns whether its queue has too many results waiting for it to run.
    fn is_held_back(&self) -> bool;
    /// Runs one step. After the last, the job has gone to its queue's results.
    fn step(&mut self) -> Step;
}

struct Level {
    priority: Priority,
    tasks: VecDeque<Box<dyn Task>>,
    /// The cost of the more urgent steps that have run while this level had work.
    passed_over: u32,
}

impl Level {
    fn can_run(&self) -> bool {
        self.tasks.front().is_some_and(|task| !task.is_held_back())
    }

    fn is_starving(&self) -> bool {
        self.priority.patience.is_some_and(|patience| self.passed_over >= patience)
    }
}

pub struct Backlog(Vec<Level>);

impl Backlog {
    pub fn new(priorities: &[Priority]) -> Self {
        let level = |&priority| Level { priority, tasks: VecDeque::new(), passed_over: 0 };
        Self(priorities.iter().map(level).collect())
    }

    pub fn push_back(&mut self, level: usize, task: Box<dyn Task>) {
        self.0[level].tasks.push_back(task);
    }

    pub fn push_front(&mut self, level: usize, task: Box<dyn Task>) {
        self.0[level].tasks.push_front(task);
    }

    /// Returns how many tasks wait at the levels that can run.
    pub fn runnable(&self) -> usize {
        self.0.iter().filter(|level| level.can_run()).map(|level| level.tasks.len()).sum()
    }

    /// Takes out the task that runs next, with its level.
    pub fn pop(&mut self) -> Option<(usize, Box<dyn Task>)> {
        let starving = self.0.iter().position(|level| level.is_starving() && level.can_run());
        let chosen = starving.or_else(|| self.0.iter().position(Level::can_run))?;
        let (level, less_urgent) = self.0[chosen..].split_first_mut()?;
        for other in less_urgent.iter_mut().filter(|other| !other.tasks.is_empty()) {
            other.passed_over = other.passed_over.saturating_add(level.priority.step_cost);
        }
        level.passed_over = 0;
        Some((chosen, level.tasks.pop_front()?))
    }
}
