// The pages' addresses. A report's settings live in its query, under the names
// that GET /v1/evaluate takes.

/** @import {Evaluation} from "./types.js" */

/** The settings that a report page passes on. It ignores others, such as a referrer's. */
const SETTINGS = ["quant", "workload", "file_gib", ...(document.body.dataset.options ?? "").split(" ")];

/**
 * @param {URLSearchParams} query
 * @param {string[]} names
 */
export function only(query, names) {
  return new URLSearchParams([...query].filter(([name, value]) => value && names.includes(name)));
}

/** A group's fields, such as parallel.tensor, are known by the group's name. */
export function currentSettings() {
  const query = new URLSearchParams(location.search);
  return only(
    query,
    [...query.keys()].filter((name) => SETTINGS.includes(name.split(".")[0])),
  );
}

/**
 * @param {URLSearchParams} query
 * @param {Record<string, unknown>} changes An undefined or empty value removes its name.
 */
export function changed(query, changes) {
  const result = new URLSearchParams(query);
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === "") result.delete(name);
    else result.set(name, String(value));
  }
  // A file's size holds for one quant.
  if (result.get("quant") !== query.get("quant")) result.delete("file_gib");
  return result;
}

/**
 * @param {string} path
 * @param {URLSearchParams} query
 */
export const withQuery = (path, query) => (String(query) ? `${path}?${query}` : path);

/**
 * The server splits at a lower-case "-on-" but reads names in any case, so this
 * keeps a name's own "-on-" from being taken for the separator.
 * @param {string} name
 */
const inPath = (name) => encodeURIComponent(name.replace(/(?<=^|-)on(?=-|$)/g, "ON"));

/**
 * @param {"can-run" | "embed"} page
 * @param {string} model
 * @param {string} hardware
 * @param {URLSearchParams} settings
 */
export function pairLink(page, model, hardware, settings) {
  return withQuery(`/${page}/${inPath(model)}-on-${inPath(hardware)}`, settings);
}

/**
 * Returns the address of the report on `cell`, which is of another model or
 * device. As in the server's advice, what suits only one pairing is dropped.
 * @param {Evaluation} cell
 * @param {URLSearchParams} settings What was asked for to get it.
 */
export function cellLink(cell, settings) {
  const { deviceCount = 1 } = cell.machineId ? {} : (cell.options ?? {});
  const query = changed(settings, {
    quant: cell.quant,
    device_count: deviceCount > 1 ? deviceCount : undefined,
    file_gib: undefined,
    gpu_layers: undefined,
    cpu_moe_layers: undefined,
  });
  return pairLink("can-run", cell.modelId, cell.machineId ?? cell.hardwareId, query);
}

/**
 * Returns the address of the list of all hardware for a model, or all models
 * for a device.
 * @param {"model" | "hardware"} kind
 * @param {string} name
 * @param {URLSearchParams} settings
 */
export function listLink(kind, name, settings) {
  return withQuery("/", changed(only(settings, ["workload", "concurrency"]), { [kind]: name }));
}
