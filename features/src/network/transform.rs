//! Lavin and Gray's transforms for one tile of Winograd's F(4×4, 3×3), with a channel in each lane.

use pulp::Simd;

use super::map::Map;
use crate::layer::POINTS;

/// The side of a tile of outputs, in pixels. Its inputs reach one pixel further on every side.
pub(super) const TILE: usize = 4;
/// Inputs are read two vectors at a time, which with AVX2 is a whole cache line. A tile's pixels lie powers of two
/// apart and evict each other, so half a line that was left for later would be fetched again.
const PAIR: usize = 2;

/// `Bᵀ d B`, for the tile of outputs that starts at a pixel. Point `p` of vector `v` goes to `points[p * stride + v]`.
#[inline(always)]
pub(super) fn transform_input<S: Simd>(simd: S, map: &Map, [x, y]: [usize; 2], points: &mut [S::f32s], stride: usize) {
    let mut starts = [0; POINTS];
    for row in 0..6 {
        for column in 0..6 {
            starts[6 * row + column] = map.start::<S>((x + column).wrapping_sub(1), (y + row).wrapping_sub(1));
        }
    }
    let vectors = map.vectors::<S>();
    let zero = simd.splat_f32s(0.0);
    let mut rows = [[[zero; 6]; 6]; PAIR];
    for first in (0..map.channels / S::F32_LANES).step_by(PAIR) {
        for row in 0..6 {
            let mut pixels = [[zero; 6]; PAIR];
            for column in 0..6 {
                let pair = &vectors[starts[6 * row + column] + first..][..PAIR];
                for half in 0..PAIR {
                    pixels[half][column] = pair[half];
                }
            }
            for half in 0..PAIR {
                rows[half][row] = input_line(simd, pixels[half]);
            }
        }
        for column in 0..6 {
            let lines = [input_line(simd, column_of(&rows[0], column)), input_line(simd, column_of(&rows[1], column))];
            for row in 0..6 {
                let pair = &mut points[(6 * row + column) * stride + first..][..PAIR];
                for half in 0..PAIR {
                    pair[half] = lines[half][row];
                }
            }
        }
    }
}

/// `Aᵀ m A`. Point `p` of vector `v` is `points[p * stride + v]`, and `tile` is `[y][x][vector]`.
#[inline(always)]
pub(super) fn transform_output<S: Simd>(simd: S, points: &[S::f32s], stride: usize, tile: &mut [S::f32s]) {
    let vectors = tile.len() / (TILE * TILE);
    let zero = simd.splat_f32s(0.0);
    let mut rows = [[zero; TILE]; 6];
    for vector in 0..vectors {
        for row in 0..6 {
            let mut line = [zero; 6];
            for column in 0..6 {
                line[column] = points[(6 * row + column) * stride + vector];
            }
            rows[row] = output_line(simd, line);
        }
        for x in 0..TILE {
            let line = output_line(simd, column_of(&rows, x));
            for y in 0..TILE {
                tile[(TILE * y + x) * vectors + vector] = line[y];
            }
        }
    }
}

#[inline(always)]
fn column_of<V: Copy, const WIDTH: usize>(rows: &[[V; WIDTH]; 6], x: usize) -> [V; 6] {
    [rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]]
}

/// `Bᵀ d`. The points ±1 share an even and an odd part, and so do ±2.
#[inline(always)]
fn input_line<S: Simd>(simd: S, d: [S::f32s; 6]) -> [S::f32s; 6] {
    let even_1 = add_times(simd, d[4], -4.0, d[2]);
    let odd_1 = add_times(simd, d[3], -4.0, d[1]);
    let even_2 = simd.sub_f32s(d[4], d[2]);
    let odd_2 = simd.sub_f32s(d[3], d[1]);
    [
        add_times(simd, even_2, -4.0, simd.sub_f32s(d[2], d[0])),
        simd.add_f32s(even_1, odd_1),
        simd.sub_f32s(even_1, odd_1),
        add_times(simd, even_2, 2.0, odd_2),
        add_times(simd, even_2, -2.0, odd_2),
        add_times(simd, simd.sub_f32s(d[5], d[3]), -4.0, odd_2),
    ]
}

/// `Aᵀ m`.
#[inline(always)]
fn output_line<S: Simd>(simd: S, m: [S::f32s; 6]) -> [S::f32s; TILE] {
    let even_1 = simd.add_f32s(m[1], m[2]);
    let odd_1 = simd.sub_f32s(m[1], m[2]);
    let even_2 = simd.add_f32s(m[3], m[4]);
    let odd_2 = simd.sub_f32s(m[3], m[4]);
    [
        simd.add_f32s(simd.add_f32s(m[0], even_1), even_2),
        add_times(simd, odd_1, 2.0, odd_2),
        add_times(simd, even_1, 4.0, even_2),
        add_times(simd, simd.add_f32s(odd_1, m[5]), 8.0, odd_2),
    ]
}

/// `sum + factor * term`.
#[inline(always)]
fn add_times<S: Simd>(simd: S, sum: S::f32s, factor: f32, term: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(simd.splat_f32s(factor), term, sum)
}
