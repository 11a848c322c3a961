// The call tree as a table. Only the rows in sight are elements.
import { byId, clamp, make, onKeys, withBar } from "./dom.js";
import { formatCount, formatShare, formatWeight } from "./format.js";

/** @import { TreeNode } from "./call_tree.js" */
/** @import { Store } from "./store.js" */

const ROW_HEIGHT = 22;
const INDENT = 12;
/** A row that rests on fewer samples is marked. */
const FEW_SAMPLES = 30;
/** At first, the branches with this share are open, down to this depth. */
const OPEN_SHARE = 0.15;
const OPEN_DEPTH = 24;
const MOST_OPENED_AT_ONCE = 50000;

export class TreeTable {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.scroller = byId("tree");
    this.body = byId("tree-rows");
    /** @type {TreeNode[]} */
    this.rows = [];
    this.listenToPointer();
    this.listenToKeys();
    this.scroller.addEventListener("scroll", () => this.paint());
    new ResizeObserver(() => this.paint()).observe(this.scroller);
    store.on(["figures"], () => {
      this.openHeavyBranches();
      this.scroller.scrollTop = 0;
      this.revealPicked();
    });
    store.on(["pick", "tab"], () => this.revealPicked());
    store.on(["search"], () => this.paint());
  }

  openHeavyBranches() {
    const { tree } = this.store.figures;
    /** @param {TreeNode} node */
    const isHeavy = (node) =>
      node.total >= OPEN_SHARE * tree.top.total &&
      node.depth < OPEN_DEPTH &&
      (!tree.isInverted || node.label >= tree.labels.firstThread);
    this.openBelow(tree.top, isHeavy);
  }

  /**
   * @param {TreeNode} top
   * @param {(node: TreeNode) => boolean} isWanted
   */
  openBelow(top, isWanted) {
    const nodes = [top];
    for (let i = 0; i < nodes.length && i < MOST_OPENED_AT_ONCE; i++) {
      nodes[i].isOpen = true;
      for (const child of this.store.figures.tree.childrenOf(nodes[i])) {
        if (isWanted(child)) nodes.push(child);
      }
    }
  }

  listRows() {
    const { tree } = this.store.figures;
    this.rows = [];
    const waiting = [tree.top];
    for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
      if (node.parent !== null) this.rows.push(node);
      const children = node.isOpen ? tree.childrenOf(node) : [];
      for (let i = children.length - 1; i >= 0; i--) waiting.push(children[i]);
    }
    this.body.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.scroller.setAttribute("aria-rowcount", `${this.rows.length + 1}`);
  }

  revealPicked() {
    const { picked } = this.store;
    for (let node = picked?.parent; node; node = node.parent) node.isOpen = true;
    this.listRows();
    if (picked !== null) {
      const top = this.rows.indexOf(picked) * ROW_HEIGHT;
      const { scrollTop, clientHeight } = this.scroller;
      this.scroller.scrollTop = clamp(scrollTop, top + 2 * ROW_HEIGHT - clientHeight, top);
    }
    this.paint();
  }

  paint() {
    const { scrollTop, clientHeight, clientWidth } = this.scroller;
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const shown = this.rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1);
    // Deep rows move left together, so that their names stay in sight.
    const depths = shown.map(({ depth }) => depth);
    const roomyDepth = Math.floor(clientWidth / 3 / INDENT);
    const skipped = clamp(Math.max(...depths) - roomyDepth, 0, Infinity);
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...shown.map((node, i) => this.makeRow(node, first + i, skipped)));
    const current = this.body.querySelector("[aria-selected=true]");
    this.scroller.setAttribute("aria-activedescendant", current?.id ?? "");
  }

  /**
   * @param {TreeNode} node
   * @param {number} index
   * @param {number} skipped Levels of indentation.
   */
  makeRow(node, index, skipped) {
    const { profile, labels, figures, picked, search } = this.store;
    const label = labels.all[node.label];
    const whole = figures.selection.weight;
    /**
     * @param {string} kind
     * @param {(Node | string)[]} content
     */
    const cell = (kind, ...content) => make("div", { role: "gridcell", class: kind }, ...content);
    const name = cell(
      "name",
      make("span", { class: "twisty" }),
      make(search?.matches[node.label] ? "mark" : "span", { class: "function" }, label.name),
      make("span", { class: "module" }, label.module),
    );
    name.title = label.name;
    name.style.paddingLeft = `${Math.max(node.depth - skipped, 0) * INDENT + 6}px`;
    const isThin = figures.selection.isSampled && node.samples < FEW_SAMPLES;
    const samples = cell("number", profile.hasCounts ? formatCount(node.samples) : "–");
    if (isThin) samples.title = `Fewer than ${FEW_SAMPLES} samples: this share is rough`;
    samples.classList.add(isThin ? "thin" : "quiet");
    const row = make(
      "div",
      {
        id: `row-${index}`,
        role: "row",
        class: label.isSystem ? "row system" : "row",
        "aria-rowindex": index + 2,
        "aria-level": node.depth + 1,
        "aria-selected": node === picked,
        "data-total": node.total,
        "data-self": node.self,
      },
      cell("number", formatWeight(node.total, profile.unit)),
      withBar(cell("number", formatShare(node.total, whole)), node.total / whole),
      cell(node.self > 0 ? "number" : "number quiet", formatWeight(node.self, profile.unit)),
      samples,
      name,
    );
    if (figures.tree.childrenOf(node).length > 0) row.ariaExpanded = `${node.isOpen}`;
    return row;
  }

  /**
   * @param {TreeNode} node
   * @param {boolean} isOpen
   */
  setOpen(node, isOpen) {
    node.isOpen = isOpen;
    this.store.pick(node);
  }

  listenToPointer() {
    // Rows are made anew at each change, so a click is known by its place.
    this.body.addEventListener("mousedown", (event) => {
      const offset = event.clientY - this.body.getBoundingClientRect().top;
      const node = this.rows[Math.floor(offset / ROW_HEIGHT)];
      if (node === undefined || event.button !== 0) return;
      event.preventDefault();
      this.scroller.focus();
      const isTwisty = event.target instanceof Element && event.target.matches(".twisty");
      if (isTwisty && event.altKey) this.openBelow(node, () => true);
      this.setOpen(node, isTwisty ? event.altKey || !node.isOpen : node.isOpen);
      if (!isTwisty && event.detail === 2) this.store.showTab("source");
    });
  }

  listenToKeys() {
    const { store } = this;
    /** @param {number} count */
    const move = (count) => {
      const index = store.picked === null ? -1 : this.rows.indexOf(store.picked);
      store.pick(this.rows[clamp(index + count, 0, this.rows.length - 1)] ?? null);
    };
    /** @param {(node: TreeNode, hasChildren: boolean) => void} action */
    const onPicked = (action) => () => {
      if (store.picked === null) move(1);
      else action(store.picked, store.figures.tree.childrenOf(store.picked).length > 0);
    };
    const page = () => Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 1;
    onKeys(this.scroller, {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      PageDown: () => move(page()),
      PageUp: () => move(-page()),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      ArrowRight: onPicked((node, hasChildren) => {
        if (hasChildren && node.isOpen) move(1);
        else this.setOpen(node, true);
      }),
      ArrowLeft: onPicked((node, hasChildren) => {
        if (hasChildren && node.isOpen) this.setOpen(node, false);
        else if (node.depth > 0) store.pick(node.parent);
      }),
      Enter: onPicked(() => store.showTab("source")),
      Escape: () => store.pick(null),
      "*": () => {
        this.openBelow(store.picked ?? store.figures.tree.top, () => true);
        this.revealPicked();
      },
    });
  }
}
