// Numbers and enums as people read them. An absent number is zero. Numbers follow
// catalog/base/format.h, and tests/format_cases.tsv holds both to one set of cases.

/** @import {Cost, Evaluation, Hardware, Model, Speed} from "./types.js" */

/** @param {number} value */
export const whole = (value = 0) => Math.round(value).toLocaleString("en-US");

/**
 * For a figure that is no estimate, such as an axis's tick or a marketed size.
 * @param {number} value
 */
export const exact = (value = 0) => value.toLocaleString("en-US");

/** @param {number} value */
export function tenths(value) {
  const count = Math.round(value * 10);
  return `${whole(Math.floor(count / 10))}.${count % 10}`;
}

/**
 * Shows no more digits than an estimate deserves: 0.004, 0.25, 8.4, 42, 1,008.
 * @param {number} value
 */
export function amount(value = 0) {
  if (value >= 9.95) return whole(value);
  if (value >= 0.995) return tenths(value);
  for (let places = 2; places <= 6; places++) {
    const digits = Math.round(value * 10 ** places);
    if (digits > 0) return `0.${String(digits).padStart(places, "0")}`;
  }
  return "0";
}

/** @param {number} value */
export const gib = (value = 0) => `${tenths(value)}\u00a0GiB`;

/** @param {number} usd */
export const dollars = (usd = 0) => `$${whole(usd)}`;

/**
 * Keeps cents only where they matter: $0.004, $5.67, $1,599, 2,500 EUR.
 * @param {number} value
 * @param {string} currency
 */
export function money(value = 0, currency = "USD") {
  const cents = Math.round(value * 100);
  const figure = cents < 10 ? amount(value) : cents < 10_000 && cents % 100 ? (cents / 100).toFixed(2) : whole(value);
  return currency === "USD" ? `$${figure}` : `${figure}\u00a0${currency}`;
}

/** @param {Cost} cost */
export const hourlyCost = ({ perHour, currency } = {}) => `${money(perHour, currency)} an hour`;

/** @param {number} tokensPerSecond */
export const rate = (tokensPerSecond = 0) => `${amount(tokensPerSecond)}\u00a0tok/s`;

/** @param {Speed} speed */
export const decodeRange = (speed) =>
  `${amount(speed.decodeLowTokensPerSecond)}–${amount(speed.decodeHighTokensPerSecond)}`;

/** @param {number} ms */
export function duration(ms = 0) {
  if (ms < 999.5) return `${Math.round(ms)}\u00a0ms`;
  if (ms < 120_000) return `${amount(ms / 1000)}\u00a0s`;
  return ms < 7_200_000 ? `${amount(ms / 60_000)}\u00a0min` : `${amount(ms / 3_600_000)}\u00a0h`;
}

/**
 * Counts in K of 1,024 where that is exact, so that a safe context stays safe.
 * @param {number} count
 */
export function tokens(count = 0) {
  if (count > 0 && count % 2 ** 20 === 0) return `${count / 2 ** 20}M`;
  return count > 0 && count % 2 ** 10 === 0 ? `${count / 2 ** 10}K` : whole(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {Record<string, string>} */
const LABELS = {
  VERDICT_TIGHT: "Tight fit",
  VERDICT_OFFLOAD: "With offload",
  BASIS_MEASURED_DEVICE: "Calibrated on this device",
  BASIS_SIMILAR_DEVICES: "Calibrated on similar devices",
  BASIS_EXTRAPOLATED: "Extrapolated from other devices",
  BASIS_ROUGH: "Rough, from size alone",
  PRICE_KIND_CARD: "Card only",
  PRICE_KIND_SYSTEM: "Whole machine",
  SEGMENT_CONSUMER: "Desktop card",
  SEGMENT_MINI_PC: "Mini PC",
  SEGMENT_CPU: "CPU",
  UPGRADE_KIND_BUDGET: "Budget pick",
};

/**
 * Names an enum's value, such as one added after this page was written.
 * @param {string} value As QUALITY_TIER_VERY_HIGH.
 * @param {string} prefix As QUALITY_TIER.
 */
export function label(value = "", prefix = "") {
  const words = value.slice(prefix.length + 1).replaceAll("_", " ");
  return LABELS[value] ?? words.slice(0, 1) + words.slice(1).toLowerCase();
}

/** @param {Evaluation} cell */
export const hasOutdatedPrice = (cell) => cell.caveats?.includes("CAVEAT_PRICE_OUTDATED") ?? false;

/**
 * What sort of price a cell's devices have, and when it held. No price is shown without this.
 * @param {Evaluation} cell
 */
export function priceSource(cell) {
  return [
    `${label(cell.priceBasis, "PRICE_BASIS").toLowerCase() || "unspecified"} price`,
    cell.priceDate?.replaceAll("-", "\u2011") ?? "undated",
    cell.cost?.condition === "CONDITION_USED" && "used",
    hasOutdatedPrice(cell) && "outdated",
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * The same, after what the price buys.
 * @param {Evaluation} cell
 */
export function priceTerms(cell) {
  const cards = cell.priceKind === "PRICE_KIND_CARD" && (cell.options?.deviceCount ?? 1) > 1;
  const kind = cards ? "Cards only" : label(cell.priceKind, "PRICE_KIND") || "Not known what it buys";
  return `${kind}, ${priceSource(cell)}`;
}

/**
 * What a cell's hardware costs, for the line under a heading.
 * @param {Evaluation} cell
 * @param {boolean} withComputer Whether to add the price with a computer around bare cards.
 */
export function priceLine(cell, withComputer) {
  const { currency, devices, host, total, rented } = cell.cost ?? {};
  if (rented) return `${hourlyCost(cell.cost)} to rent`;
  if (!devices) return total ? `about ${money(total, currency)} for the computer` : "no known price";
  const inAll = withComputer && host ? `, about ${money(total, currency)} with a computer` : "";
  return `${money(devices, currency)} (${priceTerms(cell).toLowerCase()})${inAll}`;
}

/** @param {string | number} text JSON gives a 64-bit integer as a string. */
export function parameters(text = 0) {
  const count = Number(text);
  if (count >= 999.5e9) return `${amount(count / 1e12)}T`;
  return count >= 999.5e6 ? `${amount(count / 1e9)}B` : `${amount(count / 1e6)}M`;
}

/** @param {Model} model */
export function modelSize(model) {
  const sparse = Number(model.activeParameterCount ?? Infinity) < Number(model.parameterCount);
  const active = sparse ? `, ${parameters(model.activeParameterCount)} active` : "";
  return `${parameters(model.parameterCount)} parameters${active}`;
}

/** @param {Hardware} hardware */
export const hardwareSize = (hardware) =>
  `${exact(hardware.memoryGib)}\u00a0GiB, ${whole(hardware.bandwidthGbPerSecond)}\u00a0GB/s`;

/** @param {Model} model */
export function modelFacts(model) {
  const context = model.maxContextTokens ? `up to ${tokens(model.maxContextTokens)} context` : "";
  const abilities = (model.capabilities ?? []).map((value) => label(value, "CAPABILITY").toLowerCase());
  return [modelSize(model), context, abilities.join(", ")].filter(Boolean).join(" · ");
}

/**
 * "2 × NVIDIA T4", or a machine's own name.
 * @param {Evaluation} cell
 * @param {string} deviceName
 */
export function setupName({ machineName, options: { deviceCount = 1 } = {} }, deviceName) {
  return machineName ?? (deviceCount > 1 ? `${deviceCount}× ${deviceName}` : deviceName);
}

/**
 * Drops the maker's words from a device's or machine's name, where there is little room.
 * @param {string} name
 * @param {string} [vendor]
 */
export const withoutBrand = (name, vendor) => name.replaceAll(`${vendor} `, "").replaceAll("GeForce ", "");

/**
 * The memory that a cell takes. A tight fit does without the optional headroom that `requiredGib` counts.
 * @param {Evaluation} cell
 */
export const neededGib = ({ fit, memory: { requiredGib = 0, headroomGib = 0 } = {} }) =>
  requiredGib - (fit === "FIT_TIGHT" ? headroomGib : 0);
