//! Sorting a graph's nodes by how often they change: once for a column, a layer or a strip.

use super::lattice::LatticeOctave;
use crate::graph::{Graph, NodeId, Op, Variable};
use crate::program::{Source, Step};

/// Roughly how many arithmetic operations cost as much as one octave, at every cell and on a lattice.
const OCTAVE_WORK: usize = 16;
const LATTICE_WORK: usize = 4;

/// What all fields of a formula share.
pub struct Schedule {
    /// The steps that depend only on x and z.
    pub column_steps: Vec<Step>,
    /// The nodes among those that a column keeps, in order.
    pub column_maps: Vec<NodeId>,
    /// The octaves that are interpolated, in order of their nodes.
    pub lattices: Vec<LatticeOctave>,
}

/// The steps that give one value for each cell.
pub struct Field {
    pub root: NodeId,
    /// Every step, in order.
    pub steps: Vec<Step>,
    /// The steps that depend on y at most.
    pub layer_steps: Vec<Step>,
    /// All other steps.
    pub strip_steps: Vec<Step>,
    /// The sample counts up to which lattices are consulted, in each attempt to bound a block: none of
    /// them if the field has anything else to go by, then the coarsest, and then all.
    pub lattice_sizes: Vec<usize>,
}

/// Returns whether a node is the same at every height, and is not a plain constant.
fn is_of_column(graph: &Graph, id: NodeId) -> bool {
    let node = &graph.nodes[id];
    node.variables.is_within(&[Variable::X, Variable::Z]) && !matches!(node.op, Op::Constant(_))
}

/// Returns the nodes that some roots need for each cell, with those that they load from columns and lattices.
fn cell_nodes(graph: &Graph, roots: &[NodeId]) -> Vec<NodeId> {
    graph.needed_by(roots, |id| is_of_column(graph, id) || LatticeOctave::new(graph, id).is_some())
}

impl Schedule {
    pub fn new(graph: &Graph, roots: &[NodeId]) -> Self {
        let (column_maps, others): (Vec<_>, Vec<_>) =
            cell_nodes(graph, roots).into_iter().partition(|&id| is_of_column(graph, id));
        let column_nodes = graph.needed_by(&column_maps, |_| false);
        Self {
            column_steps: column_nodes.into_iter().map(|id| Step::plain(graph, id)).collect(),
            column_maps,
            lattices: others.into_iter().filter_map(|id| LatticeOctave::new(graph, id)).collect(),
        }
    }

    /// Estimates the work that a node takes for each cell.
    pub fn work(graph: &Graph, root: NodeId) -> usize {
        let work = |id: NodeId| match graph.nodes[id].op {
            _ if LatticeOctave::new(graph, id).is_some() => LATTICE_WORK,
            Op::Octave(_) if !is_of_column(graph, id) => OCTAVE_WORK,
            _ => 1,
        };
        cell_nodes(graph, &[root]).into_iter().map(work).sum()
    }

    /// Returns the steps for one of the roots that the schedule was made for.
    pub fn field(&self, graph: &Graph, root: NodeId) -> Field {
        let step = |node: NodeId| {
            let map = self.column_maps.binary_search(&node).map(Source::Column);
            let lattice =
                || self.lattices.binary_search_by_key(&node, |it| it.node).map(Source::Lattice);
            map.or_else(|_| lattice())
                .map_or(Step::plain(graph, node), |source| Step { node, source })
        };
        let steps = Vec::from_iter(cell_nodes(graph, &[root]).into_iter().map(step));
        let (layer_steps, strip_steps) =
            steps.iter().partition(|it| graph.nodes[it.node].variables.is_within(&[Variable::Y]));
        let sizes = steps.iter().filter_map(|step| match step.source {
            Source::Lattice(index) => Some(self.lattices[index].size()),
            _ => None,
        });
        let has_others =
            steps.iter().any(|it| matches!(it.source, Source::Column(_) | Source::Variable(_)));
        let attempts = [has_others.then_some(0), sizes.clone().min(), sizes.max()];
        let mut lattice_sizes = Vec::from_iter(attempts.into_iter().flatten());
        lattice_sizes.dedup();
        Field { root, steps, layer_steps, strip_steps, lattice_sizes }
    }
}
