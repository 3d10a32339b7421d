//! Ramps and curves.

use scumble_graph::{Graph, Interpreter, Options, Purpose, Stops};

use crate::support::assert_says;

/// A graph that shows a node over U, and that node's stops.
fn showing(kind: &str, text: &str) -> (Graph, Stops) {
    let mut graph = Graph::new("", Purpose::Unlit);
    let node = graph.add(kind, text).unwrap();
    let u = graph.add("Custom", "uv.x").unwrap();
    graph.connect(u, "", node, if kind == "Curve" { "V" } else { "T" }).unwrap();
    graph.connect(node, "", 0, "Color").unwrap();
    let stops = Stops::of(graph.node(node).unwrap()).unwrap();
    (graph, stops)
}

fn reds(graph: &Graph, width: usize) -> Vec<f32> {
    let values = Interpreter::new(graph, &Options::default()).unwrap().values([width, 1], 0.0, &[]);
    values.iter().map(|value| value[0]).collect()
}

#[test]
fn a_ramp_blends_or_steps_between_its_stops_in_any_order_and_spelling() {
    // The four pixels lie at 0.125, 0.375, 0.625 and 0.875.
    for (text, expected) in [
        ("0.25 #000; 0.75 #fff", [0.0, 0.25, 0.75, 1.0]),
        (" 0.75  1 1 1 ;\r\n0.25\t#000000FF;", [0.0, 0.25, 0.75, 1.0]),
        ("Constant; 0.25 0.5; 0.375 1; 0.7 0", [0.5, 1.0, 1.0, 0.0]),
        ("0 0; 0.5 0.5; 0.5 1", [0.125, 0.375, 1.0, 1.0]),
        ("0.25 000000; 0.75 ff8080", [0.0, 0.25, 0.75, 1.0]),
        ("0.3 0.5", [0.5; 4]),
    ] {
        assert_eq!(reds(&showing("ColorRamp", text).0, 4), expected, "{text}");
    }
    let many = String::from_iter((0..1000).map(|index| format!("{} {};", index as f32 / 1000.0, index % 2)));
    let drawn = reds(&showing("ColorRamp", &format!("constant; {many}")).0, 1000);
    assert!(drawn.iter().enumerate().all(|(index, &red)| red == (index % 2) as f32));
}

#[test]
fn a_smooth_curve_meets_its_points_never_overshoots_and_is_what_the_editor_draws() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let text = String::from_iter((0..rng.usize(2..8)).map(|_| format!("{} {};", rng.f32(), 3.0 * rng.f32() - 1.0)));
        let (graph, stops) = showing("Curve", &text);
        assert_eq!(showing("Curve", &stops.text()).1, stops);
        for pair in stops.stops.windows(2) {
            assert!((stops.at(pair[1].place)[0] - pair[1].value[0]).abs() < 1e-4, "{text}");
            for share in [0.1, 0.5, 0.9] {
                let value = stops.at(pair[0].place + share * (pair[1].place - pair[0].place))[0];
                assert!((value - pair[0].value[0]) * (value - pair[1].value[0]) < 1e-6, "{text}");
            }
        }
        for (x, red) in reds(&graph, 32).into_iter().enumerate() {
            assert!((red - stops.at((x as f32 + 0.5) / 32.0)[0]).abs() < 1e-3, "{text}");
        }
    }
}

#[test]
fn a_slip_in_the_stops_is_named() {
    let too_many = "0 0;".repeat(1025);
    for (kind, text, words) in [
        ("ColorRamp", "0,5 #fff", &["\"0,5 #fff\"", "0.5 #ff8800"][..]),
        ("ColorRamp", "0 #ff880", &["#ff880", "not a stop"]),
        ("ColorRamp", "0 #000, 1 #fff", &["; between"]),
        ("ColorRamp", "ease", &["\"ease\"", "linear, smooth or constant"]),
        ("Curve", "0 #fff", &["two numbers"]),
        ("Curve", "0 nan", &["not a point"]),
        ("Curve", "1e9 0", &["too large"]),
        ("Curve", &too_many, &["1024"]),
    ] {
        assert_says(&Graph::new("", Purpose::Unlit).add(kind, text).unwrap_err().message, words);
    }
}

#[test]
fn colours_that_run_to_255_get_a_warning_and_a_bright_glow_does_not() {
    let warnings = |text| showing("ColorRamp", text).0.warnings();
    assert_says(&warnings("0 255 0 0; 1 0 0 255")[0].message, &["0 to 1", "#ff8800"]);
    assert!(warnings("0 0 0 0; 1 8 4 0").is_empty());
}

#[test]
fn places_in_per_cent_or_bytes_get_a_warning_and_other_wide_ones_do_not() {
    for (kind, text) in [("ColorRamp", "100 #fff; 0 #000; 50 #f80"), ("Curve", "0 0; 128 0.8; 255 1")] {
        assert_says(&showing(kind, text).0.warnings()[0].message, &["0 to 1", "0.5"]);
    }
    assert!(showing("ColorRamp", "-1 #000; 40 #fff").0.warnings().is_empty());
}
