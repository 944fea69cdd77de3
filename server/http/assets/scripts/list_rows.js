// A list's rows: their names, prices and order, and the table of them.

import { fill, html } from "./dom.js";
import {
  dollars,
  duration,
  hardwareSize,
  hasOutdatedPrice,
  label,
  modelSize,
  priceSource,
  priceTerms,
  setupName,
  whole,
  withoutBrand,
} from "./format.js";
import { cellLink, LIST_AND_REPORT_SETTINGS, only } from "./links.js";
import { pricesWhole } from "./list_settings.js";
import { COLUMNS, rowName } from "./report_tables.js";
import { noted, table } from "./widgets.js";

/** @import {Evaluation, Listed, Listing} from "./types.js" */
/** @import {Column} from "./widgets.js" */

/** The rows shown until the reader asks for all. */
const FIRST_ROW_COUNT = 100;

/**
 * What a price is made of, and when it held.
 * @param {Evaluation} cell
 * @param {boolean} withComputer
 */
function priceNote(cell, withComputer) {
  const { devices, host } = cell.cost ?? {};
  if (!withComputer || !host) return priceTerms(cell);
  const cards = (cell.options?.deviceCount ?? 1) > 1 ? "Cards" : "Card";
  return `${cards} ${dollars(devices)} (${priceSource(cell)}) + computer ${dollars(host)}`;
}

/**
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @param {Evaluation} cell
 * @returns {Listed}
 */
export function listed({ model, catalog }, settings, cell) {
  const href = cellLink(cell, only(settings, LIST_AND_REPORT_SETTINGS));
  const withComputer = pricesWhole(settings);
  const price = { usd: cell.cost?.[withComputer ? "total" : "devices"], priceNote: priceNote(cell, withComputer) };
  if (!model) {
    const entry = catalog.models.get(cell.modelId);
    const name = entry?.name ?? cell.modelId;
    return { cell, href, name, shortName: name, size: entry && modelSize(entry), ...price };
  }
  const device = catalog.devices.get(cell.hardwareId);
  const name = device?.name ?? cell.hardwareId;
  const each = (cell.options?.deviceCount ?? 1) > 1 ? " each" : "";
  return {
    cell,
    href,
    name: setupName(cell, name),
    shortName: setupName(cell, withoutBrand(name, device?.vendor)),
    size: device && hardwareSize(device) + each,
    ...price,
  };
}

/**
 * As in the server's rankings, outdated prices follow current ones, and unknown ones come last.
 * @param {Listed} row
 */
const priceTier = ({ cell, usd }) => (usd ? Number(hasOutdatedPrice(cell)) : 2);

/**
 * Sort keys, ascending. The server ranks by score. The other orders are made
 * here because its own would also pick each row's quant by speed or price.
 * @type {Record<string, (row: Listed) => number[]>}
 */
const ORDERS = {
  usable: (row) => [Number(row.cell.tooSlow ?? false), priceTier(row), row.usd ?? 0],
  price: (row) => [priceTier(row), row.usd ?? 0],
  value: (row) => [priceTier(row), -(row.cell.speed?.totalTokensPerSecond ?? 0) / (row.usd ?? Infinity)],
  speed: ({ cell }) => [-(cell.speed?.decodeTokensPerSecond ?? 0)],
  score: () => [],
};

/**
 * @param {Listed[]} rows In the server's order.
 * @param {string} order
 */
export function sortRows(rows, order) {
  return rows.sort((a, b) => {
    const [first, second] = [ORDERS[order](a), ORDERS[order](b)];
    return first.map((key, i) => key - second[i]).find(Boolean) ?? 0;
  });
}

/**
 * Whether two rows are of the same hardware, at whatever quants.
 * @param {Listed} a
 * @param {Listed} b
 */
export const sameSetup = ({ cell: a }, { cell: b }) =>
  a.hardwareId === b.hardwareId && a.options?.deviceCount === b.options?.deviceCount;

/**
 * @param {Column<Evaluation>} column
 * @param {string} [style] In place of its own class.
 * @returns {Column<Listed>}
 */
const ofCell = (column, style = column.class) => ({ ...column, class: style, cell: (row) => column.cell(row.cell) });

/** @type {Column<Listed>} */
const PRICE = {
  title: "Price",
  class: "number list-price",
  cell: ({ usd, priceNote: note }) => (usd ? noted(dollars(usd), note) : html("span", "quiet", "Not known")),
};

/** @type {Column<Listed>} */
const BASIS = {
  title: "Speed basis",
  class: "minor list-basis",
  cell: ({ cell }) => html("small", "quiet", label(cell.basis, "BASIS")),
};

/**
 * @param {string} name
 * @param {Listing} listing
 * @param {Listed[]} rows
 * @param {Listed} [comfortable] The cheapest comfortable choice, which may be at another quant than its row.
 */
export function listTable(name, { model }, rows, comfortable) {
  const marked = comfortable && rows.find((row) => sameSetup(row, comfortable));
  /** @type {Column<Listed>} */
  const first = {
    title: model ? "Hardware" : "Model",
    cell: (row) => {
      const { cell, href, size } = row;
      const at = comfortable?.cell.quant === cell.quant ? "" : `, at ${comfortable?.cell.quant}`;
      const pill = row === marked && html("span", "pill", `Cheapest comfortable${at}`);
      const extras = [cell.quant, `first token in ${duration(cell.speed?.ttftMs)}`, label(cell.basis, "BASIS")];
      return rowName(cell, [html("a", { href }, row.name), " ", pill], size, ...extras);
    },
  };
  const { grade, fit, quant, memory, decode, ttft, safeContext } = COLUMNS;
  const columns = model
    ? [first, ofCell(grade, "minor"), ...[fit, quant, decode, ttft].map((column) => ofCell(column)), BASIS, PRICE]
    : [first, ...[grade, fit, quant, memory, safeContext, decode, ttft].map((column) => ofCell(column)), BASIS];

  const shown = rows.filter((row, i) => i < FIRST_ROW_COUNT || row === marked);
  const frame = html("div", "", table(name, columns, shown, marked));
  if (shown.length === rows.length) return frame;
  const more = html("button", { type: "button", class: "more" }, `Show all ${whole(rows.length)} rows`);
  more.addEventListener("click", () => {
    fill(frame, table(name, columns, rows, marked));
    frame.querySelectorAll("a")[FIRST_ROW_COUNT].focus();
  });
  frame.append(more);
  return frame;
}
