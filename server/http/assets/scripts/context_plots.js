// Memory and decode speed against context.

import { html, svg } from "./dom.js";
import { exact, gib, rate, tokens, whole } from "./format.js";
import { linearTicks, pathThrough, plot } from "./plot.js";
import { decodeFigure, legend, table, verdictBadge } from "./widgets.js";

/** @import {Axis, Scale} from "./plot.js" */
/** @import {ContextPoint, Report} from "./types.js" */

const HEIGHT = 250;

/**
 * The class that colours a fit.
 * @param {string} fit
 */
const fitTone = (fit) => ({ FIT_RUNS_WELL: "good", FIT_TIGHT: "fair", FIT_OFFLOAD: "fair" })[fit] ?? "poor";

/** @param {ContextPoint} point */
const isTooSlow = ({ verdict }) => verdict === "VERDICT_TOO_SLOW";

/**
 * @param {ContextPoint} point
 * @param {number} cx
 * @param {number} cy
 * @param {string} figure
 * @param {string} tone
 */
function dot(point, cx, cy, figure, tone = fitTone(point.fit)) {
  return svg(
    "circle",
    { class: `dot ${tone}`, cx, cy, r: 4 },
    svg("title", "", `${tokens(point.contextTokens)} tokens: ${figure}`),
  );
}

/**
 * Marks the report's own context.
 * @param {Axis} axis
 * @param {number} context
 * @param {Scale} x
 * @param {Scale} y
 */
function chosenContext({ ticks }, context, x, y) {
  const inside = context >= ticks[0] && context <= ticks[ticks.length - 1];
  return inside && svg("line", { class: "chosen", x1: x(context), x2: x(context), y1: 24, y2: y(0) });
}

/**
 * @param {ContextPoint[]} points
 * @param {Axis} axis
 * @param {number} context
 * @param {number} availableGib
 */
function memoryPlot(points, axis, context, availableGib) {
  const tones = points.map((point) => fitTone(point.fit));
  const top = Math.max(availableGib, ...points.map((point) => point.requiredGib ?? 0));
  return html(
    "figure",
    "",
    plot({
      name: "Memory needed against context",
      height: HEIGHT,
      x: axis,
      y: { title: "Memory needed, GiB", ticks: linearTicks(top * 1.05), format: exact },
      marks: (x, y) => [
        chosenContext(axis, context, x, y),
        svg("path", { class: "limit", d: pathThrough(axis.ticks.map((tick) => [x(tick), y(availableGib)])) }),
        svg("path", { class: "line", d: pathThrough(points.map((p) => [x(p.contextTokens), y(p.requiredGib ?? 0)])) }),
        ...points.map((p) => dot(p, x(p.contextTokens), y(p.requiredGib ?? 0), gib(p.requiredGib))),
      ],
    }),
    legend([
      ["limit", `${gib(availableGib)} usable`],
      ["chosen", `This report, ${tokens(context)}`],
      tones.includes("fair") && ["dot fair", "Tight or offloaded"],
      tones.includes("poor") && ["dot poor", "Too large"],
    ]),
  );
}

/**
 * @param {ContextPoint[]} all
 * @param {Axis} axis
 * @param {number} context
 */
function speedPlot(all, axis, context) {
  const points = all.flatMap((point) => (point.speed ? [{ ...point, ...point.speed }] : []));
  if (points.length === 0) return undefined;
  const top = Math.max(...points.map((point) => point.decodeHighTokensPerSecond));
  return html(
    "figure",
    "",
    plot({
      name: "Decode speed against context",
      height: HEIGHT,
      x: axis,
      y: { title: "Decode with the context full, tok/s", ticks: linearTicks(top), format: exact },
      marks: (x, y) => {
        const high = points.map((p) => [x(p.contextTokens), y(p.decodeHighTokensPerSecond)]);
        const low = points.map((p) => [x(p.contextTokens), y(p.decodeLowTokensPerSecond)]);
        return [
          svg("path", { class: "band", d: `${pathThrough([...high, ...low.reverse()])}Z` }),
          chosenContext(axis, context, x, y),
          svg("path", {
            class: "line",
            d: pathThrough(points.map((p) => [x(p.contextTokens), y(p.decodeTokensPerSecond)])),
          }),
          ...points.map((p) =>
            dot(
              p,
              x(p.contextTokens),
              y(p.decodeTokensPerSecond),
              rate(p.decodeTokensPerSecond),
              isTooSlow(p) ? "poor" : undefined,
            ),
          ),
        ];
      },
    }),
    legend([
      ["band", "Four in five measurements should fall here"],
      points.some(isTooSlow) && ["dot poor", "Too slow"],
    ]),
  );
}

/**
 * @param {Report} report
 * @returns {Node[]} Empty if there is no curve to draw.
 */
export function contextPlots({ contextCurve = [], evaluation }) {
  const points = contextCurve.filter((point) => point.requiredGib);
  const availableGib = evaluation.memory?.availableGib;
  if (points.length < 2 || !availableGib) return [];
  const { contextTokens: context = 0, cachedTokens = 0, promptTokens = 0, outputTokens = 0 } = evaluation.options ?? {};
  /** @type {Axis} */
  const axis = {
    title: "Context, tokens",
    ticks: points.map((point) => point.contextTokens),
    format: tokens,
    log: true,
  };
  return [
    html("div", "columns", memoryPlot(points, axis, context, availableGib), speedPlot(points, axis, context)),
    html(
      "details",
      { id: "context-table" },
      html("summary", "", "The same as a table"),
      table(
        "Memory and speed by context",
        [
          {
            title: "Context",
            cell: (point) => [tokens(point.contextTokens), html("span", "phone", verdictBadge(point))],
          },
          { title: "Verdict", class: "minor", cell: verdictBadge },
          { title: "Memory", class: "number", cell: (point) => gib(point.requiredGib) },
          { title: "Decode, context full", class: "number", cell: decodeFigure },
        ],
        points,
      ),
      html(
        "p",
        "footnote",
        "Each row is with that context full, where decode is at its slowest, and its memory counts the headroom. " +
          `The speed at the top of the page is for a request that uses ${whole(cachedTokens + promptTokens + outputTokens)} tokens of it.`,
      ),
    ),
  ];
}
