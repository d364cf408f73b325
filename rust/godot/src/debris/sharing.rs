//! Debris over the network. The server's bodies are simulated, and a client's follow their poses.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, IVec3};
use godot::builtin::math::ApproxEq;
use godot::classes::RigidBody3D;
use godot::classes::rigid_body_3d::FreezeMode;
use godot::prelude::*;
use quarry_net::{Piece, PieceCells, Pose};
use quarry_voxel::{Change, Chunk, TypeId};
use quarry_world::{Debris, decompose};
use rustc_hash::FxHashMap;

use super::{DebrisBody, DebrisPool, Detached};
use crate::convert::{ToEngine, ToPlain};
use crate::render::PackedMesh;
use crate::space::Space;

/// A client's body goes all but 1/e of the way to its latest pose in this many seconds, which is about the time between two.
const EASING_SECONDS: f64 = 0.08;

/// What one body is to the network.
pub enum Sharing {
    None,
    /// It is sent to any client, with this id.
    Own(u32, Arc<PieceCells>),
    /// It stands for the server's piece with this id.
    Remote(u32),
}

#[derive(Default)]
pub struct SharedDebris {
    last_id: u32,
    /// The latest pose of each of the server's pieces.
    poses: FxHashMap<u32, Pose>,
}

impl SharedDebris {
    /// Prepares a new body. It is a client's if it has a `remote_id`, and otherwise is sent if it has its `chunks`.
    pub fn share(
        &mut self,
        body: &mut Gd<RigidBody3D>,
        chunks: Option<Vec<(IVec3, Chunk)>>,
        remote_id: Option<u32>,
        space: &Space,
    ) -> Sharing {
        if let Some(id) = remote_id {
            body.set_freeze_mode(FreezeMode::KINEMATIC);
            body.set_freeze_enabled(true);
            self.poses.get(&id).inspect(|pose| body.set_transform(transform_of(pose, space)));
            return Sharing::Remote(id);
        }
        self.last_id = self.last_id.wrapping_add(1);
        chunks
            .and_then(PieceCells::new)
            .map_or(Sharing::None, |cells| Sharing::Own(self.last_id, cells))
    }
}

impl DebrisPool {
    /// Returns the pieces that a server sends, as they are now.
    pub fn shared_pieces(&self, space: &Space) -> Vec<Piece> {
        let (world_rotation, _) = decompose(space.to_global);
        let piece = |DebrisBody { body, sharing, .. }: &DebrisBody| {
            let Sharing::Own(id, cells) = sharing else { return None };
            let transform = (body.is_instance_valid() && body.is_inside_tree())
                .then(|| body.get_global_transform().to_plain())?;
            let rotation = world_rotation.inverse() * DQuat::from_mat3(&transform.matrix3);
            Some(Piece {
                id: *id,
                cells: cells.clone(),
                pose: Pose::new(space.in_cells(transform.translation), rotation.normalize()),
            })
        };
        self.bodies.iter().filter_map(piece).collect()
    }

    /// Takes a piece of the server's, with its number of cells of each type. It gets its body at the end of the frame.
    pub fn add_remote(
        &mut self,
        id: u32,
        pose: Pose,
        debris: Debris<PackedMesh>,
        counts: BTreeMap<TypeId, u64>,
    ) {
        if !counts.is_empty() && self.shared.poses.insert(id, pose).is_none() {
            let change = Change { removed: counts, ..Change::default() };
            self.pending.push(Detached { change, debris: Some(debris), remote_id: Some(id) });
        }
    }

    /// Takes the latest pose of one of the server's pieces. With none, the piece has gone.
    pub fn move_remote(&mut self, id: u32, pose: Option<Pose>) {
        match pose {
            Some(pose) => _ = self.shared.poses.entry(id).and_modify(|known| *known = pose),
            None => _ = self.shared.poses.remove(&id),
        }
    }

    /// Forgets the server's pieces, whose bodies then go.
    pub fn forget_remote(&mut self) {
        self.shared.poses.clear();
        self.pending.retain(|piece| piece.remote_id.is_none());
    }

    /// Moves a client's bodies towards their poses, and frees those whose pieces have gone.
    pub fn follow_poses(&mut self, space: &Space, seconds: f64) {
        let share = 1.0 - (-seconds / EASING_SECONDS).exp();
        for DebrisBody { body, sharing, .. } in
            self.bodies.iter_mut().filter(|it| it.body.is_instance_valid())
        {
            let Sharing::Remote(id) = sharing else { continue };
            match self.shared.poses.get(id).map(|pose| transform_of(pose, space)) {
                Some(target) if body.get_transform().approx_eq(&target) => {}
                Some(target) => {
                    let eased = body.get_transform().interpolate_with(&target, share as f32);
                    body.set_transform(eased);
                }
                None => body.queue_free(),
            }
        }
    }
}

/// Returns the global transform of a body that has a pose.
fn transform_of(pose: &Pose, space: &Space) -> Transform3D {
    let (world_rotation, _) = decompose(space.to_global);
    DAffine3::from_rotation_translation(
        world_rotation * pose.rotation(),
        space.in_metres(pose.position()),
    )
    .to_engine()
}
