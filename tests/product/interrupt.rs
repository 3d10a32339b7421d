//! Ctrl-C in commands that have nothing to save.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crate::support::{Folder, opaque};

/// Every file within a folder whose name is hidden, or whose name is not.
fn count_files(folder: &Path, are_hidden: bool) -> usize {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let count = |entry: fs::DirEntry| match entry.path() {
        path if path.is_dir() => count_files(&path, are_hidden),
        _ => usize::from(entry.file_name().as_encoded_bytes().starts_with(b".") == are_hidden),
    };
    entries.map(count).sum()
}

/// Starts a command, and waits until it is writing a file in `out`.
fn start_writing(folder: &Folder, mut command: Command) -> Child {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while count_files(&folder.path("out"), true) == 0 {
        assert!(child.try_wait().unwrap().is_none(), "{command:?} ended before it was seen writing");
        thread::sleep(Duration::from_micros(200));
    }
    child
}

fn send(folder: &Folder, signal: &str, child: &Child) {
    folder.exits(0, Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())));
}

/// A folder with a scene, and with many links to one picture in `in`.
fn folder(pictures: usize) -> Folder {
    let folder = Folder::new();
    folder.write("scene.toml", "version = 1\n[[object]]\nshape = \"box\"\n");
    folder.save("in/0.png", &opaque([256, 256], 0));
    for index in 1..pictures {
        fs::hard_link(folder.path("in/0.png"), folder.path(&format!("in/{index}.png"))).unwrap();
    }
    folder
}

#[test]
fn no_temporary_file_stays_and_the_shell_sees_the_signal() {
    for (line, signal) in [
        ("pairs scene.toml --count 5000 --size 32x32 --out out", "INT"),
        ("pairs scene.toml --count 5000 --size 32x32 --out out", "TERM"),
        ("apply identity in --out out --path cpu", "INT"),
    ] {
        let folder = folder(2000);
        let mut child = start_writing(&folder, folder.command(line));
        send(&folder, signal, &child);
        assert!(child.wait().unwrap().signal().is_some(), "{line}");
        assert_eq!(count_files(&folder.path("out"), true), 0, "{line}");
    }
}

#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let folder = folder(200);
    let mut command = Command::new("nohup");
    command.current_dir(folder.path("")).arg(env!("CARGO_BIN_EXE_scumble"));
    command.args("apply identity in --out out --path cpu".split(' '));
    let mut child = start_writing(&folder, command);
    send(&folder, "HUP", &child);
    assert!(child.wait().unwrap().success());
    assert_eq!(count_files(&folder.path("out"), false), 200);
}
