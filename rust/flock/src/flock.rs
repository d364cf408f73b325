//! A flock, and the order of its step.

use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockWriteGuard};

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::agents::{Agent, BLOCK, Block};
use crate::crew::Crew;
use crate::lanes::LANES;
use crate::rules::Scene;
use crate::settings::{MAX_LENGTH, MAX_PREDATOR, MAX_RATE, within};
use crate::{FLOATS_PER_AGENT, Obstacles, Refusal, Settings, obstacles, transforms};

/// The most agents in a flock.
pub const MAX_AGENTS: usize = 1_000_000;

/// The most candidates that a step holds against groups of agents: a few seconds of one core.
const MAX_WORK: usize = 1 << 30;
/// With fewer blocks than this, a thread is not worth waking.
const BLOCKS_PER_THREAD: usize = 4;
/// The most buried agents that look for a way out in one step.
const MAX_SEARCHES: usize = 1024;

/// What a flock meets in one step, in its own space.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// What it flees.
    pub predator: Option<Vec3>,
    /// What it stays out of.
    pub obstacles: Option<&'a mut dyn Obstacles>,
}

/// Agents with ids from 0, and the memory and threads that step them.
pub struct Flock {
    state: Arc<RwLock<State>>,
    crew: Crew,
    threads: usize,
    level: Level,
    steps: u64,
}

#[derive(Default)]
struct State {
    scene: Scene,
    blocks: Vec<Slot>,
}

struct Slot(Mutex<Block>);

impl AsMut<Block> for Slot {
    fn as_mut(&mut self) -> &mut Block {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for Flock {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Flock {
    /// One with no agents, which runs on the caller's thread at this SIMD level.
    pub fn new(level: Level) -> Self {
        let state = Arc::<RwLock<State>>::default();
        let shared = state.clone();
        let crew = Crew::new(move |number| {
            let state = shared.read().unwrap_or_else(PoisonError::into_inner);
            let mut block = state.blocks[number].0.lock().unwrap_or_else(PoisonError::into_inner);
            dispatch!(level, simd => state.scene.step(simd, number, &mut block));
        });
        Self { state, crew, threads: 1, level, steps: 0 }
    }

    fn state(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many agents it has.
    pub fn count(&self) -> usize {
        self.state().scene.grid.count
    }

    /// Lets its steps use up to this many threads, the caller's included. Any others end now.
    pub fn set_threads(&mut self, count: usize) {
        self.threads = count.max(1);
        if self.crew.helpers() >= self.threads {
            self.crew.hire(0);
        }
    }

    /// Keeps the agents with lower ids than a count, and adds any that are missing from a seed.
    pub fn resize(&mut self, count: usize, seed: u64, settings: &Settings) -> Result<(), Refusal> {
        check_count(count)?;
        settings.check()?;
        let mut agents = self.agents();
        agents.truncate(count);
        agents.extend((agents.len()..count).map(|id| Agent::hatched(seed, id as u32, settings)));
        self.replace(&agents);
        Ok(())
    }

    /// Replaces all agents.
    pub fn set_state(&mut self, positions: &[Vec3], velocities: &[Vec3]) -> Result<(), Refusal> {
        if positions.len() != velocities.len() {
            return Err(Refusal::Mismatch(positions.len(), velocities.len()));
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
        state.blocks = agents.chunks(BLOCK).map(|agents| Slot(Block::of(agents).into())).collect();
        state.scene.grid.resize(agents.len());
        state.scene.avoidance = None;
    }

    /// Some fact about each agent, by id.
    fn by_id<T: Clone>(&self, fact: impl Fn(&Block, usize) -> T) -> Vec<T> {
        let mut state = self.state();
        let Some(any) = state.blocks.first_mut().map(|first| fact(first.as_mut(), 0)) else {
            return Vec::new();
        };
        let mut facts = vec![any; state.scene.grid.count];
        for block in state.blocks.iter_mut().map(Slot::as_mut) {
            (0..block.count).for_each(|at| facts[block.ids[at] as usize] = fact(block, at));
        }
        facts
    }

    fn agents(&self) -> Vec<Agent> {
        self.by_id(Block::get)
    }

    /// Where each agent is, by id.
    pub fn positions(&self) -> Vec<Vec3> {
        self.by_id(|block, at| block.get(at).position)
    }

    /// How each is moving.
    pub fn velocities(&self) -> Vec<Vec3> {
        self.by_id(|block, at| block.get(at).velocity)
    }

    /// How many neighbours each had at the start of the last step.
    pub fn neighbors(&self) -> Vec<u32> {
        self.by_id(|block, at| block.neighbors[at] as u32)
    }

    /// The mean of those.
    pub fn mean_neighbors(&self) -> f64 {
        let mut state = self.state();
        let counts = state
            .blocks
            .iter_mut()
            .map(Slot::as_mut)
            .flat_map(|block| &block.neighbors[..block.count]);
        counts.map(|&count| count as u64).sum::<u64>() as f64 / state.scene.grid.count.max(1) as f64
    }

    /// Moves on by [`crate::STEP`]. Nothing is allocated, unless the count or the threads have changed, or
    /// there were no obstacles last time.
    pub fn step(&mut self, settings: &Settings, mut around: Surroundings) -> Result<(), Refusal> {
        settings.check()?;
        let predator = around.predator.unwrap_or_default().to_array();
        within("a coordinate of the predator", &predator, [-MAX_PREDATOR, MAX_PREDATOR])?;
        let blocks = self.state().prepare(self.level, (settings, self.steps), &mut around)?;
        let helpers = self.threads.min(blocks / BLOCKS_PER_THREAD).max(1) - 1;
        if helpers != self.crew.helpers() {
            self.crew.hire(helpers);
        }
        self.crew.run(blocks);
        self.steps += 1;
        around
            .obstacles
            .into_iter()
            .for_each(|obstacles| self.state().stop_at(obstacles, self.steps));
        Ok(())
    }

    /// Writes each agent's transform at its id, as it was up to one step ago within a volume of some size. There
    /// must be room for all.
    pub fn write_transforms(&self, (lag, size): (f32, Vec3), out: &mut [f32]) {
        let (mut state, out) = (self.state(), out.as_chunks_mut::<FLOATS_PER_AGENT>().0);
        for block in state.blocks.iter_mut().map(Slot::as_mut) {
            dispatch!(self.level, simd => transforms::write(simd, block, (lag, size), out));
        }
    }
}

impl State {
    /// Sets the scene for a step, and returns how many blocks that has.
    fn prepare(
        &mut self,
        level: Level,
        (settings, step): (&Settings, u64),
        around: &mut Surroundings,
    ) -> Result<usize, Refusal> {
        let Self { scene, blocks } = self;
        (scene.settings, scene.predator) = (*settings, around.predator);
        if blocks.is_empty() {
            return Ok(0);
        }
        dispatch!(level, simd => scene.grid.sort(simd, blocks, settings.perception_radius));
        if scene.grid.has_more_work_than(MAX_WORK) {
            return Err(Refusal::Crowded);
        }
        let Some(obstacles) = &mut around.obstacles else {
            scene.avoidance = None;
            return Ok(blocks.len());
        };
        let axes = scene
            .avoidance
            .get_or_insert_with(|| [(); 3].map(|()| vec![0.0; scene.grid.count + LANES]));
        for at in 0..scene.grid.count {
            let way = obstacles::avoidance(*obstacles, scene.grid.get(at), (settings, step));
            axes.iter_mut().zip(way.to_array()).for_each(|(axis, part)| axis[at] = part);
        }
        Ok(blocks.len())
    }

    fn stop_at(&mut self, obstacles: &mut dyn Obstacles, step: u64) {
        let (Self { scene, blocks }, mut searches) = (self, MAX_SEARCHES);
        // Each block gets its turn to be first, or those that cannot get out would use up every search.
        for number in (0..blocks.len()).map(|turn| turn + step as usize) {
            let number = number % blocks.len();
            let block = blocks[number].as_mut();
            for at in 0..block.count {
                if obstacles.is_solid(block.get(at).position) {
                    let both = (scene.grid.get(number * BLOCK + at), block.get(at));
                    block.set(
                        at,
                        obstacles::stopped(obstacles, both, (&scene.settings, step), &mut searches),
                    );
                }
            }
        }
    }
}

fn check_count(count: usize) -> Result<(), Refusal> {
    if count <= MAX_AGENTS {
        Ok(())
    } else {
        Err(Refusal::Range("count", count as f64, 0.0, MAX_AGENTS as f32))
    }
}
