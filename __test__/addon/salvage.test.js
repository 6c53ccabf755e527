// What a new store takes over from a corrupt one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { onPath } from "../../scripts/lib/run.js";
import { setUpCli } from "../support/cli.js";
import { contents } from "../support/engine.js";
import { until } from "../support/wait.js";

const NEEDS_SQLITE = { skip: !onPath("sqlite3") && "needs sqlite3" };
const PAGE = 4096;
const storeOf = (home) => join(home.state, "memory.db");
const query = (home, sql) => execFileSync("sqlite3", [storeOf(home), sql], { encoding: "utf8" });

function damagePage(home, pageIn) {
  const bytes = readFileSync(storeOf(home));
  const start = pageIn(bytes) * PAGE;
  writeFileSync(storeOf(home), bytes.fill(0xab, start, start + PAGE));
}

function damageTable(home, table) {
  const root = Number(query(home, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`));
  damagePage(home, () => root - 1);
}

test("facts, messages, secrets' shapes and forks' switches are all kept", NEEDS_SQLITE, async (t) => {
  const { home, chat, engine, json, open } = await setUpCli(t, { honcho: false });
  const talk = chat();
  const save = async (content, more) =>
    (await talk.tool("honcho_create_conclusion", { content, ...more })).id;
  await talk.turn("Log in with DB_PASSWORD=plum4harbour");
  await save("Ann uses pnpm", { replaces: await save("Ann uses yarn"), pin: true });
  await save("Push straight to main", { scope: "project" });
  await json(["forget", await save("Ann lives in Leeds")]);
  await talk.prompt("A regretted remark", "msg_undone");
  await engine.undone(talk.id, "msg_undone");
  await engine.forked("ses_fork", [talk.id]);
  await engine.dispose();
  const { exportedAt, ...before } = await json(["export"]);
  const records = () =>
    query(home, "SELECT * FROM secret_shapes; SELECT * FROM settled_forks; SELECT * FROM turn_saves");
  const recorded = records();
  assert.match(recorded, /ses_fork\|.*^ses_fork$/ms);

  damageTable(home, "partitions");
  const next = open();
  const search = () => next.chat().tool("honcho_search", { query: "pnpm" });
  await search();
  await next.engine.start();
  const found = await until(() => search().then((found) => found.conclusions.length > 0 && found));
  await next.engine.dispose();
  assert.match(next.notices[0].message, /corrupt.*import/);
  assert.deepEqual(contents(found.conclusions), ["Ann uses pnpm"]);
  assert.deepEqual({ ...(await json(["export"])), exportedAt }, { ...before, exportedAt });
  assert.equal(records(), recorded);
  assert.equal((await json(["remember", "Ann keeps bees"])).id, "local-c5");
});

test("only the messages on a damaged page are lost", async (t) => {
  const { home, chat, engine, json } = await setUpCli(t, { honcho: false });
  const said = Array.from({ length: 60 }, (_, at) => `Message number ${at}. ${"And so on. ".repeat(40)}End.`);
  const talk = chat();
  for (const text of said) await talk.submit(text);
  await engine.dispose();
  damagePage(home, (bytes) => Math.floor(bytes.indexOf("number 30.") / PAGE));
  const kept = contents((await json(["export"])).messages);
  const lost = said.filter((text) => !kept.includes(text));
  assert.ok(lost.includes(said[30]) && lost.length < 10, `${lost.length} were lost`);
});

test("rows whose account is lost go to no other", NEEDS_SQLITE, async (t) => {
  const { home, chat, engine, honcho, json, configure } = await setUpCli(t);
  await honcho.stop();
  await chat().prompt("For the first workspace");
  await chat().tool("honcho_create_conclusion", { content: "Also for the first workspace" });
  await engine.dispose();
  damageTable(home, "destinations");
  await honcho.start();
  configure({ workspace: "second" });
  await json(["remember", "Ann keeps bees"]);
  await json(["flush"]);
  assert.match(JSON.stringify(honcho.requests), /bees/);
  assert.doesNotMatch(JSON.stringify(honcho.requests), /first workspace/);
});

test("a corrupt store of format 1 keeps its saved conclusions", NEEDS_SQLITE, async (t) => {
  const { home, json } = await setUpCli(t, { honcho: false });
  mkdirSync(home.state, { recursive: true });
  copyFileSync(new URL("../cases/store-format-1.db", import.meta.url), storeOf(home));
  const saved = query(home, "SELECT id, content FROM conclusions WHERE state <> 'seen'");
  damageTable(home, "messages");
  await json(["search"]);
  assert.notEqual(saved, "");
  assert.equal(query(home, "SELECT id, content FROM facts ORDER BY id"), saved);
});
