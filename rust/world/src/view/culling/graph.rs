//! The spaces of all drawn octants, and how they meet.

use quarry_mesh::lod::Octant;
use quarry_mesh::openings::Openings;
use rustc_hash::FxHashMap;

use crate::view::lod::Cut;

#[derive(Default)]
pub struct Graph {
    /// Floods know nodes by their indices here.
    nodes: Vec<Option<Node>>,
    free: Vec<usize>,
    indices: FxHashMap<Octant, usize>,
}

pub struct Node {
    pub octant: Octant,
    pub openings: Openings,
    pub links: Vec<Link>,
    /// A bit for each side that has a link.
    linked_sides: u8,
}

/// A neighbour on one side of a node.
#[derive(Clone, Copy)]
pub struct Link {
    pub side: usize,
    pub node: usize,
}

impl Node {
    /// Returns the sides that have no neighbour.
    pub fn exposed_sides(&self) -> impl Iterator<Item = usize> {
        (0..6).filter(|side| self.linked_sides >> side & 1 == 0)
    }

    fn change_links(&mut self, change: impl FnOnce(&mut Vec<Link>)) {
        change(&mut self.links);
        self.linked_sides = self.links.iter().fold(0, |sides, link| sides | 1 << link.side);
    }
}

impl Graph {
    /// Adds an octant of a cut, and returns its index.
    pub fn insert(&mut self, octant: Octant, openings: Openings, cut: &Cut) -> usize {
        let index = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(None);
            self.nodes.len() - 1
        });
        let mut links = Vec::with_capacity(6);
        let mut neighbors = Vec::new();
        for side in 0..6 {
            cut.neighbors(octant, side, &mut neighbors);
            for &node in neighbors.iter().filter_map(|it| self.indices.get(it)) {
                links.push(Link { side, node });
                self.nodes[node].iter_mut().for_each(|it| {
                    it.change_links(|links| links.push(Link { side: side ^ 1, node: index }))
                });
            }
        }
        let node =
            self.nodes[index].insert(Node { octant, openings, links: Vec::new(), linked_sides: 0 });
        node.change_links(|own| *own = links);
        self.indices.insert(octant, index);
        index
    }

    /// Removes an octant, and returns the index that it had.
    pub fn remove(&mut self, octant: Octant) -> Option<usize> {
        let index = self.indices.remove(&octant)?;
        for link in self.nodes[index].take()?.links {
            self.nodes[link.node]
                .iter_mut()
                .for_each(|it| it.change_links(|links| links.retain(|it| it.node != index)));
        }
        self.free.push(index);
        Some(index)
    }

    pub fn index_of(&self, octant: Octant) -> Option<usize> {
        self.indices.get(&octant).copied()
    }

    pub fn get(&self, index: usize) -> Option<&Node> {
        self.nodes.get(index)?.as_ref()
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut Node> {
        self.nodes.get_mut(index)?.as_mut()
    }

    /// Returns a number that is above every index.
    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }
}
