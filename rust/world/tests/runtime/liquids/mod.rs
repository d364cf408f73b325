//! Liquids: their flow against a plain reference, and their part in edits, meshes and saves.

mod drawing;
mod editing;
mod flow;
mod generated;
mod reference;

use glam::IVec3;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{
    AIR, Catalog, CellBox, Edit, FlowInfo, Kind, Liquid, Transparency, TypeId, TypeInfo,
};
use quarry_world::{Simulated, SimulationStep};

use crate::blocks;
use crate::rig::{EditShorthand, Rig};

pub const WATER: TypeId = 32;
/// It spreads three cells, and becomes brick where it touches water.
pub const LAVA: TypeId = 33;
/// It spreads five cells, forms no sources, and reacts with nothing.
pub const OIL: TypeId = 34;

/// The time of one step of water.
const STEP: SimulationStep = SimulationStep { seconds: 0.25, distance: 64.0, tick_interval: 0.0 };
const WATER_PERIOD: u32 = 15;

/// Returns the catalog of [`blocks`] with nothing that falls, and with three liquids.
fn catalog(lava_period: u32) -> Catalog {
    let liquid = |name: &str, flow| TypeInfo {
        name: name.into(),
        kind: Kind::Liquid,
        transparency: Transparency::Blended,
        collidable: false,
        flow,
        ..Default::default()
    };
    let reactions = vec![("water".into(), "brick".into())];
    let mut types = blocks::catalog().types().to_vec();
    types.iter_mut().for_each(|it| it.falls = false);
    types.extend([
        liquid("water", FlowInfo::default()),
        liquid("lava", FlowInfo { range: 3, period: lava_period, reactions, ..Default::default() }),
        liquid("oil", FlowInfo { range: 5, forms_sources: false, ..Default::default() }),
    ]);
    Catalog::new(types).unwrap()
}

fn cells(from: [i32; 3], size: [i32; 3]) -> CellBox {
    CellBox::sized(from.into(), size.into())
}

impl Rig {
    /// Returns a world of stone below y = 0, in which lava takes this many ticks for a step.
    fn with_lava_period(radius: f64, period: u32) -> Self {
        let mut rig = Self::flat(radius);
        let bounds = CellBox::world(-96, 160);
        let generator =
            Generator::new(&Recipe::flat(0), &catalog(period), 11, bounds, Level::new());
        rig.world.restart(generator.unwrap());
        rig.settled()
    }

    fn with_liquids(radius: f64) -> Self {
        Self::with_lava_period(radius, 2 * WATER_PERIOD)
    }

    fn set_box(&mut self, cells: CellBox, type_id: TypeId) {
        self.world.set_types(cells.min, cells.size(), &vec![type_id; cells.volume() as usize]);
    }

    fn dig_lake(&mut self, cells: CellBox) {
        self.set_box(cells, AIR);
        self.set_box(cells, WATER);
    }

    fn pour(&mut self, at: impl Into<IVec3>, liquid: Liquid) {
        self.world.edit(Edit::SetLiquid { at: at.into(), liquid }).unwrap();
    }

    fn liquid_at(&mut self, at: impl Into<IVec3>) -> Liquid {
        self.world.map_mut().liquids().get(at.into())
    }

    fn liquids_in(&mut self, cells: CellBox) -> Vec<Liquid> {
        cells.iter().map(|at| self.liquid_at(at)).collect()
    }

    /// Runs one whole step, and starts no other. The world must have no workers.
    fn flow_once(&mut self) -> Simulated {
        self.world.simulate(STEP);
        self.work(usize::MAX);
        self.world.simulate(SimulationStep { seconds: 1e-12, ..STEP })
    }

    /// Lets time pass until the world has settled, and returns in how many steps liquid moved.
    fn flow_to_rest(&mut self) -> usize {
        let mut moves = 0;
        self.until(|rig| {
            moves += usize::from(!rig.world.simulate(STEP).flowed.is_empty());
            assert!(moves < 1000, "it does not come to rest");
            rig.world.is_settled()
        });
        moves
    }
}
