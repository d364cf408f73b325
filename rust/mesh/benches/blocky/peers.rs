//! The other meshers, each through its quickest entry point.

use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility};
use block_mesh_bgm::BinaryGreedyQuadsBuffer;
use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use quarry_mesh::{PADDED, POSITION_STEPS, PaddedTypes, quad_indices};

const SHAPE: ConstShape3u32<34, 34, 34> = ConstShape3u32::<34, 34, 34> {};

#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Block(u16);

impl Voxel for Block {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Block {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

/// Views the cells as the peers' blocks. The peers' x, y and z are Quarry's x, z and y.
fn blocks(cells: &PaddedTypes) -> &[Block] {
    bytemuck::cast_slice(cells.ids.as_flattened().as_flattened())
}

/// `block-mesh-bgm`, followed by what it leaves to its user: occlusion values and vertex bytes.
/// Those steps use tables, packed arithmetic and shared indices, as Quarry's mesher does.
pub struct Bgm {
    buffer: BinaryGreedyQuadsBuffer,
    /// By the eight cells around the one in front: the light at each corner, going round.
    light: Vec<[u32; 4]>,
    vertices: Vec<[u64; 2]>,
    colors: Vec<[u32; 4]>,
}

impl Bgm {
    pub fn new() -> Self {
        let light = |ring: u32| {
            [0, 2, 4, 6].map(|corner| {
                let [side, between, other] =
                    [7, 0, 1].map(|step| ring >> ((corner + step) % 8) & 1);
                ((3 - side - other - (between | side & other)) * 85) << 16 | 0xff << 24
            })
        };
        Self {
            buffer: BinaryGreedyQuadsBuffer::new(),
            light: (0..256).map(light).collect(),
            vertices: Vec::new(),
            colors: Vec::new(),
        }
    }

    pub fn mesh(&mut self, cells: &PaddedTypes) -> usize {
        let blocks = blocks(cells);
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        block_mesh_bgm::binary_greedy_quads_ao_safe(
            blocks,
            &SHAPE,
            [0; 3],
            [33; 3],
            faces,
            &mut self.buffer,
        );
        let count = self.buffer.quads.num_quads();
        if self.colors.len() < count {
            self.vertices.resize(count * 3, [0; 2]);
            self.colors.resize(count, [0; 4]);
        }
        // Each face's normal, width and height axes, its sign, and its frame.
        let mut at = self.write::<0, 2, 1, false>(blocks, 0, 0, (0xffff_7fff, 49151));
        at = self.write::<1, 2, 0, false>(blocks, 1, at, (0xffff_7fff, 65535));
        at = self.write::<2, 0, 1, false>(blocks, 2, at, (0x7fff_0000, 49151));
        at = self.write::<0, 2, 1, true>(blocks, 3, at, (0x0000_7fff, 49151));
        at = self.write::<1, 2, 0, true>(blocks, 4, at, (0xffff_7fff, 32768));
        self.write::<2, 0, 1, true>(blocks, 5, at, (0x7fff_ffff, 49151))
    }

    fn write<const N: usize, const U: usize, const V: usize, const POSITIVE: bool>(
        &mut self,
        blocks: &[Block],
        group: usize,
        start: usize,
        (axis, angle): (u64, u64),
    ) -> usize {
        let quads = &self.buffer.quads.groups[group];
        let total = self.buffer.quads.num_quads();
        let end = start + quads.len();
        let stride = [1, PADDED, PADDED * PADDED];
        let step = [0, 32, 16].map(|shift| u64::from(POSITION_STEPS) << shift);
        let u = stride[U];
        let v = stride[V];
        let ring = [0, u, 2 * u, 2 * u + v, 2 * u + 2 * v, u + 2 * v, 2 * v, v];
        let clockwise = ((U + 1) % 3 == V) == POSITIVE;
        let positions =
            bytemuck::cast_slice_mut::<_, [u64; 4]>(&mut self.vertices[start * 2..end * 2]);
        for ((quad, position), color) in
            quads.iter().zip(positions).zip(&mut self.colors[start..end])
        {
            let cell: usize = (0..3).map(|i| quad.minimum[i] as usize * stride[i]).sum();
            let front = if POSITIVE { cell + stride[N] } else { cell - stride[N] };
            let around = &blocks[front - u - v..=front + u + v];
            let solid = (0..8).fold(0, |bits, i| bits | usize::from(around[ring[i]].0 != 0) << i);
            let light = self.light[solid].map(|light| light | u32::from(blocks[cell].0));

            let low = (0..3).map(|i| u64::from(quad.minimum[i] - 1) * step[i]).sum::<u64>();
            let low = (low + u64::from(POSITIVE) * step[N]) | angle << 48;
            let width = u64::from(quad.width) * step[U];
            let height = u64::from(quad.height) * step[V];
            let corners = [low, low + width, low + width + height, low + height];
            let first = usize::from(
                (light[0] >> 16) + (light[2] >> 16) < (light[1] >> 16) + (light[3] >> 16),
            );
            let order = [0, 1, 2, 3].map(|i| (first + if clockwise { i } else { 4 - i }) % 4);
            *position = order.map(|i| corners[i]);
            *color = order.map(|i| light[i]);
        }
        self.vertices[total * 2..][start..end].fill([axis << 32 | axis; 2]);
        end
    }

    pub fn streams(&self) -> [&[u8]; 3] {
        let count = self.buffer.quads.num_quads();
        let vertices = &self.vertices[..count * 3];
        let colors = &self.colors[..count];
        [bytemuck::cast_slice(vertices), bytemuck::cast_slice(colors), quad_indices(count)]
    }
}

/// `block-mesh`: quads only, with no occlusion.
pub struct BlockMesh(GreedyQuadsBuffer);

impl BlockMesh {
    pub fn new() -> Self {
        Self(GreedyQuadsBuffer::new(PADDED.pow(3)))
    }

    pub fn mesh(&mut self, cells: &PaddedTypes) -> usize {
        let faces = &RIGHT_HANDED_Y_UP_CONFIG.faces;
        block_mesh::greedy_quads(blocks(cells), &SHAPE, [0; 3], [33; 3], faces, &mut self.0);
        self.0.quads.num_quads()
    }

    pub fn area(&self) -> usize {
        self.0.quads.groups.iter().flatten().map(|quad| (quad.width * quad.height) as usize).sum()
    }
}

/// `binary-greedy-meshing`, given a mask built with SIMD: quads only, with no occlusion.
pub struct BinaryGreedy {
    mesher: binary_greedy_meshing::Mesher<32>,
    opaque: Vec<u64>,
    transparent: Vec<u64>,
    level: Level,
}

impl BinaryGreedy {
    pub fn new(level: Level) -> Self {
        let mask = vec![0; PADDED * PADDED];
        Self {
            mesher: binary_greedy_meshing::Mesher::new(),
            opaque: mask.clone(),
            transparent: mask,
            level,
        }
    }

    pub fn mesh(&mut self, cells: &PaddedTypes) -> usize {
        dispatch!(self.level, simd => {
            for (mask, row) in self.opaque.iter_mut().zip(cells.ids.as_flattened()) {
                let first = u16x32::from_slice(simd, &row[..32]).simd_ne(0).to_bitmask();
                *mask = first | u16x32::from_slice(simd, &row[2..]).simd_ne(0).to_bitmask() << 2;
            }
        });
        self.mesher.clear();
        self.mesher.fast_mesh(bytemuck::cast_slice(blocks(cells)), &self.opaque, &self.transparent);
        self.mesher.quads.iter().map(Vec::len).sum()
    }

    pub fn area(&self) -> usize {
        self.mesher.quads.iter().flatten().map(|quad| (quad.width() * quad.height()) as usize).sum()
    }
}
