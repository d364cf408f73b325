//! The default terrain and caves, the plain way: one call of `noise` for each sample, and a sample
//! for each cell. The generator samples lattices and blends, so the two agree closely and not
//! exactly.

use std::collections::HashMap;

use glam::{DVec2, DVec3, IVec2, IVec3};
use noise::{NoiseFn, Perlin};
use quarry_terrain::{CaveSettings, Fractal, Generator, TerrainSettings};
use quarry_voxel::{Catalog, Cell, CellBox, Chunk, TypeId, density_at};

/// A chunk and one cell around it, for gradients.
const PADDED: usize = 34;

struct Field<'a>(&'a Fractal, Perlin);

impl Field<'_> {
    fn octaves<const N: usize>(&self, point: [f64; N]) -> impl Iterator<Item = (f64, f64)>
    where
        Perlin: NoiseFn<f64, N>,
    {
        self.0.octaves.iter().map(move |octave| {
            let point = std::array::from_fn(|i| point[i] * octave.frequency[i] + octave.offset[i]);
            (octave.weight.into(), self.1.get(point))
        })
    }

    fn at<const N: usize>(&self, point: impl Into<[f64; N]>) -> f64
    where
        Perlin: NoiseFn<f64, N>,
    {
        self.octaves(point.into()).map(|(weight, value)| weight * value).sum()
    }

    fn ridged(&self, point: DVec2) -> f64 {
        let crests = self.octaves(point.into()).scan(1.0, |last, (weight, value)| {
            let crest = *last * (1.0 - value.abs()).powi(2);
            *last = f64::min(crest * 2.0, 1.0);
            Some(weight * crest)
        });
        crests.sum()
    }

    /// Samples the field at each cell of a chunk and around it, up to a layer.
    fn grid(&self, origin: IVec3, layers: i32) -> Grid {
        let cells =
            CellBox::sized(origin - 1, IVec3::new(PADDED as i32, layers + 2, PADDED as i32));
        Grid(cells.iter().map(|cell| self.at(cell.as_dvec3())).collect())
    }
}

struct Grid(Vec<f64>);

impl Grid {
    /// Returns the value at a cell of the chunk, and the length of its gradient.
    fn at(&self, cell: IVec3) -> (f64, f64) {
        let steps = [1, PADDED * PADDED, PADDED];
        let at = (cell + 1).as_usizevec3().dot(steps.into());
        let gradient = DVec3::from(steps.map(|step| self.0[at + step] - self.0[at - step])) / 2.0;
        (self.0[at], gradient.length() + 1e-9)
    }
}

#[derive(Clone, Copy)]
struct Surface {
    height: f64,
    before_terraces: f64,
    edge_noise: f64,
    cliff: f64,
}

/// The terrain at one x and z.
struct CellColumn {
    height: f64,
    gradient: f64,
    /// The heights that notches are between.
    notches: Option<[f64; 2]>,
    /// Types with the heights that they are between. The first that fits wins.
    layers: Vec<(TypeId, [f64; 2])>,
}

pub struct Reference<'a> {
    fields: HashMap<&'static str, Field<'a>>,
    catalog: &'a Catalog,
    terrain: TerrainSettings,
    caves: CaveSettings,
    /// The last column, which its chunks share.
    column: Option<(IVec2, Vec<CellColumn>)>,
}

fn smoothstep(low: f64, high: f64, value: f64) -> f64 {
    let t = ((value - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

impl<'a> Reference<'a> {
    /// Takes only the definitions of the noise fields from the generator.
    pub fn new(generator: &'a Generator) -> Self {
        let field =
            |(name, fractal): (_, &'a Fractal)| (name, Field(fractal, Perlin::new(fractal.seed)));
        let fields = generator.fields().into_iter().map(field).collect();
        let terrain = TerrainSettings::default();
        let caves = CaveSettings::default();
        Self { fields, catalog: generator.catalog(), terrain, caves, column: None }
    }

    fn surfaces(&self, origin: IVec2) -> Vec<Surface> {
        let [warp_x, warp_z, ranges, hills, ridges] =
            ["warp_x", "warp_z", "ranges", "hills", "ridges"].map(|name| &self.fields[name]);
        let t = &self.terrain;
        let surface = |at: usize| {
            let point =
                (origin + IVec2::new((at % PADDED) as i32, (at / PADDED) as i32) - 1).as_dvec2();
            let warp = DVec2::new(warp_x.at(point), warp_z.at(point));
            let point = point + warp * f64::from(t.warp);
            let ranges = ranges.at(point);
            let hills = hills.at(point);
            let mountains = smoothstep(-0.05, 0.5, ranges);
            let peaks = if mountains > 0.0 { mountains * ridges.ridged(point) } else { 0.0 };
            let inland = ranges + hills * 0.16 + 0.1;
            let sheer = smoothstep(-0.35, -0.05, warp.x);
            let raw = f64::from(t.base_height)
                + f64::from(t.hill_height) * hills * (smoothstep(-0.5, 0.1, ranges) * 0.7 + 0.3)
                + f64::from(t.mountain_height) * peaks
                + f64::from(t.cliff_height) * smoothstep(-1.0, 1.0, inland / (0.16 - 0.15 * sheer));
            let rise = (raw / f64::from(t.terrace_height)).rem_euclid(1.0);
            let pull = f64::from(t.terrace_height * t.terrace_strength)
                * (0.25 + 0.75 * smoothstep(-0.05, 0.25, ranges));
            Surface {
                height: raw + (smoothstep(0.3, 0.7, rise) - rise) * pull,
                before_terraces: raw,
                edge_noise: (hills + warp.y) / 2.0,
                cliff: smoothstep(-0.04, -0.02, -inland.abs()) * sheer,
            }
        };
        (0..PADDED * PADDED).map(surface).collect()
    }

    fn cell_columns(&self, origin: IVec2) -> Vec<CellColumn> {
        let t = &self.terrain;
        let surfaces = self.surfaces(origin);
        let id = |name: &String| self.catalog.find(name).unwrap();
        let [grass, dirt, gravel, sand, snow] =
            [&t.topsoil_type, &t.subsoil_type, &t.weathered_type, &t.sand_type, &t.snow_type]
                .map(id);
        let strata: Vec<_> =
            t.strata.iter().map(|stratum| (id(&stratum.type_name), stratum)).collect();
        let [warp, thickness] = ["strata_warp", "thickness"].map(|name| &self.fields[name]);
        let cell_column = |(x, z): (usize, usize)| {
            let at = (z + 1) * PADDED + x + 1;
            let slope = |of: fn(Surface) -> f64| {
                DVec2::from(
                    [1, PADDED].map(|step| of(surfaces[at + step]) - of(surfaces[at - step])),
                ) / 2.0
            };
            let Surface { height, edge_noise, cliff, .. } = surfaces[at];
            let tilt = slope(|surface| surface.height);
            let gradient = (1.0 + tilt.length_squared()).sqrt();
            let steepness =
                (slope(|surface| surface.before_terraces).length() * 2.0 - 2.0).clamp(cliff, 1.0);
            let notches = [
                height - steepness * f64::from(t.overhang) * 3.0,
                height - 5.0 + tilt.abs().element_sum() * 3.0,
            ];

            let share = ((1.0 / gradient - 0.5) / 0.4).clamp(0.0, 1.0);
            let soil = share * f64::from(t.soil_depth);
            let weathered = share * f64::from(t.weathered_depth);
            let [top, under] = match height {
                _ if height + edge_noise * 3.0 < t.sand_height.into() => [sand, sand],
                _ if height + edge_noise * 22.0 > t.snow_height.into() => [snow, gravel],
                _ => [grass, dirt],
            };
            let covers = [(top, 1.0), (under, soil), (gravel, soil + weathered)]
                .into_iter()
                .filter(|_| soil >= 1.0);
            let mut layers: Vec<_> =
                covers.map(|(id, depth)| (id, [height - depth, f64::MAX])).collect();
            let point = origin.as_dvec2() + DVec2::new(x as f64, z as f64);
            let lift = warp.at(point) * f64::from(t.strata_warp);
            for (index, (id, stratum)) in strata.iter().enumerate().rev() {
                let noise = thickness.at(point + DVec2::X * 10_007.0 * index as f64);
                let bottom = f64::from(stratum.height) + lift;
                layers.push((
                    *id,
                    [
                        bottom,
                        bottom
                            + f64::from(stratum.thickness)
                            + noise * f64::from(stratum.thickness_variation),
                    ],
                ));
            }
            CellColumn { height, gradient, notches: (steepness > 0.0).then_some(notches), layers }
        };
        (0..32 * 32).map(|at| cell_column((at % 32, at / 32))).collect()
    }

    /// Returns the cells of a chunk: x fastest, then z, then y. It takes no 3D noise above the
    /// ground.
    pub fn chunk(&mut self, chunk: IVec3) -> Vec<Cell> {
        let origin = chunk * 32;
        let key = IVec2::new(chunk.x, chunk.z);
        let column = self.column.take().filter(|(last, _)| *last == key);
        let (_, cell_columns) = column.unwrap_or_else(|| (key, self.cell_columns(key * 32)));
        let top = cell_columns
            .iter()
            .map(|cell_column| cell_column.height + 2.0 * cell_column.gradient)
            .fold(f64::MIN, f64::max);
        let layers = (top.ceil() as i32 - origin.y).clamp(0, 32);
        let grid = |name| self.fields[name].grid(origin, layers);
        let [first, second, caverns] = ["tunnels_a", "tunnels_b", "caverns"].map(grid);
        let has_notches = cell_columns
            .iter()
            .filter_map(|s| s.notches)
            .any(|[floor, _]| floor < f64::from(origin.y + 35));
        let pockets = has_notches.then(|| grid("pockets"));
        let rock = self.catalog.find(&self.terrain.rock_type).unwrap();
        let caves = &self.caves;
        let threshold = 0.75 * (1.0 - f64::from(caves.cavern_amount).sqrt());

        let mut cells = vec![Cell::EMPTY; 32 * 32 * 32];
        for (cell, at) in
            cells.iter_mut().zip(CellBox::sized(IVec3::ZERO, IVec3::new(32, layers, 32)).iter())
        {
            let cell_column = &cell_columns[(at.z * 32 + at.x) as usize];
            let y = f64::from(origin.y + at.y) + 0.5;
            let mut depth = (cell_column.height - y) / cell_column.gradient;
            if let (Some(pockets), Some([floor, roof])) = (&pockets, cell_column.notches) {
                let (value, gradient) = pockets.at(at);
                depth = depth.min(((0.22 - value) / gradient).max(floor - y).max(y - roof));
            }
            let (a, slope_a) = first.at(at);
            let (b, slope_b) = second.at(at);
            let (c, slope_c) = caverns.at(at);
            let tunnel = DVec2::new(a / slope_a, b / slope_b).length()
                - (1.0 + 0.6 * c) * f64::from(caves.tunnel_radius);
            let above_ceiling = y - f64::from(caves.cavern_ceiling);
            let cavern =
                (threshold + ((above_ceiling + 24.0).max(0.0) / 48.0).powi(2) - c) / slope_c;
            depth = depth.min(tunnel).min(cavern.max(above_ceiling));
            let layer =
                cell_column.layers.iter().find(|(_, [bottom, top])| (*bottom..*top).contains(&y));
            *cell = Cell::new(density_at(depth as f32), layer.map_or(rock, |(id, _)| *id));
        }
        self.column = Some((key, cell_columns));
        cells
    }
}

/// Returns the share of cells that have the same type in both.
pub fn agreement(expected: &[Cell], chunk: &Chunk) -> f64 {
    let cells = CellBox::of_chunk(IVec3::ZERO).iter().zip(expected);
    cells.filter(|(at, cell)| chunk.get(*at).type_id() == cell.type_id()).count() as f64
        / expected.len() as f64
}
