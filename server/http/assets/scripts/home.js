// The home page, /: pick a model and hardware, or one of them to list the other.
// The pages of choices have the same search boxes.

import { browse } from "./browse.js";
import { byId } from "./dom.js";
import { changed, currentSettings, pairLink, withQuery } from "./links.js";
import { listSettings } from "./list_settings.js";
import { machineButton, settingsFor } from "./machine.js";
import { picker } from "./picker.js";

const { model = "", hardware = "" } = byId("home").dataset;

/**
 * @param {"model" | "hardware"} kind
 * @param {string} id Of what the box holds as the page loads, if the server knew it.
 */
function searchBox(kind, id) {
  const input = /** @type {HTMLInputElement} */ (byId(kind));
  const box = picker(input, kind);
  if (id) box.set({ id, name: input.defaultValue });
  return box;
}

const boxes = { model: searchBox("model", model), hardware: searchBox("hardware", hardware) };

/**
 * Goes to the report or the list for what the boxes hold.
 * @param {(settings: URLSearchParams) => URLSearchParams} keep Which of this page's settings go along.
 */
function check(keep = (settings) => settings) {
  const names = { model: boxes.model.value(), hardware: boxes.hardware.value() };
  if (names.model && names.hardware) {
    location.assign(pairLink("can-run", names.model, names.hardware, keep(currentSettings())));
  } else if (names.model || names.hardware) {
    location.assign(withQuery("/", changed(keep(listSettings(names.model ? "model" : "hardware")), names)));
  } else {
    byId("model").focus();
  }
}

byId("pair").addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});

byId("pair-help").append(
  machineButton(boxes.hardware.value, (machine) => {
    boxes.hardware.set(machine);
    check((settings) => settingsFor(machine, settings));
  }),
);

if (document.getElementById("results")) browse(model, boxes.hardware.set);
