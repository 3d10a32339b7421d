//! Folders of pictures: what pairs up, and that nothing is left out in silence.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, process::Command};

use crate::support::{Folder, assert_says, opaque};

#[test]
fn folders_pair_by_stem_and_the_rest_is_ignored_or_named() {
    let folder = Folder::new();
    let frame = opaque([16, 16], 0);
    for name in [
        "a/Shot 01.PNG",
        "b/shot 01.jpg",
        "a/caf\u{e9}.png",
        "b/CAFE\u{301}.bmp",
        "a/v1.2.png",
        "b/v1.2.png",
        "a/lonely.png",
        "b/spare.png",
    ] {
        folder.save(name, &frame);
    }
    for junk in [".DS_Store", "Thumbs.db", "._Shot 01.png", "notes.txt", "old.png/inner.png"] {
        folder.write(&format!("a/{junk}"), "junk");
    }
    let report = folder.json("eval identity --input a --target b");
    let names: Vec<_> = report["pictures"].as_array().unwrap().iter().map(|picture| &picture["name"]).collect();
    assert_eq!(names, ["café", "Shot 01", "v1.2"]);
    let stderr = folder.run("train --input a --target b --steps 1 --device cpu").stderr;
    assert_says(&stderr, &["lonely.png has no partner", "spare.png has no partner"]);
    assert_eq!(stderr.matches("no partner").count(), 2);

    folder.save("c/other.png", &frame);
    folder.fails("train --input a --target c", &["Shot 01.PNG", "other.png"]);
    folder.save("c/Other.tga", &frame);
    folder.fails("train --input a --target c", &["other.png", "Other.tga"]);
}

#[test]
fn broken_pictures_are_named_and_do_not_stop_a_folder() {
    let folder = Folder::new();
    for extension in ["png", "jpg", "webp", "bmp", "tga", "tiff", "exr"] {
        let name = format!("in/cut-{extension}.{extension}");
        folder.save(&name, &opaque([64, 64], 0));
        let bytes = folder.bytes(&name);
        folder.write(&name, &bytes[..bytes.len() * 2 / 3]);
    }
    folder.save("in/good.png", &opaque([4, 4], 0));
    folder.write("in/empty.png", "");
    folder.fails("apply identity in --out out --path cpu", &["cut-jpg.jpg", "cut-exr.exr", "empty.png", "8 of 9"]);
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

#[test]
fn every_picture_in_a_folder_is_done_or_named() {
    let folder = Folder::new();
    let frame = opaque([16, 16], 0);
    for name in ["in/one.png", "in/two.jpe", "in/orphan.depth.png"] {
        folder.save(name, &frame);
    }
    for name in ["in/one.gif", "in/three.gif"] {
        image::open(folder.path("in/one.png")).unwrap().save(folder.path(name)).unwrap();
    }
    folder.write("in/no-extension", folder.bytes("in/one.png"));
    for name in ["in/four.avif", "in/five.HEIC", "in/notes.txt"] {
        folder.write(name, "other bytes");
    }
    std::os::unix::fs::symlink("nowhere", folder.path("in/six.png")).unwrap();

    let named = ["one.gif", "orphan.depth.png", "no-extension", "four.avif", "five.HEIC", "six.png"];
    for line in [
        "apply identity in --out out --path cpu",
        "eval identity --input in --target out",
        "train --input in --target out --out look --steps 1 --device cpu",
    ] {
        let stderr = folder.run(line).stderr;
        assert_says(&stderr, &named);
        assert_eq!(stderr.matches("is left out").count(), named.len(), "{stderr}");
    }
    let mut done: Vec<_> = fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    done.sort();
    assert_eq!(done, ["one.png", "three.png", "two.png"]);
}

#[test]
fn an_animation_gets_a_warning_and_a_still_does_not() {
    let folder = Folder::new();
    fs::create_dir(folder.path("in")).unwrap();
    for (frames, stem) in [(3, "moving"), (1, "still")] {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.current_dir(folder.path("in")).args("-v error -f lavfi -i testsrc=s=16x16".split(' '));
        for (muxer, extension) in [("apng", "png"), ("webp", "webp"), ("gif", "gif")] {
            ffmpeg.args(format!("-frames:v {frames} -f {muxer} {stem}-{muxer}.{extension}").split(' '));
        }
        folder.exits(0, &mut ffmpeg);
    }
    let stderr = folder.run("apply identity in --out out --path cpu").stderr;
    assert_says(&stderr, &["moving-apng.png is an animation", "moving-webp.webp is an", "moving-gif.gif is an"]);
    assert!(!stderr.contains("still"), "{stderr}");
}

#[test]
fn names_that_are_not_utf8_are_kept_apart_and_whole() {
    let folder = Folder::new();
    let names = [b"caf\xe8.png", b"caf\xe9.png"].map(|name| OsStr::from_bytes(name));
    fs::create_dir(folder.path("in")).unwrap();
    for (seed, name) in names.into_iter().enumerate() {
        folder.save("a.png", &opaque([8, 8], seed as u64));
        fs::rename(folder.path("a.png"), folder.path("in").join(name)).unwrap();
    }
    folder.run("apply identity in --out out --path cpu");
    assert!(names.iter().all(|name| folder.path("out").join(name).is_file()));
    let report = folder.json("eval identity --input in --target out");
    assert_eq!(report["psnr"], 100.0);
    assert_eq!(report["pictures"][1]["name"], "caf\\xe9");
}
