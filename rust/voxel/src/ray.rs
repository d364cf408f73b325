//! Walking a ray through the grid, cell by cell.

use glam::{DVec3, IVec3};

use crate::{AIR, CellBox, TypeId, cell_at};

/// A ray ends after this many cells.
pub const MAX_RAY_LENGTH: f64 = 8192.0;

/// Where a ray first met a solid cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The point on the cell's face, or the ray's start if that is inside the cell.
    pub position: DVec3,
    /// The face's outward direction, or zero if the ray started inside the cell.
    pub normal: IVec3,
    /// The cell.
    pub cell: IVec3,
    /// Its type.
    pub type_id: TypeId,
}

/// Finds the first solid cell between two finite points. `type_at` is asked only within `bounds`.
pub fn cast_ray(
    from: DVec3,
    to: DVec3,
    bounds: CellBox,
    mut type_at: impl FnMut(IVec3) -> TypeId,
) -> Option<Hit> {
    let mut cell = cell_at(from);
    if !bounds.grown(MAX_RAY_LENGTH as i32 + 1).contains(cell) {
        return None;
    }
    let direction = (to - from).normalize_or_zero();
    let length = from.distance(to).min(MAX_RAY_LENGTH);
    // How far along the ray it leaves a cell on one axis. This is worked out afresh for each cell,
    // so that no error builds up.
    let exit = |cell: IVec3, axis: usize| {
        if direction[axis] == 0.0 {
            return f64::INFINITY;
        }
        let wall = cell[axis] + i32::from(direction[axis] > 0.0);
        (f64::from(wall) - from[axis]) / direction[axis]
    };
    let mut exits = DVec3::from([0, 1, 2].map(|axis| exit(cell, axis)));
    let (mut distance, mut normal) = (0.0, IVec3::ZERO);
    while distance <= length {
        let type_id = if bounds.contains(cell) { type_at(cell) } else { AIR };
        if type_id != AIR {
            let corner = cell.as_dvec3();
            return Some(Hit {
                position: (from + direction * distance).clamp(corner, corner + 1.0),
                normal,
                cell,
                type_id,
            });
        }
        let axis = exits.min_position();
        distance = exits[axis];
        normal = IVec3::AXES[axis] * if direction[axis] > 0.0 { -1 } else { 1 };
        cell -= normal;
        exits[axis] = exit(cell, axis);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn over_flat_ground(from: [f64; 3], to: [f64; 3]) -> Option<Hit> {
        let ground = |cell: IVec3| TypeId::from(cell.y < 0);
        cast_ray(from.into(), to.into(), CellBox::world(-96, 160), ground)
    }

    #[test]
    fn a_ray_hits_the_cell_that_testing_every_cell_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        let bounds = CellBox::sized(IVec3::splat(-6), IVec3::splat(12));
        let solid: Vec<_> = bounds.iter().filter(|_| random.u8(..) < 12).collect();
        let mut hits = 0;
        for _ in 0..2000 {
            let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) * 16.0 - 8.0;
            let (from, to) = (point(), point());
            let entry = |cell: &IVec3| {
                let walls = [0.0, 1.0].map(|far| (cell.as_dvec3() + far - from) / (to - from));
                let enters = walls[0].min(walls[1]).max_element().max(0.0);
                let leaves = walls[0].max(walls[1]).min_element().min(1.0);
                (enters <= leaves).then_some((enters, *cell))
            };
            let nearest = solid.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0));
            let hit = cast_ray(from, to, bounds, |cell| solid.contains(&cell).into());
            assert_eq!(hit.map(|hit| hit.cell), nearest.map(|(_, cell)| cell));
            if let (Some(hit), Some((share, _))) = (hit, nearest) {
                assert!(hit.position.distance(from.lerp(to, share)) < 1e-9);
                hits += 1;
            }
        }
        assert!(hits > 300, "only {hits} rays hit");
    }

    #[test]
    fn zero_components_of_either_sign_keep_to_their_column() {
        for (start, end) in [(0.0, -0.0), (-0.0, 0.0), (0.0, 0.0)] {
            let hit = over_flat_ground([start, 5.0, start], [end, -5.0, end]).unwrap();
            assert_eq!((hit.cell, hit.normal), (IVec3::NEG_Y, IVec3::Y));
        }
    }

    #[test]
    fn odd_rays_end() {
        assert_eq!(over_flat_ground([0.5; 3], [0.5; 3]), None);
        assert_eq!(over_flat_ground([-0.5; 3], [-0.5; 3]).unwrap().normal, IVec3::ZERO);
        assert_eq!(over_flat_ground([0.5; 3], [1e38; 3]), None);
        assert_eq!(over_flat_ground([1e38; 3], [-1.0; 3]), None);
        assert_eq!(over_flat_ground([0.0, 8193.0, 0.0], [0.0, -1e38, 0.0]), None);
        assert!(over_flat_ground([0.0, 8191.0, 0.0], [0.0, -1e38, 0.0]).is_some());
    }
}
