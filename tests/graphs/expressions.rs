//! Expressions that don't do what their author meant, and the nearest ones that do.

use scumble_graph::{Graph, Interpreter, Options, Purpose, Target};
use scumble_runtime::offscreen::Preview;
use serde_json::json;

use crate::{
    draw_in_turn, ours, pixel,
    support::{Folder, GPU, assert_says, assert_within},
};

/// Its `a` is a wire of the int 6, `b` the value 3, `c` the value 0.5, and `d` a wire of UV.
fn custom(text: &str) -> Graph {
    let mut graph = Graph::new("", Purpose::Unlit);
    let node = graph.add("Custom", text).unwrap();
    let six = graph.add("ConstantInt", "").unwrap();
    let uv = graph.add("UVCoords", "").unwrap();
    graph.set_value(six, "Value", &[6.0]).unwrap();
    graph.connect(six, "", node, "A").unwrap();
    graph.set_value(node, "B", &[3.0]).unwrap();
    graph.set_value(node, "C", &[0.5]).unwrap();
    graph.connect(uv, "", node, "D").unwrap();
    graph.connect(node, "", 0, "Color").unwrap();
    graph
}

fn live() -> Options {
    let mut options = Options::default();
    options.live = true;
    options
}

#[test]
fn a_mistake_is_an_error_that_says_what_was_meant() {
    let cases = [
        ("uv.x^2", "write pow(uv.x, 2) or uv.x*uv.x"),
        ("1 - uv.x ^ 2 + uv.y^2", "write pow(uv.x, 2) or uv.x*uv.x"),
        ("(d.x + 1)^-sin(c)", "write pow((d.x + 1), -sin(c)),"),
        ("2^3", "pow(2, 3)"),
        ("b^2", "pow(b, 2)"),
        ("floor(uv.x * 8)^2", "pow(floor(uv.x * 8), 2)"),
        ("uv.x^2i", "pow(uv.x, 2i)"),
        ("k = floor(2.5); k + (floor(uv.x * 8)^2)", "pow(floor(uv.x * 8), 2)"),
        ("uv & 1", "& works on the bits of single whole numbers"),
        ("1 << uv", "<< works on the bits"),
        ("floor(d * 8) & 1", "take one component"),
        ("~uv", "~int(x)"),
        ("~(uv.x > 0.5)", "! before a condition"),
        ("0.2 < uv.x < 0.4", "a < b && b < c"),
        ("b == b == b", "don't chain"),
        ("length * 2", "length is a function"),
        ("mix(0, uv.x)", "mix is a function, and lacks arguments"),
        ("max(0,05 * uv.x)", "write the decimal ,05 as .05"),
    ];
    for (text, advice) in cases {
        // It still opens, so that it can be corrected.
        let graph = Graph::from_bytes(custom(text).to_json().as_bytes()).unwrap();
        for options in [Options::default(), live()] {
            let problem = graph.compile(Target::Glsl, &options).expect_err(text);
            assert_eq!(problem.node, Some(1));
            assert_says(&problem.message, &[advice]);
        }
    }
    let stars = Graph::new("", Purpose::Unlit).add("Custom", "1 + uv.x ** 2").unwrap_err();
    assert_says(&stars.message, &["pow(uv.x, …)"]);
}

#[test]
fn operators_on_whole_numbers_and_conditions_keep_their_values() {
    let cases = [
        ("int(uv.x * 12) ^ 3", 5.0),
        ("a ^ 3", 5.0),
        ("a ^ b", 5.0),
        ("(a * 2 + 1) ^ b", 14.0),
        ("floor(uv.x * 12) ^ floor(uv.y * 6)", 5.0),
        ("p = floor(d * 12); (p.x + 1) ^ p.y", 1.0),
        ("(floor(c * 12) + 1) ^ round(b)", 4.0),
        ("b & 6", 2.0),
        ("(uv.x * 7) & 1", 1.0),
        ("(c * 255) >> 4", 7.0),
        ("~(uv.x * 7) & 7", 4.0),
        ("1 << b", 8.0),
        ("int(uv.x * 14) / 2 & 1", 1.0),
        ("int(uv.x * 14) % 4 | 8", 11.0),
        ("(uv.x < 1 ? 4 : b) >> 1", 2.0),
        ("~a & 15", 9.0),
        ("uv.x > 0.2 & uv.y > 0.2", 1.0),
        ("(uv.x > 0.2) ^ (uv.y > 0.2)", 0.0),
        ("uv.x > 0 != uv.y > 0 != c > 0", 1.0),
        ("(0.2 < uv.x) < 2", 1.0),
        ("BitwiseXor(uv.x, 2)", 2.0),
        ("lerp(0, 4) + vec2(0,5).y", 7.0),
    ];
    for (text, expected) in cases {
        let graph = custom(text);
        for options in [Options::default(), live()] {
            let interpreter = Interpreter::new(&graph, &options).unwrap_or_else(|problem| panic!("{problem}"));
            assert_eq!(interpreter.values([1, 1], 0.0, &[])[0][0], expected, "{text}");
        }
    }
}

#[test]
fn every_command_that_draws_a_mistake_names_its_subgraph_and_node() {
    let folder = Folder::new();
    let inner = json!({ "name": "curve", "nodes": [
        { "id": 4, "kind": "Custom", "text": "uv.x^2" },
        { "kind": "SubgraphOutput", "inputs": [{ "socket": "A", "from": 4 }] },
    ] });
    let nodes = json!([
        { "id": 1, "kind": "Subgraph", "text": "curve" },
        { "kind": "UnlitOutput", "inputs": [{ "socket": "Color", "from": 1 }] },
    ]);
    folder.write("a.json", json!({ "version": 1, "nodes": nodes, "subgraphs": [inner] }).to_string());
    folder.save("target.png", &crate::support::opaque([8, 8], 0));
    for line in [
        "graph preview a.json --device cpu --out out.png",
        "graph compile a.json --out out",
        "evolve --target target.png --start a.json --out out.json",
    ] {
        folder.fails(line, &["a.json", "in the subgraph \"curve\", node 4", "pow(uv.x, 2)"]);
    }
}

#[test]
fn what_may_be_a_slip_keeps_its_meaning_and_gets_a_warning() {
    let folder = Folder::new();
    let cases = [
        ("vec3(0,5, 1).y", 5.0, "0,5 is read as two arguments; write 0.5"),
        ("b // 2", 3.0, "floor(x / 2)"),
        ("16777217 - 16777216", 0.0, "write 16777217u"),
        ("vec3(0,5,1).y + max(0, 1) // 2 more", 6.0, ""),
    ];
    for (text, value, warning) in cases {
        let graph = custom(text);
        assert_eq!(pixel(&graph)[0], value);
        folder.write("a.json", graph.to_json());
        let stderr = folder.run("graph compile a.json --out out").stderr;
        assert_eq!(stderr.starts_with("warning: a.json: node 1: "), !warning.is_empty(), "{stderr}");
        assert_says(&stderr, &[warning]);
    }
}

#[test]
fn the_longest_and_deepest_expressions_are_drawn_on_a_small_stack() {
    let deepest = format!("{}uv.x>0{}", "1||1&&1i|1i^1i&1==1<1<<1+1*(".repeat(63), ")".repeat(63));
    let texts = [
        format!("(uv.x{}) / 8001", "+c".repeat(8000)),
        format!("d{}", ".yx".repeat(5000)),
        format!("{}uv.x", "-".repeat(64)),
        format!("{}uv.x", "uv.x>0.7?0:".repeat(64)),
        format!("x=uv.x;{}x", "x=1-x;".repeat(2700)),
        deepest,
    ];
    let draw_all = move || {
        for text in texts {
            let graph = custom(&text);
            let expected = Interpreter::new(&graph, &Options::default()).unwrap().draw([4, 4], 0.0, &[]);
            let compiled = crate::compile(&graph, Target::Wgsl);
            let drawn = draw_in_turn(|| Preview::new(&GPU, &compiled), [4, 4], 0.0, &[]);
            assert_within(1.0, &drawn.pixels, &expected.pixels, &text[..20]);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(draw_all).unwrap().join().unwrap();

    for opening in ["-", "(", "sin(", "c?c:"] {
        let file =
            ours(json!([{ "id": 1, "kind": "Custom", "text": opening.repeat(4000) }, { "kind": "UnlitOutput" }]));
        assert_says(&Graph::from_bytes(&file).unwrap_err().to_string(), &["more than 64 deep"]);
    }
}
