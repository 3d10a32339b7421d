const $ = (selector) => document.querySelector(selector);
const say = (text) => ($("#message").textContent = text);
const look = JSON.parse($("#look").textContent);
const canvas = $("canvas");
// The words in the names of the files that the look needs beside a picture.
const COMPANIONS = [look.usesDepth && "depth", look.usesGuide && "guide"].filter(Boolean);
const NEEDS = (COMPANIONS.length
  ? `This look reads ${COMPANIONS.join(" and ").replace("guide", "a guide")}, so drop a picture here together with its ${COMPANIONS.map((word) => `NAME.${word}.png`).join(" and ")}.`
  : "Drop a picture or video here.") + (look.hasMask ? " A grey NAME.mask.png sets the strength." : "");

function start(device, isSlow) {
  const module = (name) => device.createShaderModule({ code: $(`#${name}-wgsl`).textContent });
  const compute = (module, entryPoint) => device.createComputePipeline({ layout: "auto", compute: { module, entryPoint } });
  const effectModule = module("effect");
  const effects = look.passes.map(({ entry }) => compute(effectModule, entry));
  const scene = compute(module("scene"), "main");
  const normals = look.usesGuide && compute(module("scene"), "normals");
  const format = navigator.gpu.getPreferredCanvasFormat();
  const stages = { vertex: { module: module("show") }, fragment: { module: module("show"), targets: [{ format }] } };
  const show = device.createRenderPipeline({ layout: "auto", ...stages });
  const context = canvas.getContext("webgpu");
  context.configure({ device, format, alphaMode: "premultiplied" });
  const uniform = () => device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  const uniforms = new Map([...effects, scene, normals, show].map((pipeline) => [pipeline, uniform()]));
  const scaling = uniform();

  // What is shown is the scene, a video, or else a picture that is already in `colour`.
  let [colour, depth, guide, result, scratch, mask, isScene, video] = [];
  let [time, isPaused, isStale] = [0, false, true];

  function resize(width, height) {
    const limit = device.limits.maxTextureDimension2D;
    if (Math.max(width, height) > limit) throw new Error(`It is ${width}×${height}, and this device stops at ${limit}.`);
    const scratchBytes = look.scratchBytesPerPixel * 64 * Math.ceil(width / 64) * 64 * Math.ceil(height / 64);
    if (scratchBytes > Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize)) {
      throw new Error(`It is ${width}×${height}, which is too large for this look on this device.`);
    }
    scratch?.destroy();
    if (scratchBytes) scratch = device.createBuffer({ size: scratchBytes, usage: GPUBufferUsage.STORAGE });
    const { TEXTURE_BINDING, STORAGE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_DST | RENDER_ATTACHMENT;
    [colour, depth, result].forEach((texture) => texture?.destroy());
    [colour, depth, result] = ["rgba8unorm", "r32float", "rgba8unorm"].map((format) =>
      device.createTexture({ size: [width, height], format, usage }));
    guide?.destroy();
    if (look.usesGuide) guide = device.createTexture({ size: [width, height], format: "rgba8unorm", usage });
    [canvas.width, canvas.height, isStale] = [width, height, true];
    $("#size").value = height / (look.learnedHeight ?? height);
  }

  function setMask(source) {
    const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const size = [source.width, source.height];
    mask?.destroy();
    mask = device.createTexture({ size, format: "rgba8unorm", usage: TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT });
    device.queue.copyExternalImageToTexture({ source }, { texture: mask, premultipliedAlpha: true }, size);
    isStale = true;
  }

  function choose(next, width, height) {
    resize(width, height);
    video?.pause();
    if (video) URL.revokeObjectURL(video.src);
    ({ isScene, video } = next);
    pause(false);
  }

  function pause(wanted) {
    isPaused = wanted;
    $("#pause").textContent = isPaused ? "Play" : "Pause";
    $("#pause").disabled = !isScene && !video;
    if (isPaused) video?.pause();
    else video?.play().catch(() => {});
  }

  function upload(bitmap) {
    if (bitmap.width !== colour.width || bitmap.height !== colour.height) resize(bitmap.width, bitmap.height);
    device.queue.copyExternalImageToTexture({ source: bitmap }, { texture: colour }, [bitmap.width, bitmap.height]);
    bitmap.close();
    isStale = true;
  }

  // The textures are bound from 0, then the numbers, and then whichever of the further resources there are.
  function bind(pass, pipeline, textures, numbers, further = []) {
    device.queue.writeBuffer(uniforms.get(pipeline), 0, new Float32Array(numbers));
    const resources = [...textures.map((texture) => texture.createView()), { buffer: uniforms.get(pipeline) }];
    const entries = [...resources, ...further].map((resource, binding) => ({ binding, resource })).filter((it) => it.resource);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  }

  function draw(split) {
    const encoder = device.createCommandEncoder();
    const passes = encoder.beginComputePass();
    const [width, height] = [colour.width, colour.height].map((side) => Math.max(side, look.hasScale ? 64 : 1));
    const cover = ([across, down]) => passes.dispatchWorkgroups(Math.ceil(width / across), Math.ceil(height / down));
    device.queue.writeBuffer(scaling, 0, new Float32Array([$("#size").value]));
    const further = [scratch && { buffer: scratch }, look.hasScale && { buffer: scaling }, look.hasMask && mask.createView(), guide?.createView()];
    if (isScene) {
      bind(passes, scene, [colour, depth], [time, isSlow ? 1 : 4]);
      cover([8, 8]);
    }
    if (isScene && normals) {
      bind(passes, normals, [guide, depth], [time]);
      cover([8, 8]);
    }
    look.passes.forEach(({ tile }, index) => {
      bind(passes, effects[index], [colour, depth, result], [$("#strength").value, 2 ** $("#scale").value], further);
      cover(tile);
    });
    passes.end();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    bind(pass, show, [colour, result], [split * colour.width]);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  async function open(files) {
    const maskFile = look.hasMask && files.find((file) => /\.mask\.png$/i.test(file.name));
    if (maskFile) {
      const bitmap = createImageBitmap(maskFile, { colorSpaceConversion: "none" });
      setMask(await bitmap.catch(() => Promise.reject(new Error(`This browser can't read ${maskFile.name}.`))));
      files = files.filter((file) => file !== maskFile);
      if (!files.length) return;
    }
    const kind = ({ name }) => name.toLowerCase().match(/\.(depth|guide)\.png$/)?.[1];
    const stem = ({ name }) => name.toLowerCase().replace(/(\.depth|\.guide)?\.\w+$/, "");
    const file = files.find((file) => !kind(file));
    const beside = (word) => files.find((other) => kind(other) === word && stem(other) === stem(file));
    if (!file || !COMPANIONS.every(beside)) throw new Error(NEEDS);
    const unreadable = ({ name } = file) => new Error(`This browser can't read ${name}.`);
    if (file.type.startsWith("video/") && !COMPANIONS.length) {
      const next = Object.assign(document.createElement("video"), { muted: true, loop: true, playsInline: true });
      await new Promise((resolve, reject) => {
        Object.assign(next, { onloadeddata: resolve, onerror: () => reject(unreadable()), src: URL.createObjectURL(file) });
      });
      if (!next.videoWidth) throw unreadable();
      choose({ video: next }, next.videoWidth, next.videoHeight);
    } else {
      const options = { colorSpaceConversion: "none", premultiplyAlpha: "none" };
      const decode = (file) => createImageBitmap(file, options).catch(() => Promise.reject(unreadable(file)));
      const bitmap = await decode(file);
      const { width, height } = bitmap;
      const readBeside = async (word, read) => {
        const picture = await read(beside(word));
        if (picture.width === width && picture.height === height) return picture;
        throw new Error(`${beside(word).name} is not the size of ${file.name}.`);
      };
      const depths = look.usesDepth && (await readBeside("depth", readDepth));
      const source = look.usesGuide && (await readBeside("guide", decode));
      choose({}, width, height);
      upload(bitmap);
      if (depths) device.queue.writeTexture({ texture: depth }, depths.values, { bytesPerRow: 4 * width }, [width, height]);
      if (source) device.queue.copyExternalImageToTexture({ source }, { texture: guide }, [width, height]);
    }
    say(`${file.name}, ${canvas.width}×${canvas.height}`);
  }

  const take = (files) => files.length && open([...files]).catch((error) => say(error.message));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => (event.preventDefault(), take(event.dataTransfer.files));
  document.oninput = () => (isStale = true);
  $("#files").onchange = (event) => (take(event.target.files), (event.target.value = ""));
  $("#open").onclick = () => $("#files").click();
  $("#pause").onclick = () => pause(!isPaused);
  $("#scene").onclick = () => (choose({ isScene: true }, ...(isSlow ? [480, 270] : [1280, 720])), say(`Drag to compare. ${NEEDS}`));
  $("#save").onclick = () => {
    draw(0);
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "styled.png" }).click();
    isStale = true;
  };
  $("#scene").onclick();
  if (look.hasMask) setMask(new ImageData(new Uint8ClampedArray([255, 255, 255, 255]), 1));
  $("#sizing").hidden = !look.hasScale;
  $("figure").hidden = $("nav").hidden = false;
  $("#depth").hidden = !look.usesDepth;

  return async function run() {
    for (let last; ; ) {
      const now = await new Promise(requestAnimationFrame);
      const playing = !isPaused && video?.readyState > 1 && video;
      const frame = playing && (await createImageBitmap(playing).catch(() => {}));
      if (frame && playing === video) upload(frame);
      if (isScene && !isPaused) [time, isStale] = [time + (now - (last ?? now)) / 1000, true];
      last = now;
      if (!isStale) continue;
      isStale = false;
      $("#line").style.left = `${100 * $("#split").value}%`;
      draw($("#split").value);
      // Frames mustn't pile up on a slow device.
      await device.queue.onSubmittedWorkDone();
    }
  };
}

const adapter = await navigator.gpu?.requestAdapter();
if (adapter) {
  const { maxTextureDimension2D, maxStorageBufferBindingSize, maxBufferSize } = adapter.limits;
  const requiredLimits = { maxTextureDimension2D, maxStorageBufferBindingSize, maxBufferSize };
  const device = await adapter.requestDevice({ requiredLimits });
  device.onuncapturederror = (event) => say(`WebGPU failed: ${event.error.message}`);
  device.lost.then(({ message }) => say(`WebGPU stopped: ${message} Reload the page.`));
  start(device, adapter.info.isFallbackAdapter)().catch((error) => say(error.message));
} else {
  say("This page needs WebGPU, which this browser lacks or has turned off. Try a current Chrome, Edge, Firefox or Safari, and open the page from a file or over HTTPS.");
}
