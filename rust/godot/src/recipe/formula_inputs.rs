//! A formula's `inputs` property, and the plain copies of what is in it.

use std::collections::BTreeMap;

use godot::classes::image::Format;
use godot::classes::{Curve, FastNoiseLite};
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_formula::{CurvePoint, Input, Raster};
use rustc_hash::FxHashMap;

use super::images::{self, CachedImage};
use super::listener::Listener;
use super::mirror::Mirror;
use super::noise;
use crate::api_error::{ApiError, ApiResult};
use crate::property::{derived_property, note_shared_read};

type Inputs = BTreeMap<String, Input>;

pub struct FormulaInputs {
    dictionary: VarDictionary,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The inputs from a world's file, until a script first asks for them as resources.
    stored: Option<Inputs>,
    /// Hears the noises and curves.
    listener: Listener,
    images: FxHashMap<InstanceId, CachedImage<Raster>>,
}

derived_property!(FormulaInputs as VarDictionary);

impl FormulaInputs {
    fn new(dictionary: VarDictionary) -> Self {
        // A script may add to the dictionary that it gets back, even if it gave a constant.
        let dictionary =
            if dictionary.is_read_only() { dictionary.duplicate_shallow() } else { dictionary };
        Self { dictionary, state: Mutex::default() }
    }

    fn get(&self) -> VarDictionary {
        note_shared_read();
        let mut dictionary = self.dictionary.clone();
        for (name, input) in self.state.lock().stored.take().unwrap_or_default() {
            dictionary.set(&name.to_variant(), &to_variant(&input));
        }
        dictionary
    }

    /// Hashes the names, the numbers and the identities of the resources.
    pub fn fingerprint(&self) -> u32 {
        self.dictionary.hash_u32()
    }
}

impl Mirror<Inputs> for FormulaInputs {
    fn from_plain(inputs: &Inputs) -> Self {
        let state = State { stored: Some(inputs.clone()), ..State::default() };
        Self { dictionary: VarDictionary::new(), state: state.into() }
    }

    fn to_plain(&self) -> ApiResult<Inputs> {
        let mut state = self.state.lock();
        if let Some(stored) = &state.stored {
            return Ok(stored.clone());
        }
        let resources =
            self.dictionary.iter_shared().filter_map(|(_, it)| it.try_to::<Gd<Resource>>().ok());
        let resources = Vec::from_iter(resources.map(|it| it.instance_id()));
        state.images.retain(|id, _| resources.contains(id));
        state.listener.listen(resources);
        let entry = |(key, value): (Variant, Variant)| {
            if ![VariantType::STRING, VariantType::STRING_NAME].contains(&key.get_type()) {
                return Err(ApiError::invalid(format_args!(
                    "inputs has the key {key}, and its keys must be names"
                )));
            }
            Ok((key.to_string(), state.read(&format!("the input \"{key}\""), &value)?))
        };
        self.dictionary.iter_shared().map(entry).collect()
    }
}

impl State {
    /// Copies one input. `name` is its name in an error.
    fn read(&mut self, name: &str, value: &Variant) -> ApiResult<Input> {
        let wrong = |kind: String| {
            ApiError::invalid(format_args!(
                "{name} is {kind}, and must be a number, a FastNoiseLite, a Curve or an Image"
            ))
        };
        if let VariantType::FLOAT | VariantType::INT | VariantType::BOOL = value.get_type() {
            let number = value.try_to_relaxed::<f64>().ok().filter(|it| it.is_finite());
            return number.map(Input::Number).ok_or_else(|| wrong(value.to_string()));
        }
        let Ok(resource) = value.try_to::<Gd<Resource>>() else {
            let kind = godot::global::type_string(value.get_type().ord().into());
            return Err(wrong(if value.booleanize() {
                format!("of type {kind}")
            } else {
                "empty".into()
            }));
        };
        match_class! { resource,
            it @ FastNoiseLite => noise::read(name, &it).map(Input::Noise),
            it @ Curve => Ok(Input::Curve(points_of(&it))),
            other => match other.is_class("Image") || other.is_class("Texture2D") {
                true => self.images.entry(other.instance_id()).or_default().get(name, &other, |image| {
                    let values = images::pixels(name, image, Format::RF)?.to_float32_array();
                    Ok(Raster::from_values(image.get_width() as usize, values.as_slice()))
                }).map(Input::Image),
                false => Err(wrong(format!("of class {}", other.get_class()))),
            },
        }
    }
}

fn points_of(curve: &Gd<Curve>) -> Vec<CurvePoint> {
    let point = |index| {
        let Vector2 { x, y } = curve.get_point_position(index);
        // A step between two linear points has infinite tangents, which sampling never uses.
        let finite = |tangent: f32| if tangent.is_finite() { tangent } else { 0.0 };
        CurvePoint {
            x,
            y,
            left_tangent: finite(curve.get_point_left_tangent(index)),
            right_tangent: finite(curve.get_point_right_tangent(index)),
        }
    };
    (0..curve.get_point_count()).map(point).collect()
}

/// Builds a curve from points that came from a world's file.
fn curve_through(points: &[CurvePoint]) -> Gd<Curve> {
    let mut curve = Curve::new_gd();
    let positions = points.iter().map(|it| Vector2::new(it.x, it.y));
    let low = positions.clone().fold(Vector2::ZERO, Vector2::coord_min);
    let high = positions.clone().fold(Vector2::ONE, Vector2::coord_max);
    curve.set_min_domain(low.x);
    curve.set_max_domain(high.x);
    curve.set_min_value(low.y);
    curve.set_max_value(high.y);
    // Adding points would reorder two at one offset, and setting them as they are stored does not.
    let fields = points.iter().zip(positions).flat_map(|(it, position)| {
        let free = 0.to_variant();
        [
            position.to_variant(),
            it.left_tangent.to_variant(),
            it.right_tangent.to_variant(),
            free.clone(),
            free,
        ]
    });
    curve.set("_data", &VarArray::from_iter(fields).to_variant());
    curve
}

fn to_variant(input: &Input) -> Variant {
    match input {
        Input::Number(number) => number.to_variant(),
        Input::Noise(settings) => noise::resource(settings).to_variant(),
        Input::Curve(points) => curve_through(points).to_variant(),
        Input::Image(raster) => images::to_image(raster).to_variant(),
    }
}
