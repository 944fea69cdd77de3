// The home page, /: pick a model and hardware, or one of them to list the other.
// The pages of choices have the same search boxes.

import { browse } from "./browse.js";
import { byId } from "./dom.js";
import { changed, currentSettings, pairLink, withQuery } from "./links.js";
import { listSettings } from "./list_settings.js";
import { machineButton } from "./machine.js";
import { picker } from "./picker.js";

const form = /** @type {HTMLFormElement} */ (byId("pair"));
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

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const names = { model: boxes.model.value(), hardware: boxes.hardware.value() };
  if (names.model && names.hardware) {
    location.assign(pairLink("can-run", names.model, names.hardware, currentSettings()));
  } else if (names.model || names.hardware) {
    location.assign(withQuery("/", changed(listSettings(names.model ? "model" : "hardware"), names)));
  } else {
    byId("model").focus();
  }
});

byId("pair-help").append(
  machineButton(boxes.hardware.value, (machine) => {
    boxes.hardware.set(machine);
    form.requestSubmit();
  }),
);

if (document.getElementById("results")) browse(model, boxes.hardware.set);
