//! A graph up to the inputs of its output node, for whoever lights it or bakes it.

use super::{Options, Parameter, Texture, begin, finite_color, lower_shown, vertex_offset};
use crate::{
    Graph, Problem, Purpose, Transparency, Type,
    build::Builder,
    ir::{Function, Id},
};

/// What an output node takes, but for the vertex offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Albedo,
    Normal,
    Roughness,
    Metalness,
    Occlusion,
    Emissive,
    Color,
    Alpha,
    Clip,
}

impl Channel {
    fn of_input(name: &str) -> Option<Self> {
        use Channel::*;
        let all = [Albedo, Normal, Roughness, Metalness, Occlusion, Emissive, Color, Alpha, Clip];
        all.into_iter().find(|channel| channel.name().eq_ignore_ascii_case(name))
    }

    /// Its socket's, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Albedo => "albedo",
            Self::Normal => "normal",
            Self::Roughness => "roughness",
            Self::Metalness => "metalness",
            Self::Occlusion => "ao",
            Self::Emissive => "emissive",
            Self::Color => "color",
            Self::Alpha => "alpha",
            Self::Clip => "clip",
        }
    }

    /// The definitions that bring a value into its range, in turn.
    fn finishing(self, colours: Colours) -> &'static [&'static str] {
        match (self, colours) {
            (Self::Albedo, Colours::Linear) => &["Saturate", "to_linear"],
            (Self::Emissive | Self::Color, Colours::Linear) => &["to_linear", "finite"],
            (Self::Emissive | Self::Color, Colours::Encoded) => &["finite"],
            (Self::Normal, _) => &["Normalize"],
            (Self::Clip, _) => &[],
            (Self::Albedo | Self::Roughness | Self::Metalness | Self::Occlusion | Self::Alpha, _) => &["Saturate"],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colours {
    /// As graphs and pictures hold them.
    Encoded,
    /// As engines light them.
    Linear,
}

pub(crate) struct Channels {
    /// Each uniform has its parameter's own type. The result is of no use.
    pub function: Function,
    pub textures: Vec<Texture>,
    pub parameters: Vec<Parameter>,
    /// A subgraph by itself, or one node of a material, counts as unlit.
    pub purpose: Purpose,
    pub transparency: Transparency,
    /// In the order of the sockets. Only a clipped graph has [`Channel::Clip`].
    pub pixel: Vec<(Channel, Id)>,
    pub offset: Option<Id>,
}

impl Channels {
    pub fn get(&self, channel: Channel) -> Option<Id> {
        self.pixel.iter().find(|(other, _)| *other == channel).map(|(_, id)| *id)
    }

    /// Those of the pixel, and any offset.
    pub fn values(&self) -> impl Iterator<Item = Id> {
        self.pixel.iter().map(|(_, id)| *id).chain(self.offset)
    }
}

pub(crate) fn lower_channels(graph: &Graph, options: &Options, colours: Colours) -> Result<Channels, Problem> {
    let mut lowering = begin(graph, options)?;
    lowering.builder.has_typed_uniforms = true;
    let shown = lower_shown(&mut lowering, graph, options)?;
    let offset = vertex_offset(&lowering, graph);

    let mut purpose = graph.purpose();
    let mut transparency = graph.transparency();
    let mut builder = lowering.builder;
    let mut pixel = Vec::new();
    if lowering.output_inputs.is_empty() || purpose == Purpose::Subgraph {
        pixel.extend(as_unlit(&mut builder, shown));
        transparency = Transparency::Opaque;
        if purpose != Purpose::Screen {
            purpose = Purpose::Unlit;
        }
    } else {
        let inputs = graph.output().inputs().zip(lowering.output_inputs);
        pixel.extend(inputs.filter_map(|(name, id)| Some((Channel::of_input(name)?, id))));
        pixel.retain(|(channel, _)| *channel != Channel::Clip || transparency == Transparency::Clipped);
    }
    for (channel, id) in &mut pixel {
        for definition in channel.finishing(colours) {
            [*id] = builder.apply(definition, &[*id]);
        }
    }
    let resources = lowering.resources;
    Ok(Channels {
        function: builder.function,
        textures: resources.textures,
        parameters: resources.parameters,
        purpose,
        transparency,
        pixel,
        offset,
    })
}

fn as_unlit(builder: &mut Builder, value: Id) -> [(Channel, Id); 2] {
    let color = finite_color(builder, value);
    let [_, _, _, alpha] = builder.apply("SplitVector", &[color]);
    [(Channel::Color, builder.convert(color, Type::Vec3)), (Channel::Alpha, alpha)]
}
