// The rules behind the TUI's dialogs, through the requests that they make.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { makeKey } from "../support/cli.js";
import { configFor, setUp } from "../support/engine.js";
import { startHoncho } from "../support/honcho/index.js";
import { createOAuth } from "../support/oauth.js";
import { until } from "../support/wait.js";

const KEY = "a-key-for-the-first-server";

async function ask(engine, type, fields) {
  const reply = await engine.request({ type, ...fields });
  if ("error" in reply) throw new Error(reply.error);
  return reply.ok;
}

const footerOf = async (engine, fields) =>
  (await ask(engine, "footerAndSidebar", { changed: false, ...fields })).footer.text;
const footerShows = (engine, text) => until(async () => (await footerOf(engine)) === text, text);
const linesOf = ({ sections }) =>
  sections.flatMap(({ rows }) => rows.map(({ label = "", text }) => `${label}: ${text}`)).join("\n");

test("setup keeps a saved key for its own address, and never tries it at another", async (t) => {
  const { engine, honcho } = await setUp(t, { honcho: { key: KEY } });
  const other = await startHoncho();
  t.after(() => other.stop());
  assert.equal((await ask(engine, "setupFinish", { url: honcho.url, key: "" })).again, null);
  assert.equal((await ask(engine, "setupFinish", { url: other.url, key: "" })).again, null);
  await ask(engine, "status");
  assert.ok(other.requests.length > 1);
  assert.ok(other.requests.every(({ headers }) => !headers.authorization));
});

test("setup names a variable that would override an answer, and saves nothing", async (t) => {
  const { open, honcho, home } = await setUp(t, { honcho: { key: KEY } });
  const before = readFileSync(home.configPath, "utf8");
  const keyed = open({ env: { HONCHO_API_KEY: KEY } }).engine;
  const { again, message } = await ask(keyed, "setupFinish", { url: honcho.url, key: "another" });
  assert.equal(again, "key");
  assert.match(message, /^HONCHO_API_KEY would override this key/);
  const fixed = open({ env: { HONCHO_URL: honcho.url } }).engine;
  await assert.rejects(ask(fixed, "setupFinish", { url: `${honcho.url}/other`, key: "k" }), /HONCHO_URL/);
  await assert.rejects(ask(fixed, "setupFinish", {}), /HONCHO_URL would override local-only/);
  assert.equal(readFileSync(home.configPath, "utf8"), before);
  assert.deepEqual(honcho.requests, []);
});

test("local only can be chosen again, and then opens no connection", async (t) => {
  const { engine, honcho } = await setUp(t, { honcho: { key: KEY } });
  await ask(engine, "setupFinish", { peerName: "ann" });
  await ask(engine, "remember", { content: "Prefers tea" });
  assert.equal(await footerOf(engine), "honcho local only · 1 conclusion");
  assert.match(linesOf(await ask(engine, "status")), /local only[\s\S]+Kept here: 1 item/);
  assert.deepEqual(honcho.requests, []);
});

test("signing in during setup takes local-only memory to the new name", async (t) => {
  const oauth = createOAuth();
  const honcho = await startHoncho({ oauth: Object.assign(oauth.handle, { accepts: oauth.accepts }) });
  t.after(() => honcho.stop());
  const { engine } = await setUp(t, { honcho: false, timeScale: 1 });
  await ask(engine, "remember", { content: "Prefers tea" });
  const { code } = await ask(engine, "loginStart", { url: honcho.url, way: "device", peerName: "bo" });
  oauth.approve(code);
  assert.equal((await ask(engine, "loginFinish")).level, "success");
  assert.match(linesOf(await ask(engine, "status")), /Peers: bo \(you\)[\s\S]+Kept here: 1 item/);
});

test("no reply holds the key, and no request can make a setting read it", async (t) => {
  const env = { HONCHO_API_KEY: KEY };
  const { engine } = await setUp(t, { honcho: { key: KEY }, settings: { redactPatterns: [KEY] }, env });
  const requests = [
    ...["status", "settings", "fields", "setupStart", "credentialInUse", "greet"].map((type) => ({ type })),
    { type: "set", key: "apiKey", text: KEY },
    { type: "set", key: "workspace", text: ["$", "{HONCHO_API_KEY}"].join("") },
    { type: "set", key: KEY, text: "1" },
    { type: "switch", reach: KEY },
    { type: "status" },
  ];
  for (const request of requests) {
    const reply = JSON.stringify(await engine.request({ ...request, terminal: { HONCHO_API_KEY: "other" } }));
    assert.ok(!reply.includes(KEY.slice(0, 20)), reply);
  }
});

test("settings say which variable shadows a saved value", async (t) => {
  const { engine } = await setUp(t, { settings: { workspace: "saved" }, env: { HONCHO_WORKSPACE: "set" } });
  const lines = linesOf(await ask(engine, "settings"));
  assert.match(
    lines,
    /workspace: set +← HONCHO_WORKSPACE\n: HONCHO_WORKSPACE shadows the saved value, saved/,
  );
  const outcome = await ask(engine, "set", { key: "workspace", text: "new" });
  assert.deepEqual(outcome, { level: "warning", message: "Saved, but HONCHO_WORKSPACE overrides it." });
});

test("a setting that pauses memory can be mended from the dialog", async (t) => {
  const { engine } = await setUp(t, { settings: { saveMessages: "perhaps" } });
  assert.equal(await footerOf(engine), "honcho paused · see /honcho");
  await assert.rejects(ask(engine, "status"), /Memory is paused: .*must be true or false/);
  assert.ok((await ask(engine, "fields")).some(({ key }) => key === "saveMessages"));
  await ask(engine, "set", { key: "saveMessages", text: "true" });
  await footerShows(engine, "honcho ann · 0 conclusions");
});

test("while paused, each field starts from what is saved, and settings are mended one by one", async (t) => {
  const settings = { excludePaths: ["~/shop", "relative"], saveToolUse: "perhaps", redactPatterns: [KEY] };
  const { engine, home } = await setUp(t, { honcho: { key: KEY }, settings });
  const saved = Object.fromEntries((await ask(engine, "fields")).map(({ key, saved }) => [key, saved]));
  assert.deepEqual(
    [saved.excludePaths, saved.apiKey, saved.redactPatterns],
    ['["~/shop","relative"]', null, null],
  );

  const hidden = (await ask(engine, "fields")).filter((field) => field.hidden).map(({ key }) => key);
  assert.deepEqual(hidden, ["redactPatterns"]);

  await assert.rejects(ask(engine, "set", { key: "maxConclusions", text: "3" }), /must be true or false/);
  const { message } = await ask(engine, "set", { key: "saveToolUse", text: "false" });
  assert.match(message, /^Saved, but memory is still paused: .*excludePaths/);
  await ask(engine, "set", { key: "excludePaths", text: "~/shop" });
  assert.equal(await footerOf(engine), "honcho off in this project");
  assert.doesNotMatch(readFileSync(home.configPath, "utf8"), /maxConclusions|perhaps/);
});

test("a template's lines survive a field of one line", async (t) => {
  const { engine, home } = await setUp(t, { settings: { chatTemplate: "Recall:\n{prompt}" } });
  const { saved } = (await ask(engine, "fields")).find(({ key }) => key === "chatTemplate");
  await ask(engine, "set", { key: "chatTemplate", text: `${saved}?` });
  assert.equal(
    JSON.parse(readFileSync(home.configPath, "utf8")).hosts.opencode.chatTemplate,
    "Recall:\n{prompt}?",
  );
});

test("an edit that would take the key to another server is put to the user first", async (t) => {
  const { engine, honcho } = await setUp(t, { honcho: { key: KEY } });
  const caution = (text) => ask(engine, "caution", { key: "baseUrl", text });
  assert.match(await caution(""), /^Your key.* will go to https:\/\/api\.honcho\.dev\.$/);
  assert.equal(await caution(`${honcho.url}/prefix`), null);
  assert.equal(await ask(engine, "caution", { key: "workspace", text: "team" }), null);
});

test("setup takes neither a key nor a blank for a name", async (t) => {
  const { engine, honcho } = await setUp(t, { honcho: { key: KEY } });
  const finish = (peerName) => ask(engine, "setupFinish", { url: honcho.url, key: KEY, peerName });
  for (const key of [KEY, makeKey("other")]) assert.equal((await finish(key)).again, "peerName");
  assert.match((await finish(" ")).message, /^Memory for ann /);
  assert.doesNotMatch((await finish("田中")).message, /shares its peer/);
});

test("turning memory on says what still keeps it off", async (t) => {
  const { engine, honcho, home, open } = await setUp(t);
  const turn = async (reach, on) => (await ask(engine, "switch", { reach, on, chat: "ses_1" })).message;
  for (const reach of ["chat", "project", "everywhere"]) await turn(reach, false);
  assert.equal(await footerOf(engine), "honcho off");
  await ask(engine, "status");
  assert.deepEqual(honcho.requests, []);
  assert.match(await turn("everywhere", true), /^Saved, but memory is off in this project/);
  assert.match(await turn("project", true), /^Saved, but memory is off in this chat/);
  assert.equal(await turn("chat", true), "Memory is on in this chat.");

  const forced = open({ env: { HONCHO_ENABLED: "true" } }).engine;
  assert.match((await ask(forced, "switch", { reach: "everywhere", on: false })).message, /keeps memory on/);
  home.configure(configFor(honcho, { excludePaths: ["~"] }));
  assert.match(await turn("project", true), /excludePaths also holds ~/);
});

test("a cancelled check saves nothing", async (t) => {
  const { engine, honcho, home } = await setUp(t, { config: {}, timeScale: 1 });
  honcho.fault({ hang: true });
  const checking = engine.request({ type: "setupFinish", id: "one", url: honcho.url, peerName: "bo" });
  await until(() => honcho.requests.length);
  await ask(engine, "cancel", { target: "one" });
  assert.deepEqual(await checking, { error: "Cancelled." });
  assert.equal(readFileSync(home.configPath, "utf8"), "{}");
});

test("the footer recovers from trouble that an ended process left behind", async (t) => {
  const { engine, honcho, open } = await setUp(t, { settings: { saveMessages: false } });
  await footerShows(engine, "honcho ann · 0 conclusions");
  honcho.embeddingDown = true;
  const other = open();
  await other.chat().turn("which editor do I use?");
  await footerShows(engine, "honcho offline");
  await other.engine.dispose();
  honcho.embeddingDown = false;
  await footerShows(engine, "honcho ann · 0 conclusions");
});

test("the sidebar shows the last turn alone, and nothing forgotten", async (t) => {
  const { engine, chat: newChat } = await setUp(t, { honcho: false });
  const chat = newChat();
  const sidebar = async () => {
    const glance = await ask(engine, "footerAndSidebar", { changed: false, chat: chat.id });
    return glance.sidebar.map(({ text }) => text).slice(1);
  };
  await chat.turn("a first question about nothing");
  await ask(engine, "remember", { content: "Pins Postgres at 16" });
  await chat.turn("which Postgres do I pin?");
  await until(async () => (await sidebar()).includes("Pins Postgres at 16"));
  await chat.turn("now explain monads");
  await until(async () => (await sidebar()).join() === "Nothing new for the last turn");

  const given = async () => linesOf(await ask(engine, "given", { chat: chat.id }));
  assert.match(await given(), /Pins Postgres/);
  const [{ id }] = (await ask(engine, "find", { query: "postgres" })).items;
  await ask(engine, "forget", { target: id });
  assert.doesNotMatch(await given(), /Pins Postgres/);
});

test("the dialog rewords a fact, moves it to the project, and restores what it replaced", async (t) => {
  const { engine, chat, open } = await setUp(t, { honcho: false });
  const { id } = await chat().tool("honcho_create_conclusion", { content: "Indents with tabs." });
  const reworded = await ask(engine, "edit", { target: id, content: "Indents with spaces." });
  await ask(engine, "edit", { target: reworded.id, scope: "project" });
  const listed = async (query) =>
    (await ask(engine, "find", { query })).items.map(({ text, about }) => `${text} ${about.slice(12)}`);
  assert.deepEqual(await listed("with spa"), ["Indents with spaces. only in this project"]);
  assert.doesNotMatch(await open({ project: "blog" }).chat().seen(), /Indents/);

  assert.deepEqual(
    (await ask(engine, "replaced")).map((entry) => entry.id),
    [reworded.id, id],
  );
  await ask(engine, "edit", { target: id });
  assert.deepEqual(await listed(""), ["Indents with tabs. in every project"]);
});
