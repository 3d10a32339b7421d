//! What the end-to-end tests share: running the real program in a folder of its own, test pictures, and validators.

#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use scumble_model::{Controls, DepthCurve, Frame, Network, Pixels, Style, files::Batch, pictures, testing};
use scumble_runtime::offscreen::Gpu;
use serde_json::Value;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().expect("these tests need an adapter; run scripts/test"));

/// A temporary folder, in which the program runs and to which all names are relative.
pub struct Folder(tempfile::TempDir);

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Arguments are split at spaces, and `~` stands for a space within one.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scumble"));
        command.args(line.split_whitespace().map(|word| word.replace('~', " "))).current_dir(self.0.path());
        command
    }

    /// Runs any program, and checks its exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, command: &mut Command) -> Output {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{command:?}\n{stdout}{stderr}");
        Output { stdout, stderr }
    }

    /// Checks that a command succeeds.
    #[track_caller]
    pub fn run(&self, line: &str) -> Output {
        self.exits(0, &mut self.command(line))
    }

    /// What a command prints with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).stdout).unwrap()
    }

    /// Checks that a command exits with 1, saying all of these. Gives its stderr.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &[&str]) -> String {
        let stderr = self.exits(1, &mut self.command(line)).stderr;
        assert_says(&stderr, words);
        stderr
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        scumble_model::files::write(&self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Makes a file or folder outside reachable by a name inside.
    pub fn link(&self, name: &str, to: impl AsRef<Path>) {
        let target = Path::new(ROOT).join(to).canonicalize().unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Writes a picture, and its depth if it has any.
    pub fn save(&self, name: &str, frame: &Frame) {
        let mut batch = Batch::default();
        pictures::add(&mut batch, &self.path(name), frame).unwrap();
        pictures::add_depth(&mut batch, &self.path(name), frame).unwrap();
        batch.commit().unwrap();
    }

    pub fn picture(&self, name: &str) -> Frame {
        pictures::read(&self.path(name)).unwrap()
    }

    /// Writes a style with random weights into a folder of this name.
    pub fn style(&self, name: &str, network: Network) -> Style {
        let style = testing::style(network, 1);
        self.write(&format!("{name}/style.json"), style.to_json());
        style
    }

    /// Writes `before/N.png` and `after/N.png`.
    pub fn pairs(&self, count: u64, size: [usize; 2], look: impl Fn(&Frame) -> Frame) {
        for index in 0..count {
            let before = opaque(size, index);
            self.save(&format!("before/{index}.png"), &before);
            self.save(&format!("after/{index}.png"), &look(&before));
        }
    }
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "'{word}' is missing from:\n{text}");
    }
}

/// Checks that no channel of any pixel differs by more than `bound` 255ths.
#[track_caller]
pub fn assert_within(bound: f32, a: &Pixels, b: &Pixels, what: &str) {
    let gap = testing::largest_difference(a, b);
    assert!(gap <= bound, "{what} is off by {gap}/255");
}

/// An 8-bit picture without depth, from a change to each pixel of another.
pub fn map(frame: &Frame, change: impl Fn([u8; 4]) -> [u8; 4]) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| change(frame.pixels.eight(y * frame.width + x)))
}

/// A test picture with no transparency and no depth.
pub fn opaque([width, height]: [usize; 2], seed: u64) -> Frame {
    map(&testing::frame(width, height, seed), |[r, g, b, _]| [r, g, b, 255])
}

/// A look that is quick to learn.
pub fn tint(frame: &Frame) -> Frame {
    map(frame, |[r, g, b, a]| [g, r / 2 + 60, b / 2 + r / 4, a])
}

/// Each square of so many pixels a side as its mean.
pub fn shrunk(frame: &Frame, times: usize) -> Frame {
    Frame::from_fn(frame.width / times, frame.height / times, |x, y| {
        let square =
            (0..times * times).map(|index| (y * times + index / times) * frame.width + x * times + index % times);
        let sum =
            |channel: usize| square.clone().map(|index| f32::from(frame.pixels.eight(index)[channel])).sum::<f32>();
        [0, 1, 2, 3].map(|channel| (sum(channel) / (times * times) as f32).round() as u8)
    })
}

/// Controls with this scale, and the marks moved by no whole number of pixels.
pub fn moved(scale: f32) -> Controls {
    let mut controls = Controls::new(0.9, 1.0);
    controls.scale = scale;
    controls.marks_offset = [-21.3, 5.0];
    controls
}

/// A style of each kind that a scale treats in a way of its own: near, with waves, with levels, and of cells. The first
/// and the third read depth and a guide.
pub fn steered_styles() -> [Style; 4] {
    let layers = |text: &str| text.parse::<Network>().unwrap();
    let with_all = |text: &str| layers(text).with_depth(Some(DepthCurve::Log)).with_guide(4).unwrap();
    let networks = [
        with_all("4:3x3:position,4:3x3:d2:input"),
        layers("4:3x3:waves,4"),
        with_all("4,4:down,4:down:3x3,4:up,4:up:noise"),
        layers("cell:4:1-1-1"),
    ];
    networks.map(|network| testing::style(network, 1))
}

/// Whether Tint accepts all these shaders, and what it says of them.
pub fn run_tint(shaders: &[String]) -> (bool, String) {
    let folder = Folder::new();
    let mut command = Command::new("node");
    command.arg(format!("{ROOT}/tests/tint/check.mjs"));
    for (index, text) in shaders.iter().enumerate() {
        let name = format!("{index}.wgsl");
        folder.write(&name, text);
        command.arg(folder.path(&name));
    }
    let output = command.output().expect("these tests need Node.js; run scripts/test");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.success(), said)
}

#[track_caller]
pub fn assert_tint_accepts(shaders: &[String]) {
    let (accepted, said) = run_tint(shaders);
    assert!(accepted, "{said}");
}

/// Compiles one stage with glslang, and hands its SPIR-V to the driver untouched.
#[allow(unsafe_code)]
pub fn glslang(text: &str, is_hlsl: bool, stage: &str) -> wgpu::ShaderModule {
    let folder = Folder::new();
    folder.write("shader", text);
    let mut command = Command::new("glslangValidator");
    command.current_dir(folder.path("")).args(["-V", "-S", stage, "-o", "shader.spv"]);
    if is_hlsl {
        command.args("-D -e main --shift-sampler-binding 3 --shift-texture-binding 4".split(' '));
    }
    let output = command.arg("shader").output().expect("these tests need glslang; run scripts/test");
    assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stdout));
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&folder.bytes("shader.spv"));
    let entry = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        spirv: Some(words.into()),
        entry_points: vec![entry].into(),
        ..Default::default()
    };
    // SAFETY: glslang has just made it, and callers lay out the bindings that it has.
    unsafe { GPU.device().create_shader_module_passthrough(descriptor) }
}

/// A plain 2D texture.
pub fn describe(
    [width, height]: [usize; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Runs a script in the Godot project that is this folder, and gives what Godot printed, which has its version. An error
/// or a warning about a script or a shader fails.
#[track_caller]
pub fn godot(folder: &Folder, renderer: &str, script: &str) -> String {
    let godot = std::env::var("GODOT").expect("these tests need Godot 4, named by GODOT; run scripts/test");
    let mut command = Command::new("xvfb-run");
    command.args(["-a", &godot, "--audio-driver", "Dummy", "--disable-vsync", "--quit-after", "2000"]);
    command.args(["--rendering-method", renderer, "-s", script]).env("XDG_DATA_HOME", folder.path("data"));
    // Godot may bring a Mesa of its own. Each version cuts the cache's index to its own size, which gives a bus error in
    // another that has it mapped.
    command.env("MESA_SHADER_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/godot"));
    let output = folder.exits(0, command.current_dir(folder.path("")));
    let said = output.stdout + &output.stderr;
    assert!(!said.contains("ERROR") && !said.contains("leaked") && !said.contains("GDScript"), "{said}");
    said
}
