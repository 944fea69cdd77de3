// The card that other sites may frame, /embed/<model>-on-<hardware>.

import { evaluate } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { counted, decodeRange, gib, label, rate, setupName, tokens } from "./format.js";
import { currentSettings, pairLink } from "./links.js";
import { gradeRing, memoryBar, verdictBadge } from "./widgets.js";

/** @import {Report} from "./types.js" */

/**
 * @param {Report} report
 * @param {string} href
 */
function card({ evaluation: cell, model, hardware }, href) {
  const { speed, memory, options: { contextTokens, concurrency = 1 } = {} } = cell;
  const name = setupName(cell, hardware.name);
  const setup = [
    cell.quant,
    contextTokens && `${tokens(contextTokens)} context`,
    concurrency > 1 && counted(concurrency, "user"),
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
        html("p", { class: "quiet", title: name }, "on ", name),
        html("p", "", verdictBadge(cell), html("span", "quiet", ` · ${setup.filter(Boolean).join(" · ")}`)),
      ),
    ),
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
              html("span", "quiet", decodeRange(speed)),
            ),
            html("span", "quiet", `${gib(memory.requiredGib)} of ${gib(memory.availableGib)}`),
          ),
          memoryBar(memory),
        )
      : html("p", "reason", cell.reason?.message),
    html(
      "p",
      "spread foot",
      html("span", "quiet", label(cell.basis, "BASIS")),
      html("a", { href, target: "_blank", rel: "noopener" }, "Full report"),
    ),
  ];
}

const root = byId("card");
const { model = "", hardware = "" } = root.dataset;
const settings = currentSettings();
try {
  fill(root, card(await evaluate(model, hardware, settings), pairLink("can-run", model, hardware, settings)));
} catch (error) {
  fill(root, html("p", { class: "reason", role: "alert" }, error instanceof Error && error.message));
}
