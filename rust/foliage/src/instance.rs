//! One blade, tree or rock, and how it stands.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{DAffine3, DVec3, I8Vec3, IVec3, Mat3, Vec2, Vec3};
use quarry_light::Light;

/// Names an instance: the cell that it stands on, and its number among that cell's candidates.
pub type InstanceKey = (IVec3, u8);

/// The cosine and sine of each way that an instance can face.
static HEADINGS: LazyLock<[Vec2; 256]> =
    LazyLock::new(|| std::array::from_fn(|at| Vec2::from_angle(at as f32 * TAU / 256.0)));

/// One placed instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// The cell that it stands on.
    pub cell: IVec3,
    /// Its number among that cell's candidates.
    pub number: u8,
    /// The light in the cell above that.
    pub light: Light,
    /// Its foot, from the cell's corner.
    pub(crate) offset: Vec3,
    /// The ground's normal, times 127.
    pub(crate) normal: I8Vec3,
    /// Random bytes: for its heading, its scale, its rank in thinning, and its shader.
    pub(crate) random: [u8; 4],
}

impl Instance {
    /// Returns the instance's name.
    pub fn key(&self) -> InstanceKey {
        (self.cell, self.number)
    }

    /// Returns the position of its foot, in cells.
    pub fn position(&self) -> DVec3 {
        self.cell.as_dvec3() + self.offset.as_dvec3()
    }

    #[inline(always)]
    pub(crate) fn foot_from(&self, origin: IVec3) -> Vec3 {
        (self.cell - origin).as_vec3() + self.offset
    }
}

/// How the instances of one kind are scaled and tilted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The least and the greatest scale, from a mesh's units to cells.
    pub scales: [f32; 2],
    /// How far an instance leans from upright towards the ground's normal, from 0 to 1.
    pub alignment: f32,
}

impl Pose {
    /// Returns the transform from an instance's mesh to the world's cells.
    pub fn transform(&self, instance: &Instance) -> DAffine3 {
        let basis = self.basis(instance, &HEADINGS);
        DAffine3::from_mat3_translation(basis.as_dmat3(), instance.position())
    }

    /// Returns a function for the rotation and scale of many instances.
    pub(crate) fn bases(&self) -> impl Fn(&Instance) -> Mat3 {
        let headings = &*HEADINGS;
        move |instance| self.basis(instance, headings)
    }

    #[inline(always)]
    fn basis(&self, instance: &Instance, headings: &[Vec2; 256]) -> Mat3 {
        let [heading, size, ..] = instance.random;
        let [least, greatest] = self.scales;
        let scale = least + (greatest - least) * (f32::from(size) / 255.0);
        let Vec2 { x: cos, y: sin } = headings[usize::from(heading)] * scale;
        let x = Vec3::new(cos, 0.0, -sin);
        let z = Vec3::new(sin, 0.0, cos);
        if self.alignment == 0.0 {
            return Mat3::from_cols(x, Vec3::Y * scale, z);
        }
        let up = (Vec3::Y * 127.0).lerp(instance.normal.as_vec3(), self.alignment).normalize();
        // The shortest turn from upright to `up`, as it acts on a level vector.
        let halfway = (up + Vec3::Y) / (1.0 + up.y);
        Mat3::from_cols(x - halfway * x.dot(up), up * scale, z - halfway * z.dot(up))
    }
}
