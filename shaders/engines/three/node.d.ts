import { Node, type PassNode } from "three/webgpu";
import type { Controls } from "./controls.js";

export interface ScumbleOptions extends Partial<Controls> {
  /** What to style, such as the scene with bloom added. By default it is the scene's pass itself. */
  colour?: Node;
}

/** A Scumble look, as a node of `RenderPipeline`. Its colour is tone-mapped and encoded. */
export type ScumbleNode = Node<"vec4"> & { readonly controls: Controls };

export function scumble(scenePass: PassNode, options?: ScumbleOptions): ScumbleNode;
