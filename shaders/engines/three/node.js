// A Scumble look, as a node of WebGPURenderer's RenderPipeline.
import * as THREE from "three/webgpu";
import { context, float, max, mrt, normalView, output, passTexture, renderOutput, select, texture, uniform, uv, vec4 } from "three/tsl";
import { Controls, nearOf } from "./controls.js";
import { Kernel } from "./kernel.js";
import look from "./kernels.js";

const NORMALS = "scumbleNormals";

// A node, drawn into a texture for the kernel.
class Layer {
  quad = new THREE.QuadMesh(new THREE.NodeMaterial());

  constructor(options = {}) {
    this.target = new THREE.RenderTarget(1, 1, { depthBuffer: false, ...options });
    this.quad.material.blending = THREE.NoBlending;
  }

  show(node) {
    this.quad.material.fragmentNode = node;
    this.quad.material.needsUpdate = true;
  }

  // Shows a texture of the user's, or else this node.
  showTexture(picture, otherwise) {
    if (picture === this.picture) return;
    this.picture = picture;
    // A quad counts rows from the top, and a picture is uploaded with its bottom row first.
    this.show(picture ? texture(picture, picture.isRenderTargetTexture ? uv() : uv().flipY()) : otherwise);
  }

  draw(renderer, { x, y }) {
    this.target.setSize(x, y);
    renderer.setRenderTarget(this.target);
    this.quad.render(renderer);
    return renderer.backend.get(this.target.texture).texture;
  }

  dispose() {
    this.target.dispose();
    this.quad.material.dispose();
  }
}

// The nodes from this one down that tone-map and encode.
function outputTransforms(root) {
  const found = new Set();
  root.traverse((node) => node.isRenderOutputNode && found.add(node));
  return found;
}

class ScumbleNode extends THREE.Node {
  // What the look read in the last frame.
  layers = {
    colour: new Layer(),
    depth: new Layer({ type: THREE.FloatType, format: THREE.RedFormat }),
    mask: new Layer({ format: THREE.RedFormat }),
    guide: new Layer(),
  };
  #near = uniform(0.1);
  #normals;
  #result = passTexture(this, new THREE.StorageTexture());
  #kernel;
  #drawnFrame;
  // That of an output transform of the user's, which this node has taken over.
  #transform = {};

  constructor(scenePass, { colour = scenePass, ...controls } = {}) {
    super("vec4");
    if (!scenePass?.isPassNode) throw new Error("scumble() needs the scene's pass: scumble(pass(scene, camera))");
    this.scenePass = scenePass;
    this.colourNode = colour;
    this.controls = Object.assign(new Controls(), controls);
    this.updateBeforeType = THREE.NodeUpdateType.RENDER;
    if (look.usesGuide) {
      const withNormals = mrt({ [NORMALS]: vec4(normalView, 1) });
      scenePass.setMRT((scenePass.getMRT() ?? mrt({ output })).merge(withNormals));
      scenePass.getTexture(NORMALS);
    }
  }

  setup(builder) {
    const { renderer } = builder;
    if (!renderer.backend.isWebGPUBackend) {
      console.warn("This browser has no WebGPU, so the Scumble look is left out. ScumblePass runs on WebGLRenderer.");
      this.updateBeforeType = THREE.NodeUpdateType.NONE;
      return this.colourNode;
    }
    this.#kernel ??= new Kernel(renderer.backend.device);
    this.#drawnFrame = undefined;
    this.#takeOverOutput(builder.context);

    const { toneMapping, outputColorSpace } = this.#transform;
    const finished = renderOutput(this.colourNode, toneMapping, outputColorSpace);
    // An output transform takes from there what it isn't given.
    this.layers.colour.quad.material.contextNode = context({ outputColorSpace: THREE.SRGBColorSpace, ...builder.getSharedContext() });
    this.layers.colour.show(outputTransforms(this.colourNode).size > 0 ? this.colourNode : finished);

    if (look.usesDepth || look.usesGuide) {
      const isSky = this.scenePass.getTextureNode("depth").r.equal(renderer.reversedDepthBuffer ? 0 : 1);
      const nearOverZ = this.#near.div(max(this.scenePass.getViewZNode().negate(), this.#near));
      this.layers.depth.show(vec4(select(isSky, float(0), nearOverZ)));
      const normal = look.usesGuide && this.scenePass.getTextureNode(NORMALS).xyz.normalize();
      this.#normals = normal && select(isSky, vec4(0, 0, 0, 1), vec4(normal.mul(0.5).add(0.5), 1));
    }
    return this.#result;
  }

  // A look is learned from finished pictures, so tone mapping and encoding must come before it, and not again after.
  #takeOverOutput({ renderPipeline: pipeline, onAfterPipelineCallbacks }) {
    if (!pipeline) return;
    const before = outputTransforms(this.colourNode);
    const after = [...outputTransforms(pipeline.outputNode)].filter((node) => !before.has(node) && node.outputColorSpace !== THREE.NoColorSpace);
    if (!pipeline.outputColorTransform && after.length === 0) return;
    for (const node of after) {
      this.#transform = { toneMapping: node.getToneMapping(), outputColorSpace: node.outputColorSpace };
      node.setToneMapping(THREE.NoToneMapping).outputColorSpace = THREE.NoColorSpace;
    }
    pipeline.outputColorTransform = false;
    pipeline.needsUpdate = true;
    onAfterPipelineCallbacks?.push(() => pipeline.render());
  }

  updateBefore({ renderer, frameId }) {
    if (frameId === this.#drawnFrame) return;
    this.#drawnFrame = frameId;
    const { layers, controls } = this;
    const size = renderer.getDrawingBufferSize(new THREE.Vector2());
    const numbers = controls.numbers(look, size.y, false);
    const state = THREE.RendererUtils.resetRendererState(renderer);
    this.#near.value = nearOf(this.scenePass.camera);

    const textures = { colour: layers.colour.draw(renderer, size), result: this.#resultTexture(renderer, size) };
    if (look.usesDepth) textures.depth = layers.depth.draw(renderer, size);
    if (look.usesGuide) {
      layers.guide.showTexture(controls.guide, this.#normals);
      textures.guide = layers.guide.draw(renderer, size);
    }
    if (controls.mask || Kernel.needsView(numbers)) {
      layers.mask.showTexture(controls.mask, vec4(1));
      textures.mask = layers.mask.draw(renderer, controls.mask ? size : { x: 1, y: 1 });
    }
    THREE.RendererUtils.restoreRendererState(renderer, state);
    this.#kernel.run(textures, numbers);
  }

  #resultTexture(renderer, { x, y }) {
    const { width, height } = this.#result.value.image;
    if (width !== x || height !== y) {
      this.#result.value.dispose();
      this.#result.value = new THREE.StorageTexture(x, y);
      this.#result.value.generateMipmaps = false;
    }
    renderer.initTexture(this.#result.value);
    return renderer.backend.get(this.#result.value).texture;
  }

  dispose() {
    for (const part of [...Object.values(this.layers), this.#result.value, this.#kernel]) part?.dispose();
    super.dispose();
  }
}

export const scumble = (scenePass, options) => new ScumbleNode(scenePass, options);
