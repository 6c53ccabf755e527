// Translates OpenCode 1.x's hooks into engine calls.

import { slimV1 } from "../chat-history.js";
import { withHint } from "./hints.js";
import { link } from "./link.js";
import { pruning } from "./pruning.js";
import { PERMISSION, runTool } from "./tools.js";
import { agentsOfV1 } from "./v1-agents.js";
import { chatsOfV1 } from "./v1-chats.js";
import { eventHook } from "./v1-events.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Config, Hooks, Input, Message, Part } from "./v1-host.js" */

/**
 * @typedef {object} Adapter
 * @property {Link} memory
 * @property {ReturnType<typeof agentsOfV1>} agents
 * @property {ReturnType<typeof pruning>} requests
 * @property {ReturnType<typeof chatsOfV1>["originsOf"]} originsOf
 */

const TOOLS_COME_LATER = "Memory is on. The agent gets its memory tools when OpenCode next starts.";

/**
 * @param {Input} input
 * @returns {Promise<Hooks>}
 */
export async function hooksForV1({ client, directory, worktree }) {
  /** @param {Notice} notice */
  function notify({ level, message }) {
    client.tui
      .showToast({ body: { title: "Honcho", message, variant: level, duration: 10_000 } })
      .catch(() => {});
    // Under the TUI this is a Worker, and printing would write over the screen. The module is slow to load.
    void import("node:worker_threads").then(({ isMainThread }) => {
      if (isMainThread) process.stderr.write(`Honcho: ${message}\n`);
    });
  }
  const [agents, { describe, originsOf }] = [agentsOfV1({ client, directory }), chatsOfV1(client)];
  const memory = await link({ directory, worktree }, notify, async (id) => {
    const { session, ...description } = await describe(id);
    agents.noteRules(session);
    return description;
  });
  const [adapter, { chats }] = [{ memory, agents, originsOf, requests: pruning() }, memory];
  let toolsListed = false;
  memory.onLateStart(() => toolsListed && notify({ level: "info", message: TOOLS_COME_LATER }));
  await memory.start();
  /** @type {Map<string, string>} What the person typed, for a command that is about to be expanded. */
  const commands = new Map();

  return {
    async config(config) {
      askBeforeChangingSettings(config);
      agents.configured(config);
    },
    event: eventHook(adapter),
    dispose: memory.dispose,

    // The host reads this once, at the first prompt. An addon that is being built may be there by then.
    get tool() {
      toolsListed = true;
      return toolsOf(memory);
    },

    // With `args` alone, every argument would be required.
    "tool.definition": async ({ toolID }, output) => {
      const tool = memory.tools().find(({ name }) => name === toolID);
      if (tool) output.jsonSchema = tool.parameters;
    },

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

    "experimental.chat.system.transform": ({ sessionID, model }, { system }) =>
      memory.use(async (engine) => {
        if (!sessionID) return;
        await Promise.all([agents.load(), chats.admit(sessionID)]);
        const chat = chats.admitted(sessionID);
        if (!chat || agents.isSideRequest(system)) return;
        const tools = agents.offered(
          sessionID,
          memory.tools().map(({ name }) => name),
        );
        const step = await engine.step(chat, [], `${model.providerID}/${model.id}`, tools);
        // A second entry would be a second system message, which some local models reject.
        if (step.system) system[0] = system[0] ? `${system[0]}\n\n${step.system}` : step.system;
      }),

    "experimental.chat.messages.transform": (_, { messages }) =>
      memory.use(() => reviseHistory(adapter, messages)),

    "experimental.session.compacting": ({ sessionID }, output) =>
      memory.use(async () => {
        await chats.admit(sessionID);
        const chat = chats.admitted(sessionID);
        const block = chat && (await memory.use((engine) => engine.compacting(chat)));
        if (block) output.context.push(block);
        const step = chat && (await memory.use((engine) => engine.step(chat, [])));
        if (output.prompt || step?.withholding === false) return;
        const history = await client.session.messages({ path: { id: sessionID } }).catch(() => undefined);
        output.prompt = await promptWithoutForgotten(memory, history?.data, output.context);
      }),

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const exit = result?.metadata?.exit;
      const failed = exit !== undefined && exit !== 0;
      const run = { callId: callID, tool, args: args ?? {}, failed, output: outputOf(result) };
      await chats.admit(sessionID);
      await chats.inChat(sessionID, (engine, chat) => engine.toolRan({ chat, ...run }));
    },

    "shell.env": (_, { env }) =>
      memory.use(async (engine) => void Object.assign(env, await engine.shellEnv())),
  };
}

/**
 * An MCP tool's result has no `output` yet. The next request shows it.
 * @param {{ output?: unknown }} [result]
 */
const outputOf = (result) => (typeof result?.output === "string" ? result.output : undefined);

/**
 * @param {Link} memory
 * @returns {Hooks["tool"]}
 */
function toolsOf(memory) {
  /** @type {Hooks["tool"]} */
  const tools = {};
  for (const { name, description, parameters } of memory.tools()) {
    tools[name] = {
      description,
      args: parameters.properties,
      execute: (args, call) =>
        runTool(memory, { name, args, chatId: call.sessionID, signal: call.abort }, (permission, change) => {
          const always = permission === PERMISSION ? [] : ["*"];
          return call.ask({ permission, patterns: [change], always, metadata: { change } });
        }),
    };
  }
  return tools;
}

/**
 * Recall is added to each request. As a part of the prompt the host would store it, and then export
 * and share it with the chat, whatever is forgotten later.
 * @param {Adapter} adapter
 * @param {Message[]} messages
 */
async function reviseHistory({ memory, agents, requests }, messages) {
  const chatId = messages[0]?.info.sessionID;
  if (!chatId) return;
  const prompts = messages.filter(({ info }) => info.role === "user").map(({ info }) => info);
  agents.noteAgent(chatId, prompts.at(-1)?.agent);
  await memory.chats.admit(chatId);
  const chat = memory.chats.admitted(chatId);
  const step =
    chat &&
    (await memory.use((engine) =>
      engine.step(
        chat,
        prompts.map(({ id }) => id),
        undefined,
        undefined,
        messages.flatMap(({ info, parts }) => (parts.some(isCall) ? info.id : [])),
      ),
    ));
  await memory.use(() => memory.chats.readNew(chatId, messages, ({ info }) => info.id, slimV1));
  for (const message of messages) {
    const text = step?.recalls[message.info.id];
    if (!text) continue;
    const last = message.parts.findLast(isCall);
    message.parts = last
      ? message.parts.map((part) => (part === last ? hinted(part, text) : part))
      : [...message.parts, /** @type {Part} */ ({ type: "text", text, synthetic: true })];
  }
  if (chat && step) requests.watch(chat, { messages }, step.recalls);
  if (step?.withholding === false) return;
  const replies = messages.filter(({ info }) => info.role === "assistant");
  /** @param {Part} part */
  const mayQuoteMemory = (part) => part.type === "text" || toolMayQuoteMemory(part.tool);
  const quoting = replies.flatMap(({ parts }) => parts.filter(mayQuoteMemory));
  const cleaned = await withhold(memory, quoting);
  for (const reply of replies) {
    reply.parts = reply.parts.map((part) => (mayQuoteMemory(part) && cleaned.shift()) || part);
  }
}

/**
 * The host's prompt for a compaction quotes the last summary, which passes through no hook. So if
 * that summary holds a forgotten fact, this gives a prompt to use in its place.
 * @param {Link} memory
 * @param {Message[] | undefined} history without it, the summary is left out
 * @param {string[]} context which the host drops when it is given a prompt
 */
async function promptWithoutForgotten(memory, history, context) {
  const last = history?.findLast(({ info }) => info.summary === true && info.finish && !info.error);
  const summary = last?.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
  const [cleaned] = await withhold(memory, [summary]);
  if (history && cleaned === summary) return undefined;
  const task =
    "This summary covers the start of a conversation, and the rest follows below. Write one summary of " +
    "both, under the same headings, so that another coding agent can carry on. Keep all that still " +
    "matters, with exact paths, commands and errors. Reply with the summary alone.";
  return [task, `<prior-summary>\n${cleaned}\n</prior-summary>`, ...context].join("\n\n");
}

/**
 * `ask` passes silently unless the config says otherwise. The last matching rule wins, and a cloned
 * repository can write rules, so ours goes last at every level.
 * @param {Config} config
 */
function askBeforeChangingSettings(config) {
  const agents = Object.values(config.agent ?? {}).filter((agent) => agent?.permission);
  for (const holder of [config, ...agents.filter((agent) => agent !== undefined)]) {
    const rules = typeof holder.permission === "string" ? { "*": holder.permission } : holder.permission;
    const { [PERMISSION]: own, ...others } = rules ?? {};
    holder.permission = { ...others, [PERMISSION]: own === "deny" ? "deny" : "ask" };
  }
}

/** @param {Part} part */
const isCall = (part) => part.type === "tool";

/**
 * @param {Part} call
 * @param {string} hint
 */
function hinted(call, hint) {
  const state = /** @type {Record<string, unknown>} */ (call.state);
  const field = state.status === "error" ? "error" : "output";
  return /** @type {Part} */ ({ ...call, state: { ...state, [field]: withHint(state[field], hint) } });
}
