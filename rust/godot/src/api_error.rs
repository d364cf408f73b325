//! Argument checks that name what is wrong, and the logging of their errors.

use std::fmt::{Display, LowerExp};
use std::ops::RangeInclusive;

use glam::{DVec3, IVec3};
use godot::global::Error;
use godot::init::is_editor_hint;
use godot::prelude::*;
use quarry_storage::{StorageError, StorageErrorKind};
use quarry_voxel::{Catalog, CellBox, HORIZONTAL_LIMIT, Orientation, TypeId, VERTICAL_LIMIT};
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
    /// Returns the error for a value that is invalid or past a limit.
    pub fn invalid(message: impl Display) -> Self {
        Self { code: Error::ERR_INVALID_PARAMETER, message: message.to_string() }
    }

    /// Returns the error for an argument that covers too many cells.
    pub fn too_large(name: &str, error: TooLarge) -> Self {
        Self::invalid(format_args!("{name} is too large: {error}"))
    }

    /// Logs the error for a method or property, such as `VoxelWorld.carve_box`, and returns its
    /// code.
    pub fn report(&self, member: &str) -> Error {
        godot_error!("{member}: {}.", self.message);
        self.code
    }
}

impl From<StorageError> for ApiError {
    fn from(StorageError { kind, message }: StorageError) -> Self {
        let code = match kind {
            StorageErrorKind::Missing => Error::ERR_FILE_NOT_FOUND,
            StorageErrorKind::Unrecognized => Error::ERR_FILE_UNRECOGNIZED,
            StorageErrorKind::Damaged => Error::ERR_FILE_CORRUPT,
            StorageErrorKind::InUse => Error::ERR_FILE_ALREADY_IN_USE,
            StorageErrorKind::Unreadable => Error::ERR_FILE_CANT_OPEN,
            StorageErrorKind::Unwritable => Error::ERR_FILE_CANT_WRITE,
            StorageErrorKind::Unconfigured => Error::ERR_UNCONFIGURED,
            StorageErrorKind::Script => Error::ERR_SCRIPT_FAILED,
            StorageErrorKind::Closed => Error::ERR_UNAVAILABLE,
        };
        Self { code, message }
    }
}

/// Adds a full stop to a message, and capitalises it unless it starts with a property's name.
pub fn sentence(message: &str) -> String {
    let is_name = message.split(' ').next().is_some_and(|word| word.contains('_'));
    match message.split_at_checked(1).filter(|_| !is_name) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => format!("{message}."),
    }
}

/// Formats messages as a node's configuration warnings.
pub fn node_warnings(messages: impl IntoIterator<Item = String>) -> PackedStringArray {
    messages.into_iter().map(|message| GString::from(&sentence(&message))).collect()
}

/// Runs the body of a method. If it fails, logs the error and returns `None`.
pub fn attempt<T>(member: &str, body: impl FnOnce() -> ApiResult<T>) -> Option<T> {
    body().map_err(|error| error.report(member)).ok()
}

/// A persistent error, which is logged when it begins and not on every frame.
#[derive(Default)]
pub struct LogOnce(Option<ApiError>);

impl LogOnce {
    pub fn has_error(&self) -> bool {
        self.0.is_some()
    }

    pub fn current(&self) -> Option<&ApiError> {
        self.0.as_ref()
    }

    /// Sets or clears the current error, and logs it if it is new.
    pub fn update(&mut self, class: &str, error: Option<ApiError>) {
        if error != self.0 {
            // The editor shows a node warning instead, since a recipe is often unfinished there.
            error.as_ref().filter(|_| !is_editor_hint()).map(|error| error.report(class));
            self.0 = error;
        }
    }
}

/// Returns a number for a message, with an exponent if it would otherwise run to many digits.
pub fn number(value: impl Display + LowerExp) -> String {
    Some(value.to_string()).filter(|it| it.len() <= 24).unwrap_or_else(|| format!("{value:e}"))
}

/// Checks that a value is in a range.
pub fn within<T: PartialOrd + Display + LowerExp>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> ApiResult<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    let [value, low, high] = [value, low, high].map(number);
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be from {low} to {high}")))
}

/// Checks that a number is finite and not negative.
pub fn length(name: &str, value: f64) -> ApiResult<f64> {
    if value.is_finite() && value >= 0.0 {
        return Ok(value);
    }
    let value = number(value);
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be finite and not negative")))
}

/// Checks that a vector is finite.
pub fn point(name: &str, value: Vector3) -> ApiResult<DVec3> {
    if value.is_finite() {
        return Ok(value.to_plain());
    }
    Err(ApiError::invalid(format_args!("{name} is {value}, and must be finite")))
}

/// Checks an argument called `box`, and returns its minimum corner and its size.
pub fn cuboid(value: Aabb) -> ApiResult<(DVec3, DVec3)> {
    let low = point("box.position", value.position)?;
    let size = point("box.size", value.size)?;
    if size.min_element() >= 0.0 {
        return Ok((low, size));
    }
    Err(ApiError::invalid(format_args!("box.size is {}, and must not be negative", value.size)))
}

/// Checks the size of a box of cells against a limit, and returns that size and the number of
/// cells.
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

/// Returns the option that an enum's number stands for.
pub fn choice<T: Copy, const N: usize>(name: &str, value: i64, options: [T; N]) -> ApiResult<T> {
    Ok(options[within(name, value, 0..=N as i64 - 1)? as usize])
}

/// Checks that an id is air or a type of the catalog.
pub fn known_type(name: &str, id: i64, catalog: &Catalog) -> ApiResult<TypeId> {
    catalog.check(id).ok_or_else(|| {
        let last = catalog.types().len();
        ApiError::invalid(format_args!("{name} is {id}, and the catalog's types are 0 to {last}"))
    })
}

/// Checks that an array has `count` entries, and that each is a known type.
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

/// Checks that a number is the index of an orientation.
pub fn orientation(name: &str, index: i64) -> ApiResult<Orientation> {
    let index = within(name, index, 0..=Orientation::COUNT as i64 - 1)?;
    Ok(Orientation::new(index as u8).unwrap_or_default())
}

/// Checks that an array has `count` entries, and that each is an orientation.
pub fn orientations(indices: &PackedByteArray, count: usize) -> ApiResult<Vec<u8>> {
    one_each("orientations", indices.len(), count)?;
    let largest = indices.as_slice().iter().copied().fold(0, u8::max);
    orientation("an entry of orientations", largest.into()).map(|_| indices.to_vec())
}

/// Fails unless an array has one entry for each cell.
pub fn one_each(name: &str, entries: usize, cells: usize) -> ApiResult<()> {
    if entries == cells {
        return Ok(());
    }
    Err(ApiError::invalid(format_args!("{name} has {entries} entries, for {cells} cells")))
}

/// Checks that a number is 0 or the id of a liquid type.
pub fn liquid_type(name: &str, id: i64, catalog: &Catalog) -> ApiResult<TypeId> {
    let type_id = known_type(name, id, catalog)?;
    match catalog.get(type_id).filter(|_| !catalog.is_liquid(type_id)) {
        Some(info) => Err(ApiError::invalid(format_args!(
            "{name} is \"{}\", whose kind is not KIND_LIQUID",
            info.name
        ))),
        None => Ok(type_id),
    }
}
