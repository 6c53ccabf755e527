// Translates the hooks of a turn in OpenCode 1.x into engine calls.

import { chats as chatsOf } from "./chats.js";
import { runTool } from "./tools.js";
import { agentsOfV1 } from "./v1-agents.js";
import { chatsOfV1 } from "./v1-chats.js";
import { eventHook } from "./v1-events.js";
import { requestHooks } from "./v1-requests.js";

/** @import { Memory } from "./chats.js" */
/** @import { Link } from "./link.js" */
/** @import { RunTool } from "./tools.js" */
/** @import { Config, Hooks, Input } from "./v1-host.js" */

/**
 * @typedef {object} Adapter
 * @property {Input["client"]} client
 * @property {Memory} memory
 * @property {ReturnType<typeof agentsOfV1>} agents
 * @property {ReturnType<typeof chatsOfV1>["originsOf"]} originsOf
 */
/**
 * @typedef {Required<Pick<Hooks, "event" | "command.execute.before" | "chat.message" | "tool.execute.after">>
 *   & ReturnType<typeof requestHooks> & { runTool: RunTool, settled(): Promise<void> }} Turns
 */

/**
 * @param {Input} input
 * @param {Link} link
 * @param {() => Config} config
 * @returns {Turns}
 */
export function turnsOfV1({ client, directory }, link, config) {
  const [agents, { describe, originsOf }] = [agentsOfV1({ client, directory }, config), chatsOfV1(client)];
  const chats = chatsOf(link.use, async (id) => {
    const { session, ...description } = await describe(id);
    agents.noteRules(session);
    return description;
  });
  const memory = { ...link, chats };
  const adapter = { client, memory, agents, originsOf };
  /** @type {Map<string, string>} What the person typed, for a command that is about to be expanded. */
  const commands = new Map();

  return {
    ...requestHooks(adapter),
    event: eventHook(adapter),
    runTool: (call, ask) => runTool(memory, call, ask),
    settled: chats.settled,

    "command.execute.before": async ({ sessionID, command, arguments: rest }) => {
      commands.set(sessionID, `/${command} ${rest}`);
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const command = commands.get(sessionID);
      commands.delete(sessionID);
      const typed = parts.find((part) => part.type === "text" && !part.synthetic);
      const replacement = await memory.strayCommand(typed?.text ?? "");
      if (typed && replacement) typed.text = replacement;
      const texts = parts.flatMap((part) =>
        part.type === "text" && !replacement ? { ...part, text: part.text ?? "" } : [],
      );
      const said = {
        id: message.id,
        parts: command ? [{ text: command }] : texts,
        event: "chat.message",
        createdAt: message.time.created,
      };
      void agents.load();
      await chats.admit(sessionID);
      await chats.inChat(sessionID, (engine, chat) => engine.prompt({ chat, ...said }));
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const exit = result?.metadata?.exit;
      const failed = exit !== undefined && exit !== 0;
      const run = { callId: callID, tool, args: args ?? {}, failed, output: outputOf(result) };
      await chats.admit(sessionID);
      await chats.inChat(sessionID, (engine, chat) => engine.toolRan({ chat, ...run }));
    },
  };
}

/**
 * An MCP tool's result has no `output` yet. The next request shows it.
 * @param {{ output?: unknown }} [result]
 */
const outputOf = (result) => (typeof result?.output === "string" ? result.output : undefined);
