//! Clusters of emissive cells, for generating lights. Two cells are in one cluster if they touch,
//! even at a corner.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3};
use quarry_voxel::CellBox;

use crate::error::Result;
use crate::{Cells, Indices, Kind, Limit, Palette};

const RUNS: Limit = Limit { max: 1 << 21, what: "rows of glowing cells" };

/// A cluster of touching emissive cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// The mean of the cells' centres.
    pub center: DVec3,
    /// The mean of the cells' linear colours, weighted by strength.
    pub color: Vec3,
    /// The mean strength of the cells.
    pub strength: f32,
    /// The number of cells.
    pub cells: u64,
}

impl Emitter {
    /// Returns the cluster's strength times its width in cells.
    pub fn power(&self) -> f32 {
        self.strength * (self.cells as f32).cbrt()
    }
}

/// Cells of one index along x.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    /// The run's y and z.
    row: (i32, i32),
    start: i32,
    end: i32,
    index: u8,
}

/// The emissive clusters of a model, updated incrementally.
#[derive(Clone, Default)]
pub struct Emitters {
    cells: Cells,
    palette: Option<Palette>,
    /// The runs of emissive cells, by the first cell of each page that has any.
    runs: Arc<BTreeMap<[i32; 3], Arc<[Run]>>>,
    emitters: Arc<[Emitter]>,
}

impl Emitters {
    /// Returns every cluster, the most powerful first.
    pub fn all(&self) -> &[Emitter] {
        &self.emitters
    }

    /// Updates the clusters to match `cells`. They are recomputed only if an emissive cell has
    /// changed.
    pub fn update(&mut self, cells: &Cells, palette: &Palette) -> Result<()> {
        if self.cells.size() != cells.size() || self.palette.as_ref() != Some(palette) {
            *self = Self { palette: Some(palette.clone()), ..Self::default() };
        }
        let glowing = palette.select(|entry| entry.strength_as(Kind::Emissive) > 0.0);
        let pages = if glowing == Indices::default() {
            vec![]
        } else {
            cells.changed_pages(&self.cells, &glowing)
        };
        let mut all = self.runs.clone();
        let mut count: usize = all.values().map(|runs| runs.len()).sum();
        for page in pages {
            let new = runs_of(cells, page, &glowing);
            let key = page.to_array();
            let old = all.get(&key).map_or(&[][..], |runs| runs);
            if new != old {
                count = count + new.len() - old.len();
                RUNS.check(count)?;
                Arc::make_mut(&mut all).insert(key, new.into());
            }
        }
        if !Arc::ptr_eq(&all, &self.runs) {
            self.emitters =
                gather(all.values().flat_map(|runs| runs.iter().copied()).collect(), palette);
        }
        self.cells = cells.clone();
        self.runs = all;
        Ok(())
    }
}

fn runs_of(cells: &Cells, page: IVec3, glowing: &Indices) -> Vec<Run> {
    let mut found = Vec::<Run>::new();
    for cell in cells.page_bits(page, glowing).runs(page).flat_map(CellBox::iter) {
        let row = (cell.y, cell.z);
        let index = cells.get(cell);
        match found.last_mut() {
            Some(last) if (last.row, last.end, last.index) == (row, cell.x, index) => last.end += 1,
            _ => found.push(Run { row, start: cell.x, end: cell.x + 1, index }),
        }
    }
    found
}

/// Returns, for each of the sorted runs, the index of the first run in its cluster.
fn clusters(runs: &[Run]) -> Vec<usize> {
    fn first(links: &mut [usize], mut at: usize) -> usize {
        while links[at] != at {
            links[at] = links[links[at]];
            at = links[at];
        }
        at
    }
    let mut links: Vec<_> = (0..runs.len()).collect();
    for (up, back) in [(0, 0), (0, 1), (1, -1), (1, 0), (1, 1)] {
        let mut next = 0;
        for (at, run) in runs.iter().enumerate() {
            let row = (run.row.0 + up, run.row.1 + back);
            next +=
                runs[next..].iter().take_while(|it| (it.row, it.end) < (row, run.start)).count();
            let touching =
                runs[next..].iter().take_while(|it| it.row == row && it.start <= run.end);
            for other in next..next + touching.count() {
                let a = first(&mut links, at);
                let b = first(&mut links, other);
                links[a.max(b)] = a.min(b);
            }
        }
    }
    (0..runs.len()).map(|at| first(&mut links, at)).collect()
}

fn gather(mut runs: Vec<Run>, palette: &Palette) -> Arc<[Emitter]> {
    runs.sort();
    let colors = palette.entries().map(|entry| entry.linear().as_dvec3());
    // The sums of the cells' centres, light and strength, and their number.
    let mut sums = BTreeMap::<usize, (DVec3, DVec3, f64, f64)>::new();
    for (run, cluster) in runs.iter().zip(clusters(&runs)) {
        let sum = sums.entry(cluster).or_default();
        let count = f64::from(run.end - run.start);
        let strength = f64::from(palette.entries()[usize::from(run.index)].strength) * count;
        let twice = IVec3::new(run.start + run.end, 2 * run.row.0 + 1, 2 * run.row.1 + 1);
        sum.0 += twice.as_dvec3() / 2.0 * count;
        sum.1 += colors[usize::from(run.index)] * strength;
        sum.2 += strength;
        sum.3 += count;
    }
    let emitters = sums.into_values().map(|(centers, light, strength, count)| Emitter {
        center: centers / count,
        color: (light / strength).as_vec3(),
        strength: (strength / count) as f32,
        cells: count as u64,
    });
    let mut emitters: Vec<_> = emitters.collect();
    emitters.sort_by_cached_key(|emitter| std::cmp::Reverse(emitter.power().to_bits()));
    emitters.into()
}
