//! The format of an exported region: a box of cells with the names of its types.

use glam::IVec3;
use quarry_voxel::{CellArray, CellData, Damage, Liquid, MAX_BULK_CELLS, TypeId};

use super::planes::{EncodedPlanes, Planes};
use super::wire::{self, Cursor, Malformed, put_counted};

const MAGIC: &[u8; 8] = b"QRREGION";
/// Version 2 added cell data, orientations and liquids. A region with none is written as version 1, which more games can read.
const VERSION: u32 = 2;

/// An exported box of cells, ordered x fastest, then z, then y.
pub struct RegionData {
    /// The world position that the first cell was exported from.
    pub from: IVec3,
    /// Cells along each side.
    pub size: IVec3,
    /// The names of the region's types, whose ids count from 1.
    pub names: Vec<String>,
    planes: Planes,
}

impl RegionData {
    /// Creates a region of empty cells, which may number up to [`MAX_BULK_CELLS`].
    pub fn new(from: IVec3, size: IVec3) -> Self {
        let planes = Planes::new(size.as_u64vec3().element_product() as usize);
        Self { from, size, names: Vec::new(), planes }
    }

    /// Sets a run of cells, from an index on.
    pub fn set(&mut self, first: usize, densities: &[u8], types: &[TypeId]) {
        self.planes.set(first, densities, types);
    }

    /// Sets the orientations of a run of cells, from an index on. Air must be upright.
    pub fn set_orientations(&mut self, first: usize, run: &[u8]) {
        self.planes.set_orientations(first, run);
    }

    /// Sets the liquids of a run of cells, from an index on.
    pub fn set_liquids(&mut self, first: usize, run: &[Liquid]) {
        self.planes.set_liquids(first, run);
    }

    /// Sets the damage of the solid cell at an index.
    pub fn set_damage(&mut self, index: usize, damage: Damage) {
        self.planes.damage.insert(index, damage);
    }

    /// Sets the data of the cell at an index.
    pub fn set_data(&mut self, index: usize, data: CellData) {
        self.planes.data.insert(index, data);
    }

    /// Returns the cells for pasting with their first at `from`, in which each type is `ids[type]`.
    pub fn into_cells(self, from: IVec3, ids: &[TypeId]) -> CellArray {
        self.planes.into_cells(from, self.size, ids)
    }

    /// Encodes the region.
    pub fn encode(&self) -> Vec<u8> {
        let is_plain = self.planes.data.is_empty()
            && self.planes.orientations.is_empty()
            && self.planes.liquids.is_empty();
        let version = if is_plain { 1 } else { VERSION };
        let mut bytes = [&MAGIC[..], &version.to_le_bytes()].concat();
        let corners = [self.from, self.size].map(|corner| corner.to_array());
        bytes.extend(corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend((self.names.len() as u32).to_le_bytes());
        self.names.iter().for_each(|name| put_counted(&mut bytes, name.as_bytes()));
        self.planes.encode(&mut bytes);
        wire::seal(&[], bytes)
    }

    /// Decodes and validates a region.
    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Malformed::Has("no exported region in it"))?;
        let version = Cursor(rest).u32()?;
        if version > VERSION {
            return Err(Malformed::Newer("region format", version, VERSION));
        }
        let mut body = Cursor(wire::unseal(&[], bytes)?);
        body.array::<12>()?;
        let mut vector =
            || Ok(IVec3::new(body.u32()? as i32, body.u32()? as i32, body.u32()? as i32));
        let from = vector()?;
        let size = vector()?;
        let cells = size.as_u64vec3().to_array().into_iter().fold(1, u64::saturating_mul);
        let types = body.u32()?;
        if version == 0 || size.min_element() < 0 || cells > MAX_BULK_CELLS || types > 0xffff {
            return Err(Malformed::Has("an impossible size"));
        }
        let names = (0..types).map(|_| body.text()).collect::<Result<Vec<_>, _>>()?;
        let planes = EncodedPlanes::find(body, cells as usize, names.len())?.unpack()?;
        Ok(Self { from, size, names, planes })
    }
}
