// What the lanes of the timeline have in common.
/** @import { Span } from "./data.js" */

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

/**
 * @param {Scale} scale
 * @param {number} time
 */
export function positionOf(scale, time) {
  return ((time - scale.start) / (scale.end - scale.start)) * scale.width;
}
