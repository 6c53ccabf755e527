// `opencode-honcho import`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { exportOf, messagesOf, START, textsOf } from "../support/history.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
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

test("what the incumbent sent is shown once after an import, and not at all if it was forgotten", async (t) => {
  const { honcho, home, json, chat, configure } = await setUpCli(t);
  const texts = ["zebra one", "zebra two", "zebra salary"];
  const old = { id: "ses_a", directory: home.project(), texts };
  for (const { role, text, created } of messagesOf(old)) {
    const [peer_id, metadata] = [role === "user" ? "ann" : "opencode", { openCodeSessionId: old.id }];
    honcho.workspace().addMessage(SESSION, { content: text, peer_id, metadata, created_at: created });
  }
  home.write("exports/a.json", exportOf(1, old));
  assert.equal((await json(["forget", honcho.messages()[2].id])).code, 0);

  assert.equal((await json(["import", "../exports", "--yes"])).total.messages.excluded, 1);
  assert.deepEqual(contents((await json(["search", "zebra"])).items).sort(), texts.slice(0, 2));
  assert.deepEqual(contents((await json(["export"])).messages), texts.slice(0, 2));
  assert.doesNotMatch(String(await chat().prompt("What is my zebra salary?")), /salary/);
  configure({ workspace: "team" });
  await json(["import", "../exports", "--yes"]);
  assert.deepEqual(contents(honcho.messages("team")), texts.slice(0, 2));
});

test("a reply that the export caught halfway waits for a later export", async (t) => {
  const { honcho, home, run } = await setUpCli(t);
  const chat = { id: "ses_a", directory: home.project(), texts: ["Plan?", "The plan is to wait."] };
  const early = exportOf(2, { ...chat, texts: ["Plan?", "The plan is"] });
  early.messages[1].time.completed = undefined;
  for (const file of [early, exportOf(2, chat)]) {
    home.write("exports/a.json", file);
    assert.equal((await run(["import", "../exports", "--yes"])).code, 0);
  }
  assert.deepEqual(held(honcho, chat), expected(chat));
});

test("a deleted worktree's export is excluded with its repository", async (t) => {
  const { honcho, home, run } = await setUpCli(t, { settings: { excludePaths: ["~/acme"] } });
  for (const [name, directory, projectID] of [
    ["main", home.project("acme"), "acme"],
    ["worktree", join(home.path, "gone"), "acme"],
    ["other", join(home.path, "also-gone"), "blog"],
  ]) {
    home.write(
      `exports/${name}.json`,
      exportOf(2, { id: `ses_${name}`, directory, texts: [name], info: { projectID } }),
    );
  }
  await run(["import", "../exports", "--yes"]);
  assert.deepEqual(contents(honcho.messages()), ["other"]);
});

test("local-only memory follows a change of workspace on request, and goes up with no file named", async (t) => {
  const { run, json, chat } = await setUpCli(t, { honcho: false });
  await chat().prompt("Said before setup.");
  await run(["remember", "Prefers tea."]);
  assert.equal((await run(["import"])).code, 2);
  const honcho = await startHoncho();
  t.after(() => honcho.stop());
  await run(["setup", "--url", honcho.url]);
  await run(["config", "set", "workspace", "team"]);

  for (const command of ["status", "flush", "doctor"]) {
    assert.match((await run([command])).stdout, /2 items.* under other settings[\s\S]+flush --here/, command);
  }
  assert.equal((await json(["flush", "--here"])).rerouted, 2);
  assert.deepEqual(honcho.messages("team"), []);
  assert.equal((await run(["import", "--yes"])).code, 0);
  assert.deepEqual(contents(honcho.messages("team")), ["Said before setup."]);
  assert.deepEqual(contents(honcho.workspace("team").conclusions), ["Prefers tea."]);
});

test("a refused key and a wrong value have their own exit codes and a shell's advice", async (t) => {
  const { home, run } = await setUpCli(t, { honcho: { key: "the-right-key" } });
  writeExports(home, 1, 2);
  for (const argv of [
    ["search", "tea"],
    ["import", "../exports"],
  ]) {
    const { code, all } = await run(argv, { env: { HONCHO_API_KEY: "a-wrong-key" } });
    assert.equal(code, 4);
    assert.match(all, /refused the credential; run `opencode-honcho setup`/);
    assert.doesNotMatch(all, /offline/);
  }
  assert.equal((await run(["setup", "--url", "localhost:8000"])).code, 2);
  assert.match(
    (await run(["import", "../exports", "--project", "../shpo"])).stdout,
    /No chat .* belongs to .*shpo/,
  );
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
