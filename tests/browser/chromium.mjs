// A headless Chromium on its software adapter. The variable CHROMIUM names another than the one on the path.
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const FLAGS = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-webgpu-adapter=swiftshader --use-angle=swiftshader --disable-gpu-watchdog";

export async function withPage(work) {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: FLAGS.split(" ") });
  try {
    // An odd width centres the tests' odd pictures on whole pixels.
    const page = await browser.newPage({ offline: true, viewport: { width: 1001, height: 700 } });
    page.setDefaultTimeout(180_000);
    page.on("pageerror", (error) => (console.error(error), (process.exitCode = 1)));
    await work(page);
  } finally {
    await browser.close();
  }
}
