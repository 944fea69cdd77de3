// Drop-downs that mirror the page's query.

import { fill, html } from "./dom.js";

/** @typedef {[value: string, text: string]} Choice The value "" is the default. */

/**
 * @param {string[] | number[]} values
 * @returns {Choice[]}
 */
export const plainChoices = (values) => values.map((value) => [String(value), String(value)]);

/** @type {Choice[]} */
export const USER_CHOICES = [["", "1"], ...plainChoices([2, 4, 8, 16, 32, 64, 128, 256])];

/**
 * Offers `choices`, and `value` too if the address holds one that they lack.
 * @param {HTMLElement} form
 * @param {string} name
 * @param {Choice[]} choices
 * @param {string | null} value
 */
export function offer(form, name, choices, value) {
  const select = /** @type {HTMLSelectElement} */ (form.querySelector(`select[name="${name}"]`));
  const all = choices.some(([known]) => known === (value ?? ""))
    ? choices
    : [...choices, ...plainChoices([value ?? ""])];
  fill(
    select,
    all.map(([known, text]) => html("option", { value: known }, text)),
  ).value = value ?? "";
}
