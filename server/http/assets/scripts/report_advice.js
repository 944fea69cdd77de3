// What to do about it: improvements, commands, upgrades, questions and the card.

import { html } from "./dom.js";
import { gib, label, money, priceTerms, setupName, whole } from "./format.js";
import { cellLink, changed, optionSettings, pairLink } from "./links.js";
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
  const names = changedFields.flatMap((path) => /^options\.(.*)/.exec(path)?.[1] ?? []);
  // A group is replaced whole.
  const replaced = [...settings.keys()].filter((key) => names.includes(key.split(".")[0]));
  return {
    ...Object.fromEntries(replaced.map((key) => [key, undefined])),
    ...optionSettings(evaluation.options, names),
    quant: evaluation.quant,
  };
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

/** @param {Upgrade} upgrade */
function upgradePrice({ kind, evaluation: cell, cost, totalCost = 0 }) {
  if (!cost) return "No known price";
  const { currency, perHour, rented } = cell.cost ?? {};
  const adds = kind === "UPGRADE_KIND_MIXED_PAIR" || kind === "UPGRADE_KIND_SECOND_CARD";
  // The buyer may own some of the devices already, and may have asked for the whole machine's cost.
  const terms =
    cost === perHour
      ? `An hour, to ${rented ? "rent" : "own"}`
      : cost === cell.cost?.devices
        ? priceTerms(cell)
        : cost === cell.cost?.total
          ? "With a computer"
          : `For ${adds ? "the added card" : "what you lack"}. ${priceTerms(cell)}`;
  const total = totalCost > cost ? `. ${money(totalCost, currency)} with a computer` : "";
  return [html("b", "", money(cost, currency)), html("span", "quiet", terms + total)];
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
  return faq.map(({ code, question, answer }) =>
    html("details", { class: "faq", id: `faq-${code}` }, html("summary", "", question), html("p", "", answer)),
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
