//! SOAP's step on the GPU, as one dispatch.

use burn::backend::{
    Cube,
    wgpu::{CubeTensor, into_contiguous},
};

use super::{EPSILON, Layout, MEMORY, MOMENTUM, MatrixLayout, SoapStep, Update};
use crate::launch::{Program, empty, most_threads};

impl SoapStep for Cube {
    fn soap_step(
        weights: CubeTensor,
        gradient: CubeTensor,
        moments: CubeTensor,
        update: Update,
    ) -> (CubeTensor, CubeTensor) {
        let Update { soap, rate } = update;
        let weights = into_contiguous(weights);
        let gradient = into_contiguous(gradient);
        let result = empty(&weights, soap.layout.weight_count);
        let buffers = [&weights.handle, &gradient.handle, &moments.handle, &result.handle];
        let uniforms = [soap.first_matrix.index() as u32, rate.to_bits(), 0, 0];
        let program = soap.program.get_or_init(|| program(&soap.layout, most_threads(&weights.client)));
        let workgroups = 2 * soap.layout.matrices.len();
        program.launch(&weights.client, [workgroups, 1, 1], &buffers, &uniforms);
        (result, moments)
    }
}

fn program(layout: &Layout, threads: usize) -> Program {
    let step = include_str!("step.wgsl");
    let mut cases = String::new();
    for (index, matrix) in layout.matrices.iter().enumerate() {
        cases += &format!("if index == {index} {{ return {}; }}\n", constructor(matrix));
    }
    let wgsl = format!(
        "const MOMENTUM = {MOMENTUM:e};
        const MEMORY = {MEMORY:e};
        const EPSILON = {EPSILON:e};
        {step}
        fn matrix_layout(index: u32) -> MatrixLayout {{
            {cases}
            return MatrixLayout();
        }}"
    );
    Program::new(&wgsl, &[("THREADS", threads)])
}

/// A matrix's layout as the shader's struct, which counts in vectors.
fn constructor(matrix: &MatrixLayout) -> String {
    let in_floats = [
        matrix.columns,
        matrix.weights.start,
        matrix.mean.start,
        matrix.square.start,
        matrix.column_covariance.start,
        matrix.column_basis.start,
        matrix.row_covariance.start,
        matrix.row_basis.start,
        matrix.scratch.start,
    ];
    let in_vectors = in_floats.map(|floats| (floats / 4).to_string());
    format!("MatrixLayout({}, {})", matrix.rows, in_vectors.join(", "))
}
