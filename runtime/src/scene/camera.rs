//! The path that a scene is seen from.

use std::f32::consts::PI;

use glam::Vec3;

use super::{
    View, file,
    mesh::{Bounds, Sphere},
    values::{Fov, Number},
};

/// In degrees.
const DEFAULT_FOV: f32 = 40.0;
/// From the target to a camera that is given no position. Its length is 1.
const DEFAULT_DIRECTION: Vec3 = Vec3::new(0.48, 0.36, 0.8);
/// What is framed in a scene with no objects.
const DEFAULT_SUBJECT: Sphere = Sphere { centre: Vec3::ZERO, radius: 2.0 };
/// The seconds that varied views of a still camera's scene are spread over.
const STILL_SECONDS: f32 = 10.0;

#[derive(Debug, thiserror::Error)]
pub(super) enum CameraError {
    #[error("two camera keys are at time {0}; move one")]
    SameTime(f32),
    #[error("the camera's position is its target; move one of them")]
    AtItsTarget,
    #[error("the camera's keys span {span} s; make `loop` longer, to leave time to return to the first")]
    LoopTooShort { span: f32 },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Keyframe {
    /// In seconds.
    pub time: f32,
    pub view: View,
}

impl Keyframe {
    /// What a key leaves out comes from its camera's table, or else is chosen so that `subject` fills the frame.
    fn new(key: &file::Key, table: &file::Camera, subject: Sphere) -> Self {
        let fov = key.fov.or(table.fov).map_or(DEFAULT_FOV, |fov| fov.0);
        let target = key.target.or(table.target).map_or(subject.centre, |point| point.0);
        let position = match key.position.or(table.position) {
            Some(point) => point.0,
            None => target + DEFAULT_DIRECTION * subject.radius / (fov.to_radians() / 2.0).sin(),
        };
        Self { time: key.time.0, view: View { position, target, fov } }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Camera {
    /// At least one, in order of time.
    keys: Vec<Keyframe>,
    /// The seconds after which the path starts again.
    period: Option<f32>,
    /// The distance to the near plane.
    pub near: f32,
}

impl Camera {
    /// What the table leaves out is chosen so that `subject` fills the frame.
    pub fn new(table: &file::Camera, subject: Bounds) -> Result<Self, CameraError> {
        let subject = subject.sphere().unwrap_or(DEFAULT_SUBJECT);
        let mut keys: Vec<_> = table.keys.iter().map(|key| Keyframe::new(key, table, subject)).collect();
        if keys.is_empty() {
            let still = file::Key { time: Number(0.0), position: None, target: None, fov: None };
            keys.push(Keyframe::new(&still, table, subject));
        }
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));

        if let Some(pair) = keys.windows(2).find(|pair| pair[0].time == pair[1].time) {
            return Err(CameraError::SameTime(pair[0].time));
        }
        if keys.iter().any(|key| key.view.distance() == 0.0) {
            return Err(CameraError::AtItsTarget);
        }
        let period = table.period.map(|period| period.0);
        let span = keys[keys.len() - 1].time - keys[0].time;
        if period.is_some_and(|period| period <= span) {
            return Err(CameraError::LoopTooShort { span });
        }

        // Reversed-Z loses nothing by a near plane that is very near.
        let default_near = f32::min(0.1, keys[0].view.distance() / 50.0);
        let near = table.near.map_or(default_near, |near| near.0);
        Ok(Self { keys, period, near })
    }

    /// The least distance from a key to its target.
    pub fn least_distance(&self) -> f32 {
        self.keys.iter().map(|key| key.view.distance()).fold(f32::INFINITY, f32::min)
    }

    /// A key, counting on past either end: round the loop if there is one, and otherwise staying at that end.
    fn key(&self, index: isize) -> Keyframe {
        let count = self.keys.len() as isize;
        let Some(period) = self.period else {
            return self.keys[index.clamp(0, count - 1) as usize];
        };
        let key = self.keys[index.rem_euclid(count) as usize];
        let laps = index.div_euclid(count) as f32;
        Keyframe { time: key.time + period * laps, view: key.view }
    }

    pub fn view_at(&self, mut time: f32) -> View {
        if let Some(period) = self.period {
            let start = self.keys[0].time;
            time = start + (time - start).rem_euclid(period);
        }
        let next = self.keys.partition_point(|key| key.time <= time) as isize;
        let segment = Segment {
            before: self.key(next - 2),
            start: self.key(next - 1),
            end: self.key(next),
            after: self.key(next + 1),
        };
        segment.view_at(time)
    }

    /// One of an endless series of times and views that spread evenly along the path and round it.
    ///
    /// A camera that moves is followed closely, since its path is where the scene is meant to be seen from.
    pub fn varied(&self, index: usize) -> Keyframe {
        // Multiples of an irrational number spread evenly over 0..1, however many are taken.
        let spread = |irrational: f64| (0.5 + irrational * index as f64).fract() as f32;

        let is_still = self.keys.len() == 1;
        let start = self.keys[0].time;
        let end = self.key(self.keys.len() as isize).time;
        let duration = if is_still { STILL_SECONDS } else { end - start };
        let time = start + duration * spread(0.618_034);

        let max_turn = if is_still { PI } else { 0.4 };
        let turn = max_turn * (2.0 * spread(0.414_213_6) - 1.0);
        let rise = 0.35 * spread(0.732_050_8) - 0.05;
        let zoom = 0.75 + 0.5 * spread(0.302_775_6);
        let on_path = self.view_at(time);
        let mut view = on_path.orbited(turn, rise, zoom);

        // Any lower might be under the floor.
        let lowest = on_path.position.y.min(on_path.target.y);
        view.position.y = view.position.y.max(lowest);
        Keyframe { time, view }
    }
}

/// The piece of a Catmull-Rom spline between two keys, with the keys on either side that set its slopes.
struct Segment {
    before: Keyframe,
    start: Keyframe,
    end: Keyframe,
    after: Keyframe,
}

/// One of a key's numbers, with the key's time.
#[derive(Clone, Copy)]
struct Knot {
    time: f32,
    value: f32,
}

impl Segment {
    fn duration(&self) -> f32 {
        self.end.time - self.start.time
    }

    fn view_at(&self, time: f32) -> View {
        // Beyond either end of a path that doesn't loop.
        if self.start.time == self.end.time {
            return self.start.view;
        }
        View {
            position: self.vector_at(time, |view| view.position),
            target: self.vector_at(time, |view| view.target),
            fov: self.number_at(time, |view| view.fov).clamp(Fov::MIN, Fov::MAX),
        }
    }

    fn vector_at(&self, time: f32, vector: impl Fn(View) -> Vec3) -> Vec3 {
        Vec3::new(
            self.number_at(time, |view| vector(view).x),
            self.number_at(time, |view| vector(view).y),
            self.number_at(time, |view| vector(view).z),
        )
    }

    /// Cubic Hermite interpolation of one of a view's numbers.
    fn number_at(&self, time: f32, number: impl Fn(View) -> f32) -> f32 {
        let knot = |key: Keyframe| Knot { time: key.time, value: number(key.view) };
        let start = knot(self.start);
        let end = knot(self.end);
        let leaving = self.tangent(knot(self.before), start, end);
        let arriving = self.tangent(start, end, knot(self.after));

        let t = (time - start.time) / self.duration();
        let eased = t * t * (3.0 - 2.0 * t) * (end.value - start.value);
        let bend = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
        start.value + eased + bend
    }

    /// The slope at `here` times the segment's duration, limited so that the curve never overshoots a key.
    fn tangent(&self, previous: Knot, here: Knot, next: Knot) -> f32 {
        let change = next.value - previous.value;
        let time_in = here.time - previous.time;
        let time_out = next.time - here.time;
        // At an end of the path a key is its own neighbour, and takes the slope of its other side.
        let slope_in = if time_in > 0.0 { (here.value - previous.value) / time_in } else { change / self.duration() };
        let slope_out = if time_out > 0.0 { (next.value - here.value) / time_out } else { change / self.duration() };

        let is_monotonic = slope_in * slope_out > 0.0;
        let limit = if is_monotonic { 3.0 * slope_in.abs().min(slope_out.abs()) } else { 0.0 };
        let slope = change / (time_in + time_out);
        self.duration() * slope.clamp(-limit, limit)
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
        let camera = camera(
            "target = [0, 1, 0]
            keys = [
                { time = 0, position = [0, 8, 6] },
                { time = 1, position = [0, 0.25, 6] },
                { time = 9, position = [0, 0.25, 6] },
                { time = 10, position = [0, 8, 6] },
            ]",
        );
        assert_eq!(camera.view_at(5.0).position.y, 0.25);
        assert!((0..100).all(|index| camera.varied(index).view.position.y >= 0.25));
    }

    #[test]
    fn the_path_goes_through_its_keys_and_then_holds_or_loops() {
        let keys = "keys = [{time = 3, position = [4, 0, 1]}, {time = 1, position = [0, 0, 1]}]\n";

        let held = camera(keys);
        for (time, x) in [(0.0, 0.0), (1.0, 0.0), (1.5, 1.0), (3.0, 4.0), (9.0, 4.0)] {
            assert_eq!(held.view_at(time).position.x, x, "held, at {time} s");
        }

        let looped = camera(&format!("{keys}loop = 4"));
        for (time, x) in [(0.0, 2.0), (1.0, 0.0), (2.0, 2.0), (3.0, 4.0), (4.0, 2.0), (9.0, 0.0)] {
            assert_eq!(looped.view_at(time).position.x, x, "looped, at {time} s");
        }
    }
}
