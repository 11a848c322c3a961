// What was recorded, how much of it is selected, and how far to trust it. The theme and the help.
import { MEMORY_METRICS } from "./data.js";
import { byId, forgetTheme, make, onKeys } from "./dom.js";
import { counted, formatCount, formatDuration, formatWeight } from "./format.js";

/** @import { Store } from "./store.js" */

/** @param {Store} store */
function weightName({ profile: { unit, isWallTime }, query: { metric } }) {
  if (metric === "wait") return "Waiting";
  if (unit === "cycles" || unit === "events") return unit === "cycles" ? "Cycles" : "Events";
  if (unit !== "ns") return MEMORY_METRICS[metric] ?? "Weight";
  return isWallTime || metric === "wall" ? "Wall time" : "CPU";
}

/** @param {Store} store */
function listFacts(store) {
  const { profile, figures } = store;
  const { weight, count, effectiveCount } = figures.selection;
  const length = figures.spans.reduce(
    (sum, { start, end }) => sum + Math.min(end, profile.end) - Math.max(start, profile.start),
    0,
  );
  const isPart = length < profile.end - profile.start;
  const facts = profile.hasTimes
    ? [[isPart ? "Selected" : "Duration", formatDuration(length)]]
    : [];
  if (profile.samples.length > 0)
    facts.push([weightName(store), formatWeight(weight, profile.unit)]);
  else if (profile.signposts.length > 0)
    facts.push(["Signposts", formatCount(profile.signposts.length)]);
  if (profile.hasCounts) facts.push(["Samples", formatCount(count)]);
  if (figures.selection.isSampled && effectiveCount > 0) {
    // The half-width of a 95% interval for a share of one half, where it is widest.
    const points = Math.min(98 / Math.sqrt(effectiveCount), 50);
    const shown = points.toFixed(points < 0.095 ? 2 : Number(points < 0.95));
    facts.push(["Sampling error", `±${shown} point${shown === "1" ? "" : "s"}`]);
  }
  return facts;
}

/** @param {Store} store */
function showFigures(store) {
  const { selection, nothingOwn } = store.figures;
  byId("summary").replaceChildren(
    ...listFacts(store).map(([name, value]) =>
      make("div", {}, make("dt", {}, name), make("dd", {}, value)),
    ),
  );
  byId("summary").dataset.weight = `${selection.weight}`;
  byId("nothing-own").hidden = !nothingOwn;
  byId("nothing-selected").hidden = selection.indexes.length > 0;
}

/** @param {Store} store */
function setUpTheme(store) {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} isDark */
  const apply = (isDark) => {
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    byId("theme").textContent = isDark ? "Light" : "Dark";
    forgetTheme();
    store.tell("theme");
  };
  apply(prefersDark.matches);
  prefersDark.onchange = () => apply(prefersDark.matches);
  byId("theme").onclick = () => apply(document.documentElement.dataset.theme !== "dark");
}

/** @param {Store} store */
export function setUpHeader(store) {
  const { title, template, runCount, warnings, hasTimes, samples, threads } = store.profile;
  document.title = `${title} – tracegist`;
  byId("title").textContent = title;
  const runs = runCount > 1 ? `${counted(runCount, "run")} added up` : "";
  const processes = new Set([...new Set(samples.thread)].map((i) => threads[i].process)).size;
  const others =
    processes > 1 ? `With ${processes - 1} more process${processes > 2 ? "es" : ""}` : "";
  const timeless = hasTimes ? "" : "No timeline: these stacks have no times";
  byId("subtitle").textContent = [others, template, runs, timeless].filter(Boolean).join(" · ");
  byId("notes").hidden = warnings.length === 0;
  byId("notes").replaceChildren(
    ...warnings.map((text) =>
      make("li", { class: text.startsWith("Note") ? "" : "warning" }, text),
    ),
  );
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").onclick = () => help.showModal();
  onKeys(document.body, { "?": () => help.showModal() });
  setUpTheme(store);
  store.on(["figures"], () => showFigures(store));
}
