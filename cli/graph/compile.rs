//! `scumble graph compile`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use scumble_graph::{Compiled, Graph, Needs, NodeId, Options, Parameter, Problems, Target, Texture};
use scumble_pictures::files::Inputs;
use serde_json::{Value, json};

use crate::options;

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// material.wgsl, with the entry points vs_main and fs_main
    Wgsl,
    /// vertex.hlsl and pixel.hlsl
    Hlsl,
    /// vertex.glsl and pixel.glsl
    Glsl,
    /// material.gdshader, for Godot 4
    Godot,
}

impl From<Language> for Target {
    fn from(language: Language) -> Self {
        match language {
            Language::Wgsl => Self::Wgsl,
            Language::Hlsl => Self::Hlsl,
            Language::Glsl => Self::Glsl,
            Language::Godot => Self::Godot,
        }
    }
}

/// Write a graph's shaders
#[derive(Args)]
#[command(after_help = "\
Examples:
  scumble graph compile data/graphs/cel.json --to godot --out cel
  scumble graph compile data/graphs/brick.json --to hlsl --function --out brick-unity")]
pub struct Compile {
    /// The graph
    file: PathBuf,
    /// What to write
    #[arg(long, default_value = "wgsl")]
    to: Language,
    /// Write one function from inputs to channels, with no lights, for an engine's own shader or Unity's Custom Function
    #[arg(long)]
    function: bool,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Show this node's output, unlit, in place of the graph's: an id, or ID:OUTPUT
    #[arg(long, value_name = "ID", value_parser = super::node_output)]
    node: Option<(NodeId, String)>,
    /// Make constants uniforms, so that they can change without compiling
    #[arg(long)]
    live: bool,
    /// Have a screen graph read the scene's normals from a texture, and not work them out from depth
    #[arg(long)]
    scene_normals: bool,
    /// Print JSON, on failure too
    #[arg(long)]
    json: bool,
}

impl Compile {
    pub fn run(self) -> Result<()> {
        let outcome = self.compile_and_write();
        match &outcome {
            Ok(compiled) if self.json => say!("{:#}", success_report(compiled)),
            Err(error) if self.json => say!("{:#}", failure_report(error)),
            Ok(compiled) => self.describe(compiled)?,
            Err(_) => {}
        }
        outcome.map(drop)
    }

    fn compile_and_write(&self) -> Result<Compiled> {
        let mut options = Options::default();
        options.node = self.node.clone();
        options.live = self.live;
        options.scene_normals = self.scene_normals;
        let mut inputs = Inputs::default();
        let mut graph = super::load(&self.file, &mut inputs)?;
        // A function is called after its graph, and two of one name can't be in one shader.
        if self.function && graph.name.is_empty() {
            graph.name = self.file.file_stem().unwrap_or_default().display().to_string();
        }
        let compile = if self.function { Graph::compile_function } else { Graph::compile };
        let compiled = compile(&graph, self.to.into(), &options)
            .map_err(Problems::from)
            .with_context(|| self.file.display().to_string())?;
        self.warn(&compiled);

        options::check_outputs(&inputs, compiled.files().iter().map(|(name, _)| self.out.join(name)))?;
        let mut batch = inputs.batch();
        for (name, text) in compiled.files() {
            batch.add(&self.out.join(name), text)?;
        }
        batch.commit()?;
        Ok(compiled)
    }

    fn warn(&self, compiled: &Compiled) {
        if let Some(name) = compiled.repeated_parameter_name() {
            note!("warning: parameters called {name:?} differ in type or value, so each is a uniform of its own");
        }
        let most = Options::MOST_UNIFORMS;
        if self.live && compiled.parameters.len() == most {
            note!("warning: there is room for {most} uniforms, so any further values stay constants");
        }
    }

    fn describe(&self, compiled: &Compiled) -> Result<()> {
        for (name, _) in compiled.files() {
            say!("{}", self.out.join(name).display());
        }
        for (slot, texture) in compiled.textures.iter().enumerate() {
            say!("texture {slot}: {}", texture_name(texture).escape_debug());
        }
        for (index, Parameter { name, node, ty, value, .. }) in compiled.parameters.iter().enumerate() {
            let owner = node.map_or(String::new(), |node| format!(" of node {node}"));
            say!("parameter {index}: {}{owner}, {ty}, {:?}", name.escape_debug(), &value[..ty.width()]);
        }
        for need in needs(compiled.needs) {
            say!("also reads: {need}");
        }
        Ok(())
    }
}

fn texture_name(texture: &Texture) -> &str {
    match texture {
        Texture::File(path) => path,
        Texture::SceneDepth => "<scene depth>",
        Texture::SceneColor => "<scene colour>",
        other => unreachable!("the command line has no name for {other:?}"),
    }
}

fn needs(needs: Needs) -> impl Iterator<Item = &'static str> {
    let all = [
        (needs.vertex_color, "vertex colours"),
        (needs.sun, "sun"),
        (needs.shadow_map, "shadow"),
        (needs.view_projection, "view-projection"),
        (needs.scene_normals, "scene normals"),
    ];
    all.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name))
}

fn success_report(compiled: &Compiled) -> Value {
    json!({
        "success": true,
        "errors": [],
        "textureSlotCount": compiled.textures.len(),
        "textures": compiled.textures.iter().map(texture_name).collect::<Value>(),
        "parameters": compiled.parameters.iter().map(parameter_report).collect::<Value>(),
        "needs": needs(compiled.needs).collect::<Value>(),
        "vertexShader": compiled.vertex,
        "pixelShader": compiled.pixel,
    })
}

fn parameter_report(parameter: &Parameter) -> Value {
    json!({
        "name": parameter.name,
        "node": parameter.node,
        "type": parameter.ty.name(),
        "value": parameter.value[..parameter.ty.width()],
    })
}

/// It has every field that a success has.
fn failure_report(error: &anyhow::Error) -> Value {
    let errors: Vec<String> = match error.downcast_ref() {
        Some(Problems(problems)) => problems.iter().map(ToString::to_string).collect(),
        None => vec![format!("{error:#}")],
    };
    json!({
        "success": false,
        "errors": errors,
        "textureSlotCount": 0,
        "textures": [],
        "parameters": [],
        "needs": [],
        "vertexShader": "",
        "pixelShader": "",
    })
}
