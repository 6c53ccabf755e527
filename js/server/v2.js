// Translates OpenCode 2.x's hooks into engine calls.

import { compactions, isSummary } from "./compactions.js";
import { withHint } from "./hints.js";
import { link } from "./link.js";
import { pruning } from "./pruning.js";
import { relay } from "./relay.js";
import { rpcFor } from "./rpc.js";
import { IN_DOUBT, terminals } from "./terminals.js";
import { PERMISSION, runTool } from "./tools.js";
import { chatsOfV2, slimRequested } from "./v2-chats.js";
import { listen } from "./v2-events.js";
import { missedReplies } from "./v2-missed.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Context, Message, Part } from "./v2-host.js" */

const NOW_PRIVATE =
  "A shell hook of another plugin is stuck, so memory cannot see this terminal's variables and is off in this chat. /honcho:on turns it on.";

/**
 * @typedef {object} Adapter
 * @property {Context} ctx
 * @property {Link} memory
 * @property {(notice: Notice) => void} notify
 * @property {ReturnType<typeof relay>} errors
 * @property {ReturnType<typeof compactions>} compaction
 * @property {ReturnType<typeof missedReplies>} missed
 * @property {ReturnType<typeof pruning>} requests
 * @property {ReturnType<typeof terminals>} terminal
 * @property {ReturnType<typeof chatsOfV2>["originsOf"]} originsOf
 */

/**
 * @param {Context} ctx
 * @returns {Promise<() => Promise<void>>} the cleanup
 */
export async function setUpV2(ctx) {
  const { directory, project } = ctx.location;
  const configPath = typeof ctx.options?.configPath === "string" ? ctx.options.configPath : undefined;
  const [rpc, errors, terminal] = [rpcFor(ctx), relay(), terminals(ctx)];
  const { describe, originsOf } = chatsOfV2(ctx);
  /** @param {Notice} notice */
  function notify(notice) {
    console.error(`Honcho: ${notice.message}`);
    rpc.notify(notice);
    errors.notify(notice);
  }
  const memory = await link(
    { directory, worktree: project.directory, hostVersion: ctx.app.version, configPath },
    notify,
    describe,
  );
  const missed = missedReplies(ctx, memory);
  const adapter = {
    ctx,
    memory,
    errors,
    missed,
    compaction: compactions(),
    requests: pruning(),
    terminal,
    originsOf,
    notify,
  };
  const listening = new AbortController();
  void listen(adapter, listening.signal);
  /** @param {{ type?: string, chat?: string, text?: string }} envelope */
  function request(envelope) {
    errors.terminalCalled();
    if (envelope.type !== "beforePrompt") return memory.request(envelope);
    // The engine gets the text from the prompt hook, and it can be long.
    const { text, ...asked } = envelope;
    terminal.announce({ chat: asked.chat, text });
    return memory.request(asked);
  }
  memory.onLateStart(() => ctx.tool.reload());
  await Promise.all([
    memory.start(),
    hookPrompts(adapter),
    hookRequests(adapter),
    hookTools(adapter),
    rpc.mount({ ...memory, request }),
  ]);
  return async () => {
    // The last reply's events may still be on their way.
    await memory.dispose();
    listening.abort();
  };
}

/**
 * Lets the engine hear of a chat, and of the terminal that sent a message, before anything that follows.
 * @param {Adapter} adapter
 * @param {string} id
 * @param {{ id: string, text?: string }} message
 */
function admit({ memory, errors, terminal, notify }, id, message) {
  return memory.use(() =>
    memory.chats.admit(id, (chat) =>
      terminal.of(chat, message)?.then(async (variables) => {
        const warning = await memory.use((engine) => engine.followTerminal(chat, variables));
        if (variables === IN_DOUBT) notify({ level: "error", message: NOW_PRIVATE });
        if (warning && !chat.parent) errors.warnOnce(chat.id, warning);
      }),
    ),
  );
}

/** @param {Adapter} adapter */
async function hookPrompts(adapter) {
  const { ctx, memory, missed } = adapter;
  // The host stores any edit made here as the person's message, so recall waits for the context hook.
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const [text, createdAt] = [prompt.text, Date.now()];
    missed.turnBegan(sessionID, messageID);
    const replacement = await memory.strayCommand(text);
    if (replacement) prompt.text = replacement;
    await admit(adapter, sessionID, { id: messageID, text });
    const parts = replacement ? [] : [{ text }];
    const said = { id: messageID, parts, createdAt, mayBeExpansion: true, event: "session.prompt" };
    await memory.chats.inChat(sessionID, (engine, chat) => engine.prompt({ chat, ...said }));
  });
}

/** @param {Adapter} adapter */
async function hookRequests(adapter) {
  const { ctx, memory, errors, compaction, requests } = adapter;
  await ctx.session.hook("context", async (request) => {
    const { sessionID, model, system, messages, tools } = request;
    const prompts = messages.flatMap(({ role, id }) => (role === "user" && id ? id : []));
    // A command such as /goal starts a turn with no prompt.
    await admit(adapter, sessionID, { id: prompts.at(-1) ?? sessionID });
    const chat = memory.chats.admitted(sessionID);
    const step = await memory.use(async (engine) => {
      if (!chat) return undefined;
      if (compaction.endedBefore(sessionID, messages)) await engine.compacted(sessionID);
      const offered = tools && Object.keys(tools).filter((name) => name.startsWith("honcho_"));
      const replies = [...resultsByReply(messages).keys()];
      return engine.step(chat, prompts, `${model.providerID}/${model.id}`, offered, replies);
    });
    if (step?.system) system.push({ type: "text", text: step.system });
    await memory.use(() => memory.chats.readNew(sessionID, messages, ({ id }) => id, slimRequested));
    if (step?.withholding !== false) await withholdFrom(memory, messages);
    addHints(messages, step?.recalls ?? {});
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
  });

  // A side question about the chat.
  await ctx.session.hook("generate", ({ messages }) => withholdFrom(memory, messages));

  await ctx.session.hook("compaction", async ({ sessionID, system, messages }) => {
    await memory.use(async (engine) => {
      compaction.began(sessionID, messages);
      await memory.chats.admit(sessionID);
      // What no request has shown yet is about to leave the history that a plugin can read.
      memory.chats.readNew(sessionID, messages, ({ id }) => id, slimRequested);
      const chat = memory.chats.admitted(sessionID);
      const block = chat && (await engine.compacting(chat));
      if (block) system.push({ type: "text", text: block });
    });
    await withholdFrom(memory, messages);
  });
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

/** @param {Adapter} adapter */
async function hookTools({ ctx, memory, terminal }) {
  await ctx.tool.hook("execute.after", ({ tool, sessionID, id, input, status, result, error }) =>
    memory.use(async () => {
      const [exit, content] = [result?.output?.exit, result?.content ?? error?.message];
      const failed = status === "error" || (typeof exit === "number" && exit !== 0);
      const output = Array.isArray(content) ? content.map(({ text }) => text ?? "").join("\n") : content;
      const run = { callId: id, tool, args: input ?? {}, failed, output };
      await memory.chats.admit(sessionID);
      await memory.chats.inChat(sessionID, (engine, chat) => engine.toolRan({ chat, ...run }));
    }),
  );

  await ctx.shell.hook("create.before", (shell) => {
    terminal.intercept(shell);
    return memory.use(async (engine) => void Object.assign(shell.env, await engine.shellEnv()));
  });

  // An action that no rule names is allowed silently, and a cloned repository can write rules.
  await ctx.permission.hook("evaluate", (request) => {
    if (request.action.startsWith(PERMISSION) && request.effect === "allow") request.effect = "ask";
  });

  await ctx.tool.transform((editor) => {
    for (const { name, description, parameters } of memory.tools()) {
      editor.add({
        name,
        description,
        input: parameters,
        // Otherwise the tool exists only inside the host's JavaScript tool.
        options: { codemode: false },
        async execute(args, { sessionID, agent, messageID, id, signal }) {
          /** @type {(permission: string, change: string) => Promise<void>} */
          const ask = (permission, change) =>
            ctx.permission.assert({
              sessionID,
              agent,
              // The prompt shows the action alone. The user's own rules must still match a tool's name.
              action: permission === PERMISSION ? `${PERMISSION}: ${change}` : permission,
              resources: [change],
              ...(permission !== PERMISSION && { save: ["*"] }),
              source: { type: "tool", messageID, id },
            });
          return { content: await runTool(memory, { name, args, chatId: sessionID, signal }, ask) };
        },
      });
    }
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
 * @param {Record<string, string>} recalls
 */
function addHints(messages, recalls) {
  for (const [reply, at] of resultsByReply(messages)) {
    if (!recalls[reply]) continue;
    const { content } = messages[at];
    const part = content[content.length - 1];
    const result = { ...part.result, value: withHint(part.result?.value, recalls[reply]) };
    messages[at] = { ...messages[at], content: content.with(-1, { ...part, result }) };
  }
}
