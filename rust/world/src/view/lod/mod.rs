//! Volumetric levels of detail: which octants are drawn, and the meshes of the coarse ones.
//!
//! The [`tree`] says which octants are wanted, [`coarse`] builds those above level 0, and the [`cut`] is the set
//! that is drawn. The [`layout`] changes that set only by swaps that cover the same chunks, so no frame has a gap.

mod coarse;
mod cut;
mod layout;
mod steps;
mod tree;

pub use coarse::CoarseOctants;
pub use cut::Cut;
pub use layout::Layout;
pub use steps::LodPlan;
pub use tree::LodTree;
