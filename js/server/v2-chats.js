// Describes OpenCode 2.x's chats. A plugin can read a chat's history only since its last compaction.

import { slimV2, withSubagents } from "../chat-history.js";
import { isSummary } from "./compactions.js";

/** @import { Description } from "./chats.js" */
/** @import { Context, Message, Part } from "./v2-host.js" */

/** @param {Context} ctx */
export function chatsOfV2(ctx) {
  /** @param {string} sessionID */
  const messagesOf = async (sessionID) => (await ctx.session.context({ sessionID })).map(slimV2);

  /**
   * A fork of a subagent's chat is as private as the chat that the subagent worked for.
   * @param {string} sessionID
   * @returns {Promise<string[]>}
   */
  async function originsOf(sessionID) {
    const parent = await ctx.session.get({ sessionID }).then(
      ({ parentID }) => parentID,
      () => undefined,
    );
    return parent ? originsOf(parent) : [sessionID];
  }

  /**
   * @param {string} sessionID
   * @returns {Promise<Description>}
   */
  async function describe(sessionID) {
    const [{ parentID, fork, revert }, history] = await Promise.all([
      ctx.session.get({ sessionID }),
      withSubagents(messagesOf, sessionID).catch(() => undefined),
    ]);
    // A directory's first event can come before its plugins are set up.
    const undoneFrom = history?.length === 0 ? undefined : (revert?.messageID ?? null);
    return { parent: parentID, undoneFrom, origins: fork && (await originsOf(fork.sessionID)), history };
  }

  return { describe, originsOf };
}

/** @param {Part} part */
function asInHistory({ type, text, name, input, result }) {
  if (type === "text") return { type, text };
  return name ? { type: "tool", tool: name, state: { input, output: result?.value } } : [];
}

/**
 * A message of a model request, in the form that history has it.
 * @param {Message} message
 */
export const slimRequested = ({ id = "", role, content }) => ({
  id,
  type: content.some(isSummary) ? "compaction" : role,
  time: { created: 0 },
  parts: content.flatMap(asInHistory),
});
