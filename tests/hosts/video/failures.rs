//! Whatever goes wrong, the earlier file stays, and nothing else is left.

use std::{
    env, fs,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use super::{PICTURE, SOURCES, ffmpeg};
use crate::{
    support::{Folder, assert_says},
    tool,
};

/// Checks that `out/` holds just this file, as it was.
#[track_caller]
fn assert_untouched(folder: &Folder, name: &str) {
    assert_eq!(folder.text(name), "old");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

/// A command for which a shell script stands in for the ffmpeg that encodes. There, `ffmpeg` is the real one and
/// `$staged` is the file that it is to write.
fn with_encoder(folder: &Folder, script: &str, line: &str) -> Command {
    let start = r#"#!/bin/sh
        PATH=${PATH#*:}
        case "$*" in *"-f matroska -i -"*) ;; *) exec ffmpeg "$@" ;; esac
        staged=$(ls out/.tmp*)"#;
    folder.write("script", format!("{start}\n{script}\n"));
    // A file that this process wrote could be held open by another test's child, and then can't be run.
    tool(folder, "install -D script bin/ffmpeg");
    let mut command = folder.command(line);
    command.env("PATH", format!("{}:{}", folder.path("bin").display(), env::var("PATH").unwrap()));
    command
}

#[test]
fn a_failure_says_why_and_leaves_what_was_there() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} in.mp4"));
    folder.write("cut.mp4", &folder.bytes("in.mp4")[..3000]);
    folder.write("out/kept.mp4", "old");
    folder.fails("apply ink cut.mp4 --out out/kept.mp4", &["cut.mp4", "as a video"]);
    folder.fails("apply depth in.mp4 --out out/kept.mp4", &["learned from depth", "video has none"]);
    folder.fails("apply ink in.mp4 --out out/kept.mp4 -- -c:v nothing", &["kept.mp4", "nothing"]);
    folder.fails("apply ink in.mp4 --out out/a.png", &["a.png", ".mp4"]);
    folder.fails("apply ink in.mp4 --out in.mp4", &["is an input"]);
    folder.fails("apply ink in.mp4 --out new/../in.mp4", &["is an input", "--out"]);
    let output = folder.exits(1, folder.command("apply ink in.mp4 --out out/kept.mp4").env("PATH", ""));
    assert_says(&output.stderr, &["install ffmpeg"]);
    tool(&folder, "mkfifo pipe.mp4");
    folder.fails("apply ink pipe.mp4 --out out/kept.mp4", &["pipe.mp4", "save it as a file"]);
    assert_untouched(&folder, "out/kept.mp4");
}

#[test]
fn a_full_disk_is_an_error_even_at_the_last_bytes() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} in.mp4"));
    for extension in ["mp4", "mkv", "ts"] {
        folder.run(&format!("apply identity in.mp4 --path cpu --out whole.{extension}"));
        let whole = folder.bytes(&format!("whole.{extension}")).len();
        let out = format!("out/kept.{extension}");
        folder.write(&out, "old");
        for limit in [whole / 2, whole - 1] {
            // With the signal ignored, a write past the limit fails as one to a full disk does.
            let script = format!("trap '' XFSZ; exec prlimit --fsize={limit} \"$@\"");
            let mut command = Command::new("sh");
            command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_scumble")]).current_dir(folder.path(""));
            command.args(["apply", "identity", "in.mp4", "--path", "cpu", "--out", &out]);
            let stderr = folder.exits(1, &mut command).stderr;
            assert_says(&stderr, &[&out, "File too large"]);
            assert_untouched(&folder, &out);
        }
        fs::remove_file(folder.path(&out)).unwrap();
    }
}

#[test]
fn an_encoder_that_fails_in_silence_is_found_out() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -f lavfi -i sine=d=0.4 in.mp4"));
    folder.write("out/kept.mkv", "old");
    // The room for an index makes the file no smaller than it was.
    let rewrite = |options| {
        let copy = format!("ffmpeg -y -v error -i $staged {options} -c copy -reserve_index_space 99999 a.mkv");
        format!(r#"ffmpeg "$@"; {copy}; cp a.mkv $staged"#)
    };
    for (script, options, flaw) in [
        ("cat >/dev/null".into(), "", "no frames"),
        (r#"ffmpeg "$@"; truncate -s -1 $staged"#.into(), "", "bytes"),
        (rewrite("-frames:v 7"), "", "7 of its 10 frames"),
        (rewrite("-frames:v 7"), "-- -vf fps=50", "7 of its 20 frames"),
        (rewrite("-an"), "", "0 of its 1 tracks of sound"),
        // This one takes its input to have ended, in the middle of the fifth frame.
        (r#"head -c 55000 | ffmpeg "$@"; cat >/dev/null"#.into(), "", "of its 10 frames"),
    ] {
        let line = format!("apply identity in.mp4 --path cpu --out out/kept.mkv {options}");
        let stderr = folder.exits(1, &mut with_encoder(&folder, &script, &line)).stderr;
        assert_says(&stderr, &["kept.mkv", flaw]);
        assert_untouched(&folder, "out/kept.mkv");
    }
}

#[test]
fn ctrl_c_ends_even_an_encoder_that_hangs() {
    let folder = Folder::new();
    tool(&folder, &format!("{SOURCES} in.mp4"));
    folder.write("out/kept.mp4", "old");
    let script = "echo $$ >id; mv id encoder; exec sleep 600";
    let mut command = with_encoder(&folder, script, "apply identity in.mp4 --path cpu --out out/kept.mp4");
    let mut scumble = command.stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path("encoder").exists() && scumble.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    let encoder = folder.text("encoder");
    let signal = |line: String| Command::new("sh").args(["-c", &line]).output().unwrap().status.success();
    assert!(signal(format!("kill -INT {}", scumble.id())));

    let output = scumble.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["stopped", "kept.mp4"]);
    assert!(!signal(format!("kill -0 {encoder}")), "the encoder still runs");
    assert_untouched(&folder, "out/kept.mp4");
}
