// Reads OpenCode 2.x's history.

import { slimV2, withSubagents } from "../chat-history.js";

/** @import { ClientV2, History, ListV2 } from "./history.js" */

/** The most that the host gives. */
const PAGE = 200;

/**
 * @param {() => ClientV2} client asked each time, since a reconnection replaces it
 * @returns {History}
 */
export function historyV2(client) {
  return {
    async chats(signal) {
      const projects = new Map(
        (await client().project.list({}, { signal })).map(({ id, canonical }) => [id, { canonical }]),
      );
      const heads = await all(client().session.list, { parentID: null }, signal, (head) => head);
      return heads.map((head) => ({ ...head, project: projects.get(head.projectID ?? "") }));
    },

    messages: ({ id }, signal) =>
      withSubagents((sessionID) => all(client().message.list, { sessionID }, signal, slimV2), id),
  };
}

/**
 * Every page, oldest first.
 * @template Item, Kept
 * @param {ListV2<Item>} list
 * @param {object} filter
 * @param {AbortSignal} signal
 * @param {(item: Item) => Kept} keep
 */
async function all(list, filter, signal, keep) {
  const kept = [];
  // The host refuses an order beside a cursor.
  let page = await list({ ...filter, limit: PAGE, order: "asc" }, { signal });
  for (;;) {
    kept.push(...page.data.map(keep));
    if (!page.cursor.next) return kept;
    page = await list({ ...filter, limit: PAGE, cursor: page.cursor.next }, { signal });
  }
}
