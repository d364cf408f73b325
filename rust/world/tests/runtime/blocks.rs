//! A catalog with every shape and behaviour, and a flat world that has it.

use glam::{DVec3, IVec3, Vec2, Vec3};
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{BlockShape, Catalog, Cell, CellBox, Edit, Kind, MeshShape, MeshTriangle};
use quarry_voxel::{Orientation, Transparency, TypeId, TypeInfo, shape_boxes};

use crate::rig::Rig;

pub const STONE: TypeId = 2;
pub const SAND: TypeId = 5;
pub const BRICK: TypeId = 6;
pub const GRAVEL: TypeId = 13;
pub const SLAB: TypeId = 22;
pub const STAIRS: TypeId = 23;
pub const RAMP: TypeId = 24;
pub const LADDER: TypeId = 25;
pub const FENCE: TypeId = 26;
pub const PANE: TypeId = 27;
/// Two boxes. It falls.
pub const ANVIL: TypeId = 28;
/// A mesh of four triangles.
pub const SPIKE: TypeId = 29;
/// A cross that is replaceable, and gets random ticks.
pub const FLOWER: TypeId = 30;
/// A cube that collides as its lower half.
pub const MUD: TypeId = 31;

fn spike() -> BlockShape {
    let [a, b, c, top] =
        [[0.1, 0.0, 0.1], [0.9, 0.0, 0.2], [0.4, 0.0, 0.9], [0.5, 0.8, 0.4]].map(DVec3::from);
    let triangle = |positions| MeshTriangle {
        positions,
        normals: [Vec3::ZERO; 3],
        uvs: [Vec2::ZERO; 3],
        material: 0,
    };
    let triangles = [[a, c, b], [a, b, top], [b, c, top], [c, a, top]].map(triangle);
    BlockShape::Mesh(MeshShape::new(&triangles).unwrap().into())
}

pub fn catalog() -> Catalog {
    let boxes = |list: &[[[f64; 3]; 2]]| {
        shape_boxes(&Vec::from_iter(list.iter().map(|it| it.map(DVec3::from)))).unwrap()
    };
    let block = |name: &str, shape| TypeInfo {
        name: name.into(),
        kind: Kind::Construction,
        shape,
        ..Default::default()
    };
    let anvil = boxes(&[[[0.25, 0.0, 0.25], [0.5; 3]], [[0.0, 0.5, 0.125], [1.0, 0.25, 0.75]]]);
    let mut types = Catalog::default().types()[..21].to_vec();
    types.iter_mut().for_each(|it| it.falls = ["sand", "gravel"].contains(&it.name.as_str()));
    types.extend([
        block("slab", BlockShape::Slab),
        block("stairs", BlockShape::Stairs),
        block("ramp", BlockShape::Ramp),
        TypeInfo { climbable: true, ..block("ladder", BlockShape::Panel) },
        block("fence", BlockShape::Fence),
        TypeInfo { transparency: Transparency::Blended, ..block("pane", BlockShape::Pane) },
        TypeInfo { falls: true, ..block("anvil", BlockShape::Boxes(anvil)) },
        block("spike", spike()),
        TypeInfo { replaceable: true, random_ticks: true, ..block("flower", BlockShape::Cross) },
        TypeInfo {
            collision_boxes: boxes(&[[[0.0; 3], [1.0, 0.5, 1.0]]]),
            ..block("mud", BlockShape::Cube)
        },
    ]);
    Catalog::new(types).unwrap()
}

impl Rig {
    /// Returns a world of stone below y = 0, with this module's catalog.
    pub fn with_blocks(radius: f64) -> Self {
        let mut rig = Self::flat(radius);
        let bounds = CellBox::world(-96, 160);
        rig.world.restart(
            Generator::new(&Recipe::flat(0), &catalog(), 11, bounds, Level::new()).unwrap(),
        );
        rig
    }

    pub fn put(&mut self, at: impl Into<IVec3>, type_id: TypeId, turn: u8) {
        let orientation = Orientation::new(turn).unwrap();
        self.world
            .apply(&Edit::SetCell { at: at.into(), cell: Cell::full(type_id), orientation })
            .unwrap();
    }

    pub fn type_at(&mut self, at: impl Into<IVec3>) -> TypeId {
        self.world.map_mut().cell(at.into()).type_id()
    }
}
