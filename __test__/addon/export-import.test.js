// `export --json` on one machine, and `import` on another.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { makeKey, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { exportOf, messagesOf } from "../support/history.js";
import { startHoncho } from "../support/honcho/index.js";
import { clone, machine } from "../support/machines.js";

const QUESTION = "How does the billing worker retry its webhooks?";

/** Chats, facts of each kind, a replaced and a forgotten one, a forgotten message and a private chat. */
async function fill({ home, open, json }) {
  const shop = open({ project: clone(home, "shop") });
  const [chat, blog] = [shop.chat("ses_1"), open({ project: "blog" }).chat("ses_2")];
  const save = async (from, content, more) =>
    (await from.tool("honcho_create_conclusion", { content, ...more })).id;
  await chat.prompt("The billing worker must retry webhooks with jitter.", "msg_1");
  await chat.ran("cargo test billing");
  await save(chat, "Webhooks are signed with HMAC", { scope: "project", pin: true, files: ["src/hooks.rs"] });
  await chat.reply("It now retries webhooks five times.", "msg_2");
  await chat.end();
  await save(chat, "Ann uses pnpm", { replaces: await save(chat, "Ann uses yarn") });
  await blog.prompt("Ann lives in Leeds. Posts are written in AsciiDoc.", "msg_3");
  const leeds = await save(blog, "Ann lives in Leeds");
  await save(blog, "Webhooks are signed with HMAC", { scope: "project" });
  await blog.end();
  await blog.turn("An embarrassing remark about walruses.");
  await json(["flush"]);
  await json(["forget", leeds]);
  await json([
    "forget",
    (await json(["export", "--local"])).messages.find(({ content }) => /walrus/.test(content)).id,
  ]);
  await shop.engine.request({ type: "switch", reach: "chat", on: false, chat: "ses_private" });
  await json(["flush"]);
  return shop;
}

async function carry(from, to, change = (text) => text) {
  return to.home.write("memory.json", change((await from.run(["export", "--json"])).stdout));
}

/** An export without what is particular to its machine. */
function essence({ conclusions, replaced, messages, withheld }) {
  const bare = (rows) => rows.map(({ id, project, ...rest }) => JSON.stringify([project?.name, rest])).sort();
  return { conclusions: bare(conclusions), replaced: bare(replaced), messages: bare(messages), withheld };
}
/** All the memory that a new chat gets. */
const given = (chat, prompt = QUESTION) => chat.prompt(prompt).then(chat.seen);
const withoutIds = (text) => text.replace(/local-[cm]\d+/g, "id").replace(/<\/?honcho[^>]*>/g, "");

test("a new machine recalls the same, at other paths, and a second import changes nothing", async (t) => {
  const [first, second] = [await machine(t), await machine(t)];
  const shop = await fill(first);
  const { code, ...exported } = await first.json(["export"]);
  assert.doesNotMatch(JSON.stringify(exported), /leeds|walrus|git\.example/i);
  const file = await carry(first, second);

  const dry = await second.json(["import", file]);
  assert.deepEqual([dry.total.messages.new, dry.carried.conclusions.new], [exported.messages.length, 3]);
  assert.deepEqual((await second.json(["export"])).messages, []);
  assert.equal((await second.json(["import", file, "--yes"])).imported, exported.messages.length);
  assert.deepEqual(essence(await second.json(["export"])), essence(exported));
  const again = await second.json(["import", file, "--yes"]);
  assert.deepEqual([again.code, again.imported, again.carried.conclusions.new], [0, 0, 0]);
  assert.deepEqual(essence(await second.json(["export"])), essence(exported));

  const seen = async (chat, prompt) => withoutIds(await given(chat, prompt));
  const there = await seen(second.open({ project: clone(second.home, "code/shop", "shop") }).chat());
  assert.match(there, /jitter/);
  assert.match(there, /HMAC/);
  assert.equal(there, await seen(shop.chat()));
  const third = await machine(t);
  const { all } = await third.run(["import", file, "--yes"]);
  assert.match(all, /From the export\s+Messages +[1-9]\d* new/);
  assert.doesNotMatch(all, /Import preview/);
  assert.match(
    await seen(third.open({ project: clone(third.home, "storefront", "shop") }).chat()),
    /HMAC[\s\S]+jitter/,
  );
  const recalled = (project, prompt) => seen(second.open({ project }).chat(), prompt);
  assert.match(
    await recalled("writing/blog", "Are posts written in AsciiDoc?"),
    /Posts are written in AsciiDoc/,
  );
  assert.doesNotMatch(
    await seen(second.open({ project: clone(second.home, "other/shop", "namesake") }).chat()),
    /jitter|HMAC/,
  );
});

test("what was private or forgotten stays so, also where it had already arrived", async (t) => {
  const [first, second] = [await machine(t), await machine(t)];
  const chat = first.chat("ses_1");
  await chat.prompt("Our wholesale margin is thin.", "msg_9");
  await chat.end();
  const { id } = await first.json(["remember", "Ann lives in Leeds"]);
  const older = second.home.write("older.json", (await first.run(["export", "--json"])).stdout);
  await second.json(["import", older, "--yes"]);
  await first.json(["forget", id]);
  await first.json(["forget", (await first.json(["export"])).messages[0].id]);
  await first.engine.request({ type: "switch", reach: "chat", on: false, chat: "ses_private" });

  await second.json(["import", await carry(first, second), "--yes"]);
  const directory = second.home.project();
  second.home.write(
    "history/a.json",
    exportOf(1, { id: "ses_private", directory, texts: ["A secret plan."] }),
  );
  second.home.write(
    "history/b.json",
    exportOf(1, { id: "ses_old", directory, texts: ["Ann lives in Leeds. Hello."] }),
  );
  await second.json(["import", older, "../history", "--yes"]);
  const { conclusions, messages } = await second.json(["export"]);
  assert.deepEqual([conclusions, contents(messages)], [[], ["[forgotten] Hello."]]);
});

test("the same Honcho gets nothing again, and a new one gets everything once", async (t) => {
  const first = await setUpCli(t);
  await fill(first);
  const held = (honcho) => [
    contents(honcho.messages()).sort(),
    contents(honcho.workspace().conclusions).sort(),
  ];
  const [before, { code, ...exported }] = [held(first.honcho), await first.json(["export"])];
  const second = await machine(t, first.honcho);
  const file = await carry(first, second);
  const dry = await second.json(["import", file]);
  assert.deepEqual(
    [dry.total.messages.new, dry.conclusions.local, dry.carried.messages.new],
    [0, 0, exported.messages.length],
  );
  assert.equal((await second.json(["import", file, "--yes"])).code, 0);
  await second.json(["import", "--from", "honcho", "--yes"]);
  assert.deepEqual(held(first.honcho), before);
  assert.deepEqual(
    essence(await second.json(["export", "--local"])),
    essence(await first.json(["export", "--local"])),
  );

  const fresh = await startHoncho();
  t.after(() => fresh.stop());
  const third = await machine(t, fresh);
  for (const imported of [exported.messages.length, 0]) {
    assert.equal((await third.json(["import", file, "--yes"])).imported, imported);
    assert.deepEqual(held(fresh), [contents(exported.messages).sort(), before[1]]);
  }
});

test("an export of format 1 imports, without other people's messages", async (t) => {
  const { home, json, chat } = await machine(t);
  const message = (peerId, content, n, sessionId = SESSION) => ({
    id: `local-m${n}`,
    sessionId,
    peerId,
    content,
    createdAt: `2026-01-02T03:04:0${n}Z`,
  });
  const file = home.write("old.json", {
    workspace: "opencode",
    userPeer: "ann",
    source: "local",
    exportedAt: "2026-02-01T00:00:00Z",
    card: ["Name: Ann"],
    conclusions: [{ id: "local-c1", content: "Ann prefers pnpm to npm", createdAt: "2026-01-02T03:04:05Z" }],
    messages: [
      message("ann", `The billing worker must retry webhooks with jitter. Use ${makeKey("a")}`, 1),
      message("opencode", "Done.", 2),
      message("ann", "Mine.", 3, "team"),
      message("bob", "Not hers.", 4, "team"),
      message("opencode", "For Bob.", 5, "team"),
    ],
  });
  for (const imported of [3, 0]) assert.equal((await json(["import", file, "--yes"])).imported, imported);
  const memory = await given(chat());
  assert.match(memory, /jitter\. Use \[redacted\]/);
  assert.match(memory, /Name: Ann[\s\S]+prefers pnpm/);
  const { card, conclusions, messages } = await json(["export"]);
  assert.deepEqual([card, conclusions[0].createdAt], [["Name: Ann"], "2026-01-02T03:04:05Z"]);
  assert.doesNotMatch(JSON.stringify(messages), /Not hers|For Bob/);
});

for (const [order, has] of [
  [["old.json", "chat.json"], "no"],
  [["chat.json", "old.json"], "no"],
  [["old.json", "chat.json"], "a new"],
  [["chat.json", "old.json"], "a new"],
]) {
  test(`an export of format 1 and history store each message once: ${order}, with ${has} Honcho`, async (t) => {
    const { home, json, honcho } = has === "no" ? await machine(t) : await setUpCli(t);
    const texts = [`Deploy with ${makeKey("a")} today`, "Done.", "yes", "Done.", "yes", "Done."];
    const history = { id: "ses_1", directory: home.project(), texts };
    // Live capture stamped each a little later. It missed the last turn, and history has lost another.
    const said = [...messagesOf(history).slice(0, 4), { role: "user", text: "yes", created: 1e12 }];
    const messages = said.map(({ role, text, created }, at) => ({
      id: `local-m${at}`,
      sessionId: SESSION,
      peerId: role === "user" ? "ann" : "opencode",
      content: text,
      createdAt: new Date(created + (role === "user" ? 30 : 95_000)).toISOString(),
    }));
    const files = {
      "old.json": home.write("old.json", { userPeer: "ann", conclusions: [], messages }),
      "chat.json": home.write("chat.json", exportOf(1, history)),
    };
    const expected = ["Deploy with [redacted] today", ...texts.slice(1), "yes"].sort();
    for (const name of [...order, ...order]) await json(["import", files[name], "--yes"]);
    assert.deepEqual(contents((await json(["export", "--local"])).messages).sort(), expected);
    if (honcho) assert.deepEqual(contents(honcho.messages()).sort(), expected);
  });
}

test("exclusions and the selection apply, and namesakes stay apart", async (t) => {
  const [first, second] = [await machine(t), await machine(t, undefined, { excludePaths: ["~/clients"] })];
  for (const project of ["work/api", "play/api", clone(first.home, "bank")]) {
    await first.open({ project }).chat().turn(`The gateway of ${project} uses throttling.`);
  }
  clone(second.home, "clients/acme", "bank");
  const file = await carry(first, second);
  const counts = async (...argv) => (await second.json(["import", file, ...argv])).carried.messages;
  assert.equal((await counts("--until", "2020-01-01")).new, 0);
  assert.equal((await counts("--project", second.home.project("new/play/api"))).new, 2);
  assert.deepEqual(await counts("--yes"), { new: 4, alreadyThere: 0, excluded: 2 });
  const recall = await given(
    second.open({ project: "new/play/api" }).chat(),
    "Does the gateway use throttling?",
  );
  assert.deepEqual([/play\/api/.test(recall), /work\/api/.test(recall)], [true, false]);
});

test("a file that was saved again imports, and a broken one is named with its cause", async (t) => {
  const [first, second] = [await machine(t), await machine(t)];
  await first.chat().turn("Café ☕");
  const whole = (await first.run(["export", "--json"])).stdout;
  for (const [content, cause] of [
    [whole.slice(0, -20), /ends too early/],
    [whole.replace('"format":2', '"format":3'), /update opencode-honcho/],
    [whole.replace(/"createdAt":"[^"]+"/, '"createdAt":"today"'), /createdAt of local-m1/],
    [(await first.run(["export"])).stdout, /Markdown/],
  ]) {
    const { code, skipped, imported } = await second.json([
      "import",
      second.home.write("bad", content),
      "--yes",
    ]);
    assert.deepEqual([code, imported], [1, 0]);
    assert.match(skipped[0].cause, cause);
  }
  const reversed = Object.fromEntries(Object.entries(JSON.parse(whole)).reverse());
  const file = join(second.home.path, "saved.json");
  writeFileSync(file, `\ufeff${JSON.stringify(reversed, null, 4).replaceAll("\n", "\r\n")}`, "utf16le");
  await second.json(["import", file, "--yes"]);
  assert.deepEqual(contents((await second.json(["export"])).messages), ["Café ☕", "Done."]);
});

test("a chat that went through several sessions is restored in the order said", async (t) => {
  const { home, json } = await machine(t);
  const message = (at) => ({
    id: `local-m${at}`,
    key: `msg_${at}:0`,
    sessionId: `branch-${at % 2}`,
    peerId: "ann",
    kind: "prompt",
    chat: "ses_1",
    content: `Step ${at}`,
    createdAt: new Date(Date.UTC(2026, 0, 1, 0, at)).toISOString(),
  });
  const said = Array.from({ length: 250 }, (_, at) => message(at));
  const messages = said.toSorted((a, b) => a.sessionId.localeCompare(b.sessionId));
  await json(["import", home.write("memory.json", { userPeer: "ann", conclusions: [], messages }), "--yes"]);
  const row = ({ id }) => Number(id.slice("local-m".length));
  const restored = (await json(["export"])).messages;
  assert.deepEqual(contents(restored), contents(messages));
  assert.deepEqual(contents(restored.sort((a, b) => row(a) - row(b))), contents(said));
});

test("a message without a letter is carried like any other", async (t) => {
  const [first, second] = [await machine(t), await machine(t)];
  await first.chat().turn("👍", "?");
  await second.json(["import", await carry(first, second), "--yes"]);
  assert.deepEqual(contents((await second.json(["export"])).messages), ["👍", "?"]);
});
