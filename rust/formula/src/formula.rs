//! A compiled formula.

use std::collections::BTreeMap;
use std::sync::Arc;

use fearless_simd::Level;
use quarry_voxel::TypeId;
use serde::{Deserialize, Serialize};

use crate::chunk::{Field, Schedule};
use crate::compile::compile;
use crate::graph::{Builder, Graph, NodeId, Op, Variable};
use crate::region::{self, Region};
use crate::{Biomes, FormulaError, Input};

/// A formula's text and inputs, as plain values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormulaSettings {
    /// One assignment on each line.
    pub formula: String,
    /// The numbers, noises, curves and images that the text may name.
    pub inputs: BTreeMap<String, Input>,
}

impl FormulaSettings {
    /// Returns whether the formula may change the shape of the ground, and not only its types.
    pub fn sets_distance(&self) -> bool {
        let lines = crate::syntax::parse(&self.formula).unwrap_or_default();
        lines.iter().any(|line| line.target == "distance")
    }
}

/// A formula that is ready to make cells. Any number of threads may share it.
pub struct Formula {
    pub(crate) graph: Graph,
    /// The nodes of the final distance and type.
    pub(crate) outputs: [NodeId; 2],
    pub(crate) schedule: Schedule,
    pub(crate) ground: Region<Field>,
    /// The type of each cell, unless the formula leaves types alone.
    pub(crate) types: Option<Field>,
    /// The type of new ground that the formula gives none.
    pub(crate) rock: TypeId,
    pub(crate) level: Level,
}

impl Formula {
    /// Compiles a formula for a world's seed. `find_type` gives the id of a type by its name, and `rock`
    /// is the type of new ground that the formula gives none.
    pub fn new(
        settings: &FormulaSettings,
        seed: u64,
        find_type: &dyn Fn(&str) -> Option<TypeId>,
        biomes: Option<Arc<dyn Biomes>>,
        rock: TypeId,
        level: Level,
    ) -> Result<Self, FormulaError> {
        let builder = Builder::new(biomes);
        let outputs = compile(&builder, settings, seed_shift(seed), find_type)
            .map_err(|mistake| mistake.located(&settings.formula))?;
        let ground = region::ground(outputs.distance).map(&|field| field.id, &|_| 0);
        let outputs = [outputs.distance.id, outputs.type_id.id];
        let graph = builder.finish();

        // Each field is evaluated alone, so many that share most of their work are better left as one.
        let work = |root: NodeId| Schedule::work(&graph, root);
        let is_wasteful = ground.fields().into_iter().map(|&it| work(it)).sum::<usize>()
            > 4 * work(outputs[0]) + 1024;
        let ground = if is_wasteful { Region::Field(outputs[0]) } else { ground };

        let sets_types = graph.nodes[outputs[1]].op != Op::Variable(Variable::Type);
        let types = sets_types.then_some(outputs[1]);
        let roots = Vec::from_iter(ground.fields().into_iter().copied().chain(types));
        let schedule = Schedule::new(&graph, &roots);
        let ground = ground.map(&|&root| schedule.field(&graph, root), &|field| work(field.root));
        let types = types.map(|root| schedule.field(&graph, root));
        Ok(Self { graph, outputs, schedule, ground, types, rock, level })
    }

    /// Returns whether the formula can make ground where earlier stages left none.
    pub fn adds_ground(&self) -> bool {
        self.ground.covers(Some(false), &mut |_| None) != Some(false)
    }
}

/// Returns what a world's seed adds to the seed of each noise. It is 0 for 0, and far apart for seeds that
/// are close, since a noise's octaves have consecutive seeds.
fn seed_shift(seed: u64) -> i32 {
    ((seed ^ seed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as i32
}
