//! Reading back what the renderer draws, for `verify()` and for tests.

use std::hash::{DefaultHasher, Hash, Hasher};

use godot::prelude::*;
use quarry_mesh::MeshView;
use quarry_mesh::far::TileKey;
use quarry_mesh::lod::Octant;
use quarry_world::{Layer, Visibility};

use super::cracks::Cracks;
use super::{DrawnMesh, SKIRTS, TerrainRenderer, surface};
use crate::convert::ToEngine;

impl TerrainRenderer {
    /// Returns the octants that have any mesh, sorted.
    pub fn octants(&self) -> Vec<Octant> {
        let with_meshes =
            self.octants.iter().filter(|(_, it)| it.meshes[..SKIRTS].iter().any(Option::is_some));
        let mut octants = Vec::from_iter(with_meshes.map(|(&octant, _)| octant));
        octants.sort_unstable_by_key(Octant::order);
        octants
    }

    /// Counts the meshes of octants that have some visibility.
    pub fn count(&self, visibility: Visibility) -> usize {
        self.octants
            .values()
            .filter(|it| it.visibility == visibility)
            .flat_map(|it| it.meshes.iter().flatten())
            .count()
    }

    pub(super) fn drawn(&self, octant: Octant, layer: Layer) -> Option<&DrawnMesh> {
        self.octants.get(&octant)?.meshes[layer as usize].as_ref()
    }

    fn mesh(&self, octant: Octant, layer: Layer) -> Option<Rid> {
        self.drawn(octant, layer).map(DrawnMesh::rid)
    }

    /// Describes how a drawn octant differs from the expected meshes and cracks, if it does.
    pub fn difference(
        &self,
        octant: Octant,
        meshes: [MeshView; Layer::COUNT],
        cracks: Option<&[u8]>,
    ) -> Option<&'static str> {
        let compare = |(layer, expected)| surface::difference(self.mesh(octant, layer), expected);
        let has_other_cracks =
            self.cracks.get(&octant.at).filter(|_| octant.level == 0).map(Cracks::stages) != cracks;
        Layer::ALL
            .into_iter()
            .zip(meshes)
            .find_map(compare)
            .or(has_other_cracks.then_some("its cracks are wrong"))
    }

    /// Describes how a drawn far tile differs from the expected mesh, if it does.
    pub fn tile_difference(&self, key: TileKey, expected: MeshView) -> Option<&'static str> {
        surface::difference(self.tiles.get(&key).map(DrawnMesh::rid), expected)
    }

    /// Returns the far tiles that are drawn, sorted, each with the RID of its mesh.
    pub fn tiles(&self) -> Vec<(TileKey, Rid)> {
        let mut tiles = Vec::from_iter(self.tiles.iter().map(|(&key, mesh)| (key, mesh.rid())));
        tiles.sort_unstable_by_key(|(key, _)| key.order());
        tiles
    }

    /// Maps the first cell of each octant that has a mesh in `layer` to that mesh's RID.
    pub fn meshes(&self, layer: Layer) -> VarDictionary {
        let mut meshes = VarDictionary::new();
        for octant in self.octants() {
            if let Some(mesh) = self.mesh(octant, layer) {
                meshes.set(octant.corner().to_engine(), mesh);
            }
        }
        meshes
    }

    /// Hashes the positions of the drawn octants, and their mesh bytes as the server holds them.
    pub fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for octant in self.octants() {
            octant.hash(&mut hasher);
            let meshes = Layer::ALL.into_iter().filter_map(|layer| self.mesh(octant, layer));
            meshes
                .flat_map(surface::read_back)
                .for_each(|bytes| bytes.as_slice().hash(&mut hasher));
        }
        hasher.finish()
    }
}
