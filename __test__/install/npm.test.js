// By npm name, from a registry on loopback that holds the packages as they would be published.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { bundledAddon, manifest, platform } from "../../js/addon/package.js";
import { releasedAddons, stageForRegistry } from "../../scripts/lib/packages.js";
import { GENERATIONS } from "../support/opencode.js";
import { ADDON, assertSmall, openMachine, releaseOnly } from "./machine.js";

const { name, version: current } = manifest();
const EARLIER_RAN = "earlier-ran";
const OURS = basename(bundledAddon());

/** The other platforms' packages hold placeholders, which must never be downloaded. */
async function publish({ home, registry }, version) {
  const addons = (await releasedAddons()).map((file) => home.write(`addons/${file}`, "another platform"));
  copyFileSync(ADDON, join(home.path, "addons", OURS));
  const staging = join(home.path, "staged", version);
  const packages = stageForRegistry(staging, addons, { version });
  if (version !== current) claimVersion(join(staging, platform()), version);
  for (const directory of packages) registry.publish(directory);
}

/** An addon's version is compiled in, so an earlier release is this addon behind a wrapper that leaves a mark. */
function claimVersion(directory, version) {
  const file = join(directory, "package.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), main: "earlier.cjs" }));
  const wrapper = `require("node:fs").writeFileSync(process.env.HOME + "/${EARLIER_RAN}", "");
module.exports = { ...require("./${OURS}"), version: () => "${version}" };`;
  writeFileSync(join(directory, "earlier.cjs"), wrapper);
}

for (const generation of GENERATIONS) {
  test(`OpenCode ${generation}.x installs, updates and removes it by name`, async (t) => {
    const machine = await openMachine(t, generation);
    await publish(machine, "0.0.1");
    await machine.add(name);
    const assertRemembers = await machine.tellFact();

    await publish(machine, current);
    if (generation === 2) await machine.update();
    else await machine.opencode("plugin", `${name}@${current}`, "--global", "--force");
    rmSync(join(machine.home.path, EARLIER_RAN));
    await assertRemembers();
    assert.ok(!existsSync(join(machine.home.path, EARLIER_RAN)), "the earlier version still runs");
    await machine.assertTuiWorks();
    const expected = ["0.0.1", current].flatMap((version) =>
      [name, `${name}-${platform()}`].map((one) => `${one}@${version}`),
    );
    assert.deepEqual(machine.registry.downloaded, new Set(expected));

    if (generation === 2) await machine.opencode("plugin", "remove", name);
    else machine.listByHand([]);
    await machine.assertNoMemory();
    assert.match(machine.home.storedBytes(), /harbour-/, "removing the plugin keeps the user's memory");
  });
}

test("npm installs the command line by name", async (t) => {
  const machine = await openMachine(t, 2);
  await publish(machine, current);
  const command = await machine.installCommand(name);
  assert.equal((await command.run("--version")).stdout, `opencode-honcho ${current}\n`);
  assert.deepEqual(
    machine.registry.downloaded,
    new Set([`${name}@${current}`, `${name}-${platform()}@${current}`]),
  );
  await t.test("in under 20 MB", releaseOnly, (t) => assertSmall(t, command.directory));
});
