// `opencode-honcho mcp`, with the official client and with what the real agents send.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN, makeKey, setUpCli } from "../support/cli.js";
import { contents } from "../support/engine.js";
import { until } from "../support/wait.js";

const handshake = (agent) =>
  readFileSync(new URL(`../cases/history/mcp/${agent}-mcp-handshake.jsonl`, import.meta.url), "utf8");

/** `roots` gives the folders that the client names. */
async function connect(t, home, { argv = [], env, roots, project = "shop", ...options } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: roots && { roots: { listChanged: true } }, ...options },
  );
  if (roots)
    client.setRequestHandler("roots/list", () => ({
      roots: roots().map((path) => ({ uri: pathToFileURL(path).href })),
    }));
  const server = { command: process.execPath, args: [BIN, "mcp", ...argv], cwd: home.project(project) };
  await client.connect(new StdioClientTransport({ ...server, env: { ...home.env, ...env } }));
  t.after(() => client.close());
  async function call(name, args = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return { isError, ...JSON.parse(content[0].text) };
  }
  return { client, call, project: async () => (await call("honcho_status")).sessionKey.split("-").at(-2) };
}

test("it serves OpenCode's definitions with hints, but not the tools that need approval", async (t) => {
  const { home, engine, configText, configure } = await setUpCli(t);
  const [{ client, call }, settings] = [await connect(t, home), configText()];
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    engine.tools().filter(({ name }) => !["honcho_setup", "honcho_set_config"].includes(name)),
  );
  const hinted = (hint) =>
    tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name.slice(7));
  assert.deepEqual(hinted("readOnlyHint"), ["search", "chat", "status", "get_config"]);
  assert.deepEqual(hinted("destructiveHint"), ["profile", "forget"]);
  assert.match(client.getInstructions(), /honcho_search when/);
  assert.ok(Buffer.byteLength(client.getInstructions()) < 2000);

  await assert.rejects(call("honcho_set_config", { field: "enabled", value: "false" }), /approval/);
  await assert.rejects(call("honcho_nothing"), /no such tool/);
  assert.equal(configText(), settings);
  const wrong = await call("honcho_create_conclusion", {});
  assert.deepEqual([wrong.isError, wrong.error], [true, "content is required"]);

  configure({ disabledTools: ["honcho_chat"] });
  const narrowed = (await connect(t, home)).client;
  assert.doesNotMatch(narrowed.getInstructions() + JSON.stringify(await narrowed.listTools()), /honcho_chat/);
});

test("a write that holds a forgotten fact is refused, since nobody can be asked", async (t) => {
  const { honcho, home } = await setUpCli(t);
  const { client, call } = await connect(t, home);
  const { id } = await call("honcho_create_conclusion", { content: "Ann lives in Tromsø." });
  await call("honcho_forget", { id });
  const longer = "Ann lives in Tromsø and keeps bees.";
  for (const [name, args] of [
    ["honcho_create_conclusion", { content: longer }],
    ["honcho_profile", { card: [longer] }],
  ]) {
    const { isError, content } = await client.callTool({ name, arguments: args });
    assert.deepEqual([isError, /forgotten.*opencode-honcho remember/.test(content[0].text)], [true, true]);
  }
  await client.close();
  assert.doesNotMatch(JSON.stringify(honcho.requests), /bees/);
});

test("memory is shared with an open OpenCode, redacted, and sent once", async (t) => {
  const { honcho, home, chat, drained } = await setUpCli(t);
  const { client, call } = await connect(t, home);
  await chat().turn("The billing service retries with jitter.");
  assert.match(
    JSON.stringify(await call("honcho_search", { query: "billing jitter" })),
    /retries with jitter/,
  );

  const facts = Array.from({ length: 6 }, (_, n) => `Ann keeps shelf ${n} tidy`);
  const save = (content, n) => (n % 2 ? call : chat().tool)("honcho_create_conclusion", { content });
  await Promise.all([...facts, "Ann likes tea", `Ann deploys with ${makeKey("a")}`].map(save));
  assert.match(
    await chat()
      .turn("And now?")
      .then(() => chat().tool("honcho_search", { query: "deploys" }))
      .then(JSON.stringify),
    /Ann deploys/,
  );
  await client.close();
  await drained();
  assert.deepEqual(contents(honcho.workspace().conclusions).sort(), [
    "Ann deploys with [redacted]",
    ...facts,
    "Ann likes tea",
  ]);
});

test("the project is the one that -C, the client or the working folder names", async (t) => {
  const { home, honcho, configure } = await setUpCli(t);
  const [blog, wiki] = [home.project("blog"), home.project("my wiki")];
  const [env, roots] = [{ CLAUDE_PROJECT_DIR: blog }, () => [wiki, blog]];
  const modern = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  for (const [options, expected] of [
    [{}, "shop"],
    [{ env }, "blog"],
    [{ env, roots }, "wiki"],
    [{ env, roots, ...modern }, "wiki"],
    [{ env, roots: () => [] }, "blog"],
    [{ env, roots, argv: ["-C", home.project("till")] }, "till"],
  ]) {
    assert.equal(await (await connect(t, home, options)).project(), expected, JSON.stringify(options));
  }

  configure({ excludePaths: [wiki] });
  let folders = [blog];
  const { client, call, project } = await connect(t, home, { roots: () => folders });
  assert.equal(await project(), "blog");
  folders = [wiki];
  await client.sendRootsListChanged();
  await until(async () => (await project()) === "wiki", "the new root");
  const before = honcho.requests.length;
  for (const [name, args] of [
    ["honcho_create_conclusion", { content: "Secret" }],
    ["honcho_search", { query: "a" }],
  ]) {
    const { isError, error } = await call(name, args);
    assert.deepEqual([isError, /excludePaths/.test(error)], [true, true]);
  }
  assert.equal(honcho.requests.length, before);
});

for (const agent of ["claude", "codex", "pi"]) {
  test(`${agent}'s handshake is answered, with nothing else on stdout`, async (t) => {
    const { run, home } = await setUpCli(t);
    home.configure("{ broken");
    const more =
      'not JSON\n{"jsonrpc":"2.0","id":"odd","method":"no/such"}\n{"jsonrpc":"2.0","id":"last","method":"ping"}\n';
    const { code, stdout } = await run(["mcp"], { input: handshake(agent) + more });
    const answers = new Map(
      stdout
        .trim()
        .split("\n")
        .map(JSON.parse)
        .map((answer) => [answer.id, answer]),
    );
    const requests = handshake(agent)
      .trim()
      .split("\n")
      .map(JSON.parse)
      .filter((request) => "id" in request);
    const to = (method) => requests.find((request) => request.method === method);
    assert.deepEqual([code, answers.size], [0, requests.length + 2]);
    assert.equal(
      answers.get(to("initialize").id).result.protocolVersion,
      to("initialize").params.protocolVersion,
    );
    assert.equal(answers.get(to("tools/list").id).result.tools.length, 7);
    assert.deepEqual([answers.get("odd").error.code, answers.get("last").result], [-32601, {}]);
  });
}

test("it ends when its client is killed, although its input stays open", {
  skip: process.platform === "win32",
}, async (t) => {
  const { home } = await setUpCli(t);
  const script =
    'require("node:child_process").spawn(process.execPath, [process.argv[1], "mcp"], { stdio: [3, 1, 2] })';
  const client = spawn(process.execPath, ["-e", script, BIN], {
    env: home.env,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  t.after(() => client.stdio[3].destroy());
  client.stdio[3].write(handshake("pi"));
  await once(createInterface(client.stdout), "line");
  client.kill("SIGKILL");
  // The server holds the other end until it exits.
  assert.equal(await text(client.stderr), "");
});
