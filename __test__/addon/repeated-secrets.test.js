// A secret stays secret wherever it recurs in its chat.

import assert from "node:assert/strict";
import { test } from "node:test";
import { contents, setUp } from "../support/engine.js";
import { exportOf } from "../support/history.js";
import { importer } from "../support/import.js";
import { GENERATIONS } from "../support/opencode.js";

async function assertNowhere({ honcho, home }, engines, pattern) {
  await Promise.all(engines.map((engine) => engine.dispose()));
  assert.doesNotMatch(JSON.stringify(honcho.requests), pattern);
  assert.doesNotMatch(home.storedBytes(), pattern);
}

test("a value is redacted in replies, notes, prompts and tool calls of its chat and its subagents alone", async (t) => {
  const world = await setUp(t);
  const { honcho, chat, engine, drained } = world;
  const one = chat();
  await one.prompt("Use DB_PASSWORD=plum4harbour and password=test <private>Odalys gets 95,400</private>");
  const output = `${"Nothing to see.\n".repeat(1000)}API_SECRET=kiwi7lantern\n`;
  await engine.toolRan({
    chat: { id: one.id },
    callId: "c",
    tool: "bash",
    args: { command: "cat .env" },
    output,
    failed: false,
  });
  await one.ran("./connect prod plum4harbour");
  await chat(undefined, one.id).ran("./connect cache kiwi7lantern");
  await one.tool("honcho_create_conclusion", { content: "The shop's database takes plum4harbour" });
  await one.tool("honcho_search", { query: "who else has kiwi7lantern" });
  await one.reply("I went in with `plum4harbour`, the test passes, and Odalys has her 95400.");
  await one.end();
  await one.turn("Try kiwi7lantern then");
  await chat().turn("Odysseus is a test");
  await drained();
  assert.deepEqual(contents(honcho.messages()).slice(1), [
    "[Tool] Ran: connect (arguments redacted)",
    "[Tool] Ran: connect (arguments redacted)",
    "I went in with `[redacted]`, the test passes, and [redacted] has her [redacted].",
    "Try [redacted] then",
    "Done.",
    "Odysseus is a test",
    "Done.",
  ]);
  await assertNowhere(world, [engine], /plum4harbour|kiwi7lantern|Odalys|95,?400|Nothing to see/);
});

test("with no history to learn from after a restart, a value is known by its shape and a passage holds replies back", async (t) => {
  const world = await setUp(t);
  const [value, passage] = [world.chat(), world.chat()];
  await value.turn("Use DB_PASSWORD=plum4harbour");
  await passage.turn("Be brief. <private>the merger closes before winter</private>");
  await world.engine.dispose();
  const { chat, engine, drained } = world.open();
  await chat(value.id).turn("Again", "I went in with plum4harbour on node22.");
  await chat(passage.id).turn("When was it?", "You said that the merger closes before winter.");
  await drained();
  assert.deepEqual(contents(world.honcho.messages()).slice(4), [
    "Again",
    "I went in with [redacted] on node22.",
    "When was it?",
  ]);
  await assertNowhere(world, [engine], /plum4harbour|merger/);
});

for (const generation of GENERATIONS) {
  test(`${generation}.x: import redacts what any part of a chat shows to be secret, and keeps a subagent's report`, async (t) => {
    const world = await setUp(t);
    const texts = [
      "Try kiwi7lantern. <private>Ask Quennell first.</private>",
      "Quennell agrees; kiwi7lantern works.",
    ];
    const chat = { id: "ses_a", directory: world.home.project(), texts };
    const report =
      generation === 1
        ? '<task id="ses_b" state="completed">\n<task_result>\nThe cache takes kiwi7lantern.\n</task_result>\n</task>'
        : '<subagent sessionID="ses_b" state="completed">\nThe cache takes kiwi7lantern.\n</subagent>';
    const call = (tool, output) =>
      generation === 1
        ? { type: "tool", tool, callID: "c", state: { input: {}, output } }
        : {
            type: "tool",
            name: tool,
            id: "c",
            state: { input: {}, content: [{ type: "text", text: output }] },
          };
    const { messages } = exportOf(generation, chat);
    (messages[1].parts ?? messages[1].content).push(
      call("read", "1: API_SECRET=kiwi7lantern"),
      call(generation === 1 ? "task" : "subagent", report),
    );
    const run = () => importer(world.engine, [{ ...chat, read: () => messages }], { generation });
    await run().run();
    assert.deepEqual(contents(world.honcho.messages()), [
      "Try [redacted]. ",
      "The cache takes [redacted].",
      "[redacted] agrees; [redacted] works.",
    ]);
    assert.equal((await run().preview()).total.messages.new, 0);
    await assertNowhere(world, [world.engine], /kiwi7lantern|Quennell/);
  });
}

test("a value that is shown to be a secret later leaves what its chat has stored and queued", async (t) => {
  const world = await setUp(t, { settings: { writeFrequency: "session" } });
  const { honcho, chat } = world;
  const [one, other] = [chat(), chat()];
  await one.turn("Get into the billing box", "The billing box took plum4harbour.");
  await other.prompt("What did the billing box take?");
  assert.match(await other.seen(), /took plum4harbour/);
  await one.turn("So DB_PASSWORD=plum4harbour");
  assert.match(await other.seen(), /took \[redacted\]/);
  await assertNowhere(world, [world.engine], /plum4harbour/);
  assert.ok(contents(honcho.messages()).includes("The billing box took [redacted]."));
});

/** A prompt, a command with its output, a reply, and what is kept of the reply. */
const RESPELT = [
  ["Connect", "printenv DB_PASSWORD", "fig9meadow\n", "Went in with fig9meadow.", "Went in with [redacted]."],
  ["Look", "cat db.yaml", `password: ${btoa("oak3lantern")}\n`, "It is oak3lantern.", "It is [redacted]."],
  [
    "Draft it <private>the client is zorblax and my boss is on (415) 555-0132</private>",
    "ls",
    "",
    "ZorblaxClient rings your boss on 415-555-0132.",
    "[redacted]Client rings your boss on [redacted].",
  ],
  ["Read", "cat .env", "DB_USER=shopapp\nDB_PASSWORD=shopapp\n", "shopapp is slow.", "shopapp is slow."],
];

for (const generation of [undefined, ...GENERATIONS]) {
  const way = generation ? `imported from ${generation}.x` : "live";
  test(`${way}: a printed, decoded or respelt secret is redacted, and an open name is not`, async (t) => {
    const world = await setUp(t);
    for (const [at, [prompt, command, output, reply]] of RESPELT.entries()) {
      const input = { command };
      if (generation) {
        const start = 1.7e12 + at * 1e8;
        const chat = { id: `ses_${at}`, start, directory: world.home.project(), texts: [prompt, reply] };
        const { messages } = exportOf(generation, chat);
        const content = [{ type: "text", text: output }];
        messages[1].parts?.unshift({ type: "tool", tool: "bash", callID: "c", state: { input, output } });
        messages[1].content?.unshift({ type: "tool", name: "shell", id: "c", state: { input, content } });
        await importer(world.engine, [{ ...chat, read: () => messages }], { generation }).run();
      } else {
        const one = world.chat();
        await one.prompt(prompt);
        const call = { callId: "c", tool: "bash", args: input, output, failed: false };
        await world.engine.toolRan({ chat: { id: one.id }, ...call });
        await one.reply(reply);
        await one.end();
      }
    }
    await world.drained();
    assert.deepEqual(
      contents(world.honcho.messages()).filter((_, at) => at % 2),
      RESPELT.map((row) => row.at(-1)),
    );
    await assertNowhere(world, [world.engine], /fig9meadow|oak3lantern|zorblax|555-0132/i);
  });
}
