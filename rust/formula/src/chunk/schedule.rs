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
    /// For each node, its place among those.
    pub column_map_of: Vec<Option<usize>>,
    /// The octaves among the column's steps that are interpolated, in order of their nodes.
    pub column_lattices: Vec<LatticeOctave>,
    /// The other octaves that are interpolated, in the same order.
    pub lattices: Vec<LatticeOctave>,
}

/// The steps that give one value for each cell.
pub struct Field {
    pub root: NodeId,
    /// Every step, in order.
    pub steps: Vec<Step>,
    /// The steps that depend on y at most.
    pub layer_steps: Vec<Step>,
    /// The other steps, but for operands that are read straight from the column.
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

/// Returns the step for a node, which loads it if it has one of some lattices.
fn step_of(graph: &Graph, lattices: &[LatticeOctave], node: NodeId) -> Step {
    let lattice = lattices.binary_search_by_key(&node, |it| it.node);
    lattice.map_or(Step::plain(graph, node), |index| Step { node, source: Source::Lattice(index) })
}

/// Returns the share of the usual lattice spacing at which a column's values, taken as heights, stay within
/// half a cell. The error goes with their range, and with the fourth power of the spacing.
fn spacing_share(graph: &Graph, map: NodeId) -> f64 {
    let mut nodes = graph.needed_by(&[map], |_| false).into_iter();
    let range = graph.nodes[map].range;
    match range.high - range.low {
        _ if !nodes.any(|id| matches!(graph.nodes[id].op, Op::Octave(_))) => 1.0,
        ..512.0 => 1.0,
        ..8192.0 => 0.5,
        _ => 0.0,
    }
}

impl Schedule {
    pub fn new(graph: &Graph, roots: &[NodeId]) -> Self {
        let (column_maps, others): (Vec<_>, Vec<_>) =
            cell_nodes(graph, roots).into_iter().partition(|&id| is_of_column(graph, id));
        let share = column_maps.iter().map(|&id| spacing_share(graph, id)).fold(1.0, f64::min);
        let lattice = |&id: &NodeId| LatticeOctave::with_spacing(graph, id, share);
        let column_nodes = graph.needed_by(&column_maps, |id| lattice(&id).is_some());
        let column_lattices = Vec::from_iter(column_nodes.iter().filter_map(lattice));
        Self {
            column_steps: column_nodes
                .into_iter()
                .map(|id| step_of(graph, &column_lattices, id))
                .collect(),
            column_lattices,
            column_map_of: (0..graph.nodes.len())
                .map(|id| column_maps.binary_search(&id).ok())
                .collect(),
            column_maps,
            lattices: others.iter().filter_map(|&id| LatticeOctave::new(graph, id)).collect(),
        }
    }

    /// Estimates the work that a node takes for each cell.
    pub fn work(graph: &Graph, root: NodeId) -> usize {
        let work = |id: NodeId| match graph.nodes[id].op {
            _ if is_of_column(graph, id) => 1,
            _ if LatticeOctave::new(graph, id).is_some() => LATTICE_WORK,
            Op::Octave(_) => OCTAVE_WORK,
            _ => 1,
        };
        cell_nodes(graph, &[root]).into_iter().map(work).sum()
    }

    /// Returns the steps for one of the roots that the schedule was made for.
    pub fn field(&self, graph: &Graph, root: NodeId) -> Field {
        let step = |node: NodeId| match self.column_map_of[node] {
            Some(index) => Step { node, source: Source::Column(index) },
            None => step_of(graph, &self.lattices, node),
        };
        let steps = Vec::from_iter(cell_nodes(graph, &[root]).into_iter().map(step));
        let is_run = |step: &&Step| !matches!(step.source, Source::Column(_)) || step.node == root;
        let (layer_steps, strip_steps) = steps
            .iter()
            .filter(is_run)
            .partition(|it| graph.nodes[it.node].variables.is_within(&[Variable::Y]));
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
