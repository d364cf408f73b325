//! A file's scene graph, and where that puts its models in each frame.

use std::collections::{BTreeMap, BTreeSet};

use glam::{I64Vec3, IVec3};
use quarry_voxel::Symmetry;

use super::dictionary::{self, Value};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::FRAMES;
use crate::{Limit, ModelError};

const MEGABYTES: Limit = Limit { max: 16, what: "MB of scene graph" };
const DEPTH: Limit = Limit { max: 256, what: "nodes in depth" };
/// The limit on node visits. A node with two parents counts twice, and all count again in each
/// frame that has a key.
const VISITS: Limit = Limit { max: 1 << 21, what: "instances of nodes" };

#[derive(Default)]
pub struct Graph {
    nodes: BTreeMap<i32, Node>,
    hidden_layers: BTreeSet<i32>,
    /// The total length of the chunks that the graph was read from.
    bytes: usize,
}

enum Node {
    Transform { child: i32, layer: i32, is_hidden: bool, keys: Keyframes<Transform> },
    Group(Vec<i32>),
    Shape(Keyframes<usize>),
}

/// An orientation, followed by a translation.
#[derive(Clone, Copy)]
pub struct Transform {
    pub orientation: Symmetry,
    pub shift: I64Vec3,
}

impl Transform {
    pub const SAME: Self = Self { orientation: Symmetry::SAME, shift: I64Vec3::ZERO };

    /// Returns the transform that applies `other`, and then this one.
    pub fn after(self, other: Self) -> Self {
        let Symmetry { axes, signs } = self.orientation;
        let shift =
            I64Vec3::from(axes.map(|axis| other.shift[axis])) * signs.as_i64vec3() + self.shift;
        Self { orientation: self.orientation.after(other.orientation), shift }
    }

    fn read(rotation: Value, shift: Value) -> Result<Self> {
        let orientation = rotation.parse(|text| decode_rotation(text.parse().ok()?))?;
        let shift = shift.parse(|text| {
            let mut parts = text.split_ascii_whitespace().map(|part| part.parse().ok());
            let shift = IVec3::new(parts.next()??, parts.next()??, parts.next()??);
            parts.next().is_none().then_some(shift.as_i64vec3())
        })?;
        let orientation = orientation.unwrap_or(Symmetry::SAME);
        Ok(Self { orientation, shift: shift.unwrap_or_default() })
    }
}

/// Keyframes: values by the frame that each starts at. The first also applies to earlier frames.
struct Keyframes<T>(BTreeMap<usize, T>);

impl<T: Copy> Keyframes<T> {
    /// Reads a count, and that many values with their `_f`. Of two for one frame, the first counts.
    fn read<'a>(
        chunk: &mut Bytes<'a>,
        read: impl Fn(&mut Bytes<'a>) -> Result<(Value<'a>, T)>,
    ) -> Result<Self> {
        let mut keys = BTreeMap::new();
        for _ in 0..chunk.count()? {
            let (frame, value) = read(chunk)?;
            let frame = frame.whole::<i32>()?.unwrap_or(0).max(0) as usize;
            FRAMES.check(frame + 1)?;
            keys.entry(frame).or_insert(value);
        }
        Ok(Self(keys))
    }

    fn at(&self, frame: usize) -> Option<T> {
        self.0.range(..=frame).next_back().or(self.0.first_key_value()).map(|(_, &value)| value)
    }

    fn next_change(&self, frame: usize) -> Option<usize> {
        let first = *self.0.first_key_value()?.0;
        self.0.range(frame.max(first) + 1..).next().map(|(&frame, _)| frame)
    }
}

impl Graph {
    /// Reads a chunk that is a node or a layer.
    pub fn read(&mut self, chunk: &mut Bytes) -> Result<()> {
        self.bytes += chunk.rest.len();
        MEGABYTES.check(self.bytes >> 20)?;
        let id = chunk.int()?;
        let [hidden] = dictionary::read(chunk, ["_hidden"])?;
        let node = match chunk.name {
            b"nTRN" => {
                let child = chunk.int()?;
                let _reserved = chunk.int()?;
                let layer = chunk.int()?;
                let keys = Keyframes::read(chunk, |chunk| {
                    let [frame, rotation, shift] = dictionary::read(chunk, ["_f", "_r", "_t"])?;
                    Ok((frame, Transform::read(rotation, shift)?))
                })?;
                Node::Transform { child, layer, is_hidden: hidden.is_set(), keys }
            }
            b"nGRP" => {
                Node::Group((0..chunk.count()?).map(|_| chunk.int()).collect::<Result<_>>()?)
            }
            b"nSHP" => Node::Shape(Keyframes::read(chunk, |chunk| {
                let model = chunk.count()?;
                let [frame] = dictionary::read(chunk, ["_f"])?;
                Ok((frame, model))
            })?),
            _ => {
                self.hidden_layers.extend(hidden.is_set().then_some(id));
                return Ok(());
            }
        };
        let duplicate = self.nodes.insert(id, node);
        duplicate.map_or(Ok(()), |_| {
            Err(ModelError::corrupt(format_args!("two nodes have the id {id}")))
        })
    }

    /// Returns the number and instances of each frame that differs from the one before. With no
    /// graph, each of the file's models is a frame.
    pub fn timeline(&self, models: usize) -> Result<Vec<(usize, Vec<Instance>)>> {
        if self.nodes.is_empty() {
            FRAMES.check(models)?;
            let alone = |model| {
                Vec::from_iter(
                    (model < models).then_some(Instance { model, transform: Transform::SAME }),
                )
            };
            return Ok((0..models.max(1)).map(|model| (model, alone(model))).collect());
        }

        let mut walk = Walk {
            graph: self,
            models,
            frame: 0,
            visits: 0,
            path: BTreeSet::new(),
            found: Vec::new(),
            changes: BTreeSet::new(),
        };
        let mut timeline = Vec::new();
        loop {
            walk.visit(0, Transform::SAME)?;
            timeline.push((walk.frame, std::mem::take(&mut walk.found)));
            match walk.changes.range(walk.frame + 1..).next() {
                Some(&next) => walk.frame = next,
                None => return Ok(timeline),
            }
        }
    }
}

/// One placement of a model in the scene.
pub struct Instance {
    /// The number of the model in the file.
    pub model: usize,
    pub transform: Transform,
}

struct Walk<'a> {
    graph: &'a Graph,
    models: usize,
    frame: usize,
    visits: u64,
    /// The ancestors of the node being visited.
    path: BTreeSet<i32>,
    found: Vec<Instance>,
    /// The frames at which a node that is not hidden changes.
    changes: BTreeSet<usize>,
}

impl Walk<'_> {
    fn visit(&mut self, id: i32, above: Transform) -> Result<()> {
        let lacks = |what: &str, id: &dyn ToString| {
            let id = id.to_string();
            ModelError::corrupt(format_args!("its scene uses {what} {id}, which it lacks"))
        };
        if !self.path.insert(id) {
            return Err(ModelError::Cycle(id));
        }
        self.visits += 1;
        DEPTH.check(self.path.len()).and(VISITS.check(self.visits))?;
        match self.graph.nodes.get(&id).ok_or_else(|| lacks("node", &id))? {
            Node::Transform { is_hidden: true, .. } => {}
            Node::Transform { layer, .. } if self.graph.hidden_layers.contains(layer) => {}
            Node::Transform { child, keys, .. } => {
                let own = self.key(keys).unwrap_or(Transform::SAME);
                self.visit(*child, above.after(own))?;
            }
            Node::Group(children) => children.iter().try_for_each(|&it| self.visit(it, above))?,
            Node::Shape(keys) => match self.key(keys) {
                Some(model) if model >= self.models => return Err(lacks("model", &model)),
                model => self.found.extend(model.map(|model| Instance { model, transform: above })),
            },
        }
        self.path.remove(&id);
        Ok(())
    }

    /// Returns the value for the current frame, and records when it next changes.
    fn key<T: Copy>(&mut self, keys: &Keyframes<T>) -> Option<T> {
        self.changes.extend(keys.next_change(self.frame));
        keys.at(self.frame)
    }
}

/// Decodes MagicaVoxel's rotation byte: two bits for each of the first two axes, and then a sign for
/// each of the three.
fn decode_rotation(byte: u8) -> Option<Symmetry> {
    let [first, second] = [byte & 3, byte >> 2 & 3].map(usize::from);
    let signs = [4, 5, 6].map(|bit| if byte >> bit & 1 == 1 { -1 } else { 1 }).into();
    let is_valid = first != second && first.max(second) < 3;
    is_valid.then(|| Symmetry { axes: [first, second, 3 - first - second], signs })
}
