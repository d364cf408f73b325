//! What is found in a model's cells, and kept right page by page as they change.

mod boxes;
mod lamps;

pub use boxes::Boxes;
pub(crate) use boxes::join;
pub use lamps::{Lamp, Lamps};

/// The runs of set bits in a row: the first of each, and one past its last.
fn runs(mut row: u32) -> impl Iterator<Item = (i32, i32)> {
    std::iter::from_fn(move || {
        let start = (row != 0).then(|| row.trailing_zeros())?;
        let end = start + (row >> start).trailing_ones();
        row &= u32::MAX.unbounded_shl(end);
        Some((start as i32, end as i32))
    })
}
