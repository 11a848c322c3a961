// The lane of live bytes over time.
import { themeValue } from "./dom.js";
import { formatWeight } from "./format.js";
import { positionOf } from "./lane.js";

/** @import { Profile } from "./data.js" */
/** @import { Lane } from "./lane.js" */

const MEMORY_HEIGHT = 38;

/**
 * @param {Profile} profile
 * @returns {Lane[]} One or none.
 */
export function memoryLanes({ memory, end }) {
  if (memory.length === 0) return [];
  const peak = memory.reduce((highest, [, most]) => Math.max(highest, most), 1);
  /** @param {number} bytes */
  const levelOf = (bytes) => MEMORY_HEIGHT - 2 - (bytes / peak) * (MEMORY_HEIGHT - 6);
  /** @type {Lane["paint"]} */
  const paint = (pen, scale) => {
    let level = levelOf(0);
    pen.moveTo(positionOf(scale, memory[0][0]), level);
    for (const [time, most, last] of memory) {
      const x = positionOf(scale, time);
      for (const y of [level, levelOf(most), levelOf(last)]) pen.lineTo(x, y);
      level = levelOf(last);
    }
    pen.lineTo(positionOf(scale, end), level);
    pen.strokeStyle = themeValue("memory");
    pen.lineJoin = "round";
    pen.stroke();
    pen.lineTo(positionOf(scale, end), levelOf(0));
    pen.fillStyle = themeValue("memory");
    pen.globalAlpha = 0.25;
    pen.fill();
  };
  /** @param {number} at */
  const describe = (at) =>
    `${formatWeight(memory.filter(([time]) => time <= at).at(-1)?.[2] ?? 0, "bytes")} live`;
  const detail = `peak ${formatWeight(peak, "bytes")}`;
  return [{ title: "Memory", detail, height: MEMORY_HEIGHT, marks: [], paint, describe }];
}
