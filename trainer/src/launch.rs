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

/// A compute shader whose bindings are read-write buffers, and then perhaps uniforms, in whole vectors of four words.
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

    /// `workgroups` are those across, down and deep.
    pub fn launch(&self, client: &Client, workgroups: [usize; 3], buffers: &[&Handle], uniforms: &[u32]) {
        let bindings = buffers.iter().map(|&handle| handle.clone().binding()).collect();
        let mut arguments = KernelArguments::new().with_buffers(bindings);
        if !uniforms.is_empty() {
            arguments = arguments.with_info(MetadataBindingInfo::custom(bytemuck::pod_collect_to_vec(uniforms)));
        }
        let [across, down, deep] = workgroups.map(|count| count as u32);
        // The shader's own attribute sets the size of a workgroup.
        let kernel = SourceKernel::new(self.clone(), CubeDim::new_single());
        client.launch(Box::new(kernel), CubeCount::Static(across, down, deep), arguments);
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
