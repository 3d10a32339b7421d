//! Timing a frame's passes on the GPU.

use std::time::{Duration, Instant};

use wgpu::{CommandEncoder, Device, QuerySet};

use crate::offscreen::{Gpu, GpuError};

/// WebGPU's most. Passes that might not fit go untimed.
const QUERY_COUNT: u32 = 4096;
/// What the largest style takes.
const MAX_QUERIES_PER_PASS: u32 = 1026;

const MIN_FRAMES: usize = 4;
const MIN_DURATION: Duration = Duration::from_secs(1);

/// How long one pass of a frame takes on the GPU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// `shadows`, `scene`, `depth resolve`, a screen graph's file name, or a style's name. OpenGL adds
    /// `depth sample 1` to `depth sample 4`.
    pub name: String,
    /// From its start to its end.
    pub microseconds: f64,
}

/// `None` if the device has no timestamps.
pub(super) fn create_queries(device: &Device) -> Option<QuerySet> {
    if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        return None;
    }
    let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERY_COUNT };
    Some(device.create_query_set(&descriptor))
}

/// Hands out one frame's timestamps in order, and remembers whose they are.
pub(super) struct Timer {
    queries: QuerySet,
    passes: Vec<TimedPass>,
    used: u32,
}

struct TimedPass {
    name: String,
    first_query: u32,
    last_query: u32,
}

/// Where a pass may write its timestamps.
pub(super) struct FreeQueries {
    pub set: QuerySet,
    pub first: u32,
}

impl Timer {
    pub fn new(queries: QuerySet) -> Self {
        Self { queries, passes: Vec::new(), used: 0 }
    }

    /// `None` once there may be too few left.
    pub fn free_queries(&self) -> Option<FreeQueries> {
        let has_room = self.used + MAX_QUERIES_PER_PASS <= QUERY_COUNT;
        has_room.then(|| FreeQueries { set: self.queries.clone(), first: self.used })
    }

    /// Notes that a pass writes the first `count` of the free queries.
    pub fn claim(&mut self, name: &str, count: u32) {
        self.passes.push(TimedPass { name: name.into(), first_query: self.used, last_query: self.used + count - 1 });
        self.used += count;
    }

    /// Submits the frame's commands, and waits for them.
    pub fn submit_and_read(self, gpu: &Gpu, commands: CommandEncoder) -> Result<Vec<PassTime>, GpuError> {
        let timestamps = gpu.timestamps(commands, &self.queries, self.used)?;
        let nanoseconds_per_tick = f64::from(gpu.queue().get_timestamp_period());
        let mut times = Vec::new();
        for pass in self.passes {
            let ticks = timestamps[pass.last_query as usize].saturating_sub(timestamps[pass.first_query as usize]);
            times.push(PassTime { name: pass.name, microseconds: ticks as f64 * nanoseconds_per_tick / 1000.0 });
        }
        Ok(times)
    }
}

/// Each pass's median over many frames, all of which have the same passes.
pub(super) fn medians(
    mut time_frame: impl FnMut() -> Result<Vec<PassTime>, GpuError>,
) -> Result<Vec<PassTime>, GpuError> {
    let start = Instant::now();
    let mut frames = Vec::new();
    while frames.len() < MIN_FRAMES || start.elapsed() < MIN_DURATION {
        frames.push(time_frame()?);
    }
    // The first half only brings the GPU's clock up to speed.
    let warm_frames = &frames[frames.len() / 2..];

    let mut medians = Vec::new();
    for (index, pass) in frames[0].iter().enumerate() {
        let mut times: Vec<f64> = warm_frames.iter().map(|frame| frame[index].microseconds).collect();
        times.sort_by(f64::total_cmp);
        medians.push(PassTime { name: pass.name.clone(), microseconds: times[times.len() / 2] });
    }
    Ok(medians)
}
