// The lanes of intervals and events: hangs, hitches, thermal states and signposts.
import { SignpostKind } from "./data.js";
import { themeValue, writeFitting } from "./dom.js";
import { counted, formatCount, formatDuration, formatTime } from "./format.js";
import { positionOf } from "./lane.js";

/** @import { Profile, Span } from "./data.js" */
/** @import { Lane, Mark, Scale } from "./lane.js" */

const MOST_CATEGORY_LANES = 24;
const MOST_MARK_ROWS = 4;
const MARK_ROW_HEIGHT = 17;
const MARK_MARGIN = 4;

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
    pen.fillStyle = mark.colour.startsWith("#") ? mark.colour : themeValue(mark.colour);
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
export function intervalLanes({ intervals }) {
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

/**
 * None is red or orange, which are for hangs, and neighbours differ.
 * @param {number} index That of a signpost's name.
 */
export function signpostColour(index) {
  const colours = ["#7a5cd6", "#17858c", "#b94d94", "#3a74c9", "#53852b", "#94712a"];
  return colours[index % colours.length];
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
export function signpostLanes(profile) {
  const pointsOfInterest = "Points of interest";

  /** @type {Map<string, Mark[]>} */
  const byTitle = new Map([[pointsOfInterest, []]]);
  profile.signposts.name.forEach((name, index) => {
    const { category } = profile.signpostNames[name];
    const title = category === "PointsOfInterest" ? pointsOfInterest : category || "Signposts";
    const marks = byTitle.get(title) ?? [];
    marks.push(signpostMark(profile, index, signpostColour(name)));
    byTitle.set(title, marks);
  });
  const groups = [...byTitle].filter(([, marks]) => marks.length > 0);
  const rest = groups.splice(MOST_CATEGORY_LANES);
  if (rest.length > 0) groups.push([counted(rest.length, "more lane"), rest.flatMap((g) => g[1])]);
  return groups.map(([title, marks]) => markLane(title, marks));
}
