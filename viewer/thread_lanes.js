// A lane for each thread: its CPU use, and below that its waiting.
import { isRunning, SampleState } from "./data.js";
import { clamp, themeValue } from "./dom.js";
import { formatCount, formatWeight } from "./format.js";

/** @import { Profile } from "./data.js" */
/** @import { Lane, Scale } from "./lane.js" */

const MOST_THREAD_LANES = 40;
const COLUMN_WIDTH = 2;
const THREAD_HEIGHT = 30;
const WAIT_HEIGHT = 5;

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
export function threadLanes(profile) {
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
