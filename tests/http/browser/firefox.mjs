// A headless Firefox, driven over WebDriver BiDi. Playwright needs a patched
// build, and this needs only the one that Debian has.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { requireTool } from "./site.mjs";

const WebSocket = requireTool("ws");

/** Enough for a sanitizer on a busy machine. */
const PATIENCE_MS = 60_000;

/** Firefox is to reach nothing but the test's server. */
const PREFERENCES = {
  // No name resolves, whatever the rest of this list has missed.
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.safebrowsing.update.enabled": false,
  "browser.search.update": false,
  "browser.startup.page": 0,
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
  // Processes that would only be started in case they are needed.
  "dom.ipc.processPrelaunch.enabled": false,
  "fission.autostart": false,
};

async function launch(program) {
  const profile = mkdtempSync(join(tmpdir(), "fitmatrix-firefox-"));
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const firefox = spawn(program, ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"], {
    // A release build takes services.settings.server only with this variable.
    env: { ...process.env, HOME: profile, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1", MOZ_CRASHREPORTER_DISABLE: "1" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => {
    firefox.kill();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  const log = [];
  const address = await new Promise((resolve, reject) => {
    createInterface(firefox.stderr).on("line", (line) => {
      log.push(line);
      const [, url] = /WebDriver BiDi listening on (\S+)/.exec(line) ?? [];
      if (url) resolve(url);
    });
    firefox.on("error", reject).on("close", () => reject(new Error(log.join("\n"))));
  });
  return { firefox, address };
}

export async function openFirefox(program) {
  const { firefox, address } = await launch(program);
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");

  const problems = [];
  const waiting = new Map();
  socket.on("message", (data) => {
    const { id, method, params, ...reply } = JSON.parse(data);
    if (method === "log.entryAdded" && params.level === "error") problems.push(params.text);
    waiting.get(id)?.(reply);
  });

  async function send(method, params = {}) {
    const id = waiting.size + 1;
    socket.send(JSON.stringify({ id, method, params }));
    const { error, message, result } = await new Promise((resolve) => waiting.set(id, resolve));
    if (error) throw new Error(`${method}: ${error}: ${message}`);
    return result;
  }

  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const [{ context }] = (await send("browsingContext.getTree")).contexts;

  /** Returns the value of `expression` in the page, which must be a string, a number or a boolean. */
  async function evaluate(expression) {
    const reply = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.text);
    return reply.result.value;
  }

  return {
    problems,
    evaluate,
    visit: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    back: () => send("browsingContext.traverseHistory", { context, delta: -1 }),
    /** Types into the element that `selector` finds. */
    async type(selector, keys) {
      await evaluate(`document.querySelector(${JSON.stringify(selector)}).focus()`);
      const actions = [...keys].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
      await send("input.performActions", { context, actions: [{ type: "key", id: "keyboard", actions }] });
    },
    /** Waits for an element, through any navigation, and returns its text. */
    async text(selector) {
      for (const start = Date.now(); Date.now() - start < PATIENCE_MS;) {
        const text = await evaluate(`document.querySelector(${JSON.stringify(selector)})?.textContent`).catch(() => {});
        if (text !== undefined) return text;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      throw new Error(`No ${selector} appeared. ${problems.join("\n")}`);
    },
    async close() {
      socket.close();
      firefox.kill();
      if (firefox.exitCode === null && firefox.signalCode === null) await once(firefox, "exit");
    },
  };
}
