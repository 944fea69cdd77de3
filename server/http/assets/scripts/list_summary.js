// What a list holds, and what it assumed, in words.

import { MAX_ROWS } from "./api.js";
import { html } from "./dom.js";
import { counted, exact, rate, tokens, whole } from "./format.js";
import { verdictBadge } from "./widgets.js";

/** @import {Entry, Evaluation, Listing} from "./types.js" */

/** From best to worst. */
const VERDICTS = ["RUNS_WELL", "TIGHT", "OFFLOAD", "LOW_QUALITY", "TOO_SLOW"].map((name) => `VERDICT_${name}`);

/**
 * "12 of 94 devices can run it at 30 tok/s or more". Both counts follow the filters.
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @param {Evaluation[]} cells
 */
export function tally({ model, catalog }, settings, cells) {
  if (cells.length === MAX_ROWS) return `The best ${whole(MAX_ROWS)} ${model ? "setups" : "models"}`;
  /** @param {Evaluation[]} some */
  const countOf = (some) => new Set(some.map((cell) => (model ? cell.hardwareId : cell.modelId))).size;
  const segment = settings
    .get("segment")
    ?.toUpperCase()
    .replace(/^(SEGMENT_)?/, "SEGMENT_");
  const devices = [...catalog.devices.values()].filter((device) => !segment || device.segment === segment);
  const total = model ? counted(devices.length, "device") : counted(catalog.models.size, "model");
  const least = settings.get("min_decode_tokens_per_second");
  const usable = countOf(cells.filter((cell) => !cell.tooSlow));
  return [
    cells.length > 0 ? `${whole(countOf(cells))} of ${total}` : `None of the ${total}`,
    model ? " can run it" : " can run on it",
    settings.has("quant") && ` at ${cells[0]?.quant ?? settings.get("quant")}`,
    settings.has("fits") && " without offload",
    least && ` at ${least}\u00a0tok/s or more`,
    usable < countOf(cells) && `, ${usable ? whole(usable) : "none"} of them at a usable speed`,
  ]
    .filter(Boolean)
    .join("");
}

/**
 * @param {Listing} listing
 * @param {Evaluation[]} cells
 */
export function verdictCounts({ model }, cells) {
  return html(
    "ul",
    { class: "verdict-counts", "aria-label": "Rows with each verdict" },
    // A device has a row for each count of it.
    model && html("li", "quiet", `${counted(cells.length, "setup")}:`),
    VERDICTS.map((verdict) => {
      const count = cells.filter((cell) => cell.verdict === verdict).length;
      return count > 0 && html("li", "", verdictBadge({ verdict }), " ", html("b", "", whole(count)));
    }),
  );
}

/**
 * @param {Entry} workload
 * @param {Evaluation[]} cells
 */
export function workloadLine(workload, cells) {
  const { name, id, promptTokens, outputTokens, contextTokens, usableTokensPerSecond } = workload;
  const users = cells[0].options?.concurrency ?? 1;
  const capped = cells.some(({ caveats }) => caveats?.includes("CAVEAT_CONTEXT_CAPPED"));
  return html(
    "p",
    { id: "workload-line", class: "quiet" },
    "The figures are for ",
    html("b", "", name ?? id),
    `: a ${whole(promptTokens)}-token prompt and a ${whole(outputTokens)}-token answer in a ${tokens(contextTokens)} context` +
      `${capped ? " (less if that is past the model's limit)" : ""}, for ${counted(users, "user")}. Under ${rate(usableTokensPerSecond)} counts as too slow.`,
  );
}

/**
 * Says how many rows lean on RAM, and what its size and speed were taken to be.
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @param {Evaluation[]} cells
 */
export function ramLine({ hardware }, settings, cells) {
  const { devices, processor, ramGib } = hardware?.parts ?? {};
  const offloaded = cells.filter((cell) => cell.fit === "FIT_OFFLOAD");
  const [{ options, caveats } = cells[0]] = offloaded;
  const sizeStated = ramGib || settings.has("host_memory_gib");
  const size = `${exact(options?.hostMemoryGib)}\u00a0GiB`;
  const keep = `${whole(offloaded.length)} of the rows ${offloaded.length === 1 ? "keeps" : "keep"} part of the model in RAM`;
  const mayAssumeSpeed = !processor && (offloaded.length > 0 || devices?.length === 0);
  const words = [
    offloaded.length > 0 &&
      (sizeStated
        ? `${keep}, where it may take ${size}. `
        : [`${keep}, `, html("b", "", `assuming ${size} of free RAM`), ". "]),
    offloaded.length > 0 && !sizeStated && hardware && "Set “RAM”, in the settings above, to what you have. ",
    mayAssumeSpeed &&
      caveats?.includes("CAVEAT_HOST_ASSUMED") &&
      `The RAM's speed is taken to be ${exact(options?.hostBandwidthGbPerSecond)}\u00a0GB/s` +
        (hardware ? "; describe the machine with its processor to use your own." : "."),
  ].flatMap((part) => part || []);
  const style = hardware && offloaded.length > 0 && !sizeStated ? "assumed" : "quiet";
  return words.length > 0 && html("p", { id: "ram-line", class: style }, words);
}
