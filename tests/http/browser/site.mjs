// The real server with an overlay, one headless Chromium, and a page that
// records whatever goes wrong in it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** Loads a package of server/http/package.json. */
export const requireTool = createRequire(new URL("../../../server/http/", import.meta.url));
const { chromium } = requireTool("playwright-core");

export const DESKTOP = { width: 1200, height: 800 };
export const PHONE = { width: 375, height: 667 };

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
];

export async function startServer(overlay = {}) {
  const folder = mkdtempSync(join(tmpdir(), "fitmatrix-pages-"));
  writeFileSync(join(folder, "overlay.json"), JSON.stringify({ formatVersion: 1, ...overlay }));
  const flags = ["serve", "--listen=127.0.0.1:0", "--http_listen=127.0.0.1:0", `--catalog=${folder}`];
  const server = spawn(process.env.FITMATRIX, flags, { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => server.kill());
  const log = [];
  const address = await new Promise((resolve, reject) => {
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"listening"')) resolve(JSON.parse(line).http);
    });
    server.on("close", () => reject(new Error(log.join("\n"))));
  }).finally(() => rmSync(folder, { recursive: true }));
  return { server, origin: `http://${address}` };
}

export async function openSite(overlay) {
  const { server, origin } = await startServer(overlay);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: FLAGS,
    chromiumSandbox: process.getuid() !== 0,
  });
  const context = await browser.newContext({ baseURL: origin, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(60_000); // Enough for a sanitizer on a busy machine.
  const page = await context.newPage();

  // A violation of the Content-Security-Policy is a console error.
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || problems.push(request.url()));

  /** Waits until the page shows the answer for its address. */
  const settled = () => page.locator('body[aria-busy="false"]').waitFor();

  return {
    origin,
    page,
    takeProblems: () => problems.splice(0),
    /** The browser logs each failed request, and nothing else may have been logged. */
    takeFailedRequests: () =>
      problems.splice(0).forEach((problem) => assert.match(problem, /^Failed to load resource/)),
    settled,
    async visit(address, viewport = DESKTOP) {
      await page.setViewportSize(viewport);
      await page.goto(address);
      await settled();
    },
    text: (selector) => page.locator(selector).first().textContent(),
    count: (selector) => page.locator(selector).count(),
    query: () => Object.fromEntries(new URL(page.url()).searchParams),
    api: async (path) => (await context.request.get(`/v1/${path}`)).json(),
    /** Neither the page nor a table in it may scroll sideways. */
    async assertNoOverflow() {
      const wide = await page.$$eval("html, .table", (all) =>
        all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel ?? "page"),
      );
      assert.deepEqual(wide, []);
    },
    /** Returns the server's exit code. */
    async close() {
      await browser.close();
      server.kill();
      return server.exitCode ?? (await once(server, "exit"))[0];
    },
  };
}
