//! A video's frames out of one ffmpeg and into another.

mod encode;
mod matroska;
mod probe;
mod tool;

use std::{
    io::{Read, Write},
    path::Path,
    sync::mpsc,
};

use anyhow::{Context, Result, bail};
use scumble_model::{Frame, Pixels, files::Batch};

use self::{
    probe::Video,
    tool::{Running, Tool, url},
};
use crate::{interrupt, overlap::overlap, progress::Progress};

const EXTENSIONS: &str = "mp4 mkv mov webm 3gp avi flv gif m2ts m4v mpeg mpg mts mxf nut ogv ts wmv y4m";
/// Without these, ffmpeg's conversions darken a picture and smear its colours.
const SCALER: &str = "flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp";

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_video(path: &Path) -> bool {
    !path.is_dir() && EXTENSIONS.split(' ').any(|known| known == extension(path))
}

/// Writes `input` to `out` with every frame changed, and gives their number. `extra` are options for the encoder.
pub fn filter(
    input: &Path,
    out: &Path,
    extra: &[String],
    mut change: impl FnMut(&mut Frame) -> Result<()>,
) -> Result<usize> {
    if !is_video(out) {
        bail!("cannot tell a video format from the name {}; end it in .mp4, .mkv, .mov or .webm", out.display());
    }
    let video = Video::probe(input)?;
    if matches!(video.tag("color_transfer"), Some("smpte2084" | "arib-std-b67")) {
        note!("warning: {} is HDR, and looks are learned on ordinary pictures; tone-map it first", input.display());
    }
    interrupt::catch("stopping")?;
    let mut batch = Batch::default();
    let staged = batch.reserve(out)?;
    let (mut decoder, times) = decoder(&video, input)?;
    let mut from = decoder.child.stdout.take().expect("it is piped");
    let ([width, height], is_deep) = (video.size, video.is_deep());
    let mut frames = std::iter::from_fn(move || {
        let mut pixels = if is_deep {
            Pixels::Sixteen(vec![[0; 4]; width * height])
        } else {
            Pixels::Eight(vec![[0; 4]; width * height])
        };
        from.read_exact(bytes(&mut pixels)).ok()?;
        Some((times.recv().ok()?, Frame { width, height, pixels, depth: None }))
    })
    .peekable();
    let Some(&(first, _)) = frames.peek() else {
        let said = decoder.finish().unwrap_or_else(|error| error.to_string());
        bail!("{} has no frames that can be decoded ({said}); check that it plays", input.display());
    };
    let mut encoder = encode::start(&video, input, &staged, first, extra)?;
    let mut to = encoder.child.stdin.take().expect("it is piped");

    let (mut progress, mut count) = (Progress::new("frame"), 0);
    let work = |(time, mut frame)| {
        progress.set(count, video.frames.max(count + 1), "");
        count += 1;
        change(&mut frame).map(|()| (time, frame))
    };
    let mut head = matroska::head(video.size, video.rate, if is_deep { *b"RBA\x40" } else { *b"RGBA" });
    let written =
        overlap(frames.take_while(|_| !interrupt::is_caught()), work, move |(time, mut frame): (u64, Frame)| {
            let bytes = bytes(&mut frame.pixels);
            to.write_all(&[std::mem::take(&mut head), matroska::frame(time, bytes.len())].concat())?;
            Ok(to.write_all(bytes)?)
        });
    drop(progress);
    if interrupt::is_caught() {
        bail!("stopped, so {} was not written", out.display());
    }
    match written {
        // A broken pipe only shows that the encoder has ended: by failing, or because `extra` told it to.
        Err(error) if error.is::<std::io::Error>() => {}
        Err(error) => return Err(error),
        Ok(()) => {
            let said = decoder.finish().with_context(|| format!("cannot decode {}", input.display()))?;
            if !said.is_empty() {
                note!("warning: {} is damaged, so frames may be missing: {said}", input.display());
            }
        }
    }
    encoder.finish().with_context(|| format!("ffmpeg cannot write {}", out.display()))?;
    batch.commit()?;
    Ok(count)
}

fn bytes(pixels: &mut Pixels) -> &mut [u8] {
    match pixels {
        Pixels::Eight(pixels) => pixels.as_flattened_mut(),
        Pixels::Sixteen(pixels) => bytemuck::cast_slice_mut(pixels),
    }
}

/// It writes frames to its stdout. The channel gives each one's time, in nanoseconds from the file's start.
fn decoder(video: &Video, input: &Path) -> Result<(Running, mpsc::Receiver<u64>)> {
    let ([width, height], format) = (video.size, if video.is_deep() { "rgba64le" } else { "rgba" });
    let convert = format!(
        "scale={width}:{height}:in_color_matrix={}:in_range={}:{SCALER},format={format}",
        video.matrix(),
        video.range()
    );
    // The second filter prints the time of each frame that has the first's mark.
    let print = r"settb=1/1000000000,metadata=add:scumble:1,metadata=print:scumble:file=pipe\\:2:direct=1";
    let output = format!(
        "-map 0:{} -vf {convert},{print} -fps_mode passthrough -enc_time_base {} -f rawvideo -",
        video.index, video.time_base
    );
    let (sender, times) = mpsc::channel();
    let mut next = 0.0_f64;
    let frame_time = 1e9 / video.rate;
    let take = move |line: &str| {
        if let Some(rest) = line.strip_prefix("frame:").and_then(|rest| rest.split_once("pts:")) {
            let time = rest.1.split(' ').next().and_then(|text| text.parse().ok()).unwrap_or(next).max(0.0);
            next = time + frame_time;
            _ = sender.send(time as u64);
        }
        line.starts_with("frame:") || line == "scumble=1"
    };
    Ok((
        Tool::new("ffmpeg")
            .words("-nostdin -i")
            .arg(url(input))
            .words(&output)
            .words(&video.timeline(0))
            .start(take)?,
        times,
    ))
}
