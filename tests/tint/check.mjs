// Compiles WGSL files with Tint, the compiler inside Chrome, and fails if it has anything to say.
import { readFileSync } from "node:fs";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ["shader-f16"] });
let failed = false;
for (const path of process.argv.slice(2)) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code: readFileSync(path, "utf8") }).getCompilationInfo();
  await device.popErrorScope();
  for (const { lineNum, linePos, message } of messages) {
    console.log(`${path}:${lineNum}:${linePos}: ${message}`);
    failed = true;
  }
}
process.exit(failed ? 1 : 0);
