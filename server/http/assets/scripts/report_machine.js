// The report's hardware: what it is, what each device holds, and what it costs.

import { html, withWidth } from "./dom.js";
import { counted, exact, gib, hardwareSize, money, priceLine, priceTerms, whole } from "./format.js";
import { figure, findingList } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {DeviceShare, Hardware, Report} from "./types.js" */

/**
 * @param {Report} report
 * @param {Map<string, Hardware>} devices
 */
function sizeOf({ evaluation: { options: { deviceCount = 1 } = {} }, hardware, machine }, devices) {
  if (machine && !machine.devices)
    return `No GPU, ${exact(hardware.memoryGib)}\u00a0GiB of RAM at ${whole(hardware.bandwidthGbPerSecond)}\u00a0GB/s`;
  const groups = machine?.devices ?? [{ hardware: hardware.id, count: deviceCount }];
  const sizes = groups.map(({ hardware: id = "", count = 1 }) => {
    const size = hardwareSize(devices.get(id) ?? hardware);
    return count > 1 ? `${count} × ${size}` : size;
  });
  return sizes.join(" + ");
}

/**
 * The line under the report's heading.
 * @param {Report} report
 * @param {Map<string, Hardware>} devices Those of a machine with mixed ones.
 */
export const machineFacts = (report, devices) => `${sizeOf(report, devices)} · ${priceLine(report.evaluation, true)}`;

/**
 * Identical devices that hold the same are one row.
 * @param {DeviceShare[]} shares
 */
function runsOf(shares) {
  /** @type {{share: DeviceShare, count: number}[]} */
  const runs = [];
  for (const share of shares) {
    const last = runs.at(-1);
    if (last && JSON.stringify(last.share) === JSON.stringify(share)) last.count++;
    else runs.push({ share, count: 1 });
  }
  return runs;
}

/**
 * Each device must hold its own share, whatever the totals say.
 * @param {Report} report
 * @param {Map<string, Hardware>} devices Those of a machine with mixed ones.
 */
export function deviceMemory({ evaluation: { devices: shares = [], parallelism }, hardware }, devices) {
  const largestGib = Math.max(
    ...shares.flatMap(({ requiredGib = 0, availableGib = 0 }) => [requiredGib, availableGib]),
  );
  const rows = runsOf(shares).map(
    ({ share: { hardwareId, layerCount = 0, requiredGib = 0, availableGib = 0 }, count }) => {
      const { name } = devices.get(hardwareId) ?? hardware;
      const layers = `${parallelism === "PARALLELISM_TENSOR" ? "a slice of " : ""}${counted(layerCount, "layer")}`;
      const spanGib = Math.max(requiredGib, availableGib);
      const bar = html(
        "div",
        "bar thin",
        withWidth(html("span", "used"), requiredGib / spanGib),
        requiredGib > availableGib && withWidth(html("span", "excess"), 1 - availableGib / spanGib),
      );
      return html(
        "li",
        "",
        html(
          "p",
          "spread",
          html("span", "", count > 1 ? `Each of ${count}× ${name}` : name),
          html("span", "quiet", html("b", "", gib(requiredGib)), ` of ${gib(availableGib)}, for ${layers}`),
        ),
        withWidth(bar, spanGib / largestGib),
      );
    },
  );
  return rows.length > 0 && html("ul", { class: "devices", "aria-label": "What each device holds" }, rows);
}

/**
 * @param {Report} report
 * @returns {Child[]} Empty if nothing is known, not even why.
 */
export function costs({ evaluation: cell, assumptions = [], machine }) {
  const { currency, devices, host, total, hostMemoryGib, perHour, perMillionOutputTokens, rented } = cell.cost ?? {};
  const { deviceCount = 1, concurrency = 1, traffic } = cell.options ?? {};
  const cards = cell.priceKind === "PRICE_KIND_CARD";
  const dated = machine?.priceDate ? `, as of ${machine.priceDate}` : "";
  const figures = [
    devices &&
      figure(
        cards ? (deviceCount > 1 ? `${deviceCount} cards` : "The card") : "Price",
        money(devices, currency),
        priceTerms(cell),
      ),
    host &&
      figure(
        "Whole machine",
        money(total, currency),
        `${devices ? `With ${money(host, currency)}, roughly, for` : "Roughly, for"} a computer with ${exact(hostMemoryGib)} GiB of RAM`,
      ),
    perHour &&
      figure(
        "An hour",
        money(perHour, currency),
        rented ? `To rent${dated}` : "To own, with the price spread over time",
      ),
    perMillionOutputTokens &&
      figure(
        "A million output tokens",
        money(perMillionOutputTokens, currency),
        traffic?.requestsPerSecond ? "Under this traffic" : `If ${counted(concurrency, "user")} kept it busy all day`,
      ),
  ].flatMap((known) => known || []);
  const doubts = assumptions.filter(({ code }) => code === "not_converted" || code === "price_outdated");
  return [figures.length > 0 && html("dl", "figures bare", figures), findingList(doubts)];
}
