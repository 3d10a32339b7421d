//! Writing a trained look where the user wants it.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use scumble_model::{Style, files::Batch};
use scumble_shaders::{BakedFile, bake_glsl, bake_hlsl, bake_html, bake_mpv};

/// What goes beside the style and its WGSL.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extra {
    Glsl,
    Hlsl,
    Mpv,
    Page,
}

impl Extra {
    pub const ALL: [(Self, &str); 4] =
        [(Self::Glsl, "GLSL"), (Self::Hlsl, "HLSL"), (Self::Mpv, "mpv"), (Self::Page, "Web page")];

    fn files(self, style: &Style) -> Result<Vec<(PathBuf, String)>, Box<dyn Error>> {
        let within = |folder: &str, files: Vec<BakedFile>| {
            files.into_iter().map(|it| (Path::new(folder).join(it.name), it.text)).collect()
        };
        Ok(match self {
            Self::Glsl => within("glsl", bake_glsl(style)?),
            Self::Hlsl => within("hlsl", bake_hlsl(style)),
            Self::Mpv => vec![("mpv.glsl".into(), bake_mpv(style)?)],
            Self::Page => vec![("look.html".into(), bake_html(style))],
        })
    }
}

/// Copies all that the trainer wrote, with the extras, whole or not at all.
pub(super) fn export(trained: &Path, style: &Style, extras: &[Extra], out: &Path) -> Result<(), Box<dyn Error>> {
    let mut batch = Batch::default();
    for entry in fs::read_dir(trained)? {
        let entry = entry?;
        batch.add(&out.join(entry.file_name()), fs::read(entry.path())?)?;
    }
    for extra in extras {
        extra.files(style)?.into_iter().try_for_each(|(name, text)| batch.add(&out.join(name), text))?;
    }
    Ok(batch.commit()?)
}
