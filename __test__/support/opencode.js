// Real OpenCode of either generation, offline, in a temporary home, talking to the scripted model.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { opencodeBinary } from "../../scripts/hosts.js";
import { makeHome } from "./home.js";
import { startModel } from "./model.js";
import { serve } from "./serve.js";

export const GENERATIONS = [1, 2];
export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");

const OFFLINE = Object.fromEntries(
  ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "FREE_MODELS"].map((name) => [
    `OPENCODE_DISABLE_${name}`,
    "1",
  ]),
);

function hostConfig(generation, baseURL, plugins) {
  const options = { baseURL, apiKey: "x" };
  if (generation === 2) {
    const mock = {
      package: "@opencode/ai/providers/openai-compatible",
      settings: options,
      models: { m: { limit: { context: 200_000, output: 4000 } } },
    };
    return { model: "mock/m", update: "disable", share: "disabled", plugins, providers: { mock } };
  }
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options,
    models: { m: { limit: { context: 200_000, output: 4000 } } },
  };
  return {
    model: "mock/m",
    autoupdate: false,
    share: "disabled",
    enabled_providers: ["mock"],
    plugin: plugins,
    provider: { mock },
  };
}

/** Stops 1.x from installing its plugin types into a config folder, which needs a registry. */
export function skipDependencyInstall(home, folder) {
  home.write(`${folder}/node_modules/.keep`, "");
  home.write(`${folder}/package-lock.json`, {
    packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
  });
}

/**
 * `t.after` is given the clean-up. Options: `honcho` (the config file's content), `plugins` (default: this
 * checkout), `config` (merged into opencode.json) and `env`.
 */
export async function openHost(t, generation, { honcho, plugins = [CHECKOUT], config, env: moreEnv } = {}) {
  const [binary, model, home] = [await opencodeBinary(generation), await startModel(), makeHome(honcho)];
  home.write(".config/opencode/opencode.json", { ...hostConfig(generation, model.url, plugins), ...config });
  if (generation === 1) {
    home.write(".config/opencode/tui.json", { plugin: plugins });
    skipDependencyInstall(home, ".config/opencode");
  }
  const env = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    TMPDIR: join(home.path, "tmp"),
    ...home.env,
    ...OFFLINE,
    ...moreEnv,
  };
  home.write("tmp/.keep", "");
  const standalone = generation === 2 ? ["--standalone"] : [];
  const children = new Set();

  /** Starts the binary. `exited` gives its code and output. */
  function launch(args, { cwd = home.project(), env: extra, input = "" } = {}) {
    const child = spawn(binary, args, { cwd, env: { ...env, PWD: cwd, ...extra }, timeout: 300_000 });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    if (input !== null) child.stdin.end(input);
    const running = { child, output, exited: once(child, "close").then(([code]) => ({ code, ...output })) };
    children.add(running);
    return running;
  }

  t.after(async () => {
    for (const { child } of children) child.kill();
    await Promise.all([...children].map(({ exited }) => exited));
    model.stop();
    home.remove();
  });

  return {
    generation,
    binary,
    home,
    model,
    env,
    launch,
    /** The host's name for its shell tool. */
    shell: generation === 1 ? "bash" : "shell",
    /** A model step that hands `prompt` to a subagent. */
    delegate: (description, prompt) =>
      generation === 1
        ? { tool: "task", args: { description, prompt, subagent_type: "general" } }
        : { tool: "subagent", args: { description, prompt, agent: "general" } },
    /** One `opencode run`. The prompt goes on stdin, since an argument would be wrapped in quotes. */
    run: (prompt, { args = [], ...options } = {}) =>
      launch(["run", ...standalone, ...args], { ...options, input: prompt }).exited,
    serve: () => serve({ generation, launch, home, model }),
    /** What `openTerminal` takes to show the TUI. */
    tui: ({ cwd = home.project(), args = [], env: extra } = {}) => ({
      argv: [binary, ...standalone, ...args],
      env: { ...env, PWD: cwd, ...extra },
      cwd,
    }),
  };
}
