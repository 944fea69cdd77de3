// The serving page. Expected plans come from /v1/plan.

import assert from "node:assert/strict";
import { after, afterEach, describe, it } from "node:test";

import { DESKTOP, openSite, PHONE } from "./site.mjs";

const SETTINGS = { model: "qwen3-32b", workload: "chat", requests_per_second: "20", max_ttft_p95_ms: "1500" };

const { page, settled, visit, text, count, query, api, assertNoOverflow, takeProblems, takeFailedRequests, close } =
  await openSite();

const { plans, notes } = await api(`plan?limit=1000&${new URLSearchParams(SETTINGS)}`);
const rented = plans.filter(({ cost }) => cost.rented);
const shownCost = async (selector) => Number(/\$([\d,.]+)/.exec(await text(selector))[1].replaceAll(",", ""));

async function assertCosts(selector, { cost: { perHour } }) {
  const shown = await shownCost(selector);
  assert.ok(Math.abs(shown - perHour) <= (perHour < 100 ? 0.005 : 0.5), `${selector} has ${shown}, not ${perHour}`);
}

describe("the serving page", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  it("is reached from a report, says that it assumed a rate, and keeps what is typed in its address", async () => {
    await visit("/can-run/qwen3-32b-on-rtx-4090-24gb?workload=chat&quant=Q4_K_M");
    await page.getByRole("link", { name: "Serve Qwen3 32B to many users" }).click();
    await page.locator("#cheapest h2").waitFor();
    assert.match(await text("#assumptions"), /No rate was given, so these plans are for 1 request a second/);
    assert.equal(await page.getAttribute("[name=max_ttft_p95_ms]", "placeholder"), "2000");
    for (const name of ["requests_per_second", "max_ttft_p95_ms"]) {
      await page.fill(`[name=${name}]`, SETTINGS[name]);
      await page.keyboard.press("Enter");
    }
    await settled();
    assert.deepEqual(query(), SETTINGS);
  });

  it("shows the cheapest plans to buy and to rent, every plan, the command and the assumptions", async () => {
    await assertCosts(".picks li:first-child .value", plans[0]);
    await assertCosts(".picks li:has-text('Cheapest to rent') .value", rented[0]);
    assert.equal(await count("#plans tbody tr"), plans.length);
    assert.equal(await count(".plot .plan"), plans.length);
    assert.equal(await count(".plot .plan.rented"), rented.length);
    const doubted = plans.filter((plan) => plan.notes?.some(({ code }) => code === "extrapolated"));
    assert.equal(await page.locator("#plans").getByText("Speed extrapolated").count(), doubted.length);
    assert.equal(await text("#plan code"), plans[0].commands[0].command);
    assert.equal(await count("#assumptions li, #cheapest .findings li"), notes.length);
    assert.ok((await text("#cheapest")).includes(notes.find(({ code }) => code === "costs").message));
    assert.doesNotMatch(await text("main"), /undefined|NaN|\[object/);
  });

  it("on a phone, gives a point's figures on a tap, and keeps the chosen plan in its address", async () => {
    await page.setViewportSize(PHONE);
    await page.locator("#fold:not([open])").waitFor();
    const { y } = await page.locator(".picks .value").first().boundingBox();
    assert.ok(y < PHONE.height, `the first price is at ${y}`);
    await page.locator("#fold summary").click();
    await page.selectOption("[name=to]", "rent");
    await settled();
    assert.equal(await count("#plans tbody tr"), rented.length);
    await assertNoOverflow();
    const speed = ({ evaluation }) => evaluation.speed.decodeTokensPerSecond;
    const fastest = rented.reduce((a, b) => (speed(b) > speed(a) ? b : a));
    await page.locator(".plot .plan").nth(rented.indexOf(fastest)).click({ force: true });
    await assertCosts(".readout", fastest);
    await page.locator(".readout button").click();
    await settled();
    assert.equal(await page.evaluate(() => document.activeElement.id), "plan-section");
    await visit(page.url(), DESKTOP);
    await assertCosts("#plan .value", fastest);
  });

  it("links a plan to a report with the same figures", async () => {
    const figures = () => page.locator(".figures dd", { hasText: /^Likely|of at most/ }).allTextContents();
    const planned = await figures();
    assert.equal(planned.length, 2);
    await page.getByRole("link", { name: "The full report on one replica" }).click();
    await page.locator("#verdict h2").waitFor();
    assert.deepEqual(await figures(), planned);
  });

  it("says why there is no plan, shows the nearest miss, and resets a bad rate", async () => {
    await visit("/serve?model=qwen3-32b&min_decode_tokens_per_second=5000&requests_per_second=lots&to=steal");
    assert.match(await text("#notices"), /^Rent or buy cannot be “steal”.*Requests a second cannot be “lots”/);
    assert.match(await text("#cheapest"), /^No plan was found.*Nothing reaches 5,000 tok\/s for each user/);
    assert.match(await text("#plan h2"), /^The nearest miss/);
    assert.ok(await page.isHidden("#cost-plot"));
    takeFailedRequests();
  });

  it("asks for a model, and which of several, without losing the rate", async () => {
    await page.locator("header").getByRole("link", { name: "Serve many users" }).click();
    await page.waitForURL("**/serve");
    await settled();
    assert.ok(await page.isHidden("#answer"));
    await page.fill("#model", "gemma 27b");
    await page.fill("[name=requests_per_second]", "3");
    await page.keyboard.press("Enter");
    await page
      .locator(".choices a", { hasText: /^Gemma 3 27B/ })
      .first()
      .click();
    await page.getByRole("heading", { name: "The cheapest ways to serve 3 requests a second" }).waitFor();
    assert.match(await text("h1"), /^Serving Gemma 3 27B/);
  });
});
