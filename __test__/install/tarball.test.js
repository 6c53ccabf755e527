// The tarball that `npm run package` makes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { manifest } from "../../js/addon/package.js";
import { GENERATIONS } from "../support/opencode.js";
import { assertSmall, openMachine, releaseOnly, tarballIn } from "./machine.js";

for (const generation of GENERATIONS) {
  test(`OpenCode ${generation}.x runs it from a tarball, with no package from a registry`, async (t) => {
    const machine = await openMachine(t, generation);
    await machine.addTarball();
    await machine.assertWorks();
    assert.deepEqual([...machine.registry.asked], []);
  });
}

test("npm installs the command line from a tarball, with scripts off", async (t) => {
  const machine = await openMachine(t, 2);
  const command = await machine.installCommand(tarballIn(machine.home));
  assert.equal((await command.run("--version")).stdout, `opencode-honcho ${manifest().version}\n`);
  await command.run("remember", "Releases go out on Thursdays");
  assert.match((await command.run("search", "releases")).stdout, /Thursdays/);
  assert.deepEqual([...machine.registry.asked], []);
  await t.test("in under 20 MB", releaseOnly, (t) => assertSmall(t, command.directory));
});
