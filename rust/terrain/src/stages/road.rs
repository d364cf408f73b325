//! The road stage. It lays the surface, which is a bridge where no ground lies under it. A terrain stage has
//! already brought its land to the road, and any other ground is cut and filled here.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, Cell, CellBox, Chunk, RAMP_REACH, ROWS, SIDE, TypeId, density_at};

use super::{Context, Landscape, Role, Step};
use crate::cache::Cache;
use crate::land::{RoadPath, Samples};
use crate::pipeline::EarlierStages;
use crate::{RecipeError, RoadSettings, SurfaceHeights};

const CACHED_COLUMNS: usize = 128;
/// The thickness of the surface, in cells.
const THICKNESS: f32 = 2.0;

pub struct Road {
    path: Arc<RoadPath>,
    surface: TypeId,
    is_cubes: bool,
    rock: TypeId,
    /// The ground, if there is any but the first terrain stage's.
    free_ground: Option<SurfaceHeights>,
    bottom: i32,
    /// The work at each x and z, in columns that have any.
    columns: Cache<IVec2, Option<Arc<[Work]>>>,
}

/// What the stage does at one x and z.
#[derive(Clone, Copy, Default)]
struct Work {
    /// The height of the road's surface.
    surface: Option<f32>,
    /// The height of the ground before and after it is cut or filled.
    earthworks: Option<[f32; 2]>,
}

impl Work {
    fn top(&self) -> Option<f32> {
        self.surface.into_iter().chain(self.earthworks.into_iter().flatten()).reduce(f32::max)
    }
}

impl Road {
    pub fn new(
        settings: &RoadSettings,
        path: Arc<RoadPath>,
        landscape: &Landscape,
        free_ground: Option<SurfaceHeights>,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let surface = context.find("type_name", &settings.type_name)?;
        Ok(Self {
            path,
            surface,
            is_cubes: context.is_construction(surface),
            rock: context.rock(landscape)?,
            free_ground,
            bottom: context.heights.start,
            columns: Cache::new(CACHED_COLUMNS, |_| 1),
        })
    }

    fn column(&self, at: IVec2) -> Option<Arc<[Work]>> {
        self.columns.get(at, || {
            let grades =
                Some(self.path.grades(&Samples::of_column(at, 0))).filter(|it| !it.is_empty())?;
            let tops = self.free_ground.as_ref().map(|ground| ground.of_column(at));
            let work = |index: usize| {
                let grade = &grades[index / 16];
                let lane = index % 16;
                // Between floating islands there is nothing to build on.
                let old = tops
                    .as_ref()
                    .map(|tops| tops.as_flattened()[index])
                    .filter(|&top| top > self.bottom);
                let earthworks = old.map(|old| [old as f32, grade.applied(lane, old as f32)]);
                Work {
                    surface: (grade.distance[lane] < 0.0).then_some(grade.surface[lane]),
                    earthworks: earthworks.filter(|[old, new]| (old - new).abs() > 0.5),
                }
            };
            Some((0..SIDE * SIDE).map(work).collect::<Arc<_>>())
                .filter(|it| it.iter().any(|work| work.top().is_some()))
        })
    }

    /// Returns what becomes of a cell whose centre is at some height.
    fn built(&self, mut cell: Cell, center: f32, work: Work) -> Cell {
        if let Some([old, new]) = work.earthworks {
            let density = density_at(new - center);
            if new < old {
                cell = Cell::new(cell.density().min(density), cell.type_id());
            } else if center > old - RAMP_REACH {
                cell = Cell::new(
                    cell.density().max(density),
                    if cell.is_solid() { cell.type_id() } else { self.rock },
                );
            }
        }
        let Some(top) = work.surface else { return cell };
        let slab =
            Cell::new(density_at((top - center).min(center - top + THICKNESS)), self.surface);
        match slab.is_solid() {
            true if self.is_cubes => Cell::full(self.surface),
            true => Cell::new(cell.density().max(slab.density()), self.surface),
            false if self.is_cubes => cell,
            false => Cell::new(cell.density().max(slab.density()), cell.type_id()),
        }
    }
}

impl Step for Road {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let Some(column) = self.column(chunk.xz()) else { return };
        for (z, works) in column.chunks(SIDE).enumerate() {
            let heights = works
                .iter()
                .flat_map(|it| it.surface.into_iter().chain(it.earthworks.into_iter().flatten()));
            let [low, high] =
                heights.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)]);
            for row in (z..ROWS).step_by(SIDE) {
                let center = (chunk.y * CHUNK + (row / SIDE) as i32) as f32 + 0.5;
                if (low - THICKNESS - RAMP_REACH..high + RAMP_REACH).contains(&center) {
                    let old = cells.row(row);
                    cells.set_row(
                        row,
                        &std::array::from_fn(|x| self.built(old[x], center, works[x])),
                    );
                }
            }
        }
    }

    fn ceiling(&self, columns: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        let top = |at: IVec3| self.column(at.xz())?.iter().filter_map(Work::top).reduce(f32::max);
        columns
            .iter()
            .filter_map(top)
            .map(|it| (it + RAMP_REACH).ceil() as i32)
            .fold(i32::MIN, i32::max)
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn adds_ground(&self) -> bool {
        true
    }
}
