// For pass.js: what a look reads, made from what WebGLRenderer has drawn.
import * as THREE from "three";
import { FullScreenQuad, Pass } from "three/addons/postprocessing/Pass.js";
import { nearOf } from "./controls.js";

export function createTarget(type, options = {}) {
  const filters = { minFilter: THREE.NearestFilter, magFilter: THREE.NearestFilter };
  return new THREE.WebGLRenderTarget(1, 1, { type, depthBuffer: false, ...filters, ...options });
}

// A fragment shader over the whole of a target.
export class Draw extends FullScreenQuad {
  constructor(code) {
    super(
      new THREE.RawShaderMaterial({
        glslVersion: THREE.GLSL3,
        vertexShader: "in vec3 position; out vec2 uv; void main() { uv = position.xy / 2.0 + 0.5; gl_Position = vec4(position, 1.0); }",
        fragmentShader: `precision highp float; precision highp int; precision highp sampler2D;\n${code}`,
        blending: THREE.NoBlending,
        depthTest: false,
        depthWrite: false,
      }),
    );
  }

  into(renderer, target, values) {
    for (const [name, value] of Object.entries(values)) (this.material.uniforms[name] ??= {}).value = value;
    renderer.setRenderTarget(target);
    this.render(renderer);
  }

  dispose() {
    this.material.dispose();
  }
}

// A texture at the frame's size in 8 bits, as looks are learned from.
export class Copy {
  target = createTarget(THREE.UnsignedByteType);
  draw = new Draw("uniform sampler2D source; in vec2 uv; out vec4 result; void main() { result = texture(source, uv); }");

  of(renderer, source, { width, height }) {
    this.target.setSize(width, height);
    this.draw.into(renderer, this.target, { source });
    return this.target.texture;
  }

  dispose() {
    this.target.dispose();
    this.draw.dispose();
  }
}

const NEAR_OVER_Z = `
uniform sampler2D depth;
uniform float near, far, unit;
uniform bool isReversed, isLogarithmic, isOrthographic;
out vec4 result;

void main() {
  float stored = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).x;
  float nearness = isReversed ? stored : 1.0 - stored;
  float nearOverZ = mix(near / far, 1.0, nearness);
  if (isLogarithmic) nearOverZ = near / (pow(far + 1.0, stored) - 1.0);
  if (isOrthographic) nearOverZ = unit / max(mix(far, near, nearness), unit);
  result = vec4(nearness > 0.0 ? nearOverZ : 0.0);
}`;

// Keeps the scene's depth as near/z. It follows the RenderPass, since later passes clear the composer's buffers.
export class DepthPass extends Pass {
  needsSwap = false;
  target = createTarget(THREE.FloatType, { format: THREE.RedFormat });
  draw = new Draw(NEAR_OVER_Z);

  constructor(composer, renderPass, look) {
    super();
    Object.assign(this, { composer, renderPass, look });
    this.attach();
    composer.insertPass(this, composer.passes.indexOf(renderPass) + 1);
  }

  // It must never be the last that is enabled, or the RenderPass would not draw to the screen.
  get enabled() {
    return this.look.enabled && this.composer.passes.includes(this.look);
  }

  set enabled(_) {}

  attach() {
    for (const buffer of [this.composer.renderTarget1, this.composer.renderTarget2].filter((it) => !it.depthTexture)) {
      buffer.dispose();
      buffer.depthTexture = new THREE.DepthTexture(buffer.width, buffer.height, THREE.FloatType);
      if (buffer.stencilBuffer) Object.assign(buffer.depthTexture, { format: THREE.DepthStencilFormat, type: THREE.UnsignedInt248Type });
    }
  }

  render(renderer, _, readBuffer) {
    const { camera } = this.renderPass;
    this.target.setSize(readBuffer.width, readBuffer.height);
    this.draw.into(renderer, this.target, {
      depth: readBuffer.depthTexture,
      near: camera.near,
      far: camera.far,
      unit: nearOf(camera),
      isReversed: Boolean(renderer.capabilities.reversedDepthBuffer),
      isLogarithmic: renderer.capabilities.logarithmicDepthBuffer,
      isOrthographic: Boolean(camera.isOrthographicCamera),
    });
  }

  dispose() {
    this.composer.removePass(this);
    this.target.dispose();
    this.draw.dispose();
  }
}

// The scene drawn again, as normals in the camera's space on black.
export class Normals {
  target = createTarget(THREE.UnsignedByteType, { depthBuffer: true });
  material = new THREE.MeshNormalMaterial();

  of(renderer, { scene, camera }, { width, height }) {
    const { background, overrideMaterial } = scene;
    const { autoUpdate } = renderer.shadowMap;
    Object.assign(scene, { background: new THREE.Color(0), overrideMaterial: this.material });
    renderer.shadowMap.autoUpdate = false;
    this.target.setSize(width, height);
    renderer.setRenderTarget(this.target);
    renderer.render(scene, camera);
    renderer.shadowMap.autoUpdate = autoUpdate;
    Object.assign(scene, { background, overrideMaterial });
    return this.target.texture;
  }

  dispose() {
    this.target.dispose();
    this.material.dispose();
  }
}
