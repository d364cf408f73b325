//! The state of the agents, as a structure of arrays.

use glam::Vec3;

use crate::Settings;
use crate::lanes::LANES;

/// How many agents a thread steps at a time.
pub const BLOCK: usize = 512;
/// One value for each agent of a block, padded so that a SIMD load may start at the last agent.
pub type Column<T = f32> = [T; BLOCK + LANES];

/// One agent.
#[derive(Clone, Copy)]
pub struct Agent {
    pub id: u32,
    pub position: Vec3,
    pub velocity: Vec3,
}

/// Up to [`BLOCK`] agents, in the order of the last step's grid. Lanes past `count` hold finite
/// leftovers.
pub struct Block {
    pub count: usize,
    pub ids: Column<u32>,
    pub positions: [Column; 3],
    pub velocities: [Column; 3],
    /// How many neighbours each agent had in the last step.
    pub neighbors: Column,
}

impl Default for Block {
    fn default() -> Self {
        let zeros = [0.0; BLOCK + LANES];
        Self {
            count: 0,
            ids: [0; BLOCK + LANES],
            positions: [zeros; 3],
            velocities: [zeros; 3],
            neighbors: zeros,
        }
    }
}

impl Block {
    pub fn of(agents: &[Agent]) -> Self {
        let mut block = Self { count: agents.len(), ..Self::default() };
        agents.iter().enumerate().for_each(|(at, agent)| block.set(at, *agent));
        block
    }

    #[inline]
    pub fn get(&self, at: usize) -> Agent {
        Agent {
            id: self.ids[at],
            position: vector(&self.positions, at),
            velocity: vector(&self.velocities, at),
        }
    }

    #[inline]
    pub fn set(&mut self, at: usize, agent: Agent) {
        self.ids[at] = agent.id;
        for axis in 0..3 {
            self.positions[axis][at] = agent.position[axis];
            self.velocities[axis][at] = agent.velocity[axis];
        }
    }
}

#[inline(always)]
pub fn vector([x, y, z]: &[impl AsRef<[f32]>; 3], at: usize) -> Vec3 {
    Vec3::new(x.as_ref()[at], y.as_ref()[at], z.as_ref()[at])
}

/// The hash multiplier for each axis of [`tie_breaker`].
pub const TIE_BREAKER_FACTORS: [u32; 3] = [0x9e37_79b1, 0x7f4a_7c15, 0x2c92_77b5];

/// Returns a fixed direction for an agent, which breaks ties. Each component is between -1 and 1,
/// and never zero.
pub fn tie_breaker(id: u32) -> Vec3 {
    Vec3::from(TIE_BREAKER_FACTORS.map(|factor| ((id + 1).wrapping_mul(factor) >> 16) as f32))
        / 32_768.0
        - (1.0 - 1.0 / 65_536.0)
}

/// Hashes three keys to a point with each component from -1 to 1.
pub fn random_point(keys: [u64; 3]) -> Vec3 {
    // The SplitMix64 mixing function.
    let bits = keys.into_iter().fold(0_u64, |bits, key| {
        let bits = (bits ^ key).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    });
    Vec3::from([0, 21, 42].map(|shift| (bits >> shift & 0x1f_ffff) as f32)) / 1_048_576.0 - 1.0
}

impl Agent {
    /// Creates an agent at a random point of the volume, flying mostly level.
    pub fn spawned(seed: u64, id: u32, settings: &Settings) -> Self {
        let [place, heading] = [0, 1].map(|key| random_point([seed, id.into(), key]));
        let heading = (heading * Vec3::new(1.0, 0.3, 1.0)).normalize_or(Vec3::NEG_Z);
        let speed = settings.min_speed.midpoint(settings.max_speed).min(settings.max_speed);
        Self { id, position: place * settings.size / 2.0, velocity: heading * speed }
    }
}
