//! A camera at one moment.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

/// In radians. Orbiting stops just short of straight up and down, where a view would flip over.
const MAX_PITCH: f32 = FRAC_PI_2 - 0.01;

/// A camera at one moment. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(super) position: Vec3,
    pub(super) target: Vec3,
    /// From the top of the frame to its bottom, in degrees.
    pub(super) fov: f32,
}

/// A view's directions in the world, each of length 1.
pub(super) struct Axes {
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
}

impl View {
    /// Turned round its target and raised, in radians, and `zoom` times as far from it.
    pub fn orbited(self, turn: f32, rise: f32, zoom: f32) -> Self {
        let offset = self.position - self.target;
        let yaw = offset.x.atan2(offset.z) + turn;
        let pitch = offset.y.atan2(offset.x.hypot(offset.z)) + rise;
        let pitch = pitch.clamp(-MAX_PITCH, MAX_PITCH);
        let direction = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        Self { position: self.target + zoom * offset.length() * direction, ..self }
    }

    /// Moved right and up, by shares of the frame's height at its target.
    pub fn panned(self, across: f32, upwards: f32) -> Self {
        let axes = self.axes();
        let frame_height = 2.0 * self.distance() * self.tan_half_fov();
        let shift = frame_height * (across * axes.right + upwards * axes.up);
        Self { position: self.position + shift, target: self.target + shift, ..self }
    }

    /// How far what an earlier view looked at has moved from the middle of the frame, right and down, in the frame's
    /// heights. After a cut, when it is out of sight, that counts as no move.
    pub(super) fn drift_from(self, earlier: Self) -> [f32; 2] {
        let axes = self.axes();
        let offset = earlier.target - self.position;
        let frame_height = 2.0 * offset.dot(axes.forward) * self.tan_half_fov();
        let moved = earlier.target - self.target;
        let drift = [moved.dot(axes.right) / frame_height, -moved.dot(axes.up) / frame_height];
        if frame_height > 0.0 && drift.iter().all(|share| share.abs() <= 1.0) { drift } else { [0.0; 2] }
    }

    /// To its target.
    pub(super) fn distance(self) -> f32 {
        self.position.distance(self.target)
    }

    /// Half the frame's height, one unit ahead.
    pub(super) fn tan_half_fov(self) -> f32 {
        (self.fov.to_radians() / 2.0).tan()
    }

    /// Looking straight down, x is to the right.
    pub(super) fn axes(self) -> Axes {
        let forward = (self.target - self.position).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        Axes { right, up: right.cross(forward), forward }
    }
}
