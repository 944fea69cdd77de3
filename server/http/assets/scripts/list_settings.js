// A list's settings: their names in its address, their controls, and the matrix that they ask for.

import { Refusal } from "./api.js";
import { byId, fill } from "./dom.js";
import { exact, label } from "./format.js";
import { currentQuery, currentSettings, only } from "./links.js";
import { nameOfParts } from "./machine.js";
import { checkChoice, settingTitle } from "./refusals.js";
import { offer, plainChoices, USER_CHOICES, workloadChoices } from "./selectors.js";

/** @import {Choice} from "./selectors.js" */
/** @import {Listing, Match} from "./types.js" */

const SHARED = ["workload", "quant", "concurrency", "host_memory_gib", "min_decode_tokens_per_second", "fits", "order"];
const NAMES = { model: [...SHARED, "segment", "device_counts", "prices"], hardware: SHARED };

/** The usual counts of cards. With any more, the catalog's devices outgrow a list. */
const USUAL_COUNTS = "1,2,4";
const RAM_SIZES_GIB = [8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512];

/**
 * The settings that only the page knows, by what the list is for.
 * @type {Record<"model" | "hardware", Record<string, Choice[]>>}
 */
const OWN_CHOICES = {
  model: {
    fits: [["only", ""]],
    order: [
      ["", "Price, slow ones last"],
      ["price", "Price"],
      ["score", "Grade"],
      ["speed", "Speed"],
      ["value", "Speed for the money"],
    ],
    prices: [
      ["", "Whole machine"],
      ["cards", "Cards only"],
    ],
  },
  hardware: {
    fits: [["only", ""]],
    order: [
      ["", "Grade"],
      ["speed", "Speed"],
    ],
  },
};

/**
 * Those in the address that the list for a model, or for hardware, takes.
 * @param {"model" | "hardware"} kind
 */
export const listSettings = (kind) => only(currentQuery(), NAMES[kind]);

/**
 * Refuses a value of the page's own settings as the server would one of its. A
 * report's setting is refused too, or the list would seem to answer for it.
 * @param {"model" | "hardware"} kind
 * @param {URLSearchParams} settings
 */
export function checkOwnSettings(kind, settings) {
  for (const [name, choices] of Object.entries(OWN_CHOICES[kind])) checkChoice(name, choices, settings);
  const unused = [...currentSettings().keys()].find((name) => !settings.has(name));
  if (unused) throw new Refusal(`${unused}: a list has no such setting, but each row's report has`);
}

/** @param {URLSearchParams} settings */
export const pricesWhole = (settings) => settings.get("prices") !== "cards";

/**
 * Returns the query for the list's rows: each at its best quant among those that pass the filters.
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @returns {Record<string, string>}
 */
export function matrixQuery({ model, hardware, catalog }, settings) {
  const standard = [...catalog.workloads.values()].find((workload) => workload.standard)?.id ?? "";
  const shared = {
    ...Object.fromEntries(only(settings, ["concurrency", "host_memory_gib", "min_decode_tokens_per_second"])),
    workloads: settings.get("workload") ?? standard,
    quants: settings.get("quant") ?? "",
    worst_fit: settings.has("fits") ? "tight" : "offload",
  };
  if (!model) return { ...shared, hardware: hardware?.id ?? "", best_per: "model" };
  return {
    ...shared,
    models: model.id,
    best_per: "hardware,device_count",
    device_counts: settings.get("device_counts") ?? USUAL_COUNTS,
    segments: settings.get("segment") ?? "",
    whole_machine: String(pricesWhole(settings)),
  };
}

/**
 * The same machine with each size of RAM. There are none if its memory is a GPU's too.
 * @param {Match} hardware
 * @param {string} unstated What to call no size.
 * @returns {Choice[] | undefined}
 */
function ramChoices({ id, parts }, unstated) {
  if (!parts || parts.devices.some((device) => device.unified)) return undefined;
  const mayBeUnstated = parts.devices.length > 0 && !parts.processor;
  const sizes = [...new Set([...(mayBeUnstated ? [0] : []), ...RAM_SIZES_GIB, parts.ramGib])].sort((a, b) => a - b);
  return sizes.map((ramGib) => [
    ramGib === parts.ramGib ? id : nameOfParts({ ...parts, ramGib }),
    ramGib ? `${exact(ramGib)} GB` : unstated,
  ]);
}

/**
 * @param {number[]} values
 * @param {(value: number) => string} text
 * @returns {Choice[]}
 */
const numberChoices = (values, text) => values.map((value) => [String(value), text(value)]);

/**
 * Sums the controls up for when they are folded: the workload, the RAM, and whatever else was set.
 * @param {HTMLElement} form
 * @param {URLSearchParams} settings
 */
function showChosen(form, settings) {
  const chosen = [...form.querySelectorAll("select")]
    .filter((select) => !select.parentElement?.hidden)
    .filter(({ name }) => name === "workload" || name === "hardware" || settings.has(name))
    .map((select) => `${settingTitle(select.name, form)}: ${select.selectedOptions[0].text}`);
  fill(byId("chosen"), [...chosen, ...(settings.has("fits") ? ["No offload"] : [])].join(" · "));
}

/**
 * Fills the controls, and hides those that this list does not take.
 * @param {HTMLElement} form
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @param {number} [offloadGib] The RAM that the server let offload use.
 */
export function showListSettings(form, { model, hardware, catalog }, settings, offloadGib) {
  const kind = model ? "model" : "hardware";
  const assumed = offloadGib && !settings.has("host_memory_gib") && !hardware?.parts?.ramGib;
  const unstated = assumed ? `${exact(offloadGib)} GiB (assumed)` : "Not stated";
  const segments = new Set([...catalog.devices.values()].flatMap(({ segment }) => segment ?? []));
  /** @type {Record<string, Choice[] | undefined>} */
  const offered = {
    ...OWN_CHOICES[kind],
    workload: workloadChoices(catalog.workloads, settings),
    quant: [["", "Best for each"], ...plainChoices([...catalog.quants.keys()])],
    concurrency: USER_CHOICES,
    min_decode_tokens_per_second: [
      ["", "Any"],
      ...numberChoices([5, 10, 20, 30, 50, 100], (speed) => `${speed} tok/s`),
    ],
    hardware: hardware && ramChoices(hardware, unstated),
    host_memory_gib: [["", unstated], ...numberChoices(RAM_SIZES_GIB, (gib) => `${gib} GiB`)],
    device_counts: [["", "1, 2 or 4"], ...plainChoices([1, 2, 3, 4, 8])],
    segment: [
      ["", "Any"],
      ...[...segments].map(
        (value) => /** @type {Choice} */ ([value.slice("SEGMENT_".length).toLowerCase(), label(value, "SEGMENT")]),
      ),
    ],
  };
  // One machine's RAM is among its parts, so the other way to give it shows only if the address has it.
  const shown = [
    "hardware",
    ...NAMES[kind].filter((name) => model || name !== "host_memory_gib" || settings.has(name)),
  ];
  for (const select of form.querySelectorAll("select")) {
    const { name } = select;
    const choices = shown.includes(name) && offered[name];
    /** @type {HTMLElement} */ (select.parentElement).hidden = !choices;
    if (choices) offer(form, name, choices, name === "hardware" ? (hardware?.id ?? "") : settings.get(name));
  }
  /** @type {HTMLInputElement} */ (form.querySelector("[name=fits]")).checked = settings.has("fits");
  showChosen(form, settings);
  byId("fold").hidden = false;
}
