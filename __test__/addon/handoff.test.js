// Where the last work stopped.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { contents, setUp } from "../support/engine.js";

const _MISSING = "Error: Cannot find module 'sharp'\n    at load (/home/ann/shop/src/thumbs.js:3:1)";

async function world(t, options = { honcho: false }) {
  const opened = await setUp(t, options);
  const ran = (chat, tool, args, output = "", failed = output !== "") =>
    opened.engine.toolRan({ chat: { id: chat.id }, callId: "call_0", tool, args, failed, output });
  const handOff = async (prompt = "Pick it up from where we stopped") => {
    const next = opened.chat();
    await sleep(2);
    await next.turn(prompt, "Where to?");
    return (await next.seen()).match(/Where the last work here stopped:\n((- .*\n)+)/)?.[1] ?? "";
  };
  return { ...opened, ran, handOff };
}

test("a new chat is told where the last real work stopped, however often it is read", async (t) => {
  const { chat, ran, home, handOff, honcho, drained } = await world(t, {});
  const work = chat();
  await work.prompt("Add retries to the invoice exporter");
  await ran(work, "edit", { filePath: `${home.project()}/src/exporter.ts` });
  const todos = [
    { content: "Write the backoff", status: "completed" },
    { content: "Cover the timeout path", status: "pending" },
  ];
  await ran(work, "todowrite", { todos });
  await work.ran("npm test -- exporter", true);
  await work.reply("The retries are in. The timeout test is next.");
  await work.turn("Thanks, that's all for today!", "Goodbye!");
  await sleep(2);
  await chat().turn("What does HTTP 418 mean?", "It is a joke.");
  for (const diff of ["a", "b"]) await chat().turn(`You are a commit message bot. Diff: ${diff}`, "Fix it");

  const first = await handOff();
  assert.match(
    first,
    /^- Task \(\d{4}-\d\d-\d\d, on main\): Add retries to the invoice exporter\n- Changed: src\/exporter\.ts\n- Still failing: npm test -- exporter\n- Open to-dos: Cover the timeout path\n- Your closing words: The retries are in\. The timeout test is next\.\n$/,
  );
  assert.equal(await handOff(), first);
  await drained();
  assert.doesNotMatch(contents(honcho.messages()).join(), /Cover the timeout/);
});

test("the hand-off keeps to the branch, and leaves out private chats", async (t) => {
  const { chat, home, engine, handOff } = await world(t);
  const onBranch = (name) =>
    execFileSync("git", ["-C", home.project(), "symbolic-ref", "HEAD", `refs/heads/${name}`]);
  await chat().turn("Fix the cart total");
  onBranch("search");
  await sleep(2);
  const search = chat();
  await search.turn("Add fuzzy search");
  onBranch("main");
  assert.match(await handOff(), /cart total/);
  onBranch("fresh");
  assert.match(await handOff(), /on search\): Add fuzzy/);
  await engine.request({ type: "switch", on: false, reach: "chat", chat: search.id });
  assert.match(await handOff(), /cart total/);
});

test("the hand-off names no branch where HEAD holds a reftable repository's placeholder", async (t) => {
  const { chat, home, handOff } = await world(t);
  home.write("shop/.git/HEAD", "ref: refs/heads/.invalid\n");
  await chat().turn("Fix the cart total");
  assert.match(await handOff(), /^- Task \([\d-]+\): Fix the cart total/);
});

test("a long chat hands off its own task", async (t) => {
  const { chat, handOff } = await world(t);
  await chat().turn("Drop the legacy orders table");
  await sleep(2);
  const long = chat();
  await long.prompt("Make interrupted uploads resume after a crash");
  for (let at = 0; at < 210; at++) await long.reply(`Step ${at}.`);
  await long.end();
  assert.match(await handOff(), /^- Task .*: Make interrupted uploads resume.*\n.*Step 209/);
});
