// The cheapest hardware for a model, as the server ranks it.

import { matrix } from "./api.js";
import { html } from "./dom.js";
import { dollars, duration, hasOutdatedPrice, rate } from "./format.js";
import { listed, sameSetup } from "./list_rows.js";
import { matrixQuery } from "./list_settings.js";
import { decodeLine, verdictBadge } from "./widgets.js";

/** @import {Entry, Listed, Listing} from "./types.js" */

/** @typedef {Listed & {unmeasured?: Listed}} Pick With any cheaper setup that was passed over. */
/** @typedef {{comfortable?: Pick, usable?: Pick}} Picks */

/** How many of the cheapest cells to look through for one whose speed is calibrated. */
const CANDIDATE_COUNT = 200;

/** @param {Listed} row */
const isCalibrated = ({ cell }) => cell.basis === "BASIS_MEASURED_DEVICE" || cell.basis === "BASIS_SIMILAR_DEVICES";

/**
 * The decode speed that a pick must reach: its own, or the list's minimum if that is more.
 * @param {URLSearchParams} settings
 * @param {number} tokensPerSecond
 */
const leastSpeed = (settings, tokensPerSecond = 0) =>
  Math.max(Number(settings.get("min_decode_tokens_per_second")) || 0, tokensPerSecond);

/**
 * Finds the cheapest setups at a current price and a sound quant, within the list's filters. They are asked for
 * apart from the rows, since a row's best quant may miss a target that a smaller one meets.
 * @param {Listing} listing
 * @param {URLSearchParams} settings
 * @param {Entry} workload
 * @returns {Promise<Picks>}
 */
export async function findPicks(listing, settings, workload) {
  const query = matrixQuery(listing, settings);
  // A model loses nothing in the quant that it was released in.
  const lowQuants = [...listing.catalog.quants.values()]
    .filter(({ id, tier }) => tier === "QUALITY_TIER_LOW" && id !== listing.model?.nativeQuant)
    .map(({ id }) => ["exclude_quants", id]);

  /**
   * As in a report's upgrades, nobody is sent to buy on an extrapolated speed while a calibrated one will do.
   * @param {Record<string, string>} filter
   * @returns {Promise<Pick | undefined>}
   */
  async function cheapest(filter) {
    const all = [...Object.entries({ ...query, best_per: "", rank_by: "price", ...filter }), ...lowQuants];
    const rows = (await matrix(new URLSearchParams(all), CANDIDATE_COUNT))
      .map((cell) => listed(listing, settings, cell))
      .filter(({ cell, usd }) => usd && !hasOutdatedPrice(cell));
    const pick = rows.find(isCalibrated) ?? rows[0];
    return pick && { ...pick, unmeasured: rows[0].usd === pick.usd ? undefined : rows[0] };
  }

  const [comfortable, usable] = await Promise.all([
    cheapest({
      worst_fit: "runs_well",
      min_decode_tokens_per_second: String(leastSpeed(settings, workload.targetTokensPerSecond)),
      max_ttft_ms: String(workload.targetTtftMs ?? 0),
    }),
    cheapest({ exclude_too_slow: "true" }),
  ]);
  return { comfortable, usable: usable && comfortable && sameSetup(usable, comfortable) ? undefined : usable };
}

/** @param {Pick} pick */
function pickFigures({ cell, href, name, usd, priceNote, unmeasured }) {
  const firstToken = duration(cell.speed?.ttftMs);
  return [
    html("p", "spread pick-name", html("a", { href }, name), html("b", "", dollars(usd))),
    html("p", "", verdictBadge(cell), ` at ${cell.quant}: ${decodeLine(cell)}. First token in ${firstToken}.`),
    html("p", "quiet", `${priceNote}.`),
    unmeasured &&
      html(
        "p",
        "quiet unmeasured",
        html("a", { href: unmeasured.href }, unmeasured.name),
        ` may do it for ${dollars(unmeasured.usd)}, but its speed is not calibrated, so it is less sure.`,
      ),
  ];
}

/**
 * @param {string} title
 * @param {string} meaning
 * @param {Pick | undefined} pick
 */
function pickPanel(title, meaning, pick) {
  return html(
    "section",
    "panel pick",
    html("h2", "", title),
    html("p", "quiet", meaning),
    pick ? pickFigures(pick) : html("p", "pick-name", "Within these settings, nothing with a current price does."),
  );
}

/**
 * @param {Picks} picks
 * @param {Entry} workload
 * @param {URLSearchParams} settings
 */
export function pickPanels({ comfortable, usable }, workload, settings) {
  const target = rate(leastSpeed(settings, workload.targetTokensPerSecond));
  const targets = `${target} or more, and a first token within ${duration(workload.targetTtftMs)}`;
  const least = rate(leastSpeed(settings, workload.usableTokensPerSecond));
  return html(
    "div",
    "list-picks",
    pickPanel(
      "Cheapest comfortable",
      `Fits with room to spare, with no low-quality quant, at ${targets}.`,
      comfortable,
    ),
    usable && pickPanel("Cheapest usable", `Runs with no low-quality quant, at ${least} or more.`, usable),
  );
}
