//! The real program in a real window, on an X server of its own.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use scumble_model::Frame;

use crate::support::Folder;

/// A process that ends with its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Window<'a> {
    pub program: Running,
    _server: Running,
    folder: &'a Folder,
    display: String,
    id: String,
}

impl<'a> Window<'a> {
    pub fn open(folder: &'a Folder, line: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1440x900x24 -fbdir".split(' ')).arg(folder.path(""));
        let mut server =
            Running(server.stdout(Stdio::piped()).spawn().expect("these tests need Xvfb; run scripts/test"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut program = folder.command(line);
        program.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        program.env("XDG_DATA_HOME", folder.path("data"));
        let program = Running(program.stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let mut window = Self { program, _server: server, folder, display, id: String::new() };
        window.wait("it opens", |window| !window.xdotool("search --onlyvisible --name Scumble").is_empty());
        window.id = window.xdotool("search --onlyvisible --name Scumble");
        window.xdotool("windowmove WINDOW 0 0 windowfocus WINDOW");
        window
    }

    /// `WINDOW` stands for this one.
    pub fn xdotool(&self, line: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command.args(line.replace("WINDOW", &self.id).split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("these tests need xdotool; run scripts/test").stdout).unwrap().trim().into()
    }

    /// The whole screen, from the XWD file that the server draws in.
    pub fn screen(&self) -> Frame {
        let bytes = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(bytes[4 * index..][..4].try_into().unwrap()) as usize;
        let (pixels, stride) = (&bytes[field(0) + 12 * field(19)..], field(12));
        Frame::from_fn(field(4), field(5), |x, y| {
            let pixel = &pixels[y * stride + 4 * x..];
            [pixel[2], pixel[1], pixel[0], 255]
        })
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let screen = self.screen();
        let [r, g, b, _] = screen.pixels.eight(y * screen.width + x);
        [r, g, b]
    }

    /// What the program has written to stderr.
    pub fn log(&self) -> String {
        self.folder.text("log")
    }

    /// The limit only ends a test that has failed.
    #[track_caller]
    pub fn wait(&self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(90), "it never came to be that {what}:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}
