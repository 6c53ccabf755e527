// `opencode-honcho setup`.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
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
