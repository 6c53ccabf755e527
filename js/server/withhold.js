// Passes the text of a chat's history through the engine, which removes what has been forgotten.

/** @import { Engine } from "../native.js" */

/**
 * Ours do, and a subagent may repeat what it was given.
 * @param {string} [tool]
 */
export const toolMayQuoteMemory = (tool = "") => /^(honcho_|task$|subagent$)/.test(tool);

/**
 * Copies of `values` with every string in them passed through the engine. The host's own objects
 * are left alone, since it may store them.
 * @template T
 * @param {Engine} engine
 * @param {T[]} values plain data
 * @returns {Promise<T[]>}
 */
export async function withhold(engine, values) {
  /** @type {string[]} */
  const texts = [];
  mapStrings(values, (text) => String(texts.push(text)));
  const cleaned = (await engine.withhold(texts)) ?? texts;
  let next = 0;
  return /** @type {T[]} */ (mapStrings(values, (text) => cleaned[next++] ?? text));
}

/**
 * @param {unknown} value
 * @param {(text: string) => string} change
 * @returns {unknown}
 */
function mapStrings(value, change) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (value === null || typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype)
    return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}
