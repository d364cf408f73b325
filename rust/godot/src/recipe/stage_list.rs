//! An `Array[VoxelStage]` property that takes untyped arrays too, as the engine's own classes do.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::VoxelStage;
use crate::problem::{Problem, attempt};

type Stages = Array<Option<Gd<VoxelStage>>>;

#[derive(Default)]
pub struct StageList(pub Stages);

impl GodotConvert for StageList {
    type Via = Stages;

    fn godot_shape() -> GodotShape {
        Stages::godot_shape()
    }
}

impl Var for StageList {
    type PubType = AnyArray;

    fn var_get(field: &Self) -> Stages {
        field.0.clone()
    }

    fn var_set(field: &mut Self, stages: Stages) {
        field.0 = stages;
    }

    fn var_pub_get(field: &Self) -> AnyArray {
        field.0.clone().upcast_any_array()
    }

    fn var_pub_set(field: &mut Self, items: AnyArray) {
        let stage = |item: Variant| {
            let wrong =
                |_| Problem::invalid(format_args!("stages has {item}, which is not a stage"));
            item.try_to::<Option<Gd<VoxelStage>>>().map_err(wrong)
        };
        // A typed array is shared with the caller, as a script's would be.
        let shared = items.to_variant().try_to().ok();
        let copied = || attempt("VoxelRecipe", || items.iter_shared().map(stage).collect());
        if let Some(stages) = shared.or_else(copied) {
            field.0 = stages;
        }
    }
}

impl Export for StageList {}
