// `opencode-honcho purge`.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { NEEDS_TERMINAL, queue, setUpCli } from "../support/cli.js";
import { contents } from "../support/engine.js";
import { exportOf, messagesOf } from "../support/history.js";
import { until } from "../support/wait.js";

const ann = { observer_id: "ann", observed_id: "ann" };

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

  test("a replaced conclusion is still deleted in Honcho, by its id", async (t) => {
    const { run, json, honcho, home } = await setUpCli(t);
    const { id } = await json(["remember", "Ann keeps axolotls"]);
    await honcho.stop();
    await run(["edit", id, "Ann keeps newts", "--timeout", "0"]);
    assert.equal((await json(["purge", "--yes"])).deleted.conclusions, 2);
    assert.doesNotMatch(home.storedBytes(), /axolotls|newts/i);
    assert.deepEqual((await json(["search", "--replaced"])).conclusions, []);
    await honcho.start();
    assert.equal((await run(["flush"])).code, 0);
    assert.deepEqual(honcho.workspace().conclusions, []);
  });

  test("what Honcho derived from a project's conclusion stays out of other projects", async (t) => {
    const { run, json, honcho } = await setUpCli(t);
    await run(["remember", "Push straight to main", "--scope", "project"]);
    honcho.workspace().conclude({ content: "ann pushes straight to main", ...ann });
    await run(["purge", "--yes"]);
    const found = async (project, query) =>
      contents((await json(["search", query], { project })).conclusions);
    assert.ok(!(await found("blog", "straight to main")).includes("ann pushes straight to main"));
    assert.ok((await found("shop", "straight to main")).includes("ann pushes straight to main"));
  });

  test("Honcho's rewordings of a replaced or a project's fact stay withheld, without their words", async (t) => {
    const { json, honcho, home } = await setUpCli(t);
    await json(["edit", (await json(["remember", "Ann keeps axolotls"])).id, "Ann keeps newts"]);
    await json(["remember", "Push straight to main", "--scope", "project"]);
    await json(["purge", "--yes"]);
    assert.doesNotMatch(home.storedBytes(), /axolot|straig/i);
    honcho.workspace().conclusions.splice(0);
    for (const content of ["ann is keeping an axolotl", "ann pushes straight to main", "ann keeps bees"]) {
      honcho.workspace().conclude({ content, session_id: "any", ...ann });
    }
    const found = async (project) => contents((await json(["search"], { project })).conclusions).sort();
    assert.deepEqual(await found("blog"), ["ann keeps bees"]);
    assert.deepEqual(await found("shop"), ["ann keeps bees", "ann pushes straight to main"]);
    honcho.workspace().conclude({ content: "Ann keeps axolotls", ...ann });
    assert.deepEqual(await found("blog"), ["Ann keeps axolotls", "ann keeps bees"]);
  });

  test("no hash of a fact's words stays in a store that has never had a Honcho", async (t) => {
    const { json, home } = await setUpCli(t, { honcho: false });
    await json(["remember", "Push straight to main", "--scope", "project"]);
    await json(["purge", "--yes"]);
    assert.doesNotMatch(home.storedBytes(), /"stem"/);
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
