// A Scumble look, as a pass of EffectComposer.
import * as THREE from "three";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { Pass } from "three/addons/postprocessing/Pass.js";
import { Copy, DepthPass, Draw, Normals, createTarget } from "./buffers.js";
import { Controls } from "./controls.js";
import look from "./draws.js";

const TYPES = { rgba16f: THREE.HalfFloatType, rgba32f: THREE.FloatType };

const encodesColour = (pass) => pass.enabled && (pass.isOutputPass || pass.material?.name === "GammaCorrectionShader");

export class ScumblePass extends Pass {
  // The textures of the last frame, by their names in the shaders.
  textures = {};
  #composer;
  #renderPass;
  #depth;
  #colour = new Copy();
  #guide = new Copy();
  #normals = new Normals();
  #output = new OutputPass();
  #draws = look.draws.map((draw) => new Draw(draw.code));
  // By the names of their textures.
  #targets = new Map();
  #white = new THREE.DataTexture(new Uint8Array([255, 255, 255, 255]));

  constructor(composer, controls = {}) {
    super();
    if (!composer?.passes) throw new Error("ScumblePass needs its EffectComposer: new ScumblePass(composer)");
    this.controls = Object.assign(new Controls(), controls);
    this.#composer = composer;
    this.#renderPass = composer.passes.find((pass) => pass.scene && pass.camera);
    if ((look.usesDepth || look.usesGuide) && !this.#renderPass) {
      throw new Error("This look reads the scene's depth or normals. Add the RenderPass before making the ScumblePass.");
    }
    if (look.usesDepth) this.#depth = new DepthPass(composer, this.#renderPass, this);
    this.#white.needsUpdate = true;
  }

  render(renderer, writeBuffer, readBuffer, ...rest) {
    const { passes } = this.#composer;
    const own = passes.indexOf(this);
    const output = passes.findIndex(encodesColour);
    if (output > own) {
      // A look is learned from finished pictures. The pass that moves up into this one's place runs now.
      passes.splice(output, 0, ...passes.splice(own, 1));
      const next = passes[own];
      next.renderToScreen = false;
      if (next.enabled) next.render(renderer, writeBuffer, readBuffer, ...rest);
      this.needsSwap = next.enabled && next.needsSwap;
      return;
    }
    this.needsSwap = true;
    this.#gather(renderer, readBuffer, output >= 0);
    this.#run(renderer, readBuffer, this.renderToScreen ? null : writeBuffer);
  }

  #gather(renderer, buffer, isEncoded) {
    const { textures, controls } = this;
    if (isEncoded) {
      this.#colour.of(renderer, buffer.texture, buffer);
    } else {
      this.#colour.target.setSize(buffer.width, buffer.height);
      this.#output.render(renderer, this.#colour.target, buffer);
    }
    textures.cnn_colour = this.#colour.target.texture;
    textures.cnn_depth = this.#depth?.target.texture;
    textures.cnn_mask = controls.mask ?? this.#white;
    if (look.usesGuide && controls.guide) {
      textures.cnn_guide = this.#guide.of(renderer, controls.guide, buffer);
    } else if (look.usesGuide) {
      textures.cnn_guide = this.#normals.of(renderer, this.#renderPass, buffer);
    }
  }

  #run(renderer, buffer, result) {
    // With a pixel ratio such as 1.5, the composer's sizes aren't whole.
    const size = [buffer.width, buffer.height].map(Math.floor);
    const { controls, view } = this.controls.numbers(look, size[1], true);
    look.draws.forEach(({ inputs, outputs, format, add, divide }, index) => {
      const values = Object.fromEntries(inputs.map((name) => [name, this.textures[name]]));
      let target = result;
      if (outputs.length > 0) {
        const key = outputs.join();
        if (!this.#targets.has(key)) this.#targets.set(key, createTarget(TYPES[format], { count: outputs.length }));
        target = this.#targets.get(key);
        target.setSize(...size.map((side) => Math.floor((side + add) / divide)));
        outputs.forEach((name, place) => (this.textures[name] = target.textures[place]));
      }
      this.#draws[index].into(renderer, target, { ...values, cnn_controls: controls, cnn_view: view });
    });
  }

  dispose() {
    const parts = [this.#depth, this.#colour, this.#guide, this.#normals, this.#output, this.#white];
    for (const part of [...parts, ...this.#draws, ...this.#targets.values()]) part?.dispose();
  }
}
