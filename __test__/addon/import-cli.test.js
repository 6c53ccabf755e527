// `opencode-honcho import`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { exportOf, START, textsOf } from "../support/history.js";
import { ADD_MESSAGES } from "../support/honcho/index.js";
import { expected, held, marks } from "../support/import.js";
import { until } from "../support/wait.js";

function writeExports(home, count, length) {
  return Array.from({ length: count }, (_, n) => {
    const chat = { id: `ses_${n}`, directory: home.project(), texts: textsOf(n, length), start: START + n };
    home.write(`exports/${n % 2 ? "deeper/" : ""}${n}.json`, exportOf(1 + (n % 2), chat));
    return chat;
  });
}

test("it is a dry run until --yes, and takes folders of both generations' exports", async (t) => {
  const { honcho, home, run, json } = await setUpCli(t);
  const chats = writeExports(home, 2, 4);
  home.write("exports/older.json", exportOf(1, { ...chats[0], texts: chats[0].texts.slice(0, 2) }));
  home.write("exports/.DS_Store", "\0");

  const dry = await run(["import", "../exports"]);
  assert.match(dry.stdout, /Messages +8 new, 0 already there, 0 excluded[\s\S]+dry run\. Add --yes/);
  assert.deepEqual([dry.code, honcho.messages(), marks(home)], [0, [], {}]);
  assert.equal((await json(["import", "../exports", "--project", "../blog"])).total.messages.new, 0);
  assert.equal((await json(["import", "../exports", "--until", "2024-12-31"])).total.messages.new, 0);
  assert.equal((await run(["import", "../exports", "--since", "yesterday"])).code, 2);

  const { code, ok, dryRun, imported } = await json(["import", "../exports", "--yes"]);
  assert.deepEqual({ code, ok, dryRun, imported }, { code: 0, ok: true, dryRun: false, imported: 8 });
  for (const chat of chats) assert.deepEqual(held(honcho, chat), expected(chat));
  assert.match((await run(["import", "../exports", "--yes"])).stdout, /Sent +0 messages/);

  await honcho.stop();
  writeExports(home, 3, 4);
  assert.equal((await json(["import", "../exports", "--yes"])).code, 5);
});

test("a file that is no export is named and skipped, and the exit code says so", async (t) => {
  const { honcho, home, run, json } = await setUpCli(t);
  const [chat] = writeExports(home, 1, 2);
  const whole = JSON.stringify(exportOf(1, chat));
  const causes = {
    "cut.json": [whole.slice(0, -40), /ends too early/],
    "notes.txt": ["hello", /not JSON/],
    "package.json": [{ info: "a password", messages: [] }, /not a chat/],
    "sanitized.json": [
      exportOf(2, { ...chat, directory: "/[redacted:session-directory:ses_0]" }),
      /--sanitize/,
    ],
  };
  for (const [name, [content]] of Object.entries(causes)) home.write(`exports/${name}`, content);

  const { code, ok, skipped } = await json(["import", "../exports", "missing.json", "--yes"]);
  assert.deepEqual([code, ok, held(honcho, chat)], [1, false, expected(chat)]);
  assert.deepEqual(
    skipped.map(({ path }) => path),
    [...Object.keys(causes).map((name) => join("../exports", name)), "missing.json"],
  );
  for (const [at, [, cause]] of Object.values(causes).entries()) assert.match(skipped[at].cause, cause);
  const dry = await run(["import", "../exports"]);
  assert.equal(dry.code, 1);
  assert.match(dry.stdout, /notes\.txt: not an OpenCode export/);
  assert.doesNotMatch(dry.all, /password/);
});

test("an export that was saved again reads the same", async (t) => {
  const { honcho, home, run } = await setUpCli(t);
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const forms = [
    crlf,
    (text) => `\ufeff${text}`,
    (text) => Buffer.from(`\ufeff${crlf(text)}\r\n`, "utf16le"),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  ];
  const chats = forms.map((save, n) => {
    const chat = { id: `ses_${n}`, directory: home.project(), texts: ["Café 日本語 😀\nline two", "Oui."] };
    writeFileSync(
      home.write(`exports/${n}.json`, ""),
      save(JSON.stringify(exportOf(1 + (n % 2), chat), null, 2)),
    );
    return chat;
  });
  assert.equal((await run(["import", "../exports", "--yes"])).code, 0);
  for (const chat of chats) assert.deepEqual(held(honcho, chat), expected(chat));
});

test("an import that is killed halfway is finished with no duplicates", async (t) => {
  const { honcho, home, start, run } = await setUpCli(t);
  const chats = writeExports(home, 12, 100);
  // The fifth batch is on its way when the process dies, and is stored afterwards.
  honcho.fault({ on: ADD_MESSAGES, delay: 0, times: 4 });
  honcho.fault({ on: ADD_MESSAGES, delay: 2_500, times: 1 });
  const child = start(["import", "../exports", "--yes"]);
  await until(() => honcho.requestsTo(ADD_MESSAGES).length === 5);
  child.kill("SIGKILL");
  await once(child, "close");
  assert.ok(honcho.messages().length <= 500);

  assert.equal((await run(["import", "../exports", "--yes"])).code, 0);
  for (const chat of chats) assert.deepEqual(held(honcho, chat), expected(chat));
  assert.equal(Object.keys(marks(home)).length, 12);
});

test("a terminal shows progress, and Ctrl-C empties the queue", NEEDS_TERMINAL, async (t) => {
  const { honcho, home, terminal, status } = await setUpCli(t);
  writeExports(home, 20, 100);
  honcho.fault({ on: ADD_MESSAGES, delay: 1_000 });
  const shell = await terminal(["import", "../exports", "--yes"]);
  await shell.waitFor(/00 of 2,000 messages, \d+ a second, .+ left/);
  await shell.press("C-c");
  await shell.waitFor(/Import cancelled[\s\S]+exit 1/);
  assert.equal((await status()).queue.waiting, 0);
});
