//! Noticing that a script stage's exported variables have changed, at a cost that does not grow with them.
//!
//! A script can change a variable with no signal, so each edit compares a hash of them all. A small
//! value is hashed every time. A large one is hashed again only when its *identity* changes:
//!
//! - A string or packed array is copy-on-write. While this module holds a copy, any write moves its buffer.
//! - An array or dictionary can be written in place, so once a frame it is hashed in any case.

use godot::global::is_same;
use godot::prelude::*;

use super::{Fingerprint, mix};

/// A value with more elements than this, at any depth, is large.
const SMALL: usize = 64;

/// Hashes one stage's exported variables.
#[derive(Default)]
pub struct ExportHasher {
    /// The cached hashes of each variable that is large, by the variable's index.
    large: Vec<Option<LargeValue>>,
}

struct LargeValue {
    identity: Identity,
    /// The hash when the value first had this identity.
    first_hash: u32,
    latest_hash: u32,
}

/// Distinguishes a value from another of its type without reading its elements.
enum Identity {
    /// `_copy` shares the buffer, so that the script's next write moves it.
    Buffer {
        address: usize,
        length: usize,
        _copy: Variant,
    },
    Container {
        value: Variant,
        length: usize,
    },
}

impl ExportHasher {
    /// Returns the fingerprint of the variables' values, in order.
    pub fn fingerprint(&mut self, values: &[Variant]) -> Fingerprint {
        self.large.resize_with(values.len(), || None);
        let mut fingerprint = Fingerprint::default();
        for (value, large) in values.iter().zip(&mut self.large) {
            let identity = Identity::of(value);
            let replaced = large
                .take_if(|large| !identity.as_ref().is_some_and(|it| it.matches(&large.identity)));
            if let Some(identity) = identity.filter(|_| large.is_none() && is_large(value, &mut 0))
            {
                let hash = value.hash_u32();
                // An equal copy is no change.
                let equal = replaced.filter(|old| old.latest_hash == hash);
                let first_hash = equal.map_or(hash, |old| old.first_hash);
                *large = Some(LargeValue { identity, first_hash, latest_hash: hash });
            }
            let first_hash = large.as_ref().map_or_else(|| value.hash_u32(), |it| it.first_hash);
            let latest_hash = large.as_ref().map_or(first_hash, |it| it.latest_hash);
            fingerprint.immediate = mix(fingerprint.immediate, first_hash.into());
            fingerprint.delayed = mix(fingerprint.delayed, latest_hash.into());
        }
        fingerprint
    }

    /// Hashes the large arrays and dictionaries again.
    pub fn rehash_containers(&mut self) {
        for large in self.large.iter_mut().flatten() {
            if let Identity::Container { value, .. } = &large.identity {
                large.latest_hash = value.hash_u32();
            }
        }
    }

    /// Returns whether a change to some variable could go unnoticed until [`Self::rehash_containers`].
    pub fn has_large_containers(&self) -> bool {
        self.large.iter().flatten().any(|it| matches!(it.identity, Identity::Container { .. }))
    }
}

impl Identity {
    /// Returns a value's identity, if its type has elements.
    fn of(value: &Variant) -> Option<Self> {
        fn buffer<T>(elements: &[T], copy: Variant) -> Identity {
            Identity::Buffer {
                address: elements.as_ptr().addr(),
                length: elements.len(),
                _copy: copy,
            }
        }
        fn packed<T: godot::meta::PackedElement>(value: &Variant) -> Identity {
            let copy = value.to::<PackedArray<T>>();
            buffer(copy.as_slice(), copy.to_variant())
        }
        let container = |length| Self::Container { value: value.clone(), length };
        Some(match value.get_type() {
            VariantType::ARRAY => container(value.to::<AnyArray>().len()),
            VariantType::DICTIONARY => container(value.to::<AnyDictionary>().len()),
            VariantType::STRING => buffer(value.to::<GString>().chars(), value.clone()),
            VariantType::PACKED_BYTE_ARRAY => packed::<u8>(value),
            VariantType::PACKED_INT32_ARRAY => packed::<i32>(value),
            VariantType::PACKED_INT64_ARRAY => packed::<i64>(value),
            VariantType::PACKED_FLOAT32_ARRAY => packed::<f32>(value),
            VariantType::PACKED_FLOAT64_ARRAY => packed::<f64>(value),
            VariantType::PACKED_STRING_ARRAY => packed::<GString>(value),
            VariantType::PACKED_VECTOR2_ARRAY => packed::<Vector2>(value),
            VariantType::PACKED_VECTOR3_ARRAY => packed::<Vector3>(value),
            VariantType::PACKED_VECTOR4_ARRAY => packed::<Vector4>(value),
            VariantType::PACKED_COLOR_ARRAY => packed::<Color>(value),
            _ => return None,
        })
    }

    fn length(&self) -> usize {
        let (Self::Buffer { length, .. } | Self::Container { length, .. }) = self;
        *length
    }

    fn matches(&self, other: &Self) -> bool {
        self.length() == other.length()
            && match (self, other) {
                (Self::Buffer { address, .. }, Self::Buffer { address: other, .. }) => {
                    address == other
                }
                (Self::Container { value, .. }, Self::Container { value: other, .. }) => {
                    is_same(value, other)
                }
                _ => false,
            }
    }
}

/// Adds a value's elements to `count`, and returns whether that has passed [`SMALL`]. It stops there, so
/// a container that holds itself ends too.
fn is_large(value: &Variant, count: &mut usize) -> bool {
    *count += Identity::of(value).map_or(0, |it| it.length());
    *count > SMALL
        || match value.get_type() {
            VariantType::ARRAY => {
                value.to::<AnyArray>().iter_shared().any(|it| is_large(&it, count))
            }
            VariantType::DICTIONARY => {
                value.to::<AnyDictionary>().iter_shared().any(|(_, it)| is_large(&it, count))
            }
            _ => false,
        }
}
