// Adds a hint to a tool's result, in a copy: the host may store its own objects.

/**
 * @param {unknown} result text, a list of content parts, or other JSON
 * @param {string} hint
 */
export function withHint(result, hint) {
  if (Array.isArray(result)) return [...result, { type: "text", text: `\n\n${hint}` }];
  if (result !== null && typeof result === "object") return { ...result, memory: hint };
  return `${result ?? ""}\n\n${hint}`;
}
