// The report and the card: on a phone, for machines, and as settings change.

import assert from "node:assert/strict";
import { after, afterEach, describe, it } from "node:test";

import { openSite, PHONE } from "./site.mjs";

const MODEL = "llama-3.3-70b-instruct";
const MIXED = encodeURIComponent("rtx-3090-24gb+rtx-3060-12gb+64gb-ram");

const { page, settled, visit, text, count, query, api, assertNoOverflow, takeProblems, takeFailedRequests, close } =
  await openSite();

const reportOn = (hardware, settings = "") => api(`evaluate?model=${MODEL}&hardware=${hardware}&${settings}`);
const dollars = (usd) => `$${Math.round(usd).toLocaleString("en-US")}`;

async function assertShows(selector, ...parts) {
  const shown = (await text(selector)).replaceAll("\u00a0", " ");
  for (const part of parts) assert.ok(shown.includes(part), `"${part}" is not in "${shown}"`);
}

async function visitCard(address, width = 400) {
  await page.setViewportSize({ width, height: 180 });
  await page.goto(`/embed/${address}`);
  await page.locator(".foot").waitFor();
}

describe("the report", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  it("has the verdict and the speed on a phone's first screen, and settings that unfold", async () => {
    await visit(`/can-run/${MODEL}-on-${MIXED}?quant=Q4_K_M`, PHONE);
    for (const selector of ["#verdict h2", "#verdict .value"]) {
      const { y, height } = await page.locator(selector).first().boundingBox();
      assert.ok(y + height < PHONE.height, `${selector} ends at ${y + height}`);
    }
    await assertShows("#fold summary", "Q4_K_M · Coding · 16K context");
    await page.locator("#fold summary").click();
    await page.selectOption("[name=workload]", "chat");
    await settled();
    await assertShows("#fold summary", "Q4_K_M · Chat · 8K context");
    await assertNoOverflow();
  });

  it("shows what each of a machine's devices holds, and what it all costs", async () => {
    const { devices, cost } = (await reportOn(MIXED, "quant=Q4_K_M&workload=chat&view=basic")).evaluation;
    assert.equal(await count(".devices li"), 2);
    for (const [i, name] of ["RTX 3090", "RTX 3060"].entries()) {
      const { requiredGib, layerCount } = devices[i];
      await assertShows(
        `.devices li:nth-child(${i + 1})`,
        name,
        `${requiredGib.toFixed(1)} GiB of`,
        `${layerCount} layers`,
      );
    }
    await assertShows("#hardware-facts", "24 GiB", "+ 12 GiB", dollars(cost.devices), dollars(cost.total));
    await assertShows("#costs", dollars(cost.total), "64 GiB of RAM", `$${cost.perHour.toFixed(2)}`);

    const noGpu = encodeURIComponent("no-gpu+128gb-ram");
    await visit(`/can-run/${MODEL}-on-${noGpu}`);
    await assertShows(
      "#hardware-facts",
      "No GPU, 128 GiB of RAM",
      dollars((await reportOn(noGpu)).evaluation.cost.total),
    );
    assert.doesNotMatch(await text("main"), /undefined|NaN|\[object|\$0(?!\.)/);
  });

  it("gives a rent, and no dollars to a buyer in another currency", async () => {
    await visit(`/can-run/${MODEL}-on-aws-g6e.12xlarge`);
    const { pricePerHour } = (await reportOn("aws-g6e.12xlarge", "sections=entries")).machine;
    await assertShows("#hardware-facts", "4 × 48 GiB", `$${pricePerHour.toFixed(2)} an hour to rent`);
    await assertShows(".devices", "Each of 4× NVIDIA L40S");

    await visit(`/can-run/${MODEL}-on-rtx-4090-24gb?currency=EUR`);
    const { assumptions } = await reportOn("rtx-4090-24gb", "currency=EUR&sections=assumptions");
    assert.equal(await text("#costs"), assumptions.find(({ code }) => code === "not_converted").message);
    assert.doesNotMatch(await text("#hardware-facts"), /\$/);
  });

  it("follows a count of devices in its heading, price and links, and keeps the open tab and table", async () => {
    await visit(`/can-run/${MODEL}-on-rtx-a6000-48gb?quant=Q4_K_M&runtime=llama.cpp`);
    const tab = await text(".tabs button:nth-child(2)");
    await page.locator(".tabs button:nth-child(2)").click();
    await page.locator("#context-table summary").click();
    await page.selectOption("[name=device_count]", "2");
    await settled();
    assert.equal(await text('.tabs [aria-pressed="true"]'), tab);
    assert.ok(await page.getByRole("columnheader", { name: "Decode, context full" }).isVisible());
    // The coding workload has a prompt of 4,096 tokens and an answer of 600.
    await assertShows("#context-table .footnote", "with that context full", "4,696 tokens");

    await assertShows("h1", "on 2× NVIDIA RTX A6000");
    await assertShows("#hardware-facts", dollars(2 * (await reportOn("rtx-a6000-48gb")).hardware.priceUsd));
    assert.equal(await page.getAttribute("#more-models .more", "href"), "/?hardware=2x-rtx-a6000-48gb");
  });

  it("passes on a group's settings, such as those of an improvement", async () => {
    await visit(`/can-run/${MODEL}-on-rtx-a6000-48gb`);
    assert.match(await text(".next-step"), /^Next step: Speculate/);
    await page.locator("#improvements li", { hasText: "Speculate" }).getByText("Try it").click();
    await settled();
    assert.equal(query()["speculation.draft_model"], "llama-3.2-1b-instruct");
    const { summary } = await reportOn("rtx-a6000-48gb", new URLSearchParams(query()));
    assert.equal(await text("#verdict .summary p"), summary);
  });

  it("leaves a split between devices out of its links to other models", async () => {
    await visit(`/can-run/${MODEL}-on-rtx-a6000-48gb?quant=AWQ&device_count=2&parallel.tensor=2`);
    assert.match(await page.getAttribute("#more-models tbody a", "href"), /\?quant=[\w-]+&device_count=2$/);
  });

  it("has one figure for a tight fit's memory, here and on the card, and marks contexts that are too slow", async () => {
    const { evaluation, contextCurve } = await reportOn("rtx-3090-24gb", "quant=UD-IQ2_XXS");
    const { requiredGib, headroomGib, availableGib } = evaluation.memory;
    assert.ok(evaluation.fit === "FIT_TIGHT" && requiredGib > availableGib);
    const needed = (requiredGib - headroomGib).toFixed(1);
    await visit(`/can-run/${MODEL}-on-rtx-3090-24gb?quant=UD-IQ2_XXS`);
    await assertShows("#verdict .memory", `${needed} GiB of`);
    await assertShows("#quants tr[aria-current]", `${needed} GiBbefore headroom`);
    const slow = contextCurve.filter(({ verdict }) => verdict === "VERDICT_TOO_SLOW");
    assert.ok(slow.length > 0);
    assert.equal(await count("#context figure:last-child circle.poor"), slow.length);
    await visitCard(`${MODEL}-on-rtx-3090-24gb?quant=UD-IQ2_XXS`);
    await assertShows("#card", `${needed} of`);
  });

  it("has its verdict on the card, not the fit", async () => {
    const { fit, verdict } = (await reportOn("m2-max-38c-96gb", "view=basic")).evaluation;
    assert.deepEqual([fit, verdict], ["FIT_RUNS_WELL", "VERDICT_TOO_SLOW"]);
    await visitCard(`${MODEL}-on-m2-max-38c-96gb`);
    assert.equal(await text(".fit.poor"), "Too slow");
  });

  it("has a card that cuts off none of its figures", async () => {
    await visitCard("qwen3-8b-on-h100-sxm-80gb?quant=UD-Q4_K_XL&concurrency=16", 340);
    await assertShows(".setup", "16 users");
    const cut = await page.$$eval("main, .setup, .spread > *", (all) =>
      all
        .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + 1)
        .map((box) => box.textContent),
    );
    assert.deepEqual(cut, []);
  });

  it("has a card that gives no answer for a refused setting, and says why", async () => {
    await visitCard("qwen3-8b-on-h100-sxm-80gb?context_tokens=abc");
    await assertShows("#card", "Context tokens cannot be “abc”. It is not a whole number");
    assert.equal(await count(".fit"), 0);
    takeFailedRequests();
  });
});
