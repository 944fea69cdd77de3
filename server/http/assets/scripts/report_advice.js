// What to do about it: improvements, commands, upgrades, questions and the card.

import { fill, html } from "./dom.js";
import { dollars, gib, label, priceTerms, setupName, whole } from "./format.js";
import { cellLink, changed, pairLink } from "./links.js";
import { settingLink } from "./report_tables.js";
import { copyable, decodeLine, findingList, gradeBadge, verdictBadge } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Evaluation, Improvement, Report, Upgrade} from "./types.js" */

/** @param {Evaluation} cell */
function outcome(cell) {
  return html(
    "p",
    "outcome",
    gradeBadge(cell),
    verdictBadge(cell),
    html("span", "quiet", `${cell.quant}, ${decodeLine(cell)}`),
  );
}

/**
 * Returns the settings that make an improvement.
 * @param {Improvement} improvement
 * @param {URLSearchParams} settings
 */
function changesOf({ evaluation, changedFields = [] }, settings) {
  /** @type {Record<string, unknown>} */
  const options = { ...evaluation.options };
  /** @type {Record<string, unknown>} */
  const changes = { quant: evaluation.quant };
  for (const path of changedFields.filter((field) => field.startsWith("options."))) {
    const name = path.slice("options.".length);
    const value = options[name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())];
    // A message is one setting for each of its fields, and is replaced whole.
    for (const key of settings.keys()) if (key.startsWith(`${name}.`)) changes[key] = undefined;
    if (value instanceof Object) {
      for (const [field, part] of Object.entries(value))
        changes[`${name}.${field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`] = part;
    } else {
      changes[name] = value;
    }
  }
  return changes;
}

/**
 * Another machine has an address of its own.
 * @param {Improvement} step
 * @param {URLSearchParams} settings
 */
function tryLink(step, settings) {
  return step.changedFields?.includes("machine")
    ? html("a", { href: cellLink(step.evaluation, changed(settings, changesOf(step, settings))) }, "Try it")
    : settingLink(settings, changesOf(step, settings), "Try it");
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @returns {Child[]}
 */
export function improvements({ improvements: steps = [] }, settings) {
  if (steps.length === 0) return [html("p", "quiet", "No change of settings was found that makes this better.")];
  return [
    html(
      "ol",
      "steps",
      steps.map((step) =>
        html("li", "", html("p", "", step.message, " ", tryLink(step, settings)), outcome(step.evaluation)),
      ),
    ),
  ];
}

/**
 * @param {Report} report
 * @returns {Child[]}
 */
export function commands({ commands: all = [], commandNotes }) {
  const shown = html("div");
  const buttons = all.map(({ title }) => html("button", { type: "button" }, title));
  /** @param {number} index */
  function choose(index) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(i === index)));
    const { command, title, notes } = all[index];
    fill(shown, copyable(command, `the ${title} command`), findingList(notes));
  }
  buttons.forEach((button, i) => button.addEventListener("click", () => choose(i)));
  if (all.length === 0) return [findingList(commandNotes)];
  choose(0);
  return [
    html("div", { class: "tabs", role: "group", "aria-label": "Runtime" }, buttons),
    shown,
    findingList(commandNotes),
  ];
}

/** @param {Upgrade} upgrade */
function upgradePrice({ kind, evaluation, costUsd, totalCost = 0 }) {
  if (!costUsd) return "No known price";
  const terms = kind === "UPGRADE_KIND_MIXED_PAIR" ? "For the added card" : priceTerms(evaluation);
  const total = totalCost > costUsd ? `. ${dollars(totalCost)} with a computer` : "";
  return [html("b", "", dollars(costUsd)), html("span", "quiet", terms + total)];
}

/**
 * @param {Upgrade} upgrade
 * @param {URLSearchParams} settings
 */
function upgradeCard(upgrade, settings) {
  const { evaluation: cell, memoryDifferenceGib: memory = 0, bandwidthDifferenceGbPerSecond: bandwidth = 0 } = upgrade;

  const href = cellLink(cell, changed(settings, { backend: undefined }));
  const differences = [
    memory && `${gib(Math.abs(memory))} ${memory > 0 ? "more" : "less"} memory`,
    bandwidth && `${whole(Math.abs(bandwidth))}\u00a0GB/s ${bandwidth > 0 ? "more" : "less"} bandwidth`,
  ];
  return html(
    "li",
    "upgrade",
    html("span", "pill", label(upgrade.kind, "UPGRADE_KIND")),
    html("h3", "", html("a", { href }, setupName(cell, upgrade.hardwareName))),
    html("p", "quiet", differences.filter(Boolean).join(", ")),
    outcome(cell),
    findingList(upgrade.reasons),
    html("p", "price", upgradePrice(upgrade)),
  );
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @returns {Child[]}
 */
export function upgrades({ upgrades: all = [], upgradeNotes }, settings) {
  return [
    all.length > 0 &&
      html(
        "ul",
        "upgrades",
        all.map((upgrade) => upgradeCard(upgrade, settings)),
      ),
    findingList(upgradeNotes),
  ];
}

/**
 * @param {Report} report
 * @returns {Child[]}
 */
export function questions({ faq = [] }) {
  return faq.map(({ question, answer }) =>
    html("details", "faq", html("summary", "", question), html("p", "", answer)),
  );
}

/**
 * @param {Report} report
 * @param {URLSearchParams} settings
 * @returns {Child[]}
 */
export function embedding({ model, hardware, evaluation }, settings) {
  const src = location.origin + pairLink("embed", model.id, evaluation.machineId ?? hardware.id, settings);
  const frame = html("iframe", {
    src,
    width: 400,
    height: 180,
    frameborder: 0,
    loading: "lazy",
    title: `${model.name} on ${setupName(evaluation, hardware.name)}`,
  });
  // The browser escapes the attributes as it writes them out.
  return [html("div", "embedding", frame, copyable(frame.outerHTML, "the card's HTML"))];
}
