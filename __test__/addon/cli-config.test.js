// `opencode-honcho config`, and config files as people save them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { makeKey, setUpCli } from "../support/cli.js";

const KEY = makeKey("a");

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
