//! Importing `.vox` files, as models or as meshes.

use godot::classes::resource_saver::SaverFlags;
use godot::classes::{IEditorImportPlugin, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::api_error::{self, ApiError, ApiResult};
use crate::model::{VoxelModel, greedy_mesh, read_vox};
use crate::space::VOXEL_SIZES;
use crate::volume::VOXEL_SIZE;

#[derive(Clone, Copy, Default)]
pub enum ImportKind {
    #[default]
    Model,
    Mesh,
}

/// Internal to Quarry.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorImportPlugin)]
pub struct QuarryVoxImporter {
    kind: ImportKind,
}

impl QuarryVoxImporter {
    pub fn of(kind: ImportKind) -> Gd<Self> {
        Gd::from_object(Self { kind })
    }

    fn pick<T>(&self, for_model: T, for_mesh: T) -> T {
        if let ImportKind::Model = self.kind { for_model } else { for_mesh }
    }

    fn make(&self, path: &GString, options: &VarDictionary) -> ApiResult<Gd<Resource>> {
        let model = read_vox(path)?;
        if let ImportKind::Model = self.kind {
            let mut resource = VoxelModel::from_model(model);
            options
                .get_or_nil("types")
                .try_to()
                .into_iter()
                .for_each(|it| resource.bind_mut().set_types(it));
            return Ok(resource.upcast());
        }
        let mesh = || {
            let size = options.get_or_nil("voxel_size").try_to_relaxed().unwrap_or(VOXEL_SIZE);
            let frame = options.get_or_nil("frame").try_to_relaxed().unwrap_or(0);
            let frame = api_error::within("frame", frame, 0..=model.frames().len() as i64 - 1)?;
            let size = api_error::within("voxel_size", size, VOXEL_SIZES)?;
            greedy_mesh(&model.frames()[frame as usize], &model.palette, size)
        };
        let named =
            |it: ApiError| ApiError::invalid(format_args!("for \"{path}\", {}", it.message));
        mesh().map(Gd::upcast).map_err(named)
    }
}

#[godot_api]
impl IEditorImportPlugin for QuarryVoxImporter {
    fn get_importer_name(&self) -> GString {
        self.pick("quarry.model", "quarry.mesh").into()
    }

    fn get_visible_name(&self) -> GString {
        self.pick("VoxelModel", "Mesh (Quarry)").into()
    }

    fn get_recognized_extensions(&self) -> PackedStringArray {
        PackedStringArray::from(["vox".into()])
    }

    fn get_save_extension(&self) -> GString {
        self.pick("res", "mesh").into()
    }

    fn get_resource_type(&self) -> GString {
        self.pick("VoxelModel", "ArrayMesh").into()
    }

    /// Returns the importer's priority. Voxel Tools' importers have 1, so the model importer wins
    /// over them.
    fn get_priority(&self) -> f32 {
        self.pick(2.0, 0.5)
    }

    fn get_import_order(&self) -> i32 {
        0
    }

    fn get_preset_count(&self) -> i32 {
        1
    }

    fn get_preset_name(&self, _preset: i32) -> GString {
        "Default".into()
    }

    fn get_import_options(&self, _path: GString, _preset: i32) -> Array<AnyDictionary> {
        let types = vdict! { "name" => "types", "default_value" => &VarDictionary::new() };
        let frame = vdict! {
            "name" => "frame",
            "default_value" => 0,
            "property_hint" => PropertyHint::RANGE.ord(),
            "hint_string" => "0,255,1,or_greater",
        };
        let size = vdict! {
            "name" => "voxel_size",
            "default_value" => VOXEL_SIZE,
            "property_hint" => PropertyHint::RANGE.ord(),
            "hint_string" => "0.001,16,0.001,or_greater,exp,suffix:m",
        };
        self.pick(vec![types], vec![size, frame])
            .into_iter()
            .map(|it| it.upcast_any_dictionary())
            .collect()
    }

    fn get_option_visibility(
        &self,
        _path: GString,
        _name: StringName,
        _all: VarDictionary,
    ) -> bool {
        true
    }

    fn can_import_threaded(&self) -> bool {
        false
    }

    fn import(
        &mut self,
        source: GString,
        save_path: GString,
        options: VarDictionary,
        _variants: Array<GString>,
        _generated: Array<GString>,
    ) -> Error {
        let path = format!("{save_path}.{}", self.get_save_extension());
        let save = |resource: Gd<Resource>| {
            ResourceSaver::singleton()
                .save_ex(&resource)
                .path(&path)
                .flags(SaverFlags::COMPRESS)
                .done()
        };
        self.make(&source, &options).map_or_else(|error| error.report("VoxelModel"), save)
    }
}
