//! `FlockSettings`: the rules of a flock, as a resource.

use godot::prelude::*;
use quarry_flock::Settings;

use crate::api_error::{ApiError, attempt};

/// The volume and the rules of a [BoidFlock], in metres and seconds of its own space.
///
/// Lengths go up to 1,000,000, and speeds and weights up to 10,000. A bad value logs one error, and
/// leaves the old one.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct FlockSettings {
    /// The box that the birds stay in, centred on the flock's node.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    size: Vector3,
    /// A bird's neighbours are all within this distance. The time of a step grows with their
    /// number.
    #[export_group(name = "Neighbors")]
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    perception_radius: f32,
    /// How hard a bird steers away from neighbours within half of [member perception_radius].
    #[export(range = (0.0, 50.0, 0.01, or_greater))]
    #[var(set)]
    separation_weight: f32,
    /// How hard a bird matches its neighbours' mean velocity.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    alignment_weight: f32,
    /// How hard a bird steers towards its neighbours' mean position.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    cohesion_weight: f32,
    /// How hard a bird flees a predator that is right beside it.
    #[export_group(name = "Predator", prefix = "predator_")]
    #[export(range = (0.0, 200.0, 0.01, or_greater))]
    #[var(set)]
    predator_weight: f32,
    /// The distance from a predator at which a bird no longer flees.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    predator_radius: f32,
    /// A bird's lowest speed. It counts as no more than [member max_speed].
    #[export_group(name = "Limits")]
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    min_speed: f32,
    /// A bird's highest speed.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    max_speed: f32,
    /// The limit on each rule's acceleration, and on their sum.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s\u{b2}"))]
    #[var(set)]
    max_acceleration: f32,
    base: Base<Resource>,
}

/// Implements the resource's defaults and setters from [`Settings`], which has the same fields.
macro_rules! mirror {
    ($($field:ident: $setter:ident),*) => {
        #[godot_api]
        impl IResource for FlockSettings {
            fn init(base: Base<Resource>) -> Self {
                let Settings { size, $($field),* } = Settings::default();
                Self { size: Vector3::from_array(size.into()), $($field,)* base }
            }
        }

        #[godot_api]
        impl FlockSettings {
            #[func]
            fn set_size(&mut self, metres: Vector3) {
                self.change(|settings| settings.size = metres.to_array().into());
            }

            $(
                #[func]
                fn $setter(&mut self, value: f32) {
                    self.change(|settings| settings.$field = value);
                }
            )*

            pub fn plain(&self) -> Settings {
                Settings { size: self.size.to_array().into(), $($field: self.$field),* }
            }

            fn change(&mut self, set: impl FnOnce(&mut Settings)) {
                let mut new = self.plain();
                set(&mut new);
                if attempt("FlockSettings", || new.check().map_err(ApiError::invalid)).is_some() {
                    self.size = Vector3::from_array(new.size.into());
                    $(self.$field = new.$field;)*
                }
            }
        }
    };
}

mirror!(
    perception_radius: set_perception_radius,
    separation_weight: set_separation_weight,
    alignment_weight: set_alignment_weight,
    cohesion_weight: set_cohesion_weight,
    predator_weight: set_predator_weight,
    predator_radius: set_predator_radius,
    min_speed: set_min_speed,
    max_speed: set_max_speed,
    max_acceleration: set_max_acceleration
);
