// Memory through changes of server, workspace and name, and through a server that loses it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { requester } from "../../js/tui/request.js";
import { setUp as setUpDialog } from "../../js/tui/setup.js";
import { setUpCli } from "../support/cli.js";
import { configFor, contents, SESSION } from "../support/engine.js";
import { textsOf } from "../support/history.js";
import { ADD_MESSAGES, startHoncho } from "../support/honcho/index.js";
import { importer } from "../support/import.js";
import { CAN_STEP_DATE, steppedDate } from "../support/simulation/date.js";

const TYPIST = fileURLToPath(new URL("../support/typist.js", import.meta.url));
const [SAID, SAVED] = ["We deploy with kamal", "Ann likes oolong"];

async function anotherHoncho(t) {
  const honcho = await startHoncho();
  t.after(() => honcho.stop());
  return honcho;
}

/** Adds `say`, which stores a turn and a fact, and `remembered`, which gives all that this machine recalls. */
async function setUpWorld(t, options) {
  const world = await setUpCli(t, options);
  async function say(text = SAID, fact = SAVED) {
    const { engine, chat } = world.open();
    await chat().turn(text);
    await engine.dispose();
    assert.equal((await world.json(["remember", fact])).code, 0);
    await world.run(["flush"]);
  }
  async function remembered() {
    const { conclusions, messages } = await world.json(["export", "--local"]);
    return [...contents(conclusions), ...contents(messages)].filter((text) => text !== "Done.").sort();
  }
  const ok = async (...argv) => {
    const { code, all } = await world.run(argv);
    assert.equal(code, 0, all);
    return all.replace(/\s+/g, " ");
  };
  return { ...world, say, remembered, ok };
}

const inHoncho = (honcho, workspace = "opencode") => [
  ...contents(honcho.workspace(workspace).conclusions),
  ...contents(honcho.messages(workspace)),
];

describe("going local", () => {
  test("keeps all memory, and coming back sends only what is new, on import", async (t) => {
    const honcho = await anotherHoncho(t);
    const { say, remembered, ok, open } = await setUpWorld(t, { honcho: false });
    await say("before the server", "Ann began locally");
    await ok("setup", "--url", honcho.url, "--name", "ann");
    await ok("import", "--yes");
    await say();
    const all = await remembered();
    assert.equal(all.length, 4);

    await ok("setup", "--local");
    const asked = honcho.requests.length;
    assert.deepEqual(await remembered(), all);
    const talk = open().chat();
    await talk.prompt("How do we deploy, with kamal?");
    assert.match(await talk.seen(), /We deploy with kamal/);
    await say("while local", "Ann went local");
    assert.equal(honcho.requests.length, asked);

    await ok("setup", "--url", honcho.url);
    await ok("import", "--yes");
    const sent = inHoncho(honcho).filter((text) => text !== "Done.");
    assert.deepEqual(sent.sort(), await remembered());
    assert.equal(sent.length, 7);
  });

  test("by hand keeps it too, and what was queued waits for its own server", async (t) => {
    const { honcho, home, say, remembered, json, open, configure } = await setUpWorld(t);
    await say();
    const mend = honcho.fault({ on: ADD_MESSAGES, status: 401 });
    await open().chat().prompt("unsent");
    home.configure(configFor(undefined));
    assert.deepEqual(await remembered(), [SAVED, SAID, "unsent"]);
    const { queue, trouble } = await json(["status"]);
    assert.deepEqual([queue.waiting, queue.held, trouble], [0, 1, null]);
    mend();
    configure();
    assert.equal((await json(["flush"])).code, 0);
    assert.deepEqual(inHoncho(honcho), [SAVED, SAID, "Done.", "unsent"]);
  });

  test("and on to another server takes what was said meanwhile, and no more", async (t) => {
    const { say, ok } = await setUpWorld(t);
    const next = await anotherHoncho(t);
    await say();
    await ok("setup", "--local");
    await say("while local", "Ann went local");
    assert.match(await ok("setup", "--url", next.url), /remembers 3 items .* flush --here --all/);
    await ok("import", "--yes");
    assert.deepEqual(inHoncho(next), ["Ann went local", "while local", "Done."]);
  });
});

for (const honcho of [false, {}]) {
  test(`a new workspace or name while local keeps memory${honcho ? " that came from a server" : ""}`, async (t) => {
    const { say, remembered, ok } = await setUpWorld(t, { honcho });
    await say();
    for (const argv of [
      ["setup", "--local", "--name", "anna"],
      ["config", "set", "workspace", "home"],
      ["config", "set", "peerName", "ann"],
      ["setup", "--local", "--workspace", "opencode"],
    ]) {
      await ok(...argv);
      assert.deepEqual(await remembered(), [SAVED, SAID], argv.join(" "));
    }
  });
}

test("after a new name is written by hand while local, status says how to get memory back", async (t) => {
  const { home, say, remembered, ok } = await setUpWorld(t, { honcho: false });
  await say();
  home.configure({ peerName: "anna" });
  assert.match(await ok("status"), /3 items on this machine alone, under other settings.*flush --here --all/);
  await ok("flush", "--here", "--all");
  assert.deepEqual(await remembered(), [SAVED, SAID]);
});

describe("a new server", () => {
  for (const agrees of [true, false]) {
    test(`is ${agrees ? "given" : "not given"} the old one's memory, as the person answers`, async (t) => {
      const { engine, say, remembered, ok } = await setUpWorld(t);
      const next = await anotherHoncho(t);
      await say();
      const ui = {
        select: async () => "own",
        prompt: async ({ title, value }) => (title === "Honcho's address" ? next.url : value),
        secret: async () => "",
        progress: (_, work) => work({ signal: new AbortController().signal }),
        confirm: async ({ title }) => agrees && title === "Bring your memory along?",
        toast() {},
      };
      await setUpDialog({
        ui,
        request: requester((body) => engine.request(body), { chat: () => undefined }),
      });
      assert.deepEqual(await remembered(), agrees ? [SAVED, SAID] : []);
      assert.deepEqual(inHoncho(next), []);
      await ok("import", "--yes");
      assert.deepEqual(inHoncho(next), agrees ? [SAVED, SAID, "Done."] : []);
    });
  }

  test("that is the old one under another name gets nothing twice", async (t) => {
    const { honcho, say, remembered, ok } = await setUpWorld(t);
    await say();
    honcho.prefix = "/proxy";
    await ok("setup", "--url", `${honcho.url}/proxy`);
    await ok("flush", "--here", "--all");
    await ok("import", "--yes");
    assert.deepEqual(
      [await remembered(), inHoncho(honcho)],
      [
        [SAVED, SAID],
        [SAVED, SAID, "Done."],
      ],
    );
  });
});

describe("a server that has lost its data", () => {
  const finding = async (json) =>
    (await json(["doctor"])).findings.find(({ check }) => check === "delivered");

  test("is noticed by doctor, and refilled once, in order and with its flags", async (t) => {
    const { honcho, home, engine, say, json, open, configure } = await setUpWorld(t);
    await importer(engine, [{ id: "ses_old", directory: home.project(), texts: textsOf("old", 230) }]).run();
    await say();
    const before = inHoncho(honcho);
    const client = open({ project: "client" });
    await client.chat().turn("for the client");
    await client.drained();
    configure({ excludePaths: ["~/client"] });
    assert.equal((await finding(json)).verdict, "ok");

    honcho.workspaces.clear();
    assert.match((await finding(json)).fix, /import --yes --refill/);
    const { refill } = await json(["import", "--refill"]);
    assert.deepEqual([refill.messages, refill.conclusions, inHoncho(honcho)], [232, 1, []]);
    assert.equal((await json(["import", "--yes", "--refill"])).code, 0);
    assert.deepEqual(inHoncho(honcho), before);
    assert.equal(honcho.workspace().isObserved(SESSION, "opencode"), false);

    honcho.workspace().session(SESSION).messages.splice(100, 1);
    assert.equal((await json(["import", "--yes", "--refill"])).refill.messages, 1);
    assert.deepEqual(inHoncho(honcho).sort(), before.sort());
    assert.equal((await finding(json)).verdict, "ok");
  });

  test("gets from history what has no text here", async (t) => {
    const { honcho, home, engine, json } = await setUpWorld(t);
    const history = importer(engine, [
      { id: "ses_old", directory: home.project(), texts: textsOf("old", 4) },
    ]);
    await history.run();
    await json(["purge", "--yes"]);
    honcho.workspaces.clear();
    assert.equal((await json(["import", "--yes", "--refill"])).refill.withoutText, 4);
    await history.run();
    assert.deepEqual(inHoncho(honcho), textsOf("old", 4));
  });
});

test("delivered text stays for months, unless a retention is set", { skip: !CAN_STEP_DATE }, async (t) => {
  const { home, say, remembered, configure } = await setUpWorld(t);
  await say();
  const date = steppedDate(home);
  date.set(120);
  async function useLater(text) {
    const child = spawn(process.execPath, [TYPIST, home.project()], { env: { ...home.env, ...date.env } });
    child.stdin.end(`${text}\n`);
    await once(child, "close");
  }
  await useLater("later");
  assert.deepEqual(await remembered(), [SAVED, SAID, "later"]);
  configure({ localRetentionDays: 90 });
  await useLater("later still");
  assert.deepEqual(await remembered(), [SAVED, "later", "later still"]);
});
