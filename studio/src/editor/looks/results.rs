//! What one training has given so far, and the view of it.

use std::sync::Arc;

use eframe::egui::{RichText, TextureHandle, Ui};
use scumble_model::Style;

use super::{
    curve::{self, CurvePoint},
    pictures::{self, PairPictures},
};
use crate::editor::{theme, widgets};

/// A line from the trainer.
pub(super) enum Notice {
    Info(String),
    Warning(String),
}

impl Notice {
    pub fn sentence(&self) -> String {
        match self {
            Self::Info(text) => widgets::capitalised(text),
            Self::Warning(text) => format!("Warning: {text}"),
        }
    }
}

struct LearnedLook {
    style: Arc<Style>,
    /// The size of its `effect.wgsl`.
    shader_bytes: usize,
}

#[derive(Default)]
pub(super) struct Results {
    /// What the look so far makes of the first picture.
    pub styled_picture: Option<TextureHandle>,
    pub curve: Vec<CurvePoint>,
    pub notices: Vec<Notice>,
    /// None until training has ended.
    look: Option<LearnedLook>,
}

impl Results {
    pub fn style(&self) -> Option<&Style> {
        self.look.as_ref().map(|look| look.style.as_ref())
    }

    pub fn share_done(&self) -> f32 {
        self.curve.last().map_or(0.0, |point| point.share)
    }

    /// Ends the curve at the final score, and drops the notices that were only about progress.
    pub fn finish(&mut self, style: Arc<Style>) {
        if let Some(scores) = &style.notes.scores {
            self.curve.push(CurvePoint { share: self.share_done(), psnr: scores.psnr });
        }
        self.notices.retain(|notice| matches!(notice, Notice::Warning(_)));
        let shader_bytes = scumble_shaders::Effect::new(&style).wgsl.len();
        self.look = Some(LearnedLook { style, shader_bytes });
    }

    pub fn show(&self, ui: &mut Ui, first_pair: Option<&PairPictures>) {
        pictures::show(ui, first_pair, self.styled_picture.as_ref());
        ui.add_space(8.0);
        if let Some(latest) = self.curve.last() {
            ui.horizontal(|ui| {
                ui.label(RichText::new(format!("{:.2} dB", latest.psnr)).size(26.0).color(theme::ACCENT));
                ui.weak(self.about_final_score().unwrap_or_else(|| "so far".into()));
            });
        }
        curve::show(ui, &self.curve, ui.available_height().max(60.0));
    }

    fn about_final_score(&self) -> Option<String> {
        let look = self.look.as_ref()?;
        let scores = look.style.notes.scores.as_ref()?;
        let bytes = look.shader_bytes;
        Some(format!("in {bytes} bytes, on {}. The input scores {:.2}.", scores.measured_on, scores.input_psnr))
    }
}
