// Rewriting all stacks as the switches say, once for any number of windows. Follows
// src/query/walk.c.
import { FunctionFlag } from "./data.js";
import { markNamed } from "./labels.js";
/** @import { Profile, Rule, Switches } from "./data.js" */
/** @import { Labels } from "./labels.js" */

/**
 * A tree of labels in depth-first order, so a node's descendants lie between it and its `end`.
 * @typedef {object} Paths
 * @property {Int32Array} parent
 * @property {Int32Array} label
 * @property {Int32Array} end
 * @property {Int32Array} ofSample The node in which each sample ends.
 */

export const HIDDEN = -1;

/** Gives equal paths one node. */
class PathBuilder {
  /** @param {number} most How many nodes there can be. */
  constructor(most) {
    this.length = 1;
    this.parent = new Int32Array(most);
    this.label = new Int32Array(most);
    this.label[0] = HIDDEN;
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(1.5 * most)));
  }

  /**
   * @param {number} parent
   * @param {number} label
   */
  child(parent, label) {
    // Most paths go on where no other does. A node that directly follows its parent is found by
    // its place, which spares the hash table.
    const next = parent + 1;
    if (next === this.length) return this.add(parent, label);
    if (this.parent[next] === parent && this.label[next] === label) return next;
    const mask = this.slots.length - 1;
    const hash = Math.imul(parent ^ Math.imul(label, 0x85ebca6b), 0x9e3779b1);
    let slot = (hash ^ (hash >>> 15)) & mask;
    for (let node = this.slots[slot]; node !== 0; node = this.slots[slot]) {
      if (this.parent[node] === parent && this.label[node] === label) return node;
      slot = (slot + 1) & mask;
    }
    this.slots[slot] = this.length;
    return this.add(parent, label);
  }

  /**
   * @param {number} parent
   * @param {number} label
   */
  add(parent, label) {
    this.parent[this.length] = parent;
    this.label[this.length] = label;
    return this.length++;
  }

  /**
   * @param {Int32Array} ofSample
   * @returns {Paths}
   */
  finish(ofSample) {
    const length = this.length;
    const size = new Int32Array(length).fill(1);
    for (let node = length - 1; node > 0; node--) size[this.parent[node]] += size[node];
    const rank = new Int32Array(length);
    const [parent, label, end] = [0, 0, 0].map(() => new Int32Array(length));
    // A node's `end` grows as its children take their places.
    end[0] = 1;
    for (let node = 1; node < length; node++) {
      const above = rank[this.parent[node]];
      const place = end[above];
      end[above] += size[node];
      rank[node] = place;
      parent[place] = above;
      label[place] = this.label[node];
      end[place] = place + 1;
    }
    return { parent, label, end, ofSample: ofSample.map((node) => rank[node]) };
  }
}

/**
 * Returns each frame's label, or HIDDEN.
 * @param {Profile} profile
 * @param {Labels} labels
 * @param {Switches} switches
 * @param {Rule[]} rules
 */
export function labelFrames(profile, labels, switches, rules) {
  const isCharged = markNamed(profile, rules, "--charge-to-callers");
  return profile.frames.function.map((index, frame) => {
    const isHidden =
      isCharged[index] === 1 ||
      (switches.hideSystem && (profile.functions[index][2] & FunctionFlag.system) !== 0) ||
      (switches.noInlines && profile.frames.isInlined[frame] === 1);
    return isHidden ? HIDDEN : labels.ofFunction[index];
  });
}

/**
 * @param {Profile} profile
 * @param {Labels} labels
 * @param {Int32Array} frameLabels
 */
export function rewriteStacks({ nodes, samples }, labels, frameLabels) {
  const builder = new PathBuilder(nodes.length + 2);
  const isNameless = Uint8Array.from(labels.all, ({ kind }) => Number(kind === "no symbols"));
  const pathOf = new Int32Array(nodes.length);
  for (let node = 1; node < nodes.length; node++) {
    const above = pathOf[nodes.parent[node]];
    const label = frameLabels[nodes.frame[node]];
    // Calls among the nameless functions of one module are no recursion.
    const staysThere = label === HIDDEN || (isNameless[label] && builder.label[above] === label);
    pathOf[node] = staysThere ? above : builder.child(above, label);
  }
  const noStack = builder.child(0, 0);
  const systemCode = builder.child(0, labels.systemCode);
  return builder.finish(samples.node.map((node) => (node ? pathOf[node] || systemCode : noStack)));
}

/**
 * Each function stands for all since its first call, so a cycle of any length goes.
 * @param {Paths} paths
 * @param {number} labelCount
 */
export function flattenRecursion({ parent, label, end, ofSample }, labelCount) {
  const builder = new PathBuilder(parent.length);
  const firstCall = new Int32Array(labelCount);
  const flat = new Int32Array(parent.length);
  for (let node = 1; node < parent.length; node++) {
    const first = firstCall[label[node]];
    if (first !== 0 && node < end[first]) {
      flat[node] = flat[first];
    } else {
      firstCall[label[node]] = node;
      flat[node] = builder.child(flat[parent[node]], label[node]);
    }
  }
  return builder.finish(ofSample.map((node) => flat[node]));
}
