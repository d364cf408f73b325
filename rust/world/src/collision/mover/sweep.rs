//! Sweeping a box against the obstacles around it. They are read from the cells as it goes, so no collider is needed.

use glam::{DVec3, IVec3};
use quarry_mesh::CORNERS;
use quarry_mesh::collider::CollisionGrid;
use quarry_voxel::{BlockModel, CellBox, Face, MAX_RAY_LENGTH, SHAPE_STEPS, cell_at};

use super::obstacle::{Contact, Hull, Obstacles};
use quarry_voxel::Style;

/// A long sweep goes in pieces that double in length between these, in cells. So a sweep that hits
/// early reads few cells.
const SHORTEST_PIECE: f64 = 0.25;
const LONGEST_PIECE: f64 = 4.0;

/// The obstacles of more cells than this are not worth their memory between ticks.
const MAX_KEPT: usize = 512;

/// The obstacles that were last listed. A walker meets the same ones for several ticks.
#[derive(Default)]
pub struct ObstacleCache {
    grid: CollisionGrid,
    obstacles: Obstacles,
    /// The corners of a box in which every obstacle is listed.
    covered: Option<[DVec3; 2]>,
}

impl ObstacleCache {
    /// Forgets the listed obstacles, since the cells may have changed.
    pub(super) fn invalidate(&mut self) {
        self.covered = None;
    }

    pub(super) fn trim(&mut self) {
        if self.grid.volume() > MAX_KEPT {
            *self = Self::default();
        }
    }
}

/// The cells that a box is swept through.
pub struct SweepContext<'a> {
    pub style: Style,
    /// The cells of the world.
    pub world: CellBox,
    pub has_walls: bool,
    /// Copies into a collision grid the cells that it needs of one chunk.
    pub add: &'a mut dyn FnMut(&mut CollisionGrid, IVec3),
    /// The physics bodies that are in the way too.
    pub bodies: &'a Obstacles,
    pub cache: &'a mut ObstacleCache,
}

impl SweepContext<'_> {
    /// Lists every obstacle that a box could meet in a short motion, unless they are listed already.
    #[inline]
    pub fn cover(&mut self, hull: Hull, motion: DVec3) {
        let reach = hull.half + 2.0 * hull.skin;
        let low = hull.center - reach + motion.min(DVec3::ZERO);
        let high = hull.center + reach + motion.max(DVec3::ZERO);
        if self.cache.covered.is_none_or(|[from, to]| (low.cmplt(from) | high.cmpgt(to)).any()) {
            self.list(low, high);
        }
    }

    fn list(&mut self, low: DVec3, high: DVec3) {
        let ObstacleCache { grid, obstacles, covered } = self.cache;
        obstacles.clear();
        let mut gather = |grid: &mut CollisionGrid, cells| {
            grid.reset(cells, self.world).each(|chunk| (self.add)(grid, chunk));
        };
        let mut cells = CellBox::covering(low, high);
        *covered = Some([cells.min.as_dvec3(), cells.max.as_dvec3()]);
        if self.style == Style::Smooth {
            // The surface reaches into cells that are not solid, so marched cubes are chosen by position alone.
            let cubes = CellBox::covering(low - 0.5, high - 0.5);
            cells = CellBox::new(cubes.min, cubes.max + 1);
            *covered = Some([cubes.min, cubes.max].map(|corner| corner.as_dvec3() + 0.5));
            gather(grid, cells);
            let origin = cubes.min.as_dvec3();
            grid.ground(cubes, cubes.min, |corners| {
                obstacles.add_triangle(corners.map(|it| origin + it.as_dvec3()));
            });
        } else {
            gather(grid, cells);
        }
        let has_models = grid.has_models();
        if has_models {
            // A fence's model depends on the cells beside it.
            gather(grid, cells.grown(1));
        }
        if grid.has_cubes() {
            cells.intersection(self.world).each(|cell| {
                if grid.get(cell).is_cube {
                    obstacles.add_box(cell.as_dvec3() + 0.5, DVec3::splat(0.5));
                } else if has_models && let Some(model) = grid.model(cell) {
                    add_model(obstacles, cell, model);
                }
            });
        }
    }

    /// Returns whether a box is in a climbable cell, or rests against the side of one.
    #[inline]
    pub fn touches_climbable(&mut self, hull: Hull) -> bool {
        self.cover(hull, DVec3::ZERO);
        let reach = hull.half + DVec3::new(1.5, 0.0, 1.5) * hull.skin;
        let cells =
            || CellBox::covering(hull.center - reach, hull.center + reach).intersection(self.world);
        let grid = &self.cache.grid;
        grid.has_climbable() && cells().iter().any(|cell| grid.get(cell).is_climbable)
    }

    /// Returns whether a box stands on a fence or a pane, and on no other block.
    pub fn is_on_barrier(&mut self, hull: Hull) -> bool {
        self.cover(hull, DVec3::ZERO);
        let grid = &self.cache.grid;
        let low = hull.center - hull.half - DVec3::Y * 1.5 * hull.skin;
        let under = CellBox::covering(low, (hull.center + hull.half).with_y(low.y))
            .intersection(self.world);
        let is_other_block =
            |cell| (grid.get(cell).is_cube || grid.model(cell).is_some()) && !grid.is_barrier(cell);
        grid.has_models()
            && under.iter().any(|cell| grid.is_barrier(cell))
            && !under.iter().any(is_other_block)
    }

    /// Returns the first thing that stops a box. Between the world's heights, a sweep is as limited in length as a ray.
    pub fn sweep(&mut self, hull: Hull, motion: DVec3) -> Option<Contact> {
        let wall = self.wall(hull, motion);
        let length = motion.length();
        if length == 0.0 {
            return None;
        }
        // Only part of the path is between the world's top and its underside.
        let reach = hull.half.y + 1.0;
        let low = f64::from(self.world.min.y) - reach;
        let high = f64::from(self.world.max.y) + reach;
        let fraction_at = |height: f64| (height - hull.center.y) / motion.y;
        let (mut done, end) = match motion.y {
            0.0 => (0.0, f64::from((low..=high).contains(&hull.center.y))),
            ..0.0 => (fraction_at(high).max(0.0), fraction_at(low)),
            _ => (fraction_at(low).max(0.0), fraction_at(high)),
        };
        let end = end.min(wall.map_or(1.0, |it| it.fraction));
        let limit = done + MAX_RAY_LENGTH / length;
        // A level motion seldom hits early.
        let mut piece = if motion.y == 0.0 { 2.0 * SHORTEST_PIECE } else { SHORTEST_PIECE };
        while done < end {
            let fraction = (piece / length).min(end - done);
            if done >= limit || done + fraction == done {
                return Some(Contact { fraction: done, normal: DVec3::ZERO });
            } else if let Some(contact) =
                self.sweep_short(hull.moved(motion * done), motion * fraction)
            {
                return Some(Contact { fraction: done + contact.fraction * fraction, ..contact });
            }
            done = if fraction == end - done { end } else { done + fraction };
            piece = (piece * 2.0).min(LONGEST_PIECE);
        }
        wall
    }

    fn sweep_short(&mut self, hull: Hull, motion: DVec3) -> Option<Contact> {
        self.cover(hull, motion);
        let mut first: Option<Contact> = None;
        // Of two contacts at once, a floor wins over a wall.
        let order = |it: Contact| (it.fraction, -it.normal.y);
        for obstacles in [&self.cache.obstacles, self.bodies] {
            for obstacle in obstacles.near(hull, motion) {
                let latest = first.map_or(1.0, |it| it.fraction);
                if let Some(contact) = obstacle.sweep(hull, motion, latest)
                    && first.is_none_or(|first| order(contact) < order(first))
                {
                    first = Some(contact);
                }
            }
        }
        first
    }

    /// Returns the contact with the invisible wall around the world, for a box that is inside it.
    #[inline(always)]
    fn wall(&self, hull: Hull, motion: DVec3) -> Option<Contact> {
        let before = hull.center - self.world.min.as_dvec3();
        let after = self.world.max.as_dvec3() - hull.center;
        let is_near = before.min(after).cmplt(hull.half + motion.abs() + 1.0);
        if !self.has_walls || !(is_near.test(0) || is_near.test(2)) {
            return None;
        }
        let is_beyond = |axis: usize| before[axis].min(after[axis]) < -hull.half[axis];
        let contact = |axis: usize| {
            let room =
                if motion[axis] < 0.0 { before } else { after }[axis] - hull.half[axis] - hull.skin;
            let normal = || DVec3::AXES[axis] * -motion[axis].signum();
            (motion[axis].abs() > room.max(0.0))
                .then(|| Contact { fraction: room.max(0.0) / motion[axis].abs(), normal: normal() })
        };
        let contacts =
            [0, 2].into_iter().filter_map(contact).filter(|_| !is_beyond(0) && !is_beyond(2));
        contacts.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// Returns the direction and depth of the deepest penetration of a box.
    pub fn overlap(&mut self, hull: Hull) -> Option<(DVec3, f64)> {
        self.cover(hull, DVec3::ZERO);
        let near = [&self.cache.obstacles, self.bodies]
            .into_iter()
            .flat_map(|it| it.near(hull, DVec3::ZERO));
        near.filter_map(|it| it.overlap(hull)).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Returns whether a box's centre is beneath the smooth surface, where there is nothing for it to overlap.
    pub fn is_buried(&mut self, hull: Hull) -> bool {
        self.cover(hull, DVec3::ZERO);
        let first = cell_at(hull.center - 0.5);
        let grid = &self.cache.grid;
        let is_ground = |cell: &IVec3| self.world.contains(*cell) && grid.get(*cell).is_ground;
        let ground = CORNERS.iter().map(|&corner| first.saturating_add(corner)).filter(is_ground);
        let ways = ground.map(|cell| cell.as_dvec3() + 0.5 - hull.center);
        let way = ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let point = Hull::new(hull.center, DVec3::ZERO, 1e-7);
        way.is_some_and(|way| self.sweep_short(point, way).is_none())
    }

    /// Returns whether a box can get from `before` to `hull` without going through the world's wall.
    pub fn is_within_walls(&self, hull: Hull, before: Hull) -> bool {
        self.wall(before, hull.center - before.center).is_none()
    }

    pub fn is_free(&mut self, hull: Hull) -> bool {
        self.overlap(hull).is_none() && !self.is_buried(hull)
    }
}

fn add_model(obstacles: &mut Obstacles, cell: IVec3, model: &BlockModel) {
    let place = |steps: IVec3| cell.as_dvec3() + steps.as_dvec3() / f64::from(SHAPE_STEPS);
    if model.is_boxes {
        for [low, high] in model.boxes.iter().map(|it| [it.min, it.max].map(place)) {
            obstacles.add_box((low + high) / 2.0, (high - low) / 2.0);
        }
    } else {
        let triangles = model.collider.faces().iter().flat_map(Face::triangles);
        triangles.for_each(|triangle| obstacles.add_triangle(triangle.map(place)));
    }
}
