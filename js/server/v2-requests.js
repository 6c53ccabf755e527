// Adds memory to OpenCode 2.x's model requests, and takes out what has been forgotten.

import { isSummary } from "./compactions.js";
import { withHint } from "./hints.js";
import { steps } from "./steps.js";
import { slimRequested } from "./v2-chats.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Link } from "./link.js" */
/** @import { Message, Part, SessionHooks } from "./v2-host.js" */
/** @import { Adapter } from "./v2-turns.js" */

/**
 * @param {Adapter} adapter
 * @returns {Omit<SessionHooks, "prompt">}
 */
export function requestHooks({ memory, admit, errors, compaction, requests }) {
  const takeStep = steps(memory);
  /** @type {(chat: string, messages: Message[]) => string | undefined} */
  const unreadIn = (chat, messages) => memory.chats.unread(chat, messages, ({ id }) => id, slimRequested);
  return {
    async context(request) {
      const { sessionID, model, system, messages, tools } = request;
      const prompts = messages.flatMap(({ role, id }) => (role === "user" && id ? id : []));
      // A command such as /goal starts a turn with no prompt.
      await admit(sessionID, { id: prompts.at(-1) ?? sessionID });
      const results = resultsByReply(messages);
      const unread = () => unreadIn(sessionID, messages);
      const taken = await takeStep(sessionID, unread, (chat) => {
        // The engine handles calls in the order in which they are made.
        if (compaction.endedBefore(sessionID, messages))
          void memory.use((engine) => engine.compacted(sessionID));
        return {
          chat,
          prompts,
          replies: [...results.keys()],
          model: `${model.providerID}/${model.id}`,
          tools: tools && Object.keys(tools).filter((name) => name.startsWith("honcho_")),
          isSystemCut: requests.isSystemCut(sessionID),
        };
      });
      const { chat, step } = taken ?? {};
      if (chat && step?.system) {
        system.push({ type: "text", text: step.system });
        requests.watchSystem(chat, request, step.system);
      }

      if (step?.withholding !== false) await withholdFrom(memory, messages);
      addHints(messages, results, step?.recalls ?? {});
      if (chat && step) requests.watch(chat, request, step.recalls);
      const last = messages.at(-1);
      if (last?.role === "user" && last.id && !chat?.parent) errors.passWith(sessionID, last.id);
      messages.forEach((message, at) => {
        if (message.role !== "user" || !message.id) return;
        // Text parts are joined with no separator.
        const added = [step?.recalls[message.id], errors.after(message.id)].flatMap((text) =>
          text ? [{ type: "text", text: `\n\n${text}` }] : [],
        );
        if (added.length > 0) messages[at] = { ...message, content: [...message.content, ...added] };
      });
    },

    // A side question about the chat.
    generate: ({ messages }) => withholdFrom(memory, messages),

    async compaction({ sessionID, system, messages }) {
      await memory.use(async (engine) => {
        compaction.began(sessionID, messages);
        await memory.chats.admit(sessionID);
        // What no request has shown yet is about to leave the history that a plugin can read.
        memory.chats.read(sessionID, unreadIn(sessionID, messages));
        const chat = memory.chats.admitted(sessionID);
        const block = chat && (await engine.compacting(chat));
        if (block) system.push({ type: "text", text: block });
      });
      await withholdFrom(memory, messages);
    },
  };
}

/**
 * @param {Link} memory
 * @param {Message[]} messages
 */
async function withholdFrom(memory, messages) {
  /** @type {(message: Message, part: Part) => boolean | undefined} */
  const mayQuoteMemory = (message, part) =>
    part.type === "text" ? message.role === "assistant" || isSummary(part) : toolMayQuoteMemory(part.name);
  const quoting = messages.flatMap((message) =>
    message.content.filter((part) => mayQuoteMemory(message, part)),
  );
  const cleaned = await withhold(memory, quoting);
  messages.forEach((message, at) => {
    const content = message.content.map((part) => (mayQuoteMemory(message, part) && cleaned.shift()) || part);
    messages[at] = { ...message, content };
  });
}

/**
 * For each assistant message that called tools, the position of its last result.
 * @param {Message[]} messages
 */
function resultsByReply(messages) {
  /** @type {Map<string, number>} */
  const positions = new Map();
  /** @type {string | undefined} */
  let reply;
  messages.forEach(({ role, id, content }, at) => {
    if (role === "assistant") reply = id;
    if (reply && content.at(-1)?.result) positions.set(reply, at);
  });
  return positions;
}

/**
 * @param {Message[]} messages
 * @param {ReturnType<typeof resultsByReply>} results
 * @param {Record<string, string>} recalls
 */
function addHints(messages, results, recalls) {
  for (const [reply, at] of results) {
    if (!recalls[reply]) continue;
    const { content } = messages[at];
    const part = content[content.length - 1];
    const result = { ...part.result, value: withHint(part.result?.value, recalls[reply]) };
    messages[at] = { ...messages[at], content: content.with(-1, { ...part, result }) };
  }
}
