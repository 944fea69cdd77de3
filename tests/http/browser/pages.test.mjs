// The pages as a user meets them, in headless Chromium. Expected figures come
// from the JSON routes, so retuning the engine does not break these.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, afterEach, describe, it } from "node:test";

import { openSite } from "./site.mjs";

const ODD_MODEL = `<script>alert("model")</script><img src=x onerror=alert(1)>${"W".repeat(40)}`;
const ODD_DEVICE = `"><b>card</b> & 'co'`;
const REPORT = "/can-run/llama-3.1-8b-instruct-on-rtx-3060-12gb";
const SMALL_PHONE = { width: 340, height: 700 };

const { origin, page, settled, visit, text, count, query, api, assertNoOverflow, takeProblems, close } = await openSite(
  {
    models: [{ id: "odd-on-purpose", name: ODD_MODEL, parameterCount: 3e9 }],
    hardware: [{ id: "odd-card", name: ODD_DEVICE, memoryGib: 16, bandwidthGbPerSecond: 500, priceUsd: 99 }],
  },
);

const reportFor = (settings) =>
  api(`evaluate?model=llama-3.1-8b-instruct&hardware=rtx-3060-12gb&${new URLSearchParams(settings)}`);

describe("the pages", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  it("show the whole report, with ranges, bases and terms", async () => {
    await visit(`${REPORT}?utm_source=elsewhere`);
    const report = await reportFor({});
    const { speed } = report.evaluation;
    assert.equal(await text("#verdict h2"), report.verdict.message);
    assert.equal(await text("#verdict .summary p"), report.summary);
    assert.equal(await text(".value"), `${Math.round(speed.decodeTokensPerSecond)} tok/s`);
    assert.match(
      await text(".figures"),
      new RegExp(`–${Math.round(speed.decodeHighTokensPerSecond)}(Calibrated|Extrapolated)`),
    );
    assert.equal(await count("#assumptions li"), report.assumptions.length);
    assert.equal(await count("#workloads tbody tr"), report.workloads.length);
    assert.equal(await count("#quants tbody tr"), report.quants.length);
    assert.equal(await count("#more-models tbody a"), report.moreModels.length);
    assert.equal(await count("#faq details"), report.faq.length);
    assert.equal(await count("#context figure:first-child circle"), report.contextCurve.length);
    assert.equal(await count("#context path.band"), 1);
    assert.match(await text("#hardware-facts"), /\$[\d,]+ \(card only, .* price, \d{4}/);
    assert.doesNotMatch(await text("main"), /undefined|NaN|\[object/);
  });

  it("copy a command, by keyboard", async () => {
    const { commands } = await reportFor({});
    await page.locator(".tabs button").last().press("Enter");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Space");
    await page.locator("#commands button", { hasText: "Copied" }).waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), commands.at(-1).command);
  });

  it("type the sample at the estimated timings, but not under reduced motion", async () => {
    const { warmTimeline, evaluation } = await reportFor({});
    const whole = await text(".pane:last-child .typed");
    const typedAfter = (ms) =>
      page.evaluate(async (elapsed) => {
        const button = document.querySelector("#feel button");
        performance.now = () => 0;
        button.click();
        performance.now = () => elapsed;
        await new Promise(requestAnimationFrame);
        const typed = document.querySelector(".pane:last-child .typed").textContent;
        button.click();
        delete performance.now;
        return typed;
      }, ms);
    const tenTokensMs = warmTimeline.prefillMs + 10_500 / evaluation.speed.decodeTokensPerSecond;
    assert.equal(await typedAfter(warmTimeline.prefillMs - 1), "");
    assert.equal(await typedAfter(tenTokensMs), whole.slice(0, 40));
    await page.emulateMedia({ reducedMotion: "reduce" });
    assert.equal(await typedAfter(tenTokensMs), "");
  });

  it("keep the selectors in the address", async () => {
    const settings = { quant: "Q4_0", workload: "chat", mode: "light_api", context_tokens: "4096" };
    for (const [name, value] of Object.entries(settings)) await page.selectOption(`[name=${name}]`, value);
    await page.locator("[name=concurrency]").press("ArrowDown");
    settings.concurrency = "2";
    await settled();
    assert.deepEqual(query(), { utm_source: "elsewhere", ...settings });
    assert.equal(await page.evaluate(() => document.activeElement.name), "concurrency");

    await visit(page.url(), SMALL_PHONE);
    for (const [name, value] of Object.entries(settings)) assert.equal(await page.inputValue(`[name=${name}]`), value);
    assert.equal(await text("#verdict .summary p"), (await reportFor(settings)).summary);
    await assertNoOverflow();

    await page.locator("#quants a", { hasText: "Q6_K" }).press("Enter");
    await settled();
    assert.equal(await page.inputValue("[name=quant]"), "Q6_K");
    await page.goBack();
    await page.locator("#quants tr[aria-current]", { hasText: "Q4_0" }).waitFor();
  });

  it("link each piece of advice to the result that it promised", async () => {
    const settings = { quant: "Q8_0", context_tokens: "131072", kv_cache_type: "q8_0", host_memory_gib: "32" };
    await visit(`${REPORT}?${new URLSearchParams(settings)}`);
    const { improvements, upgrades, moreModels } = await reportFor(settings);
    const promises = [
      ["#improvements a", improvements.map((step) => step.evaluation)],
      [".upgrade a", upgrades.map((upgrade) => upgrade.evaluation)],
      ["#more-models tbody a", moreModels.slice(0, 3)],
    ];
    for (const [selector, cells] of promises) {
      const links = await page.$$eval(selector, (all) => all.map((link) => link.href));
      for (const [i, cell] of cells.entries()) {
        const { pathname, search } = new URL(links[i]);
        const hardware = encodeURIComponent(cell.machineId ?? cell.hardwareId);
        assert.equal(pathname, `/can-run/${cell.modelId}-on-${hardware}`);
        const { evaluation } = await api(`evaluate${search}&model=${cell.modelId}&hardware=${hardware}&view=basic`);
        assert.deepEqual([evaluation.score, evaluation.speed], [cell.score, cell.speed], links[i]);
      }
    }
    assert.match(await text(".upgrade .price"), /^\$[\d,]+(Cards? only|Whole machine), .* price, (\d{4}|undated)/);
  });

  it("pick a pair by keyboard, and keep odd names as text", async () => {
    await page.setViewportSize(SMALL_PHONE);
    await page.goto("/");
    await page.locator("header a").last().focus();
    for (const [id, words] of [
      ["model", "purpose"],
      ["hardware", "odd-card"],
    ]) {
      await page.keyboard.press("Tab");
      await page.keyboard.insertText(words);
      await page.locator(`#${id}-options li`).first().waitFor();
      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
    }
    assert.equal(await page.inputValue("#model"), ODD_MODEL);
    await page.keyboard.press("Enter");
    await page.waitForURL("**/can-run/*");
    await settled();
    assert.equal(await text("h1"), `${ODD_MODEL} on ${ODD_DEVICE}`);
    assert.equal(await count("main img, main script:not([src]), h1 b"), 0);
    assert.doesNotMatch(await text("main"), /undefined|NaN|\[object/);
    await assertNoOverflow();
  });

  it("give a card that another site can frame at 400 x 180", async () => {
    await visit("/can-run/odd-on-purpose-on-odd-card");
    const snippet = await text("#embed code");
    const blog = createServer((_, response) => {
      response.setHeader("Content-Type", "text/html; charset=utf-8");
      response.end(`<!doctype html>${snippet}`);
    })
      .listen(0, "127.0.0.1")
      .unref();
    await once(blog, "listening");
    await page.goto(`http://127.0.0.1:${blog.address().port}/`);
    assert.equal(await count("script, img"), 0);
    const card = page.frameLocator("iframe");
    assert.ok((await card.locator(".foot a").evaluate((link) => link.href)).startsWith(`${origin}/can-run/`));
    assert.equal(await card.locator("h1").textContent(), ODD_MODEL);
    const sizes = await card
      .locator("main")
      .evaluate((main) => [
        innerWidth,
        innerHeight,
        main.scrollWidth - main.clientWidth,
        main.scrollHeight - main.clientHeight,
      ]);
    assert.deepEqual(sizes, [400, 180, 0, 0]);
  });

  it("list all hardware for a model, with its plot", async () => {
    await visit("/?model=odd-on-purpose&order=price&prices=cards&device_counts=1", SMALL_PHONE);
    const { rows } = await api("matrix?models=odd-on-purpose&workloads=coding&best_per=hardware&worst_fit=offload");
    const prices = rows.flatMap(({ evaluation: { priceUsd, caveats } }) =>
      priceUsd && !caveats?.includes("CAVEAT_PRICE_OUTDATED") ? priceUsd : [],
    );
    assert.equal(await text("#results button.more"), `Show all ${rows.length} rows`);
    assert.ok((await count(".plot .point")) >= prices.length);
    assert.ok((await text("#results tbody td:last-child")).startsWith(`$${Math.min(...prices)}`));
    await page.locator(".plot a").first().focus();
    assert.match(await text(".readout"), /\$[\d,]+.*tok\/s \(.* price, /);
    await assertNoOverflow();
  });

  it("list all models for a device", async () => {
    await visit("/?hardware=odd-card", SMALL_PHONE);
    assert.equal(await text("h1"), `Models for ${ODD_DEVICE}`);
    await page.click("#results button.more");
    assert.ok((await page.locator("#results tbody a").allTextContents()).includes(ODD_MODEL));
    await assertNoOverflow();
  });
});
