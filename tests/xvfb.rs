//! The real program in a real window, on an X server of its own.

#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use scumble_model::Frame;

use crate::support::Folder;

/// It only ends a test that has failed.
const TIME_LIMIT: Duration = Duration::from_secs(90);

/// A process that ends with its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An X server that draws into a file.
struct Server {
    _process: Running,
    /// As `DISPLAY` has it.
    display: String,
}

impl Server {
    fn start(folder: &Folder) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x900x24"]);
        command.arg("-fbdir").arg(folder.path(""));
        let child = command.stdout(Stdio::piped()).spawn().expect("these tests need Xvfb; run scripts/test");
        let mut process = Running(child);
        // Once it is ready, it prints the number of the display that it has found free.
        let stdout = BufReader::new(process.0.stdout.take().unwrap());
        let number = stdout.lines().next().unwrap().unwrap();
        Self { _process: process, display: format!(":{number}") }
    }
}

pub struct Window<'a> {
    /// Declared before the server, to end before it.
    pub program: Running,
    server: Server,
    folder: &'a Folder,
    id: String,
}

impl<'a> Window<'a> {
    /// Runs `scumble` with these arguments, and returns once its window has the focus at the screen's top left.
    pub fn open(folder: &'a Folder, line: &str) -> Self {
        Self::of(folder, folder.command(line), "Scumble")
    }

    /// The same for any program, whose window has a name with this pattern.
    pub fn of(folder: &'a Folder, mut command: Command, name: &str) -> Self {
        let server = Server::start(folder);
        command.env("DISPLAY", &server.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_DATA_HOME", folder.path("data"));
        command.stderr(File::create(folder.path("log")).unwrap());
        let program = Running(command.spawn().unwrap());

        let mut window = Self { program, server, folder, id: String::new() };
        let root = window.xdotool("search --maxdepth 0 --name .*");
        let find = |window: &Self| {
            let found = window.xdotool(&format!("search --onlyvisible --name {name}"));
            found.lines().find(|&id| id != root).map(String::from)
        };
        window.wait("it opens", |window| find(window).is_some());
        window.id = find(&window).unwrap();
        window.xdotool("windowmove WINDOW 0 0 windowfocus WINDOW");
        window
    }

    /// Gives what it prints. The word `WINDOW` stands for this one.
    pub fn xdotool(&self, line: &str) -> String {
        let words = line.split(' ').map(|word| if word == "WINDOW" { self.id.as_str() } else { word });
        let output = Command::new("xdotool").args(words).env("DISPLAY", &self.server.display).output();
        let output = output.expect("these tests need xdotool; run scripts/test");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn screen(&self) -> Frame {
        read_xwd(&fs::read(self.folder.path("Xvfb_screen0")).unwrap())
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let screen = self.screen();
        let [red, green, blue, _] = screen.pixels.eight(y * screen.width + x);
        [red, green, blue]
    }

    /// What the program has written to stderr.
    pub fn log(&self) -> String {
        self.folder.text("log")
    }

    #[track_caller]
    pub fn wait(&self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed() < TIME_LIMIT, "it never came to be that {what}:\n{}", self.log());
            thread::sleep(Duration::from_millis(50));
        }
    }
}

/// An XWD file has a header of big-endian words, a colour map of 12 bytes an entry, and then rows of BGRX pixels.
fn read_xwd(bytes: &[u8]) -> Frame {
    let word = |index: usize| u32::from_be_bytes(bytes[4 * index..][..4].try_into().unwrap()) as usize;
    let header_size = word(0);
    let width = word(4);
    let height = word(5);
    let bytes_per_row = word(12);
    let colour_map_size = 12 * word(19);

    let rows = &bytes[header_size + colour_map_size..];
    Frame::from_fn(width, height, |x, y| {
        let pixel = &rows[y * bytes_per_row + 4 * x..];
        [pixel[2], pixel[1], pixel[0], 255]
    })
}
