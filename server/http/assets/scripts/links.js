// The pages' addresses. A report's settings live in its query, under the names
// that GET /v1/evaluate takes.

/** @import {Evaluation, Options} from "./types.js" */

/** The fields of Options and Buyer, as the server lists them. */
const OPTIONS = (document.body.dataset.options ?? "").split(" ");

/** What a list and a report pass to each other. */
export const LIST_AND_REPORT_SETTINGS = ["workload", "concurrency", "host_memory_gib"];

export const currentQuery = () => new URLSearchParams(location.search);

/**
 * @param {URLSearchParams} query
 * @param {string[]} names
 */
export function only(query, names) {
  return new URLSearchParams([...query].filter(([name, value]) => value && names.includes(name)));
}

/**
 * Returns the settings that a page passes on. It ignores others, such as a referrer's.
 * A group's fields, such as parallel.tensor, are known by the group's name.
 * @param {URLSearchParams} query
 * @param {string[]} more The page's settings that are not options.
 */
export const optionsOf = (query, more) =>
  only(query, [...more, ...[...query.keys()].filter((name) => OPTIONS.includes(name.split(".")[0]))]);

/** A report's or a card's. */
export const currentSettings = () => optionsOf(currentQuery(), ["quant", "workload", "file_gib"]);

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
 * @param {URLSearchParams} query
 * @param {string[]} names A group's name, such as parallel, stands for all its fields.
 */
export const without = (query, names) =>
  new URLSearchParams([...query].filter(([name]) => !names.includes(name.split(".")[0])));

/**
 * Returns the settings that ask for some of an answer's options again.
 * @param {Options} options
 * @param {string[]} names As in an address. A group, such as traffic, gives one setting for each of its fields.
 * @returns {Record<string, unknown>}
 */
export function optionSettings(options = {}, names = []) {
  /** @param {string} name */
  const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const values = new Map(Object.entries(options).map(([name, value]) => [snakeCase(name), value]));
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = values.get(name);
      if (!(value instanceof Object)) return [[name, value]];
      return Object.entries(value).map(([field, part]) => [`${name}.${snakeCase(field)}`, part]);
    }),
  );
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
  const stale = ["file_gib", "gpu_layers", "cpu_moe_layers", ...(cell.options?.parallel ? [] : ["parallel"])];
  const query = changed(without(settings, stale), {
    quant: cell.quant,
    device_count: deviceCount > 1 ? deviceCount : undefined,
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
  return withQuery("/", changed(only(settings, LIST_AND_REPORT_SETTINGS), { [kind]: name }));
}

/**
 * Returns the address of the plans for serving a model.
 * @param {string} model
 * @param {URLSearchParams} settings A report's. Its hardware's choices are left for the plans to make.
 */
export function servingLink(model, settings) {
  const requestsPerSecond = settings.get("traffic.requests_per_second") ?? settings.get("requests_per_second");
  const kept = only(settings, ["workload", "context_tokens", "cached_tokens", "prompt_tokens", "output_tokens"]);
  return withQuery("/serve", changed(kept, { model, requests_per_second: requestsPerSecond ?? undefined }));
}
