// The timeline: choosing a window, an interval or threads, with a pointer or with keys.
import {
  announce,
  byId,
  clamp,
  freshPen,
  hideTip,
  make,
  onKeys,
  showTip,
  themeValue,
} from "./dom.js";
import { formatDuration, formatTime, roundStep } from "./format.js";
import { positionOf } from "./lane.js";
import { intervalLanes, markAt, signpostLanes } from "./mark_lanes.js";
import { memoryLanes } from "./memory_lane.js";
import { threadLanes } from "./thread_lanes.js";

/** @import { Profile, Span } from "./data.js" */
/** @import { Lane, Mark } from "./lane.js" */
/** @import { Store } from "./store.js" */

const RULER_HEIGHT = 22;
const SHORTEST_VIEW_NS = 1000;
const LEAST_DRAG_PIXELS = 3;

/** @param {Profile} profile */
function makeLanes(profile) {
  if (!profile.hasTimes) return [];
  const threads = threadLanes(profile);
  const others = [...intervalLanes(profile), ...signpostLanes(profile), ...memoryLanes(profile)];
  // The first thread stays in sight however many other lanes there are.
  return [...threads.splice(0, 1), ...others, ...threads];
}

export class Timeline {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.ruler = /** @type {HTMLCanvasElement} */ (byId("ruler"));
    this.shade = /** @type {HTMLCanvasElement} */ (byId("shade"));
    this.scale = { start: store.profile.start, end: store.profile.end, width: 0 };
    this.rows = makeLanes(store.profile).map((lane) => this.addRow(lane));
    /** @type {number | null} Where a drag began. */
    this.anchor = null;
    this.isDragging = false;
    byId("timeline").hidden = this.rows.length === 0;
    if (this.rows.length === 0) return;
    this.listenToPointer(this.ruler, null);
    this.listenToKeys();
    byId("zoom-in").addEventListener("click", () => this.zoomToWindow());
    byId("zoom-out").addEventListener("click", () => this.show(store.profile));
    new ResizeObserver(() => this.paint()).observe(this.ruler);
    store.on(["theme"], () => this.paint());
    store.on(["figures"], () => this.showChoices());
  }

  /** @param {Lane} lane */
  addRow(lane) {
    const { tid, during } = lane;
    const isButton = tid !== undefined || (during !== undefined && this.store.allowsDuring(during));
    const hint = tid === undefined ? "select them all" : "select this thread; Shift adds it";
    const title = make(
      isButton ? "button" : "div",
      { class: "lane-title", title: isButton ? `${lane.title}: ${hint}` : lane.title },
      make("span", {}, lane.title),
      make("small", {}, lane.detail),
    );
    if (isButton) {
      title.onclick = (event) => this.toggleLane(lane, event.shiftKey);
    }
    const canvas = make("canvas", { role: "img", "aria-label": `${lane.title} over time` });
    canvas.style.height = `${lane.height}px`;
    const element = make("div", { class: "lane" }, title, canvas);
    byId("lanes").append(element);
    this.listenToPointer(canvas, lane);
    return { lane, element, title, canvas, isButton };
  }

  /**
   * @param {Lane} lane
   * @param {boolean} keepsOthers
   */
  toggleLane({ tid, during = "" }, keepsOthers) {
    const { query } = this.store;
    if (tid === undefined) {
      this.store.choose({ window: null, during: query.during === during ? null : during });
      return;
    }
    const others = query.tids.filter((each) => each !== tid);
    const isOff = query.tids.includes(tid) && (keepsOthers || others.length === 0);
    this.store.choose({ tids: [...(keepsOthers ? others : []), ...(isOff ? [] : [tid])] });
  }

  /**
   * Rounded to about a pixel, so that the command line stays short.
   * @param {number} clientX
   */
  timeAt(clientX) {
    const { start, end, width } = this.scale;
    const share = clamp((clientX - this.ruler.getBoundingClientRect().left) / width, 0, 1);
    const grain = roundStep((end - start) / width / 2);
    if (share === 0 || share === 1) return share === 0 ? start : end;
    return Math.round((start + share * (end - start)) / grain) * grain;
  }

  /**
   * @param {number} fromX
   * @param {number} toX
   */
  spanBetween(fromX, toX) {
    return { start: this.timeAt(Math.min(fromX, toX)), end: this.timeAt(Math.max(fromX, toX)) };
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Lane | null} lane
   */
  listenToPointer(canvas, lane) {
    /** @param {MouseEvent} event */
    const markUnder = (event) => lane && markAt(lane, this.scale, event.offsetX, event.offsetY);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.anchor = event.clientX;
      this.isDragging = false;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.anchor === null) {
        const time = this.timeAt(event.clientX);
        const general = [formatTime(time), lane?.describe?.(time) ?? ""];
        showTip(event, markUnder(event)?.describe() ?? general);
      } else if (this.isDragging || Math.abs(event.clientX - this.anchor) >= LEAST_DRAG_PIXELS) {
        this.isDragging = true;
        const span = this.spanBetween(this.anchor, event.clientX);
        this.paintShade([span]);
        showTip(event, [formatDuration(span.end - span.start)]);
      }
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.anchor === null) return;
      const span = this.isDragging
        ? this.spanBetween(this.anchor, event.clientX)
        : markUnder(event);
      this.anchor = null;
      hideTip();
      if (span === null || span.start < span.end) this.store.chooseWindow(span);
      else this.showChoices();
    });
    canvas.addEventListener("pointercancel", () => {
      this.anchor = null;
      this.showChoices();
    });
    canvas.addEventListener("pointerleave", hideTip);
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    const { start, end, width } = this.scale;
    if (event.ctrlKey || event.metaKey) {
      this.zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 100), this.timeAt(event.clientX));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      const shift = (event.deltaX / width) * (end - start);
      this.show({ start: start + shift, end: end + shift });
    } else {
      return;
    }
    event.preventDefault();
  }

  listenToKeys() {
    const middle = () => {
      const { start, end } = this.store.query.window ?? this.scale;
      return (start + end) / 2;
    };
    onKeys(byId("tracks"), {
      ArrowLeft: (event) => this.nudge(-1, event.shiftKey),
      ArrowRight: (event) => this.nudge(1, event.shiftKey),
      "[": () => this.stepToMark(-1),
      "]": () => this.stepToMark(1),
      "+": () => this.zoomBy(0.5, middle()),
      "=": () => this.zoomBy(0.5, middle()),
      "-": () => this.zoomBy(2, middle()),
      z: () => this.zoomToWindow(),
      0: () => this.show(this.store.profile),
      Escape: () => this.store.chooseWindow(null),
    });
  }

  /**
   * Moves the window, or only its end. Without a window, it makes one.
   * @param {number} direction
   * @param {boolean} onlyEnd
   */
  nudge(direction, onlyEnd) {
    const { profile, query } = this.store;
    const step = Math.max(roundStep((this.scale.end - this.scale.start) / 50), profile.step);
    const first = Math.ceil(this.scale.start / step) * step;
    let { start, end } = query.window ?? { start: first, end: first + 4 * step };
    if (query.window !== null && onlyEnd) {
      end += end + direction * step > start ? direction * step : 0;
    } else if (query.window !== null) {
      const shift = clamp(direction * step, profile.start - start, profile.end - end);
      [start, end] = [start + shift, end + shift];
    }
    this.store.chooseWindow({ start, end });
    this.reveal({ start, end });
  }

  /** @param {number} direction */
  stepToMark(direction) {
    const marks = this.rows
      .flatMap(({ lane }) => lane.marks.filter(({ start, end }) => start < end))
      .sort((a, b) => a.start - b.start || b.end - a.end);
    const index = this.lastMark === undefined ? -1 : marks.indexOf(this.lastMark);
    const mark = marks.at(index < 0 ? Math.min(direction, 0) : (index + direction) % marks.length);
    if (mark === undefined) return;
    /** @type {Mark | undefined} */
    this.lastMark = mark;
    this.store.chooseWindow(mark);
    this.reveal(mark);
    announce(mark.describe().join(". "));
  }

  /** @param {Span} span */
  reveal(span) {
    const { start, end } = this.scale;
    const shift = Math.min(span.start - start, Math.max(span.end - end, 0));
    if (shift !== 0) this.show({ start: start + shift, end: end + shift });
  }

  /**
   * @param {number} factor
   * @param {number} pivot The time that stays where it is.
   */
  zoomBy(factor, pivot) {
    const { start, end } = this.scale;
    this.show({ start: pivot - (pivot - start) * factor, end: pivot + (end - pivot) * factor });
  }

  zoomToWindow() {
    const { start, end } = this.store.query.window ?? this.store.profile;
    this.show({ start: start - (end - start) / 10, end: end + (end - start) / 10 });
  }

  /** @param {Span} span */
  show(span) {
    const { start: first, end: last } = this.store.profile;
    const length = Math.min(Math.max(span.end - span.start, SHORTEST_VIEW_NS), last - first);
    this.scale.start = Math.round(clamp(span.start, first, last - length));
    this.scale.end = this.scale.start + Math.round(length);
    this.paint();
  }

  paint() {
    const { scale } = this;
    scale.width = this.ruler.clientWidth;
    if (scale.width === 0) return;
    const pen = freshPen(this.ruler, scale.width, RULER_HEIGHT);
    const step = roundStep(((scale.end - scale.start) * 90) / scale.width);
    for (let time = Math.ceil(scale.start / step) * step; time < scale.end; time += step) {
      const x = Math.round(positionOf(scale, time));
      pen.fillStyle = themeValue("line-strong");
      pen.fillRect(x, 6, 1, RULER_HEIGHT);
      pen.fillStyle = themeValue("muted");
      const label = formatTime(time);
      if (x + 5 + pen.measureText(label).width < scale.width) pen.fillText(label, x + 5, 12);
    }
    for (const { lane, canvas } of this.rows) {
      lane.paint(freshPen(canvas, scale.width, lane.height), scale);
    }
    this.showChoices();
  }

  showChoices() {
    const { query, figures, profile } = this.store;
    for (const { lane, element, title, isButton } of this.rows) {
      const isThread = lane.tid !== undefined;
      const isOn = lane.tid ? query.tids.includes(lane.tid) : query.during === lane.during;
      if (isButton) title.setAttribute("aria-pressed", `${isOn}`);
      element.classList.toggle("left-out", isThread && query.tids.length > 0 && !isOn);
    }
    this.paintShade(query.window === null && query.during === null ? null : figures.spans);
    byId("zoom-in").hidden = query.window === null;
    byId("zoom-out").hidden = this.scale.start === profile.start && this.scale.end === profile.end;
  }

  /**
   * Dims what lies outside the spans. The canvas is one pixel high, and stretched.
   * @param {Span[] | null} spans
   */
  paintShade(spans) {
    const { width } = this.scale;
    const pen = freshPen(this.shade, width, 1);
    if (spans === null) return;
    pen.fillStyle = themeValue("shade");
    pen.fillRect(0, 0, width, 1);
    pen.fillStyle = themeValue("accent");
    for (const span of spans) {
      const left = Math.round(clamp(positionOf(this.scale, span.start), -1, width + 1));
      const right = Math.round(clamp(positionOf(this.scale, span.end), -1, width + 1));
      pen.clearRect(left, 0, Math.max(right - left, 1), 1);
      if (spans.length === 1) for (const x of [left, right - 1]) pen.fillRect(x, 0, 1, 1);
    }
  }
}
