//! A frame to try screen graphs on.

use scumble_pictures::{Frame, Sample};

/// Lengths are in heights of the frame, from its middle, with y downwards.
struct Ball {
    x: f32,
    y: f32,
    radius: f32,
    color: [f32; 3],
}

/// From the nearest to the farthest.
const BALLS: [Ball; 3] = [
    Ball { x: 0.05, y: 0.2, radius: 0.24, color: [0.9, 0.3, 0.2] },
    Ball { x: -0.35, y: 0.08, radius: 0.17, color: [0.3, 0.75, 0.3] },
    Ball { x: 0.4, y: 0.0, radius: 0.11, color: [0.3, 0.45, 0.95] },
];

/// The y at which the floor meets the sky. The floor's near/z is its distance below that.
const HORIZON: f32 = -0.1;

/// What is seen at a point.
struct Hit {
    color: [f32; 3],
    /// near/z.
    depth: f32,
}

impl Ball {
    fn hit(&self, x: f32, y: f32) -> Option<Hit> {
        let normal_x = (x - self.x) / self.radius;
        let normal_y = (y - self.y) / self.radius;
        let normal_z_squared = 1.0 - normal_x * normal_x - normal_y * normal_y;
        if normal_z_squared <= 0.0 {
            return None;
        }
        let normal_z = normal_z_squared.sqrt();
        let light = 0.6 + 0.35 * (normal_z - normal_x - normal_y);
        // It is as near as the floor under it, and bulges a little towards the camera.
        let depth = self.y + self.radius * (1.0 + 0.2 * normal_z) - HORIZON;
        Some(Hit { color: self.color.map(|channel| channel * light), depth })
    }
}

fn floor_or_sky(y: f32) -> Hit {
    if y > HORIZON {
        Hit { color: [0.75, 0.7, 0.6], depth: y - HORIZON }
    } else {
        Hit { color: [0.9 + y, 0.9 + y / 2.0, 1.0], depth: 0.0 }
    }
}

/// Three shaded balls on a floor under a sky, with their depth: a scene for screen graphs that needs no GPU.
pub fn test_card([width, height]: [usize; 2]) -> Frame {
    let mut depth = Vec::with_capacity(width * height);
    let mut frame = Frame::from_fn(width, height, |column, row| {
        let x = (column as f32 - width as f32 / 2.0) / height as f32;
        let y = (row as f32 - height as f32 / 2.0) / height as f32;
        let hit = BALLS.iter().find_map(|ball| ball.hit(x, y)).unwrap_or_else(|| floor_or_sky(y));
        depth.push(hit.depth);
        let [red, green, blue] = hit.color;
        [red, green, blue, 1.0].map(u8::from_unit)
    });
    frame.depth = Some(depth);
    frame
}
