import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const random = () => randomBytes(18).toString("hex");
const about = (content, observer_id = "ann") => ({ content, observer_id, observed_id: "ann" });

test("no secret reaches Honcho, the store, the log or a tool result, by any path", async (t) => {
  const [key, token, hidden] = [`k${random()}`, random(), random()];
  const { honcho, home, chat, engine, drained, configure, notices } = await setUp(t, {
    honcho: { key },
    settings: { redactPatterns: ["acme-\\d+"] },
  });
  const text = `keep ghp_${token} and ${key} and acme-90210 <PRIVATE>${hidden}</private> end`;
  honcho.workspace().conclude(about(`another tool stored ghp_${token}`));
  const one = chat();
  await one.turn(text, text);
  await one.prompt(`${"word ".repeat(4996)}ghp_${token} on the boundary between two pieces`);
  await one.ran(`curl -H 'Authorization: Bearer ${hidden}' http://127.0.0.1/`);
  await engine.toolRan({
    chat: { id: one.id },
    callId: "c",
    tool: "task",
    args: { description: text },
    failed: false,
  });
  const results = [];
  for (const [name, args] of [
    ["honcho_create_conclusion", { content: text }],
    ["honcho_search", { query: text }],
    ["honcho_chat", { query: text }],
    ["honcho_profile", { card: [text, "<private>", hidden, "</private>"] }],
    ["honcho_get_config", { field: key }],
    ["honcho_get_config", { field: "apiKey" }],
    ["honcho_status", {}],
  ]) {
    results.push(await one.tool(name, args));
  }
  configure({ perTurn: "chat" });
  await one.prompt(text);
  await drained();
  honcho.fault({ on: ADD_MESSAGES, times: 3, status: 502, body: { detail: `echo ${hidden}` } });
  await one.prompt("one more");
  await drained();
  const seen = await one.seen();
  await engine.dispose();

  assert.match(honcho.messages()[0].content, /^keep .* end$/);
  const sent = honcho.requests.map(({ url, text }) => url + text).join();
  const everything = [sent, home.storedBytes(), JSON.stringify([results, notices]), seen].join();
  assert.match(home.storedBytes(), /HTTP 502/);
  for (const secret of [key, token, token.slice(-16), hidden, "acme-90210"])
    assert.ok(!everything.includes(secret), secret);
});

test("the store and the log are for their owner alone", { skip: process.platform === "win32" }, async (t) => {
  const { honcho, home, chat } = await setUp(t);
  await honcho.stop();
  await chat().turn("hello there");
  const files = readdirSync(home.state);
  assert.ok(files.includes("memory.db-wal") && files.includes("memory.log"));
  assert.equal(statSync(home.state).mode & 0o777, 0o700);
  for (const file of files) assert.equal(statSync(join(home.state, file)).mode & 0o777, 0o600, file);
});

test("a redirect is not followed", async (t) => {
  const { honcho, chat, notices } = await setUp(t, { honcho: { key: random() } });
  const other = await startHoncho();
  t.after(() => other.stop());
  honcho.fault({ status: 307, headers: { location: `${other.url}/v3/workspaces` } });
  await chat().turn("hello there");
  await until(() => notices.length);
  assert.match(notices[0].message, /redirects/);
  assert.deepEqual(other.requests, []);
});

test("shells get the key only with shellApiKey", async (t) => {
  const { honcho, engine, open, configure } = await setUp(t, { honcho: { key: random() } });
  const plain = {
    HONCHO_URL: honcho.url,
    HONCHO_WORKSPACE_ID: "opencode",
    HONCHO_PEER_ID: "ann",
    HONCHO_PEER_NAME: "ann",
  };
  assert.deepEqual(await engine.shellEnv(), plain);
  assert.deepEqual(await open({ env: { HONCHO_API_KEY: honcho.key } }).engine.shellEnv(), {
    ...plain,
    HONCHO_API_KEY: "",
  });
  configure({ redactPatterns: ["("] });
  assert.deepEqual(await open({ env: { HONCHO_API_KEY: honcho.key } }).engine.shellEnv(), {
    HONCHO_API_KEY: "",
  });
  configure({ shellApiKey: true });
  assert.deepEqual(await engine.shellEnv(), { ...plain, HONCHO_API_KEY: honcho.key });
});

for (const [name, settings, env] of [
  ["enabled", { enabled: false }],
  ["HONCHO_ENABLED", {}, { HONCHO_ENABLED: "false" }],
  ["excludePaths", { excludePaths: ["~/shop"] }],
]) {
  test(`${name} turns off every path, and holds what was queued`, async (t) => {
    const { honcho, home, chat, engine, open, configure } = await setUp(t);
    await honcho.stop();
    await chat().turn("The walrus was queued earlier");
    await chat().tool("honcho_create_conclusion", { content: "Keeps a pet walrus." });
    await engine.dispose();
    await honcho.start();

    configure(settings);
    const off = open({ env });
    await off.engine.start();
    const one = off.chat();
    assert.equal(await one.turn("walrus canary", "canary reply"), null);
    await one.ran("touch canary");
    assert.equal(await one.seen(), "");
    assert.equal(await off.engine.compacting({ id: one.id }), null);
    assert.deepEqual(await off.engine.shellEnv(), {});
    for (const [tool, args] of Object.entries({
      honcho_search: { query: "canary" },
      honcho_chat: { query: "canary" },
      honcho_profile: {},
      honcho_setup: {},
      honcho_create_conclusion: { content: "canary" },
      honcho_forget: { id: "local-c1" },
    })) {
      assert.match((await one.tool(tool, args)).error, /memory is off/, tool);
    }
    assert.doesNotMatch(JSON.stringify(await off.status()), /walrus/);
    await off.engine.dispose();
    assert.deepEqual(honcho.requests, []);
    assert.doesNotMatch(home.storedBytes(), /canary/);

    const blog = open({ env, project: "blog" });
    await blog.chat().turn("from the blog");
    await blog.engine.dispose();
    assert.doesNotMatch(JSON.stringify(honcho.requests), /walrus/);
    assert.equal(honcho.messages().length, name === "excludePaths" ? 2 : 0);
  });
}

test("saveMessages and saveToolUse stop capture, and a turn that began off stays off", async (t) => {
  const { honcho, chat, drained, configure } = await setUp(t, { settings: { saveMessages: false } });
  honcho.workspace().conclude(about("likes tea"));
  const one = chat();
  await one.prompt("unsaved prompt");
  assert.match(await one.seen(), /likes tea/);
  assert.match((await one.tool("honcho_create_conclusion", { content: "x y" })).error, /recall only/);
  configure({ saveMessages: true });
  await one.ran("touch unsaved");
  await one.reply("unsaved reply");

  configure({ saveMessages: true, saveToolUse: false });
  await one.prompt("saved prompt");
  await one.ran("touch unsaved");
  await drained();
  assert.deepEqual(contents(honcho.messages()), ["saved prompt"]);
});

test("a broken config or pattern pauses memory with one message, until it is mended", async (t) => {
  const { honcho, home, chat, notices, configure, drained } = await setUp(t);
  home.configure('{\n  "apiKey": oops\n}');
  await chat().turn("while broken");
  configure({ redactPatterns: ["("] });
  await chat().turn("while invalid");
  configure();
  await chat().prompt("mended");
  await drained();
  assert.deepEqual(contents(honcho.messages()), ["mended"]);
  assert.equal(notices.length, 2);
  assert.match(notices[0].message, /paused.*config\.json.*line 2/);
  assert.match(notices[1].message, /paused.*redactPatterns/);
});

test("a privacy setting that is nearly right takes effect, or pauses memory", async (t) => {
  const { honcho, home, open } = await setUp(t);
  const stray = { excludePaths: ["~/shop"] };
  for (const [config, notice] of [
    [configFor(honcho, { excludePaths: "~/tax, ~/shop" }), undefined],
    [configFor(honcho, { excludePaths: ["~/tax,~/shop"] }), undefined],
    [configFor(honcho, { redactPatterns: ["\bACME-\\d+\b"] }), /paused.*backspace; write \\\\b/],
    [configFor(honcho, { excludePaths: "~/tax, shop" }), /paused.*full path/],
    [configFor(honcho, { excludePaths: ["~/tax ~/shop"] }), /paused.*one folder for each entry/],
    ...[
      { hosts: { OpenCode: stray } },
      { hosts: { OpenCode: { excludePath: ["~/shop"] } } },
      { hosts: stray },
      { Hosts: { opencode: stray } },
      { opencode: stray },
      { "hosts.opencode": stray },
      { "hosts.opencode.excludePaths": ["~/shop"] },
    ].map((place) => [
      { ...configFor(honcho), ...place },
      /paused: .* is not read; write it as .*"excludePaths"/,
    ]),
  ]) {
    home.configure(config);
    const { chat, engine, notices } = open();
    await chat().turn("ACME-1234 is confidential");
    await engine.dispose();
    assert.deepEqual(honcho.requests, []);
    if (notice) assert.match((await until(() => notices[0])).message, notice);
    else assert.deepEqual(notices, []);
  }
});

test("a fact that is forgotten while messages wait does not leave with them", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  await honcho.stop();
  const one = chat();
  await one.turn("Fix the cart. I have bipolar disorder. I take lithium daily.", "The cart is fixed.");
  await sleep(2);
  const content = "Ann takes lithium daily for bipolar disorder";
  await one.tool("honcho_forget", { id: (await one.tool("honcho_create_conclusion", { content })).id });
  const correction = "I no longer take lithium daily for bipolar disorder.";
  await one.prompt(correction);
  await honcho.start();
  await drained();
  assert.deepEqual(contents(honcho.messages()), [
    "Fix the cart. [forgotten] [forgotten]",
    "The cart is fixed.",
    correction,
  ]);
});

test("a conclusion forgotten offline leaves open chats at once, and Honcho later", async (t) => {
  const { honcho, chat, engine, drained } = await setUp(t);
  const workspace = honcho.workspace();
  const fact = "Ann lives in Tromsø";
  for (const observer of ["ann", "ann", "opencode"]) workspace.conclude(about(fact, observer));
  workspace.conclude(about("likes tea"));
  workspace.summarise(SESSION, `We learnt that ${fact}. Then the cart was rewritten.`);
  const open = chat();
  await open.prompt("hello there");
  const found = await open.call("honcho_search", { query: "lives" });
  assert.match(await open.seen(), /Tromsø/);

  await honcho.stop();
  const forgot = await chat().tool("honcho_forget", { id: JSON.parse(found.output).conclusions[0].id });
  assert.equal(forgot.ok, true);
  const requests = async () => {
    const next = chat();
    await next.prompt("Where Ann lives");
    const results = [
      await next.tool("honcho_search", { query: "lives" }),
      await next.tool("honcho_profile"),
      await next.tool("honcho_chat", { query: "x" }),
      await open.tool("honcho_status"),
    ];
    return [
      await open.seen(),
      await next.seen(),
      await engine.compacting({ id: open.id }),
      JSON.stringify([forgot, results]),
      await engine.withhold([found.output]),
    ].join();
  };
  assert.equal((await open.step()).withholding, true);
  assert.doesNotMatch(await requests(), /Tromsø/);
  assert.match(await open.seen(), /likes tea[\s\S]*cart was rewritten/);

  await honcho.start();
  await drained();
  assert.deepEqual(contents(workspace.conclusions), ["likes tea"]);
  workspace.conclude(about(`${fact.toLowerCase()}.`));
  assert.doesNotMatch(await requests(), /tromsø/i);

  const longer = { content: `${fact} only in summer` };
  const { approval } = await chat().call("honcho_create_conclusion", longer);
  assert.match(approval, /forgotten/);
  await chat().tool("honcho_create_conclusion", longer, { approved: approval });
  assert.match(await requests(), /only in summer/);
});

test("a conclusion can be forgotten by an id that was never seen here", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  const { id } = honcho.workspace().conclude(about("the oldest"));
  for (let at = 0; at < 150; at++) honcho.workspace().conclude(about(`filler ${at}`));
  assert.match((await chat().tool("honcho_forget", { id: "../sessions/x" })).error, /no conclusion/);
  assert.equal((await chat().tool("honcho_forget", { id })).ok, true);
  await drained();
  assert.equal(honcho.workspace().conclusions.length, 150);
});

test("a forgotten message is not recalled or found, though Honcho keeps it", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  await chat().turn("The walrus is called Wally");
  await drained();
  const open = chat();
  await open.prompt("hello there");
  const [{ id }] = (await open.tool("honcho_search", { query: "Wally" })).items;
  assert.match((await open.tool("honcho_forget", { id })).message, /cannot delete a single message/);
  const next = chat();
  await next.prompt("What is the walrus called?");
  assert.doesNotMatch(
    [
      await open.seen(),
      await next.seen(),
      JSON.stringify(await next.tool("honcho_search", { query: "Wally" })),
    ].join(),
    /Wally/,
  );
  assert.match(honcho.messages()[0].content, /Wally/);
});

test("deleting a chat removes its text and unsent messages, and keeps its conclusions", async (t) => {
  const { honcho, home, chat, engine, drained } = await setUp(t);
  await honcho.stop();
  const one = chat();
  await one.turn("The walrus is called Wally");
  await one.tool("honcho_create_conclusion", { content: "Prefers tabs." });
  await engine.chatDeleted(one.id);
  await honcho.start();
  await drained();
  await engine.dispose();
  assert.deepEqual([honcho.messages(), contents(honcho.workspace().conclusions)], [[], ["Prefers tabs."]]);
  assert.doesNotMatch(home.storedBytes(), /Wally/i);
});

test("forgetting a fact also hides the prompts that it came from, and never uploads it", async (t) => {
  const { honcho, chat, engine, configure, open } = await setUp(t, {
    settings: { writeFrequency: "session" },
  });
  await honcho.stop();
  await chat().turn("My editor is Helix");
  const first = chat();
  await first.prompt("Remember that I am interviewing at Initech");
  const saved = await first.call("honcho_create_conclusion", {
    content: "Ann is interviewing with Initech.",
  });
  const second = chat();
  await second.prompt("Please forget that I am interviewing at Initech");
  const found = await second.call("honcho_search", { query: "Initech" });
  await second.tool("honcho_forget", { id: JSON.parse(saved.output).id });
  await second.reply("I no longer know of your Initech interviews.");

  const third = chat();
  await third.prompt("How are the Initech interviews going?");
  assert.match(await third.seen(), /Helix/);
  assert.doesNotMatch((await third.seen()) + (await second.seen()), /Initech/);
  assert.doesNotMatch((await engine.withhold([found.output]))[0], /Initech/);

  for (const settings of [{ enabled: false }, { workspace: "other" }, { redactPatterns: ["("] }]) {
    configure(settings);
    const { system, withholding } = await second.step();
    assert.doesNotMatch(`${system} ${await engine.withhold([saved.output])}`, /Initech|Helix/);
    assert.equal(withholding, true);
  }
  configure();
  await engine.dispose();
  await honcho.start();
  const next = open();
  await next.engine.start();
  await next.drained();
  assert.doesNotMatch(JSON.stringify(honcho.requests), /interviewing with/);
});

test("a forgotten message leaves the store's files and earlier search results, whoever holds it", async (t) => {
  const { honcho, home, chat, engine, drained } = await setUp(t);
  await chat().prompt(`${"Some words. ".repeat(300)}The walrus is called Wally`);
  await drained();
  honcho.workspace().addMessage(SESSION, { content: "Another machine's walrus", peer_id: "ann" });
  const found = await chat().call("honcho_search", { query: "walrus" });
  for (const { id } of JSON.parse(found.output).items)
    assert.equal((await chat().tool("honcho_forget", { id })).ok, true);
  assert.deepEqual(contents(JSON.parse((await engine.withhold([found.output]))[0]).items), [
    "[forgotten]",
    "[forgotten]",
  ]);
  assert.deepEqual((await chat().tool("honcho_search", { query: "walrus" })).items, []);
  await engine.dispose();
  assert.doesNotMatch(home.storedBytes(), /wally/i);
});

test("a chat that is made private keeps its unsent messages, even through a corrupt store", async (t) => {
  const { honcho, home, chat, engine, open } = await setUp(t, { settings: { writeFrequency: "session" } });
  const one = chat();
  await one.turn("said in haste");
  assert.ok((await engine.request({ type: "switch", on: false, reach: "chat", chat: one.id })).ok);
  await chat().prompt("another chat");
  await engine.dispose();
  assert.deepEqual(contents(honcho.messages()), ["another chat"]);

  const file = join(home.state, "memory.db");
  const bytes = readFileSync(file);
  const page = bytes.indexOf("another chat") & ~4095;
  writeFileSync(file, bytes.fill(0xab, page, page + 4096));
  const next = open();
  await next.chat().prompt("afterwards");
  await until(() => next.notices.some(({ message }) => /corrupt/.test(message)));
  await next.chat(one.id).turn("still private");
  await next.engine.dispose();
  assert.deepEqual(contents(honcho.messages()), ["another chat", "afterwards"]);
  assert.doesNotMatch(JSON.stringify(honcho.requests), /still private/);
});

test("a new pattern covers what is queued and what is recalled, and the model cannot read it", async (t) => {
  const { honcho, chat, drained, configure } = await setUp(t);
  await honcho.stop();
  await chat().turn("The project is called bluebird");
  await chat().tool("honcho_create_conclusion", { content: "Works on bluebird." });
  configure({ redactPatterns: ["bluebird"] });
  await honcho.start();
  const next = chat();
  await next.prompt("What is the project called?");
  await drained();
  const results = [
    await next.tool("honcho_get_config"),
    await next.tool("honcho_search", { query: "project works" }),
  ];
  assert.match(await next.seen(), /The project is called/);
  assert.doesNotMatch(JSON.stringify([honcho.requests, await next.seen(), results]), /bluebird/);
});

for (const [what, slow, save] of [
  ["message", "POST sessions", (chat) => chat.submit("The project is called bluebird")],
  [
    "conclusion",
    "POST conclusions/list",
    (chat) => chat.tool("honcho_create_conclusion", { content: "Works on bluebird." }),
  ],
]) {
  test(`a new pattern covers a ${what} whose delivery is being set up`, async (t) => {
    const { honcho, chat, drained, configure } = await setUp(t, { settings: { perTurn: "off" } });
    let before;
    const addPattern = ({ route, text }) => {
      if (before || route !== slow || (what === "conclusion" && !text.includes("bluebird"))) return false;
      configure({ redactPatterns: ["bluebird"] });
      before = honcho.requests.length;
    };
    honcho.fault({ on: addPattern });
    await save(chat());
    await until(() => before);
    await drained();
    const kept = contents([...honcho.messages(), ...honcho.workspace().conclusions]);
    assert.match(kept.join(), /^[\w ]+\[redacted\]\.?$/);
    assert.doesNotMatch(JSON.stringify(honcho.requests.slice(before)), /bluebird/);
  });
}

test("a reply belongs to the turn that it began in", async (t) => {
  const { honcho, chat, engine, drained, configure } = await setUp(t, { settings: { enabled: false } });
  const one = chat();
  await one.prompt("while off");
  engine.replyText(one.id, "msg_reply", "part", "an answer while off");
  configure({ enabled: true });
  await one.prompt("while on");
  await one.end();
  await drained();
  assert.deepEqual(contents(honcho.messages()), ["while on"]);
});
