// An undone turn's conclusions leave memory with it, and a redo brings them back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUpCli } from "../support/cli.js";
import { contents } from "../support/engine.js";
import { startBackend } from "../support/honcho/backend.js";
import { until } from "../support/wait.js";

const save = (chat, content, more) => chat.tool("honcho_create_conclusion", { content, ...more });

for (const hasHoncho of [true, false]) {
  const where = hasHoncho ? "with Honcho" : "local only";

  async function setUp(t) {
    const honcho = hasHoncho ? await startBackend(t) : undefined;
    const world = await setUpCli(t, { honcho: false, config: honcho?.config() });
    const { json, drained } = world;
    /** What stands, in the list, in an export and in Honcho. */
    async function assertStanding(expected) {
      await drained();
      const lists = [(await json(["search"])).conclusions, (await json(["export"])).conclusions];
      if (honcho) lists.push(await honcho.conclusions());
      for (const list of lists) assert.deepEqual(contents(list).sort(), expected);
    }
    return { ...world, assertStanding };
  }

  test(`${where}, a conclusion follows its turn through undo, redo and the next prompt`, async (t) => {
    const { engine, chat, home, json, assertStanding } = await setUp(t);
    const [talk, other] = [chat(), chat()];
    await talk.prompt("Remember the bees", "msg_1");
    await save(talk, "Ann keeps bees.");
    await talk.prompt("Remember the other thing", "msg_2");
    await save(talk, "The codename is Marigold.", { pin: true });
    await other.prompt("Hello");
    await assertStanding(["Ann keeps bees.", "The codename is Marigold."]);
    assert.match(await other.seen(), /Marigold/);

    await engine.undone(talk.id, "msg_2");
    await assertStanding(["Ann keeps bees."]);
    assert.doesNotMatch(await other.seen(), /Marigold/);
    assert.deepEqual((await json(["search", "--replaced"])).conclusions, []);

    await engine.undone(talk.id, null);
    await assertStanding(["Ann keeps bees.", "The codename is Marigold."]);
    assert.equal((await json(["search", "codename"])).conclusions[0].pinned, true);

    await engine.undone(talk.id, "msg_2");
    await engine.messageRemoved(talk.id, "msg_2", true);
    await assertStanding(["Ann keeps bees."]);
    await engine.dispose();
    assert.doesNotMatch(home.storedBytes(), /Marigold/i);
  });

  test(`${where}, what an undone turn replaced stands again`, async (t) => {
    const { engine, chat, assertStanding } = await setUp(t);
    const [first, talk] = [chat(), chat()];
    await first.prompt("The staging database listens on port 5433. Tidy the footer.");
    const old = await save(first, "The staging database listens on port 5433.");
    await talk.prompt("It has moved", "msg_1");
    await save(talk, "The staging database listens on port 6100.", { replaces: old.id });
    const said = async () =>
      contents((await chat().tool("honcho_search", { query: "tidy the footer" })).items).join();
    await assertStanding(["The staging database listens on port 6100."]);

    await engine.undone(talk.id, "msg_1");
    await assertStanding(["The staging database listens on port 5433."]);
    assert.match(await said(), /5433/);

    await engine.undone(talk.id, null);
    await assertStanding(["The staging database listens on port 6100."]);
    assert.match(await said(), /^(?!.*5433).*footer/);
  });

  test(`${where}, a conclusion that was saved elsewhere too outlasts an undo`, async (t) => {
    const { engine, chat, run, assertStanding } = await setUp(t);
    const [talk, other] = [chat(), chat()];
    await run(["remember", "Saved before."]);
    await talk.prompt("Remember these", "msg_1");
    for (const fact of ["Saved before.", "Saved again later.", "Only here."]) await save(talk, fact);
    await other.prompt("Remember this");
    await save(other, "Saved again later.");
    await engine.undone(talk.id, "msg_1");
    await assertStanding(["Saved again later.", "Saved before."]);
  });
}

test("an undone conclusion that was still queued never leaves", async (t) => {
  const { engine, chat, honcho, drained } = await setUpCli(t);
  const talk = chat();
  await honcho.stop();
  await talk.prompt("Remember the codename", "msg_1");
  await save(talk, "The codename is Marigold.");
  await engine.undone(talk.id, "msg_1");
  await drained();
  await honcho.start();
  await save(chat(), "Ann keeps bees.");
  await until(() => honcho.workspace().conclusions.length > 0);
  await drained();
  assert.doesNotMatch(JSON.stringify(honcho.requests), /Marigold/);
});
