// Axes and scales for the SVG plots. A plot is drawn at the width that it has
// on the screen, so that its text is the same size on a phone.

import { fill, html, svg } from "./dom.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number[]} ticks Ascending; the first and last are the axis's ends.
 * @property {(value: number) => string} format
 * @property {boolean} [log]
 */

/** @typedef {(value: number) => number} Scale From a value to pixels. */

const MARGIN = { top: 28, right: 20, bottom: 42, left: 44 };
/** How near a mark a tap must be, in pixels. */
const REACH = 28;

/**
 * Returns round ticks from 0 to at least `max`.
 * @param {number} max
 */
export function linearTicks(max) {
  const magnitude = 10 ** Math.floor(Math.log10(max / 5));
  const step = magnitude * ([1, 2, 5].find((factor) => 5 * factor * magnitude >= max) ?? 10);
  return Array.from({ length: Math.ceil(max / step) + 1 }, (_, i) => i * step);
}

/**
 * Returns ticks at 1, 2 and 5 times the powers of ten, enclosing `values`.
 * @param {number[]} values Positive.
 */
export function logTicks(values) {
  const [min, max] = [Math.min(...values) / 1.05, Math.max(...values) * 1.05];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.ceil(Math.log10(max)); power++) {
    ticks.push(10 ** power, 2 * 10 ** power, 5 * 10 ** power);
  }
  return ticks.filter((_, i, all) => (all[i + 1] ?? Infinity) > min && (all[i - 1] ?? 0) < max);
}

/**
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function scaleOf({ ticks, log }, from, to) {
  const warp = log ? Math.log : Number;
  const [low, high] = [warp(ticks[0]), warp(ticks[ticks.length - 1])];
  return (value) => from + ((to - from) * (warp(value) - low)) / (high - low);
}

/**
 * Drops the ticks whose labels would crowd the one before.
 * @param {number[]} ticks
 * @param {Scale} scale
 * @param {number} gap In pixels.
 */
function spaced(ticks, scale, gap) {
  let last = -Infinity;
  return ticks.filter((tick) => {
    const clear = Math.abs(scale(tick) - last) >= gap;
    if (clear) last = scale(tick);
    return clear;
  });
}

/** @param {number[][]} points In pixels. */
export const pathThrough = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

/**
 * Returns a sheet to lay over a plot's marks, which takes the pointer's events,
 * and a function that finds the mark within reach of one.
 * @template {{x: number, y: number}} Mark
 * @param {Mark[]} marks In pixels.
 * @param {(mark: Mark) => number} lead How many pixels nearer than it is a mark counts as.
 */
export function tapSurface(marks, lead = () => 0) {
  const surface = svg("rect", { class: "surface", width: "100%", height: "100%" });
  /** @param {MouseEvent} event */
  function nearest({ clientX, clientY }) {
    const { left, top } = surface.getBoundingClientRect();
    const distances = marks.map((mark) => Math.hypot(left + mark.x - clientX, top + mark.y - clientY) - lead(mark));
    const least = Math.min(...distances);
    return least <= REACH ? marks[distances.indexOf(least)] : undefined;
  }
  return { surface, nearest };
}

/**
 * @param {object} spec
 * @param {string} spec.name What it shows, for a screen reader.
 * @param {number} spec.height In pixels.
 * @param {number} [spec.headroom] The part of that height to keep free above the top tick.
 * @param {Axis} spec.x
 * @param {Axis} spec.y
 * @param {(x: Scale, y: Scale) => Child[]} spec.marks
 */
export function plot({ name, height, headroom = 0, x: across, y: up, marks }) {
  const frame = html("div", "plot");
  frame.style.height = `${height}px`;

  /** @param {number} width */
  function draw(width) {
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const [x, y] = [scaleOf(across, MARGIN.left, right), scaleOf(up, bottom, MARGIN.top + headroom)];
    return svg(
      "svg",
      { width, height, role: "group", "aria-label": name },
      spaced(up.ticks, y, 24).flatMap((tick) => [
        svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { class: "end", x: MARGIN.left - 8, y: y(tick) + 4 }, up.format(tick)),
      ]),
      spaced(across.ticks, x, 46).flatMap((tick) => [
        svg("line", { class: "axis", x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 4 }),
        svg("text", { class: "middle", x: x(tick), y: bottom + 18 }, across.format(tick)),
      ]),
      svg("line", { class: "axis", x1: MARGIN.left, x2: right, y1: bottom, y2: bottom }),
      svg("text", { class: "title", x: 0, y: 12 }, up.title),
      svg("text", { class: "middle", x: (MARGIN.left + right) / 2, y: height - 4 }, across.title),
      marks(x, y),
    );
  }

  new ResizeObserver(() => frame.clientWidth > 0 && fill(frame, draw(frame.clientWidth))).observe(frame);
  return frame;
}
