//! A scatter stage from afar: trees as the canopy that they may be expected to make, and structures as boxes.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3Swizzles};
use quarry_voxel::{AIR, BlockTable, CellBox, LodClass, TypeId};

use super::patches::Patches;
use super::shapes::{Shapes, Site};
use super::{Placement, Rules, Scatter};
use crate::overview::{Crown, OverviewBuilder, OverviewPoint, Structure};

/// Foliage that is higher than this many cells is not a tree.
const TREE_HEIGHT: i32 = 32;

/// The mean look of a stage's variants.
pub struct Silhouette {
    /// The kind of cell that it has most of, and its commonest type.
    class: LodClass,
    type_id: TypeId,
    /// The size of the box around those cells, or around all if it is no tree.
    size: glam::Vec3,
    /// The height of that box's top over the ground.
    top: f32,
    volume: f32,
    /// For each variant of a tree, the box around its leaves at each x and z.
    leaves: Vec<Vec<CellBox>>,
}

impl Silhouette {
    fn of(shapes: &Shapes, blocks: &BlockTable) -> Self {
        let is_seen = |it: TypeId| {
            it != AIR && !matches!(blocks.lod_class(it), LodClass::Thin | LodClass::Detail)
        };
        let variants = Vec::from_iter(
            (0..shapes.outlines.len())
                .map(|it| Vec::from_iter(shapes.cells(it).into_iter().filter(|it| is_seen(it.1)))),
        );
        let mut counts = BTreeMap::<TypeId, usize>::new();
        variants
            .iter()
            .flatten()
            .for_each(|&(_, type_id)| *counts.entry(type_id).or_default() += 1);
        let type_id = counts.iter().max_by_key(|(_, count)| **count).map_or(AIR, |(&it, _)| it);
        let is_tree =
            blocks.lod_class(type_id) == LodClass::Foliage && shapes.extent.max.y <= TREE_HEIGHT;
        let class = match blocks.lod_class(type_id) {
            LodClass::Foliage if !is_tree => LodClass::Built,
            class => class,
        };
        let bounds = |cells: &Vec<(IVec3, TypeId)>| {
            let counted = cells.iter().filter(|it| !is_tree || blocks.lod_class(it.1) == class);
            counted
                .map(|&(cell, _)| CellBox::sized(cell, IVec3::ONE))
                .fold(CellBox::EMPTY, CellBox::union)
        };
        let leaves = |cells: &Vec<(IVec3, TypeId)>| {
            let mut lines = BTreeMap::<[i32; 2], CellBox>::new();
            for &(cell, _) in cells.iter().filter(|it| is_tree && blocks.lod_class(it.1) == class) {
                let line = lines.entry([cell.z, cell.x]).or_default();
                *line = line.union(CellBox::sized(cell, IVec3::ONE));
            }
            lines.into_values().collect()
        };
        let count = variants.len() as f32;
        Self {
            class,
            type_id,
            leaves: variants.iter().map(leaves).collect(),
            size: variants.iter().map(|it| bounds(it).size().as_vec3()).sum::<glam::Vec3>() / count,
            top: variants.iter().map(|it| bounds(it).max.y as f32 - 1.0).sum::<f32>() / count,
            volume: counts.values().sum::<usize>() as f32 / count,
        }
    }

    /// Adds the leaves of one tree to an overview, but for those that a hillside buries.
    fn add_crown(&self, site: Site, builder: &mut OverviewBuilder) {
        let earlier = builder.overview.crowns.len();
        for line in self.leaves[site.variant].iter().map(|it| it.seen_from(-site.ground)) {
            let Some(point) = builder.request.point_over(line.min.xz()) else { continue };
            if builder.is_buried(line.max - 1, point) {
                continue;
            }
            let crowns = &mut builder.overview.crowns;
            match crowns[earlier..].iter_mut().rfind(|it| it.point == point) {
                Some(crown) => crown.cells = crown.cells.union(line),
                None => crowns.push(Crown { point, cells: line, type_id: self.type_id }),
            }
        }
    }
}

impl Scatter {
    pub(super) fn add_to_overview(&self, builder: &mut OverviewBuilder) {
        let Some(detail) = builder.request.detail else { return };
        let look = self.silhouette.get_or_init(|| Silhouette::of(&self.shapes, detail.blocks));
        let is_visible = (detail.is_visible)(look.size.as_ivec3(), look.volume as u32);
        if look.class == LodClass::Foliage
            && builder.request.has_trees()
            && let Some(sites) = self.sites_in_overview(builder)
        {
            return sites.into_iter().for_each(|site| look.add_crown(site, builder));
        }
        let spread = match &self.placement {
            Placement::OnCells(on_cells) => Some(on_cells.spread()),
            Placement::Planned(planner) => planner.spread(),
        };
        match (look.class, spread, &self.placement) {
            _ if look.type_id == AIR => {}
            (LodClass::Foliage, Some(spread), _) => {
                each_density(spread, builder, |point, density| {
                    let area = density * look.size.xz().element_product();
                    point.canopy.area += area;
                    point.canopy.volume += area * look.top;
                    point.canopy.leaves = if area > point.canopy.leaves.1 {
                        (look.type_id, area)
                    } else {
                        point.canopy.leaves
                    };
                })
            }
            // A boulder only raises the mean height, by a share of a cell.
            (LodClass::Ground, _, Placement::OnCells(_)) => {}
            _ if !is_visible => {}
            (_, _, Placement::Planned(planner)) if !planner.needs_cells() => {
                let structure = |site| Structure {
                    cells: self.shapes.cells_of(site),
                    type_id: look.type_id,
                    volume: look.volume as u32,
                };
                builder.overview.structures.extend(
                    planner
                        .sites(builder.request.bounds(), builder.planners)
                        .into_iter()
                        .map(structure),
                );
            }
            _ => builder.overview.needs_cells = true,
        }
    }

    /// Returns the sites whose features reach over an overview, if they can be found without cells.
    fn sites_in_overview(&self, builder: &mut OverviewBuilder) -> Option<Vec<Site>> {
        let grounds = self.shapes.grounds_near(builder.request.bounds());
        match &self.placement {
            Placement::OnCells(on_cells) => on_cells.sites_on_land(grounds, builder),
            Placement::Planned(planner) => {
                (!planner.needs_cells()).then(|| planner.sites(grounds, builder.planners))
            }
        }
    }
}

impl Rules {
    /// Returns whether a feature may stand on the land at a point.
    pub(super) fn allow(&self, point: &OverviewPoint, is_wet: bool) -> bool {
        self.stands_on(point.ground.type_id)
            && self.heights.contains(&((point.ground.height - 0.5).floor() as i32))
            && self.max_rise.is_none_or(|limit| point.slope <= limit)
            && self.on_seabed == is_wet
    }
}

/// Visits each point where features may stand, with how many are to be expected on a cell of ground there.
fn each_density(
    (rules, patches): (&Rules, &Patches),
    builder: &mut OverviewBuilder,
    mut visit: impl FnMut(&mut OverviewPoint, f32),
) {
    let suits = |point: &OverviewPoint| {
        rules.allow(point, point.liquid.is_some())
            && patches.biomes.as_ref().is_none_or(|(_, allowed)| allowed.has(point.biome))
    };
    let points = &mut builder.overview.points;
    let suitable = Vec::from_iter((0..points.len()).filter(|&index| suits(&points[index])));
    let cells = Vec::from_iter(suitable.iter().map(|&index| builder.request.cell(index)));
    for (index, share) in suitable.into_iter().zip(patches.shares(builder.request.first, &cells)) {
        visit(&mut points[index], share / rules.spacing.pow(2) as f32);
    }
}
