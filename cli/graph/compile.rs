use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use scumble_graph::{Compiled, Graph, NodeId, Options, Parameter, Problems, Target, Texture};
use scumble_model::files::Batch;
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
}

/// Write a graph's shaders
#[derive(Args)]
#[command(after_help = "Example:\n  scumble graph compile data/graphs/brick.json --to hlsl --out brick-hlsl")]
pub struct Compile {
    /// The graph
    file: PathBuf,
    /// What to write
    #[arg(long, default_value = "wgsl")]
    to: Language,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Show this node's output, unlit, in place of the graph's: an id, or ID:OUTPUT
    #[arg(long, value_name = "ID", value_parser = super::node_output)]
    node: Option<(NodeId, String)>,
    /// Make constants uniforms, so that they can change without compiling
    #[arg(long)]
    live: bool,
    /// Print JSON, on failure too
    #[arg(long)]
    json: bool,
}

impl Compile {
    pub fn run(self) -> Result<()> {
        let outcome = self.compile();
        if self.json {
            say!("{:#}", report(outcome.as_ref().map(|(compiled, _)| compiled)));
            return outcome.map(drop);
        }
        let (compiled, paths) = outcome?;
        for path in paths {
            say!("{}", path.display());
        }
        for (slot, texture) in compiled.textures.iter().enumerate() {
            say!("texture {slot}: {}", source(texture).escape_debug());
        }
        for (index, Parameter { name, node, ty, value, .. }) in compiled.parameters.iter().enumerate() {
            let node = node.map_or(String::new(), |node| format!(" of node {node}"));
            say!("parameter {index}: {}{node}, {ty}, {:?}", name.escape_debug(), &value[..ty.width()]);
        }
        Ok(())
    }

    fn compile(&self) -> Result<(Compiled, Vec<PathBuf>)> {
        let (target, names): (_, &[_]) = match self.to {
            Language::Wgsl => (Target::Wgsl, &["material.wgsl"]),
            Language::Hlsl => (Target::Hlsl, &["pixel.hlsl", "vertex.hlsl"]),
            Language::Glsl => (Target::Glsl, &["pixel.glsl", "vertex.glsl"]),
        };
        let mut choices = Options::default();
        (choices.node, choices.live) = (self.node.clone(), self.live);
        let compiled = Graph::load(&self.file).and_then(|graph| Ok(graph.compile(target, &choices)?));
        let compiled = compiled.with_context(|| self.file.display().to_string())?;
        let named: Vec<_> = compiled.parameters.iter().filter(|it| it.node.is_none()).map(|it| &it.name).collect();
        if let Some((_, name)) = named.iter().enumerate().find(|(index, name)| named[..*index].contains(name)) {
            note!("warning: parameters called {name:?} differ in type or value, so each is a uniform of its own");
        }
        if self.live && compiled.parameters.len() == Options::MOST_UNIFORMS {
            note!(
                "warning: there is room for {} uniforms, so any further values stay constants",
                Options::MOST_UNIFORMS
            );
        }
        let (paths, mut batch): (Vec<_>, _) =
            (names.iter().map(|name| self.out.join(name)).collect(), Batch::default());
        for (path, text) in paths.iter().zip([&compiled.pixel, &compiled.vertex]) {
            options::keep_apart(path, &self.file)?;
            batch.add(path, text)?;
        }
        batch.commit()?;
        Ok((compiled, paths))
    }
}

fn source(texture: &Texture) -> &str {
    match texture {
        Texture::File(path) => path,
        Texture::SceneDepth => "<scene depth>",
        _ => "<scene colour>",
    }
}

fn report(outcome: Result<&Compiled, &anyhow::Error>) -> Value {
    let errors: Vec<_> = match outcome.map_err(|error| (error, error.downcast_ref())) {
        Ok(_) => Vec::new(),
        Err((_, Some(Problems(all)))) => all.iter().map(ToString::to_string).collect(),
        Err((error, None)) => vec![format!("{error:#}")],
    };
    let parameter = |it: &Parameter| json!({ "name": it.name, "node": it.node, "type": it.ty.name(), "value": it.value[..it.ty.width()] });
    let compiled = outcome.ok();
    json!({
        "success": compiled.is_some(),
        "errors": errors,
        "textureSlotCount": compiled.map_or(0, |it| it.textures.len()),
        "textures": compiled.iter().flat_map(|it| &it.textures).map(source).collect::<Value>(),
        "parameters": compiled.iter().flat_map(|it| &it.parameters).map(parameter).collect::<Value>(),
        "vertexShader": compiled.map_or("", |it| &it.vertex),
        "pixelShader": compiled.map_or("", |it| &it.pixel),
    })
}
