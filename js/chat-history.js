// A chat's messages in the form of OpenCode's exports, cut down to what the engine reads. Tool calls
// are among them, since the engine learns the chat's secrets from those.

/** @import { MessageV1, MessageV2, Part, Slim } from "./chat-history-types.js" */

/** @param {Part} part */
function slimPart({ type, text, synthetic, ignored, tool, name, callID, id, state }) {
  if (type === "text") return { type, text, synthetic, ignored };
  if (type !== "tool" || !state) return [];
  const { input, output, error, content, metadata } = state;
  return {
    type,
    tool: tool ?? name,
    callID: callID ?? id,
    state: {
      input,
      output: output ?? content?.map((part) => part.text ?? "").join("\n"),
      error,
      metadata: { sessionID: metadata?.sessionID ?? metadata?.sessionId },
    },
  };
}

/**
 * @param {MessageV1} message
 * @returns {Slim}
 */
export const slimV1 = ({ info: { id, role, time, parentID, summary }, parts }) => ({
  info: { id, role, time, parentID, summary: summary === true },
  parts: parts.flatMap(slimPart),
});

/**
 * @param {MessageV2} message
 * @returns {Slim}
 */
export const slimV2 = ({ id, type, time, text, content, previous, summary, command, output, files }) => ({
  id,
  type,
  time,
  previous,
  text,
  summary,
  command,
  output,
  files: files?.filter(({ mime }) => mime?.startsWith("text/")),
  parts: content?.flatMap(slimPart),
});

/**
 * A chat's messages, and after them those of each subagent that it names, as `{ subagent: messages }`.
 * @param {(id: string) => Promise<Slim[]>} read
 * @param {string} id
 * @param {Set<string>} seen
 * @returns {Promise<object[]>}
 */
export async function withSubagents(read, id, seen = new Set([id])) {
  const messages = await read(id);
  const named = messages.flatMap(({ parts = [] }) =>
    parts.flatMap(({ state }) => state?.metadata?.sessionID ?? []),
  );
  const unread = named.filter((subagent) => !seen.has(subagent) && seen.add(subagent));
  // A deleted one has nothing left to tell.
  const theirs = await Promise.all(
    unread.map((subagent) => withSubagents(read, subagent, seen).catch(() => [])),
  );
  return [...messages, ...theirs.map((subagent) => ({ subagent }))];
}
