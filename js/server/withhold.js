// Passes the text of a chat's history through the engine, which removes what has been forgotten.

/** @import { Link } from "./link.js" */

const UNCHECKED = "[withheld, because memory could not check it for forgotten facts]";
/** Fields that hold a part together, and no words. */
const STRUCTURE = /^(type|status|name|tool|mime|id|\w+I[Dd]|provider\w*)$/;

/**
 * Ours do, and a subagent may repeat what it was given.
 * @param {string} [tool]
 */
export const toolMayQuoteMemory = (tool = "") => /^(honcho_|task$|subagent$)/.test(tool);

/**
 * Copies of `values` with every string in them passed through the engine. If that fails, none of their
 * words are left. The host's own objects are left alone, since it may store them.
 * @template T
 * @param {Link} memory
 * @param {T[]} values plain data
 * @returns {Promise<T[]>}
 */
export async function withhold(memory, values) {
  /** @type {string[]} */
  const texts = [];
  mapStrings(values, (text) => String(texts.push(text)));
  if (texts.length === 0 || !(await memory.use(() => true))) return values;
  const cleaned = await memory.use((engine) => engine.withhold(texts));
  let next = 0;
  /** @type {(text: string, isWording: boolean) => string} */
  const change = (text, isWording) => cleaned?.[next++] ?? (text && isWording ? UNCHECKED : text);
  return /** @type {T[]} */ (mapStrings(values, change));
}

/**
 * @param {unknown} value
 * @param {(text: string, isWording: boolean) => string} change
 * @returns {unknown}
 */
function mapStrings(value, change, isWording = true) {
  if (typeof value === "string") return change(value, isWording);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, isWording));
  if (value === null || typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype)
    return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      mapStrings(item, change, isWording && !STRUCTURE.test(key)),
    ]),
  );
}
