//! Where a scene is seen from.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use super::{file, mesh::Bounds};

const FOV: f32 = 40.0;
/// The seconds that varied views of a still camera's scene are spread over.
const STILL_SECONDS: f32 = 10.0;

/// A camera at one moment. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(super) position: Vec3,
    pub(super) target: Vec3,
    /// From the top of the frame to its bottom, in degrees.
    pub(super) fov: f32,
}

impl View {
    /// Turned round its target and raised, in radians, and `zoom` times as far from it.
    pub fn orbited(self, turn: f32, rise: f32, zoom: f32) -> Self {
        let arm = self.position - self.target;
        let yaw = arm.x.atan2(arm.z) + turn;
        let pitch = (arm.y.atan2(arm.x.hypot(arm.z)) + rise).clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01);
        let direction = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        Self { position: self.target + zoom * arm.length() * direction, ..self }
    }

    /// Moved right and up, by shares of the frame's height at its target.
    #[doc(hidden)]
    pub fn panned(self, across: f32, upwards: f32) -> Self {
        let ([right, up, _], height) = (self.axes(), 2.0 * self.distance() * self.slope());
        let shift = height * (across * right + upwards * up);
        Self { position: self.position + shift, target: self.target + shift, ..self }
    }

    pub(super) fn distance(self) -> f32 {
        self.position.distance(self.target)
    }

    /// Half the frame's height, one unit ahead.
    pub(super) fn slope(self) -> f32 {
        (self.fov.to_radians() / 2.0).tan()
    }

    /// Right, up and forward. Looking straight down, x is to the right.
    pub(super) fn axes(self) -> [Vec3; 3] {
        let forward = (self.target - self.position).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    fn numbers(self) -> [f32; 7] {
        let ([a, b, c], [d, e, f]) = (self.position.to_array(), self.target.to_array());
        [a, b, c, d, e, f, self.fov]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Camera {
    /// At least one, in order of time.
    keys: Vec<(f32, View)>,
    period: Option<f32>,
    pub near: f32,
}

impl Camera {
    /// What the file leaves out is chosen so that `subject` fills the frame.
    pub fn new(file: &file::Camera, subject: Bounds) -> Result<Self, String> {
        let (centre, radius) = subject.sphere().unwrap_or((Vec3::ZERO, 2.0));
        let view = |key: &file::Key| {
            let fov = key.fov.or(file.fov).map_or(FOV, |fov| fov.0);
            let target = key.target.or(file.target).map_or(centre, |point| point.0);
            let framing = target + Vec3::new(0.48, 0.36, 0.8) * radius / (fov.to_radians() / 2.0).sin();
            (
                key.time.0,
                View { position: key.position.or(file.position).map_or(framing, |point| point.0), target, fov },
            )
        };
        let still = [file::Key { time: super::values::Number(0.0), position: None, target: None, fov: None }];
        let mut keys: Vec<_> = if file.keys.is_empty() { &still } else { &file.keys[..] }.iter().map(view).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (period, span) = (file.period.map(|period| period.0), keys[keys.len() - 1].0 - keys[0].0);
        if let Some(pair) = keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!("two camera keys are at time {}; move one", pair[0].0));
        }
        if keys.iter().any(|(_, view)| view.distance() == 0.0) {
            return Err("the camera's position is its target; move one of them".into());
        }
        if period.is_some_and(|period| period <= span) {
            return Err(format!(
                "the camera's keys span {span} s; make `loop` longer, to leave time to return to the first"
            ));
        }
        // Reversed-Z loses nothing by a near plane that is very near.
        let near = file.near.map_or(0.1_f32.min(keys[0].1.distance() / 50.0), |near| near.0);
        Ok(Self { keys, period, near })
    }

    /// The least distance from a key to its target.
    pub fn closest(&self) -> f32 {
        self.keys.iter().map(|(_, view)| view.distance()).fold(f32::INFINITY, f32::min)
    }

    /// A key, counting on past either end.
    fn key(&self, index: isize) -> (f32, View) {
        let count = self.keys.len() as isize;
        let Some(period) = self.period else { return self.keys[index.clamp(0, count - 1) as usize] };
        let (time, view) = self.keys[index.rem_euclid(count) as usize];
        (time + period * index.div_euclid(count) as f32, view)
    }

    /// On a Catmull-Rom spline through the keys, with its slopes limited so that it never overshoots one.
    pub fn at(&self, time: f32) -> View {
        let start = self.keys[0].0;
        let time = self.period.map_or(time, |period| start + (time - start).rem_euclid(period));
        let next = self.keys.partition_point(|key| key.0 <= time) as isize;
        let keys = [-2, -1, 0, 1].map(|offset| self.key(next + offset));
        let ([t0, t1, t2, t3], [p0, p1, p2, p3]) = (keys.map(|key| key.0), keys.map(|key| key.1.numbers()));
        if t1 == t2 {
            return keys[1].1;
        }
        let (span, t) = (t2 - t1, (time - t1) / (t2 - t1));
        let at: [f32; 7] = std::array::from_fn(|i| {
            let tangent = |[a, b, c]: [f32; 3], [early, late]: [f32; 2]| {
                let slopes = [(b - a, early), (c - b, late)]
                    .map(|(change, time)| if time > 0.0 { change / time } else { (c - a) / span });
                let most = if slopes[0] * slopes[1] > 0.0 { 3.0 * slopes[0].abs().min(slopes[1].abs()) } else { 0.0 };
                span * ((c - a) / (early + late)).clamp(-most, most)
            };
            let (leaving, arriving) =
                (tangent([p0[i], p1[i], p2[i]], [t1 - t0, span]), tangent([p1[i], p2[i], p3[i]], [span, t3 - t2]));
            p1[i] + t * t * (3.0 - 2.0 * t) * (p2[i] - p1[i]) + t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
        });
        View { position: Vec3::from_slice(&at), target: Vec3::from_slice(&at[3..]), fov: at[6].clamp(1.0, 170.0) }
    }

    /// A camera that moves is followed closely, since its path is where the scene is meant to be seen from.
    pub fn varied(&self, index: usize) -> (f32, View) {
        // Multiples of these irrational numbers spread evenly, however many are taken.
        let steps = [0.618_034, 0.414_213_6, 0.732_050_8, 0.302_775_6];
        let [when, turn, rise, zoom] = steps.map(|step: f64| (0.5 + step * index as f64).fract() as f32);
        let (start, end) = (self.keys[0].0, self.key(self.keys.len() as isize).0);
        let (span, reach) = if self.keys.len() == 1 { (STILL_SECONDS, PI) } else { (end - start, 0.4) };
        let time = start + span * when;
        let (own, turn) = (self.at(time), reach * (2.0 * turn - 1.0));
        let mut view = own.orbited(turn, 0.35 * rise - 0.05, 0.75 + 0.5 * zoom);
        // Any lower might be under the floor.
        view.position.y = view.position.y.max(own.position.y.min(own.target.y));
        (time, view)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera(text: &str) -> Camera {
        Camera::new(&toml::from_str(text).unwrap(), Bounds::EMPTY).unwrap()
    }

    #[test]
    fn equal_keys_hold_still_and_varied_views_stay_above_a_low_camera() {
        let keys = [(0, 8.0), (1, 0.25), (9, 0.25), (10, 8.0)]
            .map(|(time, y)| format!("{{time = {time}, position = [0, {y}, 6]}}"));
        let camera = camera(&format!("target = [0, 1, 0]\nkeys = [{}]", keys.join(", ")));
        assert_eq!(camera.at(5.0).position.y, 0.25);
        assert!((0..100).all(|index| camera.varied(index).1.position.y >= 0.25));
    }

    #[test]
    fn the_path_goes_through_its_keys_and_then_holds_or_loops() {
        let keys = "keys = [{time = 3, position = [4, 0, 1]}, {time = 1, position = [0, 0, 1]}]\n";
        let x = |camera: &Camera, time| camera.at(time).position.x;
        let (held, looped) = (camera(keys), camera(&format!("{keys}loop = 4")));
        assert_eq!([0.0, 1.0, 1.5, 3.0, 9.0].map(|time| x(&held, time)), [0.0, 0.0, 1.0, 4.0, 4.0]);
        assert_eq!([0.0, 1.0, 2.0, 3.0, 4.0, 9.0].map(|time| x(&looped, time)), [2.0, 0.0, 2.0, 4.0, 2.0, 0.0]);
    }
}
