// flush, purge and export.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { configFor, contents, SESSION } from "../support/engine.js";
import { exportOf, messagesOf } from "../support/history.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const ann = { observer_id: "ann", observed_id: "ann" };

/** Leaves prompts in the queue, as an OpenCode that was quit during an outage would. */
async function queue({ honcho, open }, prompts, project = "shop") {
  await honcho.stop();
  const { chat, engine, status } = open({ project });
  const [one, before] = [chat(), (await status()).queue.waiting];
  for (const prompt of prompts) await one.prompt(prompt, `msg_${prompt}`);
  await until(async () => (await status()).queue.waiting === before + prompts.length);
  await engine.dispose();
  await honcho.start();
}

async function anotherHoncho(t) {
  const honcho = await startHoncho();
  t.after(() => honcho.stop());
  return honcho;
}

describe("flush", () => {
  test("sends what waits, in order and once, whatever writeFrequency says", async (t) => {
    const world = await setUpCli(t, { settings: { writeFrequency: "session" } });
    const prompts = Array.from({ length: 130 }, (_, number) => `prompt ${number}`);
    await queue(world, prompts);
    const both = await Promise.all([world.json(["flush"]), world.json(["flush"])]);
    assert.deepEqual(
      both.map(({ code }) => code),
      [0, 0],
    );
    assert.deepEqual(contents(world.honcho.messages()), prompts);
    assert.equal((await world.run(["flush"])).stdout, "Nothing is waiting.\n");
  });

  test("says why something stays", async (t) => {
    const world = await setUpCli(t);
    await queue(world, ["one", "two"]);
    const mend = world.honcho.fault({ status: 401 });
    const refused = await world.json(["flush"]);
    assert.deepEqual([refused.code, refused.sent, refused.queue.waiting], [6, 0, 2]);
    assert.match(refused.queue.reason, /refused the credential/);
    mend();
    world.configure({ excludePaths: ["~/shop"] });
    assert.match((await world.json(["flush"], { project: "api" })).queue.reason, /excludePaths/);
    assert.deepEqual(world.honcho.messages(), []);
  });

  test("--retry sends what was set aside", async (t) => {
    const world = await setUpCli(t);
    const { honcho, json } = world;
    await queue(world, ["one", "poison", "three"]);
    honcho.poison = { text: "poison", status: 422 };
    const first = await json(["flush"]);
    assert.deepEqual([first.code, first.sent, first.queue.setAside], [6, 2, 1]);
    honcho.poison = undefined;
    assert.equal((await json(["flush"])).queue.setAside, 1);
    const retried = await json(["flush", "--retry"]);
    assert.deepEqual([retried.code, retried.retried, retried.sent], [0, 1, 1]);
    assert.deepEqual(contents(honcho.messages()), ["one", "three", "poison"]);
  });
});

describe("flush --here", () => {
  test("moves what is held to today's destination, peers and sessions, but for excluded projects", async (t) => {
    const world = await setUpCli(t);
    const { honcho, home, run, json } = world;
    await queue(world, ["shop one", "shop two"]);
    await queue(world, ["api one"], "api");
    await queue(world, ["client one"], "client");
    await honcho.stop();
    await run(["remember", "Ann uses pnpm", "--timeout", "0"]);
    await run(["remember", "The client is secretive", "--timeout", "0"], { project: "client" });
    await honcho.start();
    const next = await anotherHoncho(t);
    const settings = {
      workspace: "team",
      userPeer: "anna",
      aiPeer: "coder",
      sessionStrategy: "per-repo",
      observationMode: "directional",
    };
    home.configure(configFor(next, { ...settings, excludePaths: ["~/client"] }));

    const plain = await run(["flush"]);
    assert.equal(plain.code, 6);
    assert.ok(plain.stdout.includes(`6 for ${honcho.url}, workspace opencode, user ann`), plain.stdout);
    assert.deepEqual(next.requests, []);

    const moved = await json(["flush", "--here"]);
    assert.deepEqual([moved.code, moved.rerouted, moved.sent, moved.queue.held], [6, 4, 4, 2]);
    const sent = next.messages("team").map((one) => `${one.session_id} ${one.peer_id} ${one.content}`);
    assert.deepEqual(sent.sort(), [
      "per-repo-team-api-coder anna api one",
      "per-repo-team-shop-coder anna shop one",
      "per-repo-team-shop-coder anna shop two",
    ]);
    assert.deepEqual(contents(next.workspace("team").collection("coder", "anna")), ["Ann uses pnpm"]);
    assert.equal((await json(["flush", "--here"])).sent, 0);
    assert.ok(!JSON.stringify(next.requests).includes("client"));
    assert.deepEqual(honcho.messages(), []);
  });

  test("does not repeat a message that the destination has had", async (t) => {
    const world = await setUpCli(t);
    await queue(world, ["one", "two"]);
    const next = await anotherHoncho(t);
    world.home.configure(configFor(next));
    const { chat, drained } = world.open();
    await chat().prompt("one", "msg_one");
    await until(() => next.messages().length === 1);
    await drained();
    assert.equal((await world.run(["flush", "--here"])).code, 0);
    assert.deepEqual(contents(next.messages()), ["one", "two"]);
  });

  test("does not repeat a write that landed unconfirmed at the same server", async (t) => {
    const world = await setUpCli(t);
    const { honcho, run, configure } = world;
    await queue(world, ["one"]);
    const mends = [
      honcho.fault({ on: ADD_MESSAGES, drop: "after" }),
      honcho.fault({
        on: ({ route }) => route.endsWith("messages/list") && honcho.messages().length,
        status: 503,
      }),
    ];
    assert.equal((await run(["flush"])).code, 6);
    assert.deepEqual(contents(honcho.messages()), ["one"]);
    for (const mend of mends) mend();
    configure({ userPeer: "anna", sessionStrategy: "global" });
    assert.equal((await run(["flush", "--here"])).code, 0);
    assert.deepEqual(contents(honcho.messages()), ["one"]);
  });

  test("leaves rows alone while another process is sending them", async (t) => {
    const { honcho, open, json } = await setUpCli(t);
    honcho.fault({ on: ADD_MESSAGES, hang: true });
    await open({ timeScale: 1 }).chat().prompt("one");
    await until(() => honcho.requestsTo(ADD_MESSAGES).length > 0);
    const next = await anotherHoncho(t);
    const { code, rerouted, queue } = await json(["flush", "--here", "--timeout", "1"], {
      env: { HONCHO_URL: next.url },
    });
    assert.deepEqual([code, rerouted, queue.held, next.messages()], [6, 0, 1, []]);
  });

  test("what was forgotten stays forgotten", async (t) => {
    const world = await setUpCli(t);
    const { run, json, home } = world;
    const { id } = await json(["remember", "Ann lives in Leeds"]);
    await queue(world, ["Note that Ann lives in Leeds. Fix the cart."]);
    await world.honcho.stop();
    await run(["forget", id, "--timeout", "0"]);
    home.configure(configFor(await anotherHoncho(t)));
    await run(["flush", "--here"]);
    assert.deepEqual(contents((await json(["export"])).messages), ["[forgotten] Fix the cart."]);
  });

  test("is refused while local only", async (t) => {
    const world = await setUpCli(t);
    await queue(world, ["one"]);
    world.home.configure(configFor());
    assert.equal((await world.run(["flush", "--here"])).code, 3);
    assert.equal((await world.json(["status"])).queue.held, 1);
  });
});

describe("purge", () => {
  test("without a terminal it says what is unsent, and deletes only with --yes", async (t) => {
    const world = await setUpCli(t);
    const { run, json, home, honcho, engine } = world;
    await run(["remember", "Ann keeps axolotls"]);
    await queue(world, ["the quince is unsent"]);
    const asked = await run(["purge"], { input: "y\n" });
    assert.equal(asked.code, 2);
    assert.match(asked.stderr, /deletes 1 message and 1 conclusion.*\n1 of them never reached Honcho/);
    await engine.dispose();
    assert.match(home.storedBytes(), /quince/);

    const { code, deleted } = await json(["purge", "--yes"]);
    assert.deepEqual([code, deleted], [0, { messages: 1, conclusions: 1, unsent: 1 }]);
    assert.doesNotMatch(home.storedBytes(), /quince|axolotls/i);
    await run(["flush"]);
    assert.deepEqual(
      [honcho.messages(), contents(honcho.workspace().conclusions)],
      [[], ["Ann keeps axolotls"]],
    );
  });

  test("on a terminal it asks, and no is the default", NEEDS_TERMINAL, async (t) => {
    const { run, json, terminal } = await setUpCli(t, { honcho: false });
    await run(["remember", "Ann keeps axolotls"]);
    for (const [reply, exit, left] of [
      ["", "exit 1", 1],
      ["y", "exit 0", 0],
    ]) {
      const screen = await terminal(["purge"]);
      await screen.answer("Delete? [y/N]", reply);
      await screen.waitFor(exit);
      assert.equal((await json(["search"])).conclusions.length, left);
    }
  });

  test("a running OpenCode carries on, and sends nothing twice", async (t) => {
    const { run, json, chat, drained, honcho, notices } = await setUpCli(t);
    const open = chat();
    await open.prompt("before the purge", "msg_1");
    await until(() => honcho.messages().length === 1);
    await drained();
    assert.equal((await run(["purge", "--yes"])).code, 0);
    await open.prompt("before the purge", "msg_1");
    await open.prompt("after the purge");
    await until(() => honcho.messages().length > 1);
    assert.deepEqual(contents(honcho.messages()), ["before the purge", "after the purge"]);
    assert.deepEqual(contents((await json(["export", "--local"])).messages), ["after the purge"]);
    assert.deepEqual(notices, []);
  });

  test("a later import brings back neither what was forgotten or private, nor what was sent", async (t) => {
    const { run, json, chat, engine, drained, honcho, home, configure } = await setUpCli(t);
    const directory = home.project();
    const said = ["Already sent.", "Said while memory was off.", "My embarrassing remark.", "Never sent."];
    const history = { id: "ses_shop", directory, texts: said.map((text) => ({ text, role: "user" })) };
    const hidden = { id: "ses_private", directory, texts: ["Said in a private chat."] };
    const [sent, off, remark, unsent] = messagesOf(history);
    const say = async ({ text, id }, settings) => {
      configure(settings);
      await chat(history.id).prompt(text, id);
      return (await json(["search", text])).items.find(({ content }) => content === text);
    };
    await say(sent, {});
    await until(() => honcho.messages().length === 1);
    await drained();
    await say(off, { saveMessages: false });
    await honcho.stop();
    assert.equal((await run(["forget", (await say(remark, {})).id])).code, 0);
    await say(unsent, {});
    assert.ok((await engine.request({ type: "switch", reach: "chat", on: false, chat: hidden.id })).ok);
    await engine.dispose();
    const { id } = await json(["remember", "Ann lives in Leeds", "--timeout", "0"]);
    await run(["forget", id, "--timeout", "0"]);

    assert.equal((await json(["purge", "--yes"])).deleted.unsent, 1);
    await honcho.start();
    const files = [history, hidden].map((one) => home.write(`${one.id}.json`, exportOf(2, one)));
    const imported = await run(["import", ...files, "--yes"]);
    assert.equal(imported.code, 0, imported.all);
    assert.deepEqual(contents(honcho.messages()), ["Already sent.", "Never sent."]);
    await run(["flush"]);
    honcho.workspace().conclude({ content: "Ann lives in Leeds", ...ann });
    assert.deepEqual((await json(["search", "Leeds"])).conclusions, []);
  });

  test("it works while memory is paused, and with no store", async (t) => {
    const { run, home } = await setUpCli(t, { honcho: false });
    assert.deepEqual([(await run(["purge", "-y"])).code, home.storedBytes()], [0, ""]);
    await run(["remember", "Ann keeps axolotls"]);
    home.configure("{ nope");
    assert.equal((await run(["purge", "-y"])).code, 0);
    assert.doesNotMatch(home.storedBytes(), /axolotls/i);
  });
});

describe("export", () => {
  async function seeded(t) {
    const world = await setUpCli(t);
    const workspace = world.honcho.workspace();
    workspace.setCard("ann", "ann", ["Name: Ann", "Ann lives in Leeds"]);
    const { id } = workspace.conclude({ content: "Ann lives in Leeds", ...ann });
    workspace.conclude({ content: "Ann uses pnpm", created_at: "2026-01-02T03:04:05Z", ...ann }).id = "kept";
    workspace.addMessage("older", {
      content: "# Not a heading\n```\n\tcode",
      peer_id: "ann",
      created_at: "2026-01-02T03:04:05Z",
    });
    workspace.addMessage("bobs", { content: "Bob's own", peer_id: "bob" });
    await queue(world, ["You know that Ann lives in Leeds. Fix the cart.", "my embarrassing remark"]);
    await world.run(["flush"]);
    const remark = world.honcho.messages().find(({ content }) => content.includes("remark"));
    for (const one of [id, remark.id]) assert.equal((await world.run(["forget", one])).code, 0);
    // Honcho may derive a forgotten fact again.
    workspace.conclude({ content: "ann lives in Leeds.", ...ann });
    await queue(world, ["not sent yet"]);
    return world;
  }

  test("JSON has Honcho's memory and what is unsent, each once, and nothing forgotten", async (t) => {
    const { json } = await seeded(t);
    const { code, userPeer, source, card, conclusions, messages } = await json(["export"]);
    assert.deepEqual([code, userPeer, source, card], [0, "ann", "honcho", ["Name: Ann"]]);
    assert.deepEqual(conclusions, [
      { id: "kept", content: "Ann uses pnpm", createdAt: "2026-01-02T03:04:05Z" },
    ]);
    assert.deepEqual(
      messages.map(({ sessionId, content }) => [sessionId, content]),
      [
        ["older", "# Not a heading\n```\n\tcode"],
        [SESSION, "[forgotten] Fix the cart."],
        [SESSION, "not sent yet"],
      ],
    );
  });

  test("Markdown keeps a message inside its quote", async (t) => {
    const { run } = await seeded(t);
    const { stdout } = await run(["export"]);
    const expected = [
      "## Card",
      "",
      "- Name: Ann",
      "",
      "## Conclusions",
      "",
      "- Ann uses pnpm (2026-01-02, `kept`)",
      "",
      "## Session older",
      "",
      "**ann**, 2026-01-02T03:04:05Z",
      "",
      "> # Not a heading",
      "> ```",
      "> \tcode",
      "",
      `## Session ${SESSION}`,
    ];
    assert.ok(stdout.startsWith("# Memory of ann\n") && stdout.includes(expected.join("\n")), stdout);
    assert.doesNotMatch(stdout, /leeds|embarrassing/i);
  });

  test("an outage fails it, and --local gives the store's part", async (t) => {
    const { run, json, honcho } = await seeded(t);
    honcho.fault({ on: "POST sessions/:s/messages/list", status: 503 });
    const failed = await run(["export", "--format", "json"]);
    assert.equal(failed.code, 5);
    assert.match(failed.stderr, /export is incomplete.*--local/);
    assert.throws(() => JSON.parse(failed.stdout), SyntaxError);
    const before = honcho.requests.length;
    const local = await json(["export", "--local"]);
    assert.deepEqual(
      [local.source, contents(local.messages)],
      ["local", ["[forgotten] Fix the cart.", "not sent yet"]],
    );
    assert.equal(honcho.requests.length, before);
  });

  async function large(t) {
    const world = await setUpCli(t);
    for (let number = 0; number < 2_000; number++) {
      world.honcho
        .workspace()
        .addMessage(SESSION, { content: `${number} ${"and so on ".repeat(100)}`, peer_id: "ann" });
      if (number < 250) world.honcho.workspace().conclude({ content: `Fact number ${number}`, ...ann });
    }
    return { ...world, pagesRead: () => world.honcho.requestsTo("POST sessions/:s/messages/list").length };
  }

  test("it reads Honcho only as fast as it is read, and loses nothing", async (t) => {
    const { start, pagesRead } = await large(t);
    const child = start(["export", "--json"]);
    await until(pagesRead);
    await sleep(500);
    assert.ok(pagesRead() < 20, `${pagesRead()} pages were read ahead`);
    const { conclusions, messages } = JSON.parse(await text(child.stdout));
    assert.deepEqual([conclusions.length, messages.length], [250, 2_000]);
  });

  test("a closed pipe ends it quietly", async (t) => {
    const { start, pagesRead } = await large(t);
    const child = start(["export"]);
    await once(child.stdout, "data");
    child.stdout.destroy();
    assert.deepEqual(await Promise.all([text(child.stderr), once(child, "close")]), ["", [0, null]]);
    assert.ok(pagesRead() < 20);
  });
});
