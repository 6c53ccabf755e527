// What one machine forgets or undoes stays out of another that brings memory down from Honcho.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { exportOf, messagesOf } from "../support/history.js";
import { startBackend } from "../support/honcho/backend.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { machine } from "../support/machines.js";
import { until } from "../support/wait.js";

const PULL = ["import", "--from", "honcho", "--yes"];
const MARK = "PUT sessions/:s/messages/:m";
const stored = async ({ json }) => contents((await json(["export", "--local"])).messages);
const pulled = (world) => world.json(PULL).then(() => stored(world));
const ann = { observer_id: "ann", observed_id: "ann" };

async function twoMachines(t) {
  const first = await setUpCli(t);
  return { first, honcho: first.honcho, second: await machine(t, first.honcho) };
}

/** Gives the fact's id. */
async function tell({ chat, json }, prompt, content) {
  const open = chat();
  await open.prompt(prompt);
  const { id } = await open.tool("honcho_create_conclusion", { content });
  await open.end();
  await json(["flush"]);
  return id;
}

for (const when of ["before", "after"]) {
  test(`a fact forgotten ${when} it came down is gone there, with Honcho's rewordings`, async (t) => {
    const { first, honcho, second } = await twoMachines(t);
    const id = await tell(
      first,
      "Größe first. Keep in mind for lunch orders that I am allergic to peanuts. Fix the cart.",
      "Ann is allergic to peanuts",
    );
    const derive = (content) => honcho.workspace().conclude({ content, session_id: SESSION, ...ann });
    derive("ann has a peanut allergy");
    derive("ann works on a cart");
    if (when === "after") assert.match((await pulled(second))[0], /peanuts/);
    const [copy] = honcho.messages();
    const { metadata } = copy;
    assert.equal((await first.json(["forget", id])).code, 0);
    assert.doesNotMatch(honcho.requestsTo(MARK)[0].text, /peanut|allerg/i);
    assert.deepEqual({ ...copy.metadata, ...metadata }, copy.metadata);

    assert.deepEqual(await pulled(second), ["Größe first. [forgotten] Fix the cart."]);
    assert.deepEqual(contents((await second.json(["export", "--local"])).conclusions), [
      "ann works on a cart",
    ]);
    for (const argv of [["export"], ["search", "peanuts peanut lunch"], ["recall", "Any peanut allergy?"]]) {
      const { conclusions, ...rest } = await second.json(argv);
      assert.doesNotMatch(JSON.stringify([conclusions, { ...rest, prompt: 0 }]), /peanuts|ann has/i, argv[0]);
    }

    await first.json(["remember", "Ann is allergic to peanuts"]);
    assert.deepEqual(contents((await second.json(["search", "peanuts"])).conclusions), [
      "Ann is allergic to peanuts",
    ]);
  });
}

test("a replaced value is hidden there until it is restored", async (t) => {
  const { first, second } = await twoMachines(t);
  const said = "The staging server is called heron. Deploy it.";
  const id = await tell(first, said, "The staging server is called heron");
  const { id: next } = await first.json(["edit", id, "The staging server is called egret"]);
  assert.deepEqual(await pulled(second), ["[forgotten] Deploy it."]);
  const restored = await first.json(["remember", "The staging server is called heron", "--replaces", next]);
  assert.equal(restored.state, "delivered");
  assert.deepEqual(await pulled(second), [said]);
});

test("an undo and a redo are followed, through an outage and a lost answer", async (t) => {
  const { first, honcho, second } = await twoMachines(t);
  const chat = first.chat();
  await chat.prompt("Keep this.", "msg_1");
  await chat.prompt("Take this back.", "msg_2");
  await first.drained();
  assert.deepEqual(await pulled(second), ["Keep this.", "Take this back."]);
  await honcho.stop();
  await first.engine.undone(chat.id, "msg_2");
  await first.engine.dispose();
  assert.equal((await first.json(["flush", "--timeout", "1"])).queue.waiting, 1);
  await honcho.start();
  honcho.fault({ on: MARK, drop: "after", times: 1 });
  const { engine, drained } = first.open();
  await first.json(["flush"]);
  assert.deepEqual(await pulled(second), ["Keep this."]);
  await engine.undone(chat.id, undefined);
  await drained();
  assert.deepEqual(await pulled(second), ["Keep this.", "Take this back."]);
});

test("a message is marked by either id, after a purge too, and history does not revive it", async (t) => {
  const { first, honcho, second } = await twoMachines(t);
  const history = { id: "ses_1", directory: second.home.project(), texts: ["Walruses again."] };
  await first.chat(history.id).prompt(history.texts[0], messagesOf(history)[0].id);
  await first.drained();
  await first.engine.dispose();
  const foreign = honcho.workspace().addMessage("another", { content: "Narwhals.", peer_id: "ann" });
  honcho.workspace().addMessage("another", { content: "Seals.", peer_id: "ann" });
  await first.json(["forget", foreign.id]);
  const mend = honcho.fault({ on: MARK, status: 503 });
  await first.json(["forget", "local-m1", "--timeout", "0"]);
  await first.json(["purge", "--yes"]);
  mend();
  assert.equal((await first.json(["flush"])).code, 0);
  await second.json(["import", second.home.write("chat.json", exportOf(1, history)), "--yes"]);
  assert.deepEqual(await pulled(second), ["Seals."]);
});

test("a message that is forgotten on its way is marked when it arrives", async (t) => {
  const { first, honcho, second } = await twoMachines(t);
  honcho.fault({ on: "POST sessions/:s/messages", delay: 1000, times: 1 });
  const chat = first.chat();
  await chat.prompt("Walruses again.");
  await until(() => honcho.requestsTo("POST sessions/:s/messages").length > 0);
  await chat.tool("honcho_forget", { id: "local-m1" });
  await until(() => honcho.messages().length > 0);
  await chat.turn("Seals.");
  await first.drained();
  assert.deepEqual(await pulled(second), ["Seals.", "Done."]);
});

test("two machines that forget parts of one message lose neither's", async (t) => {
  const { first, second } = await twoMachines(t);
  const id = await tell(first, "I live in Leeds. I keep axolotls. Fix the cart.", "Ann lives in Leeds");
  await second.json(PULL);
  await first.json(["forget", id]);
  await second.json(["forget", (await second.json(["remember", "Ann keeps axolotls"])).id]);
  for (const one of [first, second]) {
    assert.deepEqual(await pulled(one), ["[forgotten] [forgotten] Fix the cart."]);
  }
});

test("a chat's start finds a mark far back in a long session", async (t) => {
  const backend = await startBackend(t);
  const open = () => setUpCli(t, { honcho: false, config: backend.config() });
  const [first, second] = [await open(), await open()];
  await first.chat().prompt("Walruses again.");
  await first.drained();
  const [{ session_id, metadata }] = await backend.messages();
  const messages = Array.from({ length: 100 }, (_, n) => ({ content: `${n}.`, peer_id: "ann" }));
  for (const _ of [1, 2]) await backend.call("POST", `sessions/${session_id}/messages`, { messages });
  assert.ok((await pulled(second)).includes("Walruses again."));
  await first.json(["forget", "local-m1"]);
  const { withheld, withheldAt, ...rest } = (await backend.messages())[0].metadata;
  assert.deepEqual([withheld, rest], [{ spans: [{ start: 0, end: 15 }], isOfFact: false }, metadata]);
  await first.json(["forget", "n".repeat(21)]);
  assert.equal((await first.json(["flush"])).code, 0);
  await second.chat().prompt("Hello.");
  await until(async () => !(await stored(second)).includes("Walruses again."), "the mark to be followed");
});

test("a secret that was known too late is withheld from Honcho's copy", async (t) => {
  const { first, second } = await twoMachines(t);
  const chat = first.chat();
  await chat.prompt("Hello. Try hunter2blue on the box.");
  await first.drained();
  await chat.prompt("The password is hunter2blue");
  await first.drained();
  assert.doesNotMatch(JSON.stringify((await first.json(["search", "Try the box"])).items), /hunter/);
  assert.equal((await pulled(second))[0], "Hello. [forgotten]");
});

test("a message that lands after its connection dropped is marked all the same", async (t) => {
  const { first, honcho, second } = await twoMachines(t);
  honcho.fault({ on: ADD_MESSAGES, drop: 400, times: 1 });
  const chat = first.chat();
  await chat.submit("Walruses again.", "msg_1");
  await until(() => honcho.requestsTo(ADD_MESSAGES).length > 0);
  await first.engine.messageRemoved(chat.id, "msg_1");
  await until(() => honcho.messages()[0]?.metadata.withheld, "the mark");
  assert.deepEqual(await pulled(second), []);
});

test("one flush is enough for a message that changed during an outage", async (t) => {
  const { first, honcho } = await twoMachines(t);
  const mend = honcho.fault({ on: ADD_MESSAGES, status: 429 });
  await first.chat().prompt("I live in Leeds. Fix the cart.");
  await until(() => honcho.requestsTo(ADD_MESSAGES).length > 0);
  await first.engine.dispose();
  const { id } = await first.json(["remember", "Ann lives in Leeds", "--timeout", "0"]);
  await first.json(["forget", id, "--timeout", "0"]);
  mend();
  honcho.fault({ on: ADD_MESSAGES, delay: 300 });
  assert.equal((await first.json(["flush", "--timeout", "20"])).queue.waiting, 0);
  assert.deepEqual(contents(honcho.messages()), ["[forgotten] Fix the cart."]);
});

/** Undoes more messages than are marked side by side. */
async function undoSeveral({ chat, engine, drained }) {
  const open = chat();
  for (const n of [1, 2, 3, 4, 5, 6]) await open.submit(`Attempt ${n}.`, `msg_${n}`);
  await drained();
  await engine.undone(open.id, "msg_1");
  return open;
}

test("marks that keep failing hold up no conclusion", async (t) => {
  const { first, honcho } = await twoMachines(t);
  honcho.fault({ on: MARK, status: 500 });
  const chat = await undoSeveral(first);
  await chat.tool("honcho_create_conclusion", { content: "Ann keeps bees" });
  await until(() => honcho.workspace().conclusions.length > 0, "the conclusion");
});

for (const refusal of [{ status: 405, html: true }, { status: 403 }, { status: 501 }, { status: 422 }]) {
  test(`marks that get a ${refusal.status} are given up with one notice, until a refill`, async (t) => {
    const { first, honcho, second } = await twoMachines(t);
    const mend = honcho.fault({ on: MARK, ...refusal });
    await undoSeveral(first);
    await first.drained();
    assert.equal(honcho.requestsTo(MARK).length, 6);
    assert.equal(first.notices.filter(({ message }) => /could not be marked/.test(message)).length, 1);
    mend();
    await first.json(["import", "--refill", "--yes"]);
    assert.deepEqual(await pulled(second), []);
  });
}

test("an undo that is told again asks Honcho nothing", async (t) => {
  const { first, honcho } = await twoMachines(t);
  const chat = await undoSeveral(first);
  await first.drained();
  await first.engine.undone(chat.id, "msg_1");
  await first.drained();
  assert.equal(honcho.requestsTo("GET sessions/:s/messages/:m").length, 6);
});

test("a refill withholds no more than was withheld, though the text here is gone or out of date", async (t) => {
  const backend = await startBackend(t);
  const open = () => setUpCli(t, { honcho: false, config: backend.config() });
  const [first, second, third] = [await open(), await open(), await open()];
  await first.json(["forget", await tell(first, "I live in Leeds. Fix the cart.", "Ann lives in Leeds")]);
  const chat = first.chat();
  await chat.prompt("Ship it.", "msg_1");
  for (const undoneFrom of ["msg_1", undefined]) {
    await first.drained();
    await second.json(PULL);
    await first.engine.undone(chat.id, undoneFrom);
  }
  await first.drained();
  await first.json(["purge", "--yes"]);
  for (const one of [first, second]) assert.equal((await one.json(["import", "--refill", "--yes"])).code, 0);
  assert.deepEqual(await pulled(third), ["[forgotten] Fix the cart.", "Ship it."]);
});

test("in a shared session, only the user's own chats are marked", async (t) => {
  const backend = await startBackend(t);
  const { chat, drained, json } = await setUpCli(t, { honcho: false, config: backend.config() });
  await chat().prompt("Hello.");
  await drained();
  const [{ session_id }] = await backend.messages();
  const messages = ["ann", "bob"].flatMap((name) =>
    [name, "opencode"].map((peer_id) => ({
      content: `${peer_id} in ${name}'s chat`,
      peer_id,
      metadata: { sessionId: `ses_${name}` },
    })),
  );
  await backend.call("POST", `sessions/${session_id}/messages`, { messages });
  for (const { id } of (await backend.messages()).slice(1)) await chat().tool("honcho_forget", { id });
  assert.equal((await json(["flush"])).code, 0);
  assert.deepEqual(contents((await backend.messages()).filter(({ metadata }) => metadata.withheld)), [
    "ann in ann's chat",
    "opencode in ann's chat",
  ]);
});

test("a redo brings back all but what another machine had forgotten", async (t) => {
  const { first, second } = await twoMachines(t);
  const chat = first.chat();
  await chat.prompt("I keep axolotls. Fix the cart.", "msg_1");
  await first.drained();
  await second.json(PULL);
  await second.json(["forget", (await second.json(["remember", "Ann keeps axolotls"])).id]);
  for (const undoneFrom of ["msg_1", undefined]) {
    await first.engine.undone(chat.id, undoneFrom);
    await first.drained();
  }
  for (const one of [first, second]) assert.deepEqual(await pulled(one), ["[forgotten] Fix the cart."]);
});
