//! A scene's TOML file, as it is written. `docs/scenes.md` explains each key.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;
use toml::Spanned;

use super::values::{
    Amount, Colour, Direction, Fov, Link, Named, Number, Numbers, Point, Positive, Scale, Share, Tiles,
};

const VERSION: i64 = 1;

pub(super) type Parameters = BTreeMap<String, Numbers>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SceneFile {
    pub version: i64,
    pub march: Option<Link>,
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
    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<i64>,
        }
        let fault = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        match toml::from_str::<Header>(text).map_err(fault)?.version {
            Some(VERSION) => toml::from_str(text).map_err(fault),
            Some(version) if version > VERSION => Err(format!(
                "the scene has format version {version}, and this Scumble reads version {VERSION}; install a newer Scumble"
            )),
            _ => Err(format!("a scene starts with its format version; make its first line: version = {VERSION}")),
        }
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
    pub clouds: Share,
    pub fog: Amount,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            top: Colour::rgb(0.42, 0.57, 0.8),
            horizon: Colour::rgb(0.8, 0.84, 0.88),
            ground: Colour::rgb(0.46, 0.44, 0.42),
            clouds: Share(0.0),
            fog: Amount(0.0),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Sun {
    pub direction: Direction,
    #[serde(alias = "color")]
    pub colour: Colour,
    pub strength: Amount,
    pub shadows: bool,
}

impl Default for Sun {
    fn default() -> Self {
        let direction = Direction(Vec3::new(-0.35, 0.75, 0.6).normalize());
        Self { direction, colour: Colour::rgb(1.0, 0.95, 0.86), strength: Amount(1.1), shadows: true }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lamp {
    pub position: Point,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    pub strength: Option<Amount>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Material {
    pub graph: Option<Link>,
    pub parameters: Parameters,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    pub texture: Option<Link>,
    pub roughness: Option<Share>,
    #[serde(alias = "metallic")]
    pub metalness: Option<Share>,
    pub emissive: Option<Colour>,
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
    pub model: Option<Link>,
    pub shape: Option<Shape>,
    pub size: Option<Numbers>,
    pub bevel: Option<Amount>,
    pub profile: Option<Vec<[Number; 2]>>,
    pub tiles: Option<Tiles>,
    pub position: Option<Point>,
    pub rotation: Option<Point>,
    pub scale: Option<Scale>,
    pub spin: Option<Number>,
    pub repeat: Option<Repeat>,
    pub material: Option<Named<Material>>,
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
    pub graph: Option<Link>,
    pub parameters: Parameters,
    pub style: Option<Link>,
    pub strength: Option<Number>,
    pub depth_scale: Option<Positive>,
}
