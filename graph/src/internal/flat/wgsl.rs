//! The WGSL that a GPU needs to run steps.

use crate::{
    Target, Type,
    emit::fill,
    internal::{
        flat::flatten::NoiseHelpers,
        hosted::{helpers_wgsl, reached_from},
    },
    native::Native,
};

impl Native {
    /// Its WGSL, for operands and a result that are held as the `u32`s `a`, `b` and `c`.
    pub fn wgsl(self) -> String {
        let signature = self.signature();
        let operands: Vec<String> =
            signature.takes.iter().zip(["a", "b", "c"]).map(|(&ty, name)| decoded(name, ty)).collect();
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        let mut result = String::new();
        fill(&mut result, self.spelling(Target::Wgsl), Some(Target::Wgsl.type_name(signature.gives)), &operands);
        encoded(&result, signature.gives)
    }
}

/// A `u32` as the type that it holds.
fn decoded(bits: &str, ty: Type) -> String {
    match ty {
        Type::Bool => format!("bool({bits})"),
        _ => format!("bitcast<{}>({bits})", Target::Wgsl.type_name(ty)),
    }
}

fn encoded(value: &str, ty: Type) -> String {
    match ty {
        Type::Bool => format!("u32({value})"),
        _ => format!("bitcast<u32>({value})"),
    }
}

/// The WGSL of `sg_value_noise`, `sg_gradient_noise` and `sg_cells`.
pub fn noise_wgsl() -> String {
    let noise = NoiseHelpers::get();
    helpers_wgsl(reached_from(&[noise.value, noise.gradient, noise.cells]))
}
