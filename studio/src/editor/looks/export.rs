//! Writing a trained look where the user wants it.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use scumble_model::{Style, files::Batch};
use scumble_shaders::{BakedFile, MARK, bake_glsl, bake_hlsl, bake_html, bake_mpv};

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

/// Copies all that the trainer wrote, with the extras, whole or not at all. No extra of an older look stays.
pub(super) fn export(trained: &Path, style: &Style, extras: &[Extra], out: &Path) -> Result<(), Box<dyn Error>> {
    let mut batch = Batch::default();
    for entry in fs::read_dir(trained)? {
        let entry = entry?;
        batch.add(&out.join(entry.file_name()), fs::read(entry.path())?)?;
    }
    let (mut written, old_page) =
        (Vec::new(), Some(Extra::Page).filter(|page| !extras.contains(page) && out.join("look.html").exists()));
    for extra in extras.iter().chain(&old_page) {
        for (name, text) in extra.files(style)? {
            batch.add(written.push_mut(out.join(name)), text)?;
        }
    }
    batch.commit()?;
    let shaders =
        ["glsl", "hlsl"].iter().flat_map(|folder| fs::read_dir(out.join(folder)).into_iter().flatten().flatten());
    let mut others =
        shaders.map(|entry| entry.path()).chain([out.join("mpv.glsl")]).filter(|path| !written.contains(path));
    Ok(others.try_for_each(|path| {
        if fs::read_to_string(&path).is_ok_and(|text| text.contains(MARK)) { fs::remove_file(path) } else { Ok(()) }
    })?)
}
