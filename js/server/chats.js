// Finds out whose chat each is before the engine hears of it. Hook inputs do not say whether a chat is a
// subagent's or a fork, and either may be private through another.

import { setTimeout as sleep } from "node:timers/promises";
import { consentGate } from "./consent-gate.js";

/** @import { Chat, Engine } from "../native.js" */
/** @import { Link, Use } from "./link.js" */
/** @typedef {Link & { chats: ReturnType<typeof chats> }} Memory */

/**
 * @typedef {object} Description
 * @property {string} [parent] for a subagent
 * @property {string[]} [origins] for a fork, the chats that it may have been copied from; none if unknown
 * @property {string | null} [undoneFrom] where its undo stands, if an event about that may have been missed
 * @property {object[]} [history] unless it could not be read
 */

const MOST_CHATS = 256;
/** For what is large, and serves only a chat's next step. */
export const MOST_AT_WORK = 8;
/** The waits between look-ups. A turn sits through the first alone. */
const RETRIES_MS = [50, 500, 2_000, 5_000, 15_000];
const LONGEST_LOOK_UP_MS = 15_000;

/**
 * @template Value
 * @param {Map<string, Value>} map
 * @param {string} id
 * @param {Value} value
 */
export function keepForChat(map, id, value, most = MOST_CHATS) {
  map.delete(id);
  map.set(id, value);
  if (map.size > most) map.delete(map.keys().next().value ?? id);
}

/**
 * @param {Use} use
 * @param {(id: string) => Promise<Description>} describe asks the host, and throws if it does not answer
 */
export function chats(use, describe) {
  const gate = consentGate();
  /** @type {Map<string, Chat>} */
  const known = new Map();
  /** @type {Map<string, Promise<Chat | undefined>>} */
  const lookUps = new Map();
  /** @type {Map<string, string | undefined>} The newest message of each chat that the engine has read. */
  const lastRead = new Map();

  /**
   * @param {string} id
   * @returns {Promise<Chat>}
   */
  async function find(id) {
    const found = known.get(id);
    if (found) return found;
    const { parent, origins, undoneFrom, history } = await describe(id);
    const above = parent ? await find(parent) : undefined;
    const chat = above ? { id, parent: above.parent ?? above.id } : { id };
    if (history) void use((engine) => engine.readHistory(chat, JSON.stringify(history)));
    if (undoneFrom !== undefined && !above) void use((engine) => engine.undone(id, undoneFrom));
    if (origins && !above) await use((engine) => engine.forked(id, origins));
    keepForChat(known, id, chat);
    return chat;
  }

  /**
   * @param {string} id
   * @param {(value?: unknown) => void} onTrouble
   */
  async function lookUp(id, onTrouble) {
    for (const [attempt, wait] of [0, ...RETRIES_MS].entries()) {
      if (wait) await sleep(wait, 0, { ref: false });
      const late = sleep(LONGEST_LOOK_UP_MS, undefined, { ref: false });
      const chat = await Promise.race([find(id).catch(() => undefined), late]);
      if (chat) return chat;
      if (attempt > 0) onTrouble();
    }
    return undefined;
  }

  return {
    /**
     * Call it first in a hook. It waits a moment at most; a chat that is still in doubt then stays held.
     * @param {string} id
     * @param {(chat: Chat) => Promise<unknown> | undefined} [check] what else must be settled first
     */
    async admit(id, check) {
      const chat = known.get(id);
      if (chat) {
        keepForChat(known, id, chat);
        const checked = check?.(chat);
        gate.until(id, checked, chat.parent);
        return checked && gate.lifted([id]);
      }
      // Without an engine there is nobody to tell.
      if (!(await use(() => true))) return;
      const isUnderway = lookUps.has(id);
      const troubled = new Promise((resolve) => {
        if (isUnderway) return;
        lookUps.set(
          id,
          lookUp(id, resolve).finally(() => lookUps.delete(id)),
        );
      });
      const settled = lookUps
        .get(id)
        ?.then((found) => found && Promise.all([check?.(found), gate.opened(found.parent)]));
      gate.until(id, settled);
      if (!isUnderway) await Promise.race([gate.lifted([id]), troubled]);
    },
    /** @type {(id: string) => Chat | undefined} Nothing while it is held. */
    admitted: (id) => (gate.has(id) ? undefined : known.get(id)),
    /**
     * Runs `work` now, or else when the chat is let go. What is done in a chat that the host never
     * describes is left to import.
     * @param {string} id
     * @param {(engine: Engine, chat: Chat) => unknown} work
     */
    inChat: (id, work) =>
      gate.after(id, async () => {
        const chat = known.get(id);
        if (chat) await use((engine) => work(engine, chat));
      }),
    /**
     * The same for an event, which may be about a chat that no hook has seen.
     * @param {string} id
     * @param {(engine: Engine) => unknown} work
     */
    inOrder: (id, work) => gate.after(id, () => use(work)),
    /**
     * What is new in a model request, for the engine to read. No other hook shows an attached file, a
     * command that the person ran, or a tool that threw.
     * @template Message
     * @param {string} id
     * @param {Message[]} messages
     * @param {(message: Message) => string | undefined} idOf
     * @param {(message: Message) => object} slim
     */
    unread(id, messages, idOf, slim) {
      const last = lastRead.get(id);
      const read = last ? messages.findLastIndex((message) => idOf(message) === last) : -1;
      const first = messages.findIndex((message, at) => at > read && (read < 0 || idOf(message)));
      if (first < 0) return undefined;
      const fresh = messages.slice(first);
      keepForChat(lastRead, id, fresh.map(idOf).findLast(Boolean));
      return JSON.stringify(fresh.map(slim));
    },
    /**
     * Has it read them where no step takes them along.
     * @param {string} id
     * @param {string | undefined} unread
     */
    read(id, unread) {
      if (unread) void this.inChat(id, (engine, chat) => engine.readHistory(chat, unread));
    },
    /** Waits a moment for every chat to be let go. */
    settled: () => gate.lifted(),
  };
}
