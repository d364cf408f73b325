//! One piece of work: generate what is missing from a snapshot, and mesh it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Weak;
use std::time::Duration;

use glam::IVec3;
use quarry_mesh::{MeshView, Neighborhood};

use crate::audit::{self, Audit};
use crate::bench::Bench;
use crate::shared_chunk::SharedChunk;
use crate::style::{Layer, Layers, Style};

/// What some of a chunk's meshes were made from.
pub struct Stamp {
    pub chunk: IVec3,
    pub layers: Layers,
    pub epoch: u64,
    pub revision: u64,
    /// Dead once that epoch is over.
    pub life: Weak<u64>,
}

/// Chunks whose meshes are shown together, each with its neighbourhood.
pub struct Job {
    pub parts: Vec<(Stamp, [SharedChunk; 27])>,
    pub style: Style,
    /// When the work was first wanted.
    pub since: Duration,
    pub audit: Option<Box<Audit>>,
}

/// A mesh in the form that the screen takes.
///
/// The thread that meshed it copies it into that form, while the bytes are still in its cache. The
/// copy is fresh memory, whose page faults would otherwise take most of a frame's budget.
pub trait Staged: Send + 'static {
    /// Copies a mesh, which may be empty.
    fn stage(mesh: MeshView) -> Self;
}

/// What is remembered of a mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Summary {
    pub surfaces: usize,
    pub triangles: usize,
    pub bytes: usize,
    /// Of its bytes, where meshes are audited.
    hash: u64,
}

impl Summary {
    pub fn of(mesh: MeshView) -> Self {
        let hash =
            |sum, bytes| BuildHasherDefault::<DefaultHasher>::default().hash_one((sum, bytes));
        Self {
            surfaces: mesh.surfaces().count(),
            triangles: mesh.triangles(),
            bytes: mesh.bytes(),
            hash: if audit::IS_ON { mesh.streams().fold(0, hash) } else { 0 },
        }
    }
}

/// One chunk of a finished job. If it was cancelled, or failed, its meshes are empty.
pub struct Part<M> {
    pub stamp: Stamp,
    /// By layer, for those of its stamp.
    pub meshes: [Option<M>; 2],
    /// By layer.
    pub summaries: [Summary; 2],
    pub has_damage: bool,
}

impl<M> Part<M> {
    pub fn bytes(&self) -> usize {
        self.summaries.iter().map(|summary| summary.bytes).sum()
    }
}

/// A finished job.
pub struct Done<M> {
    pub parts: Vec<Part<M>>,
    pub since: Duration,
    /// What a panic or an audit found.
    pub failure: Option<String>,
}

impl<M> Done<M> {
    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Part::bytes).sum()
    }
}

impl Job {
    pub fn run<M: Staged>(self, bench: &mut Bench) -> Done<M> {
        let Self { parts, style, since, audit } = self;
        let failure = audit.and_then(|audit| audit.run(bench, style));
        let mut done = Done { parts: Vec::with_capacity(parts.len()), since, failure };
        for (stamp, chunks) in parts {
            let mut has_damage = false;
            let work = || {
                bench.clear();
                if stamp.life.strong_count() > 0 {
                    bench.mesh(&chunks, style, stamp.layers);
                    has_damage = chunks[Neighborhood::CENTER].cells().damaged().next().is_some();
                }
            };
            if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("");
                done.failure = Some(format!("the job for chunk {} panicked: {text}", stamp.chunk));
                bench.clear();
            }
            let views = bench.meshes();
            let stage = |layer| stamp.layers.has(layer).then(|| M::stage(views[layer as usize]));
            let (meshes, summaries) = (Layer::ALL.map(stage), views.map(Summary::of));
            done.parts.push(Part { stamp, meshes, summaries, has_damage });
        }
        done
    }
}
