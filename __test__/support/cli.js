// Runs the real `opencode-honcho` in a temporary home.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onPath } from "../../scripts/lib/run.js";
import { setUp } from "./engine.js";
import { openTerminal } from "./terminal.js";
import { until } from "./wait.js";

export const BIN = fileURLToPath(new URL("../../js/cli.js", import.meta.url));
/** A test option. */
export const NEEDS_TERMINAL = { skip: !onPath("tmux") && "needs tmux" };

/** What `setUp` gives, and ways to run the command in the project `shop`. */
export async function setUpCli(t, options) {
  const terminals = [];
  t.after(() => Promise.all(terminals.map((terminal) => terminal.close())));
  const world = await setUp(t, options);
  const { home } = world;
  // With nothing on the PATH, the machine's own OpenCode and browser stay out of it.
  const base = { ...home.env, PATH: home.path, SSH_CONNECTION: "test" };

  function start(argv, { env, project = "shop" } = {}) {
    const child = spawn(process.execPath, [BIN, ...argv], {
      cwd: home.project(project),
      env: { ...base, ...env },
    });
    // The command may end without reading.
    child.stdin.on("error", () => {});
    t.after(() => child.kill());
    return child;
  }

  async function run(argv, { input = "", ...more } = {}) {
    const child = start(argv, more);
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { code, stdout, stderr, all: stdout + stderr };
  }

  /** The result's fields beside `code`. A failure comes from stderr. */
  async function json(argv, more) {
    const { code, stdout, stderr } = await run([...argv, "--json"], more);
    return { code, ...JSON.parse(stdout || stderr) };
  }

  /** Runs in a shell at 80×24, which then prints `exit <code>` and whether typing is echoed. */
  async function terminal(argv, env) {
    const script = `trap : INT; "$@"; code=$?; stty -a | grep -qw -- -echo && echo "echo off" || echo "echo on"; echo "exit $code"; read _`;
    const opened = await openTerminal({
      argv: ["sh", "-c", script, "sh", process.execPath, BIN, ...argv],
      env: { ...base, PATH: process.env.PATH, HONCHO_EMBEDDING_MODEL: "off", ...env },
      cwd: home.project(),
    });
    terminals.push(opened);
    const answer = async (question, reply) => {
      await opened.waitFor(question);
      await opened.type(reply);
      await opened.press("Enter");
    };
    return { ...opened, answer };
  }

  const configText = () => (existsSync(home.configPath) ? readFileSync(home.configPath, "utf8") : undefined);
  return { ...world, start, run, json, terminal, configText };
}

/** Looks like one of Honcho's keys without being in the source. */
export const makeKey = (tail) => ["hch", "v3", `${tail}9Zq4Lm7Xw2Rt8Vb5Nc1K`].join("-");

/** Leaves prompts in the queue, as an OpenCode that was quit during an outage would. */
export async function queue({ honcho, open }, prompts, project = "shop") {
  await honcho.stop();
  const { chat, engine, status } = open({ project });
  const [one, before] = [chat(), (await status()).queue.waiting];
  for (const prompt of prompts) await one.prompt(prompt, `msg_${prompt}`);
  await until(async () => (await status()).queue.waiting === before + prompts.length);
  await engine.dispose();
  await honcho.start();
}
