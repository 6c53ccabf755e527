// Finds the place of each block of recalled memory in the history that a request carries.

/** @import { Chat } from "../native.js" */

/**
 * A block follows its prompt. If that was undone, its facts still count as given, so it follows the
 * next prompt instead. The hosts' ids sort by time.
 * @param {Chat} chat
 * @param {Record<string, string>} recalls by prompt, for the chat or the one that a subagent works for
 * @param {string[]} prompts the ids of the user messages in the request, in order
 * @returns {Map<string, string>} what follows each of them
 */
export function placeRecalls(chat, recalls, prompts) {
  const [placed, present] = [new Map(), new Set(prompts)];
  if (chat.parent) return placed;
  for (const id of Object.keys(recalls).sort()) {
    const prompt = present.has(id) ? id : prompts.find((later) => later > id);
    if (prompt) placed.set(prompt, [placed.get(prompt), recalls[id]].filter(Boolean).join("\n"));
  }
  return placed;
}
