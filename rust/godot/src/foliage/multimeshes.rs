//! One kind of foliage in the rendering server: one or more MultiMeshes for each tile.

use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::classes::{Mesh, RenderingServer};
use godot::prelude::*;
use quarry_foliage::FLOATS_PER_INSTANCE;
use quarry_mesh::far::TileKey;
use quarry_world::FoliagePart;
use rustc_hash::FxHashMap;

use super::description::reach_of;
use crate::render::{Placement, RenderInstance, Role};
use crate::rid::OwnedRid;

/// How much further than its mesh's box an instance may reach, for a shader that sways it.
const SWAY_MARGIN: f32 = 1.2;

struct Part {
    instance: RenderInstance,
    /// The box around the instances' feet.
    bounds: Aabb,
    is_distant: bool,
}

#[derive(Default)]
pub struct MultiMeshes {
    tiles: FxHashMap<TileKey, FxHashMap<usize, Part>>,
    appearance: Appearance,
    /// The last buffer, whose memory the next one reuses.
    floats: PackedFloat32Array,
}

/// What all tiles share.
#[derive(Default, PartialEq)]
struct Appearance {
    placement: Placement,
    /// The near mesh and the distant one.
    meshes: [Option<Gd<Mesh>>; 2],
    /// How many cells an instance reaches from its foot.
    reach: f32,
}

impl MultiMeshes {
    /// Sets where and as what the tiles are drawn. `scale` is the greatest, from a mesh's units to cells.
    pub fn place(&mut self, placement: Placement, meshes: [Option<Gd<Mesh>>; 2], scale: f32) {
        let reach =
            meshes.iter().flatten().map(|mesh| reach_of(mesh.get_aabb())).fold(0.0, f32::max);
        let appearance = Appearance { placement, meshes, reach: reach * scale * SWAY_MARGIN };
        let old = std::mem::replace(&mut self.appearance, appearance);
        if old == self.appearance {
            return;
        }
        let mut server = RenderingServer::singleton();
        for Part { instance, bounds, is_distant } in self.tiles.values().flat_map(FxHashMap::values)
        {
            self.appearance.placement.apply(&old.placement, instance);
            if old.reach != self.appearance.reach {
                server.multimesh_set_custom_aabb(
                    instance.mesh.get(),
                    bounds.grow(self.appearance.reach),
                );
            }
            if old.meshes != self.appearance.meshes {
                server.multimesh_set_mesh(instance.mesh.get(), self.appearance.mesh(*is_distant));
            }
        }
    }

    /// Makes a new MultiMesh, also if only its mesh differs. Changing that would wait for the graphics card.
    pub fn replace(&mut self, key: TileKey, index: usize, part: FoliagePart) {
        let [low, high] = part.bounds.map(|corner| Vector3::from_array(corner.into()));
        let bounds = Aabb::new(low, high - low);
        self.floats.resize(part.instances * FLOATS_PER_INSTANCE);
        (part.write)(self.floats.as_mut_slice());

        let mut server = RenderingServer::singleton();
        let multimesh = OwnedRid::rendering(server.multimesh_create());
        let format = MultimeshTransformFormat::TRANSFORM_3D;
        let allocation =
            server.multimesh_allocate_data_ex(multimesh.get(), part.instances as i32, format);
        allocation.color_format(true).custom_data_format(true).done();
        // With a box of its own, the engine does not go through the instances to find one.
        server.multimesh_set_custom_aabb(multimesh.get(), bounds.grow(self.appearance.reach));
        server.multimesh_set_mesh(multimesh.get(), self.appearance.mesh(part.is_distant));
        server.multimesh_set_buffer(multimesh.get(), &self.floats);
        let instance =
            RenderInstance::new(multimesh, key.corner(), Role::Solid, &self.appearance.placement);
        self.tiles
            .entry(key)
            .or_default()
            .insert(index, Part { instance, bounds, is_distant: part.is_distant });
    }

    pub fn set_count(&mut self, key: TileKey, index: usize, count: u32) {
        if let Some(part) = self.tiles.get(&key).and_then(|parts| parts.get(&index)) {
            RenderingServer::singleton()
                .multimesh_set_visible_instances(part.instance.mesh.get(), count as i32);
        }
    }

    pub fn remove(&mut self, key: TileKey) {
        self.tiles.remove(&key);
    }

    pub fn clear(&mut self) {
        self.tiles.clear();
    }

    pub fn multimeshes(&self) -> impl Iterator<Item = (TileKey, Rid)> {
        self.tiles
            .iter()
            .flat_map(|(&key, parts)| parts.values().map(move |it| (key, it.instance.mesh.get())))
    }
}

impl Appearance {
    fn mesh(&self, is_distant: bool) -> Rid {
        self.meshes[usize::from(is_distant)].as_ref().map_or(Rid::Invalid, |mesh| mesh.get_rid())
    }
}
