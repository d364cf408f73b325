//! One shader for every kind of surface.
//!
//! Whether a shader is transparent or has a `light()` is settled when it is compiled. So each kind of surface gets a
//! variant: a copy of the shader with some `#define`s in front, which `quarry.gdshaderinc` reads. A game's material
//! is never changed. Its variants mirror its parameters instead.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use godot::classes::{
    BaseMaterial3D, Material, RenderingServer, Shader, ShaderMaterial, base_material_3d,
};
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_mesh::SurfaceKind;
use quarry_voxel::Transparency;
use rustc_hash::FxHashMap;

use super::Surface;
use crate::signal::{self, Watch};

/// What the name of each of the addon's uniforms starts with.
const UNIFORM_PREFIX: &str = "quarry_";
/// What a shader needs in order to show what is behind a surface, or to move that.
const SEE_THROUGH_WORDS: [&str; 12] = [
    "discard",
    "ALPHA",
    "blend_add",
    "blend_sub",
    "blend_mul",
    "blend_premul",
    "depth_draw_never",
    "depth_test_",
    "DEPTH",
    "cull_front",
    "void vertex",
    "QUARRY_VERTEX",
];

/// Returns the `#define`s of a kind of surface.
pub fn defines(surface: Surface) -> String {
    let (kind, transparency) = match surface.kind {
        SurfaceKind::Cubes(transparency) => ("CUBES", transparency),
        SurfaceKind::Shapes(transparency) => ("SHAPES", transparency),
        SurfaceKind::Liquid(transparency) => ("LIQUID", transparency),
        SurfaceKind::Ground => ("GROUND", Transparency::Opaque),
        SurfaceKind::Far => ("FAR", Transparency::Opaque),
    };
    let transparency = match transparency {
        Transparency::Opaque => None,
        Transparency::Cutout => Some("CUTOUT"),
        Transparency::Blended => Some("BLENDED"),
    };
    let names = [Some(kind), transparency, surface.has_light.then_some("LIGHT")];
    names.into_iter().flatten().map(|name| format!("#define QUARRY_{name}\n")).collect()
}

/// What the materials of some surfaces are made from.
pub struct Source {
    /// The game's material. The built-in source has none.
    material: Option<Gd<Material>>,
    shader: Option<Gd<Shader>>,
    /// Whether the shader has any of the addon's uniforms. Otherwise the material is used as it is.
    has_variants: bool,
    /// Whether the shader has any of [`SEE_THROUGH_WORDS`], or includes a file that might.
    may_see_through: bool,
    /// Set by `watch` when the shader's code changes.
    is_stale: Arc<AtomicBool>,
    watch: Watch,
}

impl Source {
    pub fn built_in(shader: Option<Gd<Shader>>) -> Self {
        let (watch, is_stale) = Watch::with_flag("VoxelWorld.invalidate_shader");
        Self { material: None, shader, has_variants: true, may_see_through: false, is_stale, watch }
    }

    pub fn of(material: &Gd<Material>) -> Self {
        let mut source = Self::built_in(shader_of(material));
        source.material = Some(material.clone());
        let mut names = source.shader.iter().flat_map(uniform_names);
        source.has_variants = names.any(|name| name.begins_with(UNIFORM_PREFIX));
        let code = source.shader.iter().map(|it| it.get_code().to_string()).collect::<String>();
        let is_foreign =
            |line: &str| line.contains("#include") && !line.contains("addons/quarry/shaders/");
        source.may_see_through =
            SEE_THROUGH_WORDS.iter().any(|it| code.contains(it)) || code.lines().any(is_foreign);
        source.watch.set(source.shader.iter().map(Gd::instance_id));
        source
    }

    /// Returns whether it stands for a material as that is now.
    pub fn is_of(&self, material: &Gd<Material>) -> bool {
        self.material.as_ref() == Some(material)
            && self.shader == shader_of(material)
            && !self.is_stale.load(Relaxed)
    }

    /// Returns whether the material is sure to hide what is behind its surfaces, and to leave those where they are.
    pub fn is_opaque(&self) -> bool {
        let Some(material) = &self.material else { return true };
        let is_plain = |it: Gd<BaseMaterial3D>| {
            it.get_transparency() == base_material_3d::Transparency::DISABLED
                && it.get_blend_mode() == base_material_3d::BlendMode::MIX
                && it.get_distance_fade() == base_material_3d::DistanceFadeMode::DISABLED
                && it.get_cull_mode() != base_material_3d::CullMode::FRONT
                && !it.get_flag(base_material_3d::Flags::DISABLE_DEPTH_TEST)
        };
        !self.may_see_through
            && material.get_next_pass().is_none()
            && material.clone().try_cast().map_or(true, is_plain)
    }

    /// Returns the game's material, if it needs no variants.
    pub fn plain_material(&self) -> Option<Gd<Material>> {
        self.material.clone().filter(|_| !self.has_variants)
    }

    /// Returns a new material whose shader has some `#define`s.
    pub fn variant(&self, defines: &str, mirrors: &mut Mirrors) -> Gd<ShaderMaterial> {
        let shader = self.shader.as_ref().map(|shader| variant_of(shader, defines));
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(shader.as_ref());
        if let Some((original, shader)) = self.material.clone().zip(shader) {
            let names = uniform_names(&shader).filter(|name| !name.begins_with(UNIFORM_PREFIX));
            let parameters = names.map(|name| (StringName::from(&name), Variant::nil())).collect();
            mirrors.add(Mirror {
                original: original.cast(),
                variant: material.instance_id(),
                parameters,
            });
        }
        material
    }
}

fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

fn uniform_names(shader: &Gd<Shader>) -> impl Iterator<Item = GString> + use<> {
    let uniforms = Vec::from_iter(shader.clone().get_shader_uniform_list().iter_shared());
    uniforms
        .into_iter()
        .filter_map(|it| it.try_to::<VarDictionary>().ok()?.get("name")?.try_to().ok())
}

/// Returns a shader with some `#define`s in front. Worlds share it, since parsing one takes some milliseconds.
fn variant_of(shader: &Gd<Shader>, defines: &str) -> Gd<Shader> {
    static KNOWN: LazyLock<Mutex<FxHashMap<(InstanceId, String), InstanceId>>> =
        LazyLock::new(Mutex::default);
    let key = (shader.instance_id(), format!("{defines}{}", shader.get_code()));
    let known = KNOWN.lock().get(&key).and_then(|&id| Gd::try_from_instance_id(id).ok());
    known.unwrap_or_else(|| {
        let mut variant = Shader::new_gd();
        // With the original's path, it finds the same includes. This does not put it in the resource cache.
        variant.set_path_cache(&shader.get_path());
        variant.set_code(&key.1);
        variant.set_path_cache("");
        for name in uniform_names(&variant).map(|name| StringName::from(&name)) {
            if let Some(texture) = shader.get_default_texture_parameter(&name) {
                variant.set_default_texture_parameter(&name, &texture);
            }
        }
        let mut known = KNOWN.lock();
        known.retain(|_, id| id.lookup_validity());
        known.insert(key, variant.instance_id());
        variant
    })
}

/// A variant of a game's material, and the values that it has taken from that.
struct Mirror {
    original: Gd<ShaderMaterial>,
    variant: InstanceId,
    parameters: Vec<(StringName, Variant)>,
}

impl Mirror {
    /// Copies what has changed, and returns whether the variant is still there.
    fn update(&mut self) -> bool {
        let Ok(mut variant) = Gd::<ShaderMaterial>::try_from_instance_id(self.variant) else {
            return false;
        };
        for (name, known) in &mut self.parameters {
            let value = self.original.get_shader_parameter(&*name);
            // A script may have changed an array in place.
            if value != *known || value.get_type().ord() >= VariantType::ARRAY.ord() {
                variant.set_shader_parameter(&*name, &value);
                *known = value;
            }
        }
        if variant.get_next_pass() != self.original.get_next_pass() {
            variant.set_next_pass(self.original.get_next_pass().as_ref());
        }
        if variant.get_render_priority() != self.original.get_render_priority() {
            variant.set_render_priority(self.original.get_render_priority());
        }
        true
    }
}

/// Updates mirrors just before each frame is drawn, when scripts have set their parameters.
#[derive(Default)]
pub struct Mirrors {
    all: Rc<RefCell<Vec<Mirror>>>,
    on_draw: Option<Callable>,
}

impl Mirrors {
    fn add(&mut self, mut mirror: Mirror) {
        mirror.update();
        self.all.borrow_mut().retain(|it| it.variant.lookup_validity());
        self.all.borrow_mut().push(mirror);
        self.on_draw.get_or_insert_with(|| {
            let all = self.all.clone();
            let update = move |_: &[&Variant]| all.borrow_mut().retain_mut(Mirror::update);
            let on_draw = Callable::from_fn("VoxelWorld.update_materials", update);
            signal::connect(&mut RenderingServer::singleton(), "frame_pre_draw", &on_draw);
            on_draw
        });
    }
}

impl Drop for Mirrors {
    fn drop(&mut self) {
        if let Some(on_draw) = &self.on_draw {
            RenderingServer::singleton().disconnect("frame_pre_draw", on_draw);
        }
    }
}
