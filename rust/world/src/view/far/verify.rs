//! Rebuilding far terrain from scratch, to check what is drawn.

use glam::{IVec2, IVec3};
use quarry_jobs::Step;
use quarry_mesh::MeshView;
use quarry_mesh::far::{CHUNK_LEVEL, QUARTERS, TEXELS, Tile, TileKey, drawn_heights};
use quarry_voxel::CellBox;

use super::FarTerrain;
use super::job::{Downsampling, setting};
use super::mask::DirtyMask;
use super::sampling::Sampling;
use super::tree::SPLIT;
use crate::map::Map;

/// Tiles are downsampled again, nearest first, until this many columns have been. That takes a second or two.
const MAX_COLUMNS: usize = 4096;

impl<M> FarTerrain<M> {
    /// Meshes every wanted tile again on this thread: the nearer ones from their cells, and the rest from
    /// their cached texels.
    pub fn rebuild(&mut self, map: &Map, mut visit: impl FnMut(TileKey, MeshView)) {
        let world = map.bounds();
        let mut columns = 0;
        for &key in self.tree.wanted() {
            columns += DirtyMask::of(key, world).iter().count();
            let cached = self.cache.complete(key).map(AsRef::as_ref);
            let mut fresh = (columns <= MAX_COLUMNS
                && key.level <= CHUNK_LEVEL
                && self.cache.is_from_cells(key))
            .then(|| downsample(key, map));
            // The tiles that format 1 stored have no strata.
            if let Some((fresh, cached)) = fresh.as_mut().zip(cached)
                && map.storage().may_have_tiles()
            {
                let pairs = fresh.texels.iter_mut().zip(&cached.texels);
                pairs.filter(|(_, it)| it.strata.is_empty()).for_each(|(it, _)| it.strata.clear());
            }
            match fresh.as_ref().or(cached) {
                Some(tile) => visit(key, self.visible.mesh(key, tile, false, map)),
                None => visit(key, MeshView::default()),
            }
        }
    }
}

/// Returns the true texels of a tile.
fn downsample(key: TileKey, map: &Map) -> Tile {
    if key.level > CHUNK_LEVEL {
        let mut tile = Tile::new(key.level);
        QUARTERS
            .into_iter()
            .for_each(|it| tile.paste(it * TEXELS / 2, downsample(key.child(it), map).halved()));
        return tile;
    }
    let cells = key.cells(map.bounds());
    let modified = map.cache().modified_in(cells.chunks());
    let mut downsampling = Downsampling::new(DirtyMask::of(key, cells), modified);
    while downsampling.step(key, map.source()) == Step::More {}
    let mut tile = Tile::new(key.level);
    downsampling.done.into_iter().for_each(|(at, part)| tile.paste(at * part.across, part));
    tile
}

/// Returns how far each vertex of a sampled tile is drawn above or below the true one, in pixels at the least distance
/// of its level. That is for a picture 1,080 pixels high, with the engine's default field of view.
pub fn sampling_errors(key: TileKey, map: &Map) -> Vec<f64> {
    let mut sampling = Sampling::new(key);
    while sampling.step(map.source()) == Step::More {}
    let Some(sampled) = sampling.tile else { return Vec::new() };
    let exact = downsample(key, map);
    let focal_length = 540.0 / 37.5_f64.to_radians().tan();
    let pixels_per_cell = focal_length / (SPLIT * f64::from(key.side()));
    let [sampled_tops, exact_tops] =
        [&sampled, &exact].map(|tile| drawn_heights(tile, setting(key, map)));
    let is_sampled = |at: IVec2| {
        let cell = key.corner() + IVec3::new(at.x, 0, at.y) * (1 << key.level);
        let around = CellBox::sized(cell, IVec3::ONE).grown(1);
        !(DirtyMask::of(key, around) & sampling.needs_cells).any()
    };
    let pairs = sampled_tops.into_iter().zip(exact_tops).filter(|&((at, _), _)| is_sampled(at));
    pairs
        .map(|((_, sampled), (_, exact))| f64::from(sampled - exact).abs() * pixels_per_cell)
        .collect()
}
