// Takes the shots that tests/hosts/engines/mod.rs describes, in the current folder, with three-page.js.
import { readFileSync, writeFileSync } from "node:fs";
import { withPage } from "./chromium.mjs";

const here = new URL(".", import.meta.url).pathname;
const imports = {
  three: "/three/build/three.module.js",
  "three/webgpu": "/three/build/three.webgpu.js",
  "three/tsl": "/three/build/three.tsl.js",
  "three/addons/": "/three/examples/jsm/",
};

await withPage(async (page) => {
  // No request leaves the browser.
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/") return route.fulfill({ contentType: "text/html", body: `<script type="importmap">${JSON.stringify({ imports })}</script>` });
    const folder = pathname.startsWith("/three/") ? `${here}node_modules` : pathname === "/three-page.js" ? here : ".";
    return route.fulfill({ path: folder + pathname });
  });
  page.on("console", (message) => {
    const isComplaint = ["error", "warning"].includes(message.type()) && !message.text().includes("GPU stall");
    if (isComplaint) (console.error(message.text()), (process.exitCode = 1));
  });
  await page.goto("http://localhost/");
  const mask = [...readFileSync("mask")];
  for (const [index, shot] of JSON.parse(readFileSync("shots.json")).entries()) {
    const parts = await page.evaluate(async (job) => (await import("/three-page.js")).take(...job), [shot, mask]);
    for (const [part, bytes] of Object.entries(parts)) writeFileSync(`${index}.${part}`, new Uint8Array(bytes));
  }
});
