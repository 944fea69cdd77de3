// Tells the reader when the page is waiting for the server, in its #waiting.

import { byId, fill } from "./dom.js";

/**
 * What to say, and after how many milliseconds. Most answers come before the first.
 * @type {[number, string][]}
 */
const STAGES = [
  [400, "Loading…"],
  [4000, "The server is slow to answer. Still waiting…"],
];

let pendingCount = 0;
/** @type {number[]} */
let timers = [];

/**
 * @template T
 * @param {Promise<T>} answer
 * @returns {Promise<T>} The same answer.
 */
export async function whileWaiting(answer) {
  const status = byId("waiting");
  if (pendingCount++ === 0) timers = STAGES.map(([ms, words]) => setTimeout(() => fill(status, words), ms));
  try {
    return await answer;
  } finally {
    if (--pendingCount === 0) {
      timers.forEach(clearTimeout);
      fill(status);
    }
  }
}
