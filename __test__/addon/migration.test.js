// A store of format 1, as the real build wrote it, opens whole.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { machine } from "../support/machines.js";

const fixture = (ending) => readFileSync(new URL(`../cases/store-format-1.${ending}`, import.meta.url));
const before = JSON.parse(fixture("json"));

/** The store is pointed at this test's Honcho, which holds what the release had delivered. */
async function upgraded(t) {
  const world = await setUpCli(t);
  const { honcho, home } = world;
  execFileSync("git", [
    "-C",
    home.project(),
    "remote",
    "add",
    "origin",
    "https://git.example.test/ann/shop.git",
  ]);
  assert.equal(honcho.url.length, before.url.length);
  mkdirSync(home.state, { recursive: true });
  const bytes = fixture("db").toString("latin1").replaceAll(before.url, honcho.url);
  writeFileSync(join(home.state, "memory.db"), bytes, "latin1");
  for (const { id, ...message } of before.messages) honcho.workspace().addMessage(SESSION, message).id = id;
  honcho
    .workspace()
    .conclude({ content: "Ann is interviewing with Initech.", observer_id: "ann", observed_id: "ann" });
  return world;
}

test("every row keeps its state, though two processes migrate at once", async (t) => {
  const { json } = await upgraded(t);
  for (const { queue, storeError } of await Promise.all([json(["status"]), json(["status"])]))
    assert.deepEqual([queue, storeError], [before.queue, null]);
  const { messages, conclusions } = await json(["export", "--local"]);
  assert.deepEqual(conclusions.map(({ id, content }) => `${id} ${content}`).sort(), [
    "local-c1 Prefers glazes without lead.",
    "local-c2 Deploys happen on Fridays.",
    "local-c4 Invoices are sent monthly.",
  ]);
  for (const text of [
    "The kiln was fired while offline.",
    "This one is refused by the server.",
    "It is 7310.",
  ])
    assert.ok(contents(messages).includes(text), text);
  assert.equal((await json(["remember", "Uses a standing desk."])).id, "local-c5");
});

test("the first search finds what was stored, with Honcho down and no plugin running", async (t) => {
  const { honcho, json } = await upgraded(t);
  await honcho.stop();
  assert.deepEqual(contents((await json(["search", "glazes"])).conclusions), [
    "Prefers glazes without lead.",
  ]);
});

test("so does the first call of the search tool", async (t) => {
  const { honcho, chat } = await upgraded(t);
  await honcho.stop();
  const { conclusions } = await chat().tool("honcho_search", { query: "glazes" });
  assert.deepEqual(contents(conclusions), ["Prefers glazes without lead."]);
});

test("only what was waiting is sent, without what was forgotten", async (t) => {
  const { honcho, run } = await upgraded(t);
  await run(["flush"]);
  assert.deepEqual(contents(honcho.messages()), [
    ...contents(before.messages),
    "[forgotten] The cart needs a total.",
  ]);
  assert.deepEqual(contents(honcho.workspace().conclusions), ["Invoices are sent monthly."]);
});

test("after a refill, what was forgotten stays out of another machine", async (t) => {
  const { honcho, run } = await upgraded(t);
  await run(["import", "--refill", "--yes"]);
  const other = await machine(t, honcho);
  await other.run(["import", "--from", "honcho", "--yes"]);
  const { stdout } = await other.run(["export", "--local"]);
  assert.match(stdout, /7310/);
  assert.doesNotMatch(stdout, /interviewing|Good luck|ocelot/);
});

test("an open chat is replayed byte for byte, a private one stays private, and nothing forgotten returns", async (t) => {
  const { open, run } = await upgraded(t);
  await run(["search", "walrus"]);
  const { engine, chat } = open();
  const { system, recalls } = await engine.step({ chat: { id: "ses_open" }, prompts: ["msg_08"] });
  assert.deepEqual(
    [system.match(/<honcho-memory>[\s\S]*/)[0], recalls],
    [before.openChat.snapshot, before.openChat.recalls],
  );
  assert.equal(await chat("ses_private").seen(), "");

  const next = chat();
  await next.prompt("How is the Initech interview going, and which port has the walrus service?");
  const found = await next.tool("honcho_search", {
    query: "Initech interview ocelot locker",
    scope: "workspace",
  });
  assert.match(await next.seen(), /7310/);
  assert.doesNotMatch(
    [await next.seen(), JSON.stringify(found), (await run(["export"])).stdout]
      .join()
      .replace("How is the Initech", ""),
    /interviewing|Good luck|ocelot/,
  );
});
