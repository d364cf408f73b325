//! A plain breadth-first flood over arrays, which shares no code with the crate.

use std::collections::VecDeque;

use glam::IVec3;
use quarry_light::{Light, Optics};
use quarry_voxel::{Catalog, CellBox, Transparency, TypeId};

#[derive(Clone, Copy)]
struct Material {
    is_open: bool,
    passes_direct_sky: bool,
    emission: [u8; 3],
    filter: [u8; 3],
}

const WALL: Material =
    Material { is_open: false, passes_direct_sky: false, emission: [0; 3], filter: [15; 3] };

/// The cells of a box with a wall around it, and their light.
pub struct PlainFlood {
    /// Indexed by type id. The last is the wall's.
    materials: Vec<Material>,
    /// The box with its wall.
    bounds: CellBox,
    /// x fastest, then z, then y.
    types: Vec<TypeId>,
    /// For each x and z, whether direct sky light enters the top.
    sky: Vec<bool>,
    /// The indices of the cells that shine.
    lamps: Vec<usize>,
    /// By channel.
    levels: [Vec<u8>; 4],
    queue: VecDeque<u32>,
}

impl PlainFlood {
    pub fn new(catalog: &Catalog, optics: &[Optics]) -> Self {
        let air = Material { is_open: true, passes_direct_sky: true, ..WALL };
        let materials = catalog.types().iter().zip(optics).map(|(info, optics)| Material {
            is_open: info.is_shaped() || info.transparency != Transparency::Opaque,
            passes_direct_sky: info.is_shaped() || info.transparency == Transparency::Blended,
            emission: optics.emission,
            filter: if info.transparency == Transparency::Blended {
                optics.filter
            } else {
                [15; 3]
            },
        });
        Self {
            materials: [air].into_iter().chain(materials).chain([WALL]).collect(),
            bounds: CellBox::EMPTY,
            types: Vec::new(),
            sky: Vec::new(),
            lamps: Vec::new(),
            levels: Default::default(),
            queue: VecDeque::new(),
        }
    }

    /// Copies the cells of a box. `is_under_sky` is asked about each of its highest cells.
    pub fn load(
        &mut self,
        cells: CellBox,
        mut type_at: impl FnMut(IVec3) -> TypeId,
        mut is_under_sky: impl FnMut(IVec3) -> bool,
    ) {
        let wall = self.materials.len() as TypeId - 1;
        self.bounds = cells.grown(1);
        self.types.clear();
        self.bounds
            .each(|cell| self.types.push(if cells.contains(cell) { type_at(cell) } else { wall }));
        let top = CellBox::new(
            self.bounds.min.with_y(cells.max.y - 1),
            self.bounds.max.with_y(cells.max.y),
        );
        self.sky = top.iter().map(|cell| cells.contains(cell) && is_under_sky(cell)).collect();
        let shines = |&at: &usize| self.materials[usize::from(self.types[at])].emission != [0; 3];
        self.lamps = (0..self.types.len()).filter(shines).collect();
    }

    fn steps(&self) -> [isize; 6] {
        let row = self.bounds.size().x as isize;
        let layer = self.sky.len() as isize;
        [1, -1, row, -row, layer, -layer]
    }

    /// Lights the cells that were loaded.
    pub fn flood(&mut self) {
        for levels in &mut self.levels {
            levels.clear();
            levels.resize(self.types.len(), 0);
        }
        self.seed_sky();
        self.spread(0);
        for channel in 1..4 {
            for &at in &self.lamps {
                self.levels[channel][at] =
                    self.materials[usize::from(self.types[at])].emission[channel - 1];
                self.queue.push_back(at as u32);
            }
            self.spread(channel);
        }
    }

    /// Lights each line of cells down to its first obstacle. Only cells that are beside shade go in the queue.
    fn seed_sky(&mut self) {
        let layer = self.sky.len();
        let top = self.bounds.size().y as usize - 1;
        let mut floors = vec![top; layer];
        for (line, floor) in floors.iter_mut().enumerate().filter(|(line, _)| self.sky[*line]) {
            while self.materials[usize::from(self.types[(*floor - 1) * layer + line])]
                .passes_direct_sky
            {
                *floor -= 1;
                self.levels[0][*floor * layer + line] = 15;
            }
        }
        let steps = self.steps();
        for line in (0..layer).filter(|&line| floors[line] < top) {
            let beside = steps[..4].iter().map(|&step| floors[line.wrapping_add_signed(step)]);
            let shaded_to = beside.fold(floors[line] + 1, usize::max);
            self.queue.extend((floors[line]..shaded_to).map(|y| (y * layer + line) as u32));
        }
    }

    fn spread(&mut self, channel: usize) {
        let steps = self.steps();
        let levels = &mut self.levels[channel];
        while let Some(at) = self.queue.pop_front() {
            let level = levels[at as usize].saturating_sub(1);
            for step in steps {
                let next = (at as usize).wrapping_add_signed(step);
                if levels[next] < level {
                    let material = &self.materials[usize::from(self.types[next])];
                    let level =
                        if channel == 0 { level } else { level.min(material.filter[channel - 1]) };
                    if material.is_open && levels[next] < level {
                        levels[next] = level;
                        self.queue.push_back(next as u32);
                    }
                }
            }
        }
    }

    fn index(&self, cell: IVec3) -> usize {
        let at = cell - self.bounds.min;
        let size = self.bounds.size();
        ((at.y * size.z + at.z) * size.x + at.x) as usize
    }

    /// Returns the light in a cell of the box or its wall.
    pub fn light(&self, cell: IVec3) -> Light {
        let [sky, block @ ..] = self.levels.each_ref().map(|levels| levels[self.index(cell)]);
        Light { sky, block }
    }

    pub fn is_open(&self, cell: IVec3) -> bool {
        self.materials[usize::from(self.types[self.index(cell)])].is_open
    }
}
