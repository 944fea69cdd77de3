// The top of the report: the verdict, the main figures and the memory bar.

import { html, withWidth } from "./dom.js";
import { amount, counted, decodeRange, duration, gib, label, neededGib, rate, tokens, whole } from "./format.js";
import { deviceMemory } from "./report_machine.js";
import { figure, gradeRing, legend, memoryBar, memoryParts } from "./widgets.js";

/** @import {Child} from "./dom.js" */
/** @import {Entry, Evaluation, Hardware, Report} from "./types.js" */

/**
 * @param {Report} report
 * @param {Map<string, Entry>} runtimes
 */
function tagList({ tags = {} }, runtimes) {
  const all = [
    ["Runtime", runtimes.get(tags.runtime)?.name ?? tags.runtime],
    ["Capacity", label(tags.capacity, "CAPACITY")],
    ["Bandwidth", label(tags.bandwidth, "BANDWIDTH_CLASS")],
    ["Stack", label(tags.stack, "STACK")],
    ["Bottleneck", label(tags.bottleneck, "BOTTLENECK")],
  ];
  return html(
    "ul",
    "tags",
    all.map(([name, value]) => Boolean(value) && html("li", "", `${name} `, html("b", "", value))),
  );
}

/** @param {Record<string, number>} parts */
function scoreParts(parts) {
  return html(
    "dl",
    { class: "parts", "aria-label": "The parts of the score, each out of 100" },
    ["Quality", "Fit", "Speed", "Memory", "Stack", "Usability"].flatMap((name) => {
      const value = parts[name.toLowerCase()] ?? 0;
      const bar = html("span", "bar thin", withWidth(html("span", "weights"), value / 100));
      return [html("dt", "", name), html("dd", "", bar, whole(value))];
    }),
  );
}

/** @param {Evaluation} cell */
function figures({ fit, speed, serving, basis, options = {}, safeContextTokens, maxConcurrency }) {
  if (!speed) return undefined;
  const shared = (options.concurrency ?? 1) > 1 || serving !== undefined;
  const room = maxConcurrency
    ? `At ${tokens(options.contextTokens)}, room for ${counted(maxConcurrency, serving ? "such request" : "user")}`
    : `${tokens(options.contextTokens)} ${fit === "FIT_OFFLOAD" ? "fits only with offload" : "does not fit with headroom"}`;
  const load = serving
    ? `${amount(serving.requestsPerSecond)} requests a second, of at most ${amount(serving.maxRequestsPerSecond)}`
    : `${counted(options.concurrency ?? 1, "user")} at once`;
  return html(
    "dl",
    "figures",
    figure(
      shared ? "Decode for each user" : "Decode",
      rate(speed.decodeTokensPerSecond),
      `Likely ${decodeRange(speed)}`,
      label(basis, "BASIS"),
    ),
    shared && figure("Decode for all users", rate(speed.totalTokensPerSecond), load),
    serving?.saturated
      ? figure("Wait for the first token", "Endless", "The queue keeps growing")
      : figure(
          "First token",
          duration(speed.ttftMs),
          `After a ${whole(options.promptTokens)}-token prompt`,
          serving && `95% within ${duration(serving.ttftP95Ms)}`,
        ),
    figure("Prefill", rate(speed.prefillTokensPerSecond), "Reading one prompt"),
    figure("Safe context", safeContextTokens ? `${tokens(safeContextTokens)}\u00a0tokens` : "None", room),
  );
}

/** @param {Evaluation} cell */
function memoryBreakdown(cell) {
  const { memory, fit } = cell;
  if (!memory) return undefined;
  const { requiredGib = 0, availableGib = 0, offloadedGib } = memory;
  const tight = fit === "FIT_TIGHT";
  const spare = availableGib - requiredGib;
  /** @type {[string, string, number][]} */
  const keys = [
    ...memoryParts(memory),
    spare < 0 ? ["excess", tight ? "Headroom used" : "Over by", -spare] : ["free", "Free", spare],
  ];
  const share = availableGib ? ` (${whole((100 * neededGib(cell)) / availableGib)}%)` : "";
  return html(
    "div",
    "memory",
    html(
      "div",
      "spread",
      html("h3", "", "Memory"),
      html(
        "p",
        "quiet",
        html("b", "", gib(neededGib(cell))),
        ` of ${gib(availableGib)} usable${share}`,
        tight ? ", before optional headroom" : "",
        offloadedGib ? `, with ${gib(offloadedGib)} moved to RAM` : "",
      ),
    ),
    memoryBar(memory),
    legend(keys.map(([part, name, size]) => [part, [`${name} `, html("b", "", gib(size))]])),
  );
}

/**
 * @param {Report} report
 * @param {Map<string, Entry>} runtimes
 * @param {Map<string, Hardware>} devices Those of a machine with mixed ones.
 * @returns {Child[]}
 */
export function verdict(report, runtimes, devices) {
  const cell = report.evaluation;
  return [
    html(
      "div",
      "headline",
      gradeRing(cell),
      html("h2", "", report.verdict?.message ?? label(cell.verdict, "VERDICT")),
      html(
        "div",
        "summary",
        html("p", "", report.summary ?? cell.reason?.message),
        report.nextStep && html("p", "next-step", html("b", "", "Next step: "), report.nextStep.message),
        tagList(report, runtimes),
      ),
      cell.scoreParts && scoreParts(cell.scoreParts),
    ),
    figures(cell),
    memoryBreakdown(cell),
    deviceMemory(report, devices),
  ];
}
