// Starts the plugin in OpenCode 1.x, and gives the host its hooks and tools.

import { link } from "./link.js";
import { PERMISSION } from "./tools.js";

/** @import { Notice, ToolDefinition } from "../native.js" */
/** @import { Config, Hooks, Input } from "./v1-host.js" */
/** @import { Turns } from "./v1-turns.js" */

const TOOLS_COME_LATER = "Memory is on. The agent gets its memory tools when OpenCode next starts.";

/**
 * @param {Input} input
 * @returns {Promise<Hooks>}
 */
export async function hooksForV1(input) {
  const { client, directory, worktree } = input;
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
  const memory = await link({ directory, worktree }, notify);
  let toolsListed = false;
  memory.onLateStart(() => toolsListed && notify({ level: "info", message: TOOLS_COME_LATER }));
  await memory.start();
  /** @type {Config} */
  let settings = {};
  const turn = memory.hooksLoadedBy(async () =>
    (await import("./v1-turns.js")).turnsOfV1(input, memory, () => settings),
  );

  return {
    async config(config) {
      askBeforeChangingSettings(config);
      settings = config;
    },
    async dispose() {
      await turn("settled")();
      await memory.dispose();
    },

    // The host reads this once, at the first prompt. An addon that is being built may be there by then.
    get tool() {
      toolsListed = true;
      return toolsOf(memory.tools(), turn("runTool"));
    },

    // With `args` alone, every argument would be required.
    "tool.definition": async ({ toolID }, output) => {
      const tool = memory.tools().find(({ name }) => name === toolID);
      if (tool) output.jsonSchema = tool.parameters;
    },

    "shell.env": (_, { env }) =>
      memory.use(async (engine) => void Object.assign(env, await engine.shellEnv())),

    event: turn("event"),
    "command.execute.before": turn("command.execute.before"),
    "chat.message": turn("chat.message"),
    "experimental.chat.messages.transform": turn("experimental.chat.messages.transform"),
    "experimental.chat.system.transform": turn("experimental.chat.system.transform"),
    "experimental.session.compacting": turn("experimental.session.compacting"),
    "tool.execute.after": turn("tool.execute.after"),
  };
}

/**
 * @param {ToolDefinition[]} definitions
 * @param {Turns["runTool"]} runTool
 * @returns {Hooks["tool"]}
 */
function toolsOf(definitions, runTool) {
  /** @type {Hooks["tool"]} */
  const tools = {};
  for (const { name, description, parameters } of definitions) {
    tools[name] = {
      description,
      args: parameters.properties,
      execute: (args, call) =>
        runTool({ name, args, chatId: call.sessionID, signal: call.abort }, (permission, change) => {
          const always = permission === PERMISSION ? [] : ["*"];
          return call.ask({ permission, patterns: [change], always, metadata: { change } });
        }),
    };
  }
  return tools;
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
