// The profile, as src/export/page wrote it into the page. Times are in nanoseconds.
import { byId } from "./dom.js";

/**
 * @typedef {"cpu" | "wait" | "wall" | "bytes" | "allocs" | "live"} Metric
 * @typedef {"ns" | "cycles" | "events" | "bytes" | "count"} Unit
 * @typedef {{start: number, end: number}} Span From `start` up to, but not including, `end`.
 * @typedef {Record<"invert" | "hideSystem" | "byThread" | "flatten" | "noInlines", boolean>} Switches
 * @typedef {{option: string, name: string, functions: number[]}} Rule An option that names
 *   functions, such as --focus. Function 0 stands for the samples without a stack.
 * @typedef {{title: string, tid: string, isMain: boolean, process: number, processName: string}} Thread
 * @typedef {{function: number, file: number, problem: string, lines: [number, string][]}} Listing
 *
 * @typedef {object} Facts
 * @property {string} title
 * @property {string} template
 * @property {number} runCount
 * @property {string} files Quoted for a shell, as each of `fixedOptions` is.
 * @property {string[]} fixedOptions Those that chose what the page holds.
 * @property {string[]} warnings
 * @property {Unit} unit
 * @property {boolean} hasTimes
 * @property {boolean} hasCounts
 * @property {boolean} isWallTime Waiting threads were sampled, and look like running ones.
 * @property {number} start
 * @property {number} end
 * @property {number} step Of the steps in which samples were merged, or 0.
 * @property {Metric} metric What the page opens with, as are `switches` and `rules`.
 * @property {Switches} switches
 * @property {Rule[]} rules
 * @property {[name: string, module: number, flags: number][]} functions
 * @property {string[]} modules
 * @property {Thread[]} threads
 * @property {boolean} hasSource False under --no-source.
 * @property {[file: number, name: string][]} sourceFiles
 * @property {Listing[]} listings
 * @property {(Span & {kind: "hang" | "hitch" | "thermal", name: string})[]} intervals
 * @property {{name: string, subsystem: string, category: string}[]} signpostNames
 * @property {string[]} signpostMessages
 * @property {[time: number, most: number, last: number][]} memory Live bytes, in short steps.
 * @property {number} sampleCount
 * @property {number} nodeCount
 * @property {number} frameCount
 * @property {number} signpostCount
 *
 * @typedef {Awaited<ReturnType<typeof loadProfile>>} Profile
 */

export const FunctionFlag = { system: 1, unnamed: 2, unresolved: 4 };
/** With `timed` added, an entry is no sample: it lasts for as long as its weight. */
export const SampleState = { running: 0, runnable: 1, blocked: 2, timed: 4 };
/** @param {number} state */
export function isRunning(state) {
  return state % SampleState.timed === SampleState.running;
}

/** @type {Partial<Record<Metric, string>>} */
export const MEMORY_METRICS = { bytes: "Allocated", allocs: "Allocations", live: "Live" };
export const SignpostKind = { interval: 0, event: 1, begin: 2, end: 3, overlapping: 4 };

/** Reads numbers of seven bits a byte, the lowest first. */
class ColumnReader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
  }

  /**
   * @template {Float64Array | Int32Array} Column
   * @param {Column} column
   */
  fill(column) {
    const bytes = this.bytes;
    let offset = this.offset;
    for (let i = 0; i < column.length; i++) {
      let byte = bytes[offset++];
      let number = byte & 127;
      for (let scale = 128; byte > 127; scale *= 128) {
        byte = bytes[offset++];
        number += (byte & 127) * scale;
      }
      column[i] = number;
    }
    this.offset = offset;
    return column;
  }

  /** @param {number} count */
  indexes(count) {
    return this.fill(new Int32Array(count));
  }

  /** @param {number} count */
  amounts(count) {
    return this.fill(new Float64Array(count));
  }
}

/** @param {string} base64 */
async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const gunzip = new DecompressionStream("gzip");
  const writer = gunzip.writable.getWriter();
  const [bytes] = await Promise.all([
    new Response(gunzip.readable).arrayBuffer(),
    writer.write(packed),
    writer.close(),
  ]);
  return new Uint8Array(bytes);
}

/**
 * In order of time. Each ends in a node of the tree of frames.
 * @param {ColumnReader} reader
 * @param {number} length
 */
function readSamples(reader, length) {
  const time = reader.amounts(length);
  const node = reader.indexes(length);
  for (let i = 0, lastTime = 0, lastNode = 0; i < length; i++) {
    lastTime += time[i];
    lastNode += (node[i] >>> 1) ^ -(node[i] & 1);
    time[i] = lastTime;
    node[i] = lastNode;
  }
  const weight = reader.amounts(length);
  const count = reader.amounts(length);
  const thread = reader.indexes(length);
  return { length, time, node, weight, count, thread, state: reader.indexes(length) };
}

/**
 * The tree of frames. Node 0 is the empty stack, and a parent comes before its children.
 * @param {ColumnReader} reader
 * @param {number} length
 */
function readNodes(reader, length) {
  const parent = reader.indexes(length);
  for (let i = 0; i < length; i++) parent[i] = i - parent[i];
  return { length, parent, frame: reader.indexes(length) };
}

/**
 * @param {ColumnReader} reader
 * @param {number} length
 */
function readFrames(reader, length) {
  const both = reader.indexes(length);
  return {
    length,
    function: both.map((number) => number >> 1),
    isInlined: both.map((number) => number & 1),
    file: reader.indexes(length),
    line: reader.indexes(length),
  };
}

/**
 * @param {ColumnReader} reader
 * @param {number} length
 */
function readSignposts(reader, length) {
  return {
    length,
    name: reader.indexes(length),
    message: reader.indexes(length),
    start: reader.amounts(length),
    duration: reader.amounts(length),
    kind: reader.indexes(length),
    thread: reader.indexes(length),
    endThread: reader.indexes(length),
  };
}

export async function loadProfile() {
  /** @type {Facts} */
  const facts = JSON.parse(byId("facts").textContent);
  const reader = new ColumnReader(await unpack(byId("columns").textContent));
  return {
    ...facts,
    samples: readSamples(reader, facts.sampleCount),
    nodes: readNodes(reader, facts.nodeCount),
    frames: readFrames(reader, facts.frameCount),
    signposts: readSignposts(reader, facts.signpostCount),
  };
}
