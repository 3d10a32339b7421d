// Runs baked GLSL in WebGL 2, knowing only its manifest: node webgl.mjs JOBS.json
// A job has the folder, the size, the controls, any view, and the raw files of colour, depth and guide, and any mask and
// picture under the look. The result is FOLDER/result.raw.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { withPage } from "./chromium.mjs";

function host({ files, size, controls, view, depth, ...colours }) {
  const manifest = JSON.parse(files["manifest.json"]);
  const gl = document.createElement("canvas").getContext("webgl2");
  gl.getExtension("EXT_color_buffer_float");
  const formats = { rgba8: gl.RGBA8, rgba16f: gl.RGBA16F, rgba32f: gl.RGBA32F };
  const create = (format, size) => {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, ...size);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    return texture;
  };
  const textures = {};
  for (const name of ["colour", "guide", "mask", "under"].filter((name) => colours[name])) {
    textures[`cnn_${name}`] = create(gl.RGBA8, size);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ...size, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(colours[name]));
  }
  textures.cnn_depth = create(gl.R32F, size);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ...size, gl.RED, gl.FLOAT, new Float32Array(new Uint8Array(depth).buffer));
  for (const pass of manifest.passes) {
    const program = gl.createProgram();
    for (const [kind, name] of [[gl.VERTEX_SHADER, manifest.vertex.webgl2], [gl.FRAGMENT_SHADER, pass.files.webgl2]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, files[name]);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${name}: ${gl.getShaderInfoLog(shader)}`);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    const { add, divide } = pass.size ?? { add: 0, divide: 1 };
    const passSize = size.map((side) => Math.floor((side + add) / divide));
    gl.viewport(0, 0, ...passSize);
    const outputs = [pass.output, ...(pass.further_outputs ?? [])];
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    outputs.forEach((name, index) => {
      textures[name] ??= create(formats[pass.format], passSize);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0 + index, gl.TEXTURE_2D, textures[name], 0);
    });
    gl.drawBuffers(outputs.map((_, index) => gl.COLOR_ATTACHMENT0 + index));
    pass.inputs.forEach((name, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, textures[name]);
      gl.uniform1i(gl.getUniformLocation(program, name), unit);
    });
    gl.uniform4fv(gl.getUniformLocation(program, "cnn_controls"), controls);
    if (view) gl.uniform4fv(gl.getUniformLocation(program, "cnn_view"), view);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
  const result = new Uint8Array(4 * size[0] * size[1]);
  gl.readPixels(0, 0, ...size, gl.RGBA, gl.UNSIGNED_BYTE, result);
  if (gl.getError()) throw new Error("WebGL reported an error");
  return [...result];
}

await withPage(async (page) => {
  for (const job of JSON.parse(readFileSync(process.argv[2]))) {
    const files = Object.fromEntries(readdirSync(job.folder).map((name) => [name, readFileSync(`${job.folder}/${name}`, "utf8")]));
    const [colour, depth, guide, mask, under] = [job.colour, job.depth, job.guide, job.mask, job.under].map((name) => name && [...readFileSync(name)]);
    writeFileSync(`${job.folder}/result.raw`, new Uint8Array(await page.evaluate(host, { ...job, files, colour, depth, guide, mask, under })));
  }
});
