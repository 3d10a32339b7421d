import type { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { Pass } from "three/addons/postprocessing/Pass.js";
import type { Controls } from "./controls.js";

/** A Scumble look, as a pass of `EffectComposer`. */
export class ScumblePass extends Pass {
  /** The composer must have its `RenderPass` already. Add this pass to it yourself. */
  constructor(composer: EffectComposer, controls?: Partial<Controls>);
  readonly controls: Controls;
}
