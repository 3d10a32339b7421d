//! The limits of `scumble train`'s flags: each is stated, its ends work, and what lies beyond is refused.

use std::fs;

use crate::support::{Folder, ROOT, assert_says, tint};

const TRAIN: &str = "train --input before --target after --out look";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.pairs(1, [12, 10], tint);
    folder
}

#[test]
fn each_end_of_a_range_works() {
    let folder = folder();
    for flags in [
        "--steps 1 --batch 1 --patch 1 --steady 0 --rate 0.000000001 --seed 0",
        "--steps 1 --rate 1e-9",
        "--steps 1 --batch 1024 --patch 512 --steady 32 --motion 10 --seed 18446744073709551615 --loss texture",
        "--steps 30 --batch 1 --rate 1e9",
        "--steps 1 --budget 18446744073709551615 --max-cost 18446744073709551615",
    ] {
        folder.run(&format!("{TRAIN} --preset classic --device cpu {flags}"));
        folder.run("info look");
    }
}

#[test]
fn what_lies_beyond_is_refused_with_the_range() {
    let folder = folder();
    for (flags, range) in [
        ("--steps 1000000001", "from 1 to 1000000000"),
        ("--batch 1025", "from 1 to 1024"),
        ("--patch 513", "from 1 to 512"),
        ("--steady 32.01", "from 0 to 32"),
        ("--steady=-1", "from 0 to 32"),
        ("--motion 10.01", "from 0 to 10"),
        ("--motion=-1", "from 0 to 10"),
        ("--rate 0.9e-9", "from 0.000000001 to 1000000000"),
        ("--rate 1.1e9", "from 0.000000001 to 1000000000"),
    ] {
        folder.fails(&format!("{TRAIN} {flags}"), &[range]);
    }
    assert!(!folder.path("look").exists());
}

#[test]
fn a_network_at_each_limit_trains_and_one_past_it_is_refused() {
    let folder = folder();
    let train = |layers: &str| format!("{TRAIN} --layers {layers} --budget 999999 --steps 2 --batch 1 --device cpu");
    let cases = [
        (["4"; 32].join(","), ["4"; 33].join(","), "1 to 32 layers"),
        ("64,4".into(), "68,4".into(), "from 4 to 64"),
        ("4:d16".into(), "4:d17".into(), "the most is 16"),
        (["4:d16"; 4].join(","), ["4:d13"; 5].join(","), "the most is 64"),
        ("32:d16,4".into(), "32:d16,4,4:3x3".into(), "adds up to 516, but the most is 512"),
    ];
    for (at_limit, past_limit, words) in cases {
        folder.run(&train(&at_limit));
        folder.run("apply look before/0.png --out result.png --path cpu");
        assert_says(&folder.exits(2, &mut folder.command(&train(&past_limit))).stderr, &[words]);
    }

    // 65,504 weights, to which the position would add 256.
    let full = format!("{},40,4,4", ["64"; 16].join(","));
    folder.fails(&format!("{} --position", train(&full)), &["too many weights", "position"]);
    folder.write("before/0.guide.png", folder.bytes("before/0.png"));
    folder.fails(&train(&full), &["with a guide", "65760 weights"]);
}

#[test]
fn the_help_and_the_manual_state_the_limits() {
    let help = Folder::new().run("train --help").stdout;
    let manual = fs::read_to_string(format!("{ROOT}/docs/training.md")).unwrap();
    for text in [help, manual.replace(',', "")] {
        let limits = [
            "1 to 1000000000",
            "1 to 1024",
            "1 to 512",
            "0 to 32",
            "0 to 10",
            "1e-9 to 1e9",
            "32 layers",
            "65536 weights",
        ];
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_says(&text, &limits);
        assert_says(&text, &["the dilation times the wider of a layer's input and output adds up to 512"]);
    }
}
