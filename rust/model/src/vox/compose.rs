//! Putting a file's instances together, into frames in Godot's axes.

use glam::{I64Vec3, IVec3};
use quarry_voxel::Symmetry;

use super::graph::{Instance, Transform};
use super::{VoxFile, VoxModel};
use crate::cells::Builder;
use crate::error::Result;
use crate::palette::is_filled;
use crate::{Cells, Limit, MAX_SIDE, Model};

/// The limit on placed cells. Every instance counts, in each frame that has a key.
const CELLS: Limit = Limit { max: 1 << 27, what: "cells" };

/// The file's (x, y, z) is Godot's (x, z, -y).
const TO_GODOT: Transform = Transform {
    orientation: Symmetry { axes: [0, 2, 1], signs: IVec3::new(1, 1, -1) },
    shift: I64Vec3::ZERO,
};

impl VoxFile<'_> {
    /// Composes the file's scene into a model, cropped to the cells of all frames.
    pub fn compose(&self) -> Result<Model> {
        let timeline = self.graph.timeline(self.models.len())?;
        let mut low = I64Vec3::MAX;
        let mut high = I64Vec3::MIN;
        let mut count = 0;
        for (model, to) in timeline.iter().flat_map(|(_, found)| found).map(|it| self.place(it)) {
            count += model.cells.len() as u64;
            for end in model.bounds.into_iter().flatten() {
                let cell = to.orientation.apply(end).as_i64vec3() + to.shift;
                low = low.min(cell);
                high = high.max(cell + 1);
            }
        }
        let size = if low.x < high.x { high - low } else { I64Vec3::ZERO };
        CELLS.check(count).and(MAX_SIDE.check(size.max_element()))?;

        let mut builder = Builder::default();
        let mut frames = Vec::<Cells>::new();
        for (frame, mut instances) in timeline {
            // Where instances overlap, the first wins from version 200 on, and the last in earlier
            // versions.
            if self.version >= 200 {
                instances.reverse();
            }
            let placed = instances.iter().map(|instance| self.place(instance));
            for (model, to) in placed.filter(|(model, _)| model.bounds.is_some()) {
                add(&mut builder, model, to.orientation, (to.shift - low).as_ivec3())?;
            }
            let before = frames.last().cloned().unwrap_or_default();
            let cells = builder.finish(size.as_ivec3(), &before)?;
            frames.resize(frame, before);
            frames.push(cells);
        }
        Ok(Model { frames, palette: self.palette.clone() })
    }

    /// Returns, for each frame that has a key, the model number of each visible instance.
    pub fn instances(&self) -> Result<Vec<Vec<usize>>> {
        let timeline = self.graph.timeline(self.models.len())?.into_iter();
        Ok(timeline
            .map(|(_, found)| found.iter().map(|instance| instance.model).collect())
            .collect())
    }

    /// Returns an instance's model, and the transform from its cells to the scene's.
    fn place(&self, instance: &Instance) -> (&VoxModel<'_>, Transform) {
        let model = &self.models[instance.model];
        let centred = Transform { shift: -(model.size / 2).as_i64vec3(), ..Transform::SAME };
        let mut to = TO_GODOT.after(instance.transform).after(centred);
        // A mirrored cell lies before its corner.
        to.shift += to.orientation.signs.min(IVec3::ZERO).as_i64vec3();
        (model, to)
    }
}

fn add(builder: &mut Builder, model: &VoxModel, orientation: Symmetry, shift: IVec3) -> Result<()> {
    let bits = orientation.axes.map(|axis| 8 * axis as u32);
    let solid = model
        .cells
        .iter()
        .map(|&cell| u32::from_le_bytes(cell))
        .filter(|cell| is_filled((cell >> 24) as u8));
    builder.extend(solid.map(|cell| {
        let at = IVec3::from(bits.map(|bit| (cell >> bit & 255) as i32));
        (at * orientation.signs + shift, (cell >> 24) as u8)
    }))
}
