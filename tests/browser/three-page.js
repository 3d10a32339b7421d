// One shot of a look in three.js, set up as its users do. It gives the bytes of each part.
import * as GL from "three";
import * as GPU from "three/webgpu";
import { pass, renderOutput } from "three/tsl";
import { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { RenderPass } from "three/addons/postprocessing/RenderPass.js";
import { ShaderPass } from "three/addons/postprocessing/ShaderPass.js";
import { CopyShader } from "three/addons/shaders/CopyShader.js";

function createScene(has, [width, height]) {
  const scene = new GL.Scene();
  scene.background = new GL.Color(0x99b3e6);
  const things = [
    [new GL.PlaneGeometry(20, 20).rotateX(-Math.PI / 2), 0x66994d, [0, 0, 0]],
    [new GL.BoxGeometry(), 0xcc664d, [0, 1, 0]],
    [new GL.SphereGeometry(0.6), 0x4d66cc, has("orthographic") ? [1.4, 0.2, 0] : [-1.4, 0.6, 0.5]],
  ];
  for (const [geometry, color, place] of things) {
    scene.add(new GL.Mesh(geometry.translate(...place), new GL.MeshLambertMaterial({ color })));
  }
  const sun = new GL.DirectionalLight(0xffffff, 4);
  sun.position.set(2, 4, 3);
  scene.add(sun);
  const aspect = width / height;
  const camera = has("orthographic") ? new GL.OrthographicCamera(-aspect, aspect, 1, -1, 0.1, 100) : new GL.PerspectiveCamera(60, aspect, 0.1, 100);
  camera.position.set(0, 1, 4);
  return { scene, camera };
}

const bytesOf = (array) => [...new Uint8Array(array.buffer, array.byteOffset, array.byteLength)];

// Rows of four bytes a pixel, in the other order.
const upsideDown = (bytes, [width, height]) => Array.from({ length: height }, (_, y) => bytes.slice(4 * width * y, 4 * width * (y + 1))).reverse().flat();

async function withWebGl(shot, has, options, { scene, camera }) {
  const { ScumblePass } = await import(`/${shot.look}/pass.js`);
  const renderer = new GL.WebGLRenderer(options);
  const composer = new EffectComposer(renderer, has("msaa") ? new GL.WebGLRenderTarget(8, 8, { samples: 4, type: GL.HalfFloatType }) : undefined);
  const output = new OutputPass();
  composer.addPass(new RenderPass(scene, camera));
  if (has("further_passes")) composer.addPass(new ShaderPass(CopyShader));
  composer.addPass(output);
  if (has("further_passes")) composer.addPass(new ShaderPass(CopyShader));

  let look;
  const read = (texture, format, Type) => {
    const gl = renderer.getContext();
    const array = new Type(4 * shot.size[0] * shot.size[1]);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, renderer.properties.get(texture).__webglTexture, 0);
    gl.readPixels(0, 0, ...shot.size, gl.RGBA, gl[format], array);
    return upsideDown(bytesOf(Type === Float32Array ? array.filter((_, index) => index % 4 === 0) : array), shot.size);
  };
  return {
    renderer,
    resize: (size) => (renderer.setSize(...size), composer.setSize(...size)),
    render: () => composer.render(),
    addLook() {
      look = new ScumblePass(composer);
      composer.insertPass(look, composer.passes.indexOf(output) + Number(has("after_output")));
      if (has("no_output")) composer.removePass(output);
      return look;
    },
    inputs: () => ({
      depth: look.textures.cnn_depth ? read(look.textures.cnn_depth, "FLOAT", Float32Array) : [],
      guide: look.textures.cnn_guide ? read(look.textures.cnn_guide, "UNSIGNED_BYTE", Uint8Array) : [],
    }),
  };
}

async function withWebGpu(shot, has, options, { scene, camera }) {
  const { scumble } = await import(`/${shot.look}/node.js`);
  const renderer = await new GPU.WebGPURenderer({ ...options, alpha: false, antialias: has("msaa") }).init();
  const pipeline = new GPU.RenderPipeline(renderer, pass(scene, camera));

  let look;
  const read = async ({ target }) => {
    if (target.width === 1) return [];
    return bytesOf(await renderer.readRenderTargetPixelsAsync(target, 0, 0, ...shot.size));
  };
  return {
    renderer,
    resize: (size) => renderer.setSize(...size),
    render: () => pipeline.render(),
    addLook() {
      const scenePass = pass(scene, camera);
      look = scumble(scenePass, has("after_output") ? { colour: renderOutput(scenePass) } : {});
      pipeline.outputColorTransform = !has("after_output") && !has("own_output");
      pipeline.outputNode = has("own_output") ? renderOutput(look) : look;
      pipeline.needsUpdate = true;
      return look;
    },
    inputs: async () => ({ depth: await read(look.layers.depth), guide: await read(look.layers.guide) }),
  };
}

export async function take(shot, mask) {
  const has = (word) => shot.setting.includes(word);
  const options = { logarithmicDepthBuffer: has("logarithmic"), reversedDepthBuffer: has("reversed") };
  const game = await (has("webgl") ? withWebGl : withWebGpu)(shot, has, options, createScene(has, shot.size));
  game.renderer.toneMapping = GL.ACESFilmicToneMapping;
  const screenshot = async () => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    game.render();
    const context = new OffscreenCanvas(...shot.size).getContext("2d");
    context.drawImage(game.renderer.domElement, 0, 0);
    return [...context.getImageData(0, 0, ...shot.size).data];
  };
  game.resize(shot.size);
  const plain = await screenshot();

  const look = game.addLook();
  const { strength, scale, depthScale, marksSeed, marksOffset: [x, y] } = shot;
  Object.assign(look.controls, { strength, scale, depthScale, marksSeed, marksOffset: { x, y } });
  if (shot.hasMask) {
    const canvas = new OffscreenCanvas(16, 8);
    canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(mask), 16), 0, 0);
    look.controls.mask = Object.assign(new GL.CanvasTexture(canvas), { magFilter: GL.NearestFilter, minFilter: GL.NearestFilter });
  }
  // The very first frame must be right, and so must one after resizing.
  const after = await screenshot();
  look.controls.strength = 0;
  game.resize([40, 30]);
  await screenshot();
  game.resize(shot.size);
  const before = await screenshot();
  const parts = { plain, before, after, ...(await game.inputs()) };
  look.dispose();
  game.renderer.dispose();
  return parts;
}
