// Finds which setting of an address the server refused, and says so in plain words.

import { Refusal } from "./api.js";

/** @import {Choice} from "./selectors.js" */

/** What a page is about. It cannot go on without them. */
const SUBJECTS = ["model", "hardware"];

/**
 * Spells out the API's field names in a message, but not in the text that it quotes.
 * @param {string} message
 */
export const withoutFieldNames = (message) =>
  message.replace(/"[^"]*"|\b[a-z]+(_[a-z][a-z\d]*)+\b/g, (match, name) => (name ? match.replaceAll("_", " ") : match));

/**
 * @param {unknown} error
 * @param {URLSearchParams} query
 * @returns {{name: string, value: string, reason: string} | undefined} Nothing if no setting is to blame.
 */
export function refusedSetting(error, query) {
  if (!(error instanceof Refusal)) return undefined;
  // A refusal starts with the field's path, as in "options.parallel.tensor: must be…".
  const [, path = "", why = ""] = /^([\w.]+)(?:\[\d+\])?: (.*)/s.exec(error.message) ?? [];
  const settings = [...query].filter(([name, value]) => value && !SUBJECTS.includes(name));
  /** @param {string} name */
  const isField = (name) => `.${path}`.endsWith(`.${name}`);
  const blamed =
    settings.find(([name]) => isField(name) || error.message.startsWith(`"${name}"`)) ??
    // A list sends `quant` as `quants`, and a group such as `parallel` may be refused whole.
    settings.find(([name]) => isField(`${name}s`) || isField(name.split(".")[0])) ??
    // A page may send a setting under another name.
    settings.find(([, value]) => why.includes(`"${value}"`) || why.endsWith(`not ${value}`));
  if (!blamed) return undefined;
  const reason = withoutFieldNames(why || "there is no such setting")
    .replace(`"${blamed[1]}" is `, "it is ")
    .replace(/^must /, "it must ");
  return { name: blamed[0], value: blamed[1], reason: `${reason[0].toUpperCase()}${reason.slice(1)}.` };
}

/**
 * Refuses a setting that only the page knows, in the server's form, unless it is one of `choices`.
 * @param {string} name
 * @param {Choice[]} choices
 * @param {URLSearchParams} query
 */
export function checkChoice(name, choices, query) {
  const values = choices.flatMap(([value]) => value || []);
  const value = query.get(name);
  if (value && !values.includes(value)) throw new Refusal(`${name}: must be “${values.join("”, “")}” or left out`);
}

/**
 * What to call a setting: its label in `form`, or else its name in words.
 * @param {string} name
 * @param {HTMLElement} [form]
 */
export function settingTitle(name, form) {
  const control = form?.querySelector(`[name="${CSS.escape(name)}"]`);
  const title = control?.closest("label")?.firstChild?.textContent?.trim() || name.replace(/[_.]/g, " ");
  return title[0].toUpperCase() + title.slice(1);
}
