// The lists on the home page: all models for some hardware, or all hardware for a model.

import { followAddress } from "./address.js";
import { findMatches, listHardware, listModels, listQuants, listWorkloads, matrix, Refusal } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { hardwareSize, modelFacts, priceLine } from "./format.js";
import { glossary } from "./glossary.js";
import { currentQuery } from "./links.js";
import { explainEmpty } from "./list_empty.js";
import { findPicks, pickPanels } from "./list_picks.js";
import { listed, listTable, sortRows } from "./list_rows.js";
import { checkOwnSettings, listSettings, matrixQuery, pricesWhole, showListSettings } from "./list_settings.js";
import { ramLine, tally, verdictCounts, workloadLine } from "./list_summary.js";
import { pricePlot } from "./price_plot.js";
import { foldOnPhone } from "./selectors.js";
import { showError } from "./widgets.js";

/** @import {Catalog, Evaluation, Listing, Match} from "./types.js" */

/** @returns {Promise<Catalog>} */
async function loadCatalog() {
  const [models, devices, quants, workloads] = await Promise.all([
    listModels(),
    listHardware(),
    listQuants(),
    listWorkloads(),
  ]);
  return { models, devices, quants, workloads };
}

/** The RAM setting changes the hardware without loading the page again, so the address says which it is. */
async function addressedHardware() {
  const name = currentQuery().get("hardware") ?? "";
  const { exact, problem, matches } = await findMatches("hardware", name);
  if (!exact) throw new Refusal(problem || `The catalog has no “${name}”.`);
  return matches[0];
}

/**
 * @param {Listing} listing
 * @param {Evaluation | undefined} cell Any in the list.
 */
function showSubject({ model, hardware, catalog }, cell) {
  if (model) fill(byId("lead"), modelFacts(model));
  if (!hardware) return;
  const device = catalog.devices.get(hardware.id);
  // With no RAM stated, the computer's price would depend on the model.
  const price = cell && ` · ${priceLine(cell, Boolean(hardware.parts?.ramGib))}`;
  fill(byId("lead"), device ? hardwareSize(device) : hardware.note, price);
  const [heading] = document.getElementsByTagName("h1");
  document.title = document.title.replace(heading.textContent ?? "", () => `Models for ${hardware.name}`);
  fill(heading, `Models for ${hardware.name}`);
}

/**
 * @param {string} modelId Empty for the list of models for the hardware in the address.
 * @param {(hardware: Match) => void} onHardware Called when a setting changes that hardware.
 */
export function browse(modelId, onHardware) {
  const kind = modelId ? "model" : "hardware";
  const form = byId("settings");
  const terms = glossary();
  let shownHardware = byId("home").dataset.hardware;
  /** @type {Listing | undefined} */
  let known;

  async function load() {
    const settings = listSettings(kind);
    checkOwnSettings(kind, settings);
    const [catalog, hardware] = await Promise.all([
      known?.catalog ?? loadCatalog(),
      modelId ? undefined : addressedHardware(),
    ]);
    const listing = (known = { catalog, hardware, model: catalog.models.get(modelId) });
    const cells = await matrix(matrixQuery(listing, settings));
    const workload = catalog.workloads.get(cells[0]?.workload);
    if (!workload) return { listing, settings, cells, whyEmpty: await explainEmpty(listing, settings) };
    return {
      listing,
      settings,
      cells,
      workload,
      picks: modelId ? await findPicks(listing, settings, workload) : undefined,
    };
  }

  /** @param {Awaited<ReturnType<typeof load>>} data */
  function show({ listing, settings, cells, workload, picks, whyEmpty }) {
    const { hardware } = listing;
    if (hardware && hardware.id !== shownHardware) onHardware(hardware);
    shownHardware = hardware?.id;
    showError(byId("error"));
    showSubject(listing, cells[0]);
    showListSettings(form, listing, settings, cells[0]?.options?.hostMemoryGib);
    const heading = tally(listing, settings, cells);
    fill(byId("announcement"), heading);
    if (!workload) {
      fill(byId("results"), html("section", "panel", html("h2", "", heading), whyEmpty));
      return;
    }
    const rows = cells.map((cell) => listed(listing, settings, cell));
    sortRows(rows, settings.get("order") ?? (modelId ? "usable" : "score"));
    fill(
      byId("results"),
      html("div", "list-terms", workloadLine(workload, cells), terms),
      picks && [pickPanels(picks, workload, settings), pricePlot(rows, picks, pricesWhole(settings))],
      html(
        "section",
        "panel list",
        html("h2", { id: "tally" }, heading),
        verdictCounts(listing, cells),
        ramLine(listing, settings, cells),
        listTable(heading, listing, rows, picks?.comfortable),
      ),
    );
  }

  foldOnPhone(byId("fold"));
  followAddress(form, load, show, (error) => {
    // Figures for other settings must not stay under these ones.
    fill(byId("results"));
    showError(byId("error"), error);
    if (known && modelId) showListSettings(form, known, listSettings(kind));
  });
}
