// The lanes of the timeline: what each holds and how it is painted.
import { isRunning, SampleState, SignpostKind } from "./data.js";
import { clamp, scatter, themeValue, writeFitting } from "./dom.js";
import { counted, formatCount, formatDuration, formatTime, formatWeight } from "./format.js";

/** @import { Profile, Span } from "./data.js" */

/**
 * @typedef {Span & {width: number}} Scale The time that a lane's width shows.
 * @typedef {Span & {name: string, colour: string, row: number, describe: () => string[]}} Mark
 *
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} detail
 * @property {number} height
 * @property {string} [tid] A click on its title selects this thread,
 * @property {string} [during] or the spans of this name.
 * @property {Mark[]} marks In order of their starts.
 * @property {(pen: CanvasRenderingContext2D, scale: Scale) => void} paint
 * @property {(time: number) => string} [describe] For where there is no mark.
 */

const MOST_THREAD_LANES = 40;
const MOST_CATEGORY_LANES = 24;
const MOST_MARK_ROWS = 4;
const MARK_ROW_HEIGHT = 17;
const MARK_MARGIN = 4;
const COLUMN_WIDTH = 2;
const THREAD_HEIGHT = 30;
const WAIT_HEIGHT = 5;

/**
 * @param {Scale} scale
 * @param {number} time
 */
export function positionOf(scale, time) {
  return ((time - scale.start) / (scale.end - scale.start)) * scale.width;
}

/**
 * Returns, for each state, the weight in each column per nanosecond.
 * @param {Profile} profile
 * @param {number[]} indexes Of samples.
 * @param {Scale} scale
 */
function spreadSamples({ samples, unit, step }, indexes, scale) {
  const count = Math.ceil(scale.width / COLUMN_WIDTH);
  const columnNs = ((scale.end - scale.start) * COLUMN_WIDTH) / scale.width;
  const columns = [0, 0, 0].map(() => new Float64Array(count));
  for (const i of indexes) {
    const weight = samples.weight[i];
    const isTimed = samples.state[i] >= SampleState.timed;
    const length = Math.max(isTimed ? weight : step || (unit === "ns" ? weight : 0), 1) / columnNs;
    const from = (samples.time[i] - scale.start) / columnNs;
    const to = Math.min(from + length, count);
    const ofState = columns[samples.state[i] % SampleState.timed];
    for (let column = Math.max(Math.floor(from), 0); column < to; column++) {
      const share = (Math.min(column + 1, to) - Math.max(column, from)) / length;
      ofState[column] += (weight * share) / columnNs;
    }
  }
  return columns;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Float64Array[]} columns
 * @param {number} full What fills the lane.
 */
function paintThread(pen, [running, runnable, blocked], full) {
  const floor = THREAD_HEIGHT - WAIT_HEIGHT - 2;
  pen.fillStyle = themeValue("cpu");
  running.forEach((load, column) => {
    const height = clamp((load / full) * (floor - 3), 1, floor - 3);
    if (load > 0) pen.fillRect(column * COLUMN_WIDTH, floor - height, COLUMN_WIDTH, height);
  });
  blocked.forEach((load, column) => {
    if (load + runnable[column] === 0) return;
    pen.globalAlpha = clamp((load + runnable[column]) / full, 0.15, 1);
    pen.fillStyle = themeValue(runnable[column] > load ? "runnable" : "blocked");
    pen.fillRect(column * COLUMN_WIDTH, floor + 1, COLUMN_WIDTH, WAIT_HEIGHT);
  });
}

/**
 * @param {Profile} profile
 * @param {{threads: number[], indexes: number[], running: number, waiting: number}} group
 * @param {boolean} namesProcess
 * @returns {Lane}
 */
function threadLane(profile, { threads, indexes, running, waiting }, namesProcess) {
  const { title, tid, processName } = profile.threads[threads[0]];
  const suffix = namesProcess && processName !== "" ? ` (${processName})` : "";
  const isOne = threads.length === 1;
  const waited = waiting > 0 ? `, waiting ${formatWeight(waiting, profile.unit)}` : "";
  return {
    title: isOne ? title + suffix : `${formatCount(threads.length)} lighter threads`,
    detail: formatWeight(running, profile.unit),
    height: THREAD_HEIGHT,
    tid: isOne && tid !== "" ? tid : undefined,
    marks: [],
    describe: () => `In all: running ${formatWeight(running, profile.unit)}${waited}`,
    paint(pen, scale) {
      const columns = spreadSamples(profile, indexes, scale);
      const isOneCore = profile.unit === "ns" && isOne && tid !== "";
      paintThread(pen, columns, isOneCore ? 1 : Math.max(...columns.flatMap((all) => [...all])));
    },
  };
}

/** @param {Profile} profile */
function threadLanes(profile) {
  const { samples, threads } = profile;
  const all = threads.map((_, thread) => {
    return { threads: [thread], indexes: /** @type {number[]} */ ([]), running: 0, waiting: 0 };
  });
  for (let i = 0; i < samples.length; i++) {
    const group = all[samples.thread[i]];
    group.indexes.push(i);
    if (isRunning(samples.state[i])) group.running += samples.weight[i];
    else group.waiting += samples.weight[i];
  }
  const groups = all.filter(({ indexes }) => indexes.length > 0);
  const processes = new Set(groups.map((group) => threads[group.threads[0]].process));
  /** @param {(typeof groups)[number]} group */
  const isMain = (group) => Number(processes.size === 1 && threads[group.threads[0]].isMain);
  groups.sort((a, b) => isMain(b) - isMain(a) || b.running - a.running);
  const rest = groups.splice(MOST_THREAD_LANES);
  if (rest.length > 0) {
    groups.push({
      threads: rest.flatMap((group) => group.threads),
      indexes: rest.flatMap((group) => group.indexes),
      running: rest.reduce((sum, group) => sum + group.running, 0),
      waiting: rest.reduce((sum, group) => sum + group.waiting, 0),
    });
  }
  return groups.map((group) => threadLane(profile, group, processes.size > 1));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 * @param {Mark[]} marks
 */
function paintMarks(pen, scale, marks) {
  const paintedTo = Array(MOST_MARK_ROWS).fill(-Infinity);
  for (const mark of marks) {
    if (mark.end < scale.start || mark.start > scale.end) continue;
    const left = Math.max(positionOf(scale, mark.start), 0);
    const right = Math.min(positionOf(scale, mark.end), scale.width);
    if (right < paintedTo[mark.row] + 0.5) continue;
    paintedTo[mark.row] = right;
    const top = MARK_MARGIN + mark.row * MARK_ROW_HEIGHT;
    const middle = top + (MARK_ROW_HEIGHT - 1) / 2;
    pen.fillStyle = mark.colour.startsWith("hsl") ? mark.colour : themeValue(mark.colour);
    pen.beginPath();
    if (mark.start === mark.end) pen.arc(left, middle, 4, 0, 2 * Math.PI);
    else pen.roundRect(left, top, Math.max(right - left - 0.5, 1.5), MARK_ROW_HEIGHT - 1, 2);
    pen.fill();
    pen.fillStyle = "#fff";
    writeFitting(pen, mark.name, left + 4, middle + 0.5, right - left - 8);
  }
}

/**
 * Stacks the marks that overlap, as far as there are rows.
 * @param {string} title
 * @param {Mark[]} marks
 * @returns {Lane}
 */
function markLane(title, marks) {
  marks.sort((a, b) => a.start - b.start || b.end - a.end);
  /** @type {number[]} */
  const rowEnds = [];
  for (const mark of marks) {
    const free = rowEnds.findIndex((end) => end <= mark.start);
    mark.row = free >= 0 ? free : Math.min(rowEnds.length, MOST_MARK_ROWS - 1);
    rowEnds[mark.row] = Math.max(rowEnds[mark.row] ?? 0, mark.end);
  }
  return {
    title,
    detail: formatCount(marks.length),
    height: rowEnds.length * MARK_ROW_HEIGHT + 2 * MARK_MARGIN,
    marks,
    paint: (pen, scale) => paintMarks(pen, scale, marks),
  };
}

/**
 * The mark at a place in its lane or, failing that, one that is close.
 * @param {Lane} lane
 * @param {Scale} scale
 * @param {number} x
 * @param {number} y
 */
export function markAt(lane, scale, x, y) {
  const row = Math.floor((y - MARK_MARGIN) / MARK_ROW_HEIGHT);
  let nearest = null;
  let reach = 5;
  for (const mark of lane.marks) {
    const away = Math.max(positionOf(scale, mark.start) - x, x - positionOf(scale, mark.end), 0);
    if (mark.row === row && away <= reach) [nearest, reach] = [mark, away];
  }
  return nearest;
}

/** @param {Span} span */
function describeSpan({ start, end }) {
  const from = formatTime(Math.round(start / 1000) * 1000);
  return start === end ? `At ${from}` : `${formatDuration(end - start)}, from ${from}`;
}

/** @param {Profile} profile */
function intervalLanes({ intervals }) {
  const titles = { hang: "Hangs", hitch: "Hitches", thermal: "Thermal state" };
  return Object.entries(titles).flatMap(([kind, title]) => {
    const marks = intervals
      .filter((interval) => interval.kind === kind)
      .map(({ name, start, end }) => {
        const colour = kind === "thermal" && name === "Nominal" ? "calm" : kind;
        const describe = () => [name || title, describeSpan({ start, end })];
        return { name, start, end, colour, row: 0, describe };
      });
    const during = kind === "thermal" ? undefined : kind;
    return marks.length === 0 ? [] : [{ ...markLane(title, marks), during }];
  });
}

/** @param {string} name */
export function signpostColour(name) {
  return `hsl(${Math.round(160 + 160 * scatter(name))} 48% 43%)`;
}

/**
 * @param {Profile} profile
 * @param {number} index
 * @param {string} colour
 * @returns {Mark}
 */
function signpostMark(profile, index, colour) {
  const { signposts } = profile;
  const kind = signposts.kind[index];
  const time = signposts.start[index];
  const { name, subsystem, category } = profile.signpostNames[signposts.name[index]];
  const start = kind === SignpostKind.end ? profile.start : time;
  const end = kind === SignpostKind.begin ? profile.end : time + signposts.duration[index];
  const doubt = {
    [SignpostKind.begin]: "It never ended.",
    [SignpostKind.end]: "Its begin is missing.",
    [SignpostKind.overlapping]: "Another had the same id, so its end is a guess.",
  }[kind];
  const describe = () => [
    name,
    doubt ?? describeSpan({ start, end }),
    profile.signpostMessages[signposts.message[index]],
    [subsystem, category, profile.threads[signposts.thread[index]].title]
      .filter(Boolean)
      .join(" · "),
  ];
  return { name, start, end, colour: doubt ? "doubt" : colour, row: 0, describe };
}

/** @param {Profile} profile */
function signpostLanes(profile) {
  const pointsOfInterest = "Points of interest";
  const colours = profile.signpostNames.map(({ name }) => signpostColour(name));
  /** @type {Map<string, Mark[]>} */
  const byTitle = new Map([[pointsOfInterest, []]]);
  profile.signposts.name.forEach((name, index) => {
    const { category } = profile.signpostNames[name];
    const title = category === "PointsOfInterest" ? pointsOfInterest : category || "Signposts";
    const marks = byTitle.get(title) ?? [];
    marks.push(signpostMark(profile, index, colours[name]));
    byTitle.set(title, marks);
  });
  const groups = [...byTitle].filter(([, marks]) => marks.length > 0);
  const rest = groups.splice(MOST_CATEGORY_LANES);
  if (rest.length > 0) groups.push([counted(rest.length, "more lane"), rest.flatMap((g) => g[1])]);
  return groups.map(([title, marks]) => markLane(title, marks));
}

/**
 * @param {Profile} profile
 * @returns {Lane[]}
 */
export function makeLanes(profile) {
  if (!profile.hasTimes) return [];
  const threads = threadLanes(profile);
  // The first thread stays in sight however many other lanes there are.
  return [
    ...threads.splice(0, 1),
    ...intervalLanes(profile),
    ...signpostLanes(profile),
    ...threads,
  ];
}
