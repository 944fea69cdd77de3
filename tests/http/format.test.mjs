// The pages print numbers as the server and the command line do.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  amount,
  dollars,
  duration,
  gib,
  money,
  parameters,
  rate,
  tokens,
  whole,
} from "../../server/http/assets/scripts/format.js";

const FORMATS = { count: whole, figure: amount, gib, rate, duration, dollars, money, tokens, parameters };

const [, , ...cases] = readFileSync(new URL("../format_cases.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n");

test("the cases that the C++ shares", () => {
  assert.ok(cases.length > Object.keys(FORMATS).length);
  for (const line of cases) {
    const [kind, value, text] = line.split("\t");
    // A page keeps a figure on one line with its unit.
    assert.equal(FORMATS[kind](Number(value)), text.replaceAll(" ", "\u00a0"), line);
  }
});
