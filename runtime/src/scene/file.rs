//! A scene's TOML file, as it is written. `docs/scenes.md` explains each key.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;
use toml::Spanned;

use super::values::{
    Colour, Direction, Fov, Fraction, LookScale, NameOr, NonNegative, Number, Numbers, Point, Positive, RelativePath,
    Scale, Tiles,
};

/// Version 2 adds the keys of a style's pass after `depth_scale`.
const VERSION: i64 = 2;

#[derive(Debug, thiserror::Error)]
pub(super) enum ParseError {
    #[error("{}", .0.to_string().trim_end())]
    Toml(#[from] toml::de::Error),
    #[error(
        "the scene has format version {0}, and this Scumble reads versions 1 to {VERSION}; install a newer Scumble"
    )]
    NewerVersion(i64),
    #[error("a scene starts with its format version; make its first line: version = {VERSION}")]
    NoVersion,
}

/// Values for a graph's parameters, by name.
pub(super) type Parameters = BTreeMap<String, Numbers>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SceneFile {
    pub version: i64,
    pub march: Option<RelativePath>,
    pub depth_scale: Option<Positive>,
    pub camera: Camera,
    pub sky: Sky,
    pub sun: Sun,
    pub light: Vec<Lamp>,
    pub material: BTreeMap<String, Spanned<Material>>,
    pub object: Vec<Spanned<Object>>,
    pub post: Vec<Spanned<Post>>,
}

impl SceneFile {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        /// The version is read alone first, since a newer file may have keys that this one refuses.
        #[derive(Deserialize)]
        struct Header {
            version: Option<i64>,
        }
        let header: Header = toml::from_str(text)?;
        match header.version {
            Some(1..=VERSION) => Ok(toml::from_str(text)?),
            Some(version) if version > VERSION => Err(ParseError::NewerVersion(version)),
            _ => Err(ParseError::NoVersion),
        }
    }

    /// What a bare ray-marched file stands for.
    pub fn of_march(shader: RelativePath) -> Self {
        Self { march: Some(shader), ..Self::default() }
    }

    /// What a bare glTF file stands for.
    pub fn of_model(model: RelativePath) -> Self {
        let object = Object { model: Some(model), ..Object::default() };
        Self { object: vec![Spanned::new(0..0, object)], ..Self::default() }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Camera {
    pub position: Option<Point>,
    pub target: Option<Point>,
    pub fov: Option<Fov>,
    pub near: Option<Positive>,
    #[serde(rename = "loop")]
    pub period: Option<Positive>,
    #[serde(default)]
    pub keys: Vec<Key>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Key {
    pub time: Number,
    pub position: Option<Point>,
    pub target: Option<Point>,
    pub fov: Option<Fov>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sky {
    pub top: Colour,
    pub horizon: Colour,
    pub ground: Colour,
    pub clouds: Fraction,
    pub fog: NonNegative,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            top: Colour::rgb(0.42, 0.57, 0.8),
            horizon: Colour::rgb(0.8, 0.84, 0.88),
            ground: Colour::rgb(0.46, 0.44, 0.42),
            clouds: Fraction(0.0),
            fog: NonNegative(0.0),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sun {
    pub direction: Direction,
    #[serde(alias = "color")]
    pub colour: Colour,
    pub strength: NonNegative,
    pub shadows: bool,
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: Direction(Vec3::new(-0.35, 0.75, 0.6).normalize()),
            colour: Colour::rgb(1.0, 0.95, 0.86),
            strength: NonNegative(1.1),
            shadows: true,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lamp {
    pub position: Point,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    pub strength: Option<NonNegative>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Material {
    pub graph: Option<RelativePath>,
    pub parameters: Parameters,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    pub texture: Option<RelativePath>,
    pub roughness: Option<Fraction>,
    #[serde(alias = "metallic")]
    pub metalness: Option<Fraction>,
    pub emissive: Option<Colour>,
}

impl Material {
    /// Whether it has any key of the standard material, which a graph replaces.
    pub fn has_standard_keys(&self) -> bool {
        self.colour.is_some()
            || self.texture.is_some()
            || self.roughness.is_some()
            || self.metalness.is_some()
            || self.emissive.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Plane,
    #[serde(alias = "cube")]
    Box,
    Sphere,
    Cylinder,
    Cone,
    Torus,
    Lathe,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Object {
    #[allow(dead_code, reason = "it is for people")]
    pub name: String,
    pub model: Option<RelativePath>,
    pub shape: Option<Shape>,
    pub size: Option<Numbers>,
    pub bevel: Option<NonNegative>,
    pub profile: Option<Vec<[Number; 2]>>,
    pub tiles: Option<Tiles>,
    pub position: Option<Point>,
    pub rotation: Option<Point>,
    pub scale: Option<Scale>,
    pub spin: Option<Number>,
    pub repeat: Option<Repeat>,
    pub material: Option<NameOr<Material>>,
}

impl Object {
    /// Whether it has any key that only a shape takes.
    pub fn has_shape_keys(&self) -> bool {
        self.size.is_some() || self.bevel.is_some() || self.profile.is_some() || self.tiles.is_some()
    }

    pub fn copies(&self) -> usize {
        self.repeat.as_ref().map_or(1, |repeat| repeat.count as usize)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Repeat {
    pub count: u32,
    pub step: Option<Point>,
    pub turn: Option<Number>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Post {
    pub graph: Option<RelativePath>,
    pub parameters: Parameters,
    pub style: Option<RelativePath>,
    pub strength: Option<Number>,
    pub depth_scale: Option<Positive>,
    pub scale: Option<LookScale>,
    pub at_learned_size: Option<bool>,
    pub guide: Option<RelativePath>,
    pub mask: Option<RelativePath>,
    pub fade_from: Option<RelativePath>,
    pub marks_seed: Option<u32>,
    pub marks_follow: Option<bool>,
    pub boil: Option<NonNegative>,
    pub keys: Vec<StrengthKey>,
    #[serde(rename = "loop")]
    pub period: Option<Positive>,
}

impl Post {
    /// Whether it has any key that only a style takes.
    pub fn has_style_controls(&self) -> bool {
        self.strength.is_some()
            || self.depth_scale.is_some()
            || self.scale.is_some()
            || self.at_learned_size.is_some()
            || self.guide.is_some()
            || self.mask.is_some()
            || self.fade_from.is_some()
            || self.marks_seed.is_some()
            || self.marks_follow.is_some()
            || self.boil.is_some()
            || !self.keys.is_empty()
            || self.period.is_some()
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StrengthKey {
    pub time: Number,
    pub strength: Number,
}
