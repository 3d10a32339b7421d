//! A style as an asset.

use std::sync::Arc;

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};
use scumble_runtime::Style;

/// A look's network and weights.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct LookAsset {
    pub(crate) style: Arc<Style>,
}

impl From<Style> for LookAsset {
    fn from(style: Style) -> Self {
        Self { style: Arc::new(style) }
    }
}

#[derive(Default, TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = LookAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<LookAsset> {
        let mut text = String::new();
        reader.read_to_string(&mut text).await?;
        Ok(Style::from_json(&text)?.into())
    }

    fn extensions(&self) -> &[&str] {
        &["scumble"]
    }
}
