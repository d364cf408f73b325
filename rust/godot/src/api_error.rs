//! Bad input: checks that name its cause, and the one error that it logs.

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::{DVec3, IVec3};
use godot::global::Error;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_voxel::{Catalog, CellBox, HORIZONTAL_LIMIT, TypeId, VERTICAL_LIMIT};
use quarry_world::TooLarge;

use crate::convert::ToPlain;

/// Why a call did nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiError {
    pub code: Error,
    pub message: String,
}

pub type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    /// A value that makes no sense, or is past a limit.
    pub fn invalid(message: impl Display) -> Self {
        Self { code: Error::ERR_INVALID_PARAMETER, message: message.to_string() }
    }

    /// An argument that covers too many cells.
    pub fn too_large(name: &str, error: TooLarge) -> Self {
        Self::invalid(format_args!("{name} is too large: {error}"))
    }

    /// Logs it for a method or property, such as `VoxelWorld.carve_box`, and returns its code.
    pub fn report(&self, member: &str) -> Error {
        godot_error!("{member}: {}.", self.message);
        self.code
    }
}

/// A message with a full stop, and with a capital unless it starts with a property's name.
pub fn sentence(message: &str) -> String {
    let is_name = message.split(' ').next().is_some_and(|word| word.contains('_'));
    match message.split_at_checked(1).filter(|_| !is_name) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => format!("{message}."),
    }
}

/// Messages, as the editor shows them beside a node.
pub fn node_warnings(messages: impl IntoIterator<Item = String>) -> PackedStringArray {
    messages.into_iter().map(|message| GString::from(&sentence(&message))).collect()
}

/// Runs the body of a method. If that fails, the problem is logged and there is no result.
pub fn attempt<T>(member: &str, body: impl FnOnce() -> ApiResult<T>) -> Option<T> {
    body().map_err(|problem| problem.report(member)).ok()
}

/// A problem that lasts, and is logged when it begins and not on every frame.
#[derive(Default)]
pub struct LogOnce(Option<ApiError>);

impl LogOnce {
    pub fn is_made(&self) -> bool {
        self.0.is_some()
    }

    pub fn problem(&self) -> Option<&ApiError> {
        self.0.as_ref()
    }

    pub fn update(&mut self, class: &str, problem: Option<ApiError>) {
        if problem != self.0 {
            // The editor has a node warning for it, and a recipe is often half made there.
            problem.as_ref().filter(|_| !is_editor_hint()).map(|problem| problem.report(class));
            self.0 = problem;
        }
    }
}

pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> ApiResult<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be from {low} to {high}")))
}

/// A finite number that is not negative.
pub fn length(name: &str, value: f64) -> ApiResult<f64> {
    if value.is_finite() && value >= 0.0 {
        return Ok(value);
    }
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be finite and not negative")))
}

pub fn point(name: &str, value: Vector3) -> ApiResult<DVec3> {
    if value.is_finite() {
        return Ok(value.to_plain());
    }
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be finite")))
}

/// The low corner and the size of an argument called `box`.
pub fn cuboid(value: Aabb) -> ApiResult<(DVec3, DVec3)> {
    let (low, size) = (point("box.position", value.position)?, point("box.size", value.size)?);
    if size.min_element() >= 0.0 {
        return Ok((low, size));
    }
    Err(ApiError::invalid(format_args!("box.size is {}, and must not be negative", value.size)))
}

/// The size of a box of cells, and how many those are, up to a limit.
pub fn cell_count(size: Vector3i, limit: u64) -> ApiResult<(IVec3, usize)> {
    let sides = size.to_plain();
    if sides.min_element() < 0 {
        return Err(ApiError::invalid(format_args!("size is {size}, and must not be negative")));
    }
    let cells = sides.as_u64vec3().to_array().into_iter().fold(1, u64::saturating_mul);
    TooLarge::check(cells, limit).map_err(|error| ApiError::too_large("size", error))?;
    Ok((sides, cells as usize))
}

/// Fails if no world could have any of these cells.
pub fn within_limits(name: &str, cells: CellBox) -> ApiResult<()> {
    if cells.intersection(CellBox::world(-VERTICAL_LIMIT, VERTICAL_LIMIT)).is_empty() {
        return Err(ApiError::invalid(format_args!(
            "{name} is past the limit of {HORIZONTAL_LIMIT} cells from the origin in x and z, \
             or {VERTICAL_LIMIT} in y"
        )));
    }
    Ok(())
}

/// The option that an enum's number stands for.
pub fn choice<T: Copy, const N: usize>(name: &str, value: i64, options: [T; N]) -> ApiResult<T> {
    Ok(options[within(name, value, 0..=N as i64 - 1)? as usize])
}

/// Air, or a type of the catalog.
pub fn known_type(name: &str, id: i64, catalog: &Catalog) -> ApiResult<TypeId> {
    catalog.check(id).ok_or_else(|| {
        let last = catalog.types().len();
        ApiError::invalid(format_args!("{name} is {id}, and the catalog's types are 0 to {last}"))
    })
}

/// An array with one known type for each of some cells.
pub fn known_types(
    types: &PackedInt32Array,
    count: usize,
    catalog: &Catalog,
) -> ApiResult<Vec<TypeId>> {
    one_each("types", types.len(), count)?;
    // As a `u32` a negative id is large too. One test of the largest lets both passes vectorise.
    let ids = types.as_slice();
    let largest = ids.iter().map(|&id| id as u32).fold(0, u32::max);
    if catalog.check(largest.into()).is_none() {
        ids.iter()
            .try_for_each(|&id| known_type("an entry of types", id.into(), catalog).map(drop))?;
    }
    Ok(ids.iter().map(|&id| id as TypeId).collect())
}

/// Fails unless an array has one entry for each cell.
pub fn one_each(name: &str, entries: usize, cells: usize) -> ApiResult<()> {
    if entries == cells {
        return Ok(());
    }
    Err(ApiError::invalid(format_args!("{name} has {entries} entries, for {cells} cells")))
}
