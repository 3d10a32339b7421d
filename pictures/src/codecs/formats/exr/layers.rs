//! Finding the main picture, the depth pass and the normals among an EXR's parts and channels, by the names that renderers use.

use std::{collections::BTreeMap, path::Path};

use exr::meta::header::Header;

use crate::codecs::{PictureError, WantedLayer, formats::Pass};

/// Names of a pass that is the main picture.
const BEAUTY: [&str; 6] = ["combined", "beauty", "rgba", "rgb", "rgb_color", "finalimage"];

/// Names that some programs give the main picture, and others a pass such as the surface's colour.
const PERHAPS_BEAUTY: [&[&str]; 2] = [&["ci", "main", "default", "subimage00"], &["c", "color", "colour", "image"]];

/// Names of a depth pass or its channel.
const DEPTH: [&str; 3] = ["z", "depth", "zdepth"];

/// Names of a pass that serves as a guide.
const GUIDE: [&str; 5] = ["guide", "normal", "normals", "n", "worldnormal"];

const ALPHA: [&str; 2] = ["a", "alpha"];

/// Nuke ends the name of a part with that of its view.
const VIEWS: [&str; 6] = [".main", "_main", ".left", "_left", ".right", "_right"];

/// Where a channel is in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Channel {
    pub part: usize,
    pub index: usize,
}

/// The channels to read. A grey picture has one channel three times.
pub(super) struct Choice {
    pub colour: [Channel; 3],
    pub alpha: Option<Channel>,
}

impl Choice {
    fn grey(channel: Channel) -> Self {
        Self { colour: [channel; 3], alpha: None }
    }

    /// Red, green, blue and any alpha.
    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        self.colour.into_iter().chain(self.alpha)
    }
}

/// Why a layer may be the main picture, the surest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum PictureSign {
    Unnamed,
    /// What Blender's compositor made of the view layers.
    Composite,
    Beauty,
    /// No other part has channels that are called just R, G and B.
    OnlyPlainColour,
    PerhapsBeauty(usize),
    None,
}

/// Why a layer may be the depth pass, the surest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DepthSign {
    UnnamedZ,
    Name,
    /// Such as Unreal's `FinalImageMovieRenderQueue_WorldDepth` and V-Ray's `VRayZDepth`.
    PartOfName,
    Z,
}

/// The channels of one part whose names agree up to the last dot.
struct Layer {
    /// Empty for the plain channels of a file that has one part.
    name: String,
    /// Whether its channels' names have no dot.
    is_plain: bool,
    /// What follows the last dot, for each of its channels. There is at least one.
    channels: Vec<(String, Channel)>,
}

impl Layer {
    /// The first of these channels that it has, in any case.
    fn channel(&self, names: &[&str]) -> Option<Channel> {
        let find = |name: &&str| self.channels.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        names.iter().find_map(find).map(|(_, channel)| *channel)
    }

    fn rgb(&self) -> Option<[Channel; 3]> {
        Some([self.channel(&["r", "red"])?, self.channel(&["g", "green"])?, self.channel(&["b", "blue"])?])
    }

    /// Normals and positions, whose Z is no depth.
    fn xyz(&self) -> Option<[Channel; 3]> {
        Some([self.channel(&["x"])?, self.channel(&["y"])?, self.channel(&["z"])?])
    }

    /// Its Z or depth channel. That of Blender's mist pass is another thing.
    fn z(&self) -> Option<Channel> {
        self.channel(&DEPTH).filter(|_| self.xyz().is_none() && self.pass() != "mist")
    }

    /// Its colours, or else as grey its luminance, its red or its last channel.
    fn colour(&self) -> [Channel; 3] {
        let (_, last) = self.channels[self.channels.len() - 1];
        let grey = self.channel(&["y", "r", "red", "z"]).unwrap_or(last);
        self.rgb().or(self.xyz()).unwrap_or([grey; 3])
    }

    /// The last piece of its name, in lower case. What comes before is a view layer's name, which the user chose.
    fn pass(&self) -> String {
        let name = self.name.to_lowercase();
        let name = VIEWS.iter().find_map(|view| name.strip_suffix(view)).unwrap_or(&name);
        name.rsplit('.').next().unwrap_or_default().into()
    }

    fn is_pass(&self, names: &[&str]) -> bool {
        names.contains(&self.pass().as_str())
    }

    fn depth_sign(&self) -> Option<DepthSign> {
        if self.name.is_empty() && self.z().is_some() {
            Some(DepthSign::UnnamedZ)
        } else if self.is_pass(&DEPTH) {
            Some(DepthSign::Name)
        } else if self.pass().contains("depth") {
            Some(DepthSign::PartOfName)
        } else {
            self.z().map(|_| DepthSign::Z)
        }
    }

    /// How closely a user's name for a layer fits this one, if it does: 0 for the whole name, and more for pieces of it.
    fn misfit(&self, wanted: &str) -> Option<usize> {
        let dotted = |name: &str| format!(".{}.", name.to_lowercase());
        let name = self.shown_name();
        let is_within = dotted(name).contains(&dotted(wanted)) || self.pass().eq_ignore_ascii_case(wanted);
        [name == wanted, name.eq_ignore_ascii_case(wanted), is_within].iter().position(|&fits| fits)
    }

    /// The plain channels go by `rgba`, as in Nuke.
    fn shown_name(&self) -> &str {
        if self.name.is_empty() { "rgba" } else { &self.name }
    }
}

/// Every layer of a file that isn't deep.
pub(super) struct Layers(Vec<Layer>);

impl Layers {
    pub fn of(headers: &[Header]) -> Self {
        let mut layers = Vec::new();
        for (part, header) in headers.iter().enumerate().filter(|(_, header)| !header.deep) {
            let mut by_prefix = BTreeMap::<String, Vec<(String, Channel)>>::new();
            for (index, channel) in header.channels.list.iter().enumerate() {
                let name = String::from_utf8_lossy(channel.name.bytes());
                let (prefix, last) = name.rsplit_once('.').unwrap_or(("", &name));
                by_prefix.entry(prefix.into()).or_default().push((last.into(), Channel { part, index }));
            }
            // The name of a file's only part says nothing about what is in it.
            let part_name = header.own_attributes.layer_name.as_ref().filter(|_| headers.len() > 1);
            let part_name = part_name.map(|name| String::from_utf8_lossy(name.bytes())).unwrap_or_default();
            for (prefix, channels) in by_prefix {
                layers.push(Layer { name: join_names(&part_name, &prefix), is_plain: prefix.is_empty(), channels });
            }
        }
        Self(layers)
    }

    /// A name that fits nothing doesn't hide a usual depth pass, so that reading it gives the error that lists them.
    pub fn has_depth_pass(&self, name: Option<&str>) -> bool {
        let has_named =
            |name| self.named_channel(name).is_some() || self.0.iter().any(|layer| layer.misfit(name).is_some());
        name.is_some_and(has_named) || self.0.iter().any(|layer| layer.depth_sign().is_some())
    }

    /// A name is for files that leave a choice, so that one name serves a folder in which only some do.
    pub fn choose(&self, path: &Path, pass: Pass) -> Result<Choice, PictureError> {
        // Luminance with chroma would come out grey.
        if self.0.is_empty() || self.0.iter().any(|layer| layer.channel(&["ry", "by"]).is_some()) {
            return Err(PictureError::Variety(path.into()));
        }
        let (Pass::Colour(name) | Pass::Depth(name) | Pass::Guide(name)) = pass;
        let mut candidates: Vec<&Layer> = self.0.iter().collect();
        if let Some(name) = name
            && candidates.len() > 1
        {
            candidates = lowest(candidates, |layer| layer.misfit(name));
        }
        let choice = match pass {
            Pass::Colour(_) => self.choose_colour(candidates),
            Pass::Depth(_) => name.and_then(|name| self.named_channel(name)).or_else(|| choose_depth(candidates)),
            Pass::Guide(_) => choose_guide(candidates),
        };
        choice.ok_or_else(|| PictureError::Layer {
            path: path.into(),
            wanted: match pass {
                Pass::Colour(_) => WantedLayer::Colour,
                Pass::Depth(_) => WantedLayer::Depth,
                Pass::Guide(_) => WantedLayer::Guide,
            },
            name: name.map(String::from),
            layers: self.0.iter().map(|layer| layer.shown_name().into()).collect(),
        })
    }

    fn choose_colour(&self, candidates: Vec<&Layer>) -> Option<Choice> {
        let [layer] = lowest(candidates, |layer| Some((layer.rgb().is_none(), self.picture_sign(layer))))[..] else {
            return None;
        };
        let colour = layer.colour();
        // RenderMan and others keep alpha apart from the colours.
        let is_beside = |other: &&Layer| other.is_plain && other.channels[0].1.part == colour[0].part;
        let plain_alpha = || self.0.iter().filter(is_beside).find_map(|other| other.channel(&ALPHA));
        let alpha_pass = || self.0.iter().find(|other| other.is_pass(&ALPHA)).map(|other| other.colour()[0]);
        let alpha = layer.channel(&ALPHA).or_else(plain_alpha).or_else(alpha_pass);
        Some(Choice { colour, alpha: alpha.filter(|alpha| !colour.contains(alpha)) })
    }

    fn picture_sign(&self, layer: &Layer) -> PictureSign {
        let is_plain_colour = |layer: &&Layer| layer.is_plain && layer.rgb().is_some();
        if layer.name.is_empty() {
            PictureSign::Unnamed
        } else if layer.name.eq_ignore_ascii_case("Composite.Combined") {
            PictureSign::Composite
        } else if layer.is_pass(&BEAUTY) {
            PictureSign::Beauty
        } else if is_plain_colour(&layer) && self.0.iter().filter(is_plain_colour).nth(1).is_none() {
            PictureSign::OnlyPlainColour
        } else {
            PERHAPS_BEAUTY
                .iter()
                .position(|names| layer.is_pass(names))
                .map_or(PictureSign::None, PictureSign::PerhapsBeauty)
        }
    }

    /// One channel by its whole name, such as `Z` or `ViewLayer.Mist.Z`.
    fn named_channel(&self, name: &str) -> Option<Choice> {
        let (prefix, last) = name.rsplit_once('.').unwrap_or(("", name));
        let mut layers = self.0.iter().filter(|layer| layer.name.eq_ignore_ascii_case(prefix));
        layers.find_map(|layer| layer.channel(&[last])).map(Choice::grey)
    }
}

/// A lone layer is depth whatever it is called.
fn choose_depth(candidates: Vec<&Layer>) -> Option<Choice> {
    let candidates = if candidates.len() > 1 { lowest(candidates, Layer::depth_sign) } else { candidates };
    let [layer] = candidates[..] else {
        return None;
    };
    Some(layer.z().map_or(Choice { colour: layer.colour(), alpha: None }, Choice::grey))
}

/// The same goes for a guide. Another layer's alpha is no part of it.
fn choose_guide(mut candidates: Vec<&Layer>) -> Option<Choice> {
    if candidates.len() > 1 {
        candidates.retain(|layer| layer.is_pass(&GUIDE));
    }
    let [layer] = candidates[..] else {
        return None;
    };
    Some(Choice {
        colour: layer.colour(),
        alpha: layer.channel(&ALPHA).filter(|alpha| !layer.colour().contains(alpha)),
    })
}

/// The layers that share the lowest rank, of those that have one.
fn lowest<R: Ord>(mut layers: Vec<&Layer>, rank: impl Fn(&Layer) -> Option<R>) -> Vec<&Layer> {
    let lowest = layers.iter().filter_map(|layer| rank(layer)).min();
    layers.retain(|layer| lowest.is_some() && rank(layer) == lowest);
    layers
}

/// Programs put a layer's name on its part, on its channels, or on both.
fn join_names(part: &str, prefix: &str) -> String {
    if prefix.contains(part) {
        prefix.into()
    } else if part.contains(prefix) {
        part.into()
    } else {
        format!("{part}.{prefix}")
    }
}
