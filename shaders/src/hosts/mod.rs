//! The hosts, a file each: how the emitter's passes are wrapped for a program that runs them.

mod draws;
pub(crate) mod glsl;
pub(crate) mod hlsl;
pub(crate) mod html;
mod manifest;
pub(crate) mod mpv;
pub mod wgpu;
pub(crate) mod wgsl;

use std::path::Path;

use scumble_model::Style;

use crate::{BakeError, BakedFile};

/// The textures that a pass can read in mpv, and at the least in OpenGL 3.3 and WebGL 2.
pub(crate) const MOST_TEXTURES: usize = 16;

/// All that the command line and the studio need to offer a [target](crate::Target), whose methods explain the fields.
pub(crate) struct Host {
    pub name: &'static str,
    pub label: &'static str,
    pub summary: &'static str,
    pub layout: Layout,
    pub bake: fn(&Style) -> Result<Vec<BakedFile>, BakeError>,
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
    },
}

impl Layout {
    pub fn is_numbered(self, path: &Path) -> bool {
        let Self::Folder { numbered, .. } = self else { return false };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        numbered.iter().filter_map(|pattern| pattern.split_once('N')).any(|(start, end)| {
            let number = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
            number.is_some_and(|number| number.parse::<u32>().is_ok_and(|parsed| parsed.to_string() == number))
        })
    }

    /// Whether the host writes shaders with this name.
    pub fn may_hold(self, path: &Path) -> bool {
        match self {
            Self::File { .. } => true,
            Self::Folder { fixed, .. } => self.is_numbered(path) || fixed.iter().any(|name| path.ends_with(name)),
        }
    }
}
