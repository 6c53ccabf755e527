// Translates OpenCode 1.x's hooks into engine calls.

import { link } from "./link.js";
import { PERMISSION, runTool } from "./tools.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Engine, Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Config, Event, Hooks, Input, Message, Part } from "./v1-host.js" */

/** Only its system text tells the title request from a turn's. */
const TITLE_REQUEST = /^You are a title generator/;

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
  const memory = await link({ directory, worktree }, notify, async (id) => {
    return (await client.session.get({ path: { id } })).data?.parentID;
  });
  let toolsListed = false;
  memory.onLateStart(() => toolsListed && notify({ level: "info", message: TOOLS_COME_LATER }));
  await memory.start();
  /** @type {Map<string, string>} What the person typed, for a command that is about to be expanded. */
  const commands = new Map();

  return {
    config: async (config) => askBeforeMovingMemory(config),
    event: eventHook(memory),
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
      await memory.use(async (engine) =>
        engine.prompt({
          chat: await memory.chat(sessionID),
          id: message.id,
          parts: command ? [{ text: command }] : texts,
          event: "chat.message",
          createdAt: message.time.created,
        }),
      );
    },

    "experimental.chat.system.transform": ({ sessionID, model }, { system }) =>
      memory.use(async (engine) => {
        if (!sessionID || TITLE_REQUEST.test(system[0] ?? "")) return;
        const step = await engine.step(await memory.chat(sessionID), [], `${model.providerID}/${model.id}`);
        // A second entry would be a second system message, which some local models reject.
        if (step.system) system[0] = system[0] ? `${system[0]}\n\n${step.system}` : step.system;
      }),

    "experimental.chat.messages.transform": (_, { messages }) =>
      memory.use((engine) => reviseHistory(memory, engine, messages)),

    "experimental.session.compacting": ({ sessionID }, output) =>
      memory.use(async (engine) => {
        const chat = await memory.chat(sessionID);
        const block = await engine.compacting(chat);
        if (block) output.context.push(block);
        if (output.prompt || !(await engine.step(chat, [])).withholding) return;
        const { data: history = [] } = await client.session.messages({ path: { id: sessionID } });
        output.prompt = await promptWithoutForgotten(engine, history, output.context);
      }),

    "tool.execute.after": ({ tool, sessionID, callID, args }, output) =>
      memory.use(async (engine) => {
        const exit = output?.metadata?.exit;
        const failed = exit !== undefined && exit !== 0;
        await engine.toolRan({
          chat: await memory.chat(sessionID),
          callId: callID,
          tool,
          args: args ?? {},
          failed,
        });
      }),

    "shell.env": (_, { env }) =>
      memory.use(async (engine) => void Object.assign(env, await engine.shellEnv())),
  };
}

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
        runTool(memory, { name, args, chatId: call.sessionID, signal: call.abort }, (change) =>
          call.ask({ permission: PERMISSION, patterns: [change], always: [], metadata: { change } }),
        ),
    };
  }
  return tools;
}

/**
 * Recall is added to each request. As a part of the prompt the host would store it, and then export
 * and share it with the chat, whatever is forgotten later.
 * @param {Link} memory
 * @param {Engine} engine
 * @param {Message[]} messages
 */
async function reviseHistory(memory, engine, messages) {
  const chatId = messages[0]?.info.sessionID;
  if (!chatId) return;
  const prompts = messages.flatMap(({ info }) => (info.role === "user" ? info.id : []));
  const { recalls, withholding } = await engine.step(await memory.chat(chatId), prompts);
  for (const message of messages) {
    const text = recalls[message.info.id];
    if (text)
      message.parts = [...message.parts, /** @type {Part} */ ({ type: "text", text, synthetic: true })];
  }
  if (!withholding) return;
  const replies = messages.filter(({ info }) => info.role === "assistant");
  /** @param {Part} part */
  const mayQuoteMemory = (part) => part.type === "text" || toolMayQuoteMemory(part.tool);
  const quoting = replies.flatMap(({ parts }) => parts.filter(mayQuoteMemory));
  const cleaned = await withhold(engine, quoting);
  for (const reply of replies) {
    reply.parts = reply.parts.map((part) => (mayQuoteMemory(part) && cleaned.shift()) || part);
  }
}

/**
 * The host's prompt for a compaction quotes the last summary, which passes through no hook. So if
 * that summary holds a forgotten fact, this gives a prompt to use in its place.
 * @param {Engine} engine
 * @param {Message[]} history
 * @param {string[]} context which the host drops when it is given a prompt
 */
async function promptWithoutForgotten(engine, history, context) {
  const last = history.findLast(({ info }) => info.summary === true && info.finish && !info.error);
  const summary = last?.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
  const [cleaned] = await withhold(engine, [summary]);
  if (cleaned === summary) return undefined;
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
function askBeforeMovingMemory(config) {
  const agents = Object.values(config.agent ?? {}).filter((agent) => agent?.permission);
  for (const holder of [config, ...agents]) {
    const rules = typeof holder.permission === "string" ? { "*": holder.permission } : holder.permission;
    const { [PERMISSION]: own, ...others } = rules ?? {};
    holder.permission = { ...others, [PERMISSION]: own === "deny" ? "deny" : "ask" };
  }
}

/**
 * @param {Link} memory
 * @returns {(input: { event: Event }) => Promise<void> | undefined}
 */
function eventHook(memory) {
  /** @type {Map<string, string>} The chat of each assistant message being written; part events name no role. */
  const replying = new Map();
  return ({ event: { type, properties } }) => {
    const { sessionID, info, part } = properties;
    switch (type) {
      case "message.updated":
        if (info.role !== "assistant" || info.summary === true) return;
        if (!info.time.completed) return void replying.set(info.id, info.sessionID);
        if (!replying.delete(info.id)) return;
        return memory.use((engine) => engine.replyEnded(info.sessionID, info.id, "event.message.updated"));
      case "message.part.updated":
        if (part.type !== "text" || !part.time?.end || !replying.has(part.messageID)) return;
        if (part.synthetic || part.ignored) return;
        return memory.use((engine) =>
          engine.replyText(part.sessionID, part.messageID, part.id, part.text ?? ""),
        );
      case "session.idle":
        return memory.use((engine) => engine.turnEnded(sessionID, "event.session.idle"));
      case "session.compacted":
        return memory.use((engine) => engine.compacted(sessionID));
      case "session.deleted":
        for (const [id, chat] of replying) if (chat === info.id) replying.delete(id);
        return memory.use((engine) => engine.chatDeleted(info.id));
      default:
        return;
    }
  };
}
