// What 2.x can do to the plugin that a test cannot make the real host do.

import assert from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { test } from "node:test";
import { startAdapter } from "../support/adapters.js";
import { contents, setUp } from "../support/engine.js";
import { until } from "../support/wait.js";

for (const [how, end] of Object.entries({
  ends: (stream) => stream.emit("close"),
  fails: (stream) => stream.emit("error", new Error("the connection was reset")),
})) {
  test(`replies are still captured after the event stream ${how}`, async (t) => {
    const { honcho, home } = await setUp(t);
    const streams = [];
    async function* subscribe({ signal }) {
      streams.push(new EventEmitter());
      for await (const [event] of on(streams.at(-1), "event", { signal, close: ["close"] })) yield event;
    }
    const host = await startAdapter(t, 2, { home, subscribe });
    for (const round of [1, 2, 3]) {
      const stream = await until(() => streams[round - 1], "a subscription");
      await host.prompt("ses_1", `Prompt ${round}`);
      const data = { sessionID: "ses_1", assistantMessageID: `msg_${round}`, ordinal: 0 };
      stream.emit("event", { type: "session.text.ended", data: { ...data, text: `Reply ${round}` } });
      stream.emit("event", { type: "session.step.ended", data });
      await until(() => contents(honcho.messages()).includes(`Reply ${round}`));
      if (round < 3) end(stream);
    }
    await host.dispose();
    assert.deepEqual([honcho.messages().length, streams.length], [6, 3]);
  });
}

test("a shell hook that never returns holds no turn, and makes the chat private", async (t) => {
  const { honcho, home, chat } = await setUp(t);
  await chat().tool("honcho_create_conclusion", { content: "ann keeps bees" });
  const execute = (_, { sessionID }) =>
    sessionID === "ses_stuck" ? new Promise(() => {}) : Promise.resolve();
  const host = await startAdapter(t, 2, { home, tools: [{ id: "shell", execute }] });
  await host.prompt("ses_stuck", "Plan the takeover");
  assert.doesNotMatch(await host.request("ses_stuck", "Planning."), /bees/);

  const told = () => console.error.mock.calls.filter(({ arguments: [text] }) => /is stuck/.test(text));
  await until(() => told().length > 0, "the probe to be given up");
  assert.doesNotMatch(await host.request("ses_stuck", "Planning."), /bees/);
  await host.prompt("ses_open", "Plan a picnic");
  assert.match(await host.request("ses_open", "Planning."), /bees/);
  await host.dispose();
  assert.deepEqual(contents(honcho.messages()), ["Plan a picnic"]);
});
