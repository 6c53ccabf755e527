// Translates the hooks of a turn in OpenCode 2.x into engine calls.

import { chats as chatsOf } from "./chats.js";
import { compactions } from "./compactions.js";
import { pruning } from "./pruning.js";
import { IN_DOUBT } from "./terminals.js";
import { runTool } from "./tools.js";
import { chatsOfV2 } from "./v2-chats.js";
import { listen } from "./v2-events.js";
import { missedReplies } from "./v2-missed.js";
import { requestHooks } from "./v2-requests.js";

/** @import { Notice } from "../native.js" */
/** @import { Memory } from "./chats.js" */
/** @import { Link } from "./link.js" */
/** @import { relay } from "./relay.js" */
/** @import { terminals } from "./terminals.js" */
/** @import { RunTool } from "./tools.js" */
/** @import { Context, SessionHooks, ToolHooks } from "./v2-host.js" */

const NOW_PRIVATE =
  "A shell hook of another plugin is stuck, so memory cannot see this terminal's variables and is off in this chat. /honcho:on turns it on.";

/**
 * @typedef {object} Started
 * @property {Context} ctx
 * @property {Link} link
 * @property {(notice: Notice) => void} notify
 * @property {ReturnType<typeof relay>} errors
 * @property {ReturnType<typeof terminals>} terminal
 */
/**
 * @typedef {object} Adapter
 * @property {Context} ctx
 * @property {Memory} memory
 * @property {(id: string, message: { id: string, text?: string }) => Promise<unknown>} admit
 * @property {Started["errors"]} errors
 * @property {ReturnType<typeof compactions>} compaction
 * @property {ReturnType<typeof missedReplies>} missed
 * @property {ReturnType<typeof pruning>} requests
 * @property {ReturnType<typeof chatsOfV2>["originsOf"]} originsOf
 */

/**
 * @param {Started} started
 * @param {AbortSignal} signal ends the listening to events
 * @returns {SessionHooks & ToolHooks & { runTool: RunTool, settled(): Promise<void> }}
 */
export function turnsOfV2({ ctx, link, errors, terminal, notify }, signal) {
  const { describe, originsOf } = chatsOfV2(ctx);
  const chats = chatsOf(link.use, describe);
  const memory = { ...link, chats };
  const missed = missedReplies(ctx, memory);

  /**
   * Lets the engine hear of a chat, and of the terminal that sent a message, before anything that follows.
   * @type {Adapter["admit"]}
   */
  const admit = (id, message) =>
    memory.use(() =>
      chats.admit(id, (chat) =>
        terminal.of(chat, message)?.then(async (variables) => {
          const warning = await memory.use((engine) => engine.followTerminal(chat, variables));
          if (variables === IN_DOUBT) notify({ level: "error", message: NOW_PRIVATE });
          if (warning && !chat.parent) errors.warnOnce(chat.id, warning);
        }),
      ),
    );

  const adapter = {
    ctx,
    memory,
    admit,
    errors,
    missed,
    compaction: compactions(),
    requests: pruning(),
    originsOf,
  };
  void listen(adapter, signal);

  return {
    ...requestHooks(adapter),
    runTool: (call, ask) => runTool(memory, call, ask),
    settled: chats.settled,

    // The host stores any edit made here as the person's message, so recall waits for the context hook.
    async prompt({ sessionID, messageID, prompt }) {
      const [text, createdAt] = [prompt.text, Date.now()];
      missed.turnBegan(sessionID, messageID);
      const replacement = await memory.strayCommand(text);
      if (replacement) prompt.text = replacement;
      await admit(sessionID, { id: messageID, text });
      const parts = replacement ? [] : [{ text }];
      const said = { id: messageID, parts, createdAt, mayBeExpansion: true, event: "session.prompt" };
      await chats.inChat(sessionID, (engine, chat) => engine.prompt({ chat, ...said }));
    },

    "execute.after": ({ tool, sessionID, id, input, status, result, error }) =>
      memory.use(async () => {
        const [exit, content] = [result?.output?.exit, result?.content ?? error?.message];
        const failed = status === "error" || (typeof exit === "number" && exit !== 0);
        const output = Array.isArray(content) ? content.map(({ text }) => text ?? "").join("\n") : content;
        const run = { callId: id, tool, args: input ?? {}, failed, output };
        await chats.admit(sessionID);
        await chats.inChat(sessionID, (engine, chat) => engine.toolRan({ chat, ...run }));
      }),
  };
}
