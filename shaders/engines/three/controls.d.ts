import type { Texture } from "three";

/** What can be changed about a look from frame to frame. */
export class Controls {
  /** 0 leaves the frame as it is, and 1 is the look as learned. */
  strength: number;
  /** How many of the frame's pixels a learned one covers, from 1 to 8. "auto" keeps the look the same at any resolution. */
  scale: number | "auto";
  /** From a scale of 2 on, this is faster, and lines are softer. */
  atLearnedSize: boolean;
  /** Its red multiplies the strength. It is stretched over the frame. */
  mask: Texture | null;
  /** Multiplies the camera's near plane over each pixel's distance. More makes everything seem nearer. */
  depthScale: number;
  /** What a guided look reads in place of the scene's normals. It is stretched over the frame. */
  guide: Texture | null;
  /** Chooses where a painted look puts its marks: a whole number from 0 up. */
  marksSeed: number;
  /** Moves marks and patterns by so many pixels, right and down. */
  marksOffset: { x: number; y: number };
}
