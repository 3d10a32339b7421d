//! Running our own WGSL on burn's wgpu backend.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use burn::{
    backend::wgpu::{CubeDim, CubeTensor, KernelSource, SourceKernel, SourceTemplate},
    cubecl::{
        CubeCount, ExecutionMode,
        client::Client,
        prelude::KernelId,
        server::{Handle, KernelArguments, MetadataBindingInfo},
    },
    tensor::{DType, Shape},
};

/// A compute shader whose bindings are read-write buffers, and then perhaps 16 bytes of uniforms.
///
/// burn compiles it with no bounds checks.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    wgsl: Arc<str>,
    hash: u64,
}

impl KernelSource for Program {
    fn source(&self) -> SourceTemplate {
        SourceTemplate::new(&*self.wgsl)
    }

    fn id(&self) -> KernelId {
        let mut id = KernelId::new::<Self>().info(self.hash);
        // The checks count each loop's turns, which stops drivers from unrolling it.
        id.mode = ExecutionMode::Unchecked;
        id
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}

impl Program {
    /// `constants` are declared as untyped integers.
    pub fn new(wgsl: &str, constants: &[(&str, usize)]) -> Self {
        let declarations: String = constants.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
        let wgsl = declarations + wgsl;
        let mut hasher = DefaultHasher::new();
        wgsl.hash(&mut hasher);
        Self { wgsl: wgsl.into(), hash: hasher.finish() }
    }

    pub fn launch(&self, client: &Client, workgroups: usize, buffers: &[&Handle], uniforms: Option<[u32; 4]>) {
        let bindings = buffers.iter().map(|&handle| handle.clone().binding()).collect();
        let mut arguments = KernelArguments::new().with_buffers(bindings);
        if let Some(words) = uniforms {
            let double_words: [u64; 2] = bytemuck::cast(words);
            arguments = arguments.with_info(MetadataBindingInfo::custom(double_words.to_vec()));
        }
        // The shader's own attribute sets the size of a workgroup.
        let kernel = SourceKernel::new(self.clone(), CubeDim::new_single());
        client.launch(Box::new(kernel), CubeCount::Static(workgroups as u32, 1, 1), arguments);
    }
}

/// The most invocations that a workgroup can have.
pub(crate) fn most_threads(client: &Client) -> usize {
    let hardware = &client.properties().hardware;
    hardware.max_units_per_cube.min(hardware.max_cube_dim.0).min(1024) as usize
}

/// Unwritten floats on the same device as `like`.
pub(crate) fn empty(like: &CubeTensor, floats: usize) -> CubeTensor {
    let handle = like.client.empty(4 * floats);
    CubeTensor::new_contiguous(like.client.clone(), like.device.clone(), Shape::new([floats]), handle, DType::F32)
}
