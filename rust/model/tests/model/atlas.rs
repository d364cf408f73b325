//! The atlas, read as the shader reads it from a texture that gets only the changed layers.

use glam::IVec3;
use quarry_model::{Atlas, AtlasSlot, BLOCK_BYTES, Layout, Model};
use quarry_voxel::CellBox;

use crate::{CellMap, GLASS, after_each_edit, blank};

#[derive(Default)]
struct Texture {
    layout: Layout,
    bytes: Vec<u8>,
}

impl Texture {
    /// Uploads the changed layers, and returns how many bytes that took.
    fn upload(&mut self, atlas: &mut Atlas) -> usize {
        let (layout, layers) = atlas.take_changes();
        let size = layout.rows * BLOCK_BYTES;
        if layout != self.layout {
            *self = Self { layout, bytes: vec![0xee; size * layout.layers] };
        }
        for &layer in &layers {
            self.bytes[layer * size..][..atlas.layer(layer).len()]
                .copy_from_slice(atlas.layer(layer));
        }
        layers.len() * size
    }

    /// Returns a pixel's low three bytes, and its top one.
    fn pixel(&self, block: u32, at: i32) -> (u32, u8) {
        let bytes = self.bytes[block as usize * BLOCK_BYTES..].as_chunks().0[at as usize];
        (u32::from_le_bytes(bytes) & 0xff_ffff, bytes[3])
    }

    /// Returns a cell's index, if the opaque pass or the glass one would reach it.
    fn read(&self, slot: &AtlasSlot, cell: IVec3) -> Option<u8> {
        let (mut block, level) = self.pixel(slot.header(), 0);
        let mut flags = 3;
        let mut ends = 0;
        for level in (1..=level).rev() {
            let at = (cell >> (1 + 2 * level)) & 3;
            let child = 2 * (at.x + 4 * at.z + 16 * at.y);
            let above = flags;
            ends = self.pixel(block, child + 1).0;
            (block, flags) = self.pixel(block, child);
            assert_eq!(flags & 3 & !above, 0);
            (flags != 0).then_some(())?;
        }
        let at = cell & 7;
        let place = (block as usize) * BLOCK_BYTES + (at.x + 8 * at.z + 64 * at.y) as usize;
        let index = if flags & 4 == 0 { self.bytes[place] } else { block as u8 };
        let ends = IVec3::from([0, 8, 16].map(|bit| (ends >> bit & 255) as i32));
        let is_in_ends = CellBox::new(ends & 15, ends / 16).contains(at);
        let is_reached = if index == GLASS { flags & 2 != 0 } else { flags & 1 != 0 && is_in_ends };
        (level > 0 && index != 0 && is_reached).then_some(index)
    }
}

fn around(reference: &CellMap, is_glass: bool) -> CellBox {
    let cells = reference.iter().filter(|(_, index)| (**index == GLASS) == is_glass);
    cells
        .map(|(&cell, _)| CellBox::sized(cell.into(), IVec3::ONE))
        .fold(CellBox::EMPTY, CellBox::union)
}

#[test]
fn two_volumes_show_a_model_and_its_last_state_and_leave_nothing_behind() {
    let mut atlas = Atlas::default();
    let mut texture = Texture::default();
    let mut slots = [atlas.allocate(), atlas.allocate()];
    let mut references = [None, None];
    after_each_edit(|model, reference| {
        slots.swap(0, 1);
        references = [Some((model.frames()[0].bounds(), reference.clone())), references[0].take()];
        let contents = atlas.show(&mut slots[0], &model.frames()[0], &model.palette).unwrap();
        assert_eq!(
            [contents.opaque, contents.glass],
            [false, true].map(|it| around(reference, it))
        );
        texture.upload(&mut atlas);
        for (slot, (bounds, reference)) in slots.iter().zip(references.iter().flatten()) {
            let found =
                bounds.iter().filter_map(|cell| Some((cell.into(), texture.read(slot, cell)?)));
            assert_eq!(found.collect::<CellMap>(), *reference);
        }
    });
    slots.into_iter().for_each(|slot| atlas.release(slot));
    assert_eq!(atlas.used(), 0);
}

#[test]
fn a_second_volume_costs_one_block_and_a_carve_uploads_a_few_layers() {
    let mut atlas = Atlas::default();
    let mut texture = Texture::default();
    let mut model = blank(IVec3::splat(128));
    model.frames()[0].bounds().each(|cell| _ = model.set(0, cell, 1 + (cell.x & 1) as u8));
    let mut slots = [atlas.allocate(), atlas.allocate()];
    let mut show = |at: usize, model: &Model| {
        atlas.show(&mut slots[at], &model.frames()[0], &model.palette).unwrap();
        (atlas.used(), texture.upload(&mut atlas))
    };
    let (blocks, bytes) = show(0, &model);
    assert!(bytes > 2 << 20 && show(1, &model).0 == blocks);
    model.carve(CellBox::sized(IVec3::splat(62), IVec3::splat(4)), |cell| {
        cell.distance_squared(IVec3::splat(64)) < 4
    });
    let (carved, bytes) = show(1, &model);
    assert!(carved - blocks <= 17 && bytes <= 3 << 14, "{carved} of {blocks}, {bytes}");
}
