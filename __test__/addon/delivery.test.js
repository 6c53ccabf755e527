import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const numbered = (count) => Array.from({ length: count }, (_, at) => `message ${at}`);
const levels = (notices) => notices.map(({ level }) => level);

test("a turn arrives once, under the right peers, with the incumbent's metadata", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  const one = chat("ses_One");
  await one.prompt("yes", "msg_1");
  await one.prompt("yes", "msg_1");
  await one.ran("cargo build");
  await one.ran("cargo build", true);
  await one.ran("ls");
  await one.reply("Built.", "msg_2");
  await one.prompt("yes", "msg_3");
  await drained();

  const messages = honcho.messages();
  assert.deepEqual(
    messages.map((m) => m.peer_id),
    ["ann", "opencode", "opencode", "opencode", "ann"],
  );
  assert.deepEqual(messages[0].metadata, {
    source: "opencode",
    event: "chat.message",
    sessionId: "ses_One",
    messageKey: "msg_1:0",
  });
  assert.equal(messages[1].content, "[Tool] Ran: cargo build");
  assert.match(messages[2].content, /fail/i);
  assert.equal(messages[3].metadata.messageId, "msg_2");
  assert.deepEqual(
    honcho.workspace().underived.map((m) => m.peer_id),
    ["ann", "ann"],
  );
  const sent = honcho.requestsTo(ADD_MESSAGES).flatMap(({ body }) => body.messages);
  assert.deepEqual(
    sent.map((m) => m.configuration?.reasoning.enabled),
    [undefined, false, false, undefined, undefined],
  );
  assert.match(honcho.requests[0].headers["x-honcho-plugin"], /^opencode-honcho-native\/\d/);
});

const FAULTS = {
  "a reply lost after the commit": { drop: "after" },
  "a connection cut before the commit": { drop: "before" },
  "a commit that lands after the connection dropped": { drop: 400 },
  "a proxy's 504 after the commit": { after: { status: 504, html: true } },
  "a proxy's login page": { status: 200, html: true },
  "a hang": { hang: true },
};
for (const [name, fault] of Object.entries(FAULTS)) {
  test(`${name} loses and repeats nothing`, async (t) => {
    const { honcho, chat, drained } = await setUp(t);
    honcho.fault({ on: ADD_MESSAGES, times: 1, ...fault });
    honcho.fault({ on: "POST conclusions", times: 1, ...fault });
    await chat().turn("first", "second");
    await chat().tool("honcho_create_conclusion", { content: "Prefers tabs." });
    await drained();
    await sleep(typeof fault.drop === "number" ? fault.drop : 0);
    assert.deepEqual(contents(honcho.messages()), ["first", "second"]);
    assert.deepEqual(contents(honcho.workspace().conclusions), ["Prefers tabs."]);
  });
}

test("Retry-After is honoured, by other processes too", async (t) => {
  const { honcho, chat, open, drained } = await setUp(t, { settings: { recallMode: "tools" } });
  honcho.fault({ on: ADD_MESSAGES, times: 1, status: 429, headers: { "retry-after": "1" } });
  await chat().prompt("first");
  const [refused] = await until(
    () => honcho.requestsTo(ADD_MESSAGES).length && honcho.requestsTo(ADD_MESSAGES),
  );
  await open().chat().prompt("second");
  await drained();
  assert.ok(honcho.requestsTo(ADD_MESSAGES)[1].at >= refused.at + 1000);
  assert.deepEqual(contents(honcho.messages()), ["first", "second"]);
});

test("a 401 keeps everything until there is a new key", async (t) => {
  const { honcho, chat, notices, configure, drained, status } = await setUp(t, {
    honcho: { key: "the-first-key" },
  });
  honcho.key = "the-second-key";
  await chat().turn("first", "second");
  await until(() => honcho.requestsTo("POST sessions").length > 3);
  assert.deepEqual((await status()).queue, { waiting: 2, held: 0, setAside: 0, local: 0, localElsewhere: 0 });
  assert.match(notices[0].message, /refused the credential/);

  configure();
  await drained();
  assert.deepEqual(contents(honcho.messages()), ["first", "second"]);
  await until(() => notices.length === 2);
  assert.deepEqual(levels(notices), ["warning", "info"]);
});

test("text that Honcho refuses is made harmless, in messages, conclusions and queries", async (t) => {
  const { honcho, chat, drained, notices } = await setUp(t);
  const text = "alpha <|endoftext|> <|fim_prefix|> <|endof\0prompt|> \ud800 omega";
  const one = chat();
  await one.turn(text, text);
  await one.ran(`touch '${text}'`);
  assert.equal((await one.tool("honcho_create_conclusion", { content: text })).ok, true);
  assert.equal((await one.tool("honcho_search", { query: text })).note, undefined);
  assert.equal((await one.tool("honcho_search", { query: "😀".repeat(9000) })).note, undefined);
  assert.equal((await one.tool("honcho_chat", { query: text })).ok, true);
  assert.equal((await drained()).setAside, 0);
  assert.equal(honcho.messages().length, 3);
  for (const stored of [...honcho.messages().slice(0, 2), ...honcho.workspace().conclusions]) {
    assert.match(stored.content, /^alpha .*endoftext.* omega$/);
  }
  assert.deepEqual(notices, []);
});

for (const status of [422, 500]) {
  test(`one message that always gives ${status} is set aside while the rest flow`, async (t) => {
    const { honcho, chat, engine, open } = await setUp(t, { settings: { writeFrequency: "session" } });
    honcho.poison = { text: "message 23", status };
    const one = chat();
    for (const text of numbered(40)) await one.prompt(text);
    await honcho.stop();
    await engine.dispose();
    await honcho.start();

    const next = open();
    await next.engine.start();
    assert.equal((await next.drained()).setAside, 1);
    assert.deepEqual(contents(honcho.messages()), numbered(40).toSpliced(23, 1));
    assert.equal(next.notices.filter(({ message }) => /set aside.*flush --retry/.test(message)).length, 1);
  });
}

for (const [name, fault] of Object.entries({
  "500s for everything": { status: 500 },
  "500s for every write": { on: ADD_MESSAGES, status: 500 },
  "422s for every write": { on: ADD_MESSAGES, status: 422 },
})) {
  test(`a long run of ${name} sets nothing aside`, async (t) => {
    const { honcho, chat, drained, notices } = await setUp(t, {
      timeScale: 0.002,
      settings: { recallMode: "tools" },
    });
    const mend = honcho.fault(fault);
    const one = chat();
    for (const text of numbered(5)) await one.prompt(text);
    await until(() => honcho.requests.length > 60);
    assert.deepEqual(levels(notices), ["warning"]);
    mend();
    assert.equal((await drained()).setAside, 0);
    assert.deepEqual(contents(honcho.workspace().sessions.get(SESSION).messages), numbered(5));
  });
}

test("an outage that ends just after it refused a message sets nothing aside", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  honcho.fault({ on: ADD_MESSAGES, status: 422, times: 1 });
  await chat().prompt("innocent");
  assert.equal((await drained()).setAside, 0);
  assert.deepEqual(contents(honcho.messages()), ["innocent"]);
});

test("conclusions wait out the embedding provider while messages flow", async (t) => {
  const { honcho, chat, drained, status } = await setUp(t);
  honcho.embeddingDown = true;
  await chat().tool("honcho_create_conclusion", { content: "Prefers tabs." });
  await chat().turn("first", "second");
  await until(() => honcho.messages().length === 2 && honcho.requestsTo("POST conclusions").length > 4);
  assert.equal((await status()).queue.setAside, 0);
  honcho.embeddingDown = false;
  await drained();
  assert.deepEqual(contents(honcho.workspace().conclusions), ["Prefers tabs."]);
});

test("a session that was deleted on the server is set up again", async (t) => {
  const { honcho, chat, drained, open } = await setUp(t);
  const one = chat();
  await one.turn("first");
  await drained();
  const workspace = honcho.workspace();
  workspace.session(SESSION).record.is_active = false;
  await one.turn("second");
  await open({ project: "blog" }).chat().prompt("elsewhere");
  await until(() => honcho.messages().length === 1, "another session to go on meanwhile");

  workspace.purge(SESSION);
  await drained();
  assert.deepEqual(contents(workspace.session(SESSION).messages), ["second", "Done."]);
  assert.deepEqual(Object.fromEntries(workspace.session(SESSION).members), {
    ann: { observe_me: true, observe_others: false },
    opencode: { observe_me: false, observe_others: false },
  });

  await one.prompt("third");
  await drained();
  workspace.purge(SESSION);
  await one.reply("A reply that recreates the session by itself.");
  await drained();
  assert.equal(workspace.isObserved(SESSION, "opencode"), false);
  await one.prompt("fourth");
  await drained();
  assert.deepEqual(workspace.session(SESSION).members.get("opencode"), {
    observe_me: false,
    observe_others: false,
  });
});

test("agentObserveMe fixes an existing session, and other tools' data is left alone", async (t) => {
  const { honcho, chat, drained, configure } = await setUp(t);
  const workspace = honcho.workspace();
  for (const peer_id of ["opencode", "ann", "claude"])
    workspace.addMessage(SESSION, { content: "old", peer_id });
  const records = [workspace.session(SESSION).record, workspace.peer("ann"), workspace.peer("opencode")];
  for (const record of records)
    Object.assign(record, { metadata: { theirs: 1 }, configuration: { theirs: 2 } });

  const one = chat();
  for (const agentObserveMe of [false, true, false]) {
    configure({ agentObserveMe });
    await one.turn("hello again");
    await drained();
    assert.equal(workspace.isObserved(SESSION, "opencode"), agentObserveMe);
  }
  for (const record of records)
    assert.deepEqual([record.metadata, record.configuration.theirs], [{ theirs: 1 }, 2]);
  assert.ok(workspace.session(SESSION).members.has("claude"));
});

for (const [writeFrequency, sentAfterPrompt, sentAfterTurn] of [
  ["async", [1, 3, 5], [2, 4, 6]],
  ["turn", [0, 2, 4], [2, 4, 6]],
  [2, [0, 0, 4], [0, 4, 4]],
  ["session", [0, 0, 0], [0, 0, 0]],
]) {
  test(`writeFrequency ${writeFrequency} stores at once and sends when it says`, async (t) => {
    const { honcho, chat, engine, status } = await setUp(t, { settings: { writeFrequency } });
    const expect = async (sent, stored) => {
      await until(async () => (await status()).queue.waiting === stored - sent);
      await sleep(60);
      assert.equal(honcho.messages().length, sent);
    };
    const one = chat();
    for (const turn of [0, 1, 2]) {
      await one.prompt(`prompt ${turn}`);
      await expect(sentAfterPrompt[turn], turn * 2 + 1);
      await one.reply("Done.");
      await one.end();
      await one.end();
      await expect(sentAfterTurn[turn], turn * 2 + 2);
    }
    await engine.dispose();
    assert.equal(honcho.messages().length, 6);
  });
}

test("a reply that is cut short by the exit is kept", async (t) => {
  const { honcho, chat, engine } = await setUp(t);
  const one = chat();
  await one.prompt("first");
  const disposed = engine.dispose();
  engine.replyText(one.id, "msg_cut", "part", "Half an ans");
  await disposed;
  assert.deepEqual(contents(honcho.messages()), ["first", "Half an ans"]);
});

test("a queued message is held, not re-routed, when the endpoint changes", async (t) => {
  const { honcho, home, chat, drained, configure } = await setUp(t);
  const other = await startHoncho();
  t.after(() => other.stop());
  await honcho.stop();
  await chat().prompt("for the first server");
  home.configure(configFor(other));
  await chat().prompt("for the second server");
  assert.equal((await drained()).held, 1);
  assert.deepEqual(contents(other.messages()), ["for the second server"]);

  await honcho.start();
  configure();
  await chat().prompt("back again");
  await drained();
  assert.deepEqual(contents(honcho.messages()), ["for the first server", "back again"]);
});

test("a path prefix is kept, and an idle engine asks nothing", async (t) => {
  const { honcho, chat, drained } = await setUp(t, { honcho: { prefix: "/team/honcho" }, timeScale: 0.01 });
  await chat().turn("first");
  await drained();
  assert.equal(honcho.messages().length, 2);
  const asked = honcho.requests.length;
  await sleep(700);
  assert.equal(honcho.requests.length, asked);
});

test("a message that a proxy always refuses is set aside too", async (t) => {
  const { honcho, chat, drained } = await setUp(t, { timeScale: 0.02 });
  honcho.fault({
    on: ({ route, text }) => route === ADD_MESSAGES && text.includes("passwd"),
    status: 403,
    html: true,
  });
  const one = chat();
  for (const text of ["before", "what is in ../../etc/passwd", "after"]) await one.prompt(text);
  assert.equal((await drained()).setAside, 1);
  assert.deepEqual(contents(honcho.messages()), ["before", "after"]);
});

test("a session that Honcho refuses is announced at once, and holds up no other", async (t) => {
  const { honcho, chat, notices, open } = await setUp(t, { settings: { observationMode: "directional" } });
  const workspace = honcho.workspace();
  for (let at = 0; at < 10; at++)
    workspace.join(workspace.ensureSession(SESSION), `bot${at}`, { observe_others: true });
  await chat().prompt("stuck");
  await open({ project: "blog" }).chat().prompt("elsewhere");
  await until(() => honcho.messages().length && notices.length);
  assert.deepEqual(contents(honcho.messages()), ["elsewhere"]);
  assert.match(notices[0].message, /not accepting the session .*shop/);
});
