// Price against decode speed for one model, with the price frontier picked out.

import { fill, html, svg } from "./dom.js";
import { dollars, exact, hasOutdatedPrice, whole } from "./format.js";
import { logTicks, pathThrough, plot, tapSurface } from "./plot.js";
import { decodeLine, legend, verdictBadge } from "./widgets.js";

/** @import {Picks} from "./list_picks.js" */
/** @import {Listed} from "./types.js" */

/** @typedef {Listed & {usd: number, speed: number}} Point */
/** @typedef {{point: Point, x: number, y: number}} Placed In pixels. */

const HINT = "Tap or point at a mark for its figures.";
/** The frontier's names stand on this many lines above the marks. */
const NAME_LINES = 6;
const LINE_HEIGHT = 16;
const LETTER_WIDTH = 6.4;
const BOLD_LETTER_WIDTH = 7;
const POLE_GAP = 5;

/** @type {Record<string, string>} */
const POOR_VERDICTS = { VERDICT_LOW_QUALITY: "low-quality", VERDICT_TOO_SLOW: "too-slow" };

/**
 * Returns the points with a good verdict that are faster than every cheaper one, cheapest first.
 * @param {Point[]} points
 */
function frontierOf(points) {
  let fastest = 0;
  return points
    .filter(({ cell }) => !(cell.verdict in POOR_VERDICTS))
    .sort((a, b) => a.usd - b.usd || b.speed - a.speed)
    .filter(({ speed }) => speed > fastest && (fastest = speed));
}

/**
 * Names the steps on flags, cheapest first, while there is room. A flag flies
 * to the right, so it goes below every earlier one that its pole would cross.
 * @param {Placed[]} steps
 * @param {Placed | undefined} best Is named too, before any step.
 * @param {number} top Of the lines for names, in pixels.
 * @param {number} right The plot's edge.
 */
function stepNames(steps, best, top, right) {
  // A pole seems to belong to the first mark that it meets, so of steps at about one price only the top one has a pole.
  const named = best ? [best] : [];
  for (const step of [...steps].reverse()) {
    if (named.every(({ x }) => Math.abs(x - step.x) >= POLE_GAP)) named.push(step);
  }
  /** @type {{end: number, line: number}[]} */
  const flags = [];
  return named
    .sort((a, b) => a.x - b.x)
    .flatMap((placed) => {
      const { point, x, y } = placed;
      const width = point.shortName.length * (placed === best ? BOLD_LETTER_WIDTH : LETTER_WIDTH);
      // The best is named even at the edge, where its pole ends under its name.
      const start = placed === best ? Math.min(x + 4, right - width) : x + 4;
      const end = start + width;
      const line = Math.max(-1, ...flags.filter((flag) => flag.end > start - 10).map((flag) => flag.line)) + 1;
      const lineCount = best && x < best.x ? NAME_LINES - 1 : NAME_LINES;
      if ((placed !== best && end > right) || line >= lineCount) return [];
      flags.push({ end, line });
      const baseline = top + (line + 1) * LINE_HEIGHT - 4;
      return [
        svg("line", { class: "pole", x1: x, x2: x, y1: baseline + (start > x ? -9 : 3), y2: y }),
        svg("text", { class: placed === best ? "name best" : "name", x: start, y: baseline }, point.shortName),
      ];
    });
}

/** @param {Point} point */
const toneOf = ({ cell }) => POOR_VERDICTS[cell.verdict] ?? (cell.fit === "FIT_OFFLOAD" ? "offloaded" : "fitting");

/** @param {Point} point */
const isSystem = ({ cell }) => cell.priceKind === "PRICE_KIND_SYSTEM";

/**
 * @param {Placed} placed
 * @param {boolean} step Whether it is on the frontier.
 */
function mark({ point, x, y }, step) {
  const r = step ? 5 : 3;
  const tone = toneOf(point);
  const style = `point ${tone}${step ? " step" : ""}`;
  if (tone === "low-quality")
    return svg("polygon", { class: style, points: `${x},${y - 4} ${x + 4},${y + 3} ${x - 4},${y + 3}` });
  return isSystem(point)
    ? svg("rect", { class: style, x: x - r, y: y - r, width: 2 * r, height: 2 * r, rx: 1 })
    : svg("circle", { class: style, cx: x, cy: y, r });
}

/** @param {Point} point */
const figuresOf = ({ cell, name, usd, priceNote, href }) => [
  html("span", "spread", html("b", "", `${name}, ${dollars(usd)}`), html("a", { href }, "Open its report")),
  verdictBadge(cell),
  ` at ${cell.quant}: ${decodeLine(cell)}. ${priceNote}.`,
];

/**
 * Draws the marks, and shows the figures of the one nearest the pointer. A tap
 * holds them, so that their link can be reached.
 * @param {Placed[]} placed
 * @param {Placed[]} steps
 * @param {HTMLElement} readout
 * @param {{point?: Point}} tapped Outlasts the marks, which are drawn again at each width.
 */
function readableMarks(placed, steps, readout, tapped) {
  const ring = svg("g", "highlight");
  // A finger covers several marks, of which the frontier's is the likeliest to be meant.
  const { surface, nearest } = tapSurface(placed, (it) => (steps.includes(it) ? 4 : 0));
  const held = () => placed.find(({ point }) => point === tapped.point);

  /** @param {Placed | undefined} chosen */
  function read(chosen) {
    fill(readout, chosen ? figuresOf(chosen.point) : HINT);
    fill(ring, chosen && svg("circle", { cx: chosen.x, cy: chosen.y, r: 8 }));
  }

  surface.addEventListener("click", (event) => {
    tapped.point = nearest(event)?.point;
    read(held());
  });
  surface.addEventListener("pointermove", (event) => event.pointerType === "mouse" && read(nearest(event) ?? held()));
  surface.addEventListener("pointerleave", () => read(held()));
  // The keyboard visits the frontier; the table below has every other point.
  const links = steps.map((step) => {
    const { href, name, usd, cell } = step.point;
    const link = svg("a", { href, "aria-label": `${name}, ${dollars(usd)}, ${decodeLine(cell)}` }, mark(step, true));
    link.addEventListener("focus", () => read(step));
    return link;
  });
  read(held());
  return [...placed.filter((it) => !steps.includes(it)).map((it) => mark(it, false)), ...links, ring, surface];
}

/**
 * @param {Listed[]} rows
 * @param {Picks} picks
 * @param {boolean} withComputers Whether cards' prices include a computer.
 * @returns {HTMLElement | undefined} Nothing if fewer than two have a current price.
 */
export function pricePlot(rows, { comfortable, usable }, withComputers) {
  const priced = rows.filter((row) => row.usd && !hasOutdatedPrice(row.cell));
  if (priced.length < 2) return undefined;
  // A pick is a row of the list, unless it is at another quant.
  const picks = [comfortable, usable].flatMap((pick) =>
    pick && !priced.some(({ href }) => href === pick.href) ? pick : [],
  );
  const points = [...priced, ...picks].map((row) => ({
    ...row,
    usd: row.usd ?? 0,
    speed: row.cell.speed?.decodeTokensPerSecond ?? 0,
  }));
  const frontier = frontierOf(points);
  const readout = html("p", "readout", HINT);
  const tapped = {};
  const prices = logTicks(points.map((point) => point.usd));
  const speeds = logTicks(points.map((point) => point.speed));
  const headroom = NAME_LINES * LINE_HEIGHT;
  const tones = points.map(toneOf);
  const unplotted = rows.length - priced.length;

  return html(
    "section",
    "panel price-plot",
    html("h2", "", "Price against speed"),
    plot({
      name: "Decode speed against price",
      height: 350 + headroom,
      headroom,
      x: {
        title: withComputers
          ? "Price of the whole machine, on a log scale"
          : "Price without a computer, on a log scale",
        ticks: prices,
        format: (usd) => (usd < 1000 ? `$${usd}` : `$${usd / 1000}k`),
        log: true,
      },
      y: { title: "Decode, tok/s, on a log scale", ticks: speeds, format: exact, log: true },
      marks: (x, y) => {
        const placed = points.map((point) => ({ point, x: x(point.usd), y: y(point.speed) }));
        const steps = frontier.map((point) => placed[points.indexOf(point)]);
        const best = placed.find(({ point }) => point.href === comfortable?.href);
        const stairs = steps.flatMap((step, i) => [
          [step.x, steps[Math.max(i - 1, 0)].y],
          [step.x, step.y],
        ]);
        return [
          ...stepNames(steps, best, y(Math.max(...speeds)) - headroom, x(Math.max(...prices)) + 20),
          steps.length > 1 && svg("path", { class: "ladder", d: pathThrough(stairs) }),
          best && svg("circle", { class: "comfortable", cx: best.x, cy: best.y, r: 11 }),
          ...readableMarks(placed, steps, readout, tapped),
        ];
      },
    }),
    readout,
    legend([
      !points.every(isSystem) && ["fitting", "Cards"],
      points.some(isSystem) && ["fitting system", "Sold as a whole machine"],
      tones.includes("offloaded") && ["offloaded", "With offload"],
      tones.includes("low-quality") && ["low-quality", "Low-quality quant"],
      tones.includes("too-slow") && ["too-slow", "Too slow"],
      ["ladder", "Faster than any cheaper good choice"],
      comfortable !== undefined && ["comfortable", "Cheapest comfortable"],
    ]),
    unplotted > 0 &&
      html("p", "footnote", `Rows with an outdated price or none (${whole(unplotted)}) are only in the table.`),
  );
}
