//! Keeping what a `VoxelVolume` draws and generates in step with its node and its model.

use glam::DAffine3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CollisionObject3D, TextureLayered};
use godot::prelude::*;
use quarry_model::{Cells, Indices, Palette};

use super::deferred_update::DeferredUpdate;
use super::drawing::{Appearance, Drawing, shader_of, texture_problem};
use super::lights::{LightSettings, LightsAndOccluder};
use super::{CLASS, VoxelVolume, children};
use crate::api_error::{ApiResult, node_warnings};
use crate::model::{DerivedData, limit_error};
use crate::physics::{Attachment, BodySettings, BoxColliders};

#[derive(Default)]
pub struct Outputs {
    drawing: Drawing,
    lights: LightsAndOccluder,
    colliders: BoxColliders,
    /// The size of a cell in global metres, when the lights were last updated.
    cell_size: f64,
}

/// All that a volume should show. With nothing to show, it has no cells.
struct DesiredState {
    cells: Cells,
    palette: Palette,
    appearance: Appearance,
    light_settings: LightSettings,
    max_lights: usize,
    has_occluders: bool,
    attachment: Option<Attachment>,
}

#[godot_api]
impl INode3D for VoxelVolume {
    // A script that extends the class can replace `_enter_tree` and its like, but not these.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::POST_ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => {
                self.deferred_update = None;
                self.with_outputs(|outputs, node| {
                    outputs.colliders.remove(node);
                    outputs.drawing.clear();
                    *outputs = Outputs::default();
                });
            }
            // The space may be freed next, and Jolt would leave its bodies pointing at it.
            Node3DNotification::EXIT_WORLD => {
                self.with_outputs(|outputs, node| outputs.colliders.remove(node))
            }
            Node3DNotification::ENTER_WORLD | Node3DNotification::TRANSFORM_CHANGED => {
                self.follow()
            }
            Node3DNotification::INTERNAL_PROCESS if godot::init::is_main_thread() => {
                self.outputs.drawing.update_glass_material()
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

impl VoxelVolume {
    pub fn warnings(&self) -> PackedStringArray {
        let missing =
            self.model.is_none().then(|| "There is no model. Drag a .vox file onto Model".into());
        let textures = self.textures().into_iter();
        let faults =
            textures.filter_map(|(name, it)| Some(format!("{name} {}", texture_problem(&it?)?)));
        let error = self.error_log.current().cloned().or(self.space().err());
        node_warnings(missing.into_iter().chain(faults).chain(error.map(|it| it.message)))
    }

    fn textures(&self) -> [(&'static str, Option<Gd<TextureLayered>>); 3] {
        [
            ("albedo_textures", self.albedo_textures.clone()),
            ("normal_textures", self.normal_textures.clone()),
            ("orm_textures", self.orm_textures.clone()),
        ]
    }

    fn enter(&mut self) {
        let id = self.base().instance_id();
        self.deferred_update = Some(DeferredUpdate::new(move || {
            Gd::<Self>::try_from_instance_id(id).iter_mut().for_each(|it| it.bind_mut().refresh());
        }));
        self.base_mut().set_notify_transform(true);
        self.with_outputs(|_, node| children::free_leftovers(node));
        self.refresh();
    }

    /// Runs `work` on the volume's outputs with the node released, since the engine may call back
    /// into it.
    fn with_outputs<T>(&mut self, work: impl FnOnce(&mut Outputs, &Gd<Node3D>) -> T) -> T {
        let mut outputs = std::mem::take(&mut self.outputs);
        let node = self.base_mut();
        let outcome = work(&mut outputs, &node);
        drop(node);
        self.outputs = outputs;
        outcome
    }

    /// Moves static colliders with the node. Any other effect of a move waits for a refresh.
    fn follow(&mut self) {
        let Some(deferred_update) = &self.deferred_update else { return };
        let cell_size = self.space().map_or(0.0, |space| space.cell_size());
        let is_same = (cell_size - self.outputs.cell_size).abs() <= 1e-4 * cell_size;
        let attachment = godot::init::is_main_thread().then(|| self.attachment());
        if !(is_same
            && attachment.is_some_and(|attachment| self.outputs.colliders.follow(attachment)))
        {
            deferred_update.request();
        }
    }

    /// Returns where the volume's colliders belong, if it has any.
    fn attachment(&self) -> Option<Attachment> {
        let node = self.base();
        let space = self.space().ok().filter(|_| self.generate_collision)?;
        let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
        if let Some(parent) = parent.and_then(|it| it.try_cast::<CollisionObject3D>().ok()) {
            let cells_to_parent = self.space_in(node.get_transform()).ok()?.to_global;
            return Some(Attachment::Parent { parent, owner: node.instance_id(), cells_to_parent });
        }
        Some(Attachment::Static(BodySettings {
            space: node.get_world_3d()?.get_space(),
            owner: node.instance_id(),
            cells_to_global: space.to_global,
            layer: self.collision_layer as u32,
            mask: self.collision_mask as u32,
            surface: crate::physics::Surface::of(None),
        }))
    }

    fn desired(&self) -> DesiredState {
        // Games scale nodes down to nothing to hide them, so that is no error.
        let space = self.space().ok();
        let model = self.model.as_ref().filter(|_| space.is_some()).map(Gd::bind);
        let (cells, palette) =
            model.map(|it| (it.cells().clone(), it.palette().clone())).unwrap_or_default();
        let cells_to_node =
            self.space_in(Transform3D::IDENTITY).map_or(DAffine3::IDENTITY, |it| it.to_global);
        let material_override = self.material_override.clone();
        let textures = self.textures();
        let cell_size = space.map_or(0.0, |space| space.cell_size());
        DesiredState {
            cells,
            palette,
            appearance: Appearance {
                cells_to_node,
                material_override,
                textures,
                texture_cells: self.texture_cells,
            },
            light_settings: LightSettings {
                cells_to_node,
                cell_size,
                energy: self.light_energy,
                has_shadows: self.light_shadows,
            },
            max_lights: if self.generate_lights { self.max_lights as usize } else { 0 },
            has_occluders: self.generate_occluders,
            attachment: self.attachment(),
        }
    }

    fn refresh(&mut self) {
        let textures = self.textures().into_iter().filter_map(|(_, it)| Some(it?.instance_id()));
        let others = [
            self.model.as_ref().map(Gd::instance_id),
            self.material_override.as_ref().map(Gd::instance_id),
            self.material_override.as_ref().and_then(shader_of).map(|it| it.instance_id()),
        ];
        let Some(deferred_update) = &mut self.deferred_update else { return };
        deferred_update.watch(textures.chain(others.into_iter().flatten()).collect());

        let desired = self.desired();
        let mut model = self.model.clone();
        let mut derived = model.as_ref().map(|it| it.bind().derived.clone()).unwrap_or_default();
        let outcome =
            self.with_outputs(|outputs, node| outputs.update(node, desired, &mut derived));
        if let Some(model) = model.as_mut().filter(|_| self.outputs.cell_size > 0.0) {
            model.bind_mut().derived = derived;
        }
        self.error_log.update(CLASS, outcome.err());

        let follows_viewport = self.outputs.drawing.follows_viewport();
        self.with_outputs(|outputs, node| outputs.colliders.wake_bodies(node));
        let mut node = self.base_mut();
        node.set_process_internal(follows_viewport);
        node.update_configuration_warnings();
    }
}

impl Outputs {
    /// Updates the drawing, colliders, lights and occluder. A part that fails is omitted, and the
    /// others still update.
    fn update(
        &mut self,
        node: &Gd<Node3D>,
        desired: DesiredState,
        derived: &mut DerivedData,
    ) -> ApiResult<()> {
        let DesiredState { cells, palette, appearance, .. } = &desired;
        let DerivedData { solid, opaque, emitters } = derived;
        self.cell_size = desired.light_settings.cell_size;
        let drawn = if cells.bounds().is_empty() {
            self.drawing.clear();
            Ok(())
        } else {
            self.drawing.show(node, cells, palette, appearance)
        };

        let groups = derive_if("new colliders", desired.attachment.is_some(), || {
            solid.update(cells, Indices::SOLID).map(|()| solid.groups())
        });
        let collides = self.colliders.set(desired.attachment.clone(), groups);

        let emitters = derive_if("lights", desired.max_lights > 0, || {
            emitters
                .update(cells, palette)
                .map(|()| emitters.all().iter().take(desired.max_lights).copied().collect())
        });
        self.lights.set_lights(
            node,
            emitters.as_deref().unwrap_or_default(),
            &desired.light_settings,
        );

        let boxes = derive_if("occluders", desired.has_occluders, || {
            opaque.update(cells, palette.opaque()).map(|()| opaque.widest().to_vec())
        });
        self.lights.set_occluder(node, boxes.clone().unwrap_or_default(), appearance.cells_to_node);
        drawn.and(collides).and(emitters).and(boxes).map(drop)
    }
}

/// Derives a feature's data with `find`, or returns nothing if the feature is switched off.
fn derive_if<T>(
    purpose: &str,
    is_on: bool,
    find: impl FnOnce() -> Result<Vec<T>, quarry_model::ModelError>,
) -> ApiResult<Vec<T>> {
    if is_on { find().map_err(|error| limit_error(purpose, error)) } else { Ok(Vec::new()) }
}
