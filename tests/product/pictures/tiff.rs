//! TIFF, in the forms that ImageMagick can write.

use std::process::Command;

use scumble_model::{
    Frame,
    pictures::{self, DepthEncoding},
};

use crate::support::{Folder, assert_says, assert_within, map, opaque};

/// An odd width leaves spare bits at the end of a row.
const SIZE: [usize; 2] = [21, 19];

pub(super) fn convert(folder: &Folder, line: &str) {
    folder.exits(0, Command::new("convert").current_dir(folder.path("")).args(line.split_whitespace()));
}

#[test]
fn each_form_reads_as_its_png_twin() {
    let folder = Folder::new();
    let colours = opaque(SIZE, 0);
    let few_colours = map(&colours, |[r, ..]| [r % 25 * 9, 200 - r % 25 * 7, 77, 255]);
    let sixteenths = map(&colours, |[r, ..]| [r % 11 * 17, 255 - r % 11 * 17, 68, 255]);
    let translucent = map(&colours, |[r, g, b, _]| [r, g, b, 128 + r / 2]);
    let grey = map(&translucent, |[_, g, _, a]| [g, g, g, a]);
    let black_and_white = map(&colours, |[r, ..]| if r % 2 == 0 { [0, 0, 0, 255] } else { [255; 4] });
    for (frame, options, bound) in [
        (&few_colours, "-type Palette -compress LZW tiff:", 0.0),
        (&sixteenths, "-type Palette -depth 4 -define tiff:endian=msb tiff:", 0.0),
        (&few_colours, "-type Palette tiff64:", 0.0),
        (&black_and_white, "-type Bilevel -compress Group4 tiff:", 0.0),
        (&grey, "-type GrayscaleAlpha tiff:", 0.0),
        (&colours, "-type TrueColor -depth 16 -interlace Plane tiff:", 0.0),
        (&colours, "-type TrueColor -define tiff:tile-geometry=16x16 tiff:", 0.0),
        (&colours, "-colorspace YCbCr -sampling-factor 1x1 -compress None tiff:", 2.0),
        (&colours, "-type TrueColor -colorspace CMYK tiff:", 1.0),
        (&translucent, "-type TrueColorAlpha -define tiff:alpha=unassociated tiff:", 0.0),
        (&translucent, "-type TrueColorAlpha -define tiff:alpha=associated tiff:", 2.0),
        (&colours, "-colorspace RGB -define quantum:format=floating-point -depth 32 -compress Zip tiff:", 0.2),
        (&colours, "-colorspace RGB -define quantum:format=floating-point -depth 16 -compress Zip tiff:", 0.5),
    ] {
        folder.save("a.png", frame);
        convert(&folder, &format!("a.png {options}a.tif"));
        assert_within(bound, &folder.picture("a.tif").pixels, &frame.pixels, options);
    }
}

#[test]
fn grey_floats_are_depth_as_they_are() {
    let folder = Folder::new();
    let ramp = Frame::from_fn(SIZE[0], SIZE[1], |x, _| [x as u8, x as u8, x as u8, 255]);
    folder.save("a.png", &ramp);
    convert(&folder, "a.png -type Grayscale -define quantum:format=floating-point -depth 32 -compress Zip a.depth.tif");
    let frame = pictures::list(&folder.path("a.png")).unwrap()[0].read(Some(DepthEncoding::Reversed)).unwrap();
    assert!((frame.depth.unwrap()[20] - 20.0 / 255.0).abs() < 1e-6);
}

#[test]
fn what_is_written_says_that_its_alpha_is_straight_and_a_second_page_gets_a_warning() {
    let folder = Folder::new();
    let frame = map(&opaque(SIZE, 0), |[r, g, b, _]| [r, g, b, 100]);
    folder.save("a.tiff", &frame);
    let described = folder.exits(0, Command::new("identify").arg("-verbose").arg(folder.path("a.tiff")));
    assert_says(&described.stdout, &["tiff:alpha: unassociated"]);

    convert(&folder, "a.tiff a.tiff pages.tif");
    assert_says(&folder.run("apply identity pages.tif --out out.png --path cpu").stderr, &["pages.tif", "first frame"]);
    assert_within(0.0, &folder.picture("out.png").pixels, &frame.pixels, "the first page");
}
