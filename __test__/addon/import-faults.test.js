// Imports that are cancelled, refused or cut off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { contents, setUp } from "../support/engine.js";
import { START, textsOf } from "../support/history.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { expected, held, importer, marks, reportText } from "../support/import.js";
import { until } from "../support/wait.js";

const chatsIn = (directories, count, length) =>
  Array.from({ length: count }, (_, n) => ({
    id: `ses_${n}`,
    directory: directories[n % directories.length],
    texts: textsOf(n, length),
    start: START + n,
  }));

function assertWhole(honcho, chats) {
  for (const chat of chats) assert.deepEqual(held(honcho, chat), expected(chat));
}

test("cancelling stops the upload but not live turns, and the next import finishes", async (t) => {
  const { honcho, home, engine, chat, drained } = await setUp(t);
  const chats = chatsIn([home.project(), home.project("blog")], 40, 100);
  const [history, stop, shown] = [importer(engine, chats), new AbortController(), []];
  const { offers } = await history.pass();
  const slow = honcho.fault({ on: ADD_MESSAGES, delay: 400 });
  const running = history.pass(offers[0].confirmed, {
    signal: stop.signal,
    update: (text) => shown.push(text),
  });
  await until(() => /^[1-9]\d+ of 4,000 messages, \d+ a second, .+ left$/.test(shown.at(-1)));
  await chat().prompt("A live prompt.");
  stop.abort();
  const { report } = await running;
  const requested = honcho.requestsTo(ADD_MESSAGES).length;
  assert.equal(report.title, "Import cancelled");

  await drained();
  await until(() => contents(honcho.messages()).includes("A live prompt."));
  // One for each session may have been leaving, and one is the live prompt's.
  assert.ok(honcho.requestsTo(ADD_MESSAGES).length <= requested + 3);
  assert.ok(honcho.messages().length < 3_000);
  assertWhole(
    honcho,
    chats.filter(({ id }) => marks(home)[`opencode::${id}`]),
  );

  slow();
  await history.run();
  assertWhole(honcho, chats);
  assert.equal(Object.keys(marks(home)).length, chats.length);
  assert.deepEqual(await drained(), { waiting: 0, held: 0, setAside: 0, local: 0, localElsewhere: 0 });
});

test("failures are listed by chat with their cause, and the rest go on", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const [good, poisoned, unreadable, misshapen] = chatsIn([home.project()], 4, 6);
  const shutOut = { id: "ses_blog", directory: home.project("blog"), texts: textsOf("blog", 6) };
  const history = importer(engine, [
    good,
    poisoned,
    { ...unreadable, read: () => Promise.reject(new Error("the database is locked")) },
    { ...misshapen, read: () => [{ parts: [] }] },
    shutOut,
  ]);
  honcho.poison = { text: poisoned.texts[2], status: 422 };
  honcho.workspace().ensureSession("per-directory-opencode-blog-opencode").record.is_active = false;

  const { summary, report } = await history.pass((await history.pass()).offers[0].confirmed);
  assert.deepEqual(Object.fromEntries(summary.failures.map(({ chat, cause }) => [chat, cause])), {
    [poisoned.id]: "1 not sent: Honcho refused the request (HTTP 422)",
    [unreadable.id]: "not read: the database is locked",
    [misshapen.id]: "not read: a message lacks its id, role or time",
    [shutOut.id]: "6 not sent: Honcho does not have that session, peer or conclusion",
  });
  assert.match(reportText(report), /with failures[\s\S]+Chat ses_1 \(ses_1\): 1 not sent/);
  assert.deepEqual([summary.imported, Object.keys(marks(home))], [11, ["opencode::ses_0"]]);

  honcho.poison = undefined;
  honcho.workspace().purge("per-directory-opencode-blog-opencode");
  await until(async () => (await importer(engine, [good, poisoned, shutOut]).run()).failures.length === 0);
  assert.deepEqual(
    contents(honcho.messages()).sort(),
    [good, poisoned, shutOut].flatMap(({ texts }) => texts).sort(),
  );
});

test("passing faults are ridden out, with nothing sent twice", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const chats = chatsIn([home.project(), home.project("blog")], 6, 80);
  honcho.fault({ on: "POST sessions/list", status: 429, headers: { "retry-after": "0" }, times: 2 });
  for (const rule of [
    { drop: "after" },
    { drop: 200 },
    { status: 503 },
    { after: { status: 502, html: true } },
  ]) {
    honcho.fault({ on: ADD_MESSAGES, times: 1, ...rule });
  }
  assert.equal((await importer(engine, chats).run()).imported, 480);
  assertWhole(honcho, chats);
});

test("an outage ends a dry run without an offer, and an import with an empty queue", async (t) => {
  const { honcho, home, engine, status } = await setUp(t, { timeScale: 0.02 });
  const chats = chatsIn([home.project()], 3, 10);
  const [history, shown] = [importer(engine, chats), []];
  await honcho.stop();
  const blind = await history.pass();
  assert.deepEqual([blind.offers, blind.report.title], [[], "Import stopped"]);
  assert.match(blind.summary.stopped, /cannot reach/);

  await honcho.start();
  const back = honcho.fault({ on: ADD_MESSAGES, status: 503 });
  assert.match((await history.run({ update: (text) => shown.push(text) })).stopped, /unavailable/);
  assert.ok(shown.some((text) => text.includes("waiting: Honcho is unavailable")));
  assert.deepEqual([(await status()).queue.waiting, marks(home)], [0, {}]);

  back();
  await history.run();
  assertWhole(honcho, chats);
});

test("turning memory off stops an import", async (t) => {
  const { honcho, home, engine, configure, status } = await setUp(t);
  const history = importer(engine, chatsIn([home.project()], 5, 100));
  honcho.fault({ on: ADD_MESSAGES, delay: 500 });
  const running = history.run();
  await until(() => honcho.requestsTo(ADD_MESSAGES).length);
  configure({ saveMessages: false });
  assert.match((await running).stopped, /recall only/);
  assert.equal((await status()).queue.waiting, 0);
});

test("two processes that import at once send each message once", async (t) => {
  const { honcho, home, engine, open } = await setUp(t);
  const chats = chatsIn([home.project(), home.project("blog")], 10, 60);
  const summaries = await Promise.all(
    [engine, open({ project: "blog" }).engine].map((one) => importer(one, chats).run()),
  );
  assert.deepEqual(
    summaries.flatMap(({ failures }) => failures),
    [],
  );
  assertWhole(honcho, chats);
});

test("a second window cannot take over a running import", async (t) => {
  const { honcho, home, engine } = await setUp(t);
  const chats = chatsIn([home.project()], 1, 2);
  honcho.fault({ on: ADD_MESSAGES, delay: 1_000 });
  const running = importer(engine, chats).run();
  await until(() => honcho.requestsTo(ADD_MESSAGES).length);
  await assert.rejects(importer(engine, chats).preview(), /another window/);
  assert.equal((await running).imported, 2);
});
