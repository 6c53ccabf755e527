// setup, config and doctor, and config files as people save them.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { makeKey, NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { configFor } from "../support/engine.js";
import { startHoncho } from "../support/honcho/index.js";

const KEY = makeKey("a");
const SKILL = ".config/opencode/skills/honcho-memory/SKILL.md";

/** A server that wants a key, and a home that does not know it yet. */
async function newcomer(t) {
  const honcho = await startHoncho({ key: KEY });
  t.after(() => honcho.stop());
  return { ...(await setUpCli(t, { honcho: false })), honcho };
}

describe("setup", () => {
  test("from a script", async (t) => {
    const { run, json, honcho, home, configText } = await newcomer(t);
    const { code, all } = await run(["setup", "--url", `${honcho.url}/v3/`, "--key-stdin", "--name", "ann"], {
      input: `${KEY}\r\n`,
    });
    assert.equal(code, 0, all);
    assert.match(all, /opencode-honcho import/);
    assert.ok(!all.includes(KEY));
    assert.deepEqual(JSON.parse(configText()), configFor(honcho));
    assert.ok(existsSync(join(home.path, SKILL)));
    assert.equal((await json(["status"])).live.connected, true);

    assert.equal((await run(["setup", "--local"])).code, 0);
    const local = await json(["status"]);
    assert.deepEqual([local.configured, local.peerName], [false, "ann"]);
  });

  test("a wrong key, a wrong URL and an unreachable host each say so, and save nothing", async (t) => {
    const { json, honcho, configText } = await newcomer(t);
    const fails = async (argv, input, code, message) => {
      const result = await json(["setup", ...argv], { input });
      assert.match(result.error, message);
      assert.deepEqual([result.code, configText()], [code, undefined]);
    };
    await fails([], "", 2, /--cloud, --url or --local/);
    await fails(["--cloud"], "", 4, /cloud needs a key/);
    await fails(["--url", honcho.url], "", 4, /needs a key/);
    await fails(["--url", honcho.url, "--key-stdin"], "\n", 2, /No key was given/);
    await fails(["--url", honcho.url, "--key-stdin"], makeKey("b"), 4, /refused that key/);
    await fails(["--url", "127.0.0.1:8000"], "", 2, /must be a URL/);
    await fails(["--url", `${honcho.url}/docs`, "--key-stdin"], KEY, 5, /does not answer as Honcho does/);
    await honcho.stop();
    await fails(["--url", honcho.url, "--key-stdin"], KEY, 5, /Cannot reach/);
  });

  test("on a terminal it hides the key, and asks again for a wrong one", NEEDS_TERMINAL, async (t) => {
    const { terminal, honcho, configText } = await newcomer(t);
    const screen = await terminal(["setup"]);
    await screen.answer("Number [1]:", "2");
    await screen.answer("Honcho's address", honcho.url);
    await screen.answer("API key:", makeKey("b"));
    await screen.answer("Your name", "ann");
    await screen.waitFor(/refused that key.*API key:/s);
    await screen.paste(KEY);
    await screen.press("Enter");
    assert.match(await screen.waitFor("exit 0"), /echo on/);
    assert.deepEqual(JSON.parse(configText()), configFor(honcho));
    assert.ok(!(await screen.output()).includes(KEY.slice(-12)));
  });

  test("someone with an older file is asked for an observation mode", NEEDS_TERMINAL, async (t) => {
    const { terminal, honcho, home, json } = await newcomer(t);
    home.configure({ apiKey: KEY, baseUrl: honcho.url });
    const screen = await terminal(["setup", "--url", honcho.url, "--name", "ann"]);
    await screen.answer("API key:", "");
    await screen.answer("Number [1]:", "2");
    await screen.waitFor("exit 0");
    assert.equal((await json(["config", "get", "observationMode"])).value, "unified");
  });

  test("Ctrl-C at the key prompt restores the terminal and saves nothing", NEEDS_TERMINAL, async (t) => {
    const { terminal, configText } = await newcomer(t);
    const screen = await terminal(["config", "set", "apiKey"]);
    await screen.waitFor("API key:");
    await screen.type("half");
    await screen.waitFor("API key: ****");
    await screen.press("C-c");
    assert.match(await screen.waitFor("exit 130"), /echo on/);
    assert.equal(configText(), undefined);
  });
});

describe("config", () => {
  test("set, get and unset keep the rest of the file", async (t) => {
    const { run, home, configText } = await setUpCli(t, { honcho: false });
    const original =
      '{\n  // mine\n  "other": 1,\n  "hosts": {\n    "opencode": {\n      "aiPeer": "coder"\n    }\n  }\n}\n';
    home.configure(original);
    assert.equal((await run(["config", "set", "recallmode", "Tools"])).stdout, "recallMode is now tools.\n");
    assert.equal((await run(["config", "get", "recallMode"])).stdout, "tools\n");
    assert.equal((await run(["config", "unset", "recallMode"])).stdout, "recallMode is now hybrid.\n");
    assert.equal(configText(), original);
  });

  test("get gives a value exactly, for scripts", async (t) => {
    const { run } = await setUpCli(t, { honcho: false });
    await run(["config", "set", "chatTemplate", "First line\n\n\t{prompt}"]);
    assert.equal((await run(["config", "get", "chatTemplate"])).stdout, "First line\n\n\t{prompt}\n");
  });

  test("a bad name or value is refused with its cause", async (t) => {
    const { run, configText } = await setUpCli(t, { honcho: false });
    for (const [argv, cause] of [
      [["recalMode", "tools"], /did you mean recallMode\?/],
      [["recallMode", "sometimes"], /hybrid, context/],
      [["maxConclusions", "-1"], /from 1 to 100/],
      [["redactPatterns", "(open"], /invalid regular expression/],
      [["workspace", ""], /config unset workspace/],
      [["workspace"], /needs a value/],
    ]) {
      const { code, stderr } = await run(["config", "set", ...argv]);
      assert.match(stderr, cause);
      assert.deepEqual([code, configText()], [2, undefined], stderr);
    }
  });

  test("the key comes from stdin or a variable, and is never shown", async (t) => {
    const { run, configText } = await setUpCli(t, { honcho: { key: KEY }, config: "{}" });
    const set = await run(["config", "set", "apiKey", "--json"], { input: `${KEY}\n` });
    assert.equal(JSON.parse(configText()).apiKey, KEY);
    const shown = await Promise.all(
      [["get"], ["get", "--json"], ["get", "apiKey"], ["get", "apiKey", "--json"]].map((argv) =>
        run(["config", ...argv]),
      ),
    );
    for (const { code, all } of [set, ...shown]) assert.deepEqual([code, all.includes(KEY)], [0, false]);

    const reference = ["$", "{MY_KEY}"].join("");
    assert.equal((await run(["config", "set", "apiKey", reference], { env: { MY_KEY: KEY } })).code, 0);
    assert.ok(configText().includes(reference));
  });

  test("a variable that shadows a saved value is named", async (t) => {
    const { run } = await setUpCli(t, { honcho: false });
    const env = { HONCHO_WORKSPACE: "from-env" };
    assert.match(
      (await run(["config", "set", "workspace", "team"], { env })).stdout,
      /HONCHO_WORKSPACE overrides it/,
    );
    assert.match(
      (await run(["config", "get"], { env })).stdout,
      /HONCHO_WORKSPACE shadows the saved value, team/,
    );
  });

  test("set mends a value that pauses memory, and never overwrites a broken file", async (t) => {
    const { run, home, configText } = await setUpCli(t, { honcho: false, settings: { enabled: "maybe" } });
    assert.equal((await run(["status"])).code, 3);
    assert.equal((await run(["config", "set", "enabled", "true"])).code, 0);
    assert.equal((await run(["status"])).code, 0);
    home.configure('{ "a": 1 "b": 2 }');
    assert.deepEqual(
      [(await run(["config", "set", "enabled", "true"])).code, configText()],
      [3, '{ "a": 1 "b": 2 }'],
    );
  });
});

describe("a config file as people save it", () => {
  test("gives the clean file's result", async (t) => {
    const settings = { agentObserveMe: true, sessionStrategy: "per-repo", maxConclusions: 5 };
    const { json, honcho, home, configText } = await setUpCli(t, { honcho: { key: KEY }, settings });
    const result = async () => {
      const [config, status] = await Promise.all([json(["config", "get"]), json(["status"])]);
      return [config.settings.map(({ key, value, source }) => [key, value, source]), config.problems, status];
    };
    const [clean, expected] = [configText(), await result()];
    assert.equal(expected[2].live.connected, true);
    for (const [name, text] of Object.entries({
      comments: clean.replace("{", "{ // shared with other tools\n/* and\nmore */"),
      "trailing commas": clean.replace(/([^{,])\n/g, "$1,\n"),
      "a byte-order mark": `\ufeff${clean}`,
      CRLF: clean.replaceAll("\n", "\r\n"),
      "UTF-16, from PowerShell": Buffer.from(`\ufeff${clean}`, "utf16le"),
      "switches as strings": clean.replaceAll("true", '"True"'),
      "a number as a string": clean.replace(": 5", ': "5"'),
      "another letter case": clean.replace("per-repo", "Per-Repo").replace("unified", "UNIFIED"),
      "spaces around the API key": clean.replace(KEY, ` ${KEY} `),
      "spaces around a setting's name": clean.replace('"peerName"', '" peerName "'),
      "a trailing slash": clean.replace(honcho.url, `${honcho.url}/`),
      "/v3": clean.replace(honcho.url, `${honcho.url}/v3`),
    })) {
      assert.notEqual(text, clean, name);
      writeFileSync(home.configPath, text);
      assert.deepEqual(await result(), expected, name);
    }
  });

  test("an empty file is an empty object", async (t) => {
    const { json, home } = await setUpCli(t, { honcho: false, config: "{}" });
    const expected = await json(["config", "get"]);
    for (const text of ["", "\r\n", "\ufeff", "// nothing yet\n"]) {
      home.configure(text);
      assert.deepEqual(await json(["config", "get"]), expected, JSON.stringify(text));
    }
  });

  test("or a message that names the cause, and not the key", async (t) => {
    const { run, home } = await setUpCli(t, { honcho: false });
    for (const [text, cause] of [
      [`{\n  "apiKey": "${KEY}"\n  "peerName": "ann"\n}`, /line \d, column \d+: expected comma/],
      [`{ "apiKey": ${KEY} }`, /line 1, column \d+/],
      [`{ "apiKey": “${KEY}” }`, /line 1, column 13/],
      [`{ "apiKey": "Bearer ${KEY}" }`, /apiKey in .* holds a space/],
      ['{ "baseUrl": "localhost:8000" }', /baseUrl in .* starts with http/],
      ["[]", /must be an object/],
    ]) {
      home.configure(text);
      const { code, stderr } = await run(["config", "get"]);
      assert.match(stderr, cause);
      assert.deepEqual([code, stderr.includes(KEY)], [3, false]);
    }
  });
});

describe("doctor", () => {
  const OURS = "opencode-honcho-native@git+file:///plugins/honcho";

  async function installed(t, options) {
    const world = await setUpCli(t, { honcho: { key: KEY }, ...options });
    world.home.write(".config/opencode/opencode.json", { plugins: [OURS] });
    assert.equal((await world.run(["setup", "--url", world.honcho.url])).code, 0);
    chmodSync(world.home.configPath, 0o600);
    /** The exit code, then a line for each finding that is not fine. */
    async function examine(more) {
      const { code, findings } = await world.json(["doctor"], more);
      const found = findings.filter(({ verdict }) => verdict !== "ok");
      for (const { verdict, fix } of found) assert.equal(Boolean(fix), verdict !== "skipped");
      assert.ok(!JSON.stringify(findings).includes(KEY));
      return [
        code,
        ...found.map(({ verdict, check, message, fix = "" }) => `${verdict} ${check}: ${message} | ${fix}`),
      ].join("\n");
    }
    return { ...world, examine };
  }

  test("a sound installation passes every check", async (t) => {
    const { run, json } = await installed(t);
    const { code, findings } = await json(["doctor"]);
    const checks = [
      "addon",
      "config",
      "endpoint",
      "credential",
      "store",
      "queue",
      "skill",
      "plugin",
      "conflict",
    ];
    assert.deepEqual(
      [code, findings.map(({ check, verdict }) => [check, verdict])],
      [0, checks.map((check) => [check, "ok"])],
    );
    assert.match((await run(["doctor"])).stdout, /All is well\.\n$/);
  });

  test("ignored and misspelt keys", async (t) => {
    const { examine, configure } = await installed(t);
    configure({ recalMode: "tools", peerName: "anna", sessionStrategy: "per-folder" });
    const found = await examine();
    assert.match(found, /^0\n/);
    assert.match(found, /recalMode is ignored \| Rename it to recallMode/);
    assert.match(found, /peerName is ignored \| Rename it to userPeer/);
    assert.match(found, /sessionStrategy in .* is ignored \| .*per-directory/);
  });

  test("a readable key", { skip: process.platform === "win32" }, async (t) => {
    const { examine, home } = await installed(t);
    chmodSync(home.configPath, 0o644);
    assert.match(await examine(), /^0\nwarning config: other users .* `chmod 600 ~\/.honcho\/config.json`$/);
  });

  test("a refused key, an outage and a queue", async (t) => {
    const { examine, honcho, run } = await installed(t);
    assert.match(
      await examine({ env: { HONCHO_API_KEY: makeKey("b") } }),
      /^1\nerror credential: .* \| correct or unset HONCHO_API_KEY$/,
    );
    await honcho.stop();
    await run(["remember", "Ann uses pnpm", "--timeout", "0"]);
    assert.match(
      await examine(),
      /^1\nerror endpoint: cannot reach .*\nskipped credential.*\nwarning queue: 1 item waiting.*flush`/,
    );
    await honcho.start();
    assert.match(
      await examine({ env: { HONCHO_WORKSPACE: "team" } }),
      /^0\nwarning queue: 1 item held.*flush --here`$/,
    );
  });

  test("a broken config and a corrupt store are reported, and left as they are", async (t) => {
    const { examine, home, configText } = await installed(t);
    const junk = "not a database ".repeat(500);
    const store = home.write(".honcho/opencode/memory.db", junk);
    assert.match(await examine(), /^1\nerror store: .* is corrupt.*\nskipped queue/);
    home.configure("{\n  nope");
    assert.match(
      await examine(),
      /^1\nerror config: .*line 2, column 3.*\nskipped endpoint.*\nskipped credential.*\nerror store/,
    );
    assert.deepEqual([readFileSync(store, "utf8"), configText()], [junk, "{\n  nope"]);
  });

  test("a corrupt store is left as it is while local only, too", async (t) => {
    const { json, home } = await setUpCli(t, { honcho: false });
    const store = home.write(".honcho/opencode/memory.db", "junk ".repeat(500));
    assert.equal((await json(["doctor"])).findings.find(({ check }) => check === "store").verdict, "error");
    assert.equal(readFileSync(store, "utf8"), "junk ".repeat(500));
  });

  test("a store from a newer version", async (t) => {
    const { examine, run, home } = await installed(t);
    await run(["remember", "Ann uses pnpm"]);
    await run(["purge", "--yes"]);
    const bytes = readFileSync(join(home.state, "memory.db"));
    // SQLite's user_version.
    bytes.writeUInt32BE(99, 60);
    writeFileSync(join(home.state, "memory.db"), bytes);
    assert.match(await examine(), /^1\nerror store: .*newer version/);
  });

  test("an edited skill", async (t) => {
    const { examine, home } = await installed(t);
    home.write(SKILL, "mine");
    assert.match(await examine(), /^0\nwarning skill: .* is not this version's/);
  });

  test("registration, in each generation's files", async (t) => {
    const { examine, home } = await installed(t);
    const global = ".config/opencode/opencode.json";
    home.write("checkout/package.json", { name: "opencode-honcho-native" });
    for (const [files, expected] of [
      [{ [global]: { plugin: ["other"] } }, /^1\nerror plugin: .* not in any opencode.json/],
      [{ [global]: { plugins: [{ package: OURS, options: {} }] } }, /^0$/],
      [{ [global]: { plugins: ["../../checkout"] } }, /^0$/],
      [{ [global]: { plugin: [OURS] } }, /^0\nwarning plugin: .* not in tui.json/],
      [
        {
          [global]: { plugin: [[OURS, {}]] },
          ".config/opencode/tui.jsonc": `// mine\n{ "plugin": ["${OURS}",] }`,
        },
        /^0$/,
      ],
      [{ [global]: "", "shop/.opencode/opencode.jsonc": { plugins: [join(home.path, "checkout")] } }, /^0$/],
      [{ [global]: "{ nope" }, /^1\nerror plugin: .*opencode.json is not valid JSON at line 1/],
      [
        { [global]: { plugin: ["@honcho-ai/opencode-honcho@latest"] } },
        /^1\nerror conflict: @honcho-ai\S+ is registered in ~\/.config/,
      ],
    ]) {
      for (const [file, content] of Object.entries(files)) home.write(file, content);
      assert.match(await examine(), expected, JSON.stringify(files));
    }
  });
});
