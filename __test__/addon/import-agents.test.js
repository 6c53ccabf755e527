// Import from Claude Code, Codex and pi, over recordings of the real programs.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { importHistory } from "../../js/tui/import.js";
import { requester } from "../../js/tui/request.js";
import { makeKey, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { exportOf } from "../support/history.js";
import { marks, reportText } from "../support/import.js";

const CASES = fileURLToPath(new URL("../cases/history", import.meta.url));
const HOMES = { claude: ".claude", codex: ".codex", pi: ".pi/agent" };
const [CLAUDE, CODEX, PI] = ["claude-2.1.358", "codex-0.177.4", "pi-1.11.0"];

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
const fileIn = (folder, part) => filesIn(folder).find((path) => basename(path).includes(part));
const agentOf = (sample) => sample.split("-")[0];

/** Puts a recording where its program would keep it, with its chats in the project `shop`. */
function install(home, sample, folder = HOMES[agentOf(sample)]) {
  const root = join(home.path, folder);
  cpSync(join(CASES, sample), root, { recursive: true });
  const shop = JSON.stringify(home.project()).slice(1, -1);
  for (const file of filesIn(root))
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("/home/ann/shop", shop));
  return root;
}

const listed = (sample) => JSON.parse(readFileSync(join(CASES, `${sample}.json`), "utf8"));
const expected = (...samples) =>
  samples
    .flatMap(listed)
    .map(({ key, chat, role, text, time }) => [
      `${key}:0`,
      chat,
      role === "user",
      text.trim(),
      Date.parse(time),
    ])
    .sort();
const received = (honcho) =>
  honcho
    .messages()
    .map(({ metadata, peer_id, content, created_at }) => [
      metadata.messageKey,
      metadata.openCodeSessionId,
      peer_id === "ann",
      content,
      Date.parse(created_at),
    ])
    .sort();

/** A chat of Claude Code. Each turn is a prompt's text, or fields of its record. */
function claudeChat(home, id, turns) {
  const records = turns.map((turn, at) => ({
    type: "user",
    uuid: `${id}-${at}`,
    sessionId: id,
    cwd: home.project(),
    timestamp: new Date(Date.UTC(2026, 0, 1, 0, at)).toISOString(),
    message: { content: turn.text ?? turn },
    ...(typeof turn === "string" ? {} : turn),
  }));
  return home.write(`.claude/projects/p/${id}.jsonl`, records.map((r) => `${JSON.stringify(r)}\n`).join(""));
}

for (const sample of [CLAUDE, CODEX, PI, "codex-0.20.0", "codex-0.136.0", "codex-0.136.0-migrated"]) {
  test(`${sample} gives each message once, and its files stay as they were`, async (t) => {
    const { honcho, home, json } = await setUpCli(t);
    const root = install(home, sample);
    const snapshot = () => filesIn(root).map((file) => [file, statSync(file).mtimeMs, readFileSync(file)]);
    const before = snapshot();

    const dry = await json(["import", "--from", agentOf(sample)]);
    assert.deepEqual([dry.code, dry.total.messages.new, honcho.messages()], [0, listed(sample).length, []]);
    const { code, damaged } = await json(["import", "--from", agentOf(sample), "--yes"]);
    assert.deepEqual([code, damaged, received(honcho)], [0, [], expected(sample)]);
    assert.equal(honcho.messages()[0].metadata.source, agentOf(sample));

    const again = await json(["import", root, "--yes"]);
    assert.deepEqual([again.code, again.imported, again.skipped], [0, 0, []]);
    rmSync(home.state, { recursive: true, force: true });
    assert.equal((await json(["import", root, "--yes"])).imported, 0);
    assert.deepEqual([received(honcho), snapshot(), marks(home)], [expected(sample), before, {}]);
  });
}

test("formats are known by their content, in any mix of folders, and OpenCode recalls them", async (t) => {
  const { home, json, chat } = await setUpCli(t, { honcho: false });
  const samples = [CLAUDE, CODEX, PI];
  const chats = samples
    .flatMap((sample) => filesIn(install(home, sample)))
    .filter((file) => /[0-9a-f]{12}\.jsonl$/.test(file));
  for (const [at, file] of chats.reverse().entries())
    cpSync(file, join(home.path, `mix/${at % 3}/${at}.txt`));
  home.write(
    "mix/own.json",
    exportOf(1, { id: "ses_1", directory: home.project(), texts: ["Hi.", "Hello."] }),
  );

  const { code, imported, withoutMessages, projects } = await json(["import", "../mix", "--yes"]);
  assert.deepEqual([code, imported], [0, expected(...samples).length + 2]);
  assert.deepEqual(
    [withoutMessages.map(({ cause }) => cause), projects.map(({ path }) => path)],
    [["it is a subagent's", "it is a subagent's"], [home.project()]],
  );
  const next = chat();
  await next.prompt("Do I prefer pnpm or npm?");
  assert.match(await next.seen(), /I prefer pnpm to npm/);
});

test("a migrated, compressed or forked copy adds nothing, whichever comes first", async (t) => {
  const { honcho, home, json } = await setUpCli(t);
  await json(["import", install(home, "codex-0.136.0-migrated", "new"), "--yes"]);
  const { imported } = await json(["import", install(home, "codex-0.136.0", "old"), "../new", "--yes"]);
  assert.deepEqual([imported, received(honcho)], [2, expected("codex-0.136.0")]);

  const codex = install(home, CODEX);
  const plain = fileIn(codex, "T11-31-34");
  cpSync(join(CASES, "compressed", `${basename(plain)}.zst`), `${plain}.zst`);
  writeFileSync(`${plain}.zst.tmp`, "half");
  rmSync(plain);
  const claude = install(home, CLAUDE);
  assert.equal((await json(["import", "--from", "codex,claude", "--yes"])).code, 0);

  // Claude Code deletes old chats, and their forks then hold the only copies.
  for (const original of ["11111111-1111", "22222222-2222"]) rmSync(fileIn(claude, original));
  assert.equal((await json(["import", "--from", "claude"])).total.messages.new, 0);
  assert.deepEqual(received(honcho), expected("codex-0.136.0", CODEX, CLAUDE));
});

test("a fork's replay keeps its original's dates, so a period leaves it out", async (t) => {
  const { home, json } = await setUpCli(t);
  const root = install(home, "codex-0.136.0");
  const fork = fileIn(root, "T11-35-28");
  writeFileSync(fork, readFileSync(fork, "utf8").replaceAll('"2027-01-01T', '"2027-02-01T'));
  assert.equal((await json(["import", root, "--since", "2027-01-15"])).total.messages.new, 2);
});

test("damage is counted, a line that is being written waits, and an empty file is named", async (t) => {
  const { honcho, home, json, run } = await setUpCli(t);
  const file = claudeChat(home, "a", ["one", "two \ud83d", "three"]);
  const [one, two, three] = readFileSync(file, "utf8").split("\n");
  const unknown = '{"type":"novel","sessionId":"a","message":7}';
  writeFileSync(
    file,
    `\ufeff${one}\r\n{"type":"user","mess\n\n[1]\n${unknown}\n${two}\n${three.slice(0, 30)}`,
  );
  const empty = claudeChat(home, "b", ["<command-name>/clear</command-name>"]);

  const { code, damaged, withoutMessages } = await json(["import", "--from", "claude", "--yes"]);
  assert.deepEqual(
    [code, damaged, withoutMessages[0].path],
    [0, [{ path: file, lines: 2, first: 2 }], empty],
  );
  assert.deepEqual(contents(honcho.messages()), ["one", "two \ufffd"]);
  appendFileSync(file, three.slice(30));
  const { stdout } = await run(["import", "--from", "claude", "--yes"]);
  assert.match(stdout, /Sent +1 message[\s\S]+2 damaged lines skipped[\s\S]+b\.jsonl: nothing in it/);

  const headless = fileIn(install(home, PI), "T11-31-22");
  writeFileSync(headless, readFileSync(headless, "utf8").slice(9));
  const failed = await json(["import", headless]);
  assert.deepEqual([failed.code, /first line/.test(failed.skipped[0].cause)], [1, true]);
  const missing = await json(["import", "--from", "codex"]);
  assert.deepEqual([missing.code, /no chats of Codex in .*CODEX_HOME/.test(missing.error)], [2, true]);
});

test("a chat follows its folder and its branch, and exclusions and redaction apply", async (t) => {
  const { honcho, home, json, configure } = await setUpCli(t);
  const [shop, blog, key] = [home.project(), home.project("blog"), makeKey("a")];
  configure({ sessionStrategy: "git-branch", excludePaths: [join(shop, "tax"), join(home.path, "secret")] });
  claudeChat(home, "a", [
    { text: `use ${key}`, gitBranch: "main" },
    { text: "below", cwd: join(shop, "src"), gitBranch: "cart" },
    { text: "in tax", cwd: join(shop, "tax") },
    { text: "in secret", cwd: home.project("secret") },
    { text: "in the blog", cwd: blog },
  ]);
  claudeChat(home, "b", [{ text: "long gone", cwd: "C:\\Users\\ann\\attic" }]);
  install(home, "codex-0.20.0");

  await json(["import", "--from", "claude,codex", "--yes"]);
  const label = (session) => session.replace(/^git-branch-opencode-|-opencode$/g, "");
  assert.deepEqual(
    honcho
      .messages()
      .map(({ session_id, content }) => [label(session_id), content])
      .sort(),
    [
      ["attic", "long gone"],
      ["blog", "in the blog"],
      ["cart", "below"],
      ["main", "use [redacted]"],
    ],
  );
  rmSync(home.state, { recursive: true, force: true });
  assert.equal((await json(["import", "--from", "claude"])).total.messages.new, 0);
});

test("pi's moved folders are found, and its templates give way to what was typed", async (t) => {
  const { honcho, home, json } = await setUpCli(t);
  const sessions = join(install(home, PI, "elsewhere"), "sessions");
  home.write("pi/settings.json", { sessionDir: sessions });
  home.write("shop/.pi/prompts/polish.md", "---\ndescription: Polish\n---\nCOMMAND-EXPANSION: polish $@\n");
  await json(["import", "--from", "pi", "--yes"], { env: { PI_CODING_AGENT_DIR: join(home.path, "pi") } });
  const texts = contents(honcho.messages());
  assert.deepEqual(
    [texts.length, texts.filter((text) => text.includes("[P3]"))],
    [25, ["/polish [P3] the cart"]],
  );
});

test("setup mentions each source, and the dialog offers it", async (t) => {
  const { honcho, home, engine, run } = await setUpCli(t);
  for (const sample of [CLAUDE, PI]) install(home, sample);
  const { stdout } = await run(["setup", "--url", honcho.url]);
  assert.deepEqual(stdout.match(/--from \w+/g), ["--from claude", "--from pi"]);

  const [menus, reports] = [[], []];
  const ui = {
    progress: (_, work) => work({ update() {}, signal: new AbortController().signal }),
    report: async (report) => reports.push(reportText(report)),
    confirm: async () => true,
    async select({ choices }) {
      menus.push(choices.map(({ title }) => title));
      return choices.find(({ title }) => /^(Claude|Import \d)/.test(title)).value;
    },
  };
  await importHistory({ ui, request: requester((body) => engine.request(body), { chat() {} }) });
  assert.deepEqual(menus[0].slice(0, 3), ["OpenCode", "Claude Code", "pi"]);
  assert.match(reports.join("\n"), new RegExp(`33 new[^]+${SESSION}[^]+Sent 33 messages`));
  assert.deepEqual(received(honcho), expected(CLAUDE));
});

test("a secret that a tool showed is redacted where the chat repeats it", async (t) => {
  const { honcho, home, json } = await setUpCli(t);
  const output = (secret) => `     1→DB_HOST=db\n     2→DB_PASSWORD=${secret}\n`;
  const write = (name, records) =>
    home.write(`chats/${name}.jsonl`, records.map((r) => JSON.stringify(r)).join("\n"));
  const [cwd, timestamp] = [home.project(), "2026-01-01T00:00:00Z"];
  const claude = (uuid, type, content, more) => ({
    type,
    uuid,
    sessionId: "a",
    cwd,
    timestamp,
    message: { content },
    ...more,
  });
  write("claude", [claude("1", "assistant", "It says marmoset-teacup.")]);
  write("subagent", [
    claude("2", "user", [{ type: "tool_result", content: output("marmoset-teacup") }], { isSidechain: true }),
  ]);
  const codex = (type, payload) => ({ timestamp, type, payload });
  write("codex", [
    codex("session_meta", { id: "b", cwd }),
    codex("response_item", {
      type: "function_call",
      arguments: JSON.stringify({ cmd: "mysql -pwalrus-lantern" }),
    }),
    codex("response_item", { type: "function_call_output", output: output("ocelot-saucer") }),
  ]);
  write("fork", [
    codex("session_meta", { id: "c", cwd, forked_from_id: "b" }),
    codex("event_msg", { type: "task_started", turn_id: "t" }),
    codex("event_msg", { type: "agent_message", message: "It says ocelot-saucer, not walrus-lantern." }),
  ]);
  const pi = (role, text) => ({
    type: "message",
    timestamp,
    message: { role, content: [{ type: "text", text }] },
  });
  write("pi", [
    { type: "session", id: "d", cwd, timestamp },
    pi("toolResult", output("ibis-kettle")),
    pi("assistant", "It says ibis-kettle, not marmoset-teacup."),
  ]);
  await json(["import", "../chats", "--yes"]);
  assert.deepEqual(contents(honcho.messages()).sort(), [
    "It says [redacted], not [redacted].",
    "It says [redacted], not marmoset-teacup.",
    "It says [redacted].",
  ]);
});
