// Launch commands, one tab each.

import { fill, html } from "./dom.js";
import { copyable, findingList } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Command} from "./types.js" */

/** The tab that the reader chose, which outlasts any change of settings but the runtime. */
let chosen = { title: "", runtime: "" };

/**
 * @param {Command[]} all
 * @param {URLSearchParams} settings
 * @returns {Child[]} Empty if there is no command.
 */
export function commandTabs(all, settings) {
  if (all.length === 0) return [];
  const runtime = settings.get("runtime") ?? "";
  const shown = html("div");
  const buttons = all.map(({ title }) => html("button", { type: "button" }, title));
  /** @param {number} index */
  function show(index) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(i === index)));
    const { command, title, notes } = all[index];
    fill(shown, copyable(command, `the ${title} command`), findingList(notes));
  }
  buttons.forEach((button, i) =>
    button.addEventListener("click", () => {
      chosen = { title: all[i].title, runtime };
      show(i);
    }),
  );
  const kept = all.findIndex(({ title }) => title === chosen.title && runtime === chosen.runtime);
  show(Math.max(kept, 0));
  return [html("div", { class: "tabs", role: "group", "aria-label": "Runtime" }, buttons), shown];
}
