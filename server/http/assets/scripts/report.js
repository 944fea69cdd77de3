// The report page, /can-run/<model>-on-<hardware>.

import { followAddress } from "./address.js";
import { evaluate, listModels, listQuants, listRuntimes, listWorkloads } from "./api.js";
import { contextPlots } from "./context_plots.js";
import { byId, fill, html } from "./dom.js";
import { feel } from "./feel.js";
import { hardwareFacts, machineFacts, modelFacts, tokens } from "./format.js";
import { changed, currentSettings, listLink } from "./links.js";
import { commands, embedding, improvements, questions, upgrades } from "./report_advice.js";
import { moreModelsTable, quantTable, settingLink, workloadTable } from "./report_tables.js";
import { verdict } from "./report_verdict.js";
import { offer, plainChoices, USER_CHOICES } from "./selectors.js";
import { findingList, showError } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Choice} from "./selectors.js" */
/** @import {Report} from "./types.js" */

const { model = "", hardware = "" } = byId("report").dataset;
const form = byId("settings");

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
  const standard = [...workloads.values()].find((entry) => entry.standard)?.id;
  const best = report?.recommendedQuant ? `${report.recommendedQuant} (best)` : "Best";
  return {
    quant: [
      report && namesQuant(report) ? automatic("quant", report.evaluation.quant) : ["", best],
      ...plainChoices(supported.length > 1 ? supported : [...quants.keys()]),
    ],
    workload: [...workloads.values()].map(({ id, name = id }) => [
      id === standard && settings.get("workload") !== id ? "" : id,
      name,
    ]),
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
    runtime: [
      automatic("runtime", runtimes.get(runtime)?.name),
      ...[...runtimes.values()].map(({ id, name = id }) => /** @type {Choice} */ ([id, name])),
    ],
    kv_cache_type: [automatic("kv_cache_type", kvCacheType), ...plainChoices([...caches])],
    device_count: report?.evaluation.machineId
      ? [["", String(report.evaluation.options?.deviceCount)]]
      : [["", "1"], ...plainChoices([2, 3, 4, 6, 8])],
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
  const others = [...settings].filter(([name]) => !(name in offered)).map(([name, value]) => `${name} = ${value}`);
  const reset = Object.fromEntries([...settings.keys()].map((name) => [name, undefined]));
  fill(
    byId("other-settings"),
    others.length > 0 && `Also set: ${others.join(", ")}. `,
    settings.toString() !== "" && settingLink(settings, reset, "Reset all settings"),
  );
}

/**
 * Fills a section under its heading, or hides it if there is nothing to show.
 * @param {string} id
 * @param {Child[]} children
 */
function section(id, children) {
  const body = fill(byId(id), children);
  (body.closest("section") ?? body).hidden = !body.hasChildNodes();
}

/** @param {{lists: Lists, settings: URLSearchParams, report: Report}} data */
function show({ lists, settings, report }) {
  showError(byId("error"));
  showSettings(lists, settings, report);
  fill(byId("model-facts"), modelFacts(report.model));
  fill(
    byId("hardware-facts"),
    report.evaluation.machineId ? machineFacts(report.evaluation) : hardwareFacts(report.hardware),
  );
  fill(byId("announcement"), report.summary);
  section("verdict", verdict(report, lists.runtimes));
  section("assumptions", [findingList(report.assumptions)]);
  section("context", contextPlots(report));
  section("feel", feel(report));
  section("limits", [findingList(report.limits)]);
  section("improvements", improvements(report, settings));
  section("workloads", workloadTable(report, settings, lists.workloads));
  section("quants", quantTable(report, settings, lists.runtimes));
  section("commands", commands(report));
  section("more-models", [
    ...moreModelsTable(report, settings, lists.models),
    findingList(report.moreModelNotes),
    html(
      "a",
      { class: "more", href: listLink("hardware", hardware, settings) },
      `All models for ${report.evaluation.machineName ?? report.hardware.name}`,
    ),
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
  return { lists, settings, report: await answer };
}

followAddress(form, load, show, fail);
