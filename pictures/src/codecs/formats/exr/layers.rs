//! Finding the main picture and the depth pass among an EXR's parts and channels, by the names that renderers use.

use std::{collections::BTreeMap, path::Path};

use exr::meta::header::Header;

use crate::codecs::{PictureError, formats::Pass};

/// Words that name the main picture, the surest first. Blender's `Composite` is what its view layers were made into.
const MAIN_PICTURE: [&[&str]; 3] = [
    &["composite"],
    &["combined", "beauty", "rgba", "rgb", "rgb_color", "finalimage"],
    &["c", "ci", "color", "colour", "image"],
];

/// Names of a depth pass or its channel.
const DEPTH: [&str; 3] = ["z", "depth", "zdepth"];

/// The channels of one part that give red, green, blue and alpha. A grey picture has one channel three times.
pub(super) struct Choice {
    pub part: usize,
    pub channels: [Option<usize>; 4],
}

/// The channels of one part whose names agree up to the last dot.
struct Layer {
    /// Empty for the plain channels of a file whose part has no name.
    name: String,
    part: usize,
    /// What follows the last dot, and where the channel is in its part.
    channels: Vec<(String, usize)>,
}

impl Layer {
    /// The first of these channels that it has, in any case.
    fn channel(&self, names: &[&str]) -> Option<usize> {
        let find = |name: &&str| self.channels.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        names.iter().find_map(find).map(|(_, index)| *index)
    }

    fn rgb(&self) -> Option<[usize; 3]> {
        Some([self.channel(&["r", "red"])?, self.channel(&["g", "green"])?, self.channel(&["b", "blue"])?])
    }

    /// Normals and positions, whose Z is no depth.
    fn xyz(&self) -> Option<[usize; 3]> {
        Some([self.channel(&["x"])?, self.channel(&["y"])?, self.channel(&["z"])?])
    }

    fn alpha(&self) -> Option<usize> {
        self.channel(&["a", "alpha"])
    }

    /// Its own Z or depth channel. That of Blender's mist pass is another thing.
    fn z(&self) -> Option<usize> {
        self.channel(&DEPTH).filter(|_| self.xyz().is_none() && !self.has_word(&["mist"]))
    }

    /// Its colours, or else its luminance, its red or its last channel as grey.
    fn as_colour(&self) -> Choice {
        let others = self.channels.iter().map(|(_, index)| *index).filter(|&index| Some(index) != self.alpha());
        let grey = self.channel(&["y", "r", "red", "z"]).or(others.max());
        let channels = match (self.rgb().or(self.xyz()), grey) {
            (Some([red, green, blue]), _) => [Some(red), Some(green), Some(blue), self.alpha()],
            (None, Some(_)) => [grey, grey, grey, self.alpha()],
            (None, None) => [self.alpha(), self.alpha(), self.alpha(), None],
        };
        Choice { part: self.part, channels }
    }

    fn as_depth(&self) -> Choice {
        match self.z() {
            Some(z) => self.as_grey(z),
            None => self.as_colour(),
        }
    }

    fn as_grey(&self, channel: usize) -> Choice {
        Choice { part: self.part, channels: [Some(channel), Some(channel), Some(channel), None] }
    }

    /// Whether any piece of its name, between dots, is one of these.
    fn has_word(&self, words: &[&str]) -> bool {
        self.name.split('.').any(|piece| words.iter().any(|word| piece.eq_ignore_ascii_case(word)))
    }

    /// How surely it is the main picture: the lower, the surer.
    fn rank_as_picture(&self) -> usize {
        let by_word = MAIN_PICTURE.iter().position(|words| self.has_word(words)).unwrap_or(MAIN_PICTURE.len());
        let by_name = if self.name.is_empty() { 0 } else { 1 + by_word };
        if self.rgb().is_some() { by_name } else { 2 + MAIN_PICTURE.len() + by_name }
    }

    /// How surely it holds depth, if it does.
    fn rank_as_depth(&self) -> Option<usize> {
        // Such as Unreal's `FinalImageMovieRenderQueue_WorldDepth` and V-Ray's `VRayZDepth`.
        let mentions_depth = self.name.to_lowercase().contains("depth");
        let signs = [self.name.is_empty() && self.z().is_some(), self.has_word(&DEPTH), mentions_depth];
        signs.iter().position(|&sign| sign).or(self.z().map(|_| signs.len()))
    }

    /// Whether a user's name for a layer means this one: it is the whole name, or whole pieces of it.
    fn rank_as(&self, wanted: &str) -> Option<usize> {
        let dotted = |name: &str| format!(".{}.", name.to_lowercase());
        let name = self.shown_name();
        let signs = [name == wanted, name.eq_ignore_ascii_case(wanted), dotted(&name).contains(&dotted(wanted))];
        signs.iter().position(|&sign| sign)
    }

    /// The plain channels go by `rgba`, as in Nuke.
    fn shown_name(&self) -> String {
        if self.name.is_empty() { "rgba".into() } else { self.name.clone() }
    }
}

/// Every layer of a file that isn't deep.
pub(super) struct Layers(Vec<Layer>);

impl Layers {
    pub fn of(headers: &[Header]) -> Self {
        let mut layers = Vec::new();
        for (part, header) in headers.iter().enumerate().filter(|(_, header)| !header.deep) {
            let mut by_prefix = BTreeMap::<String, Vec<(String, usize)>>::new();
            for (index, channel) in header.channels.list.iter().enumerate() {
                let name = String::from_utf8_lossy(channel.name.bytes());
                let (prefix, last) = name.rsplit_once('.').unwrap_or(("", &name));
                by_prefix.entry(prefix.into()).or_default().push((last.into(), index));
            }
            // The name of a file's only part says nothing about what is in it.
            let part_name = header.own_attributes.layer_name.as_ref().filter(|_| headers.len() > 1);
            let part_name = part_name.map(|name| String::from_utf8_lossy(name.bytes())).unwrap_or_default();
            for (prefix, channels) in by_prefix {
                layers.push(Layer { name: join_names(&part_name, &prefix), part, channels });
            }
        }
        Self(layers)
    }

    pub fn has_depth_pass(&self, name: Option<&str>) -> bool {
        let is_depth = |layer: &Layer| match name {
            Some(name) => layer.rank_as(name).is_some(),
            None => layer.rank_as_depth().is_some(),
        };
        self.0.iter().any(is_depth) || name.is_some_and(|name| self.named_channel(name).is_some())
    }

    /// A name is for files that leave a choice, so that one name serves a folder in which only some do.
    pub fn choose(&self, path: &Path, pass: Pass) -> Result<Choice, PictureError> {
        // Luminance with chroma would come out grey.
        if self.0.is_empty() || self.0.iter().any(|layer| layer.channel(&["ry", "by"]).is_some()) {
            return Err(PictureError::Variety(path.into()));
        }
        if let Pass::Depth(Some(name)) = pass
            && let Some(choice) = self.named_channel(name)
        {
            return Ok(choice);
        }
        let candidates = match pass {
            _ if self.0.len() == 1 => vec![&self.0[0]],
            Pass::Colour(Some(name)) | Pass::Depth(Some(name)) => self.best(|layer| layer.rank_as(name)),
            Pass::Colour(None) => self.best(|layer| Some(layer.rank_as_picture())),
            Pass::Depth(None) => self.best(Layer::rank_as_depth),
        };
        match (&candidates[..], pass) {
            ([layer], Pass::Colour(_)) => Ok(layer.as_colour()),
            ([layer], Pass::Depth(_)) => Ok(layer.as_depth()),
            (_, Pass::Colour(name) | Pass::Depth(name)) => Err(PictureError::Layer {
                path: path.into(),
                is_for_depth: matches!(pass, Pass::Depth(_)),
                name: name.map(String::from),
                layers: self.0.iter().map(Layer::shown_name).collect(),
            }),
        }
    }

    /// The layers that share the lowest rank.
    fn best(&self, rank: impl Fn(&Layer) -> Option<usize>) -> Vec<&Layer> {
        let lowest = self.0.iter().filter_map(&rank).min();
        self.0.iter().filter(|layer| lowest.is_some() && rank(layer) == lowest).collect()
    }

    /// One channel by its whole name, such as `Z` or `ViewLayer.Mist.Z`.
    fn named_channel(&self, name: &str) -> Option<Choice> {
        let (prefix, last) = name.rsplit_once('.').unwrap_or(("", name));
        let mut layers = self.0.iter().filter(|layer| layer.name.eq_ignore_ascii_case(prefix));
        layers.find_map(|layer| Some(layer.as_grey(layer.channel(&[last])?)))
    }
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
