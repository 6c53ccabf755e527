// Translates OpenCode 2.x's hooks into engine calls.

import { compactions, isSummary } from "./compactions.js";
import { consentGate } from "./consent-gate.js";
import { link } from "./link.js";
import { relay } from "./relay.js";
import { rpcFor } from "./rpc.js";
import { terminals } from "./terminals.js";
import { PERMISSION, runTool, UNAVAILABLE } from "./tools.js";
import { listen } from "./v2-events.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Chat, Engine, Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Context, Message, Part } from "./v2-host.js" */

/**
 * @typedef {object} Adapter
 * @property {Context} ctx
 * @property {Link} memory
 * @property {ReturnType<typeof relay>} errors
 * @property {ReturnType<typeof compactions>} compaction
 * @property {ReturnType<typeof terminals>} terminal
 * @property {ReturnType<typeof consentGate>} hold
 */

/**
 * @param {Context} ctx
 * @returns {Promise<() => Promise<void>>} the cleanup
 */
export async function setUpV2(ctx) {
  const { directory, project } = ctx.location;
  const configPath = typeof ctx.options?.configPath === "string" ? ctx.options.configPath : undefined;
  const [rpc, errors, terminal, hold] = [rpcFor(ctx), relay(), terminals(ctx), consentGate()];
  /** @param {Notice} notice */
  function notify(notice) {
    console.error(`Honcho: ${notice.message}`);
    rpc.notify(notice);
    errors.notify(notice);
  }
  const memory = await link(
    { directory, worktree: project.directory, hostVersion: ctx.app.version, configPath },
    notify,
    async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
  );
  const adapter = { ctx, memory, errors, compaction: compactions(), terminal, hold };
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
    await hold.lifted();
    // The last reply's events may still be on their way.
    await memory.dispose();
    listening.abort();
  };
}

/**
 * Lets the engine hear of the terminal that sent a message before it hears of anything that follows.
 * @param {Adapter} adapter
 * @param {Chat} chat
 * @param {{ id: string, text?: string }} message
 */
async function followTerminal({ memory, errors, terminal, hold }, chat, message) {
  const followed = terminal.of(chat, message)?.then(async (variables) => {
    const warning = await memory.use((engine) => engine.followTerminal(chat, variables));
    if (warning && !chat.parent) errors.warnOnce(chat.id, warning);
  });
  hold.until(chat, followed);
  if (followed) await hold.lifted([chat.id]);
}

/** @param {Adapter} adapter */
async function hookPrompts(adapter) {
  const { ctx, memory, hold } = adapter;
  // The host stores any edit made here as the person's message, so recall waits for the context hook.
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const [text, createdAt] = [prompt.text, Date.now()];
    const replacement = await memory.strayCommand(text);
    if (replacement) prompt.text = replacement;
    await memory.use(async () => {
      const chat = await memory.chat(sessionID);
      await followTerminal(adapter, chat, { id: messageID, text });
      const parts = replacement ? [] : [{ text }];
      const said = { chat, id: messageID, parts, createdAt, mayBeExpansion: true, event: "session.prompt" };
      await hold.after(sessionID, () => memory.use((engine) => engine.prompt(said)));
    });
  });
}

/** @param {Adapter} adapter */
async function hookRequests(adapter) {
  const { ctx, memory, errors, compaction, hold } = adapter;
  await ctx.session.hook("context", async ({ sessionID, model, system, messages }) => {
    const recalls = await memory.use(async (engine) => {
      const chat = await memory.chat(sessionID);
      const prompts = messages.flatMap(({ role, id }) => (role === "user" && id ? id : []));
      // A command such as /goal starts a turn with no prompt.
      await followTerminal(adapter, chat, { id: prompts.at(-1) ?? sessionID });
      if (hold.has(sessionID)) return void (await withholdFrom(engine, messages));
      if (compaction.endedBefore(sessionID, messages)) await engine.compacted(sessionID);
      const step = await engine.step(chat, prompts, `${model.providerID}/${model.id}`);
      if (step.system) system.push({ type: "text", text: step.system });
      if (step.withholding) await withholdFrom(engine, messages);
      return step.recalls;
    });
    const [chat, last] = [await memory.chat(sessionID).catch(() => undefined), messages.at(-1)];
    if (last?.role === "user" && last.id && !chat?.parent) errors.passWith(sessionID, last.id);
    messages.forEach((message, at) => {
      if (message.role !== "user" || !message.id) return;
      // Text parts are joined with no separator.
      const added = [recalls?.[message.id], errors.after(message.id)].flatMap((text) =>
        text ? [{ type: "text", text: `\n\n${text}` }] : [],
      );
      if (added.length > 0) messages[at] = { ...message, content: [...message.content, ...added] };
    });
  });

  // A side question about the chat.
  await ctx.session.hook("generate", ({ messages }) =>
    memory.use((engine) => withholdFrom(engine, messages)),
  );

  await ctx.session.hook("compaction", ({ sessionID, system, messages }) =>
    memory.use(async (engine) => {
      compaction.began(sessionID, messages);
      const block = !hold.has(sessionID) && (await engine.compacting(await memory.chat(sessionID)));
      if (block) system.push({ type: "text", text: block });
      await withholdFrom(engine, messages);
    }),
  );
}

/**
 * @param {Engine} engine
 * @param {Message[]} messages
 */
async function withholdFrom(engine, messages) {
  /** @type {(message: Message, part: Part) => boolean | undefined} */
  const mayQuoteMemory = (message, part) =>
    part.type === "text" ? message.role === "assistant" || isSummary(part) : toolMayQuoteMemory(part.name);
  const quoting = messages.flatMap((message) =>
    message.content.filter((part) => mayQuoteMemory(message, part)),
  );
  const cleaned = await withhold(engine, quoting);
  messages.forEach((message, at) => {
    const content = message.content.map((part) => (mayQuoteMemory(message, part) && cleaned.shift()) || part);
    messages[at] = { ...message, content };
  });
}

/** @param {Adapter} adapter */
async function hookTools({ ctx, memory, terminal, hold }) {
  await ctx.tool.hook("execute.after", ({ tool, sessionID, id, input, status, result }) =>
    memory.use(async () => {
      const exit = result?.output?.exit;
      const failed = status === "error" || (typeof exit === "number" && exit !== 0);
      const run = { chat: await memory.chat(sessionID), callId: id, tool, args: input ?? {}, failed };
      await hold.after(sessionID, () => memory.use((engine) => engine.toolRan(run)));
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
          if (hold.has(sessionID)) return { content: UNAVAILABLE };
          /** @param {string} change The prompt shows the action alone, so the change is part of it. */
          const ask = (change) =>
            ctx.permission.assert({
              sessionID,
              agent,
              action: `${PERMISSION}: ${change}`,
              resources: [change],
              source: { type: "tool", messageID, id },
            });
          return { content: await runTool(memory, { name, args, chatId: sessionID, signal }, ask) };
        },
      });
    }
  });
}
