//! The job that meshes the chunks of one edit, or one chunk that is streaming in.

use std::time::Duration;

use glam::IVec3;
use quarry_jobs::{CancelToken, Job, Step, catch_panic};
use quarry_voxel::{CellBox, Style};

use crate::geometry::{
    Borders, ChunkMeshes, Layer, Layers, MeshExtras, MeshLight, MeshOptions, MeshSummary,
    SectionCollider, SectionRequest, Staged, WorkerScratch,
};
use crate::map::{ChunkSnapshot, Map};

/// Which meshes of one chunk a job builds.
pub struct MeshRequest {
    pub chunk: IVec3,
    pub layers: Layers,
    /// The revision of the last edit that the meshes depend on.
    pub revision: u64,
    /// Cancelled when the chunk is unloaded, or another job takes over.
    pub token: CancelToken,
}

/// What a job reads for one request.
pub struct MeshInput {
    pub cells: ChunkSnapshot,
    pub light: Option<MeshLight>,
    /// The stale colliders that change together with the meshes.
    pub colliders: SectionRequest,
    pub extras: MeshExtras,
}

/// What a job made for one request. If that was cancelled or panicked, the meshes are empty.
pub struct MeshResult<M> {
    /// By layer: `Some` for each that was requested, or whose light has changed.
    pub meshes: [Option<M>; Layer::COUNT],
    /// By layer.
    pub summaries: [MeshSummary; Layer::COUNT],
    pub light_hash: u64,
    pub borders: Option<Borders>,
    pub is_deferred: bool,
    pub has_damage: bool,
    pub colliders: Vec<SectionCollider>,
    /// The message of a panic.
    pub failure: Option<String>,
}

impl<M: Staged> MeshResult<M> {
    fn new(ChunkMeshes { views, layers, light_hash, borders, is_deferred }: ChunkMeshes) -> Self {
        let stage = |layer| layers.has(layer).then(|| M::stage(views[layer as usize]));
        Self {
            meshes: Layer::ALL.map(stage),
            summaries: views.map(MeshSummary::of),
            light_hash,
            borders,
            is_deferred,
            has_damage: false,
            colliders: Vec::new(),
            failure: None,
        }
    }

    fn empty(request: &MeshRequest) -> Self {
        Self::new(ChunkMeshes { layers: request.layers, ..Default::default() })
    }

    pub fn surfaces(&self) -> usize {
        self.summaries.iter().map(|summary| summary.surfaces).sum()
    }

    pub fn bytes(&self) -> usize {
        self.summaries.iter().map(|summary| summary.bytes).sum()
    }
}

/// Meshes chunks that are shown in the same frame.
pub struct MeshJob<M> {
    requests: Vec<MeshRequest>,
    /// One for each request. The worker drops them, and with them any cells that nothing else holds.
    inputs: Vec<MeshInput>,
    results: Vec<MeshResult<M>>,
    style: Style,
    world: CellBox,
    /// When the work was first wanted.
    pub since: Duration,
}

impl<M: Staged> MeshJob<M> {
    pub fn new(
        requests: Vec<MeshRequest>,
        inputs: Vec<MeshInput>,
        map: &Map,
        since: Duration,
    ) -> Self {
        let results = Vec::with_capacity(requests.len());
        Self { requests, inputs, results, style: map.style(), world: map.bounds(), since }
    }

    /// Returns each request with its result.
    pub fn into_results(self) -> impl Iterator<Item = (MeshRequest, MeshResult<M>)> {
        let mut results = self.results.into_iter();
        self.requests.into_iter().map(move |request| {
            let result = results.next().unwrap_or_else(|| MeshResult::empty(&request));
            (request, result)
        })
    }

    fn build(&self, request: &MeshRequest, input: &MeshInput) -> MeshResult<M> {
        let options = MeshOptions {
            style: self.style,
            layers: request.layers,
            world: self.world,
            extras: input.extras,
        };
        WorkerScratch::with(|scratch| MeshResult {
            has_damage: input.cells.center().cells().damaged().next().is_some(),
            colliders: scratch.colliders(&input.cells, self.style, input.colliders),
            ..MeshResult::new(scratch.mesh(&input.cells, options, input.light.as_ref()))
        })
    }
}

impl<M: Staged> Job for MeshJob<M> {
    fn step(&mut self) -> Step {
        for (request, input) in self.requests.iter().zip(std::mem::take(&mut self.inputs)) {
            let result = if request.token.is_cancelled() {
                MeshResult::empty(request)
            } else {
                // One chunk's panic must not blank the others.
                catch_panic(|| self.build(request, &input)).unwrap_or_else(|message| {
                    let failure =
                        Some(format!("meshing chunk {} panicked: {message}", request.chunk));
                    MeshResult { failure, ..MeshResult::empty(request) }
                })
            };
            self.results.push(result);
        }
        Step::Done
    }

    fn result_bytes(&self) -> usize {
        self.results.iter().map(MeshResult::bytes).sum()
    }
}
