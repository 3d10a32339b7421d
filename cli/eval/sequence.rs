//! `scumble eval --sequence`.

use std::path::Path;

use anyhow::{Result, bail};
use scumble_model::{Extras, Frame, Style};
use scumble_pictures::{
    codecs::{self, PictureFile},
    folder::require_companions,
    score::Flicker,
    video,
};
use scumble_runtime::offscreen::{DeviceChoice, Styler};
use serde_json::json;

use super::Eval;
use crate::{interrupt, progress::Progress, reading};

/// Takes the next frame, with any guide.
type Measure<'a> = &'a mut dyn FnMut(Frame, Option<Frame>) -> Result<()>;

impl Eval {
    pub(super) fn evaluate_sequence(&self, style: &Style, path: &Path) -> Result<()> {
        let mut controls = self.controls.for_style(style, &self.style)?;
        let mut styler = Styler::new(style, DeviceChoice::Cpu)?;
        let [mut before, mut after] = [Flicker::default(), Flicker::default()];
        let mut frames = 0;
        let mut measure = |mut frame: Frame, guide: Option<Frame>| -> Result<()> {
            before.add(&frame);
            let controls = controls.for_height(frame.height);
            let mut extras = Extras::default();
            extras.guide = guide.as_ref();
            styler.apply_with(&mut frame, controls, extras)?;
            after.add(&frame);
            frames += 1;
            Ok(())
        };
        if video::is_video(path) {
            self.read_video(style, path, &mut measure)?;
        } else {
            self.read_pictures(style, path, &mut measure)?;
        }

        let (Some(input_flicker), Some(flicker)) = (before.value(), after.value()) else {
            bail!(
                "flicker takes three frames, and {} has {frames}; give a folder of frames or a video",
                path.display()
            );
        };
        if self.json {
            say!("{:#}", json!({ "frames": frames, "flicker": flicker, "input_flicker": input_flicker }));
        } else {
            say!(
                "over {frames} frames, the output flickers by {flicker:.2}/255 (RMS), and the input by {input_flicker:.2}/255"
            );
        }
        Ok(())
    }

    fn read_video(&self, style: &Style, path: &Path, measure: Measure) -> Result<()> {
        if style.uses_depth() || style.uses_guide() {
            let lacking = if style.uses_depth() { "depth" } else { "a guide" };
            let name = self.style.display();
            bail!("{name}: the style learned from {lacking}, and video has none; give a folder of frames");
        }
        interrupt::catch("stopping");
        let mut progress = Progress::new("frame");
        video::read(
            path,
            &interrupt::STOP,
            |frame| measure(frame, None),
            |event| match event {
                video::Event::Progress { done, total } => progress.set(done, total, ""),
                video::Event::Notice(_) => {
                    progress.note(&format!("warning: {} is damaged, so frames may be missing", path.display()))
                }
            },
        )
    }

    fn read_pictures(&self, style: &Style, path: &Path, measure: Measure) -> Result<()> {
        let options = self.pictures.options_for(style, self.controls.controls())?;
        let mut left_out = Vec::new();
        let mut files = codecs::list_with(path, &mut left_out)?;
        reading::note_warnings(&left_out);
        files.sort_by_cached_key(place_in_sequence);
        if let Some(file) = first_out_of_step(&files) {
            note!(
                "warning: {} breaks the run of the frames' numbers, and any jump counts as flicker",
                file.path.display()
            );
        }

        let mut progress = Progress::new("frame");
        let mut first_size = None;
        for (index, file) in files.iter().enumerate() {
            progress.set(index, files.len(), "");
            require_companions(file, &options)?;
            let mut warnings = Vec::new();
            let frame = file.read_with(&options, &mut warnings).map_err(reading::with_advice)?;
            let guide = file.read_guide(&frame, &options, &mut warnings)?;
            warnings.iter().for_each(|warning| progress.note(&reading::describe_warning(warning)));
            let sizes = [*first_size.get_or_insert(frame.size()), frame.size()];
            if sizes[0] != sizes[1] {
                bail!(codecs::PictureError::Mismatch { paths: [files[0].path.clone(), file.path.clone()], sizes });
            }
            measure(frame, guide)?;
        }
        Ok(())
    }
}

/// The first frame whose name has no number while others' do, or whose last number doesn't go on as the first two did.
fn first_out_of_step(files: &[PictureFile]) -> Option<&PictureFile> {
    let number = |file: &PictureFile| file.name.rsplit(|c: char| !c.is_ascii_digit()).find_map(|it| it.parse().ok());
    let numbers: Vec<Option<i64>> = files.iter().map(number).collect();
    numbers.iter().find(|number| number.is_some())?;
    let step = |index: usize| Some(numbers[index]? - numbers[index - 1]?);
    let unnumbered = numbers.iter().position(Option::is_none);
    unnumbered.or_else(|| (2..files.len()).find(|&index| step(index) != step(1))).map(|index| &files[index])
}

/// Orders names by the numbers in them, so that `frame9` comes before `frame10`.
fn place_in_sequence(file: &PictureFile) -> String {
    let name = Vec::from_iter(file.name.to_lowercase().chars());
    let parts = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    parts
        .map(|part| if part.starts_with(|c: char| c.is_ascii_digit()) { format!("{part:0>20}") } else { part })
        .collect()
}
