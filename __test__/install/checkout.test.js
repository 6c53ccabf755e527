// `npm run register` and `npm start`, run from a project outside the checkout.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { CHECKOUT, GENERATIONS } from "../support/opencode.js";
import { quickCargo } from "./cargo.js";
import { openMachine } from "./machine.js";

const NPM_RUN = ["--prefix", CHECKOUT, "--silent", "run"];

async function withOpencode(t, generation, { installed = true } = {}) {
  const machine = await openMachine(t, generation);
  const { home, bin, binary, env } = machine;
  if (installed) symlinkSync(binary, join(bin, "opencode"));
  else env.OPENCODE_HONCHO_HOSTS = dirname(dirname(dirname(binary)));
  quickCargo(bin);
  const folder = join(home.path, ".config", "opencode");
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const npm = (script, ...args) => machine.exec("npm", [...NPM_RUN, script, "--", ...args]);

  function start(prompt) {
    const running = npm("start", "run", prompt);
    running.child.stdin.end();
    return running.then(() => ({ code: 0 }));
  }
  const configs = () =>
    readdirSync(folder)
      .filter((name) => /^(opencode|tui)\./.test(name))
      .map((name) => [name, read(name)]);
  return { machine, read, npm, start, configs };
}

for (const generation of GENERATIONS) {
  test(`register adds the checkout to OpenCode ${generation}.x once, and takes it out again`, async (t) => {
    const { machine, read, npm, configs } = await withOpencode(t, generation);
    machine.home.write(".config/opencode/opencode.json", `// Mine.\n${read("opencode.json")}`);
    await npm("register");
    const registered = configs();
    assert.match((await npm("register")).stdout, /already registered/);
    assert.deepEqual(configs(), registered);
    await machine.assertWorks();

    await npm("register", "--remove");
    await machine.assertNoMemory();
    assert.match(read("opencode.json"), /^\/\/ Mine\.\n/);
    assert.ok(!JSON.stringify(configs()).includes(CHECKOUT));
  });

  test(`npm start opens the user's OpenCode ${generation}.x and leaves its config alone`, async (t) => {
    const { machine, start, configs } = await withOpencode(t, generation);
    // OpenCode itself may add to its config at its first start.
    await machine.assertNoMemory();
    const before = configs();
    const assertRemembers = await machine.tellFact(start);
    await assertRemembers();
    assert.ok(
      machine.model.turns().at(-1).system[0].includes(machine.home.project()),
      "it opens the project",
    );
    await machine.assertTuiWorks({ ...machine.tui(), argv: ["npm", ...NPM_RUN, "start"] });
    assert.deepEqual(configs(), before);
    await machine.assertNoMemory();
    if (generation === 2) assert.match(await machine.opencode("service", "status"), /stopped/);
  });

  test(`npm start on ${generation}.x loads a checkout that is also registered once`, async (t) => {
    const { machine, npm, start } = await withOpencode(t, generation);
    await npm("register");
    const { system, tools } = await machine.say("Hello there", start);
    assert.equal(system.join().match(/Call honcho_search/g).length, 1);
    assert.equal(tools.filter((name) => name === "honcho_search").length, 1);
  });
}

test("npm start uses the pinned OpenCode for someone who has none", async (t) => {
  const { machine, npm, start } = await withOpencode(t, 2, { installed: false });
  assert.ok((await machine.say("Hello there", start)).tools.includes("honcho_search"));
  await assert.rejects(npm("register"), { code: 1, stderr: /opencode is not on the PATH/ });
});

test("register leaves every config as it is if one does not parse", async (t) => {
  const { machine, npm, configs } = await withOpencode(t, 1);
  machine.home.write(".config/opencode/tui.json", '{\n  "theme": \n}');
  const before = configs();
  await assert.rejects(npm("register"), { code: 1, stderr: /tui\.json does not parse at line 3/ });
  assert.deepEqual(configs(), before);
});
