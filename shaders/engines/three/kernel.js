// For node.js: a look's compute passes, on plain WebGPU.
import look from "./kernels.js";

export class Kernel {
  #device;
  #kernels;
  #pipelines = new Map();
  #uniforms;
  #scratch;

  constructor(device) {
    this.#device = device;
    this.#kernels = (device.features.has("shader-f16") && look.halfKernels) || look.kernels;
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.#uniforms = { controls: device.createBuffer({ size: 16, usage }), view: device.createBuffer({ size: 16, usage }) };
  }

  // Whether these numbers need the kernel that can scale and move marks. It always reads a mask.
  static needsView({ view: [scale, , right, down] }) {
    return scale > 1 || right !== 0 || down !== 0;
  }

  run({ colour, depth, mask, guide, result }, numbers) {
    const device = this.#device;
    const kernel = this.#kernels.find((it) => it.hasView >= Kernel.needsView(numbers) && it.hasMask >= Boolean(mask));
    const size = [colour.width, colour.height];
    for (const [name, buffer] of Object.entries(this.#uniforms)) device.queue.writeBuffer(buffer, 0, new Float32Array(numbers[name]));

    const resources = {
      0: colour.createView(),
      1: (depth ?? colour).createView(),
      2: result.createView(),
      3: { buffer: this.#uniforms.controls },
      4: kernel.scratchBytesPerPixel && { buffer: this.#scratchFor(kernel, size) },
      5: kernel.hasView && { buffer: this.#uniforms.view },
      6: mask?.createView(),
      7: guide?.createView(),
    };
    const entries = Object.entries(resources).flatMap(([binding, resource]) => (resource ? [{ binding: Number(binding), resource }] : []));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    this.#pipelinesOf(kernel).forEach((pipeline, index) => {
      const { tile } = kernel.passes[index];
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(...size.map((side, axis) => Math.ceil(Math.max(side, kernel.hasView ? 64 : 1) / tile[axis])));
    });
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  #pipelinesOf(kernel) {
    if (!this.#pipelines.has(kernel)) {
      const module = this.#device.createShaderModule({ code: kernel.code });
      const create = ({ entry }) => this.#device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: entry } });
      this.#pipelines.set(kernel, kernel.passes.map(create));
    }
    return this.#pipelines.get(kernel);
  }

  #scratchFor(kernel, size) {
    const bytes = size.reduce((product, side) => product * 64 * Math.ceil(side / 64), kernel.scratchBytesPerPixel);
    if (this.#scratch?.size !== bytes) {
      this.#scratch?.destroy();
      this.#scratch = this.#device.createBuffer({ size: bytes, usage: GPUBufferUsage.STORAGE });
    }
    return this.#scratch;
  }

  dispose() {
    for (const buffer of [this.#scratch, ...Object.values(this.#uniforms)]) buffer?.destroy();
  }
}
