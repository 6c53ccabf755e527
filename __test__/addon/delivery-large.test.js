// Long backlogs and long messages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { contents, setUp } from "../support/engine.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { until } from "../support/wait.js";

const numbered = (count) => Array.from({ length: count }, (_, at) => `message ${at}`);

for (const count of [116, 5000]) {
  test(`a backlog of ${count} goes at the next start, in order and in full batches`, async (t) => {
    const { honcho, chat, engine, open } = await setUp(t, { settings: { recallMode: "tools" } });
    await honcho.stop();
    const one = chat();
    for (const text of numbered(count)) await one.prompt(text);
    await engine.dispose();
    await honcho.start();

    const next = open();
    await next.engine.start();
    await next.drained();
    assert.deepEqual(contents(honcho.messages()), numbered(count));
    assert.equal(honcho.requestsTo(ADD_MESSAGES).length, Math.ceil(count / 100));
  });
}

test("a long message is split between words, and one over 10 MB is refused", async (t) => {
  const { honcho, chat, drained, notices } = await setUp(t);
  const text = "A family 👨‍👩‍👧 and more. ".repeat(2500).trim();
  assert.ok([...text].length >= 60_000);
  await chat().prompt(text, "msg_long");
  await chat().prompt("word ".repeat(2_100_000));
  await drained();
  assert.deepEqual(
    honcho.messages().map((m) => m.metadata.messageKey),
    ["msg_long:0", "msg_long:1", "msg_long:2"],
  );
  assert.equal(contents(honcho.messages()).join(""), text);
  for (const piece of contents(honcho.messages())) assert.match(piece.trim(), /^A family .* more\.$/);
  await until(() => notices.length);
  assert.match(notices[0].message, /10 MB/);
});

test("a message of 10 MB arrives whole", async (t) => {
  const { honcho, chat, drained } = await setUp(t, { honcho: { record: false }, timeScale: 1 });
  const text = "1 2 3 4 5\n".repeat(1_000_000).trim();
  const one = chat();
  await one.prompt("");
  await one.reply(text);
  await until(() => honcho.messages().length);
  await drained();
  assert.ok(contents(honcho.messages()).join("") === text);
});
