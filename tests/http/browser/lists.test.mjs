// The lists of models and of hardware. Expected figures come from the JSON routes.

import assert from "node:assert/strict";
import { after, afterEach, describe, it } from "node:test";

import { openSite, PHONE } from "./site.mjs";

const { page, api, query, settled, text, visit, assertNoOverflow, takeProblems, close } = await openSite();

const TABLET = { width: 820, height: 1180 };

async function choose(name, value) {
  await page.selectOption(`#settings [name=${name}]`, value);
  await settled();
}

const cellsOf = async (path) => (await api(`matrix?workloads=coding&${path}`)).rows.map((row) => row.evaluation);
const dollars = (usd) => `$${Math.round(usd).toLocaleString("en-US")}`;

/** The cell that a link to a report asks for. */
async function cellAt(href) {
  const { pathname, search } = new URL(href, page.url());
  const [model, hardware] = pathname.slice("/can-run/".length).split("-on-");
  return (await api(`evaluate${search}&model=${model}&hardware=${hardware}&view=basic`)).evaluation;
}

const shownRows = () =>
  page.$$eval("#results tbody tr", (rows) =>
    rows.map((row) => ({
      href: row.querySelector("a").href,
      verdict: row.querySelector("td .fit").textContent,
      price: row.querySelector(".list-price .noted > span")?.textContent,
    })),
  );

describe("the lists", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  it("give each row its report's verdict, and say the workload and what the words mean", async () => {
    await visit("/?hardware=cpu-ryzen-5-5600x-ddr4-32gb");
    await page.getByRole("button", { name: /^Show all/ }).click();
    const rows = await shownRows();
    const cells = await cellsOf("hardware=cpu-ryzen-5-5600x-ddr4-32gb&best_per=model&worst_fit=offload");
    const coding = (await api("workloads?query=coding")).workloads.find(({ id }) => id === "coding");
    const slow = cells.map(({ speed }) => speed.decodeTokensPerSecond < coding.usableTokensPerSecond);
    assert.deepEqual(
      rows.map(({ verdict }) => verdict === "Too slow"),
      slow,
    );
    assert.equal((await cellAt(rows.at(-1).href)).verdict, "VERDICT_TOO_SLOW");
    assert.ok((await text("#tally")).endsWith(`, ${slow.filter((it) => !it).length} of them at a usable speed`));

    assert.ok((await text("#workload-line")).includes(`Coding: a ${coding.promptTokens.toLocaleString("en-US")}-token`));
    await page.click(".glossary summary");
    for (const term of ["Grade", "Quant", "Decode", "Offload", "Safe context"])
      assert.ok(await page.locator(".glossary dt", { hasText: term }).isVisible());
  });

  it("show the RAM that was assumed, and let it be set", async () => {
    await visit("/?hardware=gtx-1050-ti-4gb");
    assert.match(await text("#lead"), /launch price, 2016.*, outdated\)$/);
    assert.match(await text("#ram-line"), /assuming 64\sGiB of free RAM/);
    assert.equal(await text("#settings [name=hardware] :checked"), "64 GiB (assumed)");
    await choose("hardware", { label: "8 GB" });
    assert.deepEqual(query(), { hardware: "gtx-1050-ti-4gb+8gb-ram" });
    assert.match(await text("h1"), /1050 Ti 4GB \+ 8GB RAM$/);
    assert.match(await page.inputValue("#hardware"), /\+ 8GB RAM$/);
    const cells = await cellsOf("hardware=gtx-1050-ti-4gb,8GB+RAM&best_per=model&worst_fit=offload");
    assert.ok((await text("#tally")).startsWith(`${cells.length} of `));
    assert.equal((await cellAt((await shownRows())[0].href)).machineId, "gtx-1050-ti-4gb+8gb-ram");
    await page.goBack();
    await page.locator("#ram-line", { hasText: "assuming" }).waitFor();
    assert.match(await page.title(), /1050 Ti 4GB · /);
  });

  it("give the wait for the first token, and leave a tablet room for the names", async () => {
    await page.setViewportSize(TABLET);
    await assertNoOverflow();
    const name = page.locator("#results tbody th").first();
    assert.ok((await name.boundingBox()).width > TABLET.width / 4);
    const { ttftMs } = (await cellAt((await shownRows())[0].href)).speed;
    const seconds = Number((await name.innerText()).match(/first token in ([\d.]+)\ss/)[1]);
    assert.ok(Math.abs(seconds - ttftMs / 1000) <= 0.5);
  });

  it("say why they are empty, and offer only steps that help", async () => {
    await visit("/?model=gpt-oss-20b&quant=Q4_K_M&segment=mac&order=sideways");
    assert.match(await text("#notices"), /^Order by cannot be “sideways”/);
    const macs = (await api("hardware?page_size=1000&fields=segment")).hardware.filter(
      ({ segment }) => segment === "SEGMENT_MAC",
    );
    assert.match(await text("#results h2"), new RegExp(`^None of the ${macs.length} devices can run it at Q4_K_M`));
    assert.match(await text("#reason"), /^The model was released in MXFP4; [^.]*\.$/);
    assert.deepEqual(await page.locator(".next-steps a").allTextContents(), ["Use the best quant for each"]);
    await page.click(".next-steps a");
    await settled();
    assert.deepEqual(query(), { model: "gpt-oss-20b", segment: "mac" });
    assert.match(await text("#tally"), new RegExp(`^[1-9]\\d* of ${macs.length} devices`));

    await visit("/?hardware=gtx-1050-ti-4gb&min_decode_tokens_per_second=5000");
    assert.match(await text("#reason"), /^The fastest is .* with [\d,]+\stok\/s/);
  });

  it("mark the cheapest comfortable hardware, at either kind of price", async () => {
    await visit("/?model=qwen3-32b&segment=consumer");
    // The naive twin: every cell that fits, at every quant.
    const coding = (await api("workloads?query=coding")).workloads.find(({ id }) => id === "coding");
    const fast = `min_decode_tokens_per_second=${coding.targetTokensPerSecond}&max_ttft_ms=${coding.targetTtftMs}`;
    const comfortable = (await cellsOf(`models=qwen3-32b&segments=consumer&device_counts=1,2,4&${fast}`)).filter(
      ({ verdict, caveats }) => verdict === "VERDICT_RUNS_WELL" && !caveats?.includes("CAVEAT_PRICE_OUTDATED"),
    );
    for (const [prices, field] of [
      ["", "total"],
      ["cards", "devices"],
    ]) {
      await choose("prices", prices);
      const leastOf = (cells) => Math.min(...cells.map(({ cost }) => cost[field] ?? Infinity));
      const cheapest = leastOf(comfortable.filter(({ basis }) => /MEASURED|SIMILAR/.test(basis)));
      const passedOver = await page.locator(".pick").first().locator(".unmeasured").allTextContents();
      const least = leastOf(comfortable);
      assert.deepEqual(
        passedOver.map((words) => words.match(/\$[\d,]*\d/)[0]),
        least < cheapest ? [dollars(least)] : [],
      );
      assert.equal(await text(".pick-name b"), dollars(cheapest));
      assert.equal((await cellAt(await page.getAttribute(".pick-name a", "href"))).cost[field], cheapest);
      assert.match(await text("tr[aria-current] .pill"), /^Cheapest comfortable/);
      const several = (await shownRows()).find(({ href }) => href.includes("device_count=2"));
      assert.equal(several.price, dollars((await cellAt(several.href)).cost[field]));
    }
    assert.equal(await page.locator(".plot .comfortable").count(), 1);
  });

  it("keep to a minimum speed and to what fits, and mark low-quality quants", async () => {
    await page.getByLabel("Only what fits").check();
    await choose("min_decode_tokens_per_second", "50");
    assert.match(await text(".pick .quiet"), /at 50\stok\/s or more/);
    await choose("min_decode_tokens_per_second", "30");
    const cells = await cellsOf(
      "models=qwen3-32b&segments=consumer&device_counts=1,2,4&best_per=hardware,device_count" +
        "&worst_fit=tight&min_decode_tokens_per_second=30",
    );
    const devices = new Set(cells.map(({ hardwareId }) => hardwareId));
    assert.match(await text("#tally"), new RegExp(`^${devices.size} of .* without offload at 30\\stok/s or more$`));
    const low = cells.filter(({ verdict }) => verdict === "VERDICT_LOW_QUALITY");
    const plotted = low.filter(({ priceUsd, caveats }) => priceUsd && !caveats?.includes("CAVEAT_PRICE_OUTDATED"));
    assert.ok(plotted.length > 0);
    assert.equal(await page.locator(".plot .low-quality").count(), plotted.length);
    assert.ok((await text(".verdict-counts")).includes(`Low quality ${low.length}`));
  });

  it("name the frontier's cheapest points on a phone, where a tap shows figures", async () => {
    await visit("/?model=qwen3-32b", PHONE);
    await assertNoOverflow();
    const steps = page.locator(".plot a");
    await page.locator(".plot").scrollIntoViewIfNeeded();
    const cheapest = await steps.first().getAttribute("aria-label");
    const names = await page.locator(".plot .name").allTextContents();
    const labels = await steps.evaluateAll((all) => all.map((step) => step.ariaLabel));
    const affordable = labels.filter((label) => Number(label.match(/\$([\d,]+)/)[1].replaceAll(",", "")) < 5000);
    const named = affordable.filter((label) => names.some((name) => label.includes(name.replace(/^\d× /, ""))));
    assert.ok(named.length >= 3, `${affordable}: ${names}`);
    for (const name of await page.locator(".plot .name").all()) {
      const { x, width } = await name.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width);
    }

    const { x, y, width, height } = await steps.first().boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await page.mouse.move(0, 0);
    // Turning the phone draws the plot again.
    await page.setViewportSize({ width: PHONE.height, height: PHONE.width });
    await page.waitForFunction((old) => document.querySelector(".plot svg").clientWidth > old, PHONE.width);
    assert.deepEqual(query(), { model: "qwen3-32b" });
    assert.ok(cheapest.startsWith(await text(".readout b")));
    assert.match(await text(".readout"), /tok\/s \(.*price/);
    assert.equal(await page.getAttribute(".readout a", "href"), await steps.first().getAttribute("href"));
  });

  it("name the cheapest comfortable on a phone's plot, and link it to a report with the same price and RAM", async () => {
    await visit("/?model=llama-3.3-70b-instruct&segment=workstation&host_memory_gib=32", PHONE);
    const { x, width } = await page.locator(".plot .name.best").boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.width);
    const [price, terms] = [await text(".pick-name b"), (await text(".pick")).match(/\((\w+ price.*?)\)/)[1]];
    await visit(await page.getAttribute(".pick-name a", "href"));
    assert.ok((await text("#hardware-facts")).endsWith(`${terms}), about ${price} with a computer`));
    assert.equal(
      await page.getAttribute("#upgrades .more", "href"),
      "/?host_memory_gib=32&model=llama-3.3-70b-instruct",
    );
  });
});
