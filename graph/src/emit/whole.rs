//! A graph as a whole shader: both stages, with their bindings.

use super::{
    Compiled, Files, Needs, RETURN, Source, Target,
    access::Access,
    fill,
    frame::{Frame, Stages, VertexColor},
    source::{parameter_identifier, push_quoted},
};
use crate::{
    Graph, Parameter, Purpose, Texture, Type,
    ir::{Id, SCENE_NORMALS, SHADOW_MAP},
    library::LIBRARY,
    lower::Lowered,
};

/// In WGSL and GLSL, the binding of texture slot 0.
const FIRST_TEXTURE_BINDING: usize = 4;

pub(super) fn compile(graph: &Graph, lowered: Lowered, target: Target, frame: &Frame) -> Compiled {
    let is_screen = graph.purpose() == Purpose::Screen;
    let function = &lowered.function;
    let results = Vec::from_iter(lowered.offset.into_iter().chain([function.result]));
    let needs = Needs::of(&function.reads(&function.uses_for(results.iter().copied())));
    let writer = Writer {
        graph_name: &graph.name,
        lowered: &lowered,
        frame,
        stages: if is_screen { &frame.screen } else { &frame.mesh },
        access: if is_screen { Access { uv: "uv", ..frame.access } } else { frame.access },
        vertex_color: if needs.vertex_color { frame.vertex_color } else { VertexColor::default() },
        needs,
    };

    let mut source = Source::with_capacity(target, 12_288 + 48 * function.instructions.len());
    writer.header(&mut source, "in");
    let separate_vertex = match frame.files {
        Files::Module(_) => {
            let uniforms = writer.declarations(&mut source, &results);
            writer.vertex_stage(&mut source, &uniforms);
            writer.pixel_stage(&mut source, &uniforms);
            None
        }
        Files::Separate { .. } => {
            let uniforms = writer.declarations(&mut source, &[function.result]);
            writer.pixel_stage(&mut source, &uniforms);

            let mut vertex = Source::new(target);
            writer.header(&mut vertex, "out");
            if let Some(offset) = lowered.offset {
                writer.declarations(&mut vertex, &[offset]);
            }
            writer.vertex_stage(&mut vertex, &uniforms);
            Some(vertex.text)
        }
    };
    Compiled {
        vertex: separate_vertex.unwrap_or_else(|| source.text.clone()),
        pixel: source.text,
        textures: lowered.textures,
        parameters: lowered.parameters,
        is_screen,
        needs,
        files: frame.files,
    }
}

struct Writer<'a> {
    graph_name: &'a str,
    lowered: &'a Lowered,
    frame: &'a Frame,
    stages: &'a Stages,
    access: Access,
    vertex_color: VertexColor,
    needs: Needs,
}

impl Writer<'_> {
    /// What both stages begin with. `direction` is that of the varyings.
    fn header(&self, source: &mut Source, direction: &str) {
        source.text.push_str(self.frame.version);
        source.title(self.graph_name);
        source.text.push('\n');
        source.text.push_str(self.frame.uniforms);
        let mut color = String::new();
        fill(&mut color, self.vertex_color.varying, None, &[direction]);
        fill(&mut source.text, self.stages.varyings, None, &[&color, direction]);
    }

    /// Declares the bindings, and the helpers that these results need. It gives the uniforms' identifiers.
    fn declarations(&self, source: &mut Source, results: &[Id]) -> Vec<String> {
        let Self { lowered, frame, needs, .. } = *self;
        let uniforms = source.bindings(frame, &lowered.textures, &lowered.parameters);
        if needs.scene_normals {
            source.texture(frame, SCENE_NORMALS.into(), "The scene's normals, in the camera's space");
        }
        if needs.sun {
            source.text.push_str(frame.sun);
        }
        if needs.shadow_map {
            source.text.push_str(if lowered.textures.is_empty() { frame.sampler } else { "" });
            source.texture(frame, SHADOW_MAP.into(), "The sun's shadow map");
            source.text.push_str(frame.shadow);
        }
        source.helpers(lowered.function.helpers(&LIBRARY, &lowered.function.uses_for(results.iter().copied())));
        uniforms
    }

    fn vertex_stage(&self, source: &mut Source, uniforms: &[String]) {
        let mut offset_call = "";
        if let Some(offset) = self.lowered.offset {
            source.text.push_str(self.frame.offset_function);
            source.body(&self.access.for_vertices(), &self.lowered.function, uniforms, &[(RETURN, offset)]);
            source.text.push('\n');
            offset_call = self.frame.offset_call;
        }
        let VertexColor { attribute, passing, .. } = self.vertex_color;
        fill(&mut source.text, self.stages.vertex, None, &[attribute, passing, offset_call]);
    }

    fn pixel_stage(&self, source: &mut Source, uniforms: &[String]) {
        let Lowered { function, kept, .. } = self.lowered;
        let mut results = Vec::from_iter(kept.map(|kept| (self.frame.discard, kept)));
        results.push((self.frame.result, function.result));
        source.text.push_str(self.stages.pixel);
        source.body(&self.access, function, uniforms, &results);
    }
}

impl Source {
    /// Declares the textures with their sampler, and the parameter buffer. It gives that buffer's members' identifiers.
    pub(crate) fn bindings(&mut self, frame: &Frame, textures: &[Texture], parameters: &[Parameter]) -> Vec<String> {
        if !textures.is_empty() {
            self.text.push_str(frame.sampler);
            for (slot, texture) in textures.iter().enumerate() {
                self.texture(frame, slot, &describe_texture(texture));
            }
            self.text.push('\n');
        }
        let mut identifiers = Vec::with_capacity(parameters.len());
        let mut members = String::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let identifier = parameter_identifier(index, &parameter.name);
            fill(&mut members, frame.member, Some(self.target.type_name(Type::Vec4)), &[&identifier]);
            members.push_str(" // ");
            push_quoted(&mut members, &parameter.name);
            members.push('\n');
            identifiers.push(identifier);
        }
        if !parameters.is_empty() {
            fill(&mut self.text, frame.parameters, None, &[&members]);
        }
        identifiers
    }

    fn texture(&mut self, frame: &Frame, slot: usize, description: &str) {
        self.text.push_str(&format!("// {description}\n"));
        fill(&mut self.text, frame.texture, None, &[&slot.to_string(), &(FIRST_TEXTURE_BINDING + slot).to_string()]);
    }
}

/// For a comment.
pub(super) fn describe_texture(texture: &Texture) -> String {
    let mut text = String::new();
    match texture {
        Texture::SceneColor => text.push_str("The scene's colour"),
        Texture::SceneDepth => text.push_str("The scene's near/z"),
        Texture::File(path) => push_quoted(&mut text, path),
    }
    text
}
