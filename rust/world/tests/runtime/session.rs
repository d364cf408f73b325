//! Whether edits survive a change of settings, types or files.

use std::fs;
use std::path::Path;

use glam::{IVec2, IVec3};
use quarry_storage::Files;
use quarry_terrain::Recipe;
use quarry_voxel::{Catalog, Cell, CellBox, Transparency, TypeInfo};
use quarry_world::{
    DEFAULT_HEIGHTS, Definition, DefinitionError, HasPlaceholder, Released, Session, Transition,
    TypeList, World,
};

use crate::disk::{Disk, peek};
use crate::rig::{Digest, EditShorthand};

const SPOT: IVec3 = IVec3::new(3, 120, 3);

/// Stands for a type's textures.
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance(String);

impl HasPlaceholder for Appearance {
    fn placeholder() -> Self {
        Self("placeholder".into())
    }
}

fn type_list(types: Vec<TypeInfo>) -> TypeList<Appearance> {
    let appearances = types.iter().map(|info| Appearance(info.name.clone())).collect();
    TypeList { catalog: Catalog::new(types).unwrap(), appearances }
}

fn without(name: &str) -> TypeList<Appearance> {
    type_list(Catalog::default().types().iter().filter(|it| it.name != name).cloned().collect())
}

/// Drives a session as a node does.
pub struct Node {
    pub session: Session<Digest, Appearance>,
    pub definition: Definition,
    types: TypeList<Appearance>,
    size: IVec2,
}

impl Node {
    pub fn new() -> Self {
        Self {
            session: Session::default(),
            definition: Definition::built_in(1, DEFAULT_HEIGHTS),
            types: type_list(Catalog::default().types().into()),
            size: IVec2::ZERO,
        }
    }

    /// Returns a node whose world has one cell of a type at [`SPOT`].
    fn edited(path: Option<&Path>, name: &str) -> Self {
        let mut node = Self::new();
        node.switch_to(path);
        assert_eq!(node.follow().unwrap(), Transition::Restart);
        let cell = Cell::full(node.types.catalog.find(name).unwrap());
        node.world().set_cell(SPOT, cell);
        node
    }

    pub fn switch_to(&mut self, path: Option<&Path>) -> Released {
        let released = self.session.release_files(path).unwrap();
        assert!(self.session.needs_files());
        self.session.open_files(Files::open(path, None));
        released
    }

    pub fn follow(&mut self) -> Result<Transition, DefinitionError> {
        let mut wanted = self.definition.clone();
        if let Some(header) = self.session.header() {
            wanted.seed = header.blueprint.seed as i64;
            wanted.saved = Some(header.blueprint);
        }
        self.session.follow(wanted, &self.types, self.size)
    }

    pub fn world(&mut self) -> &mut World<Digest> {
        self.session.world_mut().unwrap()
    }

    /// Returns the type of the cell at [`SPOT`] with its appearance, unless it is air.
    fn spot(&mut self) -> Option<(TypeInfo, Appearance)> {
        let id = self.world().map_mut().cell(SPOT).type_id();
        let info = self.world().map().generator().catalog().get(id)?.clone();
        Some((info, self.session.appearances()?[usize::from(id) - 1].clone()))
    }

    fn name_at_spot(&mut self) -> Option<String> {
        self.spot().map(|(info, _)| info.name)
    }
}

#[test]
fn without_a_file_new_ground_restarts_and_new_types_or_sizes_keep_the_edits() {
    type Setting = fn(&mut Node);
    let cases: [(Setting, Transition); 7] = [
        (|_| {}, Transition::Adapt),
        (|node| node.size = IVec2::splat(64), Transition::Adapt),
        (|node| node.types = without("planks"), Transition::Adapt),
        (|node| node.definition.seed += 1, Transition::Restart),
        (|node| node.definition.heights.end += 32, Transition::Restart),
        (|node| node.definition.recipe = Recipe::flat(0), Transition::Restart),
        (|node| node.definition.recipe_id = Some(7), Transition::Restart),
    ];
    for (index, (change, expected)) in cases.into_iter().enumerate() {
        let mut node = Node::edited(None, "glass");
        change(&mut node);
        assert_eq!(node.follow().unwrap(), expected, "case {index}");
        let kept = (expected == Transition::Adapt).then_some("glass");
        assert_eq!(node.name_at_spot().as_deref(), kept, "case {index}");
    }
}

#[test]
fn a_file_decides_the_ground_whatever_the_settings_say() {
    let disk = Disk::new();
    let mut node = Node::edited(Some(&disk.path("w")), "brick");
    node.definition.seed = 99;
    assert_eq!(node.follow().unwrap(), Transition::Adapt);
    assert_eq!(node.world().map().generator().blueprint().seed, 1);
    assert_eq!(node.name_at_spot().as_deref(), Some("brick"));
}

#[test]
fn a_first_file_takes_the_edits_and_each_later_one_has_its_own_world() {
    let disk = Disk::new();
    let mut node = Node::edited(None, "brick");
    let steps = [
        ("first", Transition::Adapt, Some("brick")),
        ("second", Transition::Adapt, None),
        ("first", Transition::Restart, Some("brick")),
    ];
    for (name, transition, found) in steps {
        assert_eq!(node.switch_to(Some(&disk.path(name))), Released::Safely);
        assert!(!node.session.is_attached());
        assert_eq!(node.follow().unwrap(), transition, "{name}");
        assert!(node.session.is_attached());
        assert_eq!(node.name_at_spot().as_deref(), found, "{name}");
    }
}

#[test]
fn edits_of_a_refused_file_move_to_a_new_one_or_are_reported_as_abandoned() {
    let disk = Disk::new();
    let [notes, other, new] = ["notes", "other", "new"].map(|name| disk.path(name));
    fs::write(&notes, "not a world").unwrap();
    drop(Node::edited(Some(&other), "planks"));
    for (next, released, found) in
        [(&new, Released::Safely, "brick"), (&other, Released::AbandoningEdits, "planks")]
    {
        let mut node = Node::edited(Some(&notes), "brick");
        assert!(node.session.is_refused());
        assert_eq!(node.switch_to(Some(next)), released);
        node.follow().unwrap();
        assert_eq!(node.name_at_spot().as_deref(), Some(found));
    }
    assert!(peek(&new).world.map_mut().cell(SPOT).is_solid());
}

#[test]
fn a_definition_that_makes_no_sense_changes_nothing_and_opened_files_wait() {
    let disk = Disk::new();
    let mut node = Node::edited(None, "brick");
    node.switch_to(Some(&disk.path("w")));
    node.definition.heights = 0..0;
    assert!(matches!(node.follow(), Err(DefinitionError::Heights(_))));
    node.session.fall_back(|| unreachable!("there is a last good world"), &node.types, node.size);
    assert!(!node.session.is_attached());
    assert_eq!(node.name_at_spot().as_deref(), Some("brick"));

    node.definition.heights = DEFAULT_HEIGHTS;
    assert_eq!(node.follow().unwrap(), Transition::Adapt);
    drop(node);
    assert!(peek(&disk.path("w")).world.map_mut().cell(SPOT).is_solid());
}

#[test]
fn a_lost_type_is_kept_only_while_edits_need_it() {
    let mut node = Node::edited(None, "glass");
    let glass = node.spot().unwrap();
    node.types = without("glass");
    node.follow().unwrap();
    assert_eq!(node.spot(), Some(glass));

    node.types = without("planks");
    node.follow().unwrap();
    assert_eq!(node.world().map().generator().catalog().find("planks"), None);
}

#[test]
fn a_type_that_only_a_file_has_gets_an_opaque_placeholder() {
    let disk = Disk::new();
    let mut first = Node::edited(Some(&disk.path("w")), "glass");
    assert_ne!(first.spot().unwrap().0.transparency, Transparency::default());
    drop(first);

    let mut node = Node { types: without("glass"), ..Node::new() };
    node.switch_to(Some(&disk.path("w")));
    node.follow().unwrap();
    let (info, appearance) = node.spot().unwrap();
    assert_eq!((info.name.as_str(), info.transparency), ("glass", Transparency::default()));
    assert_eq!(appearance, Appearance::placeholder());
}

#[test]
fn a_catalog_that_lacks_a_type_of_the_recipe_is_an_error_though_edits_keep_that_type() {
    let mut node = Node::edited(None, "stone");
    node.types = without("stone");
    assert!(matches!(node.follow(), Err(DefinitionError::Recipe(_))));
    assert_eq!(node.name_at_spot().as_deref(), Some("stone"));
}

#[test]
fn stage_outputs_are_kept_only_for_a_recipe_that_can_be_changed() {
    let disk = Disk::new();
    let kept_bytes = |recipe_id, path: Option<&Path>| {
        let mut node = Node::new();
        node.definition.recipe_id = recipe_id;
        node.switch_to(path);
        node.follow().unwrap();
        let generator = node.world().map().generator();
        let chunks = CellBox::new(IVec3::new(0, -3, 0), IVec3::new(12, 3, 12));
        chunks.iter().for_each(|at| _ = generator.chunk(at));
        generator.cached_bytes()
    };
    let fixed = kept_bytes(None, None);
    assert!(kept_bytes(Some(7), None) > fixed + (8 << 20));
    assert_eq!(kept_bytes(Some(7), Some(&disk.path("world"))), fixed);
}
