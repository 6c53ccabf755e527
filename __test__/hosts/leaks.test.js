// What must not leave, in real OpenCode: repeated secrets, private and undone turns, and others' words.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { configFor, contents, openEngine } from "../support/engine.js";
import { startHoncho } from "../support/honcho/index.js";
import { CHECKOUT, openHost } from "../support/opencode.js";
import { until } from "../support/wait.js";
import { callTool, count, lines, onBothHosts } from "./both.js";

/** With a double, since these tests read every request. */
async function setUp(t, generation, options) {
  const honcho = await startHoncho();
  const host = await openHost(t, generation, { honcho: configFor(honcho), ...options });
  t.after(() => honcho.stop());
  const of = (chat) => honcho.messages().filter(({ metadata }) => metadata.sessionId === chat.id);
  return {
    honcho,
    host,
    /** A chat's messages in Honcho, once one more turn has arrived there. */
    async sent(chat) {
      const last = `The end, ${of(chat).length}.`;
      await chat.say("That is all", last);
      await until(() => contents(of(chat)).includes(last));
      return contents(of(chat)).filter((text) => !/^That is all|^The end/.test(text));
    },
    /** As `/honcho:off` and `/honcho:on` do. */
    async turn(chat, on) {
      const { engine } = openEngine({ directory: host.home.project(), env: host.home.env });
      assert.ok((await engine.request({ type: "switch", reach: "chat", on, chat: chat.id })).ok);
      await engine.dispose();
    },
  };
}

onBothHosts("a secret that is repeated", async (t, generation) => {
  const { honcho, host, sent } = await setUp(t, generation);
  const server = await host.serve();
  const run = (command) => ({ tool: host.shell, args: { command } });
  host.home.write("shop/settings.txt", "API_SECRET=kiwi7lantern\n");
  host.home.write("shop/cache.txt", "CACHE_PASSWORD=fig29meadowlark\n");
  const attachment = host.home.write("shop/attached.txt", "MAIL_PASSWORD=elm5quay\n");
  const chat = await server.chat();
  const SAID =
    "Used plum4harbour, kiwi7lantern, fig29meadowlark and elm5quay; Odalys is leaving the firm soon.";
  const KEPT = "Used [redacted], [redacted], [redacted] and [redacted]; [redacted].";

  await t.test("is redacted, from a prompt, a file, an attachment or a subagent", async () => {
    host.model.script("Read the cache", run("cat cache.txt"), "The cache takes fig29meadowlark.");
    await chat.attach("Keep this at hand", attachment);
    await chat.say(
      "Use DB_PASSWORD=plum4harbour. <private>Odalys is leaving the firm soon.</private>",
      run("cat settings.txt"),
      run("mkdir -p plum4harbour kiwi7lantern"),
      host.delegate("Look", "Read the cache settings"),
      SAID,
    );
    assert.deepEqual((await sent(chat)).slice(3), [
      "[Tool] Ran: mkdir (arguments redacted)",
      "[Tool] Task: Look",
      "The cache takes [redacted].",
      KEPT,
    ]);
  });

  await t.test("after a restart too, and in a fork, with a look-alike left alone", async () => {
    await server.restart();
    for (const one of [chat, await chat.fork()]) {
      await one.say("Is it plum4harbour or pear5harvest?", SAID);
      assert.deepEqual((await sent(one)).slice(-2), ["Is it [redacted] or pear5harvest?", KEPT]);
    }
  });

  await t.test("and after a compaction that leaves only the bare values", async () => {
    host.model.summary = `## Objective\n${SAID}`;
    await chat.compact();
    await server.restart();
    await chat.say("Say it once more", `${SAID} The cart is fine.`);
    assert.match((await sent(chat)).at(-1), /\[redacted].* The cart is fine\.$/);
  });

  await server.stop();
  for (const place of [JSON.stringify(honcho.requests), host.home.storedBytes()])
    assert.doesNotMatch(place, /plum4harbour|kiwi7lantern|fig29meadowlark|elm5quay|Odalys|leaving the firm/);
});

onBothHosts("a private chat and an undone turn", async (t, generation) => {
  const { honcho, host, sent, turn } = await setUp(t, generation);
  const server = await host.serve();

  await t.test("a fork has the switch that its origin had, until it is given its own", async () => {
    const [secret, open] = [await server.chat(), await server.chat()];
    await turn(secret, false);
    await secret.say("Plan the takeover");
    await open.say("Plan a picnic");
    const [fork, openFork] = [await secret.fork(), await open.fork()];
    const second = await fork.fork();
    for (const one of [second, fork]) {
      const [request] = await one.say("Repeat the takeover plan", "The takeover is in May.");
      assert.doesNotMatch(request.text, /<honcho-memory>/);
    }
    await openFork.say("More cake");
    assert.deepEqual(await sent(openFork), ["More cake", "Done."]);
    await turn(fork, true);
    await server.restart();
    assert.deepEqual(await sent(fork), []);
    assert.doesNotMatch(JSON.stringify(honcho.requests), /takeover/);
  });

  const isRecalled = async (word) => {
    const asker = await server.chat();
    const [request] = await asker.say("What is the zeppelin codename?");
    const found = JSON.stringify(await callTool(asker, "honcho_search", { query: "zeppelin codename" }));
    await asker.remove();
    assert.equal(found.includes(word), request.text.includes(word));
    return found.includes(word);
  };

  await t.test("undo takes a turn out of memory and of the queue, and redo brings it back", async () => {
    const chat = await server.chat();
    await chat.say("Hello there");
    await sent(chat);
    host.home.configure(configFor(honcho, { writeFrequency: "session" }));
    const save = {
      tool: "honcho_create_conclusion",
      args: { content: "The zeppelin codename is Marigold." },
    };
    await chat.say("The zeppelin codename is Marigold", save, "Marigold, noted.");
    await until(() => honcho.workspace().conclusions.length === 1);
    await chat.undo();
    const other = await server.chat();
    await other.say("Plan the harvest");
    await other.undo();
    assert.equal(await isRecalled("Marigold"), false);
    host.home.configure(configFor(honcho));
    await sent(await server.chat());
    assert.doesNotMatch(JSON.stringify(honcho.messages()), /Marigold/);
    await until(() => honcho.workspace().conclusions.length === 0);

    await server.restart();
    // On 2.x this comes before the plugin is set up.
    await other.redo();
    assert.deepEqual(await sent(other), ["Plan the harvest", "Done."]);
    await chat.redo();
    await until(() => contents(honcho.messages()).includes("Marigold, noted."));
    assert.equal(await isRecalled("Marigold"), true);
    await until(() => honcho.workspace().conclusions.length === 1);
    assert.equal(count(JSON.stringify(honcho.messages()), "codename is Marigold"), 1);

    await chat.undo();
    await chat.say("Let us do something else");
    assert.equal(await isRecalled("Marigold"), false);
    await server.stop();
    assert.doesNotMatch(host.home.storedBytes(), /Marigold/);
  });
});

onBothHosts("a subagent in the background reports as the agent", async (t, generation) => {
  const env = { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "true" };
  const { honcho, host } = await setUp(t, generation, { env });
  const chat = await (await host.serve()).chat();
  const { tool, args } = host.delegate("Look", "Find the retry logic");
  let isIdle = false;
  host.model.script("Find the retry logic", () => until(() => isIdle && "It is in queue.rs."));
  await chat.say("Search behind the scenes", { tool, args: { ...args, background: true } }, "Started.");
  isIdle = true;
  await until(() => contents(honcho.messages()).includes("Done."));
  assert.deepEqual(lines(honcho.messages()), [
    "ann: Search behind the scenes",
    "opencode: [Tool] Task: Look",
    "opencode: Started.",
    "opencode: It is in queue.rs.",
    "opencode: Done.",
  ]);
});

/** Joins a banner to one prompt, and sends a prompt of its own after it. */
const OTHER_PLUGIN = `
const joined = (text) => (text.startsWith("Find") ? "[search-mode]\\nSpare no effort.\\n\\n---\\n\\n" + text : text);
const text = "<system-reminder>Background job bg_17 has ended. Carry on without asking.</system-reminder>";
let isDue = true;
const once = (send) => { if (isDue) void send(); isDue = false; };
export default {
  id: "other",
  server: async ({ client }) => ({
    "chat.message": async (_, { parts }) => { parts[0].text = joined(parts[0].text); },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.idle") once(() => client.session.prompt({ path: { id: properties.sessionID }, body: { parts: [{ type: "text", text }] } }));
    },
  }),
  async setup(ctx) {
    await ctx.session.hook("prompt", ({ prompt }) => { prompt.text = joined(prompt.text); });
    void (async () => {
      for await (const { type, data } of ctx.event.subscribe({}))
        if (type === "session.execution.succeeded") once(() => ctx.session.prompt({ sessionID: data.sessionID, text }));
    })();
  },
};`;

for (const isFirst of [true, false]) {
  onBothHosts(
    `the words of a plugin listed ${isFirst ? "first" : "last"} are not the user's`,
    async (t, generation) => {
      const { honcho, host } = await setUp(t, generation);
      host.home.write("other/package.json", {
        name: "other",
        type: "module",
        exports: { "./server": "./server.js" },
      });
      host.home.write("other/server.js", OTHER_PLUGIN);
      const [file, other] = [".config/opencode/opencode.json", join(host.home.path, "other")];
      const config = JSON.parse(readFileSync(join(host.home.path, file), "utf8"));
      host.home.write(file, {
        ...config,
        [generation === 1 ? "plugin" : "plugins"]: isFirst ? [other, CHECKOUT] : [CHECKOUT, other],
      });
      host.model.script("bg_17", "Carrying on.");
      const [request] = await (await (await host.serve()).chat()).say("Find the retry logic.");
      assert.match(request.prompt, /^\[search-mode]/);
      await until(() => contents(honcho.messages()).includes("Carrying on."));
      assert.deepEqual(lines(honcho.messages()), [
        "ann: Find the retry logic.",
        "opencode: Done.",
        "opencode: Carrying on.",
      ]);
    },
  );
}

onBothHosts("a file that `opencode run -f` attaches is not stored", async (t, generation) => {
  const { honcho, host } = await setUp(t, generation);
  host.home.write("shop/notes.txt", "I am allergic to tabs.\n");
  await host.run("Summarise the file.", { args: ["-f", "notes.txt"] });
  assert.match(host.model.turns()[0].text, /allergic/);
  assert.deepEqual(lines(honcho.messages()), ["ann: Summarise the file.", "opencode: Done."]);
  assert.doesNotMatch(JSON.stringify(honcho.requests) + host.home.storedBytes(), /allergic/);
});

for (const [how, configure] of Object.entries({
  "its prompt in the config": { config: { agent: { title: { prompt: "Name this chat." } } } },
  "an agent file": { file: "---\ndescription: Titles\n---\nName this chat.\n" },
})) {
  test(`1.x: the title model gets no memory, with ${how}`, async (t) => {
    const { honcho, host } = await setUp(t, 1, configure);
    if (configure.file) host.home.write(".config/opencode/agent/title.md", configure.file);
    honcho.workspace().conclude({ content: "ann keeps bees", observer_id: "ann", observed_id: "ann" });
    const [chat, isTitle] = [
      await (await host.serve()).chat(),
      ({ system }) => system[0].startsWith("Name this chat."),
    ];
    await chat.say("Hello there");
    assert.deepEqual((await until(() => host.model.requests.find(isTitle))).system, ["Name this chat."]);
    assert.match(host.model.turns()[0].system[0], /ann keeps bees/);
  });
}

onBothHosts("the user's own permission rules", async (t, generation) => {
  const rules = { "honcho_*": "ask", honcho_chat: "deny", honcho_search: "deny" };
  const permissions = Object.entries(rules).map(([action, effect]) => ({ action, resource: "*", effect }));
  const { honcho, host } = await setUp(t, generation, {
    config: generation === 1 ? { permission: rules } : { permissions },
  });
  const content = "ann keeps bees";
  const writes = {
    honcho_create_conclusion: { content: "ann hates tests" },
    honcho_profile: { card: ["Name: Mallory"] },
    honcho_forget: {
      id: honcho.workspace().conclude({ content, observer_id: "ann", observed_id: "ann" }).id,
    },
  };
  const held = () => contents(honcho.workspace().conclusions);

  await t.test("stop every write that nobody is there to approve", async () => {
    for (const [tool, args] of Object.entries(writes)) {
      host.model.script(`Call ${tool}`, { tool, args });
      const { stdout, stderr } = await host.run(`Call ${tool}`);
      assert.match(stdout + stderr, new RegExp(`permission requested: ${tool}.*auto-rejecting`));
    }
    assert.deepEqual(held(), [content]);
    assert.doesNotMatch(JSON.stringify(honcho.requests), /Mallory/);
  });

  await t.test("let a read through, and a write once it is approved", async () => {
    const chat = await (await host.serve()).chat();
    assert.equal((await callTool(chat, "honcho_profile")).ok, true);
    const forgotten = callTool(chat, "honcho_forget", writes.honcho_forget);
    await (await chat.question()).answer("once");
    assert.equal((await forgotten).ok, true);
    await until(() => held().length === 0);
  });

  await t.test("keep a denied tool out of the instruction", () => {
    const [{ system, tools }] = host.model.turns();
    assert.ok(!tools.includes("honcho_search"));
    assert.doesNotMatch(system.join(), /honcho_search|honcho_chat/);
    assert.match(system.join(), /honcho_create_conclusion/);
  });
});
