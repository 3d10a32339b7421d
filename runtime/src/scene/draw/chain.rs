//! The chain of screen graphs and styles.

use std::{mem, sync::Arc};

use wgpu::{BindGroup, Buffer, BufferUsages, RenderPipeline, Texture, TextureView};

use super::{
    Resources,
    encoder::{Attachments, ColourTarget, FrameEncoder},
    pipelines::{PipelineKind, ShaderSource},
    style::{CompiledStyle, SpareStyles},
    targets::Targets,
    uniform::ViewUniform,
};
use crate::{
    graph_bindings::{FrameUniform, SceneBindings, SunUniform},
    offscreen::{Gpu, GpuError},
    scene::{
        PostPass, SceneError,
        material::Program,
        styling::{Moment, StylePass},
    },
    textures,
};

/// A scene's post passes, compiled.
#[derive(Debug)]
pub(in crate::scene) struct Chain {
    passes: Vec<CompiledPass>,
    spare_styles: SpareStyles,
    shared: SharedBindings,
}

/// What all screen graphs read.
#[derive(Debug)]
struct SharedBindings {
    /// It holds a [`FrameUniform`].
    frame: Buffer,
    /// It holds a [`SunUniform`].
    sun: Buffer,
    shadow_map: TextureView,
}

#[derive(Debug)]
enum CompiledPass {
    Graph(CompiledGraph),
    Style(Box<CompiledStyle>),
}

#[derive(Debug)]
struct CompiledGraph {
    program: Arc<Program>,
    pipeline: RenderPipeline,
    /// They hold the targets, so they are made on the first frame of each size.
    bindings: Option<BindGroup>,
}

pub(in crate::scene) struct LastStyle<'a> {
    pub pass: &'a StylePass,
    /// Its own, if it has one and has been drawn.
    pub guide: Option<&'a Texture>,
    /// Its place in the chain, which is also that of the stage that it reads.
    pub index: usize,
}

/// What one pass reads and writes.
#[derive(Clone, Copy)]
pub(super) struct PassTextures<'a> {
    pub colour: &'a Texture,
    pub depth: &'a Texture,
    pub normals: Option<&'a Texture>,
    pub target: &'a Texture,
}

impl Chain {
    pub(super) fn new(gpu: &Gpu, shadow_map: &TextureView) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let shared = SharedBindings {
            frame: gpu.buffer(size_of::<FrameUniform>(), usage),
            sun: gpu.buffer(size_of::<SunUniform>(), usage),
            shadow_map: shadow_map.clone(),
        };
        Self { passes: Vec::new(), spare_styles: SpareStyles::default(), shared }
    }

    pub fn compiled_styles(&self) -> usize {
        self.spare_styles.compiled
    }

    pub fn last_style(&self) -> Option<LastStyle<'_>> {
        for (index, compiled) in self.passes.iter().enumerate().rev() {
            if let CompiledPass::Style(style) = compiled {
                return Some(LastStyle { pass: &style.pass, guide: style.guide.as_ref(), index });
            }
        }
        None
    }

    /// If it fails, the chain is as it was.
    pub(super) fn set(&mut self, resources: &mut Resources, post: &[PostPass]) -> Result<(), SceneError> {
        // Only graphs can fail, so they are compiled before anything is changed.
        let mut graphs = Vec::new();
        for pass in post {
            if let PostPass::Graph(program) = pass {
                graphs.push(CompiledGraph::new(resources, program)?);
            }
        }
        let mut graphs = graphs.into_iter();

        for old in mem::take(&mut self.passes) {
            if let CompiledPass::Style(style) = old {
                self.spare_styles.keep(*style);
            }
        }
        for pass in post {
            let compiled = match pass {
                PostPass::Graph(_) => CompiledPass::Graph(graphs.next().expect("each graph was compiled above")),
                PostPass::Style(pass) => CompiledPass::Style(Box::new(self.spare_styles.compile(&resources.gpu, pass))),
            };
            self.passes.push(compiled);
        }
        self.spare_styles.trim();
        Ok(())
    }

    /// Call it when the targets are replaced.
    pub(super) fn forget_targets(&mut self) {
        for pass in &mut self.passes {
            if let CompiledPass::Graph(graph) = pass {
                graph.bindings = None;
            }
        }
    }

    /// Each pass reads one of the targets' stages, and writes the next.
    pub(super) fn record(
        &mut self,
        resources: &mut Resources,
        encoder: &mut FrameEncoder,
        targets: &Targets,
        view: &ViewUniform,
        moment: Moment,
    ) -> Result<(), GpuError> {
        let queue = resources.gpu.queue();
        queue.write_buffer(&self.shared.frame, 0, bytemuck::bytes_of(&view.for_screen_graphs()));
        queue.write_buffer(&self.shared.sun, 0, bytemuck::bytes_of(&view.sun_for_graphs()));

        let normals = targets.normals.as_ref().map(|normals| &normals.picture);
        for (pass, stages) in self.passes.iter_mut().zip(targets.stages.windows(2)) {
            let io = PassTextures { colour: &stages[0], depth: &targets.depth, normals, target: &stages[1] };
            match pass {
                CompiledPass::Graph(graph) => {
                    let depth = targets.uncapped_depth.as_ref().unwrap_or(io.depth);
                    graph.record(resources, encoder, &self.shared, PassTextures { depth, ..io });
                }
                CompiledPass::Style(style) => style.record(&resources.gpu, encoder, io, moment)?,
            }
        }
        Ok(())
    }
}

impl CompiledGraph {
    fn new(resources: &mut Resources, program: &Arc<Program>) -> Result<Self, SceneError> {
        let source = ShaderSource { file: &program.file, wgsl: &program.wgsl, picture_count: program.textures.len() };
        let pipeline = resources.pipelines.get(resources.gpu.device(), source, PipelineKind::Screen)?;
        Ok(Self { program: program.clone(), pipeline, bindings: None })
    }

    fn record(
        &mut self,
        resources: &mut Resources,
        encoder: &mut FrameEncoder,
        shared: &SharedBindings,
        io: PassTextures,
    ) {
        let bindings = self.bindings.get_or_insert_with(|| {
            // A graph that reads no normals still needs some texture in their place.
            let normals = &textures::layer(io.normals.unwrap_or(io.colour), 0);
            let scene = SceneBindings { shadow_map: &shared.shadow_map, normals, sun: &shared.sun };
            resources.uploads.bind_screen_graph(
                &resources.gpu,
                &shared.frame,
                &self.program,
                [io.colour, io.depth],
                scene,
            )
        });
        let name = self.program.file.file_name().unwrap_or_default().to_string_lossy();
        let target = textures::layer(io.target, 0);
        let into = Attachments { colour: Some(ColourTarget { view: &target, resolve_into: None }), depth: None };
        encoder.render(&name, into, &[&self.pipeline], |pipeline, pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*bindings, &[]);
            pass.draw(0..3, 0..1);
        });
    }
}
