//! The models of a catalog's shapes. Each is baked when it is first needed, and shared by every type with that shape.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::{BlockModel, BlockShape, CellBox, Connections, Orientation, TypeInfo};

/// One shape with its collision boxes, and its model for each orientation and set of connections.
pub struct ShapeModels {
    pub shape: BlockShape,
    collision_boxes: Arc<[CellBox]>,
    models: Box<[OnceLock<Arc<BlockModel>>]>,
}

impl ShapeModels {
    /// Lists the distinct shapes of some types. Returns them, and each type's place among them unless
    /// it is a plain cube.
    pub fn of(types: &[TypeInfo]) -> (Vec<Self>, Vec<Option<u16>>) {
        let mut shapes = Vec::new();
        let mut places = FxHashMap::default();
        let mut place_of = |info: &TypeInfo| {
            let key = (info.shape.clone(), info.collision_boxes.clone());
            *places.entry(key).or_insert_with(|| {
                shapes.push(Self::new(info));
                (shapes.len() - 1) as u16
            })
        };
        let has_model = |info: &TypeInfo| info.is_shaped() || !info.collision_boxes.is_empty();
        let places = types.iter().map(|info| has_model(info).then(|| place_of(info))).collect();
        (shapes, places)
    }

    fn new(info: &TypeInfo) -> Self {
        let count = Orientation::COUNT * if info.shape.connects() { Connections::COUNT } else { 1 };
        Self {
            shape: info.shape.clone(),
            collision_boxes: info.collision_boxes.clone(),
            models: (0..count).map(|_| OnceLock::new()).collect(),
        }
    }

    /// Returns one model. A shape that does not connect must be given no connections.
    #[inline]
    pub fn get(&self, orientation: Orientation, connections: Connections) -> &Arc<BlockModel> {
        let index =
            usize::from(connections.0) * Orientation::COUNT + usize::from(orientation.index());
        self.models[index].get_or_init(|| {
            BlockModel::new(&self.shape, &self.collision_boxes, orientation, connections).into()
        })
    }
}
