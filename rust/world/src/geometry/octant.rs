//! Building the meshes of a coarse octant from its cells, a column of chunks at a time.

use std::cell::OnceCell;

use glam::{IVec3, Vec3Swizzles};
use quarry_light::VertexLight;
use quarry_mesh::lod::{
    CoarseGround, CoarseLight, FinishedMesh, MeshBuffer, MipGrid, Octant, OctantLight,
};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, CHUNK, CellBox, Style, index_in};

use super::scratch::{DetailOptions, Details};
use super::{Borders, Layer, WorkerScratch};
use crate::light::{Lighting, WindowLight};
use crate::map::{ChunkWindow, Map, RecentChunks};

/// What an octant's meshes are put together from. With these, an edit has only its own chunks read again.
pub struct OctantParts {
    grid: MipGrid,
    /// In the order of [`OctantBuilder::chunks`].
    chunks: Vec<ChunkPart>,
}

/// What one chunk adds to an octant, besides its ground.
#[derive(Clone)]
struct ChunkPart {
    has_blocks: bool,
    blocks: MeshBuffer,
    liquids: MeshBuffer,
    light: CoarseLight,
}

pub struct OctantMeshes {
    /// By layer.
    pub meshes: [FinishedMesh; Layer::COUNT],
    pub borders: Borders,
}

pub struct OctantBuilder {
    octant: Octant,
    style: Style,
    window: ChunkWindow,
    light: Option<WindowLight>,
    /// The octant's chunks that have been edited. They are listed when first needed.
    edited: OnceCell<Vec<IVec3>>,
    /// They are made in the first step, unless an earlier builder has left them.
    parts: Option<OctantParts>,
    /// The chunks whose ground is still to be averaged, and then those whose details are still to be meshed. Each
    /// list is sorted by column, and taken from its end.
    pending: [Vec<IVec3>; 2],
}

impl OctantBuilder {
    /// Takes a snapshot for building an octant, anew or from earlier parts with the chunks that have changed since.
    pub fn new(
        octant: Octant,
        earlier: Option<(OctantParts, Vec<IVec3>)>,
        recent: RecentChunks,
        map: &Map,
        lighting: &Lighting,
    ) -> Self {
        let read = octant.chunks().grown(1);
        let light = lighting.for_window();
        let top = if light.is_some() { map.bounds().chunks().max.y } else { read.max.y };
        let window = ChunkWindow::new(
            map,
            CellBox::new(read.min, read.max.with_y(top.max(read.max.y))),
            recent,
        );
        let (parts, stale) = earlier.unzip();
        Self {
            octant,
            style: map.style(),
            window,
            light,
            edited: OnceCell::new(),
            parts,
            pending: [stale.unwrap_or_default(), Vec::new()],
        }
    }

    /// Returns how many columns of chunks it has to read.
    pub fn columns(&self) -> usize {
        let all = (self.octant.scale() as usize + 2).pow(2);
        if self.parts.is_some() { all.min(self.pending[0].len()) } else { all }
    }

    /// Works on one column of chunks, and returns whether there was one left.
    pub fn step(&mut self) -> bool {
        let mut parts = self.parts.take().unwrap_or_else(|| self.start());
        let list = self.pending.iter().position(|it| !it.is_empty());
        if let Some(list) = list {
            if self.pending[1].is_empty() {
                self.pending[0].sort_unstable_by_key(|it| it.zxy().to_array());
            }
            let column = self.pending[list].last().map(|it| it.xz());
            while let Some(chunk) = self.pending[list].pop_if(|it| Some(it.xz()) == column) {
                if list == 0 {
                    self.average(chunk, &mut parts)
                } else {
                    self.mesh_details(chunk, &mut parts)
                }
            }
        }
        self.parts = Some(parts);
        list.is_some()
    }

    fn start(&mut self) -> OctantParts {
        self.pending[0] = self.octant.chunks().grown(1).iter().collect();
        let empty = MeshBuffer::new(self.octant.level);
        let light = CoarseLight::Uniform(VertexLight::DAY);
        let part = ChunkPart { has_blocks: false, blocks: empty.clone(), liquids: empty, light };
        let chunks = vec![part; self.chunks().volume() as usize];
        OctantParts { grid: MipGrid::new(self.octant.level, self.style), chunks }
    }

    fn world(&self) -> CellBox {
        self.window.source().generator.bounds()
    }

    /// Returns the chunks that have a part: the octant's, and the rim whose light smooth ground needs.
    fn chunks(&self) -> CellBox {
        let own = self.octant.chunks();
        CellBox::new(
            own.min,
            own.max + i32::from(self.light.is_some() && self.style == Style::Smooth),
        )
    }

    /// Returns the index of a chunk's part, if it has one and is in the world.
    fn index_of(&self, chunk: IVec3) -> Option<usize> {
        let own = self.chunks();
        own.intersection(self.world().chunks())
            .contains(chunk)
            .then(|| index_in(own.min, own.size(), chunk))
    }

    fn is_edited(&self, chunk: IVec3) -> bool {
        let list = || {
            // A file that cannot be listed is reported as its chunks are read.
            let stored = self.window.source().storage.stored_chunks(Some(self.octant.chunks()));
            let stored = stored.into_iter().flatten().filter(|it| !it.is_generated);
            stored.map(|it| it.at).chain(self.window.modified().iter().copied()).collect()
        };
        self.edited.get_or_init(list).contains(&chunk)
    }

    fn average(&mut self, chunk: IVec3, parts: &mut OctantParts) {
        let corner = chunk * CHUNK - self.octant.corner();
        let blocks = self.window.source().blocks.clone();
        let has_blocks =
            parts.grid.set_chunk(Level::new(), corner, self.window.share(chunk).cells(), &blocks);
        if let Some(index) = self.index_of(chunk) {
            parts.chunks[index].has_blocks = has_blocks;
            self.pending[1].push(chunk);
        }
    }

    fn mesh_details(&mut self, chunk: IVec3, parts: &mut OctantParts) {
        let Some(index) = self.index_of(chunk) else { return };
        let part = &mut parts.chunks[index];
        let level = self.octant.level;
        let has_sky = self.light.as_mut().is_none_or(|it| it.has_sky(chunk, &mut self.window));
        let guess = if has_sky { VertexLight::DAY } else { VertexLight::DARK };
        [part.blocks, part.liquids] = [MeshBuffer::new(level), MeshBuffer::new(level)];
        part.light = CoarseLight::Uniform(guess);
        let cells = self.window.share(chunk).cells();
        let has_lit_ground = self.light.is_some() && cells.uniform_type() != Some(AIR);
        let own = self.octant.chunks();
        let corner = chunk * CHUNK - self.octant.corner();
        let cells = cells.clone();
        let thin_cells = match own.contains(chunk) && self.is_edited(chunk) {
            true => parts.grid.thin_cells(corner, &cells, &self.window.source().blocks),
            false => Vec::new(),
        };
        // Of the rim, only the ground that lies over the octant is worth more than a guess.
        let is_needed = match own.contains(chunk) {
            true => {
                part.has_blocks || !thin_cells.is_empty() || cells.has_liquid() || has_lit_ground
            }
            false => has_lit_ground && has_sky && own.contains(chunk - IVec3::Y),
        };
        if !is_needed {
            return;
        }
        let options = DetailOptions {
            style: self.style,
            level,
            world: self.world(),
            has_blocks: part.has_blocks && own.contains(chunk),
            thin_cells: &thin_cells,
            guess,
        };
        let light = self.light.as_mut().map(|it| it.snapshot(chunk, &mut self.window));
        let cells = self.window.snapshot(chunk);
        WorkerScratch::with(|scratch| {
            let Details { blocks, trees, liquids, light } =
                scratch.mesh_details(&cells, options, light.as_ref());
            if own.contains(chunk) {
                part.blocks.add_chunk(blocks, corner);
                trees.add_to(&mut part.blocks, corner, light.as_ref());
                part.liquids.add_chunk(liquids, corner);
            }
            part.light = light.unwrap_or(CoarseLight::Uniform(guess));
        });
    }

    /// Does the steps that are left, and puts the meshes together. Returns them with their parts.
    pub fn finish(&mut self) -> (OctantMeshes, OctantParts) {
        while self.step() {}
        self.window.clear();
        let parts = self.parts.take().expect("a step leaves the parts");
        let side = self.chunks().size().x;
        let light = self.light.take().map(|_| OctantLight {
            scale: self.octant.scale(),
            side,
            chunks: parts.chunks.iter().map(|it| &it.light).collect(),
        });
        let world = self.world().seen_from(self.octant.corner());
        let CoarseGround { mesh, seams, openings } =
            WorkerScratch::with(|it| it.ground_meshers().mesh(&parts.grid, world, light.as_ref()));
        let mut meshes = Layer::ALL.map(|_| MeshBuffer::new(self.octant.level));
        meshes[Layer::of_ground(self.style) as usize] = mesh;
        for part in &parts.chunks {
            meshes[Layer::Cubes as usize].add(&part.blocks);
            meshes[Layer::Liquid as usize].add(&part.liquids);
        }
        let borders = Borders { seams, openings: Some(openings) };
        (OctantMeshes { meshes: meshes.map(MeshBuffer::finish), borders }, parts)
    }
}
