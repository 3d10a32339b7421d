//! What one training has given so far, and the view of it.

use std::sync::Arc;

use eframe::egui::{RichText, Ui};
use scumble_model::Style;

use super::curve::{self, CurvePoint};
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
        let share = self.share_done();
        if let Some(scores) = &style.notes.paint_scores {
            self.curve.push(CurvePoint { share, psnr: -10.0 * scores.loss.log10(), paint_loss: Some(scores.loss) });
        } else if let Some(scores) = &style.notes.scores {
            self.curve.push(CurvePoint { share, psnr: scores.psnr, paint_loss: None });
        }
        self.notices.retain(|notice| matches!(notice, Notice::Warning(_)));
        let shader_bytes = scumble_shaders::Effect::new(&style).wgsl.len();
        self.look = Some(LearnedLook { style, shader_bytes });
    }

    /// Whether its look is only the best so far.
    pub fn was_stopped(&self) -> bool {
        self.style().and_then(|style| style.notes.training.as_ref()).is_some_and(|training| training.was_stopped)
    }

    pub fn show(&self, ui: &mut Ui, is_training: bool) {
        if let Some(latest) = self.curve.last() {
            let score = latest.paint_loss.map_or(format!("{:.2} dB", latest.psnr), |loss| format!("Loss {loss:.3}"));
            ui.horizontal(|ui| {
                ui.label(RichText::new(score).size(26.0).color(theme::ACCENT));
                ui.weak(self.about_final_score().filter(|_| !is_training).unwrap_or_else(|| "so far".into()));
            });
        }
        curve::show(ui, &self.curve, ui.available_height().max(60.0));
    }

    fn about_final_score(&self) -> Option<String> {
        let look = self.look.as_ref()?;
        let bytes = look.shader_bytes;
        if let Some(scores) = &look.style.notes.paint_scores {
            return Some(format!(
                "in {bytes} bytes, on pictures held back. The input scores {:.3}.",
                scores.input_loss
            ));
        }
        let scores = look.style.notes.scores.as_ref()?;
        Some(format!("in {bytes} bytes, on {}. The input scores {:.2}.", scores.measured_on, scores.input_psnr))
    }
}
