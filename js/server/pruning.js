// A plugin that is listed after this one edits a request once recall has been added to it. So each
// request is kept until every plugin has seen it, and the engine is then told what went missing.

import { keepForChat, MOST_AT_WORK } from "./chats.js";

/** @import { Chat, Engine } from "../native.js" */
/** @typedef {{ id?: string, info?: { id: string } }} Message */
/** @typedef {{ system: (string | { text?: string })[] }} SystemText */

const FENCE = "<honcho-memory>";

/**
 * @param {unknown} value
 * @returns {value is object}
 */
const isWalkable = (value) => typeof value === "object" && value !== null && !ArrayBuffer.isView(value);

/**
 * The texts anywhere in `value` that hold memory, from where it starts.
 * @param {unknown} value
 * @returns {string[]}
 */
function memoryIn(value) {
  if (typeof value === "string") return value.includes(FENCE) ? [value.slice(value.indexOf(FENCE))] : [];
  return isWalkable(value) ? Object.values(value).flatMap(memoryIn) : [];
}

/**
 * @param {unknown} value
 * @param {string} block
 * @returns {boolean}
 */
function endsAnywhereWith(value, block) {
  if (typeof value === "string") return value === block || value.endsWith(block);
  return (
    isWalkable(value) &&
    Object.values(value)
      .reverse()
      .some((inner) => endsAnywhereWith(inner, block))
  );
}

/**
 * The turns whose block is no longer where it was put: in the message with that id, or in its results.
 * @param {Message[]} messages
 * @param {Record<string, string>} recalls
 */
function moved(messages, recalls) {
  const turns = new Set(Object.keys(recalls));
  messages.forEach((message, at) => {
    const id = message.info?.id ?? message.id ?? "";
    if (!turns.has(id)) return;
    if (endsAnywhereWith(message, recalls[id]) || endsAnywhereWith(messages[at + 1], recalls[id]))
      turns.delete(id);
  });
  return [...turns];
}

export function pruning() {
  /** @type {Map<string, { chat: Chat, request: { messages: Message[] }, recalls: Record<string, string> }>} */
  const underway = new Map();
  /** @type {Map<string, { request: SystemText, added: string }>} */
  const systems = new Map();
  return {
    /** @type {(chat: Chat, request: SystemText, added: string) => void} */
    watchSystem(chat, request, added) {
      if (!chat.parent) keepForChat(systems, chat.id, { request, added }, MOST_AT_WORK);
    },
    /**
     * A plugin that cut our text from a chat's last request is taken to cut it from the next. A new chat
     * goes by the one before it.
     * @param {string} chat
     */
    isSystemCut(chat) {
      const last = systems.get(chat) ?? [...systems.values()].at(-1);
      if (!last) return false;
      return !last.request.system.some((part) =>
        (typeof part === "string" ? part : part.text)?.includes(last.added),
      );
    },

    /**
     * @param {Chat} chat
     * @param {{ messages: Message[] }} request what the host passes from one plugin to the next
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
    reportCuts(engine, id) {
      const sent = underway.get(id);
      if (!sent) return;
      underway.delete(id);
      // Reading a whole request takes long in a long chat, and is seldom needed.
      const inDoubt = moved(sent.request.messages, sent.recalls);
      if (inDoubt.length === 0) return;
      const left = new Set(memoryIn(sent.request.messages));
      const cut = inDoubt.filter((turn) => !left.has(sent.recalls[turn]));
      if (cut.length > 0) void engine.pruned(sent.chat, cut, [...left].join("\n"));
    },
  };
}
