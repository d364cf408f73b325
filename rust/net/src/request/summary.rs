//! What a game is told of an edit that a client asks for.

use std::collections::BTreeSet;

use glam::IVec3;
use quarry_voxel::{
    AIR, CellBox, CellData, Edit, Orientation, SculptMode, ShapeKind, Stroke, TypeId,
};

/// What a game needs in order to judge a request. The server works it out from the edit, and takes no client's word.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The name of a method of `VoxelWorld` that makes such an edit.
    pub method: &'static str,
    /// The box around the cells that it is aimed at.
    pub cells: CellBox,
    /// The types that it may place, air aside.
    pub types: BTreeSet<TypeId>,
    /// A strike's power, a brush's strength, or else 1.
    pub strength: f64,
    /// How one block is turned. It is upright for any other edit.
    pub orientation: Orientation,
    /// What one cell's data is set to, if that is the edit.
    pub data: Option<CellData>,
}

impl Summary {
    /// Describes an edit, unless it is of a kind that only a simulation makes.
    pub fn of(edit: &Edit) -> Option<Self> {
        let one = |at| CellBox::sized(at, IVec3::ONE);
        let (orientation, data) = match edit {
            Edit::SetCell { orientation, .. } => (*orientation, None),
            Edit::SetData { data, .. } => (Orientation::UPRIGHT, data.clone()),
            _ => (Orientation::UPRIGHT, None),
        };
        let summary = |method, cells, types: &[TypeId], strength| {
            let types = types.iter().copied().filter(|&it| it != AIR).collect();
            Some(Self { method, cells, types, strength, orientation, data })
        };
        match *edit {
            Edit::SetCell { at, cell, .. } => summary("set_voxel", one(at), &[cell.type_id()], 1.0),
            Edit::SetLiquid { at, liquid } => {
                summary("set_liquid", one(at), &[liquid.type_id()], 1.0)
            }
            Edit::ClearLiquids(cells) => summary("clear_liquids", cells, &[], 1.0),
            Edit::SetData { at, .. } => summary("set_cell_data", one(at), &[], 1.0),
            Edit::Strike { at, power } => summary("strike", one(at), &[], power),
            Edit::SetTypes { from, size, ref types, .. } => {
                summary("set_voxels", CellBox::sized(from, size), types, 1.0)
            }
            Edit::SetCells(ref array) => {
                let method = if array.skips_air { "paste_prefab" } else { "import_region" };
                let liquids = array.liquids.iter().map(|it| it.type_id());
                let types = Vec::from_iter(array.types.iter().copied().chain(liquids));
                summary(method, CellBox::sized(array.from, array.size), &types, 1.0)
            }
            Edit::Brush(ref brush) => {
                let (method, type_id) = match (brush.stroke(), brush.shape().kind()) {
                    (_, ShapeKind::Cylinder) => return None,
                    (Stroke::Fill(AIR), ShapeKind::Sphere) => ("carve_sphere", AIR),
                    (Stroke::Fill(AIR), ShapeKind::Capsule) => ("carve_capsule", AIR),
                    (Stroke::Fill(AIR), ShapeKind::Box) => ("carve_box", AIR),
                    (Stroke::Fill(id), ShapeKind::Box) => ("fill_box", id),
                    (Stroke::Fill(id), _) => ("fill_sphere", id),
                    (Stroke::Paint(id), _) => ("paint_sphere", id),
                    (Stroke::Smooth, _) => ("smooth_sphere", AIR),
                };
                summary(method, brush.cells(), &[type_id], f64::from(brush.step()) / 255.0)
            }
            Edit::Sculpt(ref sculpt) => {
                let type_id = match sculpt.mode {
                    SculptMode::Carve | SculptMode::Smooth => AIR,
                    SculptMode::Fill(type_id)
                    | SculptMode::Paint(type_id)
                    | SculptMode::Flatten { type_id, .. } => type_id,
                };
                summary("apply_brush", sculpt.volume.cells(), &[type_id], sculpt.strength.into())
            }
            Edit::SetDensities { cells, .. } => summary("set_densities", cells, &[], 1.0),
            Edit::Paste(_) | Edit::Flow(_) | Edit::SetList(_) | Edit::Erase(_) => None,
        }
    }
}
