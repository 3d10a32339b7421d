//! A graph as a Godot 4 shader: uniforms, the graph's function, and the processors that call it.
//!
//! Godot tells a shader about lights only in `light()`, so a graph that reads the sun runs there too.

mod uniforms;

use self::uniforms::Uniforms;
use super::{
    Compiled, Source, Target,
    access::{Access, GLSL_FUNCTION},
    fill,
    function::{Input, Signature},
};
use crate::{
    Graph, Purpose, Texture, Transparency, Type,
    ir::Read,
    library::{HelperSet, LIBRARY},
    lower::{Channel, Channels},
};

/// Where the graph's function is called.
#[derive(Clone, Copy, PartialEq)]
enum Processor {
    Vertex,
    Fragment,
    Light,
}

pub(super) fn compile(graph: &Graph, channels: Channels) -> Compiled {
    let mut pixels = Signature::for_pixels(&channels);
    let is_scene = |slot: u8| !matches!(channels.textures[usize::from(slot)], Texture::File(_));
    pixels.inputs.retain(|&input| !matches!(input, Input::Texture(slot) if is_scene(slot)));
    let reads_sun = pixels.inputs.iter().any(|input| matches!(input, Input::ToSun | Input::Sunlight | Input::Shadow));
    let vertices = Signature::for_vertices(&channels);
    let inputs = Vec::from_iter(vertices.iter().chain([&pixels]).flat_map(|it| it.inputs.iter().copied()));
    let shader = Shader {
        channels: &channels,
        uniforms: Uniforms::new(&channels, &inputs),
        vertices,
        pixels,
        runs_in_light: reads_sun && channels.purpose != Purpose::Screen,
    };
    let text = shader.write(&graph.name);
    Compiled::of_channels("material.gdshader", text, channels)
}

struct Shader<'a> {
    channels: &'a Channels,
    uniforms: Uniforms,
    pixels: Signature,
    vertices: Option<Signature>,
    runs_in_light: bool,
}

impl Shader<'_> {
    fn write(&self, graph_name: &str) -> String {
        let channels = self.channels;
        let is_screen = channels.purpose == Purpose::Screen;
        let mut source = Source::new(Target::Godot);
        source.title(graph_name);
        if is_screen {
            source.text.push_str(
                "// Put it on a QuadMesh of size 2 by 2 that is a child of the camera, just in front of it.\n",
            );
        }
        source.text.push_str(&format!("shader_type spatial;\nrender_mode {};\n\n", self.render_modes().join(", ")));
        source.text.push_str(&self.uniforms.declarations);
        if self.needs_sun_uniforms() {
            source.text.push_str(include_str!("../../../frames/godot/sun.gdshader"));
        }
        source.text.push('\n');
        source.helpers(self.helpers());
        source.text.push_str(include_str!("../../../frames/godot/colours.gdshader"));

        let mut access = GLSL_FUNCTION;
        if is_screen {
            source.text.push_str(include_str!("../../../frames/godot/screen.gdshader"));
            access = Access { load: "sg_load$0($1, in_size)", ..access };
        }
        source.function("sg_material", channels, &self.pixels, &access);
        if let Some(vertices) = &self.vertices {
            source.text.push('\n');
            source.function("sg_offset", channels, vertices, &access.for_vertices());
        }
        let mut text = source.text;
        self.vertex(&mut text);
        self.fragment(&mut text);
        if self.runs_in_light {
            self.light(&mut text);
        }
        text
    }

    fn render_modes(&self) -> Vec<&'static str> {
        let Channels { purpose, transparency, .. } = *self.channels;
        if purpose == Purpose::Screen {
            return vec!["unshaded", "fog_disabled", "cull_disabled", "depth_test_disabled", "depth_draw_never"];
        }
        let mut modes = vec![if transparency == Transparency::Blended { "cull_back" } else { "cull_disabled" }];
        match purpose {
            Purpose::Unlit if self.runs_in_light => modes.push("ambient_light_disabled"),
            Purpose::Unlit => modes.push("unshaded"),
            _ => modes.push("diffuse_lambert"),
        }
        modes.extend(self.vertices.is_some().then_some("world_vertex_coords"));
        modes
    }

    /// They stand in for the sun outside `light()`.
    fn needs_sun_uniforms(&self) -> bool {
        let mut inputs = self.pixels.inputs.iter().chain(self.vertices.iter().flat_map(|it| &it.inputs));
        inputs.any(|input| matches!(input, Input::ToSun | Input::Sunlight))
    }

    fn helpers(&self) -> HelperSet {
        let function = &self.channels.function;
        let mut own = vec![("to_linear", Type::Vec3), ("to_encoded", Type::Vec3)];
        own.extend(
            (self.runs_in_light && self.channels.purpose == Purpose::Surface).then_some(("reflected", Type::Float)),
        );
        let reached = own.into_iter().map(|(name, ty)| LIBRARY.helper(LIBRARY.helper_id(name, ty)).reaches);
        reached.fold(function.helpers(&LIBRARY, &function.uses_for(self.channels.values())), HelperSet::union)
    }

    fn vertex(&self, text: &mut String) {
        if let Some(vertices) = &self.vertices {
            let call = self.call("sg_offset", vertices, Processor::Vertex);
            text.push_str(&format!("\nvoid vertex() {{\n{call}    VERTEX += out_offset;\n}}\n"));
        }
    }

    fn fragment(&self, text: &mut String) {
        let channels = self.channels;
        if self.runs_in_light {
            text.push_str("\nvarying vec3 sg_position;\nvarying vec3 sg_normal;\nvarying vec4 sg_color;\n");
        }
        text.push_str("\nvoid fragment() {\n");
        if self.runs_in_light {
            let [position, normal] = [Input::Position, Input::Normal].map(|it| self.argument(it, Processor::Fragment));
            text.push_str(&format!(
                "    sg_position = {position};\n    sg_normal = {normal};\n    sg_color = COLOR;\n"
            ));
        }
        text.push_str(&self.call("sg_material", &self.pixels, Processor::Fragment));
        match channels.purpose {
            Purpose::Surface => {
                text.push_str(include_str!("../../../frames/godot/surface.gdshader"));
                if !self.emits_by_sun() {
                    text.push_str("    EMISSION = sg_to_godot(out_emissive, OUTPUT_IS_SRGB);\n");
                }
            }
            _ if self.runs_in_light => text.push_str("    ALBEDO = vec3(1.0);\n    SPECULAR = 0.0;\n"),
            _ => text.push_str("    ALBEDO = sg_to_godot(out_color, OUTPUT_IS_SRGB);\n"),
        }
        // Godot draws a material as transparent as soon as it writes ALPHA without a threshold.
        if channels.transparency != Transparency::Opaque && channels.purpose != Purpose::Screen {
            text.push_str("    ALPHA = out_alpha;\n");
        }
        if channels.transparency == Transparency::Clipped {
            text.push_str("    ALPHA_SCISSOR_THRESHOLD = out_clip;\n");
        }
        text.push_str("}\n");
    }

    fn light(&self, text: &mut String) {
        let call = self.call("sg_material", &self.pixels, Processor::Light);
        let emission = if self.emits_by_sun() {
            "    SPECULAR_LIGHT += float(LIGHT_IS_DIRECTIONAL) * out_emissive;\n"
        } else {
            ""
        };
        let pattern = match self.channels.purpose {
            Purpose::Surface => include_str!("../../../frames/godot/surface_light.gdshader"),
            _ => include_str!("../../../frames/godot/unlit_light.gdshader"),
        };
        fill(text, pattern, None, &[&call, emission]);
    }

    fn emits_by_sun(&self) -> bool {
        let function = &self.channels.function;
        let reads = function.reads(&function.uses_for(self.channels.get(Channel::Emissive)));
        reads.iter().any(Read::is_of_sun)
    }

    /// Declares a variable for each result, and fills them.
    fn call(&self, name: &str, signature: &Signature, processor: Processor) -> String {
        let mut text = String::new();
        let mut arguments: Vec<String> =
            signature.inputs.iter().map(|&input| self.argument(input, processor)).collect();
        for &(output, id) in &signature.outputs {
            let ty = Target::Godot.type_name(self.channels.function.instruction(id).ty);
            text.push_str(&format!("    {ty} out_{output};\n"));
            arguments.push(format!("out_{output}"));
        }
        text + &format!("    {name}(\n        {}\n    );\n", arguments.join(",\n        "))
    }

    fn argument(&self, input: Input, processor: Processor) -> String {
        let is_screen = self.channels.purpose == Purpose::Screen;
        let text = match (input, processor) {
            (Input::Parameter(index), _) => &self.uniforms.parameters[usize::from(index)],
            (Input::Texture(slot), _) => &self.uniforms.textures[usize::from(slot)],
            (Input::Uv, _) if is_screen => "sg_upright(SCREEN_UV)",
            (Input::Uv, _) => "UV",
            (Input::Position, Processor::Vertex) => "VERTEX",
            (Input::Position, Processor::Fragment) => "(INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz",
            (Input::Position, Processor::Light) => "sg_position",
            (Input::Normal, Processor::Vertex) => "NORMAL",
            (Input::Normal, Processor::Fragment) => "mat3(INV_VIEW_MATRIX) * NORMAL",
            (Input::Normal, Processor::Light) => "sg_normal",
            (Input::VertexColor, Processor::Light) => "sg_color",
            (Input::VertexColor, _) => "COLOR",
            (Input::Camera, _) => "INV_VIEW_MATRIX[3].xyz",
            (Input::Time, _) => "TIME",
            (Input::ToSun, Processor::Light) => "mat3(INV_VIEW_MATRIX) * LIGHT",
            (Input::ToSun, _) => "normalize(sg_to_sun)",
            (Input::Sunlight, Processor::Light) => "LIGHT_COLOR / PI",
            (Input::Sunlight, _) => "sg_sunlight",
            (Input::Shadow, Processor::Light) => "(LIGHT_IS_DIRECTIONAL ? ATTENUATION : 1.0)",
            (Input::Shadow, _) => "1.0",
            (Input::Size, _) => "VIEWPORT_SIZE",
            (Input::ViewProjection, _) => "sg_projection(PROJECTION_MATRIX) * VIEW_MATRIX",
        };
        text.into()
    }
}
