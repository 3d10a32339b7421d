//! The plugin's part in the render world.

use std::sync::Arc;

use bevy::{
    camera::CompositingSpace,
    core_pipeline::prepass::ViewPrepassTextures,
    prelude::*,
    render::{
        Extract,
        render_asset::RenderAssets,
        renderer::{RenderContext, RenderQueue, ViewQuery},
        sync_world::{MainEntity, MainEntityHashMap},
        texture::GpuImage,
        view::{ExtractedView, ResolvedCompositingSpace, ViewDepthStencilTexture, ViewTarget},
    },
};
use scumble_runtime::{CnnEffect, Controls, EffectOptions, ExtraViews, Path, Style, View, wgpu};

use crate::{
    Look, LookAsset, Scale,
    frame::{Frame, Guide, Scene},
};

/// Each camera's look, with what it keeps from frame to frame.
#[derive(Resource)]
pub(crate) struct Looks {
    path: Path,
    pub cameras: MainEntityHashMap<Running>,
}

pub(crate) struct Running {
    look: Look,
    style: Arc<Style>,
    effect: Option<CnnEffect>,
    pub frame: Option<Frame>,
}

impl Looks {
    pub fn new(path: Path) -> Self {
        Self { path, cameras: default() }
    }
}

pub(crate) fn extract(
    mut looks: ResMut<Looks>,
    cameras: Extract<Query<(Entity, &Look)>>,
    assets: Extract<Res<Assets<LookAsset>>>,
) {
    let mut before = std::mem::take(&mut looks.cameras);
    for (entity, look) in cameras.iter() {
        let Some(LookAsset { style }) = assets.get(&look.asset) else { continue };
        let entity = MainEntity::from(entity);
        let fresh = Running { look: look.clone(), style: style.clone(), effect: None, frame: None };
        // An asset that has been loaded again is another style, and is compiled anew.
        let running = match before.remove(&entity).filter(|it| Arc::ptr_eq(&it.style, style)) {
            Some(Running { effect, frame, .. }) => Running { effect, frame, ..fresh },
            None => fresh,
        };
        looks.cameras.insert(entity, running);
    }
}

type Camera = (
    &'static MainEntity,
    &'static ExtractedView,
    &'static ViewTarget,
    Option<&'static ViewDepthStencilTexture>,
    Option<&'static ViewPrepassTextures>,
    Option<&'static ResolvedCompositingSpace>,
);

pub(crate) fn apply(
    camera: ViewQuery<Camera>,
    mut looks: ResMut<Looks>,
    images: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
    mut context: RenderContext,
) {
    let (entity, view, target, depth, prepass, space) = camera.into_inner();
    let path = looks.path;
    let Some(Running { look, style, effect, frame }) = looks.cameras.get_mut(entity) else { return };
    let space = ResolvedCompositingSpace::space(space);
    if space == Some(CompositingSpace::Oklab) {
        return error_once!("a Scumble look can't run on a camera that composites in Oklab");
    }

    let depth = depth.filter(|it| it.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING));
    let depth = depth.and_then(|it| it.attachment.depth_stencil_views().depth_only_view()).map(|it| &**it);
    let image = |handle: &Handle<Image>| images.get(handle).map(|it| &*it.texture_view);
    let guide = match &look.guide {
        Some(handle) => image(handle).map(Guide::Picture),
        None => prepass.and_then(ViewPrepassTextures::normal_view).map(|it| Guide::Normals(it)),
    };
    let mask = look.mask.as_ref().map(image);
    let is_loading = mask == Some(None) || (look.guide.is_some() && guide.is_none());
    if is_loading || view.viewport.zw().min_element() == 0 {
        return;
    }
    if (style.uses_depth() && depth.is_none()) || (style.uses_guide() && guide.is_none()) {
        return warn_once!("this Scumble look reads depth or normals, which only a 3D camera has");
    }

    let device = context.render_device().wgpu_device().clone();
    let scene = Scene {
        view,
        colour: target.main_texture_view(),
        is_encoded: space == Some(CompositingSpace::Srgb),
        depth,
        guide: guide.filter(|_| style.uses_guide()),
    };
    let frame = Frame::fit(frame, &device, &scene);
    let effect = effect.get_or_insert_with(|| {
        let mut options = EffectOptions::default();
        options.path = path;
        CnnEffect::with_options(&device, style, Frame::FORMAT, options)
    });
    effect.set_controls(&queue, controls(look, style, view.viewport.w));

    let encoder = context.command_encoder();
    frame.gather(&device, &queue, encoder, &scene);
    let mut extras = ExtraViews::default();
    extras.mask = mask.flatten().map(View::new);
    extras.guide = Some(View::new(&frame.guide));
    let [colour, depth, result] = [&frame.colour, &frame.depth, &frame.result].map(View::new);
    match effect.encode_with(encoder, colour, Some(depth), result, extras) {
        Ok(()) => frame.put_back(&device, encoder, &scene),
        Err(cause) => error_once!("a Scumble look can't run: {cause}"),
    }
}

fn controls(look: &Look, style: &Style, height: u32) -> Controls {
    let mut controls = Controls::new(look.strength, look.depth_scale);
    controls.scale = match look.scale {
        Scale::Fixed(scale) => scale,
        Scale::Auto => style.scale_for(height as usize).unwrap_or(1.0),
    };
    controls.at_learned_size = look.at_learned_size;
    controls.marks_seed = look.marks_seed;
    controls.marks_offset = look.marks_offset.into();
    controls
}
