// When OpenCode 2.x compacts in the middle of a turn, the next request can overtake the event that
// says so. The engine must hear of it once, and before that request.

/** @import { Message, Part } from "./v2-host.js" */

/**
 * A compaction's summary comes back as a user message.
 * @param {Part} part
 */
export const isSummary = (part) => part.text?.startsWith("<conversation-checkpoint>");

/** @param {Message[]} messages */
const summaryId = (messages) => messages.findLast(({ content }) => content.some(isSummary))?.id;

export function compactions() {
  /** @type {Map<string, string | undefined>} The summary that each chat had when its compaction began. */
  const running = new Map();
  /** @type {Set<string>} */
  const overtaken = new Set();
  return {
    /** @type {(chat: string, messages: Message[]) => void} */
    began: (chat, messages) => void running.set(chat, summaryId(messages)),
    /** @type {(chat: string, messages: Message[]) => boolean} Whether this request brings the news. */
    endedBefore(chat, messages) {
      if (!running.has(chat) || running.get(chat) === summaryId(messages)) return false;
      overtaken.add(chat);
      return running.delete(chat);
    },
    /** @type {(chat: string) => boolean} Whether the event does. */
    ended(chat) {
      running.delete(chat);
      return !overtaken.delete(chat);
    },
  };
}
