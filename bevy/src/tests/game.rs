//! A small game without a window: a floor, a ball, and a cube whose face is 3.5 in front of the camera.

use std::{
    fs,
    time::{Duration, Instant},
};

use bevy::{
    camera::RenderTarget,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_asset::RenderAssets,
        renderer::{RenderDevice, RenderQueue},
        sync_world::MainEntity,
        texture::GpuImage,
    },
    window::ExitCondition,
};
use scumble_model::{Frame, Style};
use scumble_runtime::wgpu;
use scumble_shaders::{Target, bake};

use crate::{Path, ScumblePlugin, render::Looks};

pub struct Game {
    pub app: App,
    pub camera: Entity,
    target: Handle<Image>,
    assets: tempfile::TempDir,
}

impl Game {
    pub fn new(path: Path) -> Self {
        let assets = tempfile::tempdir().unwrap();
        let file_path = assets.path().to_str().unwrap().to_owned();
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<PipelinedRenderingPlugin>()
            .disable::<LogPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, ScumblePlugin { path })).add_systems(Startup, spawn_scene);
        app.finish();
        app.cleanup();
        let camera = app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(0.0, 1.0, 4.0))).id();
        let mut game = Self { app, camera, target: default(), assets };
        game.resize([151, 97]);
        game
    }

    pub fn insert(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.camera).insert(bundle);
    }

    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        let mut image = Image::new_target_texture(width, height, wgpu::TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
        self.target = self.app.world_mut().add_asset(image);
        self.insert(RenderTarget::from(self.target.clone()));
    }

    /// Writes a look among the assets, and gives its path there.
    pub fn bake(&self, style: &Style, folder: &str) -> String {
        fs::create_dir_all(self.assets.path().join(folder)).unwrap();
        for file in bake(style, Target::Bevy).unwrap() {
            fs::write(self.assets.path().join(folder).join(file.name), file.text).unwrap();
        }
        format!("{folder}/look.scumble")
    }

    pub fn run_until(&mut self, is_done: impl Fn(&World) -> bool) {
        let start = Instant::now();
        while !is_done(self.app.world()) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never came to be");
            self.app.update();
        }
    }

    /// What the camera shows, once its pipelines are ready.
    pub fn screenshot(&mut self) -> Frame {
        for _ in 0..6 {
            self.app.update();
        }
        let images = self.app.sub_app(RenderApp).world().resource::<RenderAssets<GpuImage>>();
        self.read(&images.get(&self.target).unwrap().texture)
    }

    /// The depth and the guide that the look read last.
    pub fn depth_and_guide(&self) -> (Vec<f32>, Frame) {
        let looks = self.app.sub_app(RenderApp).world().resource::<Looks>();
        let frame = looks.cameras[&MainEntity::from(self.camera)].frame.as_ref().unwrap();
        let bytes = self.read(frame.depth.texture());
        let depth = (0..bytes.area()).map(|index| f32::from_ne_bytes(bytes.pixels.eight(index))).collect();
        (depth, self.read(frame.guide.texture()))
    }

    /// A texture of four bytes a pixel.
    fn read(&self, texture: &wgpu::Texture) -> Frame {
        let device = self.app.world().resource::<RenderDevice>().wgpu_device();
        let row = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.app.world().resource::<RenderQueue>().submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        Frame::from_fn(texture.width() as usize, texture.height() as usize, |x, y| {
            bytes[y * row as usize..].as_chunks().0[x]
        })
    }
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let things: [(Mesh, _, _); 3] = [
        (Plane3d::default().mesh().size(20.0, 20.0).into(), Color::srgb(0.4, 0.6, 0.3), Vec3::ZERO),
        (Cuboid::from_length(1.0).into(), Color::srgb(0.8, 0.4, 0.3), Vec3::Y),
        (Sphere::new(0.6).into(), Color::srgb(0.3, 0.4, 0.8), Vec3::new(-1.4, 0.6, 0.5)),
    ];
    for (mesh, colour, place) in things {
        commands.spawn((
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(colour)),
            Transform::from_translation(place),
        ));
    }
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}
