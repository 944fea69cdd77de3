// Each kind of page works in Firefox too. The other files test the details.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";

import { openFirefox } from "./firefox.mjs";
import { startServer } from "./site.mjs";

const { FIREFOX, CI } = process.env;
const [ENTER, ARROW_DOWN] = ["\ue007", "\ue015"];
const [MODEL, HARDWARE] = ["qwen3-8b", "rtx-3060-12gb"];
const SETTLED = 'body[aria-busy="false"]';

describe("in Firefox", { skip: !FIREFOX && !CI && "Firefox is not installed" }, () => {
  let server, origin, firefox;
  const api = async (path) => (await fetch(`${origin}/v1/${path}`)).json();

  before(async () => {
    assert.ok(FIREFOX, "CI needs firefox-esr on PATH, or $FIREFOX");
    [{ server, origin }, firefox] = await Promise.all([startServer(), openFirefox(FIREFOX)]);
  });
  afterEach(() => assert.deepEqual(firefox.problems.splice(0), []));
  after(async () => {
    server?.kill();
    await firefox?.close();
  });

  it("a search leads to the report, whose settings follow the keyboard and the back button", async () => {
    await firefox.visit(origin);
    await firefox.type("#model", MODEL);
    await firefox.type("#hardware", HARDWARE + ENTER);
    const { summary } = await api(`evaluate?model=${MODEL}&hardware=${HARDWARE}`);
    assert.equal(await firefox.text("#verdict .summary p"), summary);
    await firefox.text("#context .plot circle");

    await firefox.type("[name=concurrency]", ARROW_DOWN);
    assert.match(await firefox.text(`${SETTLED} #other-settings a`), /^Reset/);
    assert.match(await firefox.text("#verdict .figures"), /2 users at once/);
    await firefox.back();
    await firefox.text(`${SETTLED} #other-settings:empty`);
    assert.equal(await firefox.text("#verdict .summary p"), summary);
  });

  it("a list has its rows and its plot", async () => {
    await firefox.visit(`${origin}/?model=${MODEL}`);
    assert.match(await firefox.text("#results tbody tr"), /tok\/s/);
    await firefox.text(".plot .point");
  });

  it("the serving page gives the command of the cheapest plan", async () => {
    await firefox.visit(`${origin}/serve?model=${MODEL}&requests_per_second=2`);
    const { plans } = await api(`plan?model=${MODEL}&requests_per_second=2&limit=1`);
    assert.equal(await firefox.text("#plan code"), plans[0].commands[0].command);
  });

  it("the card has a speed", async () => {
    await firefox.visit(`${origin}/embed/${MODEL}-on-${HARDWARE}`);
    assert.match(await firefox.text(".spread b"), /^\d+\stok\/s/);
  });
});
