//! WGSL that is very long or very deep is drawn if it is within the limits, and is otherwise an error.

use std::{sync::LazyLock, thread};

use scumble_runtime::scene::{Renderer, Scene};
use scumble_shaders::{ComposeError, Shader, WgslLimit};

use crate::support::{Folder, GPU};

/// A way for WGSL to grow. Its text defines `fn f(t: f32) -> f32`, at any size.
struct Growth {
    text: fn(usize) -> String,
    /// The largest size that is within the limit.
    most: usize,
    limit: WgslLimit,
}

fn function(body: &str) -> String {
    format!("fn f(t: f32) -> f32 {{ {body} }}\n")
}

/// So many lines, from the last number down to 1, so that each uses one that a compiler hasn't yet seen.
fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).rev().map(|number| line(number, number - 1) + "\n").collect()
}

/// In a scene, `f` is itself used two deep.
const GROWTHS: [Growth; 13] = [
    Growth { text: |n| function(&format!("return t{};", "+t".repeat(n))), most: 1000, limit: WgslLimit::Operators },
    Growth { text: |n| function(&format!("return 1.0{};", "*1.0".repeat(n))), most: 1000, limit: WgslLimit::Operators },
    Growth { text: |n| function(&format!("return {}t;", "- ".repeat(n))), most: 1000, limit: WgslLimit::Operators },
    Growth {
        text: |n| function(&format!("let v = vec2(t); let w = v{}; return w.x;", ".yx".repeat(n))),
        most: 1000,
        limit: WgslLimit::Operators,
    },
    Growth {
        text: |n| function(&format!("let b = t > 0; let c = b{}; return f32(c);", "&&b".repeat(n))),
        most: 1000,
        limit: WgslLimit::Operators,
    },
    // The commas of types end no argument, and a comment ends at any line break.
    Growth {
        text: |n| function(&format!("return t{};", "//\r+array<f32,1>(t)[0]".repeat(n))),
        most: 200,
        limit: WgslLimit::Operators,
    },
    Growth {
        text: |n| function(&format!("return {}t{};", "abs(".repeat(n), ")".repeat(n))),
        most: 100,
        limit: WgslLimit::Brackets,
    },
    Growth {
        text: |n| function(&format!("if t < 0 {{ }} {} return t;", "else if t < -1 { return 0; }".repeat(n))),
        most: 125,
        limit: WgslLimit::Blocks,
    },
    // All three at once.
    Growth {
        text: |n| {
            let sum = format!("{}t{}{}", "abs(".repeat(60), "+t".repeat(940), ")".repeat(60));
            function(&format!("{} return {sum}; {} return t;", "if t > 0 {".repeat(n), "}".repeat(n)))
        },
        most: 126,
        limit: WgslLimit::Blocks,
    },
    Growth {
        text: |n| {
            let chain = lines(n, |this, next| format!("fn g{this}(t: f32) -> f32 {{ return g{next}(t); }}"));
            function(&format!("return g{n}(t);")) + &chain + "fn g0(t: f32) -> f32 { return t; }"
        },
        most: 96,
        limit: WgslLimit::Uses,
    },
    Growth {
        text: |n| {
            let chain = lines(n, |this, next| format!("const c{this} = c{next} + 1.0;"));
            function(&format!("return c{n};")) + &chain + "const c0 = 0.0;"
        },
        most: 96,
        limit: WgslLimit::Uses,
    },
    Growth {
        text: |n| {
            let chain = lines(n, |this, next| format!("struct S{this} {{ inner: S{next} }}"));
            function(&format!("var s: S{n}; return t;")) + &chain + "alias S0 = f32;"
        },
        most: 96,
        limit: WgslLimit::Uses,
    },
    Growth {
        text: |n| {
            let chain = lines(n, |this, next| format!("alias A{this} = array<A{next}, 1>;"));
            function(&format!("var a: A{n}; return t;")) + &chain + "alias A0 = f32;"
        },
        most: 96,
        limit: WgslLimit::Uses,
    },
];

/// A ray-marched scene whose colour is that of `f`.
fn scene(f: &str) -> String {
    let colour = "vec3(f(direction.x))";
    format!(
        "#include <scene>\n{f}\n\
         fn scene(origin: vec3f, direction: vec3f, time: f32) -> SceneSample {{ return SceneSample({colour}, 1.0); }}"
    )
}

fn limit_of(wgsl: &str) -> WgslLimit {
    match Shader::compose("a.wgsl", wgsl).unwrap().validate() {
        Err(ComposeError::WgslLimit(_, limit)) => limit,
        other => panic!("{other:?} for {}", &wgsl[..80]),
    }
}

/// That of the studio's workers.
const USUAL_STACK: usize = 2 << 20;

fn on_stack(bytes: usize, work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(bytes).spawn(work).unwrap().join().unwrap();
}

fn draw(f: &str) {
    let folder = Folder::new();
    folder.write("a.wgsl", scene(f));
    let scene = Scene::load(folder.path("a.wgsl")).unwrap_or_else(|error| panic!("{error} in {}", &f[..80]));
    let mut renderer = Renderer::new(&GPU, &scene).unwrap();
    renderer.draw([2, 2], 0.0, scene.view(0.0)).unwrap();
    renderer.picture().unwrap();
}

#[test]
fn all_that_is_within_the_limits_is_drawn_on_a_usual_stack() {
    on_stack(USUAL_STACK, || {
        for Growth { text, most, .. } in GROWTHS {
            draw(&text(most));
        }
        let table = format!("const table = array({});", "-1.0 * 2.0,".repeat(2000));
        draw(&(table + &function("return table[7];")));
    });
}

/// A driver recurses along it. The stack is small, so that a chain that would overflow it is quick to compile.
#[test]
fn a_long_chain_of_lets_takes_none_of_the_callers_stack() {
    LazyLock::force(&GPU);
    on_stack(USUAL_STACK / 4, || {
        let lets: String = (1..=6000).map(|number| format!("let x{number} = x{} + t;", number - 1)).collect();
        draw(&function(&format!("let x0 = t; {lets} return x6000;")));
    });
}

#[test]
fn all_beyond_the_limits_is_an_error() {
    on_stack(USUAL_STACK, || {
        for Growth { text, most, limit } in GROWTHS {
            for size in [most + 3, 20_000] {
                assert_eq!(limit_of(&text(size)), limit, "{}", text(1));
            }
        }
        let doubling = lines(40, |this, next| format!("fn g{this}(t: f32) -> f32 {{ return g{next}(g{next}(t)); }}"));
        assert_eq!(limit_of(&doubling), WgslLimit::WrittenOut);
    });
}

#[test]
fn commands_name_the_line_that_is_beyond_a_limit() {
    let folder = Folder::new();
    folder.write("sum.wgsl", format!("\n\n{}", (GROWTHS[0].text)(20_000)));
    folder.write("a.wgsl", scene("#include \"sum.wgsl\""));
    for line in ["compose a.wgsl", "render a.wgsl --size 2x2 --out a.png"] {
        folder.fails(line, &["sum.wgsl:3", "at most 1000 operators"]);
    }
}
