// Finding functions by a part of their name or module.
/** @import { CallTree, TreeNode } from "./call_tree.js" */

const MOST_PLACES = 100;

export class Search {
  /**
   * @param {CallTree} tree
   * @param {string} text
   */
  constructor(tree, text) {
    const needle = text.toLowerCase();
    const { parent, label } = tree.paths;
    this.tree = tree;
    /** By label. */
    this.matches = tree.labels.all.map(
      ({ kind, name, module }) =>
        kind !== "thread" &&
        (name.toLowerCase().includes(needle) || module.toLowerCase().includes(needle)),
    );
    /** By node of the paths. */
    this.passesMatch = new Uint8Array(parent.length);
    for (let node = 1; node < parent.length; node++) {
      this.passesMatch[node] = this.matches[label[node]] ? 1 : this.passesMatch[parent[node]];
    }
    /** Of the samples with a match in their stack. Each counts once. */
    this.weight = this.weightUnder(tree.top);
  }

  /** @param {TreeNode} node */
  weightUnder(node) {
    const { members, leaf, weight } = this.tree;
    let sum = 0;
    for (let i = node.first; i < node.last; i++) {
      sum += this.passesMatch[leaf[members[i]]] * weight[members[i]];
    }
    return sum;
  }

  /** The heaviest matching nodes that have no match above them, heaviest first. */
  places() {
    const found = [];
    const waiting = [{ node: this.tree.top, weight: this.weight }];
    for (let next = waiting.pop(); next && found.length < MOST_PLACES; next = waiting.pop()) {
      if (next.node.parent !== null && this.matches[next.node.label]) {
        found.push(next.node);
        continue;
      }
      for (const node of this.tree.childrenOf(next.node)) {
        const weight = this.weightUnder(node);
        if (weight > 0) waiting.push({ node, weight });
      }
      waiting.sort((a, b) => a.weight - b.weight);
    }
    return found;
  }
}
