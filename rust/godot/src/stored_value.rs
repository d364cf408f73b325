//! Turning a game's values into the bytes that a world stores, and back. No Object passes either way.

use glam::IVec3;
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use quarry_voxel::{CellData, MAX_CELL_DATA_BYTES};

use crate::api_error::{ApiError, ApiResult};
use crate::convert::ToEngine;

/// How deeply arrays and dictionaries may be nested. One that contains itself has no end.
const MAX_DEPTH: usize = 100;

/// Encodes a value that takes at most `limit` bytes, or returns `None` for null.
pub fn encode(value: &Variant, limit: usize) -> ApiResult<Option<PackedByteArray>> {
    Inspection { limit, bytes: 0 }.visit(value, 0)?;
    Ok((!value.is_nil()).then(|| var_to_bytes(value)))
}

/// Decodes a value. The engine refuses bytes that describe an Object.
pub fn decode(bytes: &[u8]) -> Variant {
    bytes_to_var(&bytes.into())
}

/// Returns whether some bytes are of a value that [`encode`] allows. A client may send any.
pub fn is_valid(bytes: &[u8]) -> bool {
    encode(&decode(bytes), MAX_CELL_DATA_BYTES).is_ok_and(|it| it.is_some())
}

/// Decodes the data of some cells into a dictionary by cell.
pub fn decode_cells(data: &[(IVec3, CellData)]) -> VarDictionary {
    let mut values = VarDictionary::new();
    data.iter().for_each(|(cell, bytes)| values.set(cell.to_engine(), &decode(bytes)));
    values
}

/// Returns a lower bound on the bytes of a string or a packed array, without copying it. It is 0 for any other value.
fn least_payload(value: &Variant) -> usize {
    let count = |method: &str| value.call(method, &[]).to::<i64>() as usize;
    match value.get_type() {
        VariantType::STRING => count("length"),
        VariantType::PACKED_BYTE_ARRAY => count("size"),
        // The packed arrays are the last types.
        other if other.ord() > VariantType::PACKED_BYTE_ARRAY.ord() => 4 * count("size"),
        _ => 0,
    }
}

/// A walk through a value before it is encoded. Shared arrays can make a small value encode to any size.
struct Inspection {
    limit: usize,
    /// A lower bound on the encoded size of what has been visited.
    bytes: usize,
}

impl Inspection {
    fn visit(&mut self, value: &Variant, depth: usize) -> ApiResult<()> {
        let refused = |what: &str| Err(ApiError::invalid(format_args!("value {what}")));
        if depth > MAX_DEPTH {
            return refused(&format!("contains itself, or is nested over {MAX_DEPTH} deep"));
        }
        self.bytes += 4;
        if self.bytes + least_payload(value) > self.limit {
            return refused(&format!("is too large: the limit is {} bytes", self.limit));
        }
        match value.get_type() {
            _ if value.is_nil() => Ok(()),
            VariantType::OBJECT => {
                refused("holds an Object. Store its path or its properties instead")
            }
            VariantType::CALLABLE | VariantType::SIGNAL => {
                refused("holds a Callable or a Signal, which refers to an Object")
            }
            VariantType::ARRAY => {
                value.to::<AnyArray>().iter_shared().try_for_each(|it| self.visit(&it, depth + 1))
            }
            VariantType::DICTIONARY => {
                let entries = value.to::<AnyDictionary>();
                let mut parts = entries.iter_shared().flat_map(|(key, value)| [key, value]);
                parts.try_for_each(|it| self.visit(&it, depth + 1))
            }
            VariantType::BOOL | VariantType::INT | VariantType::FLOAT => Ok(()),
            _ => {
                self.bytes += var_to_bytes(value).len().saturating_sub(4);
                Ok(())
            }
        }
    }
}
