// Each serving plan's cost against its decode speed for each user.

import { fill, html, svg } from "./dom.js";
import { exact, hourlyCost, money, rate } from "./format.js";
import { linearTicks, logTicks, pathThrough, plot, tapSurface } from "./plot.js";
import { planButton, planName, planTerms } from "./serving_plans.js";
import { decodeLine, legend } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Scale} from "./plot.js" */
/** @import {Choose} from "./serving_plans.js" */
/** @import {Plan} from "./types.js" */

/** @param {Plan} plan */
const speedOf = ({ evaluation }) => evaluation.speed?.decodeTokensPerSecond ?? 0;

/**
 * @param {Plan[]} plans
 * @param {Plan | undefined} chosen One of them.
 * @param {number} targetTokensPerSecond
 * @param {Choose} choose
 * @returns {Child[]} Empty if there is nothing to compare.
 */
export function costPlot(plans, chosen, targetTokensPerSecond, choose) {
  if (plans.length < 2 || !chosen) return [];
  const { currency } = chosen.cost;
  const costs = logTicks(plans.map(({ cost }) => cost.perHour ?? 0));
  const highest = Math.max(...plans.map(({ evaluation }) => evaluation.speed?.decodeHighTokensPerSecond ?? 0));
  const caption = html("figcaption", "readout");
  let shown = chosen;

  /**
   * @param {Scale} x
   * @param {Scale} y
   */
  function marks(x, y) {
    const points = plans.map((plan) => ({ plan, x: x(plan.cost.perHour ?? 0), y: y(speedOf(plan)) }));
    const highlight = svg("g", "highlight");

    /** @param {Plan} plan */
    function describe(plan) {
      shown = plan;
      const { x: cx, y: cy } = points[plans.indexOf(plan)];
      const { decodeLowTokensPerSecond: low = 0, decodeHighTokensPerSecond: high = 0 } = plan.evaluation.speed ?? {};
      fill(highlight, svg("line", { x1: cx, x2: cx, y1: y(low), y2: y(high) }), svg("circle", { cx, cy, r: 7 }));
      const words = `: ${hourlyCost(plan.cost)} ${planTerms(plan)}. ${decodeLine(plan.evaluation)}. `;
      fill(caption, html("b", "", planName(plan)), words, planButton(plan, choose, "Details"));
    }

    const [left, right] = [x(costs[0]), x(costs[costs.length - 1])];
    const { surface, nearest } = tapSurface(points);
    // Hovering would change the caption on the way to its button.
    surface.addEventListener("click", (event) => describe(nearest(event)?.plan ?? shown));
    describe(shown);
    return [
      targetTokensPerSecond > 0 &&
        svg("path", { class: "limit", d: pathThrough([left, right].map((end) => [end, y(targetTokensPerSecond)])) }),
      ...points.map(({ plan, x: cx, y: cy }) =>
        plan.cost.rented
          ? svg("rect", { class: "plan rented", x: cx - 3.5, y: cy - 3.5, width: 7, height: 7, rx: 1 })
          : svg("circle", { class: "plan owned", cx, cy, r: 4 }),
      ),
      highlight,
      surface,
    ];
  }

  return [
    html(
      "p",
      "quiet lead",
      "Each plan is sized to just meet your targets, so raise them to see what more speed costs. Select a point for its figures.",
    ),
    html(
      "figure",
      "",
      plot({
        name: "Decode speed for each user against cost. The table below has the same figures.",
        height: 340,
        x: { title: "Cost an hour, on a log scale", ticks: costs, format: (cost) => money(cost, currency), log: true },
        y: { title: "Decode for each user, tok/s", ticks: linearTicks(highest), format: exact },
        marks,
      }),
      legend([
        plans.some(({ cost }) => !cost.rented) && ["owned", "To own"],
        plans.some(({ cost }) => cost.rented) && ["rented", "To rent"],
        targetTokensPerSecond > 0 && ["limit", `Target, ${rate(targetTokensPerSecond)}`],
        ["range", "Likely range"],
      ]),
      caption,
    ),
  ];
}
