//! The hosts, a file each: how the emitter's passes are wrapped for a program that runs them.

pub(crate) mod bevy;
pub(crate) mod c;
mod draws;
pub(crate) mod glsl;
pub(crate) mod godot;
pub(crate) mod hlsl;
pub(crate) mod html;
pub(crate) mod manifest;
pub(crate) mod mpv;
mod package;
pub(crate) mod reshade;
mod textures;
pub(crate) mod three;
pub mod wgpu;
pub(crate) mod wgsl;

use scumble_model::Style;

use crate::{BakeError, BakeOptions, BakedFile};

/// The textures that a pass can read in mpv, and at the least in OpenGL 3.3 and WebGL 2.
pub(crate) const MOST_TEXTURES: usize = 16;

/// All that the command line and the studio need to offer a [target](crate::Target), whose methods explain the fields.
pub(crate) struct Host {
    pub name: &'static str,
    pub label: &'static str,
    pub summary: &'static str,
    pub layout: Layout,
    pub offers: BakeOptions,
    pub bake: fn(&Style, BakeOptions) -> Result<Vec<BakedFile>, BakeError>,
    pub caveat: fn(&Style, BakeOptions) -> Option<&'static str>,
}

/// How a host's files lie on disk.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    /// One file, which users may give another name.
    File { name: &'static str },
    Folder {
        /// The names of the files that there are more of for a deeper network, with `N` for the number.
        numbered: &'static [&'static str],
        /// Whether a folder that has none of those is still up to date.
        are_optional: bool,
        /// The names of its other shaders.
        fixed: &'static [&'static str],
        /// Whether a `manifest.json` names them all.
        has_manifest: bool,
    },
    /// A folder to install in an engine. It has names such as `README.md`, so it replaces only generated files.
    Package { numbered: &'static [&'static str], fixed: &'static [&'static str] },
}

impl Layout {
    pub fn has_manifest(self) -> bool {
        matches!(self, Self::Folder { has_manifest: true, .. })
    }
}
