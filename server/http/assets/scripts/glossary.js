// Short explanations of the words that the figures come under.

import { html } from "./dom.js";

const TERMS = {
  Verdict:
    "The answer in a word or two. “Runs well” means that the model fits, decodes fast enough for the workload and keeps its quality. " +
    "“Tight fit” leaves no memory to spare.",
  Grade:
    "A score out of 100 that weighs how good the model is, how fast it runs and how well it fits. " +
    "Its letter goes from S, the best, through A to D. F does not run.",
  Quant:
    "How far the model is compressed. The number is roughly its bits for each weight: Q8 is close to the original, " +
    "Q4 is the usual choice, and the smallest plainly hurt the answers, which is marked “Low quality”.",
  Token: "The unit that models read and write, about ¾ of a word. People read about 5 a second.",
  Decode:
    "How fast the answer appears, in tokens a second (tok/s). Its range is where 4 measurements in 5 should fall.",
  "First token":
    "The wait before the answer starts, while the model reads the prompt. The verdict does not count it, so look at it too.",
  "Speed basis":
    "Every speed is an estimate. A calibrated one rests on measurements of that device or similar ones. An extrapolated one does not, and is less sure.",
  Offload:
    "Keeping part of the model in the computer's RAM because the GPU's memory is too small. It works, but is slower, often many times.",
  "Safe context":
    "The longest conversation, in tokens, that fits in memory with room to spare. It counts the prompts, files and answers.",
  Workload: "A typical request: how long its prompt and answer are, and how fast it must be to feel usable.",
};

/** A list that opens when asked. Make it once, so that it stays open as the page changes. */
export function glossary() {
  return html(
    "details",
    "glossary",
    html("summary", "", "What do grade, quant, decode, offload and safe context mean?"),
    html(
      "dl",
      "",
      Object.entries(TERMS).map(([term, meaning]) => html("div", "", html("dt", "", term), html("dd", "", meaning))),
    ),
  );
}
