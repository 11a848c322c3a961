// What the user has chosen, and all that follows from it. Every part of the page draws from here.
import { CallTree } from "./call_tree.js";
import { isRunning, SignpostKind } from "./data.js";
import { Labels } from "./labels.js";
import { Search } from "./search.js";
import { joinSpans, markStacks, selectSamples } from "./selection.js";
import { flattenRecursion, labelFrames, rewriteStacks } from "./stacks.js";

/** @import { TreeNode } from "./call_tree.js" */
/** @import { Metric, Profile, Rule, Span, Switches } from "./data.js" */

/**
 * The choices that decide the figures. Each is an option of the command line.
 * @typedef {object} Query
 * @property {Span | null} window
 * @property {string | null} during
 * @property {string[]} tids None is every thread.
 * @property {Metric} metric
 * @property {Switches} switches
 * @property {Rule[]} rules
 *
 * @typedef {"tree" | "signposts" | "source"} Tab
 * @typedef {"figures" | "pick" | "search" | "tab" | "theme"} Change
 */

/**
 * Keeps a result for as long as its key stays the same.
 * @template Value
 */
class Memo {
  /** @type {{key: string, value: Value} | null} */
  last = null;

  /**
   * @param {unknown} inputs
   * @param {() => Value} compute
   */
  get(inputs, compute) {
    const key = JSON.stringify(inputs);
    if (this.last?.key !== key) this.last = { key, value: compute() };
    return this.last.value;
  }
}

export class Store {
  /** @type {Memo<Uint8Array>} */
  #marks = new Memo();
  /** @type {Memo<import("./stacks.js").Paths>} */
  #paths = new Memo();
  /** @type {[Change[], () => void][]} */
  #listeners = [];
  #searchText = "";

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.labels = new Labels(profile);
    const { switches, rules, samples } = profile;
    const onlyWaits = samples.length > 0 && !samples.state.some(isRunning);
    const metric = onlyWaits ? "wait" : profile.metric;
    /** @type {Query} */
    this.query = { window: null, during: null, tids: [], metric, switches, rules };
    this.figures = this.#compute();
    /** @type {TreeNode | null} */
    this.picked = null;
    /** @type {Search | null} */
    this.search = null;
    /** @type {Tab} */
    this.tab = samples.length > 0 ? "tree" : "signposts";
  }

  /**
   * @param {Change[]} changes
   * @param {() => void} listener
   */
  on(changes, listener) {
    this.#listeners.push([changes, listener]);
  }

  /** @param {Change} change */
  tell(change) {
    for (const [changes, listener] of this.#listeners) if (changes.includes(change)) listener();
  }

  /** @param {Partial<Query>} choices */
  choose(choices) {
    const route = this.picked?.route() ?? [];
    this.query = { ...this.query, ...choices };
    this.figures = this.#compute();
    const node = this.figures.tree.follow(route);
    this.picked = route.length > 0 && node.depth === route.length - 1 ? node : null;
    this.#findMatches();
    this.tell("figures");
  }

  /**
   * Where samples were merged, the window is widened to whole steps, which keeps it exact.
   * @param {Span | null} span
   */
  chooseWindow(span) {
    const { start: first, end: last } = this.profile;
    const step = this.profile.step || 1;
    const start = Math.max(first, Math.floor((span?.start ?? first) / step) * step);
    const end = Math.min(last, Math.ceil((span?.end ?? last) / step) * step);
    const isPart = start < end && (start > first || end < last);
    this.choose({ window: isPart ? { start, end } : null, during: null });
  }

  /**
   * False where the page lacks some of what --during would read.
   * @param {string} name
   */
  allowsDuring(name) {
    const { step, runCount, fixedOptions, samples } = this.profile;
    const isNarrowed = fixedOptions.some((words) => /^--(during|thread|process) /.test(words));
    const isPlain = name !== "" && !name.endsWith(":slowest");
    return step === 0 && runCount === 1 && samples.length > 0 && !isNarrowed && isPlain;
  }

  /** @param {TreeNode | null} node */
  pick(node) {
    this.picked = node;
    this.tell("pick");
  }

  /** @param {Tab} tab */
  showTab(tab) {
    this.tab = tab;
    this.tell("tab");
  }

  /** @param {string} text */
  searchFor(text) {
    this.#searchText = text;
    this.#findMatches();
    this.tell("search");
  }

  #findMatches() {
    this.search = this.#searchText === "" ? null : new Search(this.figures.tree, this.#searchText);
  }

  /** @param {string} name */
  #spansNamed(name) {
    const { intervals, signposts, signpostNames } = this.profile;
    if (name === "hang" || name === "hitch") return intervals.filter(({ kind }) => kind === name);
    /** @type {Span[]} */
    const spans = [];
    signposts.start.forEach((start, i) => {
      const isWhole = signposts.kind[i] === SignpostKind.interval;
      if (isWhole && signpostNames[signposts.name[i]].name === name) {
        spans.push({ start, end: start + signposts.duration[i] });
      }
    });
    return spans;
  }

  /** An edge of the window that is the page's own is left open: all that the page holds is in it. */
  #spans() {
    const { window, during } = this.query;
    const bounds = {
      start: window !== null && window.start > this.profile.start ? window.start : 0,
      end: window !== null && window.end < this.profile.end ? window.end : Infinity,
    };
    return during === null ? [bounds] : joinSpans(this.#spansNamed(during), bounds);
  }

  #compute() {
    const { profile, labels } = this;
    const { tids, metric, rules } = this.query;
    const spans = this.#spans();
    const keepsThread = profile.threads.map(({ tid }) => tids.length === 0 || tids.includes(tid));
    const marks = this.#marks.get(rules, () => markStacks(profile, rules));
    const hasFocus = rules.some(({ option }) => option === "--focus");
    const selection = selectSamples(profile, { spans, keepsThread, metric, marks, hasFocus });
    labels.nameThreads(selection.threads);

    const asked = this.query.switches;
    const nothingOwn = asked.hideSystem && selection.indexes.length > 0 && !selection.hasOwnCode;
    const switches = { ...asked, hideSystem: asked.hideSystem && !nothingOwn };
    const { hideSystem, noInlines, flatten } = switches;
    const frameLabels = () => labelFrames(profile, labels, switches, rules);
    const paths = this.#paths.get([hideSystem, noInlines, flatten, rules], () => {
      const whole = rewriteStacks(profile, labels, frameLabels());
      return flatten ? flattenRecursion(whole, labels.all.length) : whole;
    });
    const tree = new CallTree(profile, labels, paths, selection, switches);
    return { spans, keepsThread, selection, nothingOwn, frameLabels, tree };
  }
}
