// Facts with a scope, a pin and a successor, and forgetting exactly.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setUpCli } from "../support/cli.js";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const about = (content, more) => ({ content, observer_id: "ann", observed_id: "ann", ...more });
const save = (chat, content, more) => chat.tool("honcho_create_conclusion", { content, ...more });

/** All that a new chat is given for `prompt`, and finds by searching for it, but for its own prompt. */
async function reach(chat, prompt) {
  const one = chat();
  await one.prompt(prompt);
  const found = await one.tool("honcho_search", { query: prompt, scope: "workspace", max_items: 20 });
  const texts = [...found.items, ...found.conclusions].filter(({ content }) => content !== prompt);
  return [await one.seen(), JSON.stringify(await one.tool("honcho_profile")), ...contents(texts)].join("\n");
}

for (const honcho of [{}, false]) {
  const where = honcho ? "with Honcho" : "local only";

  test(`${where}, a project's fact stays there, and any other says where it is from`, async (t) => {
    const { chat, open, drained } = await setUp(t, { honcho });
    const saved = await save(chat(), "Push straight to main.", { scope: "project" });
    await save(chat(), "Prefers short commit subjects.");
    await drained();
    assert.match(await reach(chat, "Can I push to main?"), new RegExp(`${saved.id}\\) Push straight`));
    const blog = open({ project: "blog" });
    const there = await reach(blog.chat, "Can I push to main?");
    assert.doesNotMatch(there, /straight/);
    assert.match(there, /\(\d{4}-\d\d-\d\d, local-c2, learnt in shop\) Prefers short/);
    assert.match((await blog.chat().tool("honcho_forget", { id: saved.id })).error, /no conclusion/);
  });

  test(`${where}, a replaced fact is given no more, and can be restored`, async (t) => {
    const { chat, drained, json, honcho: server } = await setUpCli(t, { honcho });
    const first = chat();
    await first.prompt("The staging database listens on port 5433. Tidy the footer.");
    const old = await save(first, "The staging database listens on port 5433.", { pin: true });
    await first.reply("Noted 5433.");
    await drained();
    const open = chat();
    await open.prompt("hello there");

    const next = await save(chat(), "The staging database listens on port 6100.");
    assert.deepEqual(
      next.similar.map(({ id }) => id),
      [old.id],
    );
    const fixed = await save(chat(), "The staging database listens on port 6100.", { replaces: old.id });
    assert.deepEqual([fixed.ok, fixed.id, fixed.replaced, fixed.pinned], [true, next.id, old.id, true]);
    await drained();
    if (server) {
      assert.deepEqual(contents(server.workspace().conclusions), [fixed.content]);
      server.workspace().conclude(about("the staging database listens on port 5433"));
    }
    for (const given of [await open.seen(), await reach(chat, "Which port has the staging database?")]) {
      assert.doesNotMatch(given, /5433/);
      assert.match(given, /6100/);
    }

    assert.deepEqual(
      (await json(["search", "--replaced"])).conclusions.map(({ id }) => id),
      [old.id],
    );
    assert.equal((await json(["edit", old.id])).replaced, fixed.id);
    assert.deepEqual(contents((await json(["show", old.id])).source), [
      "The staging database listens on port 5433. Tidy the footer.",
      "Noted 5433.",
    ]);
  });

  test(`${where}, forgetting takes the fact's own turn and leaves the rest`, async (t) => {
    const { chat, drained } = await setUp(t, { honcho });
    await chat().turn("Priya Nandakumar reviews the billing code.");
    const one = chat();
    await one.prompt("My manager is Priya Nandakumar. Rename the cart module.");
    const { id } = await save(one, "Ann's manager is Priya Nandakumar.");
    await one.reply("Got it, you report to Priya Nandakumar. The cart module is renamed.");
    await one.end();
    await drained();
    const two = chat();
    await two.prompt("Forget that Priya is my manager");
    await two.tool("honcho_forget", { id });
    await two.reply("I no longer know about Priya.");
    await two.end();
    await drained();

    const given = await reach(chat, "Priya Nandakumar and the cart module");
    assert.doesNotMatch(given, /manager|report to|no longer know/);
    assert.match(given, /reviews the billing code/);
    assert.match(given, /cart module is renamed/);
  });
}

test("a request to forget that is still on its way to Honcho does not come back from there", async (t) => {
  const { honcho, chat, drained, json } = await setUpCli(t);
  const { id } = await save(chat(), "Ann's manager is Priya Nandakumar.");
  await drained();
  honcho.fault({ on: ADD_MESSAGES, delay: 1_000 });
  const one = chat();
  await one.prompt("Forget that Priya is my manager");
  await until(() => honcho.requestsTo(ADD_MESSAGES).length > 0);
  await one.tool("honcho_forget", { id });
  await until(() => contents(honcho.messages()).includes("Forget that Priya is my manager"));
  assert.doesNotMatch(await reach(chat, "Who is Priya"), /manager/);
  await drained();
  assert.doesNotMatch(JSON.stringify((await json(["export"])).messages), /manager/);
});

test("seventy facts crowd out neither a pin nor another project's fact, and a pin that cannot fit is refused", async (t) => {
  const { chat, open } = await setUp(t, { honcho: false });
  const blog = open({ project: "blog" });
  await save(chat(), "Answer in British English.", { pin: true });
  await save(blog.chat(), "Posts are written in Markdown.", { scope: "project" });
  for (let at = 0; at < 70; at++)
    await save(chat(), `Module m${at} ${"keeps its own ledger and ".repeat(4)}so on.`);
  assert.match(await chat().seen(), /British English/);
  assert.match(await blog.chat().seen(), /British English[\s\S]*written in Markdown/);

  const refused = await save(chat(), "Very long rule. ".repeat(250), { pin: true });
  assert.match(refused.error, /does not fit/);
  assert.deepEqual((await chat().tool("honcho_search", { query: "very long rule" })).conclusions, []);
});

test("forgetting a short fact spares its topic, the correction and what waits to be sent", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  await honcho.stop();
  const said = ["npm install fails with EACCES", "Use npm to add lodash", "I use npm. Bump the version."];
  for (const text of said) await chat().prompt(text);
  await sleep(2);
  await chat().tool("honcho_forget", { id: (await save(chat(), "User uses npm")).id });
  await chat().prompt("I use npm only at work now.");
  await honcho.start();
  await drained();
  assert.deepEqual(contents(honcho.messages()), [
    ...said.slice(0, 2),
    "[forgotten] Bump the version.",
    "I use npm only at work now.",
  ]);
});

test("a forgotten fact does not come back from Honcho in other words, or at another address", async (t) => {
  const { honcho, home, chat, drained } = await setUp(t);
  const { id } = await save(chat(), "Ann's manager is Priya Nandakumar.");
  await drained();
  await chat().tool("honcho_forget", { id });
  await drained();
  const workspace = honcho.workspace();
  for (const text of [
    "ann reports to Priya Nandakumar",
    "ANN'S MANAGER IS PRIYA NANDAKUMAR",
    "ann likes tea",
  ])
    workspace.conclude(about(text));
  workspace.summarise(
    SESSION,
    "The cart was rewritten. The user said that their manager is Priya Nandakumar. Tests pass.",
  );
  for (const baseUrl of [honcho.url, honcho.url.replace("127.0.0.1", "localhost")]) {
    home.configure({ ...configFor(honcho), baseUrl });
    const given = await reach(chat, "Who is the manager that ann reports to?");
    assert.doesNotMatch(given, /priya/i);
    assert.match(given, /likes tea[\s\S]*cart was rewritten\. \[forgotten\] Tests pass/);
  }
});

test("saving a forgotten fact again asks first, and then brings back what was only hidden", async (t) => {
  const { chat } = await setUp(t, { honcho: false });
  await chat().turn("I live in Tromsø. Fix the map.");
  await chat().tool("honcho_forget", { id: (await save(chat(), "User lives in Tromsø.")).id });
  assert.doesNotMatch(await reach(chat, "the map"), /Tromsø/);
  const one = chat();
  const content = "The user is based in Tromsø";
  const { approval, output } = await one.call("honcho_create_conclusion", { content });
  assert.deepEqual([/forgotten/.test(approval), output], [true, undefined]);
  assert.doesNotMatch(await reach(chat, "the map"), /Tromsø/);
  assert.equal((await one.tool("honcho_create_conclusion", { content }, { approved: approval })).ok, true);
  assert.match(await reach(chat, "the map"), /I live in Tromsø\. Fix the map/);
});

test("a longer fact or a card that holds a forgotten fact asks first, in any project", async (t) => {
  const { honcho, chat, drained, open } = await setUp(t);
  const home = "Ann lives at 12 Elm Grove in Bristol.";
  await chat().tool("honcho_forget", { id: (await save(chat(), home, { scope: "project" })).id });
  await drained();
  const [before, elsewhere] = [honcho.requests.length, open({ project: "other" })];
  const card = ["Name: Ann", home];
  for (const [name, args] of [
    ["honcho_create_conclusion", { content: `Ann likes tea. ${home}` }],
    ["honcho_create_conclusion", { content: "Ann lives at 12 Elm Grove in Bristol and works from home." }],
    ["honcho_profile", { card }],
    ["honcho_profile", { card: ["Street: 12 Elm Grove", "City: Bristol"] }],
  ]) {
    for (const one of [chat(), elsewhere.chat()]) {
      const { approval, output } = await one.call(name, args, { approved: "something else" });
      assert.deepEqual([/forgotten: .*Elm Grove/.test(approval), output], [true, undefined], name);
    }
  }
  assert.equal((await save(chat(), "Ann gave a talk in Bristol.")).ok, true);
  await drained();
  assert.doesNotMatch(JSON.stringify(honcho.requests.slice(before)), /Elm Grove/);
  assert.doesNotMatch(await reach(chat, "Where does Ann live?"), /Elm Grove/);

  const { approval } = await chat().call("honcho_profile", { card });
  assert.deepEqual((await chat().tool("honcho_profile", { card }, { approved: approval })).card, card);
});

test("a fact that a chat had queued stays here once the chat is private, on import too", async (t) => {
  const { honcho, chat, engine, run } = await setUpCli(t);
  await honcho.stop();
  const one = chat();
  await one.prompt("Remember my clinic");
  await save(one, "Goes to the Elm Street clinic.");
  await engine.request({ type: "switch", on: false, reach: "chat", chat: one.id });
  await save(chat(), "Prefers tabs.");
  await engine.dispose();
  await honcho.start();
  await run(["flush"]);
  await run(["import", "--yes"]);
  assert.deepEqual(contents(honcho.workspace().conclusions), ["Prefers tabs."]);
});

test("other people's messages and summary are given only in a session that the user named", async (t) => {
  const { honcho, home, chat, drained, configure } = await setUp(t);
  await chat().turn("My walrus is grey", "A grey walrus, then.");
  await drained();
  const workspace = honcho.workspace();
  for (const session of [SESSION, "team"]) {
    const metadata = { sessionId: "ses_bob" };
    workspace.addMessage(session, { content: "Bob's walrus is pink", peer_id: "bob", metadata });
    workspace.addMessage(session, { content: "A pink walrus, then.", peer_id: "opencode", metadata });
    workspace.summarise(session, "There was talk of a pink one.");
  }
  configure({ sessions: { [home.project("other")]: "unused" } });
  const own = await reach(chat, "walrus");
  assert.doesNotMatch(own, /pink/);
  assert.match(own, /A grey walrus/);
  configure({ sessions: { [home.project()]: "team" } });
  assert.match(await reach(chat, "walrus"), /talk of a pink one[\s\S]*Bob's walrus/);
});

test("search covers the project, keeps to a period, and shows the turns around a message", async (t) => {
  const { engine, chat, open, home } = await setUp(t, { honcho: false });
  const said = (id, text, day) =>
    engine.prompt({
      chat: { id: "ses_1" },
      id,
      parts: [{ text }],
      event: "e",
      createdAt: Date.parse(`${day}T12:00:00`),
    });
  for (const [at, text] of [
    "one",
    "two",
    "three",
    "walrus in March",
    "five",
    "six",
    "seven",
    "walrus in May",
  ].entries())
    await said(`msg_${at}`, text, at < 7 ? "2026-03-10" : "2026-05-10");
  home.write("shop/packages/api/index.js", "");
  const api = open({ directory: `${home.project()}/packages/api` }).chat();
  const search = async (args) => (await api.tool("honcho_search", args)).items;
  assert.equal((await search({ query: "walrus", max_items: 0, scope: "", since: "", around: "" })).length, 2);
  assert.deepEqual(await search({ query: "walrus", scope: "session" }), []);
  assert.deepEqual(contents(await search({ query: "walrus", since: "2026-04-01" })), ["walrus in May"]);
  const [march, ...others] = await search({ query: "walrus", until: "2026-03-10" });
  assert.deepEqual(others, []);
  assert.deepEqual(contents(await search({ around: march.id })), [
    "two",
    "three",
    "walrus in March",
    "five",
    "six",
  ]);
  assert.match((await chat().tool("honcho_search", { since: "soon" })).error, /2026-01-31/);
});

test("dates are the user's own, and Honcho's conclusions have them", async (t) => {
  const { honcho, run, chat } = await setUpCli(t);
  honcho.workspace().conclude(about("ann uses Jest", { created_at: "2025-06-02T02:30:00Z" }));
  assert.match((await run(["search"], { env: { TZ: "PST8PDT" } })).stdout, /2025-06-01/);
  assert.match((await run(["recall", "Jest"], { env: { TZ: "PST8PDT" } })).stdout, /\(2025-06-01\) ann uses/);
  assert.match(await reach(chat, "Which test runner?"), /\(2025-06-0[12]\) ann uses Jest/);
});

test("the instruction names only the tools that the model has", async (t) => {
  const { engine } = await setUp(t, { honcho: false, settings: { disabledTools: ["honcho_chat"] } });
  const named = async (tools) =>
    (await engine.step({ chat: { id: "ses_1" }, tools })).system.match(/honcho_\w+/g);
  assert.deepEqual(await named(), ["honcho_search", "honcho_create_conclusion"]);
  assert.deepEqual(await named(["honcho_search", "honcho_chat"]), ["honcho_search"]);
});

test("what a chat said before it was made private is not recalled", async (t) => {
  const { chat, engine } = await setUp(t, { honcho: false });
  const one = chat();
  await one.turn("Always write to Globex formally. Draft my resignation letter to Globex.");
  await engine.request({ type: "switch", on: false, reach: "chat", chat: one.id });
  const next = chat();
  await next.prompt("Where is the resignation letter?");
  assert.doesNotMatch(await next.seen(), /Globex/);
});

test("a fact keeps its first source through a repeat and a new scope, and all of it is forgotten", async (t) => {
  const { chat, json } = await setUpCli(t, { honcho: false });
  const [first, second] = [chat(), chat()];
  await first.prompt("Priya Nandakumar took over my team last week.");
  const { id, content } = await save(first, "My manager is Priya Nandakumar.");
  await second.prompt("Pin who leads us");
  await save(second, content, { pin: true });
  await json(["forget", (await json(["edit", id, "--scope", "project"])).id]);
  assert.doesNotMatch(await reach(chat, "Who took over the team?"), /Priya/);
  assert.deepEqual((await json(["search", "--replaced"])).conclusions, []);
});

test("replacing a fact also retires the same rule as it was stated elsewhere", async (t) => {
  const { chat } = await setUp(t, { honcho: false });
  await chat().turn("Always use npm for installing packages.");
  const { id } = await save(chat(), "Always use npm for installing packages.");
  await save(chat(), "Always use pnpm for installing packages.", { replaces: id });
  assert.deepEqual([...new Set((await reach(chat, "Install the packages")).match(/\bp?npm/g))], ["pnpm"]);
});
