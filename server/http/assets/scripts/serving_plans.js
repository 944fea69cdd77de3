// Serving plans: the cheapest of each kind, a table of them all, and one in full.

import { commandTabs } from "./commands.js";
import { html } from "./dom.js";
import { amount, counted, decodeRange, duration, hourlyCost, label, money, priceTerms, rate, whole } from "./format.js";
import { changed, optionSettings, optionsOf, pairLink } from "./links.js";
import { decodeFigure, figure, findingList, noted, table } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Entry, Evaluation, Hardware, Plan} from "./types.js" */
/** @import {Column} from "./widgets.js" */

/** @typedef {(plan: Plan) => void} Choose Shows a plan in full. */

/** The plans that are listed before the rest are unfolded. */
const FIRST_PLAN_COUNT = 10;

/** What the server doubts about a plan, by the code of its note. */
const DOUBTS = new Map([
  ["extrapolated", "Speed extrapolated"],
  ["price_outdated", "Outdated price"],
]);

/**
 * An answer has one plan for each device or machine.
 * @param {Plan} plan
 */
export const planId = ({ evaluation }) => evaluation.machineId ?? evaluation.hardwareId;

/**
 * "6 machines of 2 × NVIDIA T4", or one machine's name.
 * @param {Plan} plan
 */
export function planName({ machineCount, machineName }) {
  const name = machineName.replace(/^(\d+) x /, "$1× ");
  return machineCount > 1 ? `${counted(machineCount, "machine")} of ${name}` : name;
}

/** @param {Plan} plan */
export const planTerms = ({ cost }) =>
  cost.rented ? "to rent" : cost.condition === "CONDITION_USED" ? "to own, used" : "to own";

/**
 * @param {Plan} plan
 * @param {Map<string, Entry>} runtimes
 */
function software({ evaluation: { quant, options: { runtime = "" } = {} } }, runtimes) {
  return `${quant} on ${runtimes.get(runtime)?.name ?? runtime}`;
}

/** @param {Plan} plan */
const doubts = ({ notes = [] }) =>
  notes.flatMap(({ code }) => (DOUBTS.has(code) ? [" ", html("span", "pill fair", DOUBTS.get(code))] : []));

/**
 * @param {Plan} plan
 * @param {Choose} choose
 * @param {string} text
 */
export function planButton(plan, choose, text = planName(plan)) {
  const button = html("button", { type: "button", class: "link" }, text);
  button.addEventListener("click", () => choose(plan));
  return button;
}

/**
 * The first plan to buy and the first to rent. Owning is nearly always cheaper
 * by the hour, so the top of the ranking alone would never show a rent.
 * @param {Plan[]} plans Cheapest first.
 * @param {Map<string, Entry>} runtimes
 * @param {Choose} choose
 * @returns {Child[]}
 */
export function cheapestPlans(plans, runtimes, choose) {
  const firsts = plans.filter((plan) => plan === plans.find(({ cost }) => cost.rented === plan.cost.rented));
  if (firsts.length === 0) return [];
  const cards = firsts.map((plan) => {
    const {
      cost,
      evaluation: { speed, serving },
    } = plan;
    return html(
      "li",
      "upgrade",
      html("p", "", html("span", "pill", cost.rented ? "Cheapest to rent" : "Cheapest to own"), doubts(plan)),
      html("h3", "", planName(plan)),
      html("p", "value", money(cost.perHour, cost.currency), html("small", "", ` an hour ${planTerms(plan)}`)),
      html(
        "p",
        "quiet",
        !cost.rented && `${money(cost.total, cost.currency)} up front. `,
        `${software(plan, runtimes)}. `,
        speed && [
          `Each user gets ${rate(speed.decodeTokensPerSecond)} `,
          html("span", "range", `(likely ${decodeRange(speed)}),`),
          " ",
        ],
        `and 95% see the first token within ${duration(serving?.ttftP95Ms)}.`,
      ),
      planButton(plan, choose, "Details and launch command"),
    );
  });
  return [
    html("ul", "upgrades picks", cards),
    html(
      "p",
      "footnote",
      "These are estimates, and a real server may miss the targets. Benchmark one replica before you commit.",
    ),
  ];
}

/**
 * @param {Plan[]} plans Cheapest first.
 * @param {Plan | undefined} chosen
 * @param {Map<string, Entry>} runtimes
 * @param {Choose} choose
 * @returns {Child[]}
 */
export function planTable(plans, chosen, runtimes, choose) {
  if (plans.length < 2) return [];
  /** @type {Column<Plan>[]} */
  const columns = [
    {
      title: "Plan",
      cell: (plan) =>
        noted(
          planButton(plan, choose),
          html("span", "", `Plan ${plans.indexOf(plan) + 1} · `, software(plan, runtimes), doubts(plan)),
        ),
    },
    { title: "Each user", class: "number", cell: ({ evaluation }) => decodeFigure(evaluation) },
    {
      title: "First token, 95%",
      class: "number minor",
      cell: ({ evaluation }) => duration(evaluation.serving?.ttftP95Ms),
    },
    {
      title: "Up front",
      class: "number minor",
      cell: ({ cost }) => (cost.rented ? "–" : money(cost.total, cost.currency)),
    },
    {
      title: "1M output tokens",
      class: "number minor",
      cell: ({ cost }) => money(cost.perMillionOutputTokens, cost.currency),
    },
    {
      title: "An hour",
      class: "number",
      cell: (plan) => noted(html("b", "", money(plan.cost.perHour, plan.cost.currency)), planTerms(plan)),
    },
  ];
  const rest = plans.slice(FIRST_PLAN_COUNT);
  return [
    table("The cheapest plans", columns, plans.slice(0, FIRST_PLAN_COUNT), chosen),
    rest.length > 0 &&
      html(
        "details",
        { id: "more-plans" },
        html("summary", "", counted(rest.length, "dearer plan")),
        table("Dearer plans", columns, rest, chosen),
      ),
    html(
      "p",
      "footnote",
      "Each is the cheapest plan for its kind of device or machine. Under each speed is its likely range.",
    ),
  ];
}

/** @param {Plan} plan */
function rentOrBuy({ cost: { currency, rented }, rentPerHour, purchaseCost, breakEvenUtilization: share }) {
  if (!share) return undefined;
  const other = rented
    ? `The same devices cost about ${money(purchaseCost, currency)} to buy, with their computers.`
    : `The same devices rent for ${hourlyCost({ perHour: rentPerHour, currency })}, at the lowest rate known.`;
  const advice =
    share > 1
      ? "Buying never costs less."
      : `Buying costs less if you need them for over ${amount(100 * share)}% of all hours.`;
  return `${other} ${advice}`;
}

/** @param {Evaluation} cell */
const isMixed = (cell) => cell.devices?.some(({ hardwareId }) => hardwareId !== cell.hardwareId);

/**
 * Returns the address of the report on one replica, under its share of the traffic.
 * @param {Plan} plan
 * @param {URLSearchParams} settings What was asked for to get it.
 */
function replicaLink({ evaluation: cell }, settings) {
  const query = changed(optionsOf(settings, ["workload"]), {
    requests_per_second: undefined,
    quant: cell.quant,
    ...optionSettings(cell.options, ["runtime", "device_count", "parallel", "traffic"]),
  });
  // A replica may have only some of a machine's devices, unless they are mixed.
  return pairLink("can-run", cell.modelId, (isMixed(cell) && cell.machineId) || cell.hardwareId, query);
}

/**
 * @param {string} rank What to call it, such as "Plan 1".
 * @param {Plan} plan
 * @param {URLSearchParams} settings What was asked for to get it.
 * @param {Map<string, Entry>} runtimes
 * @param {Map<string, Hardware>} devices
 * @returns {Child[]}
 */
export function planDetail(rank, plan, settings, runtimes, devices) {
  const { cost, evaluation: cell, replicaCount, commands = [], notes = [] } = plan;
  const { speed, serving = {}, options: { deviceCount = 1 } = {} } = cell;
  // A cloud instance's name does not say what is in it.
  const hardware = isMixed(cell)
    ? counted(deviceCount, "device")
    : `${deviceCount}× ${devices.get(cell.hardwareId)?.name ?? cell.hardwareId}`;
  const layout =
    `${counted(replicaCount, "replica")} of ${software(plan, runtimes)}, ` +
    `${replicaCount > 1 ? "each " : ""}on ${hardware}. A replica is one copy of the model` +
    (replicaCount > 1 ? "; put a load balancer in front of them." : ".");
  const comparison = rentOrBuy(plan);
  return [
    html("h2", "", html("span", "quiet", `${rank}: `), planName(plan)),
    html("p", "quiet lead", layout),
    html(
      "dl",
      "figures",
      figure(
        `An hour ${planTerms(plan)}`,
        money(cost.perHour, cost.currency),
        `${money(cost.perMillionOutputTokens, cost.currency)} a million output tokens`,
      ),
      !cost.rented &&
        figure(
          "Up front",
          money(cost.total, cost.currency),
          Boolean(cost.host) && `${money(cost.host, cost.currency)} of it for computers`,
          `Devices: ${priceTerms(cell).toLowerCase()}`,
        ),
      speed &&
        figure(
          "Decode for each user",
          rate(speed.decodeTokensPerSecond),
          `Likely ${decodeRange(speed)}`,
          label(cell.basis, "BASIS"),
        ),
      speed && figure("First token, for 95%", duration(serving.ttftP95Ms), `${duration(speed.ttftMs)} on average`),
      figure(
        "Load on a replica",
        `${whole((100 * (serving.requestsPerSecond ?? 0)) / (serving.maxRequestsPerSecond ?? Infinity))}%`,
        `${amount(serving.requestsPerSecond)} requests a second, of at most ${amount(serving.maxRequestsPerSecond)}`,
      ),
    ),
    findingList([...(comparison ? [{ code: "rent_or_buy", message: comparison }] : []), ...notes]),
    commands.length > 0 && html("h3", "", "To start one replica"),
    ...commandTabs(commands, settings),
    html("a", { class: "more", href: replicaLink(plan, settings) }, "The full report on one replica"),
  ];
}
