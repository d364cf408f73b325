//! Putting a file's instances together, into frames in Godot's axes.

use glam::{I64Vec3, IVec3};

use super::graph::{Instance, Transform};
use super::{Part, VoxFile};
use crate::cells::Builder;
use crate::error::Result;
use crate::{Cells, Limit, MAX_SIDE, Model, Orientation};

/// Those of every instance count, in each frame that has a key.
const CELLS: Limit = Limit { most: 1 << 27, of: "cells" };

/// The file's (x, y, z) is Godot's (x, z, -y).
const TO_GODOT: Transform = Transform {
    orientation: Orientation { axes: [0, 2, 1], signs: IVec3::new(1, 1, -1) },
    shift: I64Vec3::ZERO,
};

impl VoxFile<'_> {
    /// Its scene, cropped to the cells of all frames.
    pub fn compose(&self) -> Result<Model> {
        let timeline = self.graph.timeline(self.parts.len())?;
        let (mut low, mut high, mut count) = (I64Vec3::MAX, I64Vec3::MIN, 0);
        for (part, to) in timeline.iter().flat_map(|(_, found)| found).map(|it| self.place(it)) {
            count += part.cells.len() as u64;
            for end in part.ends.into_iter().flatten() {
                let cell = to.orientation.apply(end).as_i64vec3() + to.shift;
                (low, high) = (low.min(cell), high.max(cell + 1));
            }
        }
        let size = if low.x < high.x { high - low } else { I64Vec3::ZERO };
        CELLS.check(count).and(MAX_SIDE.check(size.max_element()))?;

        let (mut builder, mut frames) = (Builder::default(), Vec::<Cells>::new());
        for (frame, mut instances) in timeline {
            // Where they overlap, the first wins from version 200 on, and until then the last.
            if self.version >= 200 {
                instances.reverse();
            }
            let placed = instances.iter().map(|instance| self.place(instance));
            for (part, to) in placed.filter(|(part, _)| part.ends.is_some()) {
                add(&mut builder, part, to.orientation, (to.shift - low).as_ivec3())?;
            }
            let before = frames.last().cloned().unwrap_or_default();
            let cells = builder.finish(size.as_ivec3(), &before)?;
            frames.resize(frame, before);
            frames.push(cells);
        }
        Ok(Model { frames, palette: self.palette.clone() })
    }

    /// For each frame that has a key, the number of the model of each instance that is not hidden.
    pub fn instances(&self) -> Result<Vec<Vec<usize>>> {
        let timeline = self.graph.timeline(self.parts.len())?.into_iter();
        Ok(timeline.map(|(_, found)| found.iter().map(|&(model, _)| model).collect()).collect())
    }

    /// An instance's model, and the transform from the cells of that to those of the scene.
    fn place(&self, &(model, transform): &Instance) -> (&Part<'_>, Transform) {
        let part = &self.parts[model];
        let centred = Transform { shift: -(part.size / 2).as_i64vec3(), ..Transform::SAME };
        let mut to = TO_GODOT.after(transform).after(centred);
        // A mirrored cell lies before its corner.
        to.shift += to.orientation.signs.min(IVec3::ZERO).as_i64vec3();
        (part, to)
    }
}

fn add(builder: &mut Builder, part: &Part, orientation: Orientation, shift: IVec3) -> Result<()> {
    let bits = orientation.axes.map(|axis| 8 * axis as u32);
    let solid = part.cells.iter().map(|&cell| u32::from_le_bytes(cell)).filter(|it| it >> 24 != 0);
    builder.extend(solid.map(|cell| {
        let at = IVec3::from(bits.map(|bit| (cell >> bit & 255) as i32));
        (at * orientation.signs + shift, (cell >> 24) as u8)
    }))
}
