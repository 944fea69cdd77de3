// Drop-downs that mirror the page's query.

import { byId, fill, html } from "./dom.js";
import { changed, currentQuery, withQuery } from "./links.js";

/** @import {Entry} from "./types.js" */

/** @typedef {[value: string, text: string]} Choice The value "" is the default. */

/**
 * @param {string[] | number[]} values
 * @returns {Choice[]}
 */
export const plainChoices = (values) => values.map((value) => [String(value), String(value)]);

/**
 * @param {Map<string, Entry>} entries
 * @returns {Choice[]}
 */
export const entryChoices = (entries) => [...entries.values()].map(({ id, name = id }) => [id, name]);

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

/**
 * @param {Map<string, Entry>} workloads
 * @param {URLSearchParams} settings
 * @returns {Choice[]} The standard one is the default.
 */
export const workloadChoices = (workloads, settings) =>
  [...workloads.values()].map(({ id, name = id, standard }) => [
    standard && settings.get("workload") !== id ? "" : id,
    name,
  ]);

/**
 * Lists in #other-settings those that `form` has no control for, and offers to reset them all.
 * @param {HTMLElement} form
 * @param {URLSearchParams} settings
 */
export function showOtherSettings(form, settings) {
  const controls = [...form.querySelectorAll("[name]")].map((control) => control.getAttribute("name"));
  const others = [...settings].filter(([name]) => !controls.includes(name));
  const reset = Object.fromEntries([...settings.keys(), ...controls].map((name) => [name, undefined]));
  const href = withQuery(location.pathname, changed(currentQuery(), reset));
  fill(
    byId("other-settings"),
    others.length > 0 && `Also set: ${others.map(([name, value]) => `${name} = ${value}`).join(", ")}. `,
    String(settings) !== "" && html("a", { href, "data-stay": "" }, "Reset all settings"),
  );
}

/**
 * On a phone the settings fold into one line, so that the answer comes first.
 * @param {HTMLElement} details
 */
export function foldOnPhone(details) {
  const narrow = matchMedia("(max-width: 50rem)");
  const fold = () => details.toggleAttribute("open", !narrow.matches);
  narrow.addEventListener("change", fold);
  fold();
}
