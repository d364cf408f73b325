//! Conversions between Godot's value types and those of the other crates.

use glam::{DAffine3, DVec3, IVec3};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::CellBox;

/// A Godot value that has a counterpart in the other crates.
pub trait ToPlain {
    type Plain;
    fn to_plain(self) -> Self::Plain;
}

/// A value of the other crates that has a counterpart in Godot.
pub trait ToEngine {
    type Engine;
    fn to_engine(self) -> Self::Engine;
}

impl ToPlain for Vector3i {
    type Plain = IVec3;
    fn to_plain(self) -> IVec3 {
        IVec3::new(self.x, self.y, self.z)
    }
}

impl ToPlain for Vector3 {
    type Plain = DVec3;
    fn to_plain(self) -> DVec3 {
        DVec3::from(self.to_array().map(f64::from))
    }
}

impl ToPlain for Transform3D {
    type Plain = DAffine3;
    fn to_plain(self) -> DAffine3 {
        let [x, y, z] = self.basis.to_cols().map(ToPlain::to_plain);
        DAffine3::from_cols(x, y, z, self.origin.to_plain())
    }
}

impl ToEngine for [u8; 3] {
    type Engine = Color;
    fn to_engine(self) -> Color {
        Color::from_rgba8(self[0], self[1], self[2], u8::MAX)
    }
}

impl ToEngine for IVec3 {
    type Engine = Vector3i;
    fn to_engine(self) -> Vector3i {
        Vector3i::new(self.x, self.y, self.z)
    }
}

impl ToEngine for DVec3 {
    type Engine = Vector3;
    fn to_engine(self) -> Vector3 {
        Vector3::from_array(self.as_vec3().to_array())
    }
}

impl ToEngine for DAffine3 {
    type Engine = Transform3D;
    fn to_engine(self) -> Transform3D {
        let [x, y, z, origin] = self.to_cols_array_2d().map(|c| DVec3::from(c).to_engine());
        Transform3D::from_cols(x, y, z, origin)
    }
}

impl ToEngine for CellBox {
    type Engine = Aabb;
    fn to_engine(self) -> Aabb {
        Aabb::new(self.min.as_dvec3().to_engine(), self.size().as_dvec3().to_engine())
    }
}

/// Returns an uncompressed copy of an image in `format` with no mipmaps, if its pixels can be read.
pub fn plain_image(image: &Gd<Image>, format: Format) -> Option<Gd<Image>> {
    let mut copy = Image::new_gd();
    copy.copy_from(image);
    if copy.is_empty() || (copy.is_compressed() && copy.decompress() != Error::OK) {
        return None;
    }
    copy.clear_mipmaps();
    copy.convert(format);
    Some(copy)
}
