//! A set of octants of which none is inside another.

use quarry_mesh::lod::Octant;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Cut {
    members: FxHashSet<Octant>,
    /// For each octant that has members in it, how many of its children are members or have some.
    occupied: FxHashMap<Octant, u8>,
}

impl Cut {
    pub fn insert(&mut self, octant: Octant) {
        self.members.insert(octant);
        for ancestor in octant.ancestors() {
            let children = self.occupied.entry(ancestor).or_default();
            *children += 1;
            if *children > 1 {
                return;
            }
        }
    }

    /// Removes an octant, and returns whether it was a member.
    pub fn remove(&mut self, octant: Octant) -> bool {
        let was_member = self.members.remove(&octant);
        for ancestor in octant.ancestors().filter(|_| was_member) {
            match self.occupied.get_mut(&ancestor) {
                Some(children) if *children > 1 => {
                    *children -= 1;
                    break;
                }
                _ => _ = self.occupied.remove(&ancestor),
            }
        }
        was_member
    }

    pub fn contains(&self, octant: Octant) -> bool {
        self.members.contains(&octant)
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Octant> {
        self.members.iter().copied()
    }

    /// Returns the member that is an octant, or contains it.
    pub fn covering(&self, octant: Octant) -> Option<Octant> {
        [octant].into_iter().chain(octant.ancestors()).find(|&it| self.contains(it))
    }

    /// Returns the members that have any of an octant's chunks.
    pub fn overlapping(&self, octant: Octant) -> Vec<Octant> {
        let mut found = Vec::new();
        self.find(octant, &|_| true, &mut found);
        found
    }

    /// Replaces `found` with the members that touch one side of an octant.
    pub fn neighbors(&self, octant: Octant, side: usize, found: &mut Vec<Octant>) {
        found.clear();
        self.find(octant.beside(side), &|child| child.is_outer_side(side ^ 1), found);
    }

    fn find(&self, octant: Octant, is_wanted: &impl Fn(Octant) -> bool, found: &mut Vec<Octant>) {
        if self.contains(octant) {
            found.push(octant);
        } else if self.occupied.contains_key(&octant) {
            self.find_inside(octant, is_wanted, found);
        } else {
            found.extend(octant.ancestors().find(|&it| self.contains(it)));
        }
    }

    fn find_inside(
        &self,
        octant: Octant,
        is_wanted: &impl Fn(Octant) -> bool,
        found: &mut Vec<Octant>,
    ) {
        for child in octant.children().filter(|&it| is_wanted(it)) {
            if self.contains(child) {
                found.push(child);
            } else if self.occupied.contains_key(&child) {
                self.find_inside(child, is_wanted, found);
            }
        }
    }
}
