// Calls the JSON routes.

import { whileWaiting } from "./waiting.js";

/** @import {Entry, Evaluation, Hardware, Matches, Model, Plans, Report} from "./types.js" */

/** Far longer than any of the pages' calls takes on a server that works. */
const TIMEOUT_SECONDS = 20;

/** The server's answer that a request is wrong. Unlike other errors, trying again cannot help. */
export class Refusal extends Error {}

/**
 * @param {string} url
 * @returns {Promise<{status: number, text: string}>}
 */
async function fetchInTime(url) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT_SECONDS * 1000);
  try {
    const response = await fetch(url, { signal: controller.signal });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new Error(
      controller.signal.aborted
        ? `The server did not answer within ${TIMEOUT_SECONDS} seconds. It may be busy or stuck.`
        : "The server cannot be reached. Check that it is running.",
    );
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Throws an Error whose message is for the reader if the call fails.
 * @param {string} route One under /v1/, or a whole path.
 * @param {URLSearchParams | Record<string, string>} query
 * @returns {Promise<any>}
 */
async function call(route, query) {
  const path = route.startsWith("/") ? route : `/v1/${route}`;
  const { status, text } = await whileWaiting(fetchInTime(`${path}?${new URLSearchParams(query)}`));
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's error is not JSON.
    throw new Error(`The server's answer, with status ${status}, could not be read.`);
  }
  if (status === 200) return body;
  const message = body.error?.message ?? `status ${status}`;
  throw status === 400 || status === 404 ? new Refusal(message) : new Error(`The server could not answer: ${message}.`);
}

/**
 * Reads every page of a list.
 * @param {string} kind
 * @param {string} fields
 * @returns {Promise<Map<string, any>>} The entries by id, in the catalog's order.
 */
async function listAll(kind, fields) {
  const entries = new Map();
  let token = "";
  do {
    const page = await call(kind, { fields, page_size: "1000", page_token: token });
    for (const entry of page[kind] ?? []) entries.set(entry.id, entry);
    token = page.nextPageToken ?? "";
  } while (token);
  return entries;
}

const FIELDS = {
  models: "id,name,parameter_count,active_parameter_count,max_context_tokens,capabilities,native_quant",
  hardware: "id,name,vendor,memory_gib,bandwidth_gb_per_second,segment",
  workloads:
    "id,name,standard,context_tokens,prompt_tokens,output_tokens,usable_tokens_per_second,target_tokens_per_second,target_ttft_ms",
};

/** @returns {Promise<Map<string, Model>>} */
export const listModels = () => listAll("models", FIELDS.models);
/** @returns {Promise<Map<string, Hardware>>} */
export const listHardware = () => listAll("hardware", FIELDS.hardware);
/** @returns {Promise<Map<string, Entry>>} */
export const listQuants = () => listAll("quants", "id,tier");
/** @returns {Promise<Map<string, Entry>>} */
export const listWorkloads = () => listAll("workloads", FIELDS.workloads);
/** @returns {Promise<Map<string, Entry>>} */
export const listRuntimes = () => listAll("runtimes", "id,name,cache_types");

/**
 * @param {"model" | "hardware"} kind
 * @param {string} text
 * @returns {Promise<Matches>} What the text may mean.
 */
export const findMatches = (kind, text) => call("/matches", { [kind]: text });

/**
 * @param {string} model
 * @param {string} hardware
 * @param {URLSearchParams} settings
 * @returns {Promise<Report>}
 */
export function evaluate(model, hardware, settings) {
  return call("evaluate", { ...Object.fromEntries(settings), model, hardware });
}

/**
 * Returns every device's and machine's cheapest plan, up to the API's limit.
 * @param {string} model
 * @param {URLSearchParams} settings
 * @returns {Promise<Plans>}
 */
export const planServing = (model, settings) =>
  call("plan", new URLSearchParams([...settings, ["model", model], ["limit", "1000"]]));

/** The most rows that a page asks for. */
export const MAX_ROWS = 1000;

/**
 * @param {URLSearchParams | Record<string, string>} query
 * @param {number} limit
 * @returns {Promise<Evaluation[]>}
 */
export async function matrix(query, limit = MAX_ROWS) {
  const limited = new URLSearchParams(query);
  limited.set("limit", String(limit));
  /** @type {{rows?: {evaluation: Evaluation}[]}} */
  const { rows = [] } = await call("matrix", limited);
  return rows.map((row) => row.evaluation);
}
