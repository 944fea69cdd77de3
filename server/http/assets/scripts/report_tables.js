// The report's tables: by workload, by quant, and other models.

import { html } from "./dom.js";
import { amount, duration, gib, label, modelSize, neededGib, tokens } from "./format.js";
import { cellLink, changed, withQuery } from "./links.js";
import { decodeFigure, gradeBadge, noted, speedFootnote, table, verdictBadge } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Entry, Evaluation, Model, Report} from "./types.js" */
/** @import { Column } from "./widgets.js" */

/** @param {Evaluation} cell */
function memoryFigure(cell) {
  const { memory, fit } = cell;
  if (!memory) return "–";
  const needed = gib(neededGib(cell));
  if (fit === "FIT_TIGHT") return noted(needed, "before headroom");
  return fit === "FIT_OFFLOAD" ? noted(needed, `needs ${gib(memory.hostNeededGib)} of RAM`) : needed;
}

/** @type {Record<string, Column<Evaluation>>} */
export const COLUMNS = {
  grade: { title: "Grade", cell: gradeBadge },
  fit: { title: "Verdict", class: "minor", cell: verdictBadge },
  quant: { title: "Quant", class: "minor", cell: (cell) => cell.quant },
  memory: { title: "Memory", class: "number minor", cell: memoryFigure },
  decode: { title: "Decode", class: "number", cell: decodeFigure },
  ttft: { title: "First token", class: "number minor", cell: ({ speed }) => (speed ? duration(speed.ttftMs) : "–") },
  safeContext: {
    title: "Safe context",
    class: "number minor",
    cell: ({ safeContextTokens }) => (safeContextTokens ? tokens(safeContextTokens) : "–"),
  },
};

/**
 * A row's name and note. A phone has no room for the minor columns, so there the
 * fit and `extras` come here.
 * @param {Evaluation} cell
 * @param {Child | Child[]} name
 * @param {Child} note
 * @param {...string} extras
 */
export function rowName(cell, name, note, ...extras) {
  return [
    noted(name, note),
    html(
      "span",
      "phone",
      verdictBadge(cell),
      extras.map((extra) => ` · ${extra}`),
    ),
  ];
}

/**
 * A link that changes this report's settings without leaving the page.
 * @param {URLSearchParams} settings
 * @param {Record<string, unknown>} changes
 * @param {string} text
 */
export function settingLink(settings, changes, text) {
  return html("a", { href: withQuery(location.pathname, changed(settings, changes)), "data-stay": "" }, text);
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @param {Map<string, Entry>} entries
 * @returns {Child[]}
 */
export function workloadTable({ workloads = [], evaluation }, settings, entries) {
  /** @param {Evaluation} cell */
  function name(cell) {
    const { workload, quant, options } = cell;
    const sizes = { cached_tokens: undefined, prompt_tokens: undefined, output_tokens: undefined };
    const link = settingLink(settings, { workload, quant, ...sizes }, entries.get(workload)?.name ?? workload);
    return rowName(cell, link, options?.contextTokens ? `${tokens(options.contextTokens)} context` : undefined);
  }
  const { grade, fit, memory, decode, ttft, safeContext } = COLUMNS;
  const columns = [{ title: "Workload", cell: name }, grade, fit, memory, decode, ttft, safeContext];
  const current = workloads.find((cell) => cell.workload === evaluation.workload);
  return [workloads.length > 0 && table("By workload", columns, workloads, current), speedFootnote(workloads)];
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @param {Map<string, Entry>} runtimes
 * @returns {Child[]}
 */
export function quantTable({ quants = [], quantDetails = [], recommendedQuant, evaluation }, settings, runtimes) {
  /** @param {Evaluation} cell */
  function name(cell) {
    const { quant } = cell;
    const { bitsPerWeight, tier } = quantDetails[quants.indexOf(cell)] ?? {};
    const note = [
      bitsPerWeight && `${amount(bitsPerWeight)} bits`,
      `${label(tier, "QUALITY_TIER").toLowerCase()} quality`,
      !cell.publishedFileKnown && "no known file",
    ];
    const link = settingLink(settings, { quant }, quant);
    const pill = quant === recommendedQuant && cell.speed && html("span", "pill", "Recommended");
    return rowName(cell, [link, " ", pill], note.filter(Boolean).join(", "));
  }
  const rows = [...quants].sort((a, b) => (a.memory?.fileGib ?? 0) - (b.memory?.fileGib ?? 0));
  /** @type {Column<Evaluation>} */
  const file = { title: "File", class: "number minor", cell: ({ memory }) => (memory ? gib(memory.fileGib) : "–") };
  /** @type {Column<Evaluation>} */
  const runtime = {
    title: "Runtime",
    class: "minor",
    cell: ({ options }) => runtimes.get(options?.runtime ?? "")?.name,
  };
  const { grade, fit, memory, decode, safeContext } = COLUMNS;
  const columns = [{ title: "Quant", cell: name }, grade, fit, runtime, file, memory, decode, safeContext];
  const current = rows.find((cell) => cell.quant === evaluation.quant);
  return [rows.length > 0 && table("By quant", columns, rows, current), speedFootnote(rows)];
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @param {Map<string, Model>} models
 * @returns {Child[]}
 */
export function moreModelsTable({ moreModels = [] }, settings, models) {
  /** @param {Evaluation} cell */
  function name(cell) {
    const model = models.get(cell.modelId);
    const link = html("a", { href: cellLink(cell, settings) }, model?.name ?? cell.modelId);
    return rowName(cell, link, model && modelSize(model), cell.quant);
  }
  const { grade, fit, quant, memory, decode } = COLUMNS;
  const columns = [{ title: "Model", cell: name }, grade, fit, quant, memory, decode];
  return [moreModels.length > 0 && table("More models", columns, moreModels), speedFootnote(moreModels)];
}
