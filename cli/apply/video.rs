//! `scumble apply` on a video.

use std::path::Path;

use anyhow::{Error, Result, anyhow, bail};
use scumble_pictures::video::{self, Event, Notice, VideoError};

use super::{
    Apply,
    looks::{Looks, NamedStyle},
};
use crate::{interrupt, options, progress::Progress};

/// Files that can be read both as a video and as a picture.
const ANIMATIONS: [&str; 2] = ["apng", "gif"];

const STILL_PICTURES: [&str; 9] = ["bmp", "exr", "jpeg", "jpg", "png", "tga", "tif", "tiff", "webp"];

impl Apply {
    /// Whether the input is a video, and not an animation of which one picture is wanted.
    pub(super) fn is_for_video(&self) -> bool {
        let is_still_wanted = has_extension(&self.out, &STILL_PICTURES) && !self.is_out_a_folder();
        video::is_video(&self.input) && !(is_still_wanted && has_extension(&self.input, &ANIMATIONS))
    }

    pub(super) fn apply_to_video(&self, styles: &[NamedStyle]) -> Result<()> {
        if self.hdr {
            bail!("--hdr is for pictures of floats, and {} is a video; tone-map it first", self.input.display());
        }
        if let Some((path, _)) = styles.iter().find(|(_, style)| style.uses_depth()) {
            let name = path.display();
            bail!("{name}: the style learned from depth, and video has none; train it again with --no-depth");
        }
        if let Some((path, _)) = styles.iter().find(|(_, style)| style.uses_guide() && self.guide.is_none()) {
            let name = path.display();
            bail!("{name}: the style learned from a guide, and video has none; give one for all frames with --guide");
        }
        let mut job = video::Job::new(&self.input, &self.out);
        if self.is_out_a_folder() {
            job.output.push(self.input.file_name().unwrap_or_default());
        }
        job.encoder_options.clone_from(&self.ffmpeg);
        job.other_inputs = self.style_inputs();
        let mut looks = Looks::new(self, styles)?;

        interrupt::catch("stopping");
        let mut progress = Progress::new("frame");
        let outcome = video::filter(
            &job,
            &interrupt::STOP,
            |frame| looks.apply(frame, None),
            |event| match event {
                Event::Progress { done, total } => progress.set(done, total, ""),
                Event::Notice(notice) => progress.note(&describe_notice(notice, &job)),
            },
        );
        drop(progress);
        let frames = outcome.map_err(describe_error)?;
        say!("{}, {frames} frames", job.output.display());
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

fn describe_notice(notice: Notice, job: &video::Job) -> String {
    let input = job.input.display();
    let output = job.output.display();
    match notice {
        Notice::Hdr => {
            format!("warning: {input} is HDR, and looks are learned on ordinary pictures; tone-map it first")
        }
        Notice::SoundLeftOut => "warning: that format holds no sound".into(),
        Notice::SoundEncodedAgain => "that format can't hold the sound as it is, so it is encoded again".into(),
        Notice::SoundMixedDown { track, from, to } => format!(
            "warning: sound track {track} is mixed down from {from} channels to {to}; to keep them, end --out in .mov"
        ),
        Notice::UndecodableTrack { track, codec } => {
            format!("warning: ffmpeg can't decode sound track {track} of {input} ({codec}), so it is left out")
        }
        Notice::LaterTracksLeftOut => {
            "warning: that format holds one sound track, so the others are left out; to keep them, end --out in .mkv"
                .into()
        }
        Notice::SubtitlesLeftOut => {
            "warning: subtitles are left out; to keep them, give --out the input's extension".into()
        }
        Notice::Flattened => format!(
            "warning: {output} gets a codec without alpha, so what is transparent is flattened onto white; to keep \
             the transparency, end --out in .webm or .mov, and leave the codec and the pixel format unnamed"
        ),
        Notice::Padded { width, height } => format!(
            "players need an even size, so {output} is padded to {width}x{height}; to keep the size, end --out in .webm"
        ),
        Notice::LoopsLost => {
            format!("warning: {input} loops, and {output} plays once; to keep the loops, end --out in .gif or .apng")
        }
        Notice::TagLost(tag) => format!(
            "warning: {output} doesn't record {tag}, so players may show it wrongly; to keep that, end --out in .mkv"
        ),
        Notice::Damaged(complaints) => {
            format!("warning: {input} is damaged, so frames may be missing: {complaints}")
        }
    }
}

fn describe_error(error: Error) -> Error {
    match error.downcast_ref() {
        Some(VideoError::Output(refused)) => options::blame_out(refused.clone()),
        Some(VideoError::Extension(_)) => anyhow!("--out: {error}"),
        _ => error,
    }
}
