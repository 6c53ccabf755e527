// The command line's frame, and status, search, remember and forget.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { makeKey, NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { until } from "../support/wait.js";

const ESC = "\x1b";
const ann = { observer_id: "ann", observed_id: "ann" };

describe("usage", () => {
  test("help and the version go to stdout, and write nothing", async (t) => {
    const { run, home, configText } = await setUpCli(t, { honcho: false });
    const help = await run(["--help"]);
    assert.deepEqual([help.code, help.stderr], [0, ""]);
    for (const command of "status doctor setup login logout config import search remember forget export flush purge".split(
      " ",
    )) {
      assert.match(help.stdout, new RegExp(`^  ${command} `, "m"));
    }
    assert.match((await run(["--version"])).stdout, /^opencode-honcho \d+\.\d+\.\d+\n$/);
    assert.deepEqual([home.storedBytes(), configText()], ["", undefined]);
  });

  test("a key in the wrong place is refused, and not repeated", async (t) => {
    const { run, configText } = await setUpCli(t, { honcho: false });
    // No redaction rule knows this one.
    const key = "opensesame";
    for (const argv of [
      [key],
      [`--${key}`],
      ["login", key],
      ["login", "--key", key],
      ["login", `--key=${key}`],
      ["setup", "--cloud", "--key-stdin", key],
      ["setup", `--api-key=${key}`],
      ["config", key],
      ["config", "get", key],
      ["config", "set", key],
      ["config", "set", "apiKey", key],
      ["config", "set", "hosts.opencode.APIKEY", key],
      ["config", "set", `apiKey=${key}`],
      ["config", "set", "apiKey", `-${key}`],
      ["config", "unset", "apiKey", key],
      ["export", "--format", key],
      ["search", "--limit", key],
      ["flush", "--timeout", key],
      ["remember", `--${key}`],
    ]) {
      const { code, stdout, stderr } = await run(argv);
      assert.deepEqual([code, stdout], [2, ""], argv.join(" "));
      assert.match(stderr, /^error: /);
      assert.ok(!stderr.includes(key), stderr);
    }
    assert.equal(configText(), undefined);
  });

  test("a misspelt command gets a suggestion", async (t) => {
    const { run } = await setUpCli(t, { honcho: false });
    assert.match((await run(["docter"])).stderr, /similar subcommand.*'doctor'/);
  });

  test("--directory chooses the project, and must exist", async (t) => {
    const { json, home } = await setUpCli(t);
    const status = await json(["status", "-C", home.project("api")]);
    assert.equal(status.sessionName, "per-directory-opencode-api-opencode");
    const missing = await json(["status", "-C", "nowhere"]);
    assert.deepEqual([missing.code, missing.ok, missing.kind], [2, false, "usage"]);
  });

  test("a terminal gets colour and wrapped rows, unless NO_COLOR is set", NEEDS_TERMINAL, async (t) => {
    const { terminal, honcho } = await setUpCli(t);
    await honcho.stop();
    const coloured = await terminal(["status"]);
    assert.match(await coloured.waitFor("exit 5"), /^ {12}Cannot reach .*\n {12}\S/m);
    assert.ok((await coloured.output()).includes(`${ESC}[31m`));
    const plain = await terminal(["status"], { NO_COLOR: "1" });
    await plain.waitFor("exit 5");
    assert.ok(!(await plain.output()).includes(ESC));
  });
});

describe("status", () => {
  test("says where memory goes, and never shows the key", async (t) => {
    const { run, json, honcho } = await setUpCli(t, { honcho: { key: makeKey("a") } });
    honcho.workspace().conclude({ content: "Ann prefers tabs", ...ann });
    const { code, all } = await run(["status"]);
    assert.equal(code, 0);
    for (const part of [`connected to ${honcho.url}`, "API key from apiKey (root)", SESSION])
      assert.ok(all.includes(part), all);
    assert.ok(!all.includes(ESC));
    const status = await json(["status"]);
    assert.deepEqual([status.ok, status.live.connected, status.live.conclusions], [true, true, 1]);
    assert.ok(!(all + JSON.stringify(status)).includes(honcho.key));
  });

  test("each way of not working has its own exit code", async (t) => {
    const { run, honcho, home } = await setUpCli(t, { honcho: { key: makeKey("a") } });
    const refused = await run(["status"], { env: { HONCHO_API_KEY: makeKey("b") } });
    assert.equal(refused.code, 4);
    assert.match(refused.stdout, /run `opencode-honcho setup`/);
    const before = honcho.requests.length;
    assert.equal((await run(["status"], { env: { HONCHO_ENABLED: "false" } })).code, 3);
    assert.equal(honcho.requests.length, before);
    await honcho.stop();
    assert.equal((await run(["status"])).code, 5);
    home.configure("{ nope");
    const paused = await run(["status"]);
    assert.equal(paused.code, 3);
    assert.match(paused.stderr, /Memory is paused: .*line 1, column 3/);
  });

  test("a reader that has gone away leaves the exit code alone", async (t) => {
    const { start, honcho } = await setUpCli(t);
    await honcho.stop();
    const child = start(["status"]);
    child.stdout.destroy();
    assert.deepEqual(await once(child, "close"), [5, null]);
  });
});

describe("remember, search and forget", () => {
  test("a fact reaches Honcho once, is found, and is deleted there", async (t) => {
    const { run, json, honcho } = await setUpCli(t);
    const saved = await json(["remember", "Ann", "deploys", "on", "Fridays"]);
    assert.deepEqual([saved.code, saved.new, saved.state], [0, true, "delivered"]);
    assert.match((await run(["remember", "ann deploys on fridays."])).stdout, /^Already saved/);
    assert.deepEqual(contents(honcho.workspace().conclusions), ["Ann deploys on Fridays"]);

    const { conclusions } = await json(["search", "fridays"]);
    assert.deepEqual(contents(conclusions), ["Ann deploys on Fridays"]);
    const forgot = await run(["forget", conclusions[0].id]);
    assert.equal(forgot.code, 0);
    assert.match(forgot.stdout, /deleted in Honcho/);
    assert.deepEqual(honcho.workspace().conclusions, []);
    assert.equal((await run(["search", "fridays"])).stdout, "Nothing was found.\n");
  });

  test("an id of Honcho's may start with a hyphen", async (t) => {
    const { json, honcho } = await setUpCli(t);
    honcho.workspace().conclude({ content: "Ann prefers tabs", ...ann }).id = "-hV3kq9ZtYw0aB1cD2eF3";
    assert.equal((await json(["forget", "-hV3kq9ZtYw0aB1cD2eF3"])).code, 0);
    assert.deepEqual(honcho.workspace().conclusions, []);
  });

  test("local only, they work with no account", async (t) => {
    const { run, json } = await setUpCli(t, { honcho: false });
    const saved = await json(["remember", "-"], { input: "\ufeff日本語で答えてほしい\r\n" });
    assert.deepEqual([saved.code, saved.state, saved.content], [0, "local", "日本語で答えてほしい"]);
    assert.deepEqual(contents((await json(["search"])).conclusions), [saved.content]);
    assert.equal((await run(["forget", saved.id])).code, 0);
    assert.deepEqual((await json(["search"])).conclusions, []);
  });

  test("offline, each says what has not reached Honcho, and flush finishes the job", async (t) => {
    const { run, json, honcho } = await setUpCli(t);
    const old = await json(["remember", "Ann uses npm"]);
    await honcho.stop();
    const saved = await run(["remember", "Ann uses pnpm"]);
    assert.equal(saved.code, 6);
    assert.match(saved.stdout, /not in Honcho yet\. Cannot reach/);
    const forgot = await json(["forget", old.id]);
    assert.deepEqual([forgot.code, forgot.ok, forgot.deletionsWaiting], [6, false, 1]);
    const found = await run(["search", "pnpm"]);
    assert.equal(found.code, 5);
    assert.match(found.stdout, /Ann uses pnpm/);
    assert.match(found.stderr, /may be incomplete/);

    await honcho.start();
    const flushed = await json(["flush"]);
    assert.deepEqual([flushed.code, flushed.sent], [0, 2]);
    assert.deepEqual(contents(honcho.workspace().conclusions), ["Ann uses pnpm"]);
  });

  test("a Honcho that never answers is waited for no longer than asked", async (t) => {
    const { run, honcho } = await setUpCli(t);
    honcho.fault({ hang: true });
    const { code, stdout } = await run(["remember", "Ann uses pnpm", "--timeout", "1"]);
    assert.equal(code, 6);
    assert.match(stdout, /had not confirmed it after 1 s/);
  });

  test("Ctrl-C during the wait loses nothing", { skip: process.platform === "win32" }, async (t) => {
    const { start, run, honcho } = await setUpCli(t);
    const mend = honcho.fault({ hang: true });
    const child = start(["remember", "Ann uses pnpm"]);
    await until(() => honcho.requests.length > 0);
    child.kill("SIGINT");
    const [code, signal] = await once(child, "close");
    assert.ok(code === 130 || signal === "SIGINT", `${code} ${signal}`);
    mend();
    assert.equal((await run(["flush"])).code, 0);
    assert.deepEqual(contents(honcho.workspace().conclusions), ["Ann uses pnpm"]);
  });

  test("secrets are redacted, and bad input saves nothing", async (t) => {
    const { run, honcho, home } = await setUpCli(t);
    const key = makeKey("c");
    const { all } = await run(["remember", `Ann's staging key is ${key}`]);
    assert.equal(honcho.workspace().conclusions.length, 1);
    assert.ok(!(all + home.storedBytes() + JSON.stringify(honcho.requests)).includes(key));
    for (const input of ["", " \n", "word ".repeat(300_000)])
      assert.equal((await run(["remember", "-"], { input })).code, 2);
    assert.equal((await run(["remember", "x y z"], { env: { HONCHO_ENABLED: "0" } })).code, 3);
    assert.equal(honcho.workspace().conclusions.length, 1);
  });

  test("an unknown id is a usage error", async (t) => {
    const { run } = await setUpCli(t);
    for (const id of ["local-c999", "nonsense"]) assert.equal((await run(["forget", id])).code, 2);
  });

  test("search covers every project, or one session", async (t) => {
    const { json, chat, open, drained } = await setUpCli(t);
    await chat().prompt("The kiln is in the shop");
    await open({ project: "api" }).chat().prompt("The kiln has an api");
    await drained();
    const said = async (...options) => contents((await json(["search", "kiln", ...options])).items).sort();
    assert.deepEqual(await said(), ["The kiln has an api", "The kiln is in the shop"]);
    assert.deepEqual(await said("--session"), ["The kiln is in the shop"]);
    assert.equal((await said("-n", "1")).length, 1);
  });

  test("stored text cannot drive the terminal", async (t) => {
    const { run, honcho } = await setUpCli(t);
    const content = `Ann likes ${ESC}]0;title\x07${ESC}[2J\x9b31mcolour`;
    honcho.workspace().conclude({ content, ...ann });
    for (const argv of [["search"], ["search", "--json"], ["export"], ["export", "--json"]]) {
      const { stdout } = await run(argv, { env: { CLICOLOR_FORCE: "1" } });
      assert.match(stdout, /Ann likes .*colour/);
      for (const sequence of [`${ESC}]`, `${ESC}[2J`, "\x07", "\x9b"])
        assert.ok(!stdout.includes(sequence), argv.join(" "));
    }
  });
});
