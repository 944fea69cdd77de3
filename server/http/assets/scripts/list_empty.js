// Why a list is empty, and which change would fill it. Both are found by asking the server with fewer filters.

import { matrix } from "./api.js";
import { html } from "./dom.js";
import { rate } from "./format.js";
import { changed, currentQuery, withQuery } from "./links.js";
import { listed } from "./list_rows.js";
import { matrixQuery } from "./list_settings.js";

/** @import {Child} from "./dom.js" */
/** @import {Listing} from "./types.js" */

/** @typedef {[words: string, changes: Record<string, string>]} Step */

/** What it is to drop each setting. */
const RELAXATIONS = {
  quant: "Use the best quant for each",
  min_decode_tokens_per_second: "Drop the minimum speed",
  fits: "Allow offload to RAM",
  segment: "Look at every kind of machine",
  device_counts: "Look at 1, 2 or 4 cards",
  host_memory_gib: "Drop the limit on RAM for offload",
  concurrency: "Serve one user",
};

/** @type {Step[]} */
const LARGER_HARDWARE = [
  ["Look at machines with 8 cards", { device_counts: "8" }],
  ["Allow 512 GiB of RAM for offload", { host_memory_gib: "512" }],
];

/**
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 */
async function reasonFor(listing, settings) {
  const query = matrixQuery(listing, settings);
  const unfiltered = { ...query, min_decode_tokens_per_second: "" };
  const [fastest] = await matrix({ ...unfiltered, rank_by: "decode" }, 1);
  if (fastest) {
    const { name } = listed(listing, settings, fastest);
    return `The fastest is ${name}, with ${rate(fastest.speed?.decodeTokensPerSecond)} at ${fastest.quant}.`;
  }
  if ((await matrix({ ...unfiltered, worst_fit: "offload" }, 1)).length > 0)
    return "Nothing fits wholly in the GPUs' memory, so it takes offload to RAM.";
  if ((await matrix({ ...unfiltered, worst_fit: "too_large" }, 1)).length > 0) {
    return listing.model
      ? "With these settings the model needs more memory than any of them has."
      : "With these settings every model needs more memory than this hardware has.";
  }
  // Nothing is supported, mostly for one reason.
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { reason } of await matrix({ ...unfiltered, worst_fit: "" }, 50)) {
    if (reason) counts.set(reason.message, (counts.get(reason.message) ?? 0) + 1);
  }
  const [[commonest] = ["The catalog has nothing of that kind."]] = [...counts].sort((a, b) => b[1] - a[1]);
  // A later sentence may advise setting a field of the API, which a list has no control for.
  return commonest.replace(/(?<=\.) [^.]*\b[a-z]+_[a-z]+\b[^.]*\./g, "");
}

/**
 * Returns the changes that each lead to some rows.
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 */
async function stepsFor(listing, settings) {
  const set = Object.entries(RELAXATIONS).filter(([name]) => settings.has(name));
  /** @type {Step[][]} */
  const rounds = [
    [
      ...set.map(([name, words]) => /** @type {Step} */ ([words, { [name]: "" }])),
      ...(listing.model ? LARGER_HARDWARE : []),
    ],
    [["Clear the filters", Object.fromEntries(set.map(([name]) => [name, ""]))]],
  ];
  const helpful = [];
  for (const round of rounds) {
    for (const step of round) {
      if ((await matrix(matrixQuery(listing, changed(settings, step[1])), 1)).length > 0) helpful.push(step);
    }
    if (helpful.length > 0) break;
  }
  return helpful;
}

/**
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @returns {Promise<Child[]>}
 */
export async function explainEmpty(listing, settings) {
  const [reason, steps] = await Promise.all([reasonFor(listing, settings), stepsFor(listing, settings)]);
  const links = steps.map(([words, changes]) =>
    html("a", { href: withQuery("/", changed(currentQuery(), changes)), "data-stay": "" }, words),
  );
  const otherwise = listing.model
    ? "Describe a larger machine above, or try a smaller model."
    : "Describe another machine above.";
  return [
    html("p", { id: "reason" }, reason),
    html("p", "next-steps", html("b", "", "Next step:"), links.length > 0 ? links : html("span", "", otherwise)),
  ];
}
