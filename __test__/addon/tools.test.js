import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { contents, SESSION, setUp } from "../support/engine.js";
import { startBackend } from "../support/honcho/backend.js";
import { startHoncho } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const CHAT = "POST peers/:p/chat";
const about = (content) => ({ content, observer_id: "ann", observed_id: "ann" });

test("a conclusion is saved once, found with its id, and forgotten in Honcho", async (t) => {
  const backend = await startBackend(t);
  const { chat, drained } = await setUp(t, { honcho: false, config: backend.config(), timeScale: 1 });
  const one = chat();
  await one.turn("The staging database is called quokka");
  const content = `Prefers tabs. ${"It matters a great deal. ".repeat(200)}`.trim();
  const saved = await one.tool("honcho_create_conclusion", { content });
  assert.deepEqual(
    [saved.ok, saved.workspace, saved.observer, saved.content],
    [true, backend.workspace, "ann", content],
  );
  const repeat = await one.tool("honcho_create_conclusion", { content: ` ${content.toUpperCase()} ` });
  assert.deepEqual([repeat.ok, repeat.error], [false, undefined]);
  await drained();
  const [stored, ...others] = await backend.conclusions();
  assert.deepEqual([stored.content, others], [content, []]);

  const found = await one.tool("honcho_search", { query: "quokka", max_items: 1 });
  assert.deepEqual([found.source, found.items.length, found.items[0].peerId], ["honcho", 1, "ann"]);
  assert.ok(Date.parse(found.items[0].createdAt) > 0);
  const listed = await one.tool("honcho_search", { query: "" });
  assert.deepEqual([listed.items, listed.conclusions.map(({ id }) => id)], [[], [stored.id]]);

  assert.equal((await one.tool("honcho_forget", { id: stored.id })).ok, true);
  await drained();
  assert.deepEqual(await backend.conclusions(), []);
});

test("a fact that Honcho has already is not stored again, and a very long one is refused", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  honcho.workspace().conclude(about("Prefers tabs."));
  await chat().tool("honcho_create_conclusion", { content: "Prefers tabs." });
  assert.match(
    (await chat().tool("honcho_create_conclusion", { content: "word ".repeat(9000) })).error,
    /8,000 tokens/,
  );
  assert.match(
    (await chat().tool("honcho_create_conclusion", { content: "<private>x</private>" })).error,
    /nothing to save/,
  );
  await drained();
  assert.equal(honcho.workspace().conclusions.length, 1);
});

test("search covers the session or the workspace, and offline says that the store answered", async (t) => {
  const { honcho, chat, open, drained } = await setUp(t);
  await chat().prompt("the walrus of the shop");
  await open({ project: "blog" }).chat().prompt("the walrus of the blog");
  await drained();
  for (const source of ["honcho", "local"]) {
    const here = await chat().tool("honcho_search", { query: "walrus" });
    const everywhere = await chat().tool("honcho_search", { query: "walrus", scope: "workspace" });
    assert.deepEqual(
      [here.source, here.sessionKey, contents(here.items)],
      [source, SESSION, ["the walrus of the shop"]],
    );
    assert.equal(everywhere.items.length, 2);
    assert.equal(/offline/.test(here.note), source === "local");
    await honcho.stop();
  }
  await chat().tool("honcho_create_conclusion", { content: "Keeps a pet walrus." });
  assert.deepEqual(contents((await chat().tool("honcho_search", { query: "walrus" })).conclusions), [
    "Keeps a pet walrus.",
  ]);
  const next = chat();
  await next.prompt("hello");
  assert.match(await next.seen(), /pet walrus/);
});

test("chat asks its questions side by side, each in its own way", async (t) => {
  const { honcho, chat } = await setUp(t, { timeScale: 1 });
  honcho.workspace().conclude(about("likes tea"));
  honcho.workspace().conclude({ content: "is wordy", observer_id: "opencode", observed_id: "opencode" });
  honcho.workspace().ensureSession(SESSION);
  honcho.fault({ on: ({ body }) => body.query === "fails", status: 500 });
  const questions = [
    { query: "a", reasoning_level: "max" },
    { query: "b", about: "agent" },
    { query: "fails" },
  ];
  const { ok, answers } = await chat().tool("honcho_chat", { questions });
  assert.deepEqual(
    [ok, ...answers.map(({ response }) => response)],
    [true, "It seems that likes tea", "It seems that is wordy", null],
  );
  assert.match(answers[2].error, /internal error/);
  const levels = Object.fromEntries(
    honcho.requestsTo(CHAT).map(({ body }) => [body.query, body.reasoning_level]),
  );
  assert.deepEqual(levels, { a: "max", b: "low", fails: "low" });
});

test("chat can be cancelled, and a timeout is reported as one", async (t) => {
  const { honcho, chat, engine, open } = await setUp(t, { timeScale: 1 });
  honcho.fault({ on: CHAT, hang: true });
  const pending = chat().tool("honcho_chat", { questions: [{ query: "a" }, { query: "b" }] }, { id: "mine" });
  await until(() => honcho.requestsTo(CHAT).length === 2, "both questions to be asked at once");
  engine.cancelTool("mine");
  assert.deepEqual(await pending, { ok: false, error: "the call was cancelled", response: null });

  const late = await open({ timeScale: 0.002 }).chat().tool("honcho_chat", { query: "a" });
  assert.deepEqual([late.ok, late.timedOut, late.response], [false, true, null]);
  assert.match(late.error, /timed out/);
});

test("search shows the passage of a long message that matches", async (t) => {
  const { chat, drained } = await setUp(t);
  await chat().prompt(`${"Nothing much happened here. ".repeat(110)}The zeppelin codename is Marigold.`);
  await drained();
  const { source, items } = await chat().tool("honcho_search", { query: "zeppelin codename" });
  assert.deepEqual([source, contents(items)], ["honcho", ["The zeppelin codename is Marigold."]]);
});

test("profile needs no model, corrects the card, and answers offline", async (t) => {
  const { honcho, chat } = await setUp(t);
  honcho.workspace().conclude(about("likes tea"));
  honcho.workspace().setCard("ann", "ann", ["Name: Anne"]);
  honcho.workspace().summarise(SESSION, "The cart was rewritten.");
  assert.deepEqual((await chat().tool("honcho_profile")).card, ["Name: Anne"]);
  const corrected = await chat().tool("honcho_profile", { card: ["Name: Ann"] });
  assert.deepEqual(
    [corrected.card, corrected.representation, corrected.summary],
    [["Name: Ann"], ["likes tea"], "The cart was rewritten."],
  );
  assert.deepEqual(honcho.requestsTo(CHAT), []);

  await honcho.stop();
  const { note, ...offline } = await chat().tool("honcho_profile");
  assert.deepEqual(offline, corrected);
  assert.match(note, /offline/);
  assert.equal((await chat().tool("honcho_profile", { card: ["x"] })).ok, false);
});

test("status has the incumbent's fields and makes no request", async (t) => {
  const { honcho, chat } = await setUp(t, { settings: { observationMode: undefined } });
  const status = await chat("ses_A").tool("honcho_status");
  const fields =
    `ok configPath projectConfigPath globalConfigPath rootDir workspace workspaceName sessionId sessionKey
    sessionName recallMode observationMode observationModeStamped agentObserveMe sessionStrategy peerName removeUserPrefix
    configured localMode baseUrl telemetry peers recentConclusions stableContext cachedPromptContext lastInjectedContext
    observationModeNotice nextSteps`.split(/\s+/);
  assert.deepEqual(
    fields.filter((field) => !(field in status)),
    [],
  );
  assert.deepEqual(
    [status.sessionId, status.sessionKey, status.observationMode],
    ["ses_A", SESSION, "directional"],
  );
  assert.deepEqual(await chat().tool("honcho_get_config", { field: "peers.userPeer.id" }), {
    ok: true,
    field: "peers.userPeer.id",
    value: "ann",
  });
  assert.equal((await chat().tool("honcho_get_config", { field: "perTurn" })).value, "context");
  assert.equal((await chat().tool("honcho_get_config", { field: "nothing" })).ok, false);
  assert.deepEqual(await chat().tool("honcho_search", { query: 7 }), {
    ok: false,
    error: "query must be of type string",
    items: [],
  });
  assert.deepEqual(honcho.requests, []);
});

test("moving memory or loosening privacy waits for approval, and nothing else does", async (t) => {
  const settings = { saveToolUse: false, excludePaths: ["~/secret"], redactPatterns: ["acme-\\d+"] };
  const { honcho, home, chat } = await setUp(t, { settings });
  const other = await startHoncho();
  t.after(() => other.stop());
  const before = readFileSync(home.configPath, "utf8");
  const moves = {
    baseUrl: other.url,
    apiKey: "another-key-altogether",
    workspace: "w",
    peerName: "bob",
    aiPeer: "bot",
    removeUserPrefix: "false",
    shellApiKey: "true",
    saveToolUse: "true",
    excludePaths: "[]",
    redactPatterns: "[]",
  };
  for (const [field, value] of Object.entries(moves)) {
    const { approval } = await chat().call(
      "honcho_set_config",
      { field, value, confirm: true },
      { approved: "something else" },
    );
    assert.ok(approval, field);
    assert.doesNotMatch(approval, /altogether/);
  }
  const { approval } = await chat().call("honcho_setup", { baseUrl: other.url, persistGlobal: false });
  assert.ok(approval.includes(other.url));
  assert.deepEqual(
    [readFileSync(home.configPath, "utf8"), other.requests, honcho.requests],
    [before, [], []],
  );

  const set = await chat().tool(
    "honcho_set_config",
    { field: "recallMode", value: "Tools" },
    { approved: "recallMode to tools" },
  );
  assert.deepEqual(
    [set.ok, set.field, set.value, set.status.recallMode],
    [true, "recallMode", "tools", "tools"],
  );
  const moved = await chat().tool("honcho_setup", { baseUrl: other.url }, { approved: approval });
  assert.deepEqual([moved.ok, moved.persistedFields, moved.status.baseUrl], [true, ["baseUrl"], other.url]);
});

test("setup saves nothing until the key works, then stamps a new file and installs the skill", async (t) => {
  const { home, chat } = await setUp(t, { honcho: false });
  const honcho = await startHoncho({ key: "the-right-key-1234" });
  t.after(() => honcho.stop());
  await chat().turn("The walrus is called Wally");
  const setup = async (apiKey) => {
    const args = { apiKey, baseUrl: honcho.url, peerName: "Ann" };
    return chat().tool("honcho_setup", args, {
      approved: (await chat().call("honcho_setup", args)).approval,
    });
  };
  assert.match((await setup("the-wrong-key-1234")).error, /refused the credential/);
  assert.equal(existsSync(home.configPath), false);

  const result = await setup(honcho.key);
  assert.deepEqual([result.status.observationMode, result.status.peers.userPeer.id], ["unified", "Ann"]);
  assert.ok(!JSON.stringify(result).includes(honcho.key));
  assert.ok(existsSync(join(home.path, ".config/opencode/skills/honcho-memory/SKILL.md")));
  assert.match(JSON.stringify(await chat().tool("honcho_search", { query: "walrus" })), /Wally/);
});

test("with Honcho set by environment alone, the first turn creates a stamped file", async (t) => {
  const { home, open } = await setUp(t, { honcho: false });
  const honcho = await startHoncho({ key: "the-right-key-1234" });
  t.after(() => honcho.stop());
  const { chat, drained } = open({ env: { HONCHO_URL: honcho.url, HONCHO_API_KEY: honcho.key } });
  await chat().turn("hello there");
  await drained();
  const saved = await until(() => readFileSync(home.configPath, "utf8"));
  assert.equal(JSON.parse(saved).hosts.opencode.observationMode, "unified");
  assert.ok(!saved.includes(honcho.key) && !saved.includes(honcho.url));
  assert.equal(honcho.messages()[0].peer_id, "user");
});

test("a key whose variable is unset is not left to look like a choice of local only", async (t) => {
  const { chat, notices } = await setUp(t, { honcho: false, config: { apiKey: "${MY_KEY}" } });
  await chat().turn("first");
  await chat().turn("second");
  assert.deepEqual(
    notices.map(({ message }) => /apiKey uses the variable MY_KEY/.test(message)),
    [true],
  );
});
