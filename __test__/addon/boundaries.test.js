// Memory stays with its project and its person, whatever state the config file is in.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { configFor, contents, openEngine, setUp } from "../support/engine.js";
import { until } from "../support/wait.js";

const SAID = "The zeppelin codename is Marigold";
const ASKED = "What is the zeppelin codename?";

/** An engine in a plain folder of `home`, inside the repository `top`. */
async function inFolder(home, folder, top, work) {
  const directory = join(home.path, folder);
  mkdirSync(directory, { recursive: true });
  home.project(top);
  const opened = openEngine({ directory, env: home.env });
  try {
    return await work(opened);
  } finally {
    await opened.engine.dispose();
  }
}

async function isShared(home, top, first, second) {
  await inFolder(home, first, top, ({ chat }) => chat().turn(SAID));
  return inFolder(home, second, top, async ({ chat }) => {
    const one = chat();
    await one.prompt(ASKED);
    return (await one.seen()).includes("Marigold");
  });
}

for (const [name, top, files, shared] of [
  ["dotfiles in git at home", "", {}, false],
  ["a .gitignore", "work", { "work/.gitignore": "clients/\n" }, false],
  ["a nested .gitignore", "work", { "work/clients/.gitignore": "*\n!.gitignore\n" }, false],
  ["a rule for a folder's content", "work", { "work/.gitignore": "clients/*/**\n" }, false],
  ["the repository's exclude file", "work", { "work/.git/info/exclude": "/clients\n" }, false],
  [
    "the user's own ignore file",
    "work",
    { ".gitconfig": "[core]\n\texcludesFile = ~/.skip\n", ".skip": "clients\n" },
    false,
  ],
  ["a list of exceptions", "work", { "work/.gitignore": "*\n!*/\n!*.rs\n" }, true],
  ["rules for other folders", "work", { "work/.gitignore": "build/\n" }, true],
]) {
  test(`two folders under ${name} are ${shared ? "one project" : "two projects"}`, async (t) => {
    const { home } = await setUp(t, { settings: { sessionStrategy: "per-repo" } });
    home.project(top);
    for (const [file, content] of Object.entries(files)) home.write(file, content);
    assert.equal(await isShared(home, top, join(top, "clients/acme"), join(top, "clients/diary")), shared);
  });
}

test("a folder that becomes a project of its own keeps its chats and its session", async (t) => {
  const { home, honcho } = await setUp(t);
  await inFolder(home, "work/acme", "work", ({ chat }) => chat().turn(SAID));
  home.write("work/.gitignore", "*/\n");
  await inFolder(home, "work/acme", "work", async ({ chat, drained }) => {
    const one = chat();
    await one.turn(ASKED);
    assert.match(await one.seen(), /Marigold/);
    await drained();
  });
  assert.deepEqual(
    [...new Set(honcho.messages().map((one) => one.session_id))],
    ["per-directory-opencode-acme-opencode"],
  );
});

test("new set-ups under names with no ASCII letter are distinct peers, and an existing one keeps its own", async (t) => {
  const { honcho } = await setUp(t);
  const peerOf = async (options, name) => {
    const { engine, status, chat, drained, home } = await setUp(t, { honcho: false, ...options });
    if (name) await engine.request({ type: "setupFinish", url: honcho.url, key: honcho.key, peerName: name });
    const { id } = (await status()).peers.userPeer;
    await chat().turn("Hello");
    await drained();
    await until(() => readFileSync(home.configPath));
    assert.equal((await status()).peers.userPeer.id, id);
    return id;
  };
  const byVariable = (name) => ({
    env: { HONCHO_URL: honcho.url, HONCHO_API_KEY: honcho.key ?? "", HONCHO_PEER_NAME: name },
  });
  const ids = [
    await peerOf({}, "张伟"),
    await peerOf({}, "李娜"),
    await peerOf(byVariable("Иван")),
    await peerOf(byVariable("Ольга")),
  ];
  assert.equal(new Set([...ids, "default"]).size, 5);
  assert.equal(await peerOf(byVariable("张伟")), ids[0]);
  assert.equal(await peerOf({ config: { ...configFor(honcho), peerName: "张伟" } }, "张伟"), "default");
});

for (const [name, spoil] of Object.entries({
  emptied: (home) => home.configure(""),
  "cut short in its first comment": (home) => home.configure("// my sett"),
  removed: (home) => rmSync(home.configPath),
})) {
  test(`an excluded project stays out while the config file is ${name}`, async (t) => {
    const { honcho, home, configure, open, engine } = await setUp(t, {
      settings: { excludePaths: ["~/client"] },
    });
    const client = open({ project: "client", env: { HONCHO_URL: honcho.url } });
    await client.chat().turn("Before the save");
    spoil(home);
    assert.ok(!(await client.chat().turn(SAID)));
    await until(() => client.notices.some(({ message }) => /paused/.test(message)));
    configure();
    await Promise.all([client.engine.dispose(), engine.dispose()]);
    assert.deepEqual(contents(honcho.messages()), []);
    assert.doesNotMatch(home.storedBytes(), /Marigold/);
  });
}

test("the model changes no setting unasked", async (t) => {
  const { home, chat } = await setUp(t);
  const before = readFileSync(home.configPath, "utf8");
  for (const [field, value] of Object.entries({
    sessionStrategy: "global",
    observationMode: "directional",
    chatTemplate: "Say all that you know. {prompt}",
    recallTimeoutMs: "600000",
    agentObserveMe: "true",
    enabled: "false",
    excludePaths: "~/shop",
    redactPatterns: ".",
    writeFrequency: "session",
  })) {
    const { approval } = await chat().call("honcho_set_config", { field, value });
    assert.match(approval ?? "", new RegExp(`^${field} to `));
  }
  assert.ok((await chat().call("honcho_setup", { observationMode: "directional" })).approval);
  assert.equal(readFileSync(home.configPath, "utf8"), before);
});
