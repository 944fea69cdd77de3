// The lists on the home page: all models for a device, or all hardware for a model.

import { followAddress } from "./address.js";
import { listHardware, listModels, listQuants, listWorkloads, matrix, MAX_ROWS } from "./api.js";
import { byId, fill, html } from "./dom.js";
import {
  counted,
  dollars,
  hardwareFacts,
  hardwareSize,
  hasOutdatedPrice,
  label,
  modelFacts,
  modelSize,
  priceTerms,
  whole,
} from "./format.js";
import { cellLink, only } from "./links.js";
import { pricePlot } from "./price_plot.js";
import { COLUMNS, rowName } from "./report_tables.js";
import { offer, plainChoices, USER_CHOICES } from "./selectors.js";
import { noted, showError, table } from "./widgets.js";

/** @import {Choice} from "./selectors.js" */
/** @import {Evaluation, Hardware, Model} from "./types.js" */
/** @import {Column} from "./widgets.js" */

/**
 * Sort keys, ascending. The rows are sorted here because the server's other
 * rankings would also pick each row's quant by speed or price.
 * @type {Record<string, (cell: Evaluation) => number>}
 */
const ORDERS = {
  speed: (cell) => -(cell.speed?.decodeTokensPerSecond ?? 0),
  price: (cell) => cell.priceUsd ?? 0,
  value: (cell) => -(cell.speed?.totalTokensPerSecond ?? 0) / (cell.priceUsd ?? Infinity),
};

/**
 * As in the server's rankings, outdated prices follow current ones, and unknown ones come last.
 * @param {Evaluation} cell
 */
const priceTier = (cell) => (cell.priceUsd ? Number(hasOutdatedPrice(cell)) : 2);

/** @type {Column<Evaluation>} */
const PRICE = {
  title: "Price",
  class: "number terms",
  cell: (cell) =>
    cell.priceUsd ? noted(dollars(cell.priceUsd), priceTerms(cell)) : html("span", "quiet", "Not known"),
};

/** @type {Column<Evaluation>} */
const BASIS = {
  title: "Speed basis",
  class: "minor terms",
  cell: (cell) => html("small", "quiet", label(cell.basis, "BASIS")),
};

/**
 * @param {{model: string, hardware: string}} subject One of the two is an id, and the other empty.
 * @param {(entry: Model | Hardware) => void} onFound Receives the subject's entry.
 */
export async function browse(subject, onFound) {
  const form = byId("settings");
  const [models, devices, quants, workloads] = await Promise.all([
    listModels(),
    listHardware(),
    listQuants(),
    listWorkloads(),
  ]);
  const [model, hardware] = [models.get(subject.model), devices.get(subject.hardware)];
  const entry = model ?? hardware;
  if (entry) onFound(entry);
  fill(byId("lead"), model && modelFacts(model), hardware && hardwareFacts(hardware));
  const standard = [...workloads.values()].find((workload) => workload.standard)?.id ?? "";
  const segments = [...new Set([...devices.values()].flatMap(({ segment }) => segment ?? []))];

  /** @param {URLSearchParams} query */
  function showSettings(query) {
    /** @type {Record<string, Choice[]>} */
    const offered = {
      workload: [...workloads.values()].map(({ id, name = id }) => [id, name]),
      quant: [["", "Best for each"], ...plainChoices([...quants.keys()])],
      concurrency: USER_CHOICES,
      segment: [
        ["", "Any"],
        ...segments.map(
          (value) => /** @type {Choice} */ ([value.slice("SEGMENT_".length).toLowerCase(), label(value, "SEGMENT")]),
        ),
      ],
      order: [
        ["", "Score"],
        ["speed", "Speed"],
      ],
    };
    if (model) offered.order.push(["price", "Price"], ["value", "Speed for the money"]);
    for (const [name, all] of Object.entries(offered)) offer(form, name, all, query.get(name));
    byId("segment-setting").hidden = !model;
    form.hidden = false;
  }

  async function load() {
    const query = only(new URLSearchParams(location.search), ["workload", "quant", "concurrency", "segment", "order"]);
    const settings = only(query, ["workload", "concurrency"]);
    if (!query.has("workload")) query.set("workload", standard);
    showSettings(query);
    const cells = await matrix({
      models: subject.model,
      hardware: subject.hardware,
      best_per: model ? "hardware" : "model",
      workloads: query.get("workload") ?? "",
      quants: query.get("quant") ?? "",
      concurrency: query.get("concurrency") ?? "",
      segments: query.get("segment") ?? "",
      worst_fit: "offload",
    });
    const order = query.get("order") ?? "";
    if (Object.hasOwn(ORDERS, order)) cells.sort((a, b) => ORDERS[order](a) - ORDERS[order](b));
    if (order === "price" || order === "value") cells.sort((a, b) => priceTier(a) - priceTier(b));
    return { cells, settings };
  }

  /** @param {{cells: Evaluation[], settings: URLSearchParams}} data */
  function show({ cells, settings }) {
    /** @param {Evaluation} cell */
    function listed(cell) {
      const [other, device] = [models.get(cell.modelId), devices.get(cell.hardwareId)];
      const name = model ? (device?.name ?? cell.hardwareId) : (other?.name ?? cell.modelId);
      const size = model ? device && hardwareSize(device) : other && modelSize(other);
      return { cell, name, size, href: cellLink(cell, settings) };
    }
    /** @type {Column<Evaluation>} */
    const first = {
      title: model ? "Hardware" : "Model",
      cell: (cell) => {
        const { name, size, href } = listed(cell);
        return rowName(cell, html("a", { href }, name), size, cell.quant, label(cell.basis, "BASIS"));
      },
    };
    const { grade, fit, quant, memory, decode, safeContext } = COLUMNS;
    const columns = model
      ? [first, { ...grade, class: "minor" }, fit, quant, decode, BASIS, PRICE]
      : [first, grade, fit, quant, memory, safeContext, decode, BASIS];
    const [noun, total] = model ? ["device", devices.size] : ["model", models.size];
    const tally =
      cells.length === MAX_ROWS
        ? `The best ${whole(MAX_ROWS)} of ${counted(total, noun)}`
        : `${whole(cells.length)} of ${counted(total, noun)} ${model ? "can run it" : "can run on it"}`;
    showError(byId("error"));
    fill(byId("announcement"), tally);
    fill(
      byId("results"),
      model && pricePlot(cells.map(listed)),
      html(
        "section",
        "panel",
        html("h2", "", tally),
        html("p", "quiet lead", "Under each speed is its likely range. Each report lists what was assumed."),
        cells.length > 0 && table(tally, columns, cells),
      ),
    );
  }

  followAddress(form, load, show, (error) => {
    fill(byId("results"));
    showError(byId("error"), error);
  });
}
