import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { configFor, SESSION, setUp } from "../support/engine.js";
import { until } from "../support/wait.js";

const QUERY = "POST conclusions/query";
const CHAT = "POST peers/:p/chat";
const about = (content, observer_id = "ann") => ({ content, observer_id, observed_id: "ann" });
const count = (text, part) => text.split(part).length - 1;

/** Newer facts, so that the earlier ones are not in the snapshot. */
function bury(workspace, observer) {
  for (let at = 0; at < 30; at++) workspace.conclude(about(`filler${at}`, observer));
}

for (const honcho of [{}, false]) {
  test(`a remark is there in the next chat ${honcho ? "before Honcho derives it" : "with no config"}`, async (t) => {
    const { chat, home } = await setUp(t, { honcho });
    await chat().turn("My favourite language is Rust");
    const next = chat();
    await next.prompt("What do you know about my preferences?");
    assert.equal(count(await next.seen(), "My favourite language is Rust"), 1);
    assert.equal(existsSync(home.configPath), Boolean(honcho));
  });
}

for (const [observationMode, observer, other] of [
  ["unified", "ann", "opencode"],
  ["directional", "opencode", "ann"],
]) {
  test(`${observationMode} mode reads and writes the collection of ${observer}`, async (t) => {
    const { honcho, chat, drained } = await setUp(t, { settings: { observationMode } });
    const workspace = honcho.workspace();
    workspace.conclude(about("deploys happen on Fridays", observer));
    bury(workspace, observer);
    workspace.conclude(about("deploys are hidden", other));
    workspace.setCard(observer, "ann", ["Name: Ann"]);
    workspace.summarise(SESSION, "The cart was rewritten.");

    const one = chat();
    assert.match(await one.prompt("When are deploys?"), /Fridays/);
    assert.match((await one.step()).system, /Name: Ann[\s\S]*filler29[\s\S]*cart was rewritten/);
    const answer = await one.tool("honcho_chat", { query: "When?" });
    assert.deepEqual([answer.observer, answer.observationMode], [observer, observationMode]);
    assert.match(answer.response, /Fridays/);
    assert.doesNotMatch((await one.seen()) + answer.response, /hidden/);

    await one.tool("honcho_create_conclusion", { content: "Prefers tabs." });
    await drained();
    const { observer_id, observed_id, session_id } = workspace.conclusions.at(-1);
    assert.deepEqual([observer_id, observed_id, session_id], [observer, "ann", null]);
  });
}

for (const distances of [
  [0.05, 0.25],
  [0.75, 1],
]) {
  test(`only conclusions that bear on the prompt come from a server whose distances are ${distances.join(" to ")}`, async (t) => {
    const { chat, honcho } = await setUp(t);
    honcho.distances = distances;
    const facts = ["ann deploys only on Tuesdays", "ann owns a greyhound", "Las migraciones van aparte"];
    for (const fact of facts) honcho.workspace().conclude(about(fact));
    bury(honcho.workspace());
    for (const [prompt, expected] of [
      ["When are deploys allowed?", [facts[0]]],
      ["¿Cómo hago la migración?", [facts[2]]],
      ["Explain tail recursion", []],
    ]) {
      const one = chat();
      await one.prompt("Good morning");
      const before = honcho.requestsTo(QUERY).length;
      const recall = (await one.prompt(prompt)) ?? "";
      assert.deepEqual(recall.match(/(?<=^- \(.*\) ).*/gm) ?? [], expected);
      assert.equal(honcho.requestsTo(QUERY).length, before + 1);
    }
  });
}

test("what another plugin cut from a request is given again, and what it left is not", async (t) => {
  const { chat, engine, honcho } = await setUp(t);
  const [cut, kept] = ["ann grows dahlias in pots", "ann waters dahlias at dawn"];
  for (const fact of [cut, kept]) honcho.workspace().conclude(about(fact));
  bury(honcho.workspace());
  const one = chat();
  const recall = await one.prompt("Tell me of the dahlias", "msg_1");
  assert.equal(await one.prompt("More on the dahlias", "msg_2"), null);
  await engine.pruned({ id: one.id }, ["msg_1"], recall.replace(cut, ""));
  const { recalls } = await one.step();
  assert.deepEqual(
    [recalls.msg_1, recalls.msg_2].map((text) => [count(text, cut), count(text, kept)]),
    [
      [0, 1],
      [1, 0],
    ],
  );
});

test("the agent's own context is given only when it is observed", async (t) => {
  const { honcho, chat, configure } = await setUp(t);
  honcho
    .workspace()
    .conclude({ content: "tends to over-explain", observer_id: "opencode", observed_id: "opencode" });
  for (const agentObserveMe of [false, true]) {
    configure({ agentObserveMe });
    const one = chat();
    await one.prompt("hi");
    assert.equal((await one.seen()).includes("over-explain"), agentObserveMe);
  }
});

test("what a chat was given never changes, survives a restart, and is given once until compaction", async (t) => {
  const { honcho, chat, engine, open } = await setUp(t);
  honcho.workspace().conclude(about("deploys happen on Fridays"));
  bury(honcho.workspace());
  const one = chat();
  await one.prompt("When are deploys?", "msg_1");
  const first = await one.step();
  honcho.workspace().setCard("ann", "ann", ["Name: Ann"]);
  assert.equal(await one.prompt("Tell me about deploys again", "msg_2"), null);
  assert.equal(await one.prompt("When are deploys?", "msg_1"), first.recalls.msg_1);
  await engine.dispose();

  const next = open();
  const again = next.chat(one.id);
  assert.equal(await again.prompt("And deploys?"), null);
  assert.deepEqual(await again.step(), first);
  assert.match(await next.engine.compacting({ id: one.id }), /Fridays/);

  await again.end();
  await next.engine.compacted(one.id);
  assert.deepEqual((await again.step()).recalls, {});
  assert.match(await again.prompt("When are deploys, then?"), /Name: Ann[\s\S]*Fridays/);
});

test("while Honcho hangs, only the first prompt waits, and memory still answers", async (t) => {
  const { honcho, chat, open, engine } = await setUp(t, { settings: { recallTimeoutMs: 400 } });
  honcho.workspace().setCard("ann", "ann", ["Name: Ann"]);
  honcho.workspace().conclude(about("invoices are sent monthly"));
  bury(honcho.workspace());
  await chat().turn("How do invoices work?", "The importer uses a streaming parser.");
  await engine.dispose();

  const mend = honcho.fault({ hang: true });
  const next = open();
  const one = next.chat();
  assert.match(await one.prompt("Which parser has the importer?"), /streaming parser/);
  assert.match((await one.step()).system, /Name: Ann/);
  assert.match(await one.prompt("What about invoices?"), /sent monthly/);
  assert.ok(!honcho.requests.some(({ route, text }) => route === QUERY && text.includes("What about")));
  assert.match((await next.status()).trouble, /timed out/);

  mend();
  await until(() => next.notices.length === 2);
  assert.deepEqual(
    next.notices.map(({ level }) => level),
    ["warning", "info"],
  );
  honcho.workspace().conclude(about("refunds need approval"));
  assert.match(await one.prompt("What about refunds?"), /need approval/);
  assert.equal((await next.status()).trouble, null);
});

test("a late answer is dropped, and a late profile rides with the next turn", async (t) => {
  const { honcho, chat, notices } = await setUp(t, { settings: { recallTimeoutMs: 300 } });
  honcho.workspace().conclude(about("apples are stored cold"));
  honcho.workspace().conclude(about("bananas ripen fast"));
  bury(honcho.workspace());
  honcho.workspace().setCard("ann", "ann", ["Name: Ann"]);
  honcho.fault({ on: ({ route, text }) => route === QUERY && text.includes("apples"), times: 1, delay: 600 });
  honcho.fault({ on: "GET peers/:p/context", times: 1, delay: 600 });

  const one = chat();
  assert.equal(await one.prompt("apples"), null);
  const { system } = await one.step();
  await sleep(400);
  await until(() => notices.length === 2);
  const recall = await one.prompt("bananas");
  assert.match(recall, /Name: Ann[\s\S]*bananas ripen/);
  assert.doesNotMatch(recall, /apples/);
  assert.equal((await one.step()).system, system);
});

test("a 1 MB representation stays within budget, and the card and summary survive", async (t) => {
  const { honcho, chat } = await setUp(t, { settings: { contextTokens: 600, maxConclusions: 3 } });
  const lines = Array.from(
    { length: 12_000 },
    (_, at) => `[2026-01-01 00:00:00] fact ${at} ${"padding ".repeat(8)}end`,
  );
  const representation = `## Explicit Observations\n\n${lines.join("\n")}`;
  assert.ok(representation.length > 1_000_000);
  honcho.fault({
    on: "GET peers/:p/context",
    status: 200,
    body: { representation, peer_card: ["Name: Ann"] },
  });
  honcho.workspace().summarise(SESSION, `${"And more. ".repeat(2000)}The cart was rewritten.`);
  for (let at = 0; at < 20; at++) honcho.workspace().conclude(about(`widgets ${at}`));

  const one = chat();
  const recall = await one.prompt("widgets");
  const snapshot = (await one.step()).system.match(/<honcho-memory>[\s\S]*/)[0];
  assert.ok(snapshot.length <= 600 * 4, `${snapshot.length}`);
  assert.match(snapshot, /Name: Ann[\s\S]*fact 11999 [\s\S]*The cart was rewritten/);
  assert.equal(count(snapshot, ") fact"), count(snapshot, "padding end"));
  assert.equal(count(recall, ") widgets"), 3);
});

test("an answer past the size limit is a failure, not an empty memory", async (t) => {
  const { honcho, chat, notices } = await setUp(t, { settings: { recallTimeoutMs: 20_000 }, timeScale: 1 });
  honcho.fault({
    on: "GET peers/:p/context",
    times: 1,
    status: 200,
    body: { representation: "x".repeat(17_000_000) },
  });
  await chat().prompt("hello there");
  await until(() => notices.length);
  assert.match(notices[0].message, /too large/);
});

test("local matches come from this project's other chats, and only when they bear on the prompt", async (t) => {
  const { chat, open } = await setUp(t, { honcho: false });
  const long = `${"Other matters. ".repeat(200)}parse_config returns a Result. ${"More matters. ".repeat(200)}`;
  await chat().turn("ok", long);
  await chat().turn("ok", "这个项目的数据库是达梦");
  await open({ project: "blog" }).chat().turn("ok", "parse_config is the blog's own");

  const recall = await chat().prompt("Can parse_config fail?");
  assert.match(recall, /You: [^\n]*parse_config returns a Result/);
  assert.doesNotMatch(recall, /blog/);
  assert.match(await chat().prompt("我们用什么数据库？"), /达梦/);
  assert.equal(await chat().prompt("Write a haiku about autumn"), null);
});

/** Newer prompts, so that the earlier ones are not in the snapshot. */
async function moveOn(chat) {
  const one = chat();
  for (const thing of ["header", "lockfile", "footer", "imports", "helper", "logo"]) {
    await sleep(2);
    await one.turn(`Tidy the ${thing}`);
  }
}

test("an older remark is found however it is asked for", async (t) => {
  const { chat } = await setUp(t, { honcho: false });
  const preamble =
    "I pulled the latest branch, rebuilt the containers, cleared the browser cache, restarted my laptop, " +
    "reinstalled dependencies and rotated the certificates, but the dashboard keeps timing out.";
  await chat().turn("My favourite language is Rust");
  await chat().turn("Staging listens on port 8443");
  await chat().turn(`生产数据库使用杭州机房。${"今天整理页面样式并调整按钮颜色。".repeat(40)}`);
  await moveOn(chat);
  for (const [prompt, expected] of [
    ["Why is my build failing?", /^null$/],
    ["What do you know about my preferences?", /Rust/],
    ["生产数据库在哪个机房", /杭州/],
    [`${preamble} Which staging port?`, /8443/],
    // Each of these is left behind as a better match for the next.
    ["Which port does the staging server use?", /8443/],
    ["what port is the staging server on", /8443/],
    ["Remind me of the staging server port", /8443/],
    ["Tell me the staging server port", /8443/],
  ]) {
    assert.match(String(await chat().turn(prompt, "I checked the staging server port.")), expected, prompt);
  }
});

test("a correction comes last, and a sentence that the snapshot cut is given whole", async (t) => {
  const { chat } = await setUp(t, { honcho: false });
  const notes = `${"Nothing much happened in this part of the meeting. ".repeat(8)}After a very long discussion`;
  for (const text of [
    "Use Postgres",
    "No, use SQLite",
    `${notes} between the two teams it was finally agreed that the codename is Marigold.`,
  ]) {
    await chat().turn(text);
    await sleep(2);
  }
  const one = chat();
  assert.match(await one.prompt("What is the codename?"), /Marigold/);
  assert.match((await one.step()).system, /Use Postgres\n.*No, use SQLite/);
});

test("what came with an undone prompt is given again only if the next one wants it", async (t) => {
  const { honcho, chat, engine, open } = await setUp(t);
  for (const fact of ["deploys happen on Fridays", "refunds need approval"])
    honcho.workspace().conclude(about(fact));
  bury(honcho.workspace());
  const one = chat();
  assert.match(await one.prompt("deploys and refunds", "msg_1"), /Fridays/);
  assert.equal(await one.prompt("only refunds", "msg_2"), null);
  const { recalls } = await engine.step({ chat: { id: one.id }, prompts: ["msg_2"] });
  assert.match(recalls.msg_2, /need approval/);
  assert.doesNotMatch(recalls.msg_2, /Fridays/);
  await engine.dispose();

  const next = open();
  assert.deepEqual((await next.engine.step({ chat: { id: one.id }, prompts: ["msg_2"] })).recalls, recalls);
  assert.match(await next.chat(one.id).prompt("deploys after all", "msg_3"), /Fridays/);
});

test("the summary is given once, and Honcho's answer before any local match", async (t) => {
  const { honcho, chat, engine } = await setUp(t, { settings: { perTurn: "chat" } });
  honcho.workspace().ensurePeer("ann");
  honcho.workspace().summarise(SESSION, `The cart was rewritten. ${"Then came more. ".repeat(60)}`);
  for (const who of ["Bob", "Eve", "Kim"])
    await chat().turn(`${who} ${"owns the deploy pipeline and ".repeat(6)}so on`);
  await moveOn(chat);
  const one = chat();
  await one.turn("ok");
  await engine.compacted(one.id);
  await one.step();
  await one.turn("ok");
  assert.equal(count(await one.seen(), "The cart was rewritten"), 1);
  honcho.fault({ on: CHAT, status: 200, body: { content: "On Tuesdays, after a dry run. ".repeat(60) } });
  assert.match(await one.prompt("How does the deploy pipeline go?"), /On Tuesdays/);
});

test("local memory keeps Honcho's walls", async (t) => {
  const { honcho, home, chat } = await setUp(t);
  await honcho.stop();
  await chat().turn("The walrus is called Wally");
  await chat().tool("honcho_create_conclusion", { content: "Keeps a pet narwhal." });
  const seenWith = async (config) => {
    home.configure(config);
    const one = chat();
    await one.prompt("walrus narwhal");
    const found = await one.tool("honcho_search", { query: "walrus narwhal", scope: "workspace" });
    return (
      [/Wally/, /pet narwhal/].map((fact) => fact.test(JSON.stringify(found)) + 0).join() +
      /Wally|pet/.test(await one.seen())
    );
  };
  const base = configFor(honcho);
  assert.equal(await seenWith(configFor(honcho, { workspace: "other" })), "0,0false");
  assert.equal(await seenWith({ ...base, peerName: "bob" }), "0,0false");
  assert.equal(await seenWith({ ...base, baseUrl: `${honcho.url}/other` }), "0,0false");
  assert.equal(await seenWith(configFor(honcho, { observationMode: "directional" })), "1,0true");
  assert.equal(await seenWith(base), "1,1true");
});

test("memory from local-only days is adopted, and not uploaded unasked", async (t) => {
  const { honcho, home, chat, drained, configure } = await setUp(t);
  rmSync(home.configPath);
  await chat().turn("The walrus is called Wally");
  await chat().tool("honcho_create_conclusion", { content: "Keeps a pet narwhal." });
  assert.deepEqual(honcho.requests, []);

  configure();
  const one = chat();
  await one.prompt("hello there");
  assert.match(await one.seen(), /narwhal[\s\S]*Wally/);
  assert.equal((await drained()).local, 3);
  assert.doesNotMatch(JSON.stringify(honcho.requests), /Wally|narwhal/);
});

test("perTurn chat asks Honcho's model, harder for longer prompts", async (t) => {
  const settings = {
    perTurn: "chat",
    chatTemplate: "About: {prompt}?",
    reasoningLevel: "low",
    reasoningLevelCap: "medium",
  };
  const { honcho, chat, configure } = await setUp(t, { settings });
  honcho.workspace().conclude(about("deploys happen on Fridays"));
  const one = chat();
  assert.match(await one.prompt("deploys {prompt} $&"), /It seems that deploys/);
  await one.prompt("ok thanks");
  await one.prompt("long ".repeat(30));
  await one.prompt("long ".repeat(5000));
  configure({ reasoningLevelCap: "max" });
  await one.prompt("long ".repeat(100));
  const asked = honcho
    .requestsTo(CHAT)
    .map(({ body }) => body)
    .filter((body) => body.session_id);
  assert.deepEqual(
    asked.map((body) => body.reasoning_level),
    ["low", "medium", "medium", "high"],
  );
  assert.equal(asked[0].query, "About: deploys {prompt} $&?");
  assert.match(asked[2].query, /…\?$/);
  assert.deepEqual(honcho.requestsTo(QUERY), []);
});

test("perTurn off and each recallMode give what they say", async (t) => {
  const { honcho, chat, engine, configure } = await setUp(t);
  honcho.workspace().conclude(about("deploys happen on Fridays"));
  bury(honcho.workspace());
  for (const [settings, snapshot, recall, search] of [
    [{ recallMode: "hybrid" }, true, true, true],
    [{ recallMode: "context" }, true, true, false],
    [{ recallMode: "tools" }, false, false, true],
    [{ perTurn: "off" }, true, false, true],
    [{ disabledTools: ["honcho_search"] }, true, true, false],
  ]) {
    configure(settings);
    const one = chat();
    await one.prompt("deploys");
    const seen = await one.seen();
    const offered = engine.tools().some(({ name }) => name === "honcho_search");
    assert.match(seen, /long-term memory/);
    assert.deepEqual([/filler29/.test(seen), /Fridays/.test(seen), offered], [snapshot, recall, search]);
    assert.equal((await one.tool("honcho_search", { query: "x" })).ok, search);
  }
});

test("a subagent shares its parent's snapshot, and only its tool activity is stored", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  honcho.workspace().setCard("ann", "ann", ["Name: Ann"]);
  const parent = chat();
  await parent.prompt("Delegate this");
  const child = chat("ses_child", parent.id);
  await child.prompt("You are a subagent");
  await child.ran("cargo build");
  await child.reply("A report for the agent");
  assert.equal((await child.step()).system, (await parent.step()).system);
  await drained();
  assert.deepEqual(
    honcho.messages().map((m) => m.content),
    ["Delegate this", "[Tool] Ran: cargo build"],
  );
});
