// Keeps a page in step with its address. The address is the only state, so a
// link, a reload and the back button all show the same thing.

import { byId, fill, html } from "./dom.js";
import { changed, currentQuery, withQuery } from "./links.js";
import { refusedSetting, settingTitle } from "./refusals.js";

/**
 * Changes to one control that come closer together than this make one entry in
 * the history. Arrow keys pass through every choice, which would flood it.
 */
const MERGE_MS = 700;

/** @param {HTMLSelectElement | HTMLInputElement} control */
function valueOf(control) {
  const off = control instanceof HTMLInputElement && control.type === "checkbox" && !control.checked;
  return off ? "" : control.value.trim();
}

/**
 * Shows the page for its address now, and again whenever a named control in
 * `form`, a link marked data-stay or the history changes the address.
 *
 * A setting that the server refuses is taken out of the address, with a notice
 * above the page's #error. Any other error goes to `fail`.
 * @template Data
 * @param {HTMLElement} form
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => void} show
 * @param {(error: unknown) => void} fail
 * @returns {(changes: Record<string, unknown>) => void} Changes settings, as `changed` does.
 */
export function followAddress(form, load, show, fail) {
  const notices = html("div", { id: "notices", role: "status" });
  byId("error").before(notices);
  let latest = 0;
  let shownQuery = "";
  let lastChange = { control: "", at: 0 };

  /**
   * @param {unknown} error
   * @returns {boolean} Whether a setting was to blame.
   */
  function resetRefused(error) {
    const refused = refusedSetting(error, currentQuery());
    if (!refused) return false;
    const { name, value, reason } = refused;
    history.replaceState(null, "", withQuery(location.pathname, changed(currentQuery(), { [name]: undefined })));
    const words = `${settingTitle(name, form)} cannot be “${value}”, so that one setting was reset.`;
    notices.append(html("p", "alert notice", html("b", "", words), " ", reason));
    return true;
  }

  async function loadAndShow() {
    const turn = ++latest;
    shownQuery = location.search;
    document.body.setAttribute("aria-busy", "true");
    try {
      const data = await load();
      if (turn === latest) show(data);
    } catch (error) {
      if (turn !== latest) return;
      if (resetRefused(error)) loadAndShow();
      else fail(error);
    }
    if (turn === latest) document.body.setAttribute("aria-busy", "false");
  }

  /** @param {string} control The one that changed the address, if any did. */
  function refresh(control = "") {
    lastChange = { control, at: performance.now() };
    fill(notices);
    loadAndShow();
  }

  /**
   * @param {string} address
   * @param {string} control
   */
  function visit(address, control = "") {
    const quick = control && control === lastChange.control && performance.now() - lastChange.at < MERGE_MS;
    if (quick || new URL(address, location.href).search === location.search) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
    refresh(control);
  }

  /** @param {Record<string, unknown>} changes */
  const change = (changes) =>
    visit(withQuery(location.pathname, changed(currentQuery(), changes)), Object.keys(changes).join());

  form.addEventListener("change", ({ target }) => {
    if ((target instanceof HTMLSelectElement || target instanceof HTMLInputElement) && target.name)
      change({ [target.name]: valueOf(target) });
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[data-stay]");
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // The link itself is about to be replaced.
    byId("main").focus({ preventScroll: true });
    scrollTo({ top: 0 });
    visit(link.href);
  });
  addEventListener("popstate", () => location.search !== shownQuery && refresh());
  refresh();
  return change;
}
