//! A style's pass in a scene's chain, compiled.

use std::sync::Arc;

use scumble_model::Style;
use wgpu::Texture;

use super::{COLOUR_FORMAT, chain::PassTextures, encoder::FrameEncoder};
use crate::{
    CnnEffect,
    effect::{Frame, Image},
    offscreen::{Gpu, GpuError},
    scene::styling::{Moment, StylePass},
};

/// How many styles stay compiled once they have left the chain.
const MAX_SPARE_STYLES: usize = 12;

#[derive(Debug)]
struct Look {
    style: Arc<Style>,
    effect: CnnEffect,
}

#[derive(Debug)]
pub(super) struct CompiledStyle {
    pub pass: StylePass,
    own: Look,
    faded_from: Option<Look>,
    /// Each is made on the first frame that needs it.
    pub guide: Option<Texture>,
    mask: Option<Texture>,
    under: Option<Texture>,
}

/// Looks that have left the chain.
#[derive(Debug, Default)]
pub(super) struct SpareStyles {
    /// The one that left last comes last.
    looks: Vec<Look>,
    /// How many have had to be compiled.
    pub compiled: usize,
}

impl SpareStyles {
    pub fn keep(&mut self, style: CompiledStyle) {
        self.looks.extend(style.faded_from.into_iter().chain([style.own]));
    }

    pub fn trim(&mut self) {
        self.looks.drain(..self.looks.len().saturating_sub(MAX_SPARE_STYLES));
    }

    pub fn compile(&mut self, gpu: &Gpu, pass: &StylePass) -> CompiledStyle {
        let own = self.reuse_or_compile(gpu, &pass.style);
        let faded_from = pass.styling.fade_from.as_ref().map(|style| self.reuse_or_compile(gpu, style));
        CompiledStyle { pass: pass.clone(), own, faded_from, guide: None, mask: None, under: None }
    }

    fn reuse_or_compile(&mut self, gpu: &Gpu, style: &Arc<Style>) -> Look {
        if let Some(index) = self.looks.iter().position(|spare| spare.style == *style) {
            return self.looks.remove(index);
        }
        self.compiled += 1;
        Look { style: style.clone(), effect: CnnEffect::new(gpu.device(), style, COLOUR_FORMAT) }
    }
}

impl CompiledStyle {
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut FrameEncoder,
        io: PassTextures,
        moment: Moment,
    ) -> Result<(), GpuError> {
        let size = [io.target.width(), io.target.height()].map(|side| side as usize);
        if let Some(guide) = &self.pass.styling.guide {
            let kept = self.guide.take().filter(|guide| guide.size() == io.target.size());
            self.guide = Some(kept.map_or_else(|| gpu.texture_of(&guide.stretched(size)), Ok)?);
        }
        let guide = self.guide.as_ref().or(io.normals).map(Image::Texture);
        let mut frame = Frame { guide, ..Frame::new(io.colour, Some(io.depth), io.target) };
        if let Some(mask) = &self.pass.styling.mask {
            let texture = self.mask.take().map_or_else(|| gpu.texture_of(mask), Ok)?;
            frame.mask = Some(Image::Texture(self.mask.insert(texture)));
        }
        if let Some(Look { style, effect }) = &mut self.faded_from {
            let kept = self.under.take().filter(|under| under.size() == io.target.size());
            let under = &*self.under.insert(kept.map_or_else(|| gpu.texture(size, COLOUR_FORMAT), Ok)?);
            let mut controls = self.pass.controls(style, moment);
            controls.strength = 1.0;
            effect.set_controls(gpu.queue(), controls);
            let name = format!("under {}", self.pass.name);
            encoder.effect(&name, effect, Frame { target: Image::Texture(under), mask: None, ..frame })?;
            frame.under = Some(Image::Texture(under));
        }
        self.own.effect.set_controls(gpu.queue(), self.pass.controls(&self.own.style, moment));
        encoder.effect(&self.pass.name, &mut self.own.effect, frame)
    }
}
