// The serving page, /serve: the cheapest ways to serve a model at a rate.

import { followAddress } from "./address.js";
import { listHardware, listQuants, listRuntimes, listWorkloads, planServing } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { changed, currentQuery, optionsOf, withQuery } from "./links.js";
import { picker } from "./picker.js";
import { checkChoice, withoutFieldNames } from "./refusals.js";
import { entryChoices, foldOnPhone, offer, plainChoices, showOtherSettings, workloadChoices } from "./selectors.js";
import { cheapestPlans, planDetail, planId, planTable } from "./serving_plans.js";
import { costPlot } from "./serving_plot.js";
import { findingList, section, showError } from "./widgets.js";

/** @import {Choice} from "./selectors.js" */
/** @import {Finding, Plan, Plans} from "./types.js" */

/** The settings of /v1/plan beside the options. */
const PLAN_SETTINGS = ["workload", "max_ttft_p95_ms", "min_decode_tokens_per_second", "hardware", "quants", "runtimes"];

/** The API has no default rate, but a link from a report should show something. */
const ASSUMED_RATE = "1";

/** The notes that say what was assumed. The others qualify the plans, or say why there is none. */
const ASSUMPTION = /^default_/;

/** @type {Choice[]} */
const TO_CHOICES = [
  ["", "Either"],
  ["rent", "Rent"],
  ["buy", "Buy"],
];

const { model = "" } = byId("serving").dataset;
const form = /** @type {HTMLFormElement} */ (byId("settings"));
const modelInput = /** @type {HTMLInputElement} */ (byId("model"));
// The first model waits for the rest of the form. Another should not stand over the old one's plans.
const modelBox = picker(modelInput, "model", { onPick: () => model && findPlans() });

async function loadLists() {
  const [workloads, quants, runtimes, devices] = await Promise.all([
    listWorkloads(),
    listQuants(),
    listRuntimes(),
    listHardware(),
  ]);
  return { workloads, quants, runtimes, devices };
}

/** @typedef {Awaited<ReturnType<typeof loadLists>>} Lists */
/** @type {Lists | undefined} */
let lists;
/** @type {{request: string, answer: Plans} | undefined} Choosing among the plans needs no new search. */
let last;

/**
 * Shows the address in the controls. An empty box shows the default that applies.
 * @param {Lists} lists
 * @returns {number} The decode target, in tokens a second.
 */
function showSettings({ workloads, quants, runtimes }) {
  const query = currentQuery();
  const named = query.get("workload")?.toLowerCase();
  const workload = named ? workloads.get(named) : [...workloads.values()].find((entry) => entry.standard);
  /** @type {Record<string, Choice[]>} */
  const offered = {
    workload: workloadChoices(workloads, query),
    quants: [["", "Any published"], ...plainChoices([...quants.keys()])],
    runtimes: [["", "Any for serving"], ...entryChoices(runtimes)],
    to: TO_CHOICES,
  };
  for (const [name, choices] of Object.entries(offered)) offer(form, name, choices, query.get(name));
  const defaults = {
    requests_per_second: ASSUMED_RATE,
    max_ttft_p95_ms: workload?.targetTtftMs,
    min_decode_tokens_per_second: workload?.targetTokensPerSecond,
    prompt_tokens: workload?.promptTokens,
    output_tokens: workload?.outputTokens,
  };
  for (const [name, value] of Object.entries(defaults)) {
    const input = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
    input.placeholder = String(value ?? "");
    // What is being typed is not in the address yet.
    if (input.value === input.defaultValue || input !== document.activeElement) input.value = query.get(name) ?? "";
    input.defaultValue = query.get(name) ?? "";
  }
  const target = query.get("min_decode_tokens_per_second") ?? workload?.targetTokensPerSecond;
  fill(byId("chosen"), [workload?.name, target && `${target}\u00a0tok/s each`].filter(Boolean).join(" · "));
  return Number(target);
}

async function load() {
  lists ??= await loadLists();
  const targetTokensPerSecond = showSettings(lists);
  checkChoice("to", TO_CHOICES, currentQuery());
  const settings = optionsOf(currentQuery(), PLAN_SETTINGS);
  showOtherSettings(form, settings);
  if (!model) return undefined;
  const rateAssumed = !settings.has("requests_per_second") && !settings.has("traffic.requests_per_second");
  if (rateAssumed) settings.set("requests_per_second", ASSUMED_RATE);
  const request = String(settings);
  const answer = last?.request === request ? last.answer : await planServing(model, settings);
  last = { request, answer };
  return { ...lists, settings, answer, rateAssumed, targetTokensPerSecond };
}

/** @param {Finding[]} notes They name the API's fields, which the page has other words for. */
function inWords(notes) {
  /** @param {string} message */
  const reworded = (message) =>
    message
      .replace(/min_decode_tokens_per_second of ([\d,.]*\d)/, "$1 tok/s for each user")
      .replace(/max_ttft_p95_ms of ([\d,.]*\d)/, "a first token within $1 ms")
      .replace("Name others in quants", "Choose another under “Quant”");
  return findingList(notes.map((note) => ({ ...note, message: withoutFieldNames(reworded(note.message)) })));
}

/** @param {Plan} plan */
function choose(plan) {
  change({ plan: planId(plan) });
  byId("plan-section").focus({ preventScroll: true });
  byId("plan-section").scrollIntoView();
}

/** @param {Awaited<ReturnType<typeof load>>} data */
function show(data) {
  showError(byId("error"));
  if (!data) return;
  const { settings, answer, rateAssumed, runtimes, devices, targetTokensPerSecond } = data;
  const { plans: all = [], notes = [], nearestMiss } = answer;
  const to = currentQuery().get("to");
  const plans = to ? all.filter(({ cost }) => !cost.rented === (to === "buy")) : all;
  const missed = all.length === 0 ? nearestMiss : undefined;
  const chosen = plans.find((plan) => planId(plan) === currentQuery().get("plan")) ?? plans.at(0) ?? missed;
  const perSecond = settings.get("requests_per_second") ?? settings.get("traffic.requests_per_second");
  const traffic = `${perSecond} ${perSecond === "1" ? "request" : "requests"} a second`;
  const headline =
    plans.length > 0
      ? `The cheapest ways to serve ${traffic}`
      : all.length > 0
        ? `Nothing to ${to} meets these targets, but something to ${to === "rent" ? "buy" : "rent"} does`
        : `No plan was found for ${traffic}`;
  const rateNote = { code: "default_rate", message: `No rate was given, so these plans are for ${traffic}.` };

  fill(byId("announcement"), headline);
  section("cheapest", [
    html("h2", "", headline),
    ...cheapestPlans(plans, runtimes, choose),
    inWords(notes.filter(({ code }) => !ASSUMPTION.test(code))),
  ]);
  section("cost-plot", costPlot(plans, chosen, targetTokensPerSecond, choose));
  section("plans", planTable(plans, chosen, runtimes, choose));
  const rank = missed ? "The nearest miss" : `Plan ${plans.findIndex((plan) => plan === chosen) + 1}`;
  section("plan", chosen ? planDetail(rank, chosen, settings, runtimes, devices) : []);
  section("assumptions", [
    inWords([...(rateAssumed ? [rateNote] : []), ...notes.filter(({ code }) => ASSUMPTION.test(code))]),
  ]);
  byId("answer").hidden = false;
}

/** @param {unknown} error */
function fail(error) {
  // Plans for other settings must not stay under these ones.
  byId("answer").hidden = true;
  showError(byId("error"), error);
}

if (model) {
  modelBox.set({ id: model, name: modelInput.value });
  foldOnPhone(byId("fold"));
}
const change = followAddress(form, load, show, fail);

// The server resolves a model's name, so another model is another page.
function findPlans() {
  const name = modelBox.value();
  if (!name) modelInput.focus();
  else if (name !== model)
    location.assign(withQuery("/serve", changed(currentQuery(), { model: name, plan: undefined })));
}

byId("service").addEventListener("submit", (event) => {
  event.preventDefault();
  findPlans();
});
// By the time that the key is up, the box's change is in the address.
form.addEventListener(
  "keyup",
  ({ key, target }) => key === "Enter" && target instanceof HTMLInputElement && findPlans(),
);
