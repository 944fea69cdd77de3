// What the report and the lists share: history, refused settings, and a server
// that does not answer.

import assert from "node:assert/strict";
import { after, afterEach, describe, it } from "node:test";

import { openSite } from "./site.mjs";

const REPORT = "/can-run/llama-3.1-8b-instruct-on-rtx-3060-12gb";
const LIST = "/?hardware=rtx-3060-12gb";

const { page, settled, visit, text, query, takeProblems, takeFailedRequests, close } = await openSite();
await page.clock.install();

/** Changes drop-downs with no time between them. */
const changeAtOnce = (...changes) =>
  page.evaluate((all) => {
    for (const [name, value] of all) {
      const select = document.querySelector(`select[name=${name}]`);
      select.value = value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }, changes);

describe("a page's address", () => {
  afterEach(() => assert.deepEqual(takeProblems(), []));
  after(async () => assert.equal(await close(), 0));

  for (const [name, address] of [
    ["report", REPORT],
    ["list", LIST],
  ]) {
    it(`goes back through a ${name}'s settings, merging only quick changes to one control`, async () => {
      await visit(address);
      const start = query();
      await changeAtOnce(["concurrency", "2"], ["concurrency", "4"], ["workload", "chat"]);
      await page.clock.fastForward(1000);
      await changeAtOnce(["workload", "rag"]);
      for (const settings of [{ concurrency: "4", workload: "chat" }, { concurrency: "4" }, {}]) {
        await page.goBack();
        await settled();
        assert.deepEqual(query(), { ...start, ...settings });
        assert.equal(await page.inputValue("[name=concurrency]"), settings.concurrency ?? "");
      }
    });
  }

  it("loses only the settings that are refused, and says which in plain words", async () => {
    await visit(`${REPORT}?quant=Q4_0&context_tokens=abc&concurrency=-1&parallel.nope=2&runtime=nope&workload=chat`);
    assert.deepEqual(query(), { quant: "Q4_0", workload: "chat" });
    assert.equal(await page.locator(".notice").count(), 4);
    const words = await text("#notices");
    assert.match(words, /Context cannot be “abc”, so that one setting was reset\. It is not a whole number/);
    assert.match(words, /Users cannot be “-1”, so that one setting was reset\. It must be from 0/);
    assert.doesNotMatch(words, /_|options\./);
    assert.ok(await page.isVisible("#verdict"));
    await changeAtOnce(["concurrency", "2"]);
    assert.equal(await text("#notices"), "");

    await visit(`${LIST}&quant=nope&workload=chat&device_count=2`);
    assert.deepEqual(query(), { hardware: "rtx-3060-12gb", workload: "chat" });
    assert.match(await text("#notices"), /^Device count cannot be “2”.*A list has no such setting.*Quant cannot be “nope”/);
    takeFailedRequests();
  });

  it("says that it is waiting for a frozen server, gives up, and tries again", async () => {
    await visit(REPORT);
    await page.route("**/v1/**", () => {});
    await changeAtOnce(["concurrency", "2"]);
    await page.clock.fastForward(500);
    assert.match(await text("#waiting"), /^Loading|Still waiting/);
    await page.clock.fastForward(5000);
    assert.match(await text("#waiting"), /Still waiting/);
    await page.clock.fastForward(20_000);
    await settled();
    assert.match(await text("#error"), /did not answer within 20 seconds/);
    assert.equal(await text("#waiting"), "");
    assert.ok(await page.isHidden("#answer"));

    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.getByRole("link", { name: "Try again" }).click();
    await page.locator("#verdict").waitFor();
    assert.ok(await page.isHidden("#error"));
    assert.deepEqual(query(), { concurrency: "2" });
  });

  it("says that a stopped server, or a proxy in front of one, did not answer", async () => {
    await visit(LIST);
    for (const [users, answer, words] of [
      ["2", (route) => route.abort("connectionrefused"), /cannot be reached/],
      ["4", (route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }), /status 502/],
    ]) {
      await page.route("**/v1/**", answer);
      await changeAtOnce(["concurrency", users]);
      await settled();
      assert.match(await text("#error"), words);
      assert.equal(await page.locator("#results tbody tr").count(), 0);
      await page.unrouteAll();
    }
    takeFailedRequests();
  });
});
