// `opencode-honcho doctor`.

import assert from "node:assert/strict";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { makeKey, setUpCli } from "../support/cli.js";

const KEY = makeKey("a");
const SKILL = ".config/opencode/skills/honcho-memory/SKILL.md";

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
