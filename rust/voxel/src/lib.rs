//! Cells, chunks and the geometry of the grid: the vocabulary that the other terrain crates share.
//!
//! This crate depends on no other of ours, and knows nothing of threads or of Godot.

mod bits;
mod block_models;
mod block_shapes;
mod blocks;
mod brush;
mod catalog;
mod cell;
mod chunk;
mod columns;
mod coords;
mod damage;
mod edit;
mod liquid;
mod orientation;
mod plane;
mod ray;
mod sculpt;
mod shape;
pub mod simd;
mod style;
mod support;
mod swatch;
mod volume;

pub use bits::{Bits, join_boxes};
pub use block_shapes::{
    BlockModel, BlockShape, Connections, Face, FaceVertex, MAX_SHAPE_BOXES, MAX_SHAPE_MATERIALS,
    MAX_SHAPE_TRIANGLES, MAX_SHAPE_UV, MeshShape, MeshTriangle, Outline, SHAPE_STEPS, ShapeError,
    Surface, TextureSlot, shape_boxes,
};
pub use blocks::{BlockTable, LodClass, Placed};
pub use brush::{Brush, Stroke};
pub use catalog::{BEDROCK, Catalog, CatalogError, Form, Kind, Transparency, TypeInfo};
pub use cell::{AIR, Cell, RAMP_REACH, SOLID, TypeId, density_at};
pub use chunk::{CellData, MAX_CELL_DATA_BYTES, MAX_CHUNK_DATA_BYTES, stored_size};
pub use chunk::{
    Channel, Chunk, ChunkBuilder, ChunkTriple, Editor, LiquidRow, RowBlock, TypeEditor,
};
pub use columns::{ColumnBlock, ColumnSet};
pub use coords::{
    CHUNK, CellBox, HORIZONTAL_LIMIT, ROWS, SIDE, VERTICAL_LIMIT, cell_at, cell_in_chunk, chunk_of,
    index_in_chunk, place_in_chunk, row_index,
};
pub use damage::{Damage, MAX_TOUGHNESS, Wear};
pub use edit::{
    CellArray, CellList, CellSet, CellState, Change, ChunkAccess, ChunkChange, Edit, EditContext,
    EditScratch, LiquidChange, LiquidWrite, MAX_BULK_CELLS, index_in,
};
pub use liquid::{FLOW_TICKS_PER_SECOND, Flow, FlowInfo, Liquid, MAX_FLOW_RANGE, OpenSides};
pub use orientation::{Orientation, SIDES, Symmetry, nearest_side};
pub use ray::{Hit, MAX_RAY_LENGTH, Ray, Step, line_crossing};
pub use sculpt::{Sculpt, SculptMode};
pub use shape::{Shape, ShapeKind};
pub use style::Style;
pub use support::{Fetch, MAX_PIECE_CHUNKS, MAX_SPAN, Solver};
pub use swatch::Swatch;
pub use volume::{Convex, DepthGrid, Volume, VolumeError};
