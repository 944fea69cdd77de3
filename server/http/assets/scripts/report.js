// The report page, /can-run/<model>-on-<hardware>.

import { followAddress } from "./address.js";
import { evaluate, listHardware, listModels, listQuants, listRuntimes, listWorkloads } from "./api.js";
import { commandTabs } from "./commands.js";
import { contextPlots } from "./context_plots.js";
import { byId, fill, html } from "./dom.js";
import { feel } from "./feel.js";
import { counted, modelFacts, tokens } from "./format.js";
import { glossary } from "./glossary.js";
import { changed, currentSettings, listLink, servingLink } from "./links.js";
import { reportMachineButton } from "./machine.js";
import { embedding, improvements, questions, upgrades } from "./report_advice.js";
import { costs, machineFacts } from "./report_machine.js";
import { moreModelsTable, quantTable, workloadTable } from "./report_tables.js";
import { verdict } from "./report_verdict.js";
import {
  entryChoices,
  foldOnPhone,
  offer,
  plainChoices,
  showOtherSettings,
  USER_CHOICES,
  workloadChoices,
} from "./selectors.js";
import { findingList, section, showError } from "./widgets.js";

/** @import {Choice} from "./selectors.js" */
/** @import {Hardware, Report} from "./types.js" */

const { model = "", hardware = "" } = byId("report").dataset;
const form = byId("settings");
const hardwareName = byId("hardware-name").textContent;

/**
 * The page asks by the model's id, unless the name in its address gives a quant too.
 * @param {Report} report
 */
const namesQuant = (report) => report.model.id !== model;

async function loadLists() {
  const [models, quants, workloads, runtimes] = await Promise.all([
    listModels(),
    listQuants(),
    listWorkloads(),
    listRuntimes(),
  ]);
  return { models, quants, workloads, runtimes };
}

/** @typedef {Awaited<ReturnType<typeof loadLists>>} Lists */
/** @type {Lists | undefined} */
let knownLists;
/** @type {Map<string, Hardware> | undefined} */
let knownDevices;

/**
 * Returns what each drop-down offers. A default says what it came to.
 * @param {Lists} lists
 * @param {URLSearchParams} settings
 * @param {Report | undefined} report
 * @returns {Record<string, Choice[]>}
 */
function choices({ quants, workloads, runtimes }, settings, report) {
  const { contextTokens, runtime = "", kvCacheType } = report?.evaluation.options ?? {};
  /** @type {(name: string, value: string | undefined) => Choice} */
  const automatic = (name, value) => ["", value && !settings.has(name) ? `${value} (auto)` : "Auto"];
  const limit = report?.model.maxContextTokens ?? 2 ** 20;
  const contexts = [...Array.from({ length: 14 }, (_, i) => 2 ** (11 + i)).filter((size) => size < limit), limit];
  // A report lists the quants that these settings support.
  const supported = report?.quants?.map((cell) => cell.quant) ?? [];
  const caches = new Set([...runtimes.values()].flatMap(({ cacheTypes = [] }) => cacheTypes.map(({ id }) => id)));
  const best = report?.recommendedQuant ? `${report.recommendedQuant} (best)` : "Best";
  return {
    quant: [
      report && namesQuant(report) ? automatic("quant", report.evaluation.quant) : ["", best],
      ...plainChoices(supported.length > 1 ? supported : [...quants.keys()]),
    ],
    workload: workloadChoices(workloads, settings),
    mode: [
      ["", "Balanced"],
      ["interactive", "Interactive"],
      ["light_api", "Light API"],
      ["scale_out", "Scale-out"],
    ],
    context_tokens: [
      automatic("context_tokens", contextTokens ? tokens(contextTokens) : undefined),
      ...contexts.map((size) => /** @type {Choice} */ ([String(size), tokens(size)])),
    ],
    concurrency: USER_CHOICES,
    runtime: [automatic("runtime", runtimes.get(runtime)?.name), ...entryChoices(runtimes)],
    kv_cache_type: [automatic("kv_cache_type", kvCacheType), ...plainChoices([...caches])],
    device_count: [["", "1"], ...plainChoices([2, 3, 4, 6, 8])],
  };
}

/**
 * @param {Lists} lists
 * @param {URLSearchParams} settings
 * @param {Report} [report]
 */
function showSettings(lists, settings, report) {
  const offered = choices(lists, settings, report);
  for (const [name, all] of Object.entries(offered)) offer(form, name, all, settings.get(name));
  // A machine has its own count.
  byId("devices-setting").hidden = Boolean(report?.machine);
  showOtherSettings(form, settings);
  const { quant, workload = "", options: { contextTokens, concurrency = 1 } = {} } = report?.evaluation ?? {};
  const chosen = [
    quant,
    lists.workloads.get(workload)?.name,
    contextTokens && `${tokens(contextTokens)} context`,
    concurrency > 1 && counted(concurrency, "user"),
  ];
  fill(byId("chosen"), chosen.filter(Boolean).join(" · "));
}

/** @param {{lists: Lists, settings: URLSearchParams, report: Report, devices: Map<string, Hardware>}} data */
function show({ lists, settings, report, devices }) {
  // A count of devices makes a machine too.
  const { deviceCount = 1 } = report.machine ? {} : (report.evaluation.options ?? {});
  const machine =
    deviceCount > 1
      ? { id: `${deviceCount}x-${hardware}`, name: `${deviceCount}× ${hardwareName}` }
      : { id: hardware, name: hardwareName };
  showError(byId("error"));
  showSettings(lists, settings, report);
  fill(byId("model-facts"), modelFacts(report.model));
  fill(byId("hardware-name"), machine.name);
  fill(byId("hardware-facts"), machineFacts(report, devices));
  fill(byId("announcement"), report.summary);
  section("verdict", verdict(report, lists.runtimes, devices));
  section("costs", costs(report));
  section("assumptions", [findingList(report.assumptions)]);
  section("context", contextPlots(report));
  section("feel", feel(report));
  section("limits", [findingList(report.limits)]);
  section("improvements", improvements(report, settings));
  section("workloads", workloadTable(report, settings, lists.workloads));
  section("quants", quantTable(report, settings, lists.runtimes));
  section("commands", [
    ...commandTabs(report.commands ?? [], settings),
    findingList(report.commandNotes),
    html(
      "a",
      { class: "more", href: servingLink(report.model.id, settings) },
      `Serve ${report.model.name} to many users`,
    ),
  ]);
  section("more-models", [
    ...moreModelsTable(report, settings, lists.models),
    findingList(report.moreModelNotes),
    html("a", { class: "more", href: listLink("hardware", machine.id, settings) }, `All models for ${machine.name}`),
  ]);
  section("upgrades", [
    ...upgrades(report, settings),
    html("a", { class: "more", href: listLink("model", model, settings) }, `All hardware for ${report.model.name}`),
  ]);
  section("faq", questions(report));
  const pinned = namesQuant(report) ? changed(settings, { quant: report.evaluation.quant }) : settings;
  section("embed", embedding(report, pinned));
  byId("answer").hidden = false;
}

/** @param {unknown} error */
function fail(error) {
  // Figures for other settings must not stay under these ones.
  byId("answer").hidden = true;
  showError(byId("error"), error);
  if (knownLists) showSettings(knownLists, currentSettings());
}

async function load() {
  const settings = currentSettings();
  const answer = evaluate(model, hardware, settings);
  // Wait for both, so that the drop-downs can mend a refused setting.
  const [, lists] = await Promise.all([answer.catch(() => {}), knownLists ?? loadLists()]);
  knownLists = lists;
  const report = await answer;
  // A report describes only the largest of mixed devices.
  const mixed = (report.machine?.devices?.length ?? 0) > 1;
  return { lists, settings, report, devices: mixed ? (knownDevices ??= await listHardware()) : new Map() };
}

foldOnPhone(byId("fold"));
byId("verdict").after(glossary());
byId("other-settings").before(reportMachineButton(model, hardware));
followAddress(form, load, show, fail);
