// What can be changed about a look from frame to frame. controls.d.ts describes each.
export class Controls {
  strength = 1;
  scale = 1;
  atLearnedSize = false;
  mask = null;
  depthScale = 1;
  guide = null;
  marksSeed = 0;
  marksOffset = { x: 0, y: 0 };

  // The two uniforms of a look's shaders.
  numbers(look, height, isUpsideDown) {
    const scale = this.scale === "auto" ? height / (look.learnedHeight ?? height) : this.scale;
    return {
      controls: [this.strength, this.depthScale, Number(isUpsideDown), this.marksSeed % 2 ** 24],
      view: [Math.min(Math.max(scale, 1), 8), Number(this.atLearnedSize), this.marksOffset.x, this.marksOffset.y],
    };
  }
}

// Looks read near/z. An orthographic camera's near plane may be at 0 or behind it.
export const nearOf = (camera) => (camera.near > 0 ? camera.near : 0.1);
