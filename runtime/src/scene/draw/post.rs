//! The chain of screen graphs and styles.

use std::sync::Arc;

use scumble_graph::Interpreter;
use scumble_model::Style;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, ComputePipeline, RenderPipeline, Texture};

use super::{
    Shop, Targets,
    passes::Passes,
    pipelines::{COLOUR, Role},
};
use crate::{
    CnnEffect, EffectOptions, Path, effect,
    offscreen::{Gpu, GpuError},
    scene::{Post, SceneError},
    textures,
};

/// How many styles stay compiled once they have left the chain.
const SPARE: usize = 10;

#[derive(Debug)]
enum Link {
    /// Its bindings follow the targets.
    Graph(RenderPipeline, Option<BindGroup>),
    Style(Arc<Style>, Box<CnnEffect>),
}

/// What shows a style's activations.
#[derive(Debug)]
struct Inspector {
    style: Arc<Style>,
    effect: CnnEffect,
    sheet: ComputePipeline,
}

/// A link for each of a scene's post passes.
#[derive(Debug)]
pub(super) struct Chain {
    links: Vec<Link>,
    spare: Vec<Link>,
    /// A screen graph sees the quad and camera of its preview.
    frame: Buffer,
    inspector: Option<Inspector>,
}

impl Chain {
    pub fn new(gpu: &Gpu) -> Self {
        let frame = gpu.buffer(80, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { links: Vec::new(), spare: Vec::new(), frame, inspector: None }
    }

    /// If it fails, nothing has changed.
    pub fn set(&mut self, Shop { gpu, pipelines, .. }: &mut Shop, post: &[Post]) -> Result<(), SceneError> {
        let mut graphs = Vec::new();
        for pass in post {
            if let Post::Graph(program) = pass {
                graphs.push(pipelines.get(
                    gpu.device(),
                    &program.file,
                    program.wgsl.clone(),
                    Role::Screen,
                    2 + program.textures.len(),
                )?);
            }
        }
        let mut graphs = graphs.into_iter();
        self.spare.extend(self.links.drain(..).filter(|link| matches!(link, Link::Style(..))));
        for pass in post {
            self.links.extend(match pass {
                Post::Graph(_) => graphs.next().map(|pipeline| Link::Graph(pipeline, None)),
                Post::Style { style, .. } => {
                    let known =
                        self.spare.iter().position(|link| matches!(link, Link::Style(other, _) if other == style));
                    Some(known.map(|index| self.spare.remove(index)).unwrap_or_else(|| {
                        pipelines.compiled += 1;
                        Link::Style(style.clone(), Box::new(CnnEffect::new(gpu.device(), style, COLOUR)))
                    }))
                }
            });
        }
        self.spare.drain(..self.spare.len().saturating_sub(SPARE));
        Ok(())
    }

    pub fn forget_targets(&mut self) {
        for link in &mut self.links {
            if let Link::Graph(_, bindings) = link {
                *bindings = None;
            }
        }
    }

    pub fn record(
        &mut self,
        Shop { gpu, uploads, .. }: &mut Shop,
        passes: &mut Passes,
        post: &[Post],
        targets: &Targets,
        time: f32,
    ) -> Result<(), GpuError> {
        gpu.queue().write_buffer(&self.frame, 64, bytemuck::cast_slice(&[&Interpreter::CAMERA[..], &[time]].concat()));
        for ((link, pass), pair) in self.links.iter_mut().zip(post).zip(targets.stages.windows(2)) {
            match (link, pass) {
                (Link::Graph(pipeline, bindings), Post::Graph(program)) => {
                    let screen = || [&pair[0], &targets.depth].map(|texture| textures::layer(texture, 0));
                    let bindings =
                        bindings.get_or_insert_with(|| uploads.bind(gpu, &self.frame, Some(program), &screen()));
                    let name = program.file.file_name().unwrap_or_default().to_string_lossy();
                    let mut pass = passes.render(&name, Some((&textures::layer(&pair[1], 0), None)), None);
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, &*bindings, &[]);
                    pass.draw(0..3, 0..1);
                }
                (Link::Style(_, effect), Post::Style { name, controls, .. }) => {
                    effect.set_controls(gpu.queue(), *controls);
                    passes.effect(name, effect, effect::Frame::new(&pair[0], Some(&targets.depth), &pair[1]))?;
                }
                _ => unreachable!("each link was made for its pass"),
            }
        }
        Ok(())
    }

    /// Draws a tile for each channel of a hidden layer of the last style into `sheet`, if there is such a layer.
    pub fn inspect(
        &mut self,
        gpu: &Gpu,
        post: &[Post],
        targets: &Targets,
        layer: usize,
        sheet: &Texture,
    ) -> Result<bool, GpuError> {
        let mut styles = post.iter().zip(&targets.stages).filter_map(|(pass, input)| match pass {
            Post::Style { style, controls, .. } => Some((style, controls, input)),
            Post::Graph(_) => None,
        });
        let Some((style, controls, input)) =
            styles.next_back().filter(|(style, ..)| layer + 1 < style.quantised().len())
        else {
            return Ok(false);
        };
        self.inspector.take_if(|inspector| inspector.style != *style);
        let inspector = self.inspector.get_or_insert_with(|| {
            let path = if gpu.is_software() { Path::Fragment } else { Path::PingPong };
            let effect =
                CnnEffect::with_options(gpu.device(), style, COLOUR, EffectOptions { path, ..Default::default() });
            Inspector { style: style.clone(), effect, sheet: gpu.compute_pipeline(include_str!("wgsl/sheet.wgsl")) }
        });
        let (mut passes, frame) = (Passes::new(gpu, None), effect::Frame::new(input, Some(&targets.depth), sheet));
        inspector.effect.set_controls(gpu.queue(), *controls);
        passes.effect("", &mut inspector.effect, effect::Frame { last_layer: Some(layer), ..frame })?;
        let channels = gpu.filled(&[style.quantised()[layer].scales.len() as u32], BufferUsages::UNIFORM);
        let views = [inspector.effect.activations(layer), &textures::layer(sheet, 0)];
        let [activations, view] = views.map(BindingResource::TextureView);
        passes.compute("", &inspector.sheet, [activations, view, channels.as_entire_binding()], sheet);
        passes.submit().map(|_| true)
    }
}
