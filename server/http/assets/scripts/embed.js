// The card that other sites may frame, /embed/<model>-on-<hardware>.

import { evaluate } from "./api.js";
import { byId, fill, html } from "./dom.js";
import {
  amount,
  counted,
  decodeRange,
  gib,
  label,
  neededGib,
  rate,
  setupName,
  tenths,
  tokens,
  withoutBrand,
} from "./format.js";
import { currentSettings, pairLink } from "./links.js";
import { refusedSetting, settingTitle } from "./refusals.js";
import { gradeRing, memoryBar, verdictBadge } from "./widgets.js";

/** @import {Report} from "./types.js" */

/** @param {string} href */
const reportLink = (href) => html("a", { href, target: "_blank", rel: "noopener" }, "Full report");

/**
 * @param {Report} report
 * @param {string} href
 */
function card({ evaluation: cell, model, hardware }, href) {
  const { speed, memory, options: { contextTokens, concurrency = 1, traffic } = {} } = cell;
  const name = setupName(cell, hardware.name);
  const setup = [
    cell.quant,
    contextTokens && `${tokens(contextTokens)} context`,
    concurrency > 1 && counted(concurrency, "user"),
    traffic?.requestsPerSecond && `${amount(traffic.requestsPerSecond)} requests a second`,
  ];
  return [
    html(
      "div",
      "top",
      gradeRing(cell),
      html(
        "div",
        "names",
        html("h1", { title: model.name }, model.name),
        html("p", { class: "quiet", title: name }, "on ", cell.machineId ? withoutBrand(name, hardware.vendor) : name),
        html("p", "", verdictBadge(cell)),
      ),
    ),
    html("p", "setup quiet", setup.filter(Boolean).join(" · ")),
    speed && memory
      ? html(
          "div",
          "",
          html(
            "p",
            "spread",
            html(
              "span",
              "",
              html("b", "", `${rate(speed.decodeTokensPerSecond)} `),
              html("span", "quiet", decodeRange(speed), concurrency > 1 && " each"),
            ),
            html("span", "quiet", `${tenths(neededGib(cell))} of ${gib(memory.availableGib)}`),
          ),
          memoryBar(memory),
        )
      : html("p", { class: "reason", title: cell.reason?.message }, cell.reason?.message),
    html("p", "spread foot", html("span", "quiet", label(cell.basis, "BASIS")), reportLink(href)),
  ];
}

const root = byId("card");
const { model = "", hardware = "" } = root.dataset;
const settings = currentSettings();
const href = pairLink("can-run", model, hardware, settings);
try {
  const asked = new URLSearchParams([...settings, ["sections", "entries"]]);
  fill(root, card(await evaluate(model, hardware, asked), href));
} catch (error) {
  // Its author chose these settings, so a card does not answer for others.
  const refused = refusedSetting(error, settings);
  const words = refused
    ? `${settingTitle(refused.name)} cannot be “${refused.value}”. ${refused.reason}`
    : error instanceof Error && error.message;
  fill(byId("waiting"), words);
  root.append(html("p", "foot", reportLink(href)));
}
