//! `#include`, through `scumble compose`.

use std::io::Write;

use scumble_model::Network;

use crate::support::{Folder, assert_says};

#[test]
fn each_file_is_included_once_however_it_is_reached() {
    let folder = Folder::new();
    folder.write("lib/shared.wgsl", "\u{feff}#include <srgb>\r\nfn shared_value() -> f32 { return 1.0; }\r\n");
    folder.write("lib/a b.wgsl", "#include \"shared.wgsl\"\n");
    let comments = "// #include \"no\"\n/*\n#include \"no\"\n*/\n";
    folder.write(
        "main.wgsl",
        format!("#include \"lib\\a b.wgsl\"\n#include \"./lib/shared.wgsl\" // again\n#include <input>\n{comments}"),
    );
    let text = folder.run("compose main.wgsl").stdout;
    assert_eq!([text.matches("fn shared_value").count(), text.matches("fn cnn_encode_srgb").count()], [1, 1]);
}

#[test]
fn a_snippet_is_the_same_by_its_path_as_by_its_name() {
    let folder = Folder::new();
    folder.link("snippets", "shaders/wgsl");
    for name in ["activations", "input", "output"] {
        folder.write("by-name.wgsl", format!("#include <{name}>"));
        folder.write("by-path.wgsl", format!("#include \"snippets/{name}.wgsl\""));
        assert_eq!(folder.run("compose by-path.wgsl").stdout, folder.run("compose by-name.wgsl").stdout);
    }
}

#[test]
fn generated_weights_drop_in_beside_the_snippets() {
    let folder = Folder::new();
    folder.style("look", Network::classic());
    folder.run("bake look --out look");
    let body = "fn skip(x: vec4f) -> vec4f { return cnn_convolve_1x1(CNN_L3_OUT0_INPUT, x) * CNN_L3_OUT0_STEPS; }";
    folder.write("main.wgsl", format!("#include <convolution>\n#include \"look/cnn_weights_generated.wgsl\"\n{body}"));
    folder.run("compose main.wgsl --out whole.wgsl");
    assert_says(&folder.text("whole.wgsl"), &["fn cnn_unpack", "const CNN_L0_OUT0_IN0"]);
}

#[test]
fn faults_are_traced_to_their_file_and_line() {
    let folder = Folder::new();
    folder.write("main.wgsl", "#include <input>\n\n#include \"part.wgsl\"\n");
    let cases: [(&str, &[&str]); 6] = [
        ("\n#include \"main.wgsl\"", &["part.wgsl:2", "main.wgsl -> part.wgsl -> main.wgsl"]),
        ("\n\n#include \"gone.wgsl\"", &["part.wgsl:3", "gone.wgsl"]),
        ("#include <nothing>", &["part.wgsl:1", "nothing", "convolution"]),
        ("#include part", &["part.wgsl:1", "#include <snippet>"]),
        ("fn f() {\n\n\n    let x = missing;\n}", &["part.wgsl:4", "missing"]),
        ("fn f() -> f32 {\n    return vec2f(1.0).x + 1u;\n}", &["part.wgsl:2"]),
    ];
    for (text, words) in cases {
        folder.write("part.wgsl", text);
        folder.fails("compose main.wgsl", words);
    }
}

#[test]
fn includes_past_the_depth_limit_are_refused() {
    let folder = Folder::new();
    for index in 0..70 {
        folder.write(&format!("{index}.wgsl"), format!("#include \"{}.wgsl\"", index + 1));
    }
    folder.write("70.wgsl", "");
    folder.fails("compose 5.wgsl", &["64 deep"]);
    folder.run("compose 6.wgsl");
}

#[test]
fn an_endless_file_is_refused_at_the_size_limit() {
    let folder = Folder::new();
    folder.write("main.wgsl", "#include \"/dev/urandom\"");
    folder.fails("compose main.wgsl", &["/dev/urandom", "16 MiB"]);
    folder.fails("compose /dev/zero", &["/dev/zero", "16 MiB"]);
}

#[test]
fn no_included_file_is_overwritten_when_the_shader_comes_from_a_pipe() {
    let folder = Folder::new();
    folder.write("part.wgsl", "const a = 1;");
    let (reader, mut writer) = std::io::pipe().unwrap();
    writeln!(writer, "#include \"{}\"\nconst b = a;", folder.path("part.wgsl").display()).unwrap();
    drop(writer);
    let output = folder.exits(1, folder.command("compose /dev/stdin --out new/../part.wgsl").stdin(reader));
    assert_says(&output.stderr, &["is an input"]);
    assert_eq!(folder.text("part.wgsl"), "const a = 1;");
}
