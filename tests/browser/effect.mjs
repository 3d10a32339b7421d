// Runs the wasm build of tests/web/effect on built-in looks: node effect.mjs FOLDER LOOK...
// The folder holds what wasm-bindgen wrote.
import { withPage } from "./chromium.mjs";

const [folder, ...looks] = process.argv.slice(2);

async function check(look) {
  const effect = await import("/effect.js");
  await effect.default({ module_or_path: "/effect_bg.wasm" });
  await effect.check(look);
}

await withPage(async (page) => {
  // WebGPU needs a secure origin, which localhost is. Every request is answered here, with no server.
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(pathname.startsWith("/effect") ? { path: folder + pathname } : { contentType: "text/html", body: "" });
  });
  page.on("console", (message) => console.log(message.text()));
  await page.goto("http://localhost/");
  for (const look of looks) {
    // After a panic the check's promise never settles. This wait also sets the time limit.
    const crash = page.waitForEvent("pageerror").then((error) => Promise.reject(error));
    await Promise.race([page.evaluate(check, look), crash]);
  }
});
