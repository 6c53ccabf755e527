// A plugin that is listed after this one edits a request once recall has been added to it. So each
// request is kept until its step has ended, and the engine is then told what went missing.

import { keepForChat } from "./chats.js";

/** @import { Chat, Engine } from "../native.js" */

const FENCE = "<honcho-memory>";

/**
 * The texts anywhere in `value` that hold memory, from where it starts.
 * @param {unknown} value
 * @returns {string[]}
 */
function memoryIn(value) {
  if (typeof value === "string") return value.includes(FENCE) ? [value.slice(value.indexOf(FENCE))] : [];
  const isWalkable = typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
  return isWalkable ? Object.values(value).flatMap(memoryIn) : [];
}

export function pruning() {
  /** @type {Map<string, { chat: Chat, request: { messages: unknown[] }, recalls: Record<string, string> }>} */
  const underway = new Map();
  return {
    /**
     * @param {Chat} chat
     * @param {{ messages: unknown[] }} request what the host passes from one plugin to the next
     * @param {Record<string, string>} recalls
     */
    watch(chat, request, recalls) {
      if (Object.keys(recalls).length > 0) keepForChat(underway, chat.id, { chat, request, recalls });
      else underway.delete(chat.id);
    },

    /**
     * @param {Engine} engine
     * @param {string} id
     */
    stepEnded(engine, id) {
      const sent = underway.get(id);
      if (!sent) return;
      underway.delete(id);
      const left = new Set(memoryIn(sent.request.messages));
      const cut = Object.keys(sent.recalls).filter((turn) => !left.has(sent.recalls[turn]));
      if (cut.length > 0) void engine.pruned(sent.chat, cut, [...left].join("\n"));
    },
  };
}
