// Translates OpenCode 2.x's hooks into engine calls.

import { TURN_ENDS } from "../v2-protocol.js";
import { compactions, isSummary } from "./compactions.js";
import { link } from "./link.js";
import { relay } from "./relay.js";
import { rpcFor } from "./rpc.js";
import { PERMISSION, runTool } from "./tools.js";
import { toolMayQuoteMemory, withhold } from "./withhold.js";

/** @import { Engine, Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Context, Event, Message, Part } from "./v2-host.js" */
/** @typedef {ReturnType<typeof compactions>} Compactions */

const EVENTS = [
  "session.text.ended",
  "session.step.ended",
  "session.step.failed",
  "session.compaction.ended",
  "session.deleted",
  ...TURN_ENDS,
];

/**
 * @param {Context} ctx
 * @returns {Promise<() => Promise<void>>} the cleanup
 */
export async function setUpV2(ctx) {
  const { directory, project } = ctx.location;
  const configPath = typeof ctx.options?.configPath === "string" ? ctx.options.configPath : undefined;
  const [rpc, errors, compaction] = [rpcFor(ctx), relay(), compactions()];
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
  const listening = new AbortController();
  void listen(ctx, memory, compaction, listening.signal);
  /** @param {object} envelope */
  function request(envelope) {
    errors.terminalCalled();
    return memory.request(envelope);
  }
  memory.onLateStart(() => ctx.tool.reload());
  await Promise.all([
    memory.start(),
    hookSessions(ctx, memory, errors, compaction),
    hookTools(ctx, memory),
    rpc.mount({ ...memory, request }),
  ]);
  return async () => {
    // The last reply's events may still be on their way.
    await memory.dispose();
    listening.abort();
  };
}

/**
 * @param {Context} ctx
 * @param {Link} memory
 * @param {ReturnType<typeof relay>} errors
 * @param {Compactions} compaction
 */
async function hookSessions(ctx, memory, errors, compaction) {
  // The host stores any edit made here as the person's message, so recall waits for the context hook.
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const replacement = await memory.strayCommand(prompt.text);
    if (replacement) prompt.text = replacement;
    await memory.use(async (engine) =>
      engine.prompt({
        chat: await memory.chat(sessionID),
        id: messageID,
        parts: replacement ? [] : [{ text: prompt.text }],
        mayBeExpansion: true,
        event: "session.prompt",
      }),
    );
  });

  await ctx.session.hook("context", async ({ sessionID, model, system, messages }) => {
    const recalls = await memory.use(async (engine) => {
      const chat = await memory.chat(sessionID);
      if (compaction.endedBefore(sessionID, messages)) await engine.compacted(sessionID);
      const prompts = messages.flatMap(({ role, id }) => (role === "user" && id ? id : []));
      const step = await engine.step(chat, prompts, `${model.providerID}/${model.id}`);
      if (step.system) system.push({ type: "text", text: step.system });
      if (step.withholding) await withholdFrom(engine, messages);
      return step.recalls;
    });
    const [chat, last] = [await memory.chat(sessionID).catch(() => undefined), messages.at(-1)];
    if (last?.role === "user" && last.id && !chat?.parent) errors.passWith(last.id);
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
      const block = await engine.compacting(await memory.chat(sessionID));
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

/**
 * @param {Context} ctx
 * @param {Link} memory
 */
async function hookTools(ctx, memory) {
  await ctx.tool.hook("execute.after", ({ tool, sessionID, id, input, status, result }) =>
    memory.use(async (engine) => {
      const exit = result?.output?.exit;
      const failed = status === "error" || (typeof exit === "number" && exit !== 0);
      await engine.toolRan({
        chat: await memory.chat(sessionID),
        callId: id,
        tool,
        args: input ?? {},
        failed,
      });
    }),
  );

  await ctx.shell.hook("create.before", ({ env }) =>
    memory.use(async (engine) => void Object.assign(env, await engine.shellEnv())),
  );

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

/**
 * Every directory's events arrive here. The engine ignores chats that its own hooks have not seen.
 * @param {Context} ctx
 * @param {Link} memory
 * @param {Compactions} compaction
 * @param {AbortSignal} signal
 */
async function listen(ctx, memory, compaction, signal) {
  try {
    for await (const event of ctx.event.subscribe({ signal, types: EVENTS })) {
      const elsewhere = event.location && event.location.directory !== ctx.location.directory;
      if (EVENTS.includes(event.type) && !elsewhere)
        void memory.use((engine) => forward(engine, compaction, event));
    }
  } catch (error) {
    if (!signal.aborted) await memory.use(() => Promise.reject(error));
  }
}

/**
 * @param {Engine} engine
 * @param {Compactions} compaction
 * @param {Event} event
 */
function forward(engine, compaction, { type, data }) {
  switch (type) {
    case "session.text.ended":
      return engine.replyText(data.sessionID, data.assistantMessageID, String(data.ordinal), data.text);
    case "session.step.ended":
    case "session.step.failed":
      return engine.replyEnded(data.sessionID, data.assistantMessageID, `event.${type}`);
    case "session.compaction.ended":
      return compaction.ended(data.sessionID) ? engine.compacted(data.sessionID) : undefined;
    case "session.deleted":
      return engine.chatDeleted(data.sessionID);
    default:
      return engine.turnEnded(data.sessionID, `event.${type}`);
  }
}
