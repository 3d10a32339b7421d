//! What each node gives, against numbers that were worked out apart from the node table.

use std::f32::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2, PI};

use scumble_graph::{Graph, Interpreter, NodeKind, Options, Purpose, testing};
use scumble_model::Frame;

use crate::{pixel, targets::agree};

/// A node as `Kind[:Output] [type] Socket=numbers...`, and its output's components.
///
/// The pixel is the top left of four: its UV is (0.25, 0.25) and its position (-0.5, 0.5, 0). The time is 2. Values of
/// noise come from a separate implementation of the hash, in double precision.
const CASES: &[(&str, &[f32])] = &[
    ("ConstantFloat Value=3,4", &[3.0]),
    ("ConstantVec2 Value=3", &[3.0, 3.0]),
    ("ConstantVec3 Value=3,4", &[3.0, 4.0, 0.0]),
    ("ConstantVec4 Value=3,4", &[3.0, 4.0, 0.0, 1.0]),
    ("ConstantColor", &[1.0; 4]),
    ("ConstantInt Value=-2.7", &[-2.0]),
    ("ConstantUint Value=7", &[7.0]),
    ("ConstantBool Value=0.1", &[1.0]),
    ("Parameter Value=1,2", &[1.0, 2.0]),
    ("Time", &[2.0]),
    ("UVCoords", &[0.25, 0.25]),
    ("WorldPosition", &[-0.5, 0.5, 0.0]),
    ("WorldNormal", &[0.0, 0.0, 1.0]),
    ("CameraVector", &[-0.099_015, 0.099_015, -0.990_148]),
    ("TextureSample", &[0.0, 0.0, 0.2, 1.0]),
    ("TextureSample UV=2,0.75", &[0.5, 1.0, 0.2, 1.0]),
    ("ScreenSize", &[2.0, 2.0]),
    ("SceneColor Offset=5,-5", &[1.0, 0.0, 0.2, 1.0]),
    ("SceneDepth Offset=0,1", &[0.3]),
    ("LinearDepth Offset=0,1", &[2.0 / 0.3]),
    // It is 20 ahead, and half way to the edges of a view that is 45° each way.
    ("ScenePosition", &[-4.142_136, 4.142_136, -15.0]),
    // The plane through that point, (2.071, 2.071, -5) to its right and (-1.381, -1.381, -1.667) below it.
    ("SceneNormal", &[-0.405_81, 0.811_619, 0.420_23]),
    ("Triplanar Position=0.25,-0.75,0.75 Normal=0,0,1", &[0.0, 1.0, 0.2, 1.0]),
    ("Triplanar Position=0.25,-0.25,0.25 Normal=1,0,-1", &[0.5, 0.0, 0.2, 1.0]),
    ("TriplanarAxes:X Position=1,2,3", &[-3.0, -2.0]),
    ("TriplanarAxes:Weights Normal=1,-2,0 Sharpness=2", &[0.2, 0.8, 0.0]),
    ("VertexColor", &[1.0; 4]),
    ("SunDirection", &[-0.476_731, 0.667_424, 0.572_078]),
    ("SunColor", &[1.0, 0.970_104, 0.925_146]),
    ("SunColor:Strength", &[1.05]),
    ("SunShadow", &[1.0]),
    ("Sunlight Normal=0,3,0", &[0.667_424]),
    ("Sunlight Normal=1,0,0", &[0.0]),
    ("Posterize vec4 V=0.24,0.26,0.74,1", &[0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0]),
    ("Curve vec2 V=0.3,7", &[0.3, 1.0]),
    ("ColorRamp", &[0.25, 0.25, 0.25, 1.0]),
    ("Ddx V=uv", &[0.5, 0.0]),
    ("Ddy V=uv", &[0.0, 0.5]),
    ("Fwidth V=uv", &[0.5, 0.5]),
    ("TilingOffset Tiling=2,4 Offset=1,0", &[1.5, 1.0]),
    ("Noise3D Position=0.3,-1.2,2.6 Scale=1", &[0.413_168]),
    ("FractalNoise3D Position=0.3,-1.2,2.6 Scale=1", &[0.413_225]),
    ("Voronoi3D Position=0.3,-1.2,2.6 Scale=1", &[0.440_459]),
    ("Voronoi3D:Cell Position=0.3,-1.2,2.6 Scale=1", &[0.541_992]),
    ("Voronoi3D:Edge Position=0.3,-1.2,2.6 Scale=1", &[0.317_761]),
    ("Circle", &[1.0]),
    ("Circle:Distance UV=0.8,0.9", &[0.1]),
    ("Rectangle UV=0.5,0.8", &[0.5]),
    ("Rectangle:Distance UV=1.1,1.1 Corner=0.1", &[0.4]),
    ("Polygon:Distance UV=0.5,0", &[0.1]),
    ("Polygon:Distance UV=0.5,0.6 Sides=3", &[-0.1]),
    ("Polygon UV=0.5,0.65 Sides=3 Inset=0.5", &[0.0]),
    ("Checkerboard Scale=5,2", &[1.0]),
    ("Checkerboard UV=-0.1,0.2 Scale=5", &[0.0]),
    ("Stripes V=0.3 Scale=2", &[1.0]),
    ("Stripes V=0.45 Scale=2", &[0.0]),
    ("BlendMultiply Base=0.2,0.8,1 Layer=0.5 Opacity=0.5", &[0.15, 0.6, 0.75]),
    ("BlendScreen Base=0.2,0.8,1 Layer=0.5", &[0.6, 0.9, 1.0]),
    ("BlendOverlay Base=0.2,0.8,1 Layer=0.25", &[0.1, 0.7, 1.0]),
    ("BlendHardLight Base=0.25 Layer=0.2,0.8,1", &[0.1, 0.7, 1.0]),
    ("BlendSoftLight Base=0.25 Layer=0,0.5,1", &[0.0625, 0.25, 0.5]),
    ("BlendDarken Base=0.2,0.8,1", &[0.2, 0.5, 0.5]),
    ("BlendLighten Base=0.2,0.8,1", &[0.5, 0.8, 1.0]),
    ("BlendAdd Base=0.2,0.8,0", &[0.7, 1.0, 0.5]),
    ("BlendDodge Base=0.2,0.8,0 Layer=0.5,1,1", &[0.4, 1.0, 0.0]),
    ("BlendBurn Base=0.8,0.2,1 Layer=0.5,0,0", &[0.6, 0.0, 1.0]),
    ("BlendDifference Base=0.2,0.8,1", &[0.3, 0.3, 0.5]),
    ("Reroute int V=3", &[3.0]),
    ("Add vec2 A=1,2 B=10", &[11.0, 12.0]),
    ("Subtract A=1 B=3", &[-2.0]),
    ("Subtract uint A=1 B=2", &[4_294_967_295.0]),
    ("Multiply A=3", &[3.0]),
    ("Multiply int A=65536 B=65537", &[65536.0]),
    ("Divide vec2 A=3 B=2,0", &[1.5, 0.0]),
    ("Divide int A=-7 B=2", &[-3.0]),
    ("Divide int A=-2147483648 B=-1", &[-2_147_483_648.0]),
    ("Divide uint A=7 B=0", &[0.0]),
    ("Modulo vec2 A=-1 B=3,0", &[2.0, -1.0]),
    ("Modulo int A=-7 B=3", &[-1.0]),
    ("Power vec4 Base=2,-4,0,0 Exp=3,0.5,0,-1", &[8.0, 2.0, 1.0, 0.0]),
    ("Power Base=10 Exp=99", &[1e38]),
    ("Negate V=2", &[-2.0]),
    ("OneMinus V=0.25", &[0.75]),
    ("Reciprocal vec2 V=4,0", &[0.25, 0.0]),
    ("Sqrt V=-9", &[3.0]),
    ("InverseSqrt vec2 V=4,0", &[0.5, 0.0]),
    ("Exp vec2 V=1,999", &[E, 5.540_622e34]),
    ("Exp2 V=-2", &[0.25]),
    ("Log vec2 V=2,0", &[LN_2, -69.077_55]),
    ("Log2 V=-8", &[3.0]),
    ("Abs int V=-3", &[3.0]),
    ("Sign vec3 V=-2,0,9", &[-1.0, 0.0, 1.0]),
    ("Min A=2 B=3", &[2.0]),
    ("Max A=2 B=3", &[3.0]),
    ("Clamp vec3 V=-1,0.5,2", &[0.0, 0.5, 1.0]),
    ("Clamp V=0.5 Min=1 Max=0", &[0.0]),
    ("Saturate vec2 V=-1,2", &[0.0, 1.0]),
    ("Floor V=-1.5", &[-2.0]),
    ("Ceil V=-1.5", &[-1.0]),
    ("Round vec2 V=2.5,-1.5", &[3.0, -1.0]),
    ("RoundEven vec2 V=2.5,-1.5", &[2.0, -2.0]),
    ("Trunc V=-1.7", &[-1.0]),
    ("Fract V=-1.25", &[0.75]),
    ("Step vec2 V=0.5,0.4", &[1.0, 0.0]),
    ("SmoothStep vec3 From=0,1,1 To=1,0,1 V=0.25,0.25,1", &[0.156_25, 0.843_75, 1.0]),
    ("Lerp A=2 B=4 T=1.5", &[5.0]),
    ("Remap vec2 V=3 InMin=2 InMax=6,2 OutMin=10 OutMax=18", &[12.0, 10.0]),
    ("Sin V=0.5", &[0.479_426]),
    ("Cos V=0.5", &[0.877_583]),
    ("Tan V=0.5", &[0.546_302]),
    ("Asin V=2", &[FRAC_PI_2]),
    ("Acos V=-2", &[PI]),
    ("Atan V=1", &[FRAC_PI_4]),
    ("Atan2 vec4 Y=1,0,0,-1 X=-1,0,-1,0", &[3.0 * FRAC_PI_4, 0.0, PI, -FRAC_PI_2]),
    ("Sinh V=1", &[1.175_201]),
    ("Cosh V=1", &[1.543_081]),
    ("Tanh vec2 V=0.5,999", &[0.462_117, 1.0]),
    ("Asinh V=-1", &[-0.881_374]),
    ("Acosh vec2 V=2,0", &[1.316_958, 0.0]),
    ("Atanh V=0.5", &[0.549_306]),
    ("Degrees V=1", &[57.295_78]),
    ("Radians V=180", &[PI]),
    ("DotProduct vec3 A=1,2,3 B=4,5,6", &[32.0]),
    ("CrossProduct A=1,2,3 B=4,5,6", &[-3.0, 6.0, -3.0]),
    ("Normalize vec2 V=3,4", &[0.6, 0.8]),
    ("Normalize vec2", &[0.0, 0.0]),
    ("Length vec2 V=3,4", &[5.0]),
    ("Distance vec2 A=1,1 B=4,5", &[5.0]),
    ("Reflect vec2 V=1,-2 N=0,1", &[1.0, 2.0]),
    ("SplitVector:Y V=1,2", &[2.0]),
    ("SplitVector:W V=1,2", &[1.0]),
    ("CombineVec2 X=1 Y=2", &[1.0, 2.0]),
    ("CombineVec3 Z=3", &[0.0, 0.0, 3.0]),
    ("CombineVector X=5", &[5.0, 0.0, 0.0, 1.0]),
    ("Mask vec3 V=1,2,3 Keep=1,0,1", &[1.0, 0.0, 3.0]),
    ("Rotate UV=1,0.5 Angle=1.5707963", &[0.5, 1.0]),
    ("Noise UV=-0.13,0.27", &[0.54454]),
    ("ValueNoise", &[0.40823]),
    ("PerlinNoise UV=-0.13,0.27", &[0.17317]),
    ("FractalNoise Scale=3", &[0.53212]),
    ("Voronoi", &[0.25126]),
    ("Voronoi:Cell", &[0.00659]),
    ("Voronoi:Edge", &[0.12515]),
    ("Random UV=-0.5,3", &[0.50853]),
    ("Gradient", &[0.25, 0.25, 0.25, 1.0]),
    ("Gradient T=0.9 Middle=0.8", &[0.75, 0.75, 0.75, 1.0]),
    ("Hsv Hue=0.75 Saturation=0.5 Value=0.8", &[0.6, 0.4, 0.8]),
    ("Luminance Color=1,0,1", &[0.2848]),
    ("Fresnel Power=1", &[0.009_852]),
    ("Bump Height=uv Scale=1.5", &[-0.6, 0.0, 0.8]),
    ("NormalMap Color=0.8,0.5,0.9", &[0.6, 0.0, 0.8]),
    ("NormalMap Color=0.5,0.8,0.9", &[0.0, 0.6, 0.8]),
    ("If A=1 B=1 Equal=5", &[5.0]),
    ("If A=2 B=1 Greater=6", &[6.0]),
    ("If A=0 B=1 Less=7", &[7.0]),
    ("Switch Condition=1 True=3 False=4", &[3.0]),
    ("Switch int True=3 False=4", &[4.0]),
    ("Less vec2 A=1,2 B=2", &[0.0]),
    ("Less:Any vec2 A=1,2 B=2", &[1.0]),
    ("LessEqual vec2 A=1,2 B=2", &[1.0]),
    ("Greater int A=-1 B=1", &[0.0]),
    ("Greater:Any vec2 A=3,2 B=2", &[1.0]),
    ("GreaterEqual:Any vec2 A=1,1 B=2", &[0.0]),
    ("Equal A=1 B=1.1 Tolerance=0.2", &[1.0]),
    ("Equal uint A=16777217 B=16777216", &[0.0]),
    ("Equal:Any vec2 A=1,2 B=2", &[1.0]),
    ("NotEqual vec2 A=1,2 B=2", &[0.0]),
    ("NotEqual:Any vec2 A=1,2 B=2", &[1.0]),
    ("And A=1", &[0.0]),
    ("Or A=1", &[1.0]),
    ("Not", &[1.0]),
    ("IsInf V=1e38", &[0.0]),
    ("IsNan V=1", &[0.0]),
    ("BitwiseAnd A=12 B=10", &[8.0]),
    ("BitwiseOr A=12 B=10", &[14.0]),
    ("BitwiseXor A=12 B=10", &[6.0]),
    ("BitwiseNot V=5", &[-6.0]),
    ("BitwiseLeftShift A=3 B=34", &[12.0]),
    ("BitwiseRightShift A=-8 B=1", &[-4.0]),
    ("BitwiseRightShift uint A=2147483648 B=31", &[1.0]),
    ("Custom A=1,2 B=3", &[7.0, 4.0]),
];

fn evaluate(case: &str, live: bool) -> [f32; 4] {
    let mut words = case.split(' ');
    let first = words.next().unwrap();
    let (kind, output) = first.split_once(':').unwrap_or((first, ""));
    let reads_scene = NodeKind::all().any(|it| it.name() == kind && it.section() == "Screen");
    let mut graph = Graph::new("", if reads_scene { Purpose::Screen } else { Purpose::Unlit });
    let text = if ["Custom", "Parameter", "TextureSample"].contains(&kind) { "a.yx * b + 1" } else { "" };
    let node = graph.add(kind, text).unwrap();
    let uv = graph.add("UVCoords", "").unwrap();
    for word in words {
        match word.split_once('=') {
            Some((socket, "uv")) => graph.connect(uv, "", node, socket).unwrap(),
            Some((socket, list)) => {
                let numbers: Vec<f64> = list.split(',').map(|number| number.parse().unwrap()).collect();
                graph.set_value(node, socket, &numbers).unwrap();
            }
            None => graph.set_type(node, Some(word.parse().unwrap())).unwrap(),
        }
    }
    let mut options = Options::default();
    options.node = Some((node, output.into()));
    options.live = live;
    let mut picture = Frame::from_fn(2, 2, |x, y| [255 * x as u8, 255 * y as u8, 51, 255]);
    picture.depth = Some(vec![0.1, 0.2, 0.3, 0.4]);
    Interpreter::new(&graph, &options).unwrap().values([2, 2], 2.0, &[&picture, &picture])[0]
}

#[test]
fn every_node_gives_its_expected_values_folded_or_not() {
    let is_near = |(result, expected): (&f32, &f32)| (result - expected).abs() <= 2e-5 * expected.abs().max(1.0);
    for &(case, expected) in CASES {
        for live in [false, true] {
            let result = evaluate(case, live);
            assert!(result.iter().zip(expected).all(is_near), "{case} gives {result:?}, not {expected:?}");
        }
    }
}

#[test]
fn every_node_has_expected_values() {
    let covered: Vec<&str> = CASES.iter().filter_map(|(case, _)| case.split([' ', ':']).next()).collect();
    for (kind, _) in testing::every_node() {
        assert!(covered.contains(&kind.name()), "{} has no case", kind.name());
    }
}

fn custom(text: &str) -> Graph {
    let mut graph = Graph::new(text, Purpose::Unlit);
    let node = graph.add("Custom", text).unwrap();
    graph.connect(node, "", 0, "Color").unwrap();
    graph
}

#[test]
fn expressions_follow_c_and_what_compilers_refuse_is_finite_everywhere() {
    let cases = [
        ("1 - 2 * 3 / 8 + -0.125", 0.125),
        ("x = uv.x; x = x * x; x < 0.3 && !(x > 0.3) ? .75f : 1e0", 0.75),
        ("(int(time * 3) << 1 | 1i) % 5i / 4", 0.75),
        ("smooth_step(0, 1, UV.y) * float3(1, uv).z", 0.25),
        ("uv.x / 0 + 1 / 0 + 0.5", 0.5),
        ("sqrt(-1) * pow(-2, -1) * pow(-uv.x, 1)", 0.25),
        ("clamp(uv.x, 1, 0.25) + smoothstep(0.25, 0.25, uv.x) / 2", 0.75),
        ("int(uv.x * 8) / 0i + (1i << 33i) / 4", 0.5),
        ("log(0) * 0 + normalize(vec3(0)).x + atan2(0, 0) + acos(2) + 0.5", 0.5),
        ("big = 3e38 * 3e38; (IsInf(big) + IsNan(big - 1e38 * 1e38 * uv.x)) / 4", 0.5),
        ("min(3.4028235e38 * uv.x, 0.5) + max(int(-3e9), int(uv.x))", 0.5),
    ];
    for (text, expected) in cases {
        assert_eq!(pixel(&custom(text))[0], expected, "{text}");
    }
    agree(&cases.map(|(text, _)| (custom(text), Options::default())));
}

#[test]
fn a_node_works_at_its_narrowest_wired_vector() {
    let mut graph = Graph::new("", Purpose::Unlit);
    let three = graph.add("ConstantVec3", "").unwrap();
    let two = graph.add("UVCoords", "").unwrap();
    let lerp = graph.add("Lerp", "").unwrap();
    graph.set_value(three, "Value", &[0.25, 0.5, 0.75]).unwrap();
    graph.set_value(lerp, "T", &[0.0, 1.0, 0.5, 0.0]).unwrap();
    graph.connect(lerp, "", 0, "Color").unwrap();
    assert_eq!(pixel(&graph), [0.0, 0.0, 0.0, 1.0]);
    graph.connect(three, "", lerp, "A").unwrap();
    assert_eq!(pixel(&graph), [0.25, 1.0, 0.875, 1.0]);
    graph.connect(two, "", lerp, "B").unwrap();
    assert_eq!(pixel(&graph), [0.25, 0.5, 0.0, 1.0]);
}

/// How many pixels of a metal sphere are brighter than a level.
fn pixels_above(level: f32, roughness: f64) -> usize {
    let mut graph = Graph::new("", Purpose::Surface);
    for (socket, value) in [("Roughness", roughness), ("Metalness", 1.0), ("AO", 0.0)] {
        graph.set_value(0, socket, &[value]).unwrap();
    }
    let mut options = Options::default();
    options.sphere = Some(1.0);
    let values = Interpreter::new(&graph, &options).unwrap().values([64, 64], 0.0, &[]);
    values.iter().filter(|value| value[0] > level).count()
}

#[test]
fn a_smooth_metal_has_a_tighter_and_brighter_highlight_than_a_rough_one() {
    const SMOOTH: f64 = 0.2;
    const ROUGH: f64 = 0.7;
    assert!(pixels_above(0.97, SMOOTH) > 0);
    assert_eq!(pixels_above(0.97, ROUGH), 0);
    let smooth_area = pixels_above(0.4, SMOOTH);
    let rough_area = pixels_above(0.4, ROUGH);
    assert!(3 * smooth_area < rough_area, "{smooth_area} against {rough_area}");
}
