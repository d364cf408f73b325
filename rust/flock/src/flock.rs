//! A flock, and the order of its step.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};

use crate::agents::{Agent, BLOCK, Block};
use crate::lanes::LANES;
use crate::rules::StepInput;
use crate::settings::{MAX_LENGTH, MAX_PREDATOR, MAX_RATE, within};
use crate::thread_pool::ThreadPool;
use crate::{FLOATS_PER_AGENT, FlockError, Obstacles, Settings, obstacles, transforms};

/// The most agents in a flock.
pub const MAX_AGENTS: usize = 1_000_000;

/// The most candidate-to-group comparisons in a step: a few seconds of one core.
const MAX_WORK: usize = 1 << 30;
/// With fewer blocks than this, a thread is not worth waking.
const BLOCKS_PER_THREAD: usize = 4;
/// The most buried agents that look for a way out in one step.
const MAX_SEARCHES: usize = 1024;

/// The predator and obstacles for one step, in the flock's own space.
#[derive(Default)]
pub struct StepEnvironment<'a> {
    /// The position that agents flee from.
    pub predator: Option<Vec3>,
    /// The solid things that agents stay out of.
    pub obstacles: Option<&'a mut dyn Obstacles>,
}

/// Agents with ids from 0, and the memory and threads that step them.
pub struct Flock {
    state: Arc<RwLock<State>>,
    thread_pool: ThreadPool,
    threads: usize,
    level: Level,
    steps: u64,
}

#[derive(Default)]
struct State {
    input: StepInput,
    blocks: Vec<LockedBlock>,
}

struct LockedBlock(Mutex<Block>);

impl AsMut<Block> for LockedBlock {
    fn as_mut(&mut self) -> &mut Block {
        self.0.get_mut()
    }
}

impl Default for Flock {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Flock {
    /// Creates an empty flock, which runs on the caller's thread at a SIMD level.
    pub fn new(level: Level) -> Self {
        let state = Arc::<RwLock<State>>::default();
        let shared = state.clone();
        let thread_pool = ThreadPool::new(move |number| {
            let state = shared.read();
            let mut block = state.blocks[number].0.lock();
            dispatch!(level, simd => state.input.step(simd, number, &mut block));
        });
        Self { state, thread_pool, threads: 1, level, steps: 0 }
    }

    fn state(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write()
    }

    /// Returns the number of agents.
    pub fn count(&self) -> usize {
        self.state().input.grid.count
    }

    /// Lets steps use up to `count` threads, the caller's included. Surplus threads end at once.
    pub fn set_threads(&mut self, count: usize) {
        self.threads = count.max(1);
        if self.thread_pool.workers() >= self.threads {
            self.thread_pool.set_workers(0);
        }
    }

    /// Keeps the agents with ids below `count`, and spawns any that are missing from `seed`.
    pub fn resize(
        &mut self,
        count: usize,
        seed: u64,
        settings: &Settings,
    ) -> Result<(), FlockError> {
        check_count(count)?;
        settings.check()?;
        let mut agents = self.agents();
        agents.truncate(count);
        agents.extend((agents.len()..count).map(|id| Agent::spawned(seed, id as u32, settings)));
        self.replace(&agents);
        Ok(())
    }

    /// Replaces all agents.
    pub fn set_state(&mut self, positions: &[Vec3], velocities: &[Vec3]) -> Result<(), FlockError> {
        if positions.len() != velocities.len() {
            return Err(FlockError::Mismatch(positions.len(), velocities.len()));
        }
        check_count(positions.len())?;
        let agent = |(id, (&position, &velocity)): (u32, (&Vec3, &Vec3))| {
            within("a coordinate in positions", &position.to_array(), [-MAX_LENGTH, MAX_LENGTH])?;
            within("a coordinate in velocities", &velocity.to_array(), [-MAX_RATE, MAX_RATE])?;
            Ok(Agent { id, position, velocity })
        };
        let agents: Result<Vec<_>, _> =
            (0..).zip(positions.iter().zip(velocities)).map(agent).collect();
        agents.map(|agents| self.replace(&agents))
    }

    fn replace(&mut self, agents: &[Agent]) {
        self.steps = 0;
        let mut state = self.state();
        state.blocks =
            agents.chunks(BLOCK).map(|agents| LockedBlock(Block::of(agents).into())).collect();
        state.input.grid.resize(agents.len());
        state.input.avoidance = None;
    }

    /// Collects a value for each agent, by id.
    fn by_id<T: Clone>(&self, value: impl Fn(&Block, usize) -> T) -> Vec<T> {
        let mut state = self.state();
        let Some(any) = state.blocks.first_mut().map(|first| value(first.as_mut(), 0)) else {
            return Vec::new();
        };
        let mut values = vec![any; state.input.grid.count];
        for block in state.blocks.iter_mut().map(LockedBlock::as_mut) {
            (0..block.count).for_each(|at| values[block.ids[at] as usize] = value(block, at));
        }
        values
    }

    fn agents(&self) -> Vec<Agent> {
        self.by_id(Block::get)
    }

    /// Returns each agent's position, by id.
    pub fn positions(&self) -> Vec<Vec3> {
        self.by_id(|block, at| block.get(at).position)
    }

    /// Returns each agent's velocity, by id.
    pub fn velocities(&self) -> Vec<Vec3> {
        self.by_id(|block, at| block.get(at).velocity)
    }

    /// Returns how many neighbours each agent had at the start of the last step, by id.
    pub fn neighbors(&self) -> Vec<u32> {
        self.by_id(|block, at| block.neighbors[at] as u32)
    }

    /// Returns the mean number of neighbours at the start of the last step.
    pub fn mean_neighbors(&self) -> f64 {
        let mut state = self.state();
        let counts = state
            .blocks
            .iter_mut()
            .map(LockedBlock::as_mut)
            .flat_map(|block| &block.neighbors[..block.count]);
        counts.map(|&count| count as u64).sum::<u64>() as f64 / state.input.grid.count.max(1) as f64
    }

    /// Advances the flock by [`crate::STEP`]. Nothing is allocated, unless the count or the threads
    /// have changed, or the last step had no obstacles and this one has.
    pub fn step(
        &mut self,
        settings: &Settings,
        mut environment: StepEnvironment,
    ) -> Result<(), FlockError> {
        settings.check()?;
        let predator = environment.predator.unwrap_or_default().to_array();
        within("a coordinate of the predator", &predator, [-MAX_PREDATOR, MAX_PREDATOR])?;
        let blocks = self.state().prepare(self.level, settings, self.steps, &mut environment)?;
        let workers = self.threads.min(blocks / BLOCKS_PER_THREAD).max(1) - 1;
        if workers != self.thread_pool.workers() {
            self.thread_pool.set_workers(workers);
        }
        self.thread_pool.run(blocks);
        self.steps += 1;
        environment
            .obstacles
            .into_iter()
            .for_each(|obstacles| self.state().stop_at(obstacles, self.steps));
        Ok(())
    }

    /// Writes each agent's transform at its id, as it was `lag` steps ago (0 to 1), clamped to a
    /// volume of `size`. `out` must have room for every agent.
    pub fn write_transforms(&self, lag: f32, size: Vec3, out: &mut [f32]) {
        let mut state = self.state();
        let out = out.as_chunks_mut::<FLOATS_PER_AGENT>().0;
        for block in state.blocks.iter_mut().map(LockedBlock::as_mut) {
            dispatch!(self.level, simd => transforms::write(simd, block, lag, size, out));
        }
    }
}

impl State {
    /// Prepares the input of a step, and returns the number of blocks.
    fn prepare(
        &mut self,
        level: Level,
        settings: &Settings,
        step: u64,
        environment: &mut StepEnvironment,
    ) -> Result<usize, FlockError> {
        let Self { input, blocks } = self;
        input.settings = *settings;
        input.predator = environment.predator;
        if blocks.is_empty() {
            return Ok(0);
        }
        dispatch!(level, simd => input.grid.sort(simd, blocks, settings.perception_radius));
        if input.grid.has_more_work_than(MAX_WORK) {
            return Err(FlockError::Crowded);
        }
        let Some(obstacles) = &mut environment.obstacles else {
            input.avoidance = None;
            return Ok(blocks.len());
        };
        let axes = input
            .avoidance
            .get_or_insert_with(|| [(); 3].map(|()| vec![0.0; input.grid.count + LANES]));
        for at in 0..input.grid.count {
            let direction = obstacles::avoidance(*obstacles, input.grid.get(at), settings, step);
            axes.iter_mut().zip(direction.to_array()).for_each(|(axis, part)| axis[at] = part);
        }
        Ok(blocks.len())
    }

    fn stop_at(&mut self, obstacles: &mut dyn Obstacles, step: u64) {
        let Self { input, blocks } = self;
        let mut searches = MAX_SEARCHES;
        // The first block rotates, or agents that cannot get out would use up every search.
        for number in (0..blocks.len()).map(|turn| turn + step as usize) {
            let number = number % blocks.len();
            let block = blocks[number].as_mut();
            for at in 0..block.count {
                if obstacles.is_solid(block.get(at).position) {
                    let before = input.grid.get(number * BLOCK + at);
                    block.set(
                        at,
                        obstacles::resolve_collision(
                            obstacles,
                            before,
                            block.get(at),
                            &input.settings,
                            step,
                            &mut searches,
                        ),
                    );
                }
            }
        }
    }
}

fn check_count(count: usize) -> Result<(), FlockError> {
    if count <= MAX_AGENTS {
        Ok(())
    } else {
        Err(FlockError::Range("count", count as f64, 0.0, MAX_AGENTS as f32))
    }
}
