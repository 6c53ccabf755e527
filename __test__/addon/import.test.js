// What an import previews and sends, and where.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { DAY, exportOf, messagesOf, START, textsOf } from "../support/history.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { expected, held, importer, marks, reportText } from "../support/import.js";

const SECRET = ["ghp", "9Zq4Lm7Xw2Rt8Vb5Nc1K9Zq4Lm7Xw2Rt8Vb5"].join("_");
const counts = (fresh, alreadyThere, excluded) => ({ new: fresh, alreadyThere, excluded });
const sessionsOf = (honcho) => [...new Set(honcho.messages().map((message) => message.session_id))].sort();
const writes = (honcho) => honcho.requests.filter(({ route }) => !route.endsWith("/list"));

for (const generation of [1, 2]) {
  test(`${generation}.x history is previewed, sent with its own times, and sent once`, async (t) => {
    const { honcho, home, engine, chat } = await setUp(t, { settings: { excludePaths: ["~/payroll"] } });
    const chats = [
      { id: "ses_a", directory: home.project(), texts: ["We deploy the cart with Nomad.", "Noted."] },
      { id: "ses_b", directory: home.project("blog"), texts: textsOf("b", 250), start: START + DAY },
      { id: "ses_c", directory: home.project("payroll"), texts: textsOf("c", 4) },
      {
        id: "ses_d",
        directory: home.project(),
        texts: [`Use ${SECRET} <private>x</private>`],
        start: START + 9 * DAY,
      },
    ];
    const history = importer(engine, chats, { generation });

    const { summary, report } = await history.pass();
    assert.deepEqual(summary.destination, { endpoint: honcho.url, workspace: "opencode", userPeer: "ann" });
    const [blog, payroll, shop] = summary.projects;
    assert.deepEqual([blog.messages, payroll.messages], [counts(250, 0, 0), counts(0, 0, 4)]);
    assert.deepEqual(shop, {
      path: home.project(),
      sessions: [SESSION],
      chats: counts(2, 0, 0),
      messages: counts(3, 0, 0),
      first: "2025-01-01T00:00:00Z",
      last: "2025-01-10T00:00:00Z",
      tokens: 14,
      secrets: 2,
    });
    assert.match(
      reportText(report),
      /253 new, 0 already there, 4 excluded\n.*2025-01-01 to 2025-01-10\n.*2 secrets.*\n.*costs money/,
    );
    assert.deepEqual([writes(honcho), marks(home)], [[], {}]);
    assert.doesNotMatch(JSON.stringify(honcho.requests), /ses_c/);

    assert.equal((await history.run()).imported, 253);
    assert.deepEqual(held(honcho, chats[0]), expected(chats[0]));
    assert.deepEqual(held(honcho, chats[1]), expected(chats[1]));
    assert.equal(honcho.messages().length, 253);
    assert.deepEqual(honcho.messages().find(({ content }) => content === "Noted.").metadata, {
      source: "opencode-sdk",
      openCodeSessionId: "ses_a",
      backfill: true,
      messageKey: "msg_ax00001:0",
    });
    assert.equal(honcho.workspace().isObserved(SESSION, "opencode"), false);
    assert.deepEqual(marks(home), {
      "opencode::ses_a": START + 600_000,
      "opencode::ses_b": START + DAY + 249 * 600_000,
      "opencode::ses_d": START + 9 * DAY,
    });

    const before = writes(honcho).length;
    assert.deepEqual((await history.run()).total.messages, counts(0, 253, 4));
    assert.equal(writes(honcho).length, before);

    chats[0].texts.push("And the blog?");
    assert.equal((await importer(engine, chats, { generation }).run()).imported, 1);
    assert.deepEqual(held(honcho, chats[0]), expected(chats[0]));
    const later = chat();
    await later.prompt("What do we deploy the cart with?");
    assert.match(await later.seen(), /with Nomad/);
    await engine.dispose();
    assert.ok(!home.storedBytes().includes(SECRET) && !JSON.stringify(honcho.requests).includes(SECRET));
  });
}

test("it can be narrowed to this project or a period, and a part of a chat is not marked", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const texts = [0, 1, 2].map((day) => ({ text: `Day ${day}.`, created: START + day * DAY }));
  const chats = [
    { id: "ses_a", directory: join(home.project(), "src"), texts, info: { path: "src" } },
    { id: "ses_b", directory: home.project("blog"), texts: ["Blog."], start: START + DAY },
  ];
  await importer(engine, chats, {
    selection: { project: ".", since: "2025-01-02", until: "2025-01-02" },
  }).run();
  assert.deepEqual([contents(honcho.messages()), marks(home)], [["Day 1."], {}]);
  await assert.rejects(importer(engine, chats, { selection: { since: "2/1/2025" } }).preview(), /2026-01-31/);
  assert.equal((await importer(engine, chats).run()).imported, 3);
});

test("live turns are not sent again, and turns made while memory was off stay out", async (t) => {
  const { honcho, home, engine, chat, configure, drained } = await setUp(t);
  const mixed = { id: "ses_a", directory: home.project(), texts: textsOf("a", 6) };
  const hidden = { id: "ses_b", directory: home.project(), texts: textsOf("b", 2) };
  const [live, [, , prompt, reply, unsaved]] = [chat(mixed.id), messagesOf(mixed)];
  await live.prompt(prompt.text, prompt.id);
  await live.reply(reply.text, reply.id);
  await drained();
  configure({ enabled: false });
  await live.prompt(unsaved.text, unsaved.id);
  await assert.rejects(importer(engine, [mixed]).preview(), /off everywhere/);
  configure({});
  await engine.request({ type: "switch", reach: "chat", on: false, chat: hidden.id });

  const { total } = await importer(engine, [mixed, hidden]).run();
  assert.deepEqual([total.messages, total.chats], [counts(2, 2, 4), counts(1, 0, 1)]);
  assert.deepEqual(contents(honcho.messages()).sort(), mixed.texts.slice(0, 4).sort());
});

test("a broken setting does not let import take a turn that was meant to stay out", async (t) => {
  const { honcho, home, engine, chat, open, configure } = await setUp(t);
  const names = ["wanted", "private", "variable", "earlier", "readable", "partly"];
  const chats = names.map((name) => ({
    id: `ses_${name}`,
    directory: home.project(),
    texts: textsOf(name, 2),
  }));
  const [wanted, hidden, variable, earlier, readable, partly] = chats;
  const type = (into, typed) => into(typed.id).prompt(typed.texts[0], messagesOf(typed)[0].id);
  const turn = (on) => engine.request({ type: "switch", reach: "chat", on, chat: hidden.id });

  await turn(false);
  home.configure("{ oops");
  await type(chat, wanted);
  await type(chat, hidden);
  await type(open({ env: { HONCHO_ENABLED: "false" } }).chat, variable);
  configure({ enabled: false });
  await chat().prompt("Off, and known to be.");
  home.configure("{ oops");
  await type(chat, earlier);
  configure({ saveMessages: false, redactPatterns: ["("] });
  await type(open().chat, readable);
  configure({ enabled: false, localRetentionDays: "forever" });
  await type(open().chat, partly);
  configure({});
  await turn(true);

  await importer(engine, chats).run();
  assert.deepEqual(contents(honcho.messages()), wanted.texts);
});

test("forks' copies, subagents, synthetic parts, commands and stray keys stay out", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const directory = home.project();
  home.write(
    "shop/.opencode/commands/ship.md",
    "---\ndescription: x\n---\nRun the tests, then ship this branch to $1",
  );
  const original = [{ text: "Read this.", synthetic: "The attached file." }, "Read."];
  const fork = { title: "Cart (fork #1)", time: { created: START + 700_000, updated: START + DAY } };
  const commands = [
    "Run the tests, then ship this branch to prod",
    "Shipped.",
    "A template that only the host knows about: x",
  ];
  const chats = [
    { id: "ses_a", directory, texts: original },
    { id: "ses_b", directory, texts: [...original, "In the fork."], info: fork },
    { id: "ses_c", directory, texts: textsOf("subagent", 2), info: { parentID: "ses_a" } },
    {
      id: "ses_d",
      directory,
      texts: [...commands, "Ok.", "/honcho:setup hunter22", "Is hunter22 a key?"],
      start: START + DAY,
    },
  ];
  await importer(engine, chats, {
    templates: ["A template that only the host knows about: $ARGUMENTS"],
  }).run();
  assert.deepEqual(contents(honcho.messages()), ["Read this.", "Read.", "In the fork.", "Shipped.", "Ok."]);
});

test("what the incumbent uploaded is found in any session, and joins local recall", async (t) => {
  const { honcho, home, engine, chat } = await setUp(t, { settings: { sessionStrategy: "git-branch" } });
  const long = "word ".repeat(6_000);
  const attached = { text: `The zebra key is ${SECRET}`, synthetic: "A file." };
  const texts = [attached, long, "yes", "Done.", "yes", "Done.", "yes", "Done."];
  const [live, imported] = ["ses_a", "ses_b"].map((id) => ({ id, directory: home.project(), texts }));
  const upload = (session, { role, text, synthetic, created }, metadata) => {
    const whole = synthetic ? `${text}\n${synthetic}` : text.trim();
    const content = whole.length > 25_000 ? `${whole.slice(0, 24_997)}...` : whole;
    const peer_id = role === "user" ? "ann" : "opencode";
    honcho.workspace().addMessage(session, { content, peer_id, metadata, created_at: created });
  };
  // An outage lost the second turn, and the branch changed after it.
  for (const [at, message] of messagesOf(live).entries()) {
    const metadata = { source: "opencode", sessionId: live.id, messageId: at % 2 ? message.id : undefined };
    const session = `git-branch-opencode-${at < 2 ? "long-gone" : "main"}-opencode`;
    if (at !== 2 && at !== 3) upload(session, { ...message, created: message.created + 40 }, metadata);
  }
  upload(
    "git-branch-opencode-main-opencode",
    { text: "[Tool] Ran: make", created: START },
    { sessionId: live.id, tool: "bash" },
  );
  // Its import sent the chat whole, twice, before the last turn.
  for (const message of [4, 6].flatMap((count) => messagesOf(imported).slice(0, count))) {
    upload("per-directory-opencode-old-worktree-opencode", message, {
      backfill: true,
      openCodeSessionId: imported.id,
    });
  }
  for (let n = 0; n < 120; n++) honcho.workspace().ensureSession(`another-tools-${n}`);
  upload("the-last-session", messagesOf(imported)[6], { backfill: true, openCodeSessionId: imported.id });

  const summary = await importer(engine, [live, imported]).run();
  const ours = honcho.messages().filter(({ metadata }) => metadata.messageKey);
  assert.deepEqual(
    ours.map(({ metadata }) => metadata.messageKey),
    ["msg_ax00002:0", "msg_ax00003:0", "msg_bx00007:0"],
  );
  assert.deepEqual([summary.total.messages, summary.onlyInHoncho], [counts(3, 13, 0), 13]);
  assert.deepEqual(sessionsOf({ messages: () => ours }), ["git-branch-opencode-shop-opencode"]);
  await honcho.stop();
  const recalled = await chat().prompt("What was the zebra key about?");
  assert.match(recalled, /The zebra key is \[redacted/);
});

test("a deleted store and a second machine repeat nothing, and a new destination gets everything", async (t) => {
  const { honcho, home, engine, open, configure } = await setUp(t);
  const chat = {
    id: "ses_a",
    directory: home.project(),
    texts: [...textsOf("a", 230), "word ".repeat(12_000)],
  };
  await importer(engine, [chat]).run();
  await engine.dispose();
  rmSync(home.state, { recursive: true });
  const restarted = open().engine;
  assert.deepEqual((await importer(restarted, [chat]).run()).total.messages, counts(0, 231, 0));

  const second = await setUp(t, { honcho: false, config: configFor(honcho) });
  await importer(second.engine, [{ ...chat, directory: second.home.project("shop-clone") }]).run();
  assert.equal(honcho.messages().length, 233);

  configure({ workspace: "Team" });
  await importer(restarted, [chat]).run();
  assert.equal(honcho.messages("team").length, 233);
  assert.deepEqual(Object.keys(marks(home)), ["opencode::ses_a", "Team::ses_a"]);

  const other = await startHoncho();
  t.after(() => other.stop());
  home.configure(configFor(other));
  await importer(restarted, [chat]).run();
  assert.equal(other.messages().length, 233);
});

test("text that OpenCode can hold and Honcho cannot is sent all the same", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const texts = ["Cut \ud83d", "a\0b <|endoftext|>", "x ".repeat(5_300_000)];
  const chat = { id: "ses_a", directory: home.project(), texts, info: { title: "Cut \ud83d" } };
  const { imported, failures, notes } = await importer(engine, [chat]).run();
  assert.deepEqual([imported, failures], [2, []]);
  assert.match(contents(honcho.messages()).join("/"), /^Cut \ufffd\/ab <.\|endoftext\|>$/);
  assert.match(notes[0], /ses_a has a message over the limit of 10 MB/);
});

test("nothing is sent to a destination that the preview did not show", async (t) => {
  const { honcho, home, engine, configure } = await setUp(t);
  const history = importer(engine, [{ id: "ses_a", directory: home.project(), texts: ["Hello."] }]);
  const { offers } = await history.pass();
  configure({ workspace: "shared" });
  assert.match((await history.pass(offers[0].confirmed)).summary.stopped, /destination changed/);
  assert.deepEqual(writes(honcho), []);
});

test("a dry run claims no session id, and foretells those that the import uses", async (t) => {
  const { honcho, home, engine, open, chat } = await setUp(t);
  const chats = ["gone", "old", "new"].map((folder, day) => ({
    id: `ses_${folder}`,
    directory: folder === "gone" ? join(home.path, "gone/api") : home.project(`${folder}/api`),
    texts: [folder],
    start: START + (folder === "gone" ? 9 : day) * DAY,
  }));
  const foretold = async () =>
    (await importer(engine, chats).preview()).projects.map(({ sessions }) => sessions[0]);
  const api = "per-directory-opencode-api-opencode";
  const shape = (sessions) =>
    sessions.map((session) => (session === api ? "plain" : session.replace(/[0-9a-f]{8}$/, "")));
  assert.deepEqual(shape(await foretold()), [`${api}-`, "plain", `${api}-`]);

  const older = open({ project: "old/api" });
  await older.chat().turn("Live.");
  await older.drained();
  assert.deepEqual(sessionsOf(honcho), [api]);
  const sessions = await foretold();
  assert.deepEqual(shape(sessions), [`${api}-`, `${api}-`, "plain"]);
  await importer(engine, chats).run();
  const sessionOf = (text) => honcho.messages().find(({ content }) => content === text).session_id;
  assert.deepEqual(["gone", "new", "old"].map(sessionOf), sessions);
  assert.equal((await chat().tool("honcho_status")).sessionKey, SESSION);
});

test("deleted directories and worktrees go where they would have, and stay excluded", async (t) => {
  const { honcho, home, engine } = await setUp(t, { settings: { excludePaths: ["~/payroll"] } });
  const worktreeOf = (main) => ({ projectID: main, project: { worktree: home.project(main) } });
  const git = (...args) =>
    execFileSync("git", ["-C", home.project(), ...args], { env: { ...home.env, PATH: process.env.PATH } });
  git("-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-q", "--allow-empty", "-m", "Start");
  git("worktree", "add", "-q", join(home.path, "living"));
  const chats = [
    { id: "ses_a", directory: join(home.path, "mono/packages/api"), info: { path: "packages/api" } },
    { id: "ses_b", directory: join(home.path, "trees/fix"), info: worktreeOf("shop") },
    { id: "ses_c", directory: join(home.path, "trees/raise"), info: worktreeOf("payroll") },
    { id: "ses_d", directory: join(home.path, "living") },
  ].map((chat) => ({ ...chat, texts: [chat.id] }));
  await importer(engine, chats).run();
  assert.deepEqual(
    Object.fromEntries(honcho.messages().map(({ content, session_id }) => [content, session_id])),
    {
      ses_a: "per-directory-opencode-packages-api-opencode",
      ses_b: SESSION,
      ses_d: SESSION,
    },
  );
});

test("the state file keeps what it had, and a damaged one is named and left alone", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const [first, second] = ["ses_a", "ses_b"].map((id) => ({ id, directory: home.project(), texts: [id] }));
  const theirs = { imported: { "opencode::ses_a": START, "other::ses_z": 5 }, later: [1] };
  const [real, link] = [
    home.write("dotfiles/state.json", theirs),
    join(home.path, ".honcho/opencode-import-state.json"),
  ];
  symlinkSync(real, link);
  assert.equal(exportOf(1, first).info.time.updated, START);
  await importer(engine, [first, second]).run();
  assert.deepEqual(contents(honcho.messages()), ["ses_a", "ses_b"]);
  theirs.imported["opencode::ses_b"] = START;
  assert.equal(readFileSync(link, "utf8"), `${JSON.stringify(theirs, null, 2)}\n`);
  assert.ok(lstatSync(link).isSymbolicLink());

  for (const [at, damaged] of ['{"imported": {"a": 1', '{"imported": []}'].entries()) {
    home.write("dotfiles/state.json", damaged);
    const history = importer(engine, [{ ...first, id: `ses_${at}` }]);
    assert.ok(reportText((await history.pass()).report).includes(`${link} is damaged`));
    assert.equal((await history.run()).imported, 1);
    assert.equal(readFileSync(real, "utf8"), damaged);
  }
});

test("a session is set up once, however many chats it has", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const directories = ["a", "b", "c", "d"].map((name) => home.project(name));
  const chats = Array.from({ length: 20 }, (_, n) => ({
    id: `ses_${n}`,
    directory: directories[n % 4],
    texts: textsOf(n, 60),
    start: START + n,
  }));
  await importer(engine, chats).run();
  const batches = honcho.requestsTo(ADD_MESSAGES);
  assert.equal(honcho.messages().length, 1_200);
  assert.ok(batches.length <= chats.length, `${batches.length} batches`);
  assert.equal(honcho.requestsTo("POST sessions").length, directories.length);
});
