// Reads OpenCode 1.x's history.

import { slimV1, withSubagents } from "../chat-history.js";

/** @import { ClientV1, History } from "./history.js" */

const PAGE = 200;

/**
 * @param {ClientV1} client
 * @returns {History}
 */
export function historyV1(client) {
  /**
   * @param {string} sessionID
   * @param {AbortSignal} signal
   */
  async function messagesOf(sessionID, signal) {
    const newestFirst = [];
    /** @type {string | undefined} */
    let before;
    do {
      const page = await client.session.messages(
        { sessionID, limit: PAGE, before },
        { throwOnError: true, signal },
      );
      newestFirst.push(page.data.map(slimV1));
      before = page.response.headers.get("x-next-cursor") ?? undefined;
    } while (before);
    return newestFirst.reverse().flat();
  }

  return {
    // The cursor is a time, so it drops chats that share one at a page's edge. A longer page does not.
    async chats(signal) {
      for (let limit = PAGE; ; limit *= 8) {
        const everywhere = { directory: "", roots: true, archived: true, limit };
        const { data } = await client.experimental.session.list(everywhere, { throwOnError: true, signal });
        if (data.length < limit) return data;
      }
    },

    messages: ({ id }, signal) => withSubagents((chat) => messagesOf(chat, signal), id),

    async templates(signal) {
      const { data } = await client.command.list({}, { throwOnError: true, signal });
      return data.flatMap(({ template }) => (typeof template === "string" ? [template] : []));
    },
  };
}
