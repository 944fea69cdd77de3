// Finding a model or hardware by a loose name, and describing a machine.

import assert from "node:assert/strict";
import { after, afterEach, describe, it } from "node:test";

import { openSite } from "./site.mjs";

const { page, api, query, settled, text, takeFailedRequests, takeProblems, close } = await openSite();
const dialog = page.getByRole("dialog");

/** Types into a search box, and returns the names in its drop-down. */
async function suggestions(box, words) {
  await box.fill(words);
  const options = page.locator(`#${await box.getAttribute("aria-controls")}:visible .noted > span`);
  await options.first().waitFor();
  return options.allTextContents();
}

async function pick(box, words) {
  await suggestions(box, words);
  await box.press("ArrowDown");
  await box.press("Enter");
}

/** Does what leaves the page, and waits for the next. */
async function leaveBy(action) {
  await Promise.all([page.waitForEvent("load"), action()]);
}

describe("the search boxes", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  it("ask which one is meant, with the drop-down's matches, newest first", async () => {
    await page.goto("/");
    for (const [id, list, words] of [
      ["model", "models", "gemma 27b"],
      ["model", "models", "llama 70b"],
      ["hardware", "hardware", "macbook air"],
    ]) {
      await page.fill("#model", "");
      const offered = await suggestions(page.locator(`#${id}`), words);
      const entries = (await api(`${list}?query=${words}&fields=name,release_date`))[list];
      const newestFirst = entries.sort((a, b) => b.releaseDate.localeCompare(a.releaseDate)).map(({ name }) => name);
      assert.deepEqual(offered, newestFirst);
      await leaveBy(() => page.keyboard.press("Enter"));
      assert.match(await text("h1"), /^Which one/);
      assert.deepEqual(await page.$$eval(".choices a", (all) => all.map((a) => a.firstChild.data.trim())), offered);
    }
  });

  it("keep their matches through an extra word, and say when there are none", async () => {
    const box = page.locator("#hardware");
    assert.ok((await suggestions(box, "macbook air 16GB RAM")).every((name) => /^Apple .* 16GB$/.test(name)));
    await box.blur();
    assert.equal((await suggestions(box, "RTX 4090 16GB RAM"))[0], "NVIDIA GeForce RTX 4090 24GB + 16GB RAM");
    await box.fill("Voodoo 5");
    await page.getByText("Nothing in the catalog matches").waitFor();
  });

  it("say that the server is gone", async () => {
    await page.route("**/matches?*", (route) => route.abort("connectionrefused"));
    await page.fill("#model", "qwen");
    await page.locator("#model-status", { hasText: "cannot be reached" }).waitFor();
    await page.unrouteAll();
    takeFailedRequests();
  });

  it("offer an unknown device no other names, but a way to describe a machine", async () => {
    await page.goto("/?hardware=Voodoo+5&host_memory_gib=128");
    takeFailedRequests();
    assert.equal(await page.locator(".choices a").count(), 0);
    assert.equal(await page.inputValue("#hardware"), "Voodoo 5");
    await page.getByRole("button", { name: "Describe a machine" }).click();
    await dialog.getByLabel("No GPU").check();
    await dialog.getByLabel("RAM").fill("32");
    await leaveBy(() => page.keyboard.press("Enter"));
    await settled();
    assert.deepEqual(query(), { hardware: "no-gpu+32gb-ram" });
    assert.equal(await text("h1"), "Models for No GPU + 32GB RAM");
    assert.match(await text("#ram-line"), /^The RAM's speed is taken to be 89.6\sGB\/s/);
  });

  it("keep the quant, and a machine in words, on the way to a report", async () => {
    await page.selectOption("[name=quant]", "Q8_0");
    await page.fill("#model", "qwen3-8b");
    await page.fill("#hardware", "no GPU, 16 GB of RAM");
    await leaveBy(() => page.keyboard.press("Enter"));
    assert.equal(await text("h1"), "Qwen3 8B on No GPU + 16GB RAM");
    assert.deepEqual(query(), { quant: "Q8_0" });
  });

  it("change a report's machine, and its heading, price and links with it", async () => {
    await page.goto("/can-run/qwen3-32b-on-rtx-3090-24gb?device_count=2&workload=chat");
    await settled();
    await page.getByRole("button", { name: "Describe a machine" }).click();
    assert.equal(await dialog.getByLabel("How many").inputValue(), "2");
    await dialog.getByLabel("How many").fill("65");
    await page.keyboard.press("Enter");
    assert.match(await dialog.getByRole("alert").textContent(), /from 1 to 64 devices/);

    await dialog.getByLabel("How many").fill("2");
    await dialog.getByRole("button", { name: "Add a different GPU" }).click();
    await pick(dialog.getByLabel("GPU", { exact: true }).last(), "3060 12gb");
    await dialog.getByLabel("RAM").fill("48");
    await leaveBy(() => page.keyboard.press("Enter"));
    await settled();
    const machine = "2x-rtx-3090-24gb%2Brtx-3060-12gb%2B48gb-ram";
    assert.ok(page.url().endsWith(`/can-run/qwen3-32b-on-${machine}?workload=chat`), page.url());
    assert.match(await text("h1"), /on 2× .*3090 24GB \+ .*3060 12GB \+ 48GB RAM$/);
    const price = async (id) => (await api(`hardware?query=${id}&fields=price_usd`)).hardware[0].priceUsd;
    const cards = (2 * (await price("rtx-3090-24gb")) + (await price("rtx-3060-12gb"))).toLocaleString("en-US");
    assert.ok((await text("#hardware-facts")).includes(`$${cards}`));

    await leaveBy(() => page.getByRole("link", { name: /^All models for/ }).click());
    await settled();
    assert.ok((await text("#lead")).includes(`$${cards}`));
    assert.ok((await page.locator("#results tbody a").first().getAttribute("href")).includes(`-on-${machine}?`));
    await page.getByRole("button", { name: "Describe a machine" }).click();
    await dialog.waitFor();
    const values = await dialog.locator("[type=number]").evaluateAll((all) => all.map((input) => input.value));
    assert.deepEqual(values, ["2", "1", "48"]);
  });
});
