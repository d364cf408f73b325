//! Keeping what a `VoxelVolume` draws and generates in step with its node and its model.

use glam::DAffine3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CollisionObject3D, TextureLayered};
use godot::prelude::*;
use quarry_model::{Cells, Indices, Palette};

use super::alarm::Alarm;
use super::drawing::{Drawing, Look, fault_of, shader_of};
use super::fittings::{Fittings, Lighting};
use super::{CLASS, VoxelVolume, children};
use crate::api_error::{ApiResult, node_warnings};
use crate::model::{Surveys, too_much};
use crate::physics::{BoxColliders, Home, Setting};

#[derive(Default)]
pub struct Shown {
    drawing: Drawing,
    fittings: Fittings,
    colliders: BoxColliders,
    /// In global metres, as the lights have it.
    cell_size: f64,
}

/// All that a volume should show. With nothing to show, it has no cells.
struct Wanted {
    cells: Cells,
    palette: Palette,
    look: Look,
    lighting: Lighting,
    lights: usize,
    has_occluders: bool,
    home: Option<Home>,
}

#[godot_api]
impl INode3D for VoxelVolume {
    // A script that extends the class can replace `_enter_tree` and its like, but not these.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::POST_ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => {
                self.alarm = None;
                self.with_shown(|shown, _| {
                    shown.drawing.clear();
                    *shown = Shown::default();
                });
            }
            // The space may be freed next, and Jolt would leave its bodies pointing at it.
            Node3DNotification::EXIT_WORLD => {
                self.with_shown(|shown, _| shown.colliders = BoxColliders::default())
            }
            Node3DNotification::ENTER_WORLD | Node3DNotification::TRANSFORM_CHANGED => {
                self.follow()
            }
            Node3DNotification::INTERNAL_PROCESS if godot::init::is_main_thread() => {
                self.shown.drawing.tint()
            }
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                self.base_mut().set_physics_process_internal(false);
                self.with_shown(|shown, node| shown.colliders.wake_bodies(node));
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
        let faults = textures.filter_map(|(name, it)| Some(format!("{name} {}", fault_of(&it?)?)));
        let problem = self.complaint.problem().cloned().or(self.space().err());
        node_warnings(missing.into_iter().chain(faults).chain(problem.map(|it| it.message)))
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
        self.alarm = Some(Alarm::new(move || {
            Gd::<Self>::try_from_instance_id(id).iter_mut().for_each(|it| it.bind_mut().refresh());
        }));
        self.base_mut().set_notify_transform(true);
        self.with_shown(|_, node| children::sweep(node));
        self.refresh();
    }

    /// Works on the engine, which may call back into this node.
    fn with_shown<T>(&mut self, work: impl FnOnce(&mut Shown, &Gd<Node3D>) -> T) -> T {
        let mut shown = std::mem::take(&mut self.shown);
        let node = self.base_mut();
        let outcome = work(&mut shown, &node);
        drop(node);
        self.shown = shown;
        outcome
    }

    /// Takes static colliders along. Any other change that a move brings waits for a refresh.
    fn follow(&mut self) {
        let Some(alarm) = &self.alarm else { return };
        let cell_size = self.space().map_or(0.0, |space| space.cell_size());
        let is_same = (cell_size - self.shown.cell_size).abs() <= 1e-4 * cell_size;
        let home = godot::init::is_main_thread().then(|| self.home());
        if !(is_same && home.is_some_and(|home| self.shown.colliders.follow(home))) {
            alarm.ring();
        }
    }

    /// Where its colliders belong, if it has any.
    fn home(&self) -> Option<Home> {
        let (node, space) = (self.base(), self.space().ok().filter(|_| self.generate_collision)?);
        let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
        if let Some(parent) = parent.and_then(|it| it.try_cast::<CollisionObject3D>().ok()) {
            let cells_to_parent = self.space_in(node.get_transform()).ok()?.to_global;
            return Some(Home::Parent { parent, owner: node.instance_id(), cells_to_parent });
        }
        Some(Home::Static(Setting {
            space: node.get_world_3d()?.get_space(),
            owner: node.instance_id(),
            cells_to_global: space.to_global,
            layer: self.collision_layer as u32,
            mask: self.collision_mask as u32,
        }))
    }

    fn wanted(&self) -> Wanted {
        // Games scale nodes down to nothing to hide them, so that is no error.
        let space = self.space().ok();
        let model = self.model.as_ref().filter(|_| space.is_some()).map(Gd::bind);
        let (cells, palette) =
            model.map(|it| (it.cells().clone(), it.palette().clone())).unwrap_or_default();
        let cells_to_node =
            self.space_in(Transform3D::IDENTITY).map_or(DAffine3::IDENTITY, |it| it.to_global);
        let (material_override, textures) = (self.material_override.clone(), self.textures());
        let cell_size = space.map_or(0.0, |space| space.cell_size());
        Wanted {
            cells,
            palette,
            look: Look {
                cells_to_node,
                material_override,
                textures,
                texture_cells: self.texture_cells,
            },
            lighting: Lighting {
                cells_to_node,
                cell_size,
                energy: self.light_energy,
                has_shadows: self.light_shadows,
            },
            lights: if self.generate_lights { self.max_lights as usize } else { 0 },
            has_occluders: self.generate_occluders,
            home: self.home(),
        }
    }

    fn refresh(&mut self) {
        let textures = self.textures().into_iter().filter_map(|(_, it)| Some(it?.instance_id()));
        let others = [
            self.model.as_ref().map(Gd::instance_id),
            self.material_override.as_ref().map(Gd::instance_id),
            self.material_override.as_ref().and_then(shader_of).map(|it| it.instance_id()),
        ];
        let Some(alarm) = &mut self.alarm else { return };
        alarm.watch(textures.chain(others.into_iter().flatten()).collect());

        let (wanted, mut model) = (self.wanted(), self.model.clone());
        let mut surveys = model.as_ref().map(|it| it.bind().surveys.clone()).unwrap_or_default();
        let outcome = self.with_shown(|shown, node| shown.update(node, wanted, &mut surveys));
        if let Some(model) = model.as_mut().filter(|_| self.shown.cell_size > 0.0) {
            model.bind_mut().surveys = surveys;
        }
        self.complaint.update(CLASS, outcome.err());

        let (tints, wakes) =
            (self.shown.drawing.follows_viewport(), self.shown.colliders.has_disturbed());
        let mut node = self.base_mut();
        node.set_process_internal(tints);
        node.set_physics_process_internal(wakes);
        node.update_configuration_warnings();
    }
}

impl Shown {
    /// A part that fails is left out, and the others go on.
    fn update(
        &mut self,
        node: &Gd<Node3D>,
        wanted: Wanted,
        surveys: &mut Surveys,
    ) -> ApiResult<()> {
        let (Wanted { cells, palette, look, .. }, Surveys { solid, opaque, lamps }) =
            (&wanted, surveys);
        self.cell_size = wanted.lighting.cell_size;
        let drawn = if cells.bounds().is_empty() {
            self.drawing.clear();
            Ok(())
        } else {
            self.drawing.show(node, cells, palette, look)
        };

        let groups = survey("new colliders", wanted.home.is_some(), || {
            solid.update(cells, Indices::SOLID).map(|()| solid.groups())
        });
        let collides = self.colliders.set(wanted.home.clone(), groups);

        let lamps = survey("lights", wanted.lights > 0, || {
            lamps
                .update(cells, palette)
                .map(|()| lamps.all().iter().take(wanted.lights).copied().collect())
        });
        self.fittings.light(node, lamps.as_deref().unwrap_or_default(), &wanted.lighting);

        let boxes = survey("occluders", wanted.has_occluders, || {
            opaque.update(cells, palette.opaque()).map(|()| opaque.widest().to_vec())
        });
        self.fittings.occlude(node, boxes.clone().unwrap_or_default(), look.cells_to_node);
        drawn.and(collides).and(lamps).and(boxes).map(drop)
    }
}

/// What is found for some purpose, if that is switched on.
fn survey<T>(
    purpose: &str,
    is_on: bool,
    find: impl FnOnce() -> Result<Vec<T>, quarry_model::ModelError>,
) -> ApiResult<Vec<T>> {
    if is_on { find().map_err(|error| too_much(purpose, error)) } else { Ok(Vec::new()) }
}
