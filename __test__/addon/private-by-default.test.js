// When the host or the store fails, doubt counts as private, and the turn goes on.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startAdapter } from "../support/adapters.js";
import { contents, setUp } from "../support/engine.js";
import { exportOf, START } from "../support/history.js";
import { importer } from "../support/import.js";
import { GENERATIONS } from "../support/opencode.js";
import { until } from "../support/wait.js";

const turnOff = (engine, chat) => engine.request({ type: "switch", reach: "chat", on: false, chat });

for (const generation of GENERATIONS) {
  for (const [fault, fail] of Object.entries({
    fails: () => Promise.reject(new Error("no answer")),
    hangs: (answered) => answered,
  })) {
    test(`${generation}.x: a chat whose look-up ${fault} gets no memory, and loses nothing`, async (t) => {
      const { honcho, home, engine, chat } = await setUp(t);
      await chat().tool("honcho_create_conclusion", { content: "ann keeps bees" });
      await turnOff(engine, "ses_private");
      let [isDown, answer] = [true];
      const answered = new Promise((resolve) => {
        answer = resolve;
      });
      async function sessions(id) {
        if (isDown) await fail(answered);
        return id === "ses_subagent" ? { parentID: "ses_private" } : {};
      }
      const host = await startAdapter(t, generation, { home, sessions });
      await host.prompt("ses_subagent", "Look into the takeover");
      await host.prompt("ses_open", "Plan a picnic");
      assert.doesNotMatch(await host.request("ses_subagent", "Looking."), /bees/);

      isDown = false;
      answer();
      await until(() => honcho.messages().length > 0);
      await until(async () => /bees/.test(await host.request("ses_open", "Planning.")));
      await host.dispose();
      assert.deepEqual(contents(honcho.messages()), ["Plan a picnic"]);
    });
  }

  /** Both leave a store that this version cannot read. */
  const SPOILERS = {
    "of a newer format": (file) => writeFileSync(file, readFileSync(file).fill(99, 63, 64)),
    "that cannot be opened": (file) => {
      rmSync(file);
      mkdirSync(file);
    },
  };
  for (const [name, spoil] of Object.entries(SPOILERS)) {
    test(`${generation}.x: with a store ${name}, a forgotten fact stays from the model`, async (t) => {
      const { home, engine, chat } = await setUp(t, { honcho: false });
      const { id } = await chat().tool("honcho_create_conclusion", {
        content: "ann is interviewing elsewhere",
      });
      await chat().tool("honcho_forget", { id });
      await engine.dispose();
      spoil(join(home.state, "memory.db"));
      const host = await startAdapter(t, generation, { home });
      const request = await host.request("ses_open", "Noted: ann is interviewing elsewhere.");
      await host.dispose();
      assert.match(request, /"type":"text","text":"\[withheld/);
      assert.doesNotMatch(request, /interviewing/);
    });
  }

  test(`${generation}.x: a newer store with nothing forgotten costs the model no reply`, async (t) => {
    const { home, engine, chat } = await setUp(t, { honcho: false });
    await chat().turn("Hello");
    await engine.dispose();
    SPOILERS["of a newer format"](join(home.state, "memory.db"));
    const host = await startAdapter(t, generation, { home });
    assert.match(await host.request("ses_open", "The cart is fixed."), /The cart is fixed/);
    await host.dispose();
  });

  test(`${generation}.x: import leaves out the forks of a private chat, and what is undone`, async (t) => {
    const { honcho, home, engine } = await setUp(t);
    const chat = (id, texts, start, info) => ({ id, directory: home.project(), texts, start, info });
    function fork(id, origin, text) {
      const time = { created: origin.start + 600_000 * origin.texts.length - 1, updated: START * 2 };
      const named = generation === 1 ? { title: "Chat (fork #1)" } : { fork: { sessionID: origin.id } };
      return chat(id, [...origin.texts, text, `${text}!`], origin.start, { time, ...named });
    }
    const [secret, open] = [
      chat("ses_secret", ["Takeover", "Ok"], START),
      chat("ses_open", ["Picnic", "Ok"], START + 5),
    ];
    const first = fork("ses_fork1", secret, "The takeover again");
    const undone = chat("ses_undone", ["Kept", "Yes", "Regretted", "Oh"], START + 9);
    undone.info = { revert: { messageID: exportOf(2, undone).messages[2].id } };
    await turnOff(engine, secret.id);
    const chats = [
      secret,
      open,
      first,
      fork("ses_fork2", first, "And again"),
      fork("ses_fork3", open, "More cake"),
      undone,
    ];
    await importer(engine, chats, { generation }).run();
    assert.deepEqual(contents(honcho.messages()).sort(), [
      "Kept",
      "More cake",
      "More cake!",
      "Ok",
      "Picnic",
      "Yes",
    ]);
  });
}

test("a chat stays private when the store's folder is deleted, until it is turned on", async (t) => {
  const { honcho, home, engine, chat, open } = await setUp(t);
  const [one, other] = [chat(), chat()];
  await turnOff(engine, one.id);
  await turnOff(engine, other.id);
  await engine.request({ type: "switch", reach: "chat", on: true, chat: other.id });
  await one.prompt("Plan the takeover");
  // The engine may put a file there meanwhile.
  renameSync(home.state, `${home.state}-gone`);
  await one.reply("The takeover is planned.");
  await one.turn("More on the takeover");
  await engine.dispose();
  rmSync(home.state, { recursive: true });

  const next = open();
  await next.chat(one.id).turn("The takeover, after a restart");
  await next.chat(other.id).turn("Plan a picnic");
  await next.drained();
  assert.deepEqual(contents(honcho.messages()), ["Plan a picnic", "Done."]);
});
