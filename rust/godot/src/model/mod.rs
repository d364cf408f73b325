//! `VoxelModel`: its properties and methods.

mod file;
mod mesh;
mod table;
mod types;

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use godot::register::property::Var;
use quarry_model::{Boxes, Cells, Emitters, Entry, Kind, Model, ModelError, Palette};
use quarry_voxel::CellBox;
use quarry_voxel::MAX_BULK_CELLS;
use quarry_world::TooLarge;

use crate::api_error::{self, ApiError, ApiResult, attempt};
use crate::convert::{ToEngine, ToPlain};
use crate::property;
pub use file::read_vox;
pub use mesh::{greedy_mesh, pivot, surface_arrays};
use table::TypeTable;

/// Cells that each have an index into a palette of 255 entries. A [VoxelVolume] draws them, and
/// [method VoxelWorld.paste_model] builds them into a world.
///
/// A [code].vox[/code] file in the project is imported as one of these. Memory follows the cells
/// that are there, and not the size.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct VoxelModel {
    /// The cells and the palette, as a resource file holds them.
    #[var(get = _get_data, set = _set_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,
    /// The number of frames of animation. There is at least one.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    frame_count: PhantomVar<i64>,
    /// The frame that is drawn, read, set and pasted, from 0.
    #[export(range = (0.0, 255.0, or_greater))]
    #[var(set)]
    frame: i64,
    /// Maps a palette index to the name of the type that a world gets for it. Glass that is not
    /// listed becomes `glass`. Any other entry becomes the nearest of the built-in coloured blocks,
    /// such as `color_ff9900`.
    #[export]
    #[var(set)]
    types: TypeTable,

    model: Model,
    /// Counts the changes to the model.
    revision: u64,
    pub derived: DerivedData,
    base: Base<Resource>,
}

/// The data last derived from a model's cells, which all its volumes share.
#[derive(Clone, Default)]
pub struct DerivedData {
    pub solid: Boxes,
    pub opaque: Boxes,
    pub emitters: Emitters,
}

#[godot_api]
impl VoxelModel {
    /// An entry that scatters light.
    #[constant]
    const KIND_DIFFUSE: i64 = Kind::Diffuse as i64;
    /// An entry that mirrors light.
    #[constant]
    const KIND_METAL: i64 = Kind::Metal as i64;
    /// An entry that tints what is behind it, and casts no shadow.
    #[constant]
    const KIND_GLASS: i64 = Kind::Glass as i64;
    /// An entry that glows.
    #[constant]
    const KIND_EMISSIVE: i64 = Kind::Emissive as i64;

    /// Reads a MagicaVoxel file, with its whole scene as one model. The file's (x, y, z) becomes
    /// (x, z, -y). A bad file gives null and one error.
    #[func]
    fn load_vox(path: GString) -> Option<Gd<Self>> {
        attempt("VoxelModel.load_vox", || file::load(&path))
    }

    /// Creates an empty model with MagicaVoxel's default palette. A side has up to 2,097,152 cells.
    #[func]
    fn create(size: Vector3i) -> Option<Gd<Self>> {
        attempt("VoxelModel.create", || {
            let (sides, _) = api_error::cell_count(size, u64::MAX)?;
            let too_large = |error| ApiError::invalid(format_args!("size is {size}, and {error}"));
            Ok(Self::from_model(Model::new(sides).map_err(too_large)?))
        })
    }

    /// Returns the number of cells along each side, from (0, 0, 0). A file's model is cropped to
    /// the cells of all its frames. Edits never change the size.
    #[func]
    fn get_size(&self) -> Vector3i {
        self.model.size().to_engine()
    }

    /// Returns each cell that is not empty. The limit is 2^24.
    #[func]
    fn get_used_cells(&self) -> Array<Vector3i> {
        let cells = attempt("VoxelModel.get_used_cells", || {
            let count = TooLarge::check(self.cells().count(), MAX_BULK_CELLS);
            count.map_err(|error| ApiError::too_large("the model", error))?;
            let mut cells = Array::new();
            self.cells().each(|cell, _| cells.push(cell.to_engine()));
            Ok(cells)
        });
        cells.unwrap_or_default()
    }

    /// Returns a cell's palette index, or 0 if it is empty or outside the model.
    #[func]
    fn get_voxel(&self, cell: Vector3i) -> i64 {
        self.cells().get(cell.to_plain()).into()
    }

    /// Gives a cell a palette index, or empties it with 0. Every volume that has this model shows
    /// the change.
    #[func]
    fn set_voxel(&mut self, cell: Vector3i, index: i64) -> Error {
        self.edit("set_voxel", |this| {
            let index = api_error::within("index", index, 0..=255)? as u8;
            if !this.cells().bounds().contains(cell.to_plain()) {
                let size = this.get_size();
                return Err(ApiError::invalid(format_args!(
                    "cell is {cell}, outside the size, {size}"
                )));
            }
            Ok(this.model.set(this.frame as usize, cell.to_plain(), index))
        })
    }

    /// Returns the colour of an entry from 1 to 255, in sRGB.
    #[func]
    fn get_color(&self, index: i64) -> Color {
        let entry = attempt("VoxelModel.get_color", || self.entry(index));
        entry.map_or(Color::BLACK, |entry| entry.color.to_engine())
    }

    /// Sets the colour of an entry, in sRGB, to 8 bits a channel and with no alpha.
    #[func]
    fn set_color(&mut self, index: i64, color: Color) -> Error {
        self.edit("set_color", |this| {
            let part = |part: f32| {
                ApiResult::Ok((api_error::length("color", part.into())? * 255.0).round() as u8)
            };
            let color = [part(color.r)?, part(color.g)?, part(color.b)?];
            Ok(this.replace_entry(index, Entry { color, ..this.entry(index)? }))
        })
    }

    /// Returns how an entry interacts with light: one of the `KIND_` constants.
    #[func]
    fn get_kind(&self, index: i64) -> i64 {
        attempt("VoxelModel.get_kind", || self.entry(index)).map_or(0, |entry| entry.kind as i64)
    }

    /// Sets how an entry interacts with light. `strength` is how metallic metal is, from 0 to 1, or
    /// how many times its colour an emissive entry glows, up to 64. One cell of glass lets through
    /// its colour to that power, from 0 to 1.
    #[func]
    fn set_kind(
        &mut self,
        index: i64,
        kind: i64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = 1.0)] roughness: f64,
    ) -> Error {
        self.edit("set_kind", |this| {
            let kind = api_error::choice("kind", kind, Kind::ALL)?;
            let strength =
                api_error::within("strength", strength as f32, 0.0..=kind.max_strength())?;
            let roughness = api_error::within("roughness", roughness as f32, 0.0..=1.0)?;
            Ok(this.replace_entry(index, Entry { kind, strength, roughness, ..this.entry(index)? }))
        })
    }

    #[func]
    fn get_frame_count(&self) -> i64 {
        self.model.frames().len() as i64
    }

    #[func]
    fn set_frame(&mut self, frame: i64) {
        self.edit("frame", |this| {
            let frame = api_error::within("frame", frame, 0..=this.get_frame_count() - 1)?;
            Ok(std::mem::replace(&mut this.frame, frame) != frame)
        });
    }

    #[func]
    pub fn set_types(&mut self, types: AnyDictionary) {
        TypeTable::var_pub_set(&mut self.types, types);
        self.notify_changed();
    }

    #[func]
    fn _get_data(&self) -> PackedByteArray {
        self.model.encode().into()
    }

    #[func]
    fn _set_data(&mut self, bytes: PackedByteArray) {
        self.edit("_data", |this| {
            let bad = |error| {
                ApiError::invalid(format_args!("the model cannot be loaded, since {error}"))
            };
            this.model = Model::decode(bytes.as_slice()).map_err(bad)?;
            this.frame = this.frame.min(this.get_frame_count() - 1);
            Ok(true)
        });
    }
}

impl VoxelModel {
    pub fn from_model(model: Model) -> Gd<Self> {
        let mut resource = Self::new_gd();
        resource.bind_mut().model = model;
        resource
    }

    /// Returns a copy-on-write duplicate of the model.
    pub fn fork(&self) -> Gd<Self> {
        let mut resource = Self::from_model(self.model.clone());
        let mut copy = resource.bind_mut();
        copy.frame = self.frame;
        copy.types = TypeTable(self.types.0.duplicate_shallow());
        copy.derived = self.derived.clone();
        drop(copy);
        resource
    }

    /// Returns the cells of the current frame.
    pub fn cells(&self) -> &Cells {
        &self.model.frames()[self.frame as usize]
    }

    pub fn palette(&self) -> &Palette {
        &self.model.palette
    }

    /// Empties the cells of a convex shape in every frame, and returns whether there were any. The
    /// caller must emit `changed`.
    pub fn carve(&mut self, bounds: CellBox, contains: impl Fn(IVec3) -> bool) -> bool {
        self.model.carve(bounds, contains)
    }

    pub fn notify_changed(&mut self) {
        self.revision += 1;
        property::note_shared_read();
        self.base_mut().emit_changed();
    }

    /// Runs an editing method's body, which returns whether it changed anything. Emits `changed` or
    /// reports the error.
    fn edit(&mut self, member: &str, body: impl FnOnce(&mut Self) -> ApiResult<bool>) -> Error {
        match body(self) {
            Ok(true) => self.notify_changed(),
            Ok(false) => {}
            Err(error) => return error.report(&format!("VoxelModel.{member}")),
        }
        Error::OK
    }

    fn entry(&self, index: i64) -> ApiResult<Entry> {
        Ok(self.palette().entries()[api_error::within("index", index, 1..=255)? as usize])
    }

    fn replace_entry(&mut self, index: i64, entry: Entry) -> bool {
        std::mem::replace(&mut self.model.palette.entries_mut()[index as usize], entry) != entry
    }
}

/// Returns the error for a model that exceeds the limit of a feature, such as "colliders".
pub fn limit_error(what: &str, error: ModelError) -> ApiError {
    ApiError::invalid(format_args!(
        "the model gets no {what}, since {error}. Split the model, or do without them"
    ))
}
