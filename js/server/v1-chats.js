// Describes OpenCode 1.x's chats. A fork does not name its origin there: it has that chat's title with
// a number, and copies of its messages that keep their times.

import { slimV1, withSubagents } from "../chat-history.js";

/** @import { Description } from "./chats.js" */
/** @import { Input, Session } from "./v1-host.js" */

export const FORK_TITLE = /^(.+) \(fork #(\d+)\)$/;
const MOST_LISTED = 1_000;
const MOST_COMPARED = 20;

/** @param {string} title */
function titleOfFork(title) {
  const [, base = title, number = 0] = FORK_TITLE.exec(title) ?? [];
  return `${base} (fork #${Number(number) + 1})`;
}

/** @param {Input["client"]} client */
export function chatsOfV1(client) {
  /** @param {string} id */
  async function messagesOf(id) {
    const { data } = await client.session.messages({ path: { id } });
    if (!data) throw new Error("the host gave no messages");
    return data;
  }

  /**
   * @param {Session} fork
   * @param {number} [opening] the time of its first message
   */
  async function findOrigins(fork, opening) {
    const { data = [] } = await client.session.list({ query: { scope: "project", limit: MOST_LISTED } });
    const earlier = data.filter(({ id, time }) => id !== fork.id && time.created <= fork.time.created);
    const titled = earlier.filter(({ title }) => titleOfFork(title) === fork.title);
    if (opening === undefined) return titled;
    // Either may have been renamed.
    const active = earlier.filter(({ time, parentID }) => time.updated >= opening && !parentID);
    for (const candidates of [titled, active].filter(({ length }) => length <= MOST_COMPARED)) {
      const openings = await Promise.all(
        candidates.map(async ({ id }) => (await messagesOf(id))[0]?.info.time.created),
      );
      const origins = candidates.filter((_, at) => openings[at] === opening);
      if (origins.length > 0) return origins;
    }
    return [];
  }

  /** @type {(fork: Session, opening?: number) => Promise<string[]>} */
  const originsOf = async (fork, opening) =>
    (await findOrigins(fork, opening).catch(() => [])).map(({ id, parentID }) => parentID ?? id);

  /**
   * @param {string} id
   * @returns {Promise<Description & { session: Session }>}
   */
  async function describe(id) {
    const [{ data: session }, own] = await Promise.all([
      client.session.get({ path: { id } }),
      messagesOf(id).catch(() => undefined),
    ]);
    if (!session) throw new Error("the host did not describe the chat");
    if (session.parentID) return { session, parent: session.parentID };
    const first = own?.[0]?.info.time.created;
    const opening = first !== undefined && first < session.time?.created ? first : undefined;
    const isFork = opening !== undefined || FORK_TITLE.test(session.title);
    const [origins, history] = await Promise.all([
      isFork ? originsOf(session, opening) : undefined,
      own && withSubagents(async (chat) => (chat === id ? own : await messagesOf(chat)).map(slimV1), id),
    ]);
    return { session, origins, history };
  }

  return { describe, originsOf };
}
