// The small pieces that several pages show.

import { Refusal } from "./api.js";
import { byId, fill, html, svg, withWidth } from "./dom.js";
import { decodeRange, gib, label, rate } from "./format.js";

/** @import {Child} from "./dom.js" */
/** @import {Evaluation, Finding, Memory, Speed} from "./types.js" */

/** @param {string} grade */
const gradeTone = (grade) => ({ S: "good", A: "good", B: "plain", C: "fair", D: "fair" })[grade] ?? "poor";

/** @type {Record<string, string>} */
const VERDICT_TONES = {
  VERDICT_RUNS_WELL: "good",
  VERDICT_TIGHT: "fair",
  VERDICT_OFFLOAD: "fair",
  VERDICT_LOW_QUALITY: "fair",
};

/** @param {{verdict: string}} cell */
export const verdictBadge = ({ verdict }) =>
  html("span", `fit ${VERDICT_TONES[verdict] ?? "poor"}`, label(verdict, "VERDICT"));

/**
 * Rounds down, so that a score never seems to have earned the next grade.
 * @param {Evaluation} cell
 */
const scoreOf = (cell) => String(Math.floor(cell.score ?? 0));

/** @param {Evaluation} cell */
export function gradeBadge(cell) {
  return html("span", `grade ${gradeTone(cell.grade)}`, html("b", "", cell.grade), cell.speed && ` ${scoreOf(cell)}`);
}

/** @param {Evaluation} cell */
export function gradeRing(cell) {
  const circle = { cx: 50, cy: 50, r: 45, pathLength: 100 };
  const name = `Grade ${cell.grade}, score ${scoreOf(cell)} of 100`;
  return svg(
    "svg",
    { class: `ring ${gradeTone(cell.grade)}`, viewBox: "0 0 100 100", role: "img", "aria-label": name },
    svg("circle", { ...circle, class: "track" }),
    cell.speed &&
      svg("circle", { ...circle, "stroke-dasharray": `${scoreOf(cell)} 100`, transform: "rotate(-90 50 50)" }),
    svg("text", { class: "letter", x: 50, y: cell.speed ? 55 : 63 }, cell.grade),
    cell.speed && svg("text", { class: "score", x: 50, y: 75 }, scoreOf(cell)),
  );
}

/**
 * A figure with a quieter line under it.
 * @param {Child | Child[]} figure
 * @param {Child} note
 */
export const noted = (figure, note) => html("span", "noted", html("span", "", figure), note && html("small", "", note));

/**
 * A large figure, for a list of the class "figures".
 * @param {string} name
 * @param {string} value With its unit after a no-break space.
 * @param {...(string | false | undefined)} notes
 */
export function figure(name, value, ...notes) {
  const [number, unit] = value.split("\u00a0");
  return html(
    "div",
    "",
    html("dt", "", name),
    html("dd", "value", number, unit && html("small", "", ` ${unit}`)),
    notes.map((note) => Boolean(note) && html("dd", "quiet", note)),
  );
}

/** @param {{speed?: Speed}} cell */
export function decodeFigure(cell) {
  return cell.speed ? noted(rate(cell.speed.decodeTokensPerSecond), decodeRange(cell.speed)) : "–";
}

/**
 * A cell's decode speed with its range and basis, as one line.
 * @param {Evaluation} cell
 */
export function decodeLine(cell) {
  if (!cell.speed) return "";
  const basis = label(cell.basis, "BASIS").toLowerCase();
  return `${rate(cell.speed.decodeTokensPerSecond)} (${decodeRange(cell.speed)}), ${basis}`;
}

/**
 * Says what the speeds in a table rest on.
 * @param {Evaluation[]} cells
 */
export function speedFootnote(cells) {
  const bases = new Set(cells.flatMap(({ basis }) => (basis ? label(basis, "BASIS").toLowerCase() : [])));
  return (
    bases.size > 0 && html("p", "footnote", `Under each speed is its likely range. Basis: ${[...bases].join("; ")}.`)
  );
}

/** @param {Finding[]} findings */
export function findingList(findings = []) {
  return (
    findings.length > 0 &&
    html(
      "ul",
      "findings",
      findings.map((finding) => html("li", "", finding.message)),
    )
  );
}

/**
 * @param {([string, Child | Child[]] | false)[]} keys Each one's class and words.
 */
export function legend(keys) {
  return html(
    "ul",
    "legend",
    keys.map((key) => key && html("li", "", html("i", `key ${key[0]}`), html("span", "", key[1]))),
  );
}

/**
 * @param {Memory} memory
 * @returns {[string, string, number][]} Each part's class, name and size.
 */
export function memoryParts({ weightsGib = 0, kvCacheGib = 0, runtimeGib = 0, headroomGib = 0 }) {
  return [
    ["weights", "Weights", weightsGib],
    ["cache", "KV cache", kvCacheGib],
    ["runtime", "Runtime", runtimeGib],
    ["headroom", "Headroom", headroomGib],
  ];
}

/**
 * The four parts of memory stacked in what there is. What does not fit is hatched.
 * @param {Memory} memory
 */
export function memoryBar(memory) {
  const { requiredGib = 0, availableGib = 0 } = memory;
  const span = Math.max(requiredGib, availableGib);
  const name = `Needs ${gib(requiredGib)} of ${gib(availableGib)}`;
  return html(
    "div",
    { class: "bar", role: "img", "aria-label": name },
    memoryParts(memory).map(([part, , size]) => size > 0 && withWidth(html("span", part), size / span)),
    requiredGib > availableGib && withWidth(html("span", "excess"), 1 - availableGib / span),
  );
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child | Child[]} cell
 * @property {string} [class] "number" aligns right, and "minor" is hidden on a phone.
 */

/**
 * A table whose first column names the row. It scrolls by itself if it is wider
 * than the screen.
 * @template Row
 * @param {string} name
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {Row} [current] The row to highlight.
 */
export function table(name, columns, rows, current) {
  const head = columns.map((column) => html("th", { scope: "col", class: column.class }, column.title));
  const body = rows.map((row) =>
    html(
      "tr",
      { "aria-current": row === current },
      columns.map((column, i) => html(i ? "td" : "th", { scope: !i && "row", class: column.class }, column.cell(row))),
    ),
  );
  return html(
    "div",
    { class: "table", role: "region", "aria-label": name, tabindex: 0 },
    html("table", "", html("thead", "", html("tr", "", head)), html("tbody", "", body)),
  );
}

/**
 * Fills a section under its heading, or hides it if there is nothing to show.
 * @param {string} id
 * @param {Child[]} children
 */
export function section(id, children) {
  const body = byId(id);
  // What the reader has unfolded stays so.
  const unfolded = [...body.querySelectorAll("details[open]")].map((details) => details.id);
  fill(body, children);
  for (const details of body.querySelectorAll("details")) details.open = unfolded.includes(details.id);
  (body.closest("section") ?? body).hidden = !body.hasChildNodes();
}

/**
 * Shows why a request failed in the page's alert, or hides the alert.
 * @param {HTMLElement} alert
 * @param {unknown} [error]
 */
export function showError(alert, error) {
  // Where no script follows the address, the link loads the page again.
  const retry = html("a", { href: location.pathname + location.search, "data-stay": "" }, "Try again");
  fill(alert, error instanceof Error && [error.message, " ", !(error instanceof Refusal) && retry]).hidden = !error;
}

/**
 * Text for a terminal or an editor, with a button that copies it.
 * @param {string} text
 * @param {string} name What the text is, for a screen reader.
 */
export function copyable(text, name) {
  // A line may wrap between words, but not at the hyphens of a flag.
  const code = html(
    "code",
    "",
    text.split(/(\s+)/).map((part, i) => (i % 2 ? part : html("span", "", part))),
  );
  const button = html("button", { type: "button", "aria-live": "polite", title: `Copy ${name}` }, "Copy");
  button.addEventListener("click", async () => {
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Plain HTTP to another machine has no clipboard API.
      getSelection()?.selectAllChildren(code);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  return html("div", "copyable", html("pre", "", code), button);
}
