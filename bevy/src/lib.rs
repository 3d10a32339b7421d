//! Applies a Scumble look to a Bevy camera.
//!
//! ```rust,no_run
#![doc = include_str!("../examples/camera.rs")]
//! ```

mod asset;
mod frame;
mod render;
#[cfg(test)]
mod tests;

use bevy::{
    anti_alias::{contrast_adaptive_sharpening::cas, fxaa::fxaa, smaa::smaa},
    core_pipeline::{
        prepass::NormalPrepass,
        schedule::{Core2d, Core2dSystems, Core3d, Core3dSystems},
        tonemapping::tonemapping,
    },
    prelude::*,
    render::{RenderApp, render_resource::TextureUsages},
};
pub use scumble_runtime::Path;

pub use self::asset::LookAsset;

/// Loads looks, and applies them to the cameras that have a [`Look`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ScumblePlugin {
    /// How looks are run. By default that is the fused kernel, on any real GPU that has compute shaders.
    pub path: Path,
}

/// A look on this camera. It runs after tone mapping and anti-aliasing, and before sharpening and the interface.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
pub struct Look {
    /// What `scumble bake --to bevy` writes, or any `style.json`. Until it has loaded, the camera's picture is left as it is.
    pub asset: Handle<LookAsset>,
    /// 0 leaves the frame as it is, and 1 is the look as learned.
    pub strength: f32,
    /// How large lines and marks are.
    pub scale: Scale,
    /// From a scale of 2 on, this is faster, and lines are softer.
    pub at_learned_size: bool,
    /// Its red multiplies the strength. It is stretched over the viewport. Load it with `is_srgb` off.
    pub mask: Option<Handle<Image>>,
    /// Multiplies the camera's near plane over each pixel's distance. More makes everything seem nearer.
    pub depth_scale: f32,
    /// What a guided look reads in place of the scene's normals. It is stretched and loaded as the mask is.
    pub guide: Option<Handle<Image>>,
    /// Chooses where a painted look puts its marks.
    pub marks_seed: u32,
    /// Moves marks and patterns by so many pixels, right and down.
    pub marks_offset: Vec2,
}

/// How many of the frame's pixels a learned one covers.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Scale {
    /// From 0.5 to 8.
    Fixed(f32),
    /// By the viewport's height, so that the look is the same at any resolution.
    Auto,
}

impl Look {
    /// The look as it was learned.
    pub fn new(asset: Handle<LookAsset>) -> Self {
        Self {
            asset,
            strength: 1.0,
            scale: Scale::Fixed(1.0),
            at_learned_size: false,
            mask: None,
            depth_scale: 1.0,
            guide: None,
            marks_seed: 0,
            marks_offset: Vec2::ZERO,
        }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self::new(Handle::default())
    }
}

impl Plugin for ScumblePlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<LookAsset>().init_asset_loader::<asset::Loader>().register_type::<Look>();
        app.add_systems(PostUpdate, ask_for_depth_and_normals);
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        let apply = || render::apply.after(tonemapping).after(fxaa).after(smaa).before(cas);
        render_app
            .insert_resource(render::Looks::new(self.path))
            .add_systems(ExtractSchedule, render::extract)
            .add_systems(Core3d, apply().in_set(Core3dSystems::PostProcess))
            .add_systems(Core2d, apply().in_set(Core2dSystems::PostProcess));
    }
}

/// Bevy lets nothing read a camera's depth, and draws no normals, unless it is asked.
fn ask_for_depth_and_normals(
    mut commands: Commands,
    assets: Res<Assets<LookAsset>>,
    mut cameras: Query<(Entity, &Look, &mut Camera3d, Has<NormalPrepass>)>,
) {
    for (entity, look, mut camera, has_normals) in &mut cameras {
        let Some(LookAsset { style }) = assets.get(&look.asset) else { continue };
        let needs_normals = style.uses_guide() && look.guide.is_none();
        let usages = TextureUsages::from(camera.depth_texture_usages);
        if (style.uses_depth() || needs_normals) && !usages.contains(TextureUsages::TEXTURE_BINDING) {
            camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
        }
        if needs_normals && !has_normals {
            commands.entity(entity).insert(NormalPrepass);
        }
    }
}
