// Starts the plugin in OpenCode 2.x, and gives the host its hooks and tools.

import { link } from "./link.js";
import { relay } from "./relay.js";
import { rpcFor } from "./rpc.js";
import { terminals } from "./terminals.js";
import { PERMISSION } from "./tools.js";

/** @import { Notice } from "../native.js" */
/** @import { Link } from "./link.js" */
/** @import { Ask, RunTool } from "./tools.js" */
/** @import { Context } from "./v2-host.js" */

/**
 * @param {Context} ctx
 * @returns {Promise<() => Promise<void>>} the cleanup
 */
export async function setUpV2(ctx) {
  const { directory, project } = ctx.location;
  const configPath = typeof ctx.options?.configPath === "string" ? ctx.options.configPath : undefined;
  const [rpc, errors, terminal] = [rpcFor(ctx), relay(), terminals(ctx)];
  /** @param {Notice} notice */
  function notify(notice) {
    console.error(`Honcho: ${notice.message}`);
    rpc.notify(notice);
    errors.notify(notice);
  }
  const memory = await link(
    { directory, worktree: project.directory, hostVersion: ctx.app.version, configPath },
    notify,
  );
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
  await Promise.all([memory.start(), rpc.mount({ ...memory, request })]);
  const listening = new AbortController();
  const turn = memory.hooksLoadedBy(async () =>
    (await import("./v2-turns.js")).turnsOfV2(
      { ctx, link: memory, errors, terminal, notify },
      listening.signal,
    ),
  );
  await Promise.all([
    ctx.session.hook("prompt", turn("prompt")),
    ctx.session.hook("context", turn("context")),
    ctx.session.hook("generate", turn("generate")),
    ctx.session.hook("compaction", turn("compaction")),
    ctx.tool.hook("execute.after", turn("execute.after")),
    ctx.shell.hook("create.before", (shell) => {
      terminal.intercept(shell);
      return memory.use(async (engine) => void Object.assign(shell.env, await engine.shellEnv()));
    }),
    addTools(ctx, memory, turn("runTool")),
  ]);
  return async () => {
    // The last reply's events may still be on their way.
    await turn("settled")();
    await memory.dispose();
    listening.abort();
  };
}

/**
 * @param {Context} ctx
 * @param {Link} memory
 * @param {RunTool} runTool
 */
async function addTools(ctx, memory, runTool) {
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
          /** @type {Ask} */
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
          return { content: await runTool({ name, args, chatId: sessionID, signal }, ask) };
        },
      });
    }
  });
}
