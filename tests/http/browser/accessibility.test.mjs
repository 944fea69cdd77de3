// Runs axe-core over each kind of page, in the light and the dark theme.

import assert from "node:assert/strict";
import { after, describe, it } from "node:test";

import { DESKTOP, openSite, PHONE, requireTool } from "./site.mjs";

const { source: AXE } = requireTool("axe-core");
const CARD = { width: 400, height: 180 };
const MACHINE = encodeURIComponent("rtx-3090-24gb+rtx-3060-12gb+64gb-ram");
const SETTLED = 'body[aria-busy="false"]';

const { page, takeFailedRequests, close } = await openSite();
// So that nothing is measured half faded.
await page.emulateMedia({ reducedMotion: "reduce" });

/** Each page's name, address, size, what shows that it is ready, and what to do to it first. */
const PAGES = [
  ["the home page, with suggestions", "/", DESKTOP, "[role=option]", () => page.fill("#model", "gemma 3 27b")],
  ["the dialog for a machine", "/", PHONE, "dialog", () => page.click(".describe")],
  ["a model's list", "/?model=gpt-oss-20b", DESKTOP, SETTLED],
  ["a device's list", "/?hardware=gtx-1050-ti-4gb", PHONE, SETTLED],
  ["a report, with a notice", `/can-run/llama-3.3-70b-instruct-on-${MACHINE}?context_tokens=abc`, DESKTOP, SETTLED],
  ["a report on what does not run", "/can-run/deepseek-r1-0528-on-rtx-3060-12gb", PHONE, SETTLED],
  ["the serving page", "/serve?model=qwen3-32b&requests_per_second=20", DESKTOP, SETTLED],
  ["the serving page, with an error", "/serve?model=qwen3-32b&hardware=nothing", PHONE, "#error:not([hidden])"],
  ["a card", "/embed/qwen3-32b-on-rtx-4090-24gb", CARD, ".foot"],
  ["a card for an unknown name", "/embed/qwen3-32b-on-nothing", CARD, "h1"],
  ["a page of choices", "/?hardware=4060+ti", PHONE, ".choices a"],
  ["a missing page", "/nothing", DESKTOP, "h1"],
];

/** Keeps one row of each look in a long table, since axe takes milliseconds for each element. */
function thinTables() {
  for (const body of document.querySelectorAll("tbody")) {
    const seen = new Set();
    for (const row of [...body.rows]) {
      const parts = [row, ...row.querySelectorAll("*")].map(
        (part) => `${row.ariaCurrent} ${part.tagName} ${part.className}`,
      );
      if (parts.every((part) => seen.has(part))) row.remove();
      for (const part of parts) seen.add(part);
    }
  }
}

async function violations(colorScheme, options) {
  await page.emulateMedia({ colorScheme });
  return page.evaluate(async (asked) => {
    const results = await window.axe.run(document, {
      iframes: false,
      preload: false,
      resultTypes: ["violations"],
      ...asked,
    });
    if (results.passes.length === 0) return ["axe checked nothing"];
    return results.violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`),
    );
  }, options);
}

describe("axe-core", () => {
  after(async () => assert.equal(await close(), 0));

  for (const [name, address, viewport, ready, prepare] of PAGES) {
    it(`finds nothing wrong with ${name}`, async () => {
      await page.setViewportSize(viewport);
      await page.goto(address);
      await prepare?.();
      await page.locator(ready).first().waitFor();
      await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
      await page.evaluate(thinTables);
      // A script that the driver evaluates is not under the Content-Security-Policy.
      await page.evaluate(AXE);
      assert.deepEqual(await violations("light"), []);
      // A theme changes nothing but colours.
      assert.deepEqual(
        await violations("dark", {
          preload: false,
          runOnly: ["color-contrast", "link-in-text-block"],
        }),
        [],
      );
      takeFailedRequests();
    });
  }

  it("does find text that only the dark theme hides", async () => {
    await page.$eval("h1", (heading) => (heading.style.color = "black"));
    assert.deepEqual(await violations("light"), []);
    assert.match((await violations("dark")).join(), /^color-contrast: h1/);
  });
});
