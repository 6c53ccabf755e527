// `opencode-honcho flush`.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { queue, setUpCli } from "../support/cli.js";
import { configFor, contents } from "../support/engine.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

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
