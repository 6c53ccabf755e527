// Follows the README and the guide as a reader would. In a `console` block, `$` runs on Ann's machine and
// `new$` on her next one. A `text` block is a chat.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { COMMANDS } from "../../js/tui/commands.js";
import { BIN } from "../support/cli.js";
import { setUp } from "../support/engine.js";
import { startHoncho } from "../support/honcho/index.js";

const NEEDS_SHELL = { skip: process.platform === "win32" && "needs a POSIX shell" };
const SHOWN_URL = "http://localhost:8000";
const CLAUDE_HISTORY = new URL("../cases/history/claude-2.1.358/projects", import.meta.url);

const page = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const undated = (text) => text.replace(/\d{4}-\d\d-\d\d/g, "DATE");

/** A home with nothing set up, and `opencode-honcho` on its PATH. */
async function newMachine(t) {
  const world = await setUp(t, { honcho: false });
  const script = `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`;
  const command = world.home.write("bin/opencode-honcho", script);
  chmodSync(command, 0o755);
  const env = { ...world.home.env, PATH: [dirname(command), process.env.PATH].join(delimiter) };
  return { ...world, shell: { cwd: world.home.project(), env } };
}

/** What a terminal would show. A command that fails rejects. */
async function run({ home, shell }, command) {
  const { stdout } = await promisify(execFile)("sh", ["-c", `exec 2>&1 </dev/null; ${command}`], shell);
  return stdout.replaceAll(home.path, "/home/ann");
}

function assertShown(output, shown, command) {
  const literal = (line) => `${line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}\n`;
  const lines = undated(shown).split("\n").slice(0, -1);
  const pattern = lines.map((line) => (line === "…" ? "(?:.*\n)+" : literal(line))).join("");
  assert.match(undated(output), new RegExp(`^${pattern}$`), `${command} printed:\n${output}`);
}

async function playChat(machine, text) {
  const chat = machine.chat();
  const turns = [...text.matchAll(/^Ann: (.*)\nAgent: (.*)$/gm)];
  assert.ok(turns.length > 0, `not a chat: ${text}`);
  for (const [, prompt, reply] of turns) await chat.turn(prompt, reply);
  await machine.drained();
}

/** Plays the page's chats and commands in order. */
async function follow(text, { first, next, url = SHOWN_URL }) {
  let commands = 0;
  for (const [, kind, block] of text.matchAll(/^```(console|text)\n(.*?)^```$/gms)) {
    if (kind === "text") await playChat(first, block);
    const steps = block.replaceAll(SHOWN_URL, url).matchAll(/^(new)?\$ (.*)\n((?:(?!(?:new)?\$ ).*\n)*)/gm);
    for (const [, isNew, command, shown] of steps) {
      if (isNew) cpSync(join(first.home.path, "memory.json"), join(next.home.path, "memory.json"));
      assertShown(await run(isNew ? next : first, command), shown, command);
      commands += 1;
    }
  }
  assert.ok(commands > 0);
}

test("the README's example is what the product prints", NEEDS_SHELL, async (t) => {
  await follow(page("README.md"), { first: await newMachine(t) });
});

test("the guide's commands print what it shows", NEEDS_SHELL, async (t) => {
  const [first, next, honcho] = [await newMachine(t), await newMachine(t), await startHoncho()];
  t.after(() => honcho.stop());
  cpSync(CLAUDE_HISTORY, join(first.home.path, ".claude/projects"), { recursive: true });
  const guide = page("docs/guide.md");
  await follow(guide, { first, next, url: honcho.url });

  const servers = [...guide.matchAll(/^\w+ mcp add .* -- (.*)$/gm)].map(([, server]) => server);
  assert.ok(servers.length > 0);
  for (const server of new Set(servers)) {
    const [command, ...args] = server.split(" ");
    const client = new Client({ name: "reader", version: "1" });
    t.after(() => client.close());
    await client.connect(new StdioClientTransport({ command, args, ...first.shell }));
    const found = await client.callTool({ name: "honcho_search", arguments: { query: "staging" } });
    assert.match(found.content[0].text, /called egret/);
    await client.close();
  }
});

test("the guide names only slash commands that exist", () => {
  const named = new Set(page("docs/guide.md").match(/(?<=`\/)honcho[:\w]*/g));
  assert.ok(named.size > 0);
  for (const name of named)
    assert.ok(
      COMMANDS.some((command) => command.name === name),
      name,
    );
});
