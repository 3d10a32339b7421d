//! The chain of screen graphs and styles.

use std::{mem, sync::Arc};

use scumble_graph::Interpreter;
use wgpu::{BindGroup, Buffer, BufferUsages, RenderPipeline, Texture};

use super::{
    Resources,
    encoder::{Attachments, ColourTarget, FrameEncoder},
    pipelines::{PipelineKind, ShaderSource},
    style::{CompiledStyle, SpareStyles},
    targets::Targets,
};
use crate::{
    offscreen::{FrameUniform, Gpu, GpuError},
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
    /// The [`FrameUniform`] that screen graphs read.
    frame_buffer: Buffer,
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
    pub(super) fn new(gpu: &Gpu) -> Self {
        let frame_buffer = gpu.buffer(size_of::<FrameUniform>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { passes: Vec::new(), spare_styles: SpareStyles::default(), frame_buffer }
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
        moment: Moment,
    ) -> Result<(), GpuError> {
        // A screen graph sees the camera of its preview, and has no use for the matrix.
        let frame =
            FrameUniform { view_projection: [[0.0; 4]; 4], camera_position: Interpreter::CAMERA, time: moment.time };
        resources.gpu.queue().write_buffer(&self.frame_buffer, 0, bytemuck::bytes_of(&frame));

        let normals = targets.normals.as_ref().map(|normals| &normals.picture);
        for (pass, stages) in self.passes.iter_mut().zip(targets.stages.windows(2)) {
            let io = PassTextures { colour: &stages[0], depth: &targets.depth, normals, target: &stages[1] };
            match pass {
                CompiledPass::Graph(graph) => graph.record(resources, encoder, &self.frame_buffer, io),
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

    fn record(&mut self, resources: &mut Resources, encoder: &mut FrameEncoder, frame: &Buffer, io: PassTextures) {
        let bindings = self.bindings.get_or_insert_with(|| {
            resources.uploads.bind_screen_graph(&resources.gpu, frame, &self.program, io.colour, io.depth)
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
