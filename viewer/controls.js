// The switches, the window's fields, the filters in force, search and the tabs.
import { isRunning } from "./data.js";
import { announce, byId, inputById, make, makeButton, onKeys } from "./dom.js";
import { formatShare, formatTime, formatWeight, parseTime } from "./format.js";

/** @import { TreeNode } from "./call_tree.js" */
/** @import { Metric, Switches } from "./data.js" */
/** @import { Store, Tab } from "./store.js" */

/** @type {[id: keyof Switches, key: string][]} */
const SWITCH_KEYS = [
  ["invert", "i"],
  ["hideSystem", "h"],
  ["byThread", "t"],
  ["flatten", "r"],
  ["noInlines", "n"],
];
/** @type {Record<string, string>} */
const RULE_TITLES = {
  "--focus": "Focus",
  "--ignore": "Ignore",
  "--charge-to-callers": "Charged to callers",
};

/** @param {Store} store */
function setUpSwitches(store) {
  const { frames, samples, switches } = store.profile;
  byId("inlines-switch").hidden = !frames.isInlined.includes(1) && !switches.noInlines;
  for (const [id, key] of SWITCH_KEYS) {
    const box = inputById(id);
    box.onchange = () => store.choose({ switches: { ...store.query.switches, [id]: box.checked } });
    onKeys(document.body, { [key]: () => box.offsetParent !== null && box.click() });
    store.on(["figures"], () => {
      box.checked = store.query.switches[id];
    });
  }
  const hasWaits = !samples.state.every(isRunning);
  byId("metrics").hidden = !hasWaits;
  byId("legend").hidden = !hasWaits;
  for (const metric of /** @type {Metric[]} */ (["cpu", "wait", "wall"])) {
    inputById(`metric-${metric}`).checked = store.query.metric === metric;
    inputById(`metric-${metric}`).onchange = () => store.choose({ metric });
  }
}

/** @param {Store} store */
function setUpWindowFields(store) {
  const fields = [inputById("from"), inputById("to")];
  for (const field of fields) {
    field.onchange = () => {
      const [start, end] = fields.map(({ value }) => parseTime(value));
      const isValid = start < end && start < store.profile.end && end > store.profile.start;
      field.setCustomValidity(isValid ? "" : "Give times within the run, such as 1.2s or 300ms");
      if (field.reportValidity()) store.chooseWindow({ start, end });
    };
  }
  store.on(["figures"], () => {
    const { start, end } = store.query.window ?? store.profile;
    [fields[0].value, fields[1].value] = [formatTime(start), formatTime(end)];
    for (const field of fields) field.setCustomValidity("");
  });
}

/** @param {Store} store */
function showFilters(store) {
  const { window, during, tids, rules } = store.query;
  /**
   * @param {string} title
   * @param {string} value
   * @param {Parameters<Store["choose"]>[0]} without
   */
  const chip = (title, value, without) => {
    const button = makeButton("", `Remove: ${title} ${value}`, () => {
      store.choose(without);
      byId(`tab-${store.tab}`).focus();
    });
    button.className = "chip";
    button.append(make("small", {}, title), make("span", {}, value));
    return button;
  };
  const span = window && `${formatTime(window.start)} – ${formatTime(window.end)}`;
  byId("filters").replaceChildren(
    ...(span === null ? [] : [chip("Window", span, { window: null })]),
    ...(during === null ? [] : [chip("During", during, { during: null })]),
    ...tids.map((tid) => {
      const title = store.profile.threads.find((thread) => thread.tid === tid)?.title ?? tid;
      return chip("Thread", title, { tids: tids.filter((other) => other !== tid) });
    }),
    ...rules.map((rule) =>
      chip(RULE_TITLES[rule.option], rule.name, { rules: rules.filter((other) => other !== rule) }),
    ),
  );
}

/** @param {Store} store */
function setUpRuleButtons(store) {
  const { labels } = store;
  /** @param {number} label */
  const fullName = (label) => labels.fullName(label);
  /** @type {[id: string, key: string, option: string, nameOf: (label: number) => string][]} */
  const buttons = [
    ["focus", "f", "--focus", fullName],
    ["ignore", "x", "--ignore", fullName],
    ["charge", "c", "--charge-to-callers", (label) => (label === 0 ? "" : fullName(label))],
    ["charge-module", "m", "--charge-to-callers", (label) => labels.all[label].module],
  ];
  for (const [id, key, option, nameOf] of buttons) {
    const button = inputById(id);
    const pickedName = () =>
      store.picked !== null && store.picked.label < labels.systemCode
        ? nameOf(store.picked.label)
        : "";
    button.onclick = () => {
      const name = pickedName();
      const others = store.query.rules.filter(
        (rule) => rule.option !== option || rule.name !== name,
      );
      store.choose({ rules: [...others, labels.rule(option, name)] });
    };
    onKeys(document.body, { [key]: () => button.click() });
    store.on(["figures", "pick"], () => {
      button.disabled = pickedName() === "";
    });
  }
}

/** @param {Store} store */
function setUpSearch(store) {
  const field = inputById("search");
  /** @type {TreeNode[] | null} */
  let places = null;
  field.oninput = () => store.searchFor(field.value);
  onKeys(document.body, { "/": () => field.select() });
  onKeys(field, {
    Enter: (event) => {
      places ??= store.search?.places() ?? [];
      const index = store.picked === null ? -1 : places.indexOf(store.picked);
      const next = event.shiftKey ? Math.max(index, 0) - 1 : (index + 1) % places.length;
      store.pick(places.at(next) ?? null);
      if (store.picked !== null) announce(store.labels.fullName(store.picked.label));
    },
    Escape: () => {
      field.value = "";
      store.searchFor("");
      byId(store.tab).focus();
    },
  });
  store.on(["figures", "search"], () => {
    places = null;
    const weight = store.search?.weight;
    const share = formatShare(weight ?? 0, store.figures.selection.weight);
    const found = weight ? `${formatWeight(weight, store.profile.unit)} (${share})` : "No match";
    byId("found").textContent = weight === undefined ? "" : found;
  });
}

/** @param {Store} store */
function setUpTabs(store) {
  const { samples, signposts } = store.profile;
  /** @type {Tab[]} */
  const all = ["tree", "source", "signposts"];
  const tabs = all.filter((tab) => (tab === "signposts" ? signposts : samples).length > 0);
  /** @param {number} step */
  const turn = (step) => {
    store.showTab(tabs[(tabs.indexOf(store.tab) + step + tabs.length) % tabs.length]);
    byId(`tab-${store.tab}`).focus();
  };
  onKeys(byId("tabs"), { ArrowLeft: () => turn(-1), ArrowRight: () => turn(1) });
  for (const tab of tabs) {
    byId(`tab-${tab}`).hidden = false;
    byId(`tab-${tab}`).onclick = () => store.showTab(tab);
    onKeys(document.body, {
      [all.indexOf(tab) + 1]: () => {
        store.showTab(tab);
        byId(tab).focus();
      },
    });
  }
  store.on(["tab"], () => {
    const hadFocus = all.some((tab) => byId(tab).contains(document.activeElement));
    for (const tab of all) {
      byId(tab).hidden = tab !== store.tab;
      byId(`tab-${tab}`).ariaSelected = `${tab === store.tab}`;
      byId(`tab-${tab}`).tabIndex = tab === store.tab ? 0 : -1;
    }
    if (hadFocus) byId(store.tab).focus();
  });
}

/** @param {Store} store */
export function setUpControls(store) {
  document.body.classList.toggle("no-samples", store.profile.samples.length === 0);
  setUpSwitches(store);
  setUpWindowFields(store);
  setUpRuleButtons(store);
  setUpSearch(store);
  setUpTabs(store);
  store.on(["figures"], () => showFilters(store));
}
