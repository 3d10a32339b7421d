// The pull against flicker, as flicker.rs has it on the CPU.
//
// There is room for one frame's activations, so a patch takes five turns. The frames before and after go forward, and
// leave their brightness. Then the patch itself finds the flicker and goes back, and after it those two again.

const OWN_TURN = 2;
const TURNS = 5;

var<private> turn = OWN_TURN;

// -1 for the frame before, and 1 for the one after.
fn moment() -> i32 {
    if HAS_MOTION == 0 { return 0; }
    return select(select(1, -1, turn % 3 == 0), 0, turn == OWN_TURN);
}

// Notes a pixel's input and result. From the patch's own turn on, its place holds the gradient of its second difference.
fn measure_flicker(level: Level, pixel: vec2i, input: vec4f, result: vec4f, weight: f32) {
    let index = at(level, FLICKER_PLANE, pixel);
    let brightness = vec4(dot(BRIGHTNESS, saturate(result)), dot(BRIGHTNESS, input), 0.0, 0.0);
    if turn == 0 {
        scratch[index] = brightness;
    } else if turn < OWN_TURN {
        scratch[index] += brightness;
    } else if turn == OWN_TURN {
        let differences = scratch[index] - 2.0 * brightness;
        scratch[index] = vec4(2.0 * weight * sign(differences.x) * max(abs(differences.x) - abs(differences.y), 0.0));
    }
}

// This turn's share of that, as the gradient of a pixel's result.
fn flicker_gradient(level: Level, pixel: vec2i) -> vec4f {
    return select(1.0, -2.0, turn == OWN_TURN) * BRIGHTNESS * scratch[at(level, FLICKER_PLANE, pixel)];
}
