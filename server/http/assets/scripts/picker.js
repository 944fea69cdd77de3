// A text box that suggests what its text may mean, after the ARIA combobox pattern.

import { findMatches } from "./api.js";
import { fill, html } from "./dom.js";
import { noted } from "./widgets.js";

/** @import {Match, Named} from "./types.js" */

/**
 * @param {HTMLInputElement} input Has an id, and is the last child of a .picker.
 * @param {"model" | "hardware"} kind
 * @param {object} [options]
 * @param {(match: Match) => boolean} [options.keep] Whether a match belongs in this box.
 * @param {(match: Match) => void} [options.onPick] Called when the reader picks one.
 */
export function picker(input, kind, { keep = () => true, onPick = () => {} } = {}) {
  const { id } = input;
  const list = html("ul", { id: `${id}-options`, role: "listbox", "aria-label": "Matches", tabindex: -1, hidden: "" });
  const status = html("p", { id: `${id}-status`, class: "picker-status", role: "status" });
  input.after(list, status);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  /** @type {Match[]} */
  let entries = [];
  /** @type {Named | undefined} */
  let picked;
  let active = -1;
  let latest = 0;

  /** @param {number} index Of the entry that Enter picks, or -1. */
  function highlight(index) {
    active = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", String(i === index)));
    if (index < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {boolean} open
   * @param {string} [instead] What to say in the list's place.
   */
  function setOpen(open, instead) {
    latest++; // A search that is still under way must not undo this.
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    fill(status, !open && instead);
    highlight(-1);
  }

  /** @param {Named} entry */
  function set(entry) {
    picked = entry;
    input.value = entry.name;
    setOpen(false);
  }

  /** @param {Match} entry */
  function pick(entry) {
    set(entry);
    onPick(entry);
  }

  /** Returns the picked entry's id, or else what was typed, for the server to resolve. */
  const value = () => (picked?.name === input.value ? picked.id : input.value.trim());

  async function suggest() {
    const turn = ++latest;
    const { matches, problem } = await findMatches(kind, value()).catch((error) => ({
      matches: [],
      problem: `No suggestions. ${error.message}`,
    }));
    if (turn !== latest) return;
    entries = matches.filter(keep);
    fill(
      list,
      entries.map((entry, i) => {
        const option = html("li", { id: `${id}-option-${i}`, role: "option" }, noted(entry.name, entry.note));
        option.addEventListener("click", () => pick(entry));
        return option;
      }),
    );
    setOpen(entries.length > 0, problem || "Nothing in the catalog matches that.");
  }

  input.addEventListener("input", suggest);
  input.addEventListener("click", suggest);
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus in the box.
  input.addEventListener("keydown", (event) => {
    const { key } = event;
    if (key === "ArrowDown" && list.hidden) suggest();
    else if (list.hidden) return;
    else if (key === "ArrowDown") highlight((active + 1) % entries.length);
    else if (key === "ArrowUp") highlight((active > 0 ? active : entries.length) - 1);
    else if (key === "Escape") setOpen(false);
    else if ((key === "Enter" || key === "Tab") && active >= 0) pick(entries[active]);
    else return;
    if (key !== "Tab") event.preventDefault();
  });
  setOpen(false);

  return { set, value };
}
