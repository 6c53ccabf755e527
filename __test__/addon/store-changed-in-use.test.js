// A store that is restored, deleted or locked under a running plugin, and imports that overlap.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { onPath } from "../../scripts/lib/run.js";
import { BIN } from "../support/cli.js";
import { contents, setUp } from "../support/engine.js";
import { textsOf } from "../support/history.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { expected, held, importer } from "../support/import.js";
import { until } from "../support/wait.js";

const NEEDS_SQLITE = { skip: !onPath("sqlite3") && "needs sqlite3" };
const storeOf = (home) => join(home.state, "memory.db");

test("a backup that is restored under a running plugin sends nothing twice", NEEDS_SQLITE, async (t) => {
  const { honcho, home, chat, drained } = await setUp(t, { settings: { writeFrequency: "turn" } });
  const sqlite = (order) =>
    execFileSync("sqlite3", [storeOf(home), ".timeout 5000", order], { cwd: home.path });
  const talk = chat();
  await talk.prompt("first");
  await until(async () => (await talk.tool("honcho_status")).queue.waiting === 1);
  sqlite(".backup backup.db");
  await talk.end();
  await drained();
  sqlite(".restore backup.db");
  await talk.turn("second");
  await until(() => contents(honcho.messages()).includes("Done."));
  assert.deepEqual(contents(honcho.messages()), ["first", "second", "Done."]);
});

test("a backup that is restored just after a kill sends nothing twice", async (t) => {
  const { honcho, home, open, chat, engine } = await setUp(t);
  const [folder, backup] = [dirname(home.state), join(home.path, "backup")];
  await honcho.stop();
  await chat().prompt("first");
  await chat().tool("honcho_create_conclusion", { content: "Ann keeps bees" });
  await engine.dispose();
  cpSync(folder, backup, { recursive: true });
  await honcho.start();

  const writes = [ADD_MESSAGES, "POST conclusions"];
  const late = writes.map((on) => honcho.fault({ on, drop: 5_000 }));
  const env = { ...home.env, TMPDIR: tmpdir(), TMP: tmpdir() };
  const sender = spawn(process.execPath, [BIN, "flush"], { cwd: home.project(), env });
  await until(() => writes.every((route) => honcho.requestsTo(route).length > 0));
  sender.kill("SIGKILL");
  await once(sender, "close");
  for (const end of late) end();
  rmSync(folder, { recursive: true });
  renameSync(backup, folder);

  const restored = open({ timeScale: 0.5 });
  await restored.engine.start();
  await restored.drained();
  assert.deepEqual(
    writes.map((route) => honcho.requestsTo(route).length),
    [1, 1],
  );
  assert.deepEqual(contents([...honcho.messages(), ...honcho.workspace().conclusions]), [
    "first",
    "Ann keeps bees",
  ]);
});

for (const [what, path] of Object.entries({ folder: (home) => home.state, file: storeOf })) {
  test(`a message is not lost to one in flight when the store's ${what} is deleted`, async (t) => {
    const { honcho, home, chat } = await setUp(t);
    honcho.fault({ on: ADD_MESSAGES, delay: 1500, times: 1 });
    await chat().prompt("first");
    await until(() => honcho.requestsTo(ADD_MESSAGES).length);
    rmSync(path(home), { recursive: true });
    await chat().prompt("second");
    await until(() => honcho.messages().length === 2, "both messages", 20_000);
    assert.deepEqual(contents(honcho.messages()), ["first", "second"]);
  });
}

test("tools say that the store is locked, and what was said meanwhile is kept", NEEDS_SQLITE, async (t) => {
  const { honcho, home, chat, drained } = await setUp(t);
  const talk = chat();
  await talk.turn("I deploy with kamal");
  await drained();
  const holder = spawn("sqlite3", [storeOf(home)]);
  t.after(() => holder.kill());
  holder.stdin.write(".timeout 5000\nBEGIN IMMEDIATE; SELECT 'held';\n");
  await once(holder.stdout, "data");

  for (const text of ["one", "two", "three"]) await talk.turn(text);
  const saved = await talk.call("honcho_create_conclusion", { content: "Ann likes tea" });
  assert.match(saved.output, /memory\.db is locked by another program/);
  assert.match((await talk.call("honcho_search", { query: "kamal" })).output, /I deploy with kamal/);

  holder.stdin.end();
  await until(() => honcho.messages().length === 8);
  assert.deepEqual(honcho.workspace().conclusions, []);
});

test("a change of settings says who holds the config file's lock, and does not wait it out", async (t) => {
  const { home, engine } = await setUp(t);
  const [lock, before] = [home.write(".honcho/config.json.lock", "1:theirs"), readFileSync(home.configPath)];
  const set = () => engine.request({ type: "set", key: "contextTokens", text: "900" });
  assert.match(JSON.stringify(await set()), /another program holds .*config\.json\.lock/);
  assert.deepEqual(readFileSync(home.configPath), before);
  rmSync(lock);
  await set();
  assert.match(readFileSync(home.configPath, "utf8"), /900/);
});

test("an exit in mid-delivery logs no fault", async (t) => {
  const { honcho, home, open } = await setUp(t);
  honcho.latency = 5;
  for (let run = 0; run < 10; run++) {
    const { engine, chat } = open();
    await chat().turn(`turn ${run}`);
    await engine.dispose();
  }
  const log = join(home.state, "memory.log");
  assert.equal(honcho.messages().length, 20);
  assert.doesNotMatch(existsSync(log) ? readFileSync(log, "utf8") : "", /store has stopped/);
});

for (const cancelled of ["first", "second"]) {
  test(`cancelling the ${cancelled} of two imports leaves the other whole`, async (t) => {
    const { honcho, home, open } = await setUp(t);
    const chatOf = (id) => ({ id: `ses_${id}`, directory: home.project(), texts: textsOf(id, 250) });
    const slow = honcho.fault({ on: ADD_MESSAGES, delay: 500 });
    async function start(name) {
      const [chats, stop, shown] = [[chatOf(name), chatOf("both")], new AbortController(), []];
      const history = importer(open().engine, chats);
      const done = history.run({ signal: stop.signal, update: (text) => shown.push(text) });
      await until(() => shown.length && honcho.requestsTo(ADD_MESSAGES).length);
      return { chats, stop, done };
    }
    const { [cancelled]: loser, ...rest } = { first: await start("first"), second: await start("second") };
    loser.stop.abort();
    await loser.done;
    slow();
    const [{ chats, done }] = Object.values(rest);
    assert.deepEqual((await done).failures, []);
    for (const chat of chats) assert.deepEqual(held(honcho, chat), expected(chat));
  });
}
