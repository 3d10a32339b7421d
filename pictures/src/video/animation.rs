//! What a GIF or an animated PNG has that other videos lack: a delay for each frame, the last too, and loops.

use std::{fs::File, io::BufReader, path::Path};

use super::{VideoError, process::Tools, report::Report};

/// The most frames a second that an animation is given in a format with one rate.
const HIGHEST_RATE: f64 = 60.0;

pub struct Animation {
    /// How long each frame is shown, in nanoseconds.
    pub delays: Vec<u64>,
    pub plays: Plays,
}

/// How often an animation is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plays {
    /// At least 1.
    Times(u32),
    Forever,
}

impl Animation {
    /// `demuxer` is ffprobe's name for the file's format. Gives none for any other video.
    pub fn probe(tools: &Tools, path: &Path, demuxer: &str) -> Result<Option<Self>, VideoError> {
        // ffprobe doesn't report loops. A header that only ffmpeg can read is taken to have none.
        let plays = match demuxer {
            "gif" => gif_plays(path),
            "apng" => apng_plays(path),
            _ => return Ok(None),
        };
        let packets = Report::of(tools, path, "-show_entries packet=duration_time")?.packets;
        let seconds = packets.iter().map(|packet| packet.duration_time.parse().unwrap_or(0.0));
        let delays = seconds.map(|seconds: f64| (seconds * 1e9).round() as u64).collect();
        Ok(Some(Self { delays, plays: plays.unwrap_or(Plays::Times(1)) }))
    }

    /// Frames a second, at which even the briefest frame is shown.
    pub fn rate(&self) -> Option<f64> {
        let briefest = self.delays.iter().filter(|&&delay| delay > 0).min()?;
        Some((1e9 / *briefest as f64).min(HIGHEST_RATE))
    }

    pub fn loops(&self) -> bool {
        self.delays.len() > 1 && self.plays != Plays::Times(1)
    }
}

fn gif_plays(path: &Path) -> Option<Plays> {
    let decoder = gif::Decoder::new(File::open(path).ok()?).ok()?;
    Some(match decoder.repeat() {
        gif::Repeat::Finite(repeats) => Plays::Times(u32::from(repeats) + 1),
        gif::Repeat::Infinite => Plays::Forever,
    })
}

fn apng_plays(path: &Path) -> Option<Plays> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    Some(match reader.info().animation_control?.num_plays {
        0 => Plays::Forever,
        times => Plays::Times(times),
    })
}
