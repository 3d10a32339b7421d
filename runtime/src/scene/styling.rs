//! A style in a scene's chain, and its controls from moment to moment.

use std::sync::Arc;

use scumble_model::{Controls, Frame, Style};

use super::file::StrengthKey;

/// How a style is applied to a scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Styling {
    /// What the others start from.
    pub controls: Controls,
    /// Takes the scale from the frame's height, for a style that [records its own](Style::scale_for).
    pub is_scale_auto: bool,
    /// Moves the marks with what the camera looks at, from each frame that a renderer draws to the next.
    pub marks_follow: bool,
    /// How many times a second the marks are drawn anew. With 0 they stay.
    pub boil: f32,
    /// For a style that [reads a guide](Style::uses_guide), in place of the scene's normals. It is stretched over the frame.
    pub guide: Option<Arc<Frame>>,
    /// Its red multiplies the strength. It is stretched over the frame.
    pub mask: Option<Arc<Frame>>,
    /// The look that a strength of 0 gives, in place of none.
    pub fade_from: Option<Arc<Style>>,
}

impl Styling {
    /// These controls, and nothing that changes.
    pub fn new(controls: Controls) -> Self {
        Self { controls, ..Self::default() }
    }
}

/// What controls can hang on.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// In seconds.
    pub time: f32,
    /// The frame's, in pixels.
    pub height: usize,
    /// How far the picture has moved, right and down, in its own heights.
    pub drift: [f32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct StylePass {
    /// What the pass is called where it is timed.
    pub name: String,
    pub style: Arc<Style>,
    pub styling: Styling,
    pub envelope: Envelope,
}

impl StylePass {
    pub fn new(name: &str, style: Style, styling: Styling) -> Self {
        Self { name: name.into(), style: Arc::new(style), styling, envelope: Envelope::default() }
    }

    /// Whether its style, or the one that it fades from, takes the scene's normals as its guide.
    pub fn reads_normals(&self) -> bool {
        let mut styles = self.styling.fade_from.iter().chain([&self.style]);
        self.styling.guide.is_none() && styles.any(|style| style.uses_guide())
    }

    /// For its style, or for the one that it fades from.
    pub fn controls(&self, style: &Style, moment: Moment) -> Controls {
        let Styling { mut controls, is_scale_auto, marks_follow, boil, .. } = self.styling;
        controls.strength *= self.envelope.at(moment.time);
        if is_scale_auto {
            controls.scale = style.scale_for(moment.height).unwrap_or(1.0);
        }
        if marks_follow {
            for (offset, drift) in controls.marks_offset.iter_mut().zip(moment.drift) {
                *offset += drift * moment.height as f32;
            }
        }
        // A frame that falls on a change must get the new marks, however its time was rounded.
        let changes = (f64::from(moment.time) * f64::from(boil) + 1e-3).floor();
        controls.marks_seed = controls.marks_seed.wrapping_add(changes as i64 as u32);
        controls
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum EnvelopeError {
    #[error("two of the pass's keys are at time {0}; move one")]
    SameTime(f32),
    #[error("the pass's keys span {0} s; make `loop` longer, to leave time to return to the first")]
    LoopTooShort(f32),
    #[error("`loop` repeats a pass's keys; give it some")]
    NoKeys,
}

/// What multiplies a pass's strength over time. It runs straight from key to key, and then holds or loops.
#[derive(Clone, Debug, Default)]
pub(super) struct Envelope {
    /// Times and values, in order. With a loop, the first comes again at the end.
    keys: Vec<[f32; 2]>,
    period: Option<f32>,
}

impl Envelope {
    pub fn new(keys: &[StrengthKey], period: Option<f32>) -> Result<Self, EnvelopeError> {
        let mut keys = Vec::from_iter(keys.iter().map(|key| [key.time.0, key.strength.0]));
        keys.sort_by(|a, b| a[0].total_cmp(&b[0]));
        if let Some(pair) = keys.windows(2).find(|pair| pair[0][0] == pair[1][0]) {
            return Err(EnvelopeError::SameTime(pair[0][0]));
        }
        if let Some(period) = period {
            let [start, first_value] = *keys.first().ok_or(EnvelopeError::NoKeys)?;
            let end = keys[keys.len() - 1][0];
            if start + period <= end {
                return Err(EnvelopeError::LoopTooShort(end - start));
            }
            keys.push([start + period, first_value]);
        }
        Ok(Self { keys, period })
    }

    fn at(&self, mut time: f32) -> f32 {
        let Some(&[start, first_value]) = self.keys.first() else { return 1.0 };
        if let Some(period) = self.period {
            time = start + (time - start).rem_euclid(period);
        }
        let next = self.keys.partition_point(|key| key[0] <= time);
        match (self.keys[..next].last(), self.keys.get(next)) {
            (Some(&[from, before]), Some(&[to, after])) => before + (after - before) * (time - from) / (to - from),
            (Some(&[_, last_value]), None) => last_value,
            (None, _) => first_value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::values::Number;

    #[test]
    fn a_strength_runs_from_key_to_key_and_then_holds_or_loops() {
        let keys = [(3.0, 1.0), (1.0, 0.0)].map(|(time, it)| StrengthKey { time: Number(time), strength: Number(it) });
        let at = |period| [0.0, 1.0, 1.5, 3.0, 4.0, 9.5].map(|time| Envelope::new(&keys, period).unwrap().at(time));
        assert_eq!(at(None), [0.0, 0.0, 0.25, 1.0, 1.0, 1.0]);
        assert_eq!(at(Some(4.0)), [0.5, 0.0, 0.25, 1.0, 0.5, 0.25]);
    }
}
