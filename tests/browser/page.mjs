// Uses a baked page as a person would: node page.mjs STEP...
// A step is open=FILE, drop=FILE,..., set=ID,VALUE, save=PNG, shot=PNG, moving or no-webgpu. After opening or
// dropping, the page's message is printed.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { withPage } from "./chromium.mjs";

await withPage(async (page) => {
  const announce = async (action) => {
    await action();
    await page.waitForFunction(() => !/^$|JavaScript/.test(document.querySelector("#message").textContent));
    console.log(await page.textContent("#message"));
  };
  const drop = (files) => {
    document.querySelector("#message").textContent = "";
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) {
      const type = name.endsWith(".webm") ? "video/webm" : "";
      dataTransfer.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name, { type }));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  };
  const steps = {
    "no-webgpu": () => page.addInitScript(() => delete Navigator.prototype.gpu),
    open: (file) => announce(() => page.goto(pathToFileURL(file).href)),
    drop: (...names) => announce(() => page.evaluate(drop, names.map((name) => [name, readFileSync(name, "base64")]))),
    set: async (id, value) => {
      await page.fill(`#${id}`, value);
      await page.waitForFunction(() => document.querySelector("#line").style.left === `${100 * document.querySelector("#split").value}%`);
    },
    save: async (path) => (await Promise.all([page.waitForEvent("download"), page.click("#save")]))[0].saveAs(path),
    shot: (path) => page.locator("canvas").screenshot({ path }),
    moving: async () => {
      const [first, end] = [await steps.shot(), Date.now() + 120_000];
      while (first.equals(await steps.shot())) if (Date.now() > end) throw new Error("the picture stands still");
    },
  };
  for (const [step, rest] of process.argv.slice(2).map((word) => word.split("="))) {
    await steps[step](...(rest?.split(",") ?? []));
  }
});
