// Browsers cut a 16-bit picture to 8 bits, which puts false edges into depth. So this reads the grey, 16-bit PNG that
// `scumble render` writes.
async function readDepth(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const view = new DataView(bytes.buffer);
  if (bytes[1] !== 80 || bytes[24] !== 16 || bytes[25] !== 0 || bytes[28] !== 0) {
    throw new Error(`${file.name} is not a 16-bit grey PNG without interlacing. Save it as one.`);
  }
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  const pieces = [];
  for (let at = 8; at + 12 <= bytes.length; at += 12 + view.getUint32(at)) {
    const kind = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    if (kind === "IDAT") pieces.push(bytes.subarray(at + 8, at + 8 + view.getUint32(at)));
  }
  const inflated = new Blob(pieces).stream().pipeThrough(new DecompressionStream("deflate"));
  const rows = new Uint8Array(await new Response(inflated).arrayBuffer().catch(() => {
    throw new Error(`${file.name} is cut short or damaged. Save it again.`);
  }));
  const [stride, values] = [2 * width + 1, new Float32Array(width * height)];
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * stride + 1; x < 2 * width; x++, at++) {
      const left = x > 1 ? rows[at - 2] : 0;
      const up = y > 0 ? rows[at - stride] : 0;
      const corner = x > 1 && y > 0 ? rows[at - stride - 2] : 0;
      const gap = (guess) => Math.abs(left + up - corner - guess);
      const paeth = gap(left) <= gap(up) && gap(left) <= gap(corner) ? left : gap(up) <= gap(corner) ? up : corner;
      rows[at] += [0, left, up, (left + up) >> 1, paeth][rows[y * stride]];
      if (x % 2) values[y * width + (x >> 1)] = (256 * rows[at - 1] + rows[at]) / 65535;
    }
  }
  return { width, height, values };
}
