//! One piece of work: generate what is missing from a snapshot, and mesh it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::Duration;

use glam::IVec3;
use quarry_mesh::{MeshView, Neighborhood, Stride};

use crate::audit::{self, Audit};
use crate::bench::Bench;
use crate::collapse::{CellSet, Check, Finding};
use crate::collision::{self, Shape, Tiles};
use crate::shared_chunk::SharedChunk;
use crate::style::{Layer, Layers, Style};

/// What some of a chunk's meshes were made from.
pub struct Stamp {
    pub chunk: IVec3,
    pub layers: Layers,
    pub stride: Stride,
    /// The colliders that change with them.
    pub tiles: Tiles,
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
    /// How many cells the skirts of colliders sink by.
    pub sink: f32,
    pub errand: Option<Errand>,
}

/// Work that shows nothing.
pub enum Errand {
    Audit(Box<Audit>),
    /// Loads or generates some chunks.
    Fetch(Vec<SharedChunk>),
    Check(Box<Check>),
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
    pub shapes: Vec<Shape>,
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
    /// The changes that it checked for collapse, and what it found unless it panicked.
    pub checked: Option<(Arc<CellSet>, Option<Finding<M>>)>,
}

impl<M> Done<M> {
    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Part::bytes).sum()
    }
}

impl Job {
    pub fn errand(errand: Errand, style: Style, since: Duration) -> Self {
        Self { parts: Vec::new(), style, since, sink: 0.0, errand: Some(errand) }
    }

    pub fn run<M: Staged>(self, bench: &mut Bench) -> Done<M> {
        let Self { parts, style, since, sink, errand } = self;
        let mut checked = None;
        let failure = errand.and_then(|errand| match errand {
            Errand::Audit(audit) => audit.run(bench, style),
            Errand::Check(check) => {
                let (changed, finding) = checked.insert((check.changed.clone(), None));
                let chunk = changed.keys().next().map_or(IVec3::ZERO, |&at| at.into());
                attempt(chunk, || *finding = Some(check.run(bench)))
            }
            Errand::Fetch(chunks) => {
                attempt(chunks[0].coordinate(), || chunks.iter().for_each(|it| _ = it.cells()))
            }
        });
        let mut done = Done { parts: Vec::with_capacity(parts.len()), since, failure, checked };
        for (stamp, chunks) in parts {
            let (mut has_damage, mut shapes) = (false, Vec::new());
            let work = || {
                bench.clear();
                if stamp.life.strong_count() > 0 {
                    bench.mesh(&chunks, (style, stamp.stride), stamp.layers);
                    has_damage = chunks[Neighborhood::CENTER].cells().damaged().next().is_some();
                    shapes.extend(
                        collision::each(stamp.tiles)
                            .map(|tile| bench.shape(&chunks, style, tile, sink)),
                    );
                }
            };
            if let Some(failure) = attempt(stamp.chunk, work) {
                done.failure = Some(failure);
                bench.clear();
            }
            let views = bench.meshes();
            let stage = |layer| stamp.layers.has(layer).then(|| M::stage(views[layer as usize]));
            let (meshes, summaries) = (Layer::ALL.map(stage), views.map(Summary::of));
            done.parts.push(Part { stamp, meshes, summaries, has_damage, shapes });
        }
        done
    }
}

/// Does some work for a chunk, and returns the message of its panic.
pub fn attempt(chunk: IVec3, work: impl FnOnce()) -> Option<String> {
    let panic = catch_unwind(AssertUnwindSafe(work)).err()?;
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("");
    Some(format!("the job for chunk {chunk} panicked: {text}"))
}
