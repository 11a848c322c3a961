// What a row of the tree stands for, and the options that name it. Follows src/query/view.c.
import { FunctionFlag } from "./data.js";
/** @import { Profile, Rule } from "./data.js" */

/**
 * @typedef {object} Label
 * @property {"function" | "no symbols" | "no stack" | "system code" | "thread"} kind
 * @property {string} name
 * @property {string} module
 * @property {boolean} isSystem
 */

/** A function's label has its index. Label 0 is [no stack]; [system code] and threads come last. */
export class Labels {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    /** The nameless functions of a module share the label of the first. */
    this.ofFunction = new Int32Array(profile.functions.length);
    /** @type {Map<number, number>} */
    const firstUnnamed = new Map();
    /** @type {Label[]} */
    this.all = profile.functions.map(([name, moduleIndex, flags], index) => {
      const module = profile.modules[moduleIndex];
      const isSystem = (flags & FunctionFlag.system) !== 0;
      this.ofFunction[index] = index;
      if ((flags & FunctionFlag.unnamed) === 0 || module === "") {
        return { kind: "function", name, module, isSystem };
      }
      this.ofFunction[index] = firstUnnamed.get(moduleIndex) ?? index;
      firstUnnamed.set(moduleIndex, this.ofFunction[index]);
      return { kind: "no symbols", name: "(no symbols)", module, isSystem };
    });
    this.all[0] = { kind: "no stack", name: "[no stack]", module: "", isSystem: true };
    this.systemCode = this.all.length;
    this.all.push({ kind: "system code", name: "[system code]", module: "", isSystem: true });
    this.firstThread = this.all.length;
    for (const { title } of profile.threads) {
      this.all.push({ kind: "thread", name: title, module: "", isSystem: false });
    }
  }

  /** @param {number[]} threads Those with samples. Of several processes, each names its own. */
  nameThreads(threads) {
    const known = this.profile.threads;
    const processes = new Set(threads.map((thread) => known[thread].process));
    processes.delete(0);
    for (const thread of threads) {
      const { title, processName } = known[thread];
      const suffix = processes.size > 1 && processName !== "" ? ` (${processName})` : "";
      this.all[this.firstThread + thread].name = title + suffix;
    }
  }

  /**
   * The tie-break of every sort.
   * @param {number} left
   * @param {number} right
   */
  compare(left, right) {
    const a = this.all[left];
    const b = this.all[right];
    if (a.name !== b.name) return a.name < b.name ? -1 : 1;
    if (a.module !== b.module) return a.module < b.module ? -1 : 1;
    return left - right;
  }

  /**
   * What the command line calls it.
   * @param {number} label
   */
  fullName(label) {
    const { kind, name, module } = this.all[label];
    return kind === "no symbols" ? `${module} ${name}` : name;
  }

  /**
   * Reads a whole name as the command line does: as that of functions, else of a module.
   * @param {string} option
   * @param {string} name
   * @returns {Rule}
   */
  rule(option, name) {
    const { functions, modules } = this.profile;
    /** @type {((index: number) => boolean)[]} */
    const readings = [
      (index) => (index === 0 ? this.all[0].name : functions[index][0]) === name,
      (index) => modules[functions[index][1]] === name,
      (index) => this.fullName(index) === name,
    ];
    const indexes = [...functions.keys()];
    const found = readings.map((fits) => indexes.filter(fits)).find((list) => list.length > 0);
    return { option, name, functions: found ?? [] };
  }
}

/**
 * Marks, by function, those that the rules of one option name.
 * @param {Profile} profile
 * @param {Rule[]} rules
 * @param {string} option
 */
export function markNamed(profile, rules, option) {
  const marks = new Uint8Array(profile.functions.length);
  for (const rule of rules.filter((each) => each.option === option)) {
    for (const index of rule.functions) marks[index] = 1;
  }
  return marks;
}
