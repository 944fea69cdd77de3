// Describes a machine by its parts, in a dialog. The parts become a name that the
// server resolves, so a machine goes wherever a device's id does.

import { findMatches } from "./api.js";
import { fill, html } from "./dom.js";
import { currentSettings, pairLink, without } from "./links.js";
import { picker } from "./picker.js";
import { withoutFieldNames } from "./refusals.js";

/** @import {DeviceGroup, Match, Parts} from "./types.js" */

/** More would make a name too long for an address. */
const MAX_KINDS_OF_GPU = 4;

/**
 * Returns the name of these parts, as in 2x-rtx-3090-24gb+64gb-ram.
 * @param {{devices: {id: string, count: number}[], processor?: {id: string}, ramGib: number}} parts
 */
export function nameOfParts({ devices, processor, ramGib }) {
  return [
    ...devices.map(({ id, count }) => (count > 1 ? `${count}x-${id}` : id)),
    processor?.id || (devices.length === 0 && "no-gpu"),
    ramGib > 0 && `${ramGib}gb-ram`,
  ]
    .filter(Boolean)
    .join("+");
}

/** @param {Match} match */
const isOneGpu = ({ id, parts }) => parts?.devices[0]?.id === id;
/** @param {Match} match */
const isProcessor = ({ id, parts }) => parts?.processor?.id === id;

let searchBoxCount = 0;

/**
 * @param {string} title
 * @param {string} placeholder
 * @param {Parameters<typeof picker>[2]} options
 */
function searchBox(title, placeholder, options) {
  const input = html("input", { id: `part-${++searchBoxCount}`, placeholder });
  const element = html("div", "picker", html("label", { for: input.id }, title), input);
  return { element, input, ...picker(input, "hardware", options) };
}

/**
 * The fields for some like GPUs.
 * @param {DeviceGroup | undefined} group
 * @param {() => void} onChange
 */
function gpuRow(group, onChange) {
  let unified = group?.unified ?? false;
  /** @param {Match} [match] */
  function onPick(match) {
    unified = match?.parts?.devices[0].unified ?? false;
    onChange();
  }
  const box = searchBox("GPU", "Such as RTX 3090", { keep: isOneGpu, onPick });
  box.input.required = true;
  box.input.addEventListener("input", () => onPick());
  if (group) box.set(group);
  const count = html("input", { type: "number", min: 1, required: "", value: group?.count ?? 1 });
  const remove = html("button", { type: "button" }, "Remove");
  return {
    element: html("div", "gpu-row", box.element, html("label", "", "How many", count), remove),
    input: box.input,
    remove,
    read: () => ({ id: box.value(), count: count.valueAsNumber, unified }),
  };
}

/**
 * The fields for a whole machine.
 * @param {Parts} [parts] What they start with.
 */
function machineFields(parts) {
  /** @type {ReturnType<typeof gpuRow>[]} */
  let rows = [];
  const noGpu = html("input", { type: "checkbox", checked: parts?.devices.length === 0 });
  const add = html("button", { type: "button" }, "Add a different GPU");
  const gpus = html("fieldset", { "aria-label": "GPUs" }, add);
  const ram = html("input", { type: "number", min: 1, step: "any", value: parts?.ramGib || undefined });
  const processor = searchBox("Processor (optional)", "Sets the RAM's speed", {
    keep: isProcessor,
    onPick: (match) => (ram.value ||= String(match.parts?.ramGib)),
  });
  if (parts?.processor) processor.set(parts.processor);
  const host = html("fieldset", { class: "host", "aria-label": "Computer" });
  fill(host, html("label", "", "RAM, in GB", ram), processor.element);
  const hint = html("p", "quiet");

  const devices = () => (noGpu.checked ? [] : rows.map((row) => row.read()));

  function update() {
    const unified = devices().some((device) => device.unified);
    gpus.hidden = gpus.disabled = ram.required = noGpu.checked;
    host.hidden = host.disabled = unified;
    add.hidden = unified || rows.length >= MAX_KINDS_OF_GPU;
    for (const row of rows) row.remove.hidden = rows.length === 1;
    if (unified) fill(hint, "This GPU's memory is the machine's RAM, so there is nothing more to set.");
    else if (noGpu.checked) fill(hint, "The processor runs the model from RAM.");
    else fill(hint, "RAM holds what does not fit on the GPUs. If you leave it empty, the answer says what it assumed.");
  }

  /** @param {DeviceGroup} [group] */
  function addRow(group) {
    const row = gpuRow(group, update);
    row.remove.addEventListener("click", () => {
      rows = rows.filter((other) => other !== row);
      row.element.remove();
      update();
      rows[0].input.focus();
    });
    rows.push(row);
    add.before(row.element);
    update();
    return row;
  }

  for (const group of parts?.devices.length ? parts.devices : [undefined]) addRow(group);
  add.addEventListener("click", () => addRow().input.focus());
  noGpu.addEventListener("change", update);
  return {
    elements: [html("label", "switch", "No GPU", noGpu), gpus, host, hint],
    name: () =>
      nameOfParts(
        host.disabled
          ? { devices: devices(), ramGib: 0 }
          : { devices: devices(), processor: { id: processor.value() }, ramGib: ram.valueAsNumber },
      ),
  };
}

/**
 * @param {Parts | undefined} parts
 * @param {(machine: Match) => void} onDescribed
 */
function openDialog(parts, onDescribed) {
  const fields = machineFields(parts);
  const alert = html("p", { class: "alert", role: "alert", hidden: "" });
  const cancel = html("button", { type: "button" }, "Cancel");
  const form = html(
    "form",
    { autocomplete: "off", spellcheck: "false" },
    html("h2", { id: "machine-title" }, "Describe a machine"),
    fields.elements,
    alert,
    html("div", "actions", cancel, html("button", "primary", "Use this machine")),
  );
  const dialog = html("dialog", { class: "machine panel", "aria-labelledby": "machine-title" }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { exact, problem, matches } = await findMatches("hardware", fields.name()).catch((error) => ({
      exact: false,
      problem: error.message,
      matches: [],
    }));
    if (!dialog.open) return;
    if (exact) {
      dialog.close();
      onDescribed(matches[0]);
    } else {
      fill(alert, withoutFieldNames(problem) || "Pick each GPU and processor from the list under its box.");
      alert.hidden = false;
    }
  });
  cancel.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A button that opens the dialog.
 * @param {() => string} present Gives the name of the hardware to start from, which may be empty or unknown.
 * @param {(machine: Match) => void} onDescribed
 */
export function machineButton(present, onDescribed) {
  const button = html("button", { type: "button", class: "describe", "aria-haspopup": "dialog" }, "Describe a machine");
  button.addEventListener("click", async () => {
    const name = present();
    // If the server is silent, the dialog starts empty, and says so when it is used.
    const found = name ? await findMatches("hardware", name).catch(() => undefined) : undefined;
    if (document.querySelector("dialog.machine")) return;
    openDialog(found?.exact ? found.matches[0].parts : undefined, onDescribed);
  });
  return button;
}

/**
 * Returns the settings that still hold on a newly described machine. It has its
 * own count and RAM, and a placement suits only the old one.
 * @param {Match} machine
 * @param {URLSearchParams} settings
 */
export function settingsFor({ parts }, settings) {
  const ram = parts?.ramGib ? ["host_memory_gib"] : [];
  return without(settings, ["device_count", "gpu_layers", "cpu_moe_layers", "parallel", ...ram]);
}

/**
 * The button for a report, which it replaces with that on the new machine.
 * @param {string} model
 * @param {string} hardware
 */
export function reportMachineButton(model, hardware) {
  function present() {
    const count = Number(currentSettings().get("device_count"));
    return count > 1 && !/^\d+x-/.test(hardware) ? `${count}x-${hardware}` : hardware;
  }
  return machineButton(present, (machine) =>
    location.assign(pairLink("can-run", model, machine.id, settingsFor(machine, currentSettings()))),
  );
}
