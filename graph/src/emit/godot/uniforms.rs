//! A graph's parameters and textures as Godot's uniforms, under their own names where Godot allows.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::{
    Parameter, Target, Texture, Type,
    emit::{
        function::Input,
        source::{push_quoted, words},
        whole::describe_texture,
    },
    lower::Channels,
};

/// What Godot's language keeps for itself, but for names in capitals.
const RESERVED: &str = include_str!("../../../frames/godot/reserved.txt");

/// Those of the generated code's own names, and of Godot's hints and types.
const RESERVED_STARTS: [&str; 7] = ["sg_", "in_", "out_", "hint_", "filter_", "repeat_", "gl_"];

pub(super) struct Uniforms {
    pub declarations: String,
    /// What to pass to the graph's function for each, by index or by slot.
    pub parameters: Vec<String>,
    pub textures: Vec<String>,
    names: FxHashSet<String>,
}

impl Uniforms {
    /// `inputs` are what the shader reads. A live value that is not among them would be a slider that does nothing.
    pub fn new(channels: &Channels, inputs: &[Input]) -> Self {
        let mut uniforms = Self {
            declarations: String::new(),
            parameters: Vec::new(),
            textures: Vec::new(),
            names: FxHashSet::default(),
        };
        for (index, parameter) in channels.parameters.iter().enumerate() {
            let is_read = inputs.iter().any(|&input| matches!(input, Input::Parameter(it) if usize::from(it) == index));
            if is_read || parameter.node.is_none() {
                uniforms.add_parameter(parameter);
            } else {
                uniforms.parameters.push(String::new());
            }
        }
        for texture in &channels.textures {
            uniforms.add_texture(texture);
        }
        uniforms
    }

    fn add_parameter(&mut self, parameter: &Parameter) {
        let wanted = parameter.node.map_or(parameter.name.clone(), |node| format!("node{node} {}", parameter.name));
        let name = self.unused_name(&wanted);
        let ty = Target::Godot.type_name(parameter.ty);
        let numbers = &parameter.value[..parameter.ty.width()];
        let listed = numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(", ");
        let value = if parameter.ty.is_vector() { format!("{ty}({listed})") } else { listed };

        // A colour gets Godot's picker. Godot then decodes it, which is undone.
        let is_colour = numbers.len() >= 3 && numbers.iter().all(|number| (0.0..=1.0).contains(number));
        let hint = if is_colour { " : source_color" } else { "" };
        self.declarations.push_str(&format!("uniform {ty} {name}{hint} = {value};"));
        if name != parameter.name {
            self.declarations.push_str(" // ");
            push_quoted(&mut self.declarations, &parameter.name);
        }
        self.declarations.push('\n');
        self.parameters.push(match parameter.ty {
            Type::Vec3 if is_colour => format!("sg_from_godot({name}, OUTPUT_IS_SRGB)"),
            Type::Vec4 if is_colour => format!("vec4(sg_from_godot({name}.rgb, OUTPUT_IS_SRGB), {name}.a)"),
            _ => name,
        });
    }

    fn add_texture(&mut self, texture: &Texture) {
        let Texture::File(path) = texture else { return self.textures.push(String::new()) };
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let name = self.unused_name(&format!("{stem} texture"));
        let hints = "hint_default_white, filter_linear_mipmap_anisotropic, repeat_enable";
        self.declarations.push_str(&format!("uniform sampler2D {name} : {hints}; // {}\n", describe_texture(texture)));
        self.textures.push(name);
    }

    fn unused_name(&mut self, wanted: &str) -> String {
        let mut name = words(wanted).collect::<Vec<_>>().join("_");
        if !name.contains(char::is_lowercase) {
            name.make_ascii_lowercase();
        }
        let is_like_argument = name.strip_prefix('p').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let is_reserved = RESERVED.split_whitespace().any(|word| word == name)
            || RESERVED_STARTS.iter().any(|start| name.starts_with(start));
        if is_reserved || is_like_argument || !name.starts_with(char::is_alphabetic) {
            name = format!("my_{name}");
        }
        let mut candidates = (1..).map(|number| if number == 1 { name.clone() } else { format!("{name}{number}") });
        let is_free = |candidate: &String| {
            !self.names.contains(candidate) && !RESERVED.split_whitespace().any(|it| it == candidate)
        };
        let name = candidates.find(is_free).expect("numbers never run out");
        self.names.insert(name.clone());
        name
    }
}
