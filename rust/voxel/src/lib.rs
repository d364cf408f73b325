//! Cells, chunks and the geometry of the grid: the vocabulary that the other terrain crates share.
//!
//! This crate depends on no other of ours, and knows nothing of threads or of Godot.

mod bits;
mod blocks;
mod brush;
mod catalog;
mod cell;
mod chunk;
mod columns;
mod coords;
mod damage;
mod edit;
mod plane;
mod ray;
mod shape;
pub mod simd;
mod style;
mod support;
mod swatch;

pub use bits::{Bits, join_boxes};
pub use blocks::{BlockTable, LodClass};
pub use brush::{Brush, Stroke};
pub use catalog::{BEDROCK, Catalog, CatalogError, Form, Kind, Transparency, TypeInfo};
pub use cell::{AIR, Cell, RAMP_REACH, SOLID, TypeId, density_at};
pub use chunk::{CellData, MAX_CELL_DATA_BYTES, MAX_CHUNK_DATA_BYTES, stored_size};
pub use chunk::{Channel, Chunk, ChunkBuilder, ChunkTriple, Editor, RowBlock, TypeEditor};
pub use columns::{ColumnBlock, ColumnSet};
pub use coords::{
    CHUNK, CellBox, HORIZONTAL_LIMIT, ROWS, SIDE, VERTICAL_LIMIT, cell_at, cell_in_chunk, chunk_of,
    index_in_chunk, place_in_chunk, row_index,
};
pub use damage::{Damage, MAX_TOUGHNESS, Wear};
pub use edit::{
    CellArray, CellSet, Change, ChunkAccess, ChunkChange, Edit, EditContext, EditScratch,
    MAX_BULK_CELLS, index_in,
};
pub use ray::{Hit, MAX_RAY_LENGTH, Ray, Step};
pub use shape::Shape;
pub use style::Style;
pub use support::{Fetch, MAX_PIECE_CHUNKS, MAX_SPAN, Solver};
pub use swatch::Swatch;
