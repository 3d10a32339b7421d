//! Transparency is kept where it can be, and what lies under it never shows.

use super::{GREEN, GREEN_PICTURE, PICTURE, apply, assert_green, ffmpeg, picture_entries};
use crate::support::{Folder, assert_says};

/// The input of a command that makes frames whose left half is transparent over red, and whose right half is green.
const HALF_HIDDEN: &str = concat!(
    "-f lavfi -i color=s=64x48:d=0.2,format=gbrap,",
    r"geq=r=if(lt(X\,32)\,255\,32):g=if(lt(X\,32)\,0\,192):b=if(lt(X\,32)\,0\,64):a=255*gte(X\,32)"
);

/// The pixels in the top corners of a video's last frame.
struct Corners {
    left: [u8; 4],
    right: [u8; 4],
}

fn corners(folder: &Folder, name: &str) -> Corners {
    let decoder = match picture_entries(folder, name, "codec_name").as_str() {
        "vp8" => "-c:v libvpx",
        "vp9" => "-c:v libvpx-vp9",
        _ => "",
    };
    ffmpeg(folder, &format!("{decoder} -i {name} -pix_fmt rgba -update 1 last.png"));
    let frame = folder.picture("last.png");
    Corners { left: frame.pixels.eight(0), right: frame.pixels.eight(frame.width - 1) }
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4], what: &str) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 5), "{what}: {found:?} is not {expected:?}");
}

#[track_caller]
fn assert_keeps_alpha(folder: &Folder, input: &str, out: &str, options: &str) {
    let stderr = apply(folder, &format!("{input} --out {out} -- {options}"));
    let Corners { left, right } = corners(folder, out);
    assert!(left[3] <= 2 && !stderr.contains("white"), "{input} to {out} {options}: {left:?} {stderr}");
    assert_near(right, GREEN, out);
}

#[test]
fn transparency_is_kept_by_each_format_that_has_it() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{HALF_HIDDEN} -c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p -b:v 1M 0.webm"));
    // Each is the input of the next.
    for names in ["0.webm", "1.webm", "2.mov", "3.apng", "4.gif", "5.mkv"].windows(2) {
        assert_keeps_alpha(&folder, names[0], names[1], "");
    }
    assert_keeps_alpha(&folder, "1.webm", "a.mov", "-c:v prores_ks");
    assert_keeps_alpha(&folder, "1.webm", "a.mov", "-c:v qtrle");
    assert_keeps_alpha(&folder, "1.webm", "a.avi", "-c:v ffv1");
    assert_keeps_alpha(&folder, "1.webm", "a.webm", "-c:v libvpx");
}

#[test]
fn without_alpha_a_video_is_flattened_onto_white() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{HALF_HIDDEN} -c:v png in.mov"));
    for (out, options) in [
        ("a.mp4", ""),
        ("a.avi", ""),
        ("a.mp4", "-c:v libvpx-vp9"),
        ("a.mov", "-c:v libx264"),
        ("a.mov", "-c:v prores_ks -profile:v 3"),
        ("a.webm", "-pix_fmt yuv420p"),
        ("a.webm", "-vf format=yuv420p"),
    ] {
        assert_says(&apply(&folder, &format!("in.mov --out {out} -- {options}")), &["onto white", ".webm or .mov"]);
        let Corners { left, right } = corners(&folder, out);
        assert_near(left, [255; 4], &format!("{out} {options}"));
        assert_near(right, GREEN, &format!("{out} {options}"));
    }
}

#[test]
fn alpha_that_is_all_1_or_all_0_is_no_transparency() {
    let folder = Folder::new();
    for alpha in [255, 0] {
        ffmpeg(&folder, &format!("{GREEN_PICTURE},format=rgba,lut=a={alpha} -c:v png in.mov"));
        assert_eq!(apply(&folder, "in.mov --out a.mov"), "");
        assert_eq!(picture_entries(&folder, "a.mov", "codec_name,pix_fmt"), "h264,yuv420p");
        assert_green(&folder, "a.mov");
    }
}

#[test]
fn an_opaque_video_with_an_alpha_plane_keeps_its_sampling_and_depth() {
    let folder = Folder::new();
    ffmpeg(&folder, &format!("{PICTURE} -c:v prores_ks -pix_fmt yuva444p10le in.mov"));
    apply(&folder, "in.mov --out a.mkv");
    assert_eq!(picture_entries(&folder, "a.mkv", "codec_name,pix_fmt"), "h264,yuv444p10le");
}
