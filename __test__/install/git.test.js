// From a git URL, which holds sources and no addon.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { manifest, root } from "../../js/addon/package.js";
import { GENERATIONS } from "../support/opencode.js";
import { until } from "../support/wait.js";
import { failing, quickCargo } from "./cargo.js";
import { openMachine, showStatus } from "./machine.js";

const { name, version } = manifest();
/** Only a failing test waits this long. */
const BUILD_MS = 20 * 60_000;

/** A repository whose main holds what this checkout would commit. */
function repositoryIn(home) {
  const directory = home.project("repository");
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files = execFileSync("git", listing, { cwd: root, encoding: "utf8" }).split("\0").filter(Boolean);
  assert.deepEqual(
    files.filter((file) => /\.(node|tgz)$/.test(file)),
    [],
    "no binary is committed",
  );
  for (const file of files.filter((file) => existsSync(join(root, file)))) {
    cpSync(join(root, file), join(directory, file));
  }
  const options = { cwd: directory, env: { ...home.env, PATH: process.env.PATH }, encoding: "utf8" };
  const git = (...args) => execFileSync("git", args, options).trim();
  function commit() {
    git("add", ".");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change");
    return git("rev-parse", "HEAD");
  }
  commit();
  return { directory, commit, url: `git+${pathToFileURL(directory)}` };
}

async function installedFromGit(t, generation) {
  const machine = await openMachine(t, generation);
  const repository = repositoryIn(machine.home);
  const spec = generation === 1 ? `${name}@${repository.url}` : repository.url;
  await machine.add(spec);

  const builds = join(machine.home.path, ".cache", name, "builds");
  const count = (ending) => readdirSync(builds).filter((file) => file.endsWith(ending)).length;
  async function built(addons) {
    await until(() => count(".node") === addons || count(".failed") > 0, "the build", BUILD_MS);
    assert.equal(count(".failed"), 0, "the build failed");
  }

  /** One turn, which must complete. Gives what the plugin told the user. */
  async function notices() {
    const { code, stdout, stderr } = await machine.run("Hello there", {
      args: generation === 2 ? ["--print-logs"] : [],
    });
    assert.deepEqual([code, stdout.trim()], [0, "Done."]);
    return stderr.match(/Honcho: .*/g) ?? [];
  }
  return { machine, repository, spec, count, built, notices };
}

async function prompt(terminal, model, text) {
  await terminal.type(text);
  await terminal.waitFor(text);
  await terminal.press("Enter");
  return until(() => model.turns(text).at(-1));
}

for (const generation of GENERATIONS) {
  test(`OpenCode ${generation}.x builds it in the background, and again after an update`, async (t) => {
    const { machine, repository, spec, built, notices } = await installedFromGit(t, generation);
    const cargo = quickCargo(machine.bin);
    t.after(cargo.release);
    cargo.hold();
    assert.match((await notices()).join("\n"), /^[^\n]*building its addon in the background[^\n]*$/);
    await until(() => cargo.calls().length > 0);

    await t.test("memory starts in an open chat, from a build that outlived the run that began it", () =>
      machine.inTui(async (terminal) => {
        await terminal.waitFor("building its addon");
        const before = await prompt(terminal, machine.model, "Is this too early?");
        assert.ok(!before.tools.includes("honcho_search"));
        await terminal.waitFor("Done.");
        cargo.release();
        await built(1);
        await terminal.waitFor(generation === 1 ? "Memory is on" : "has built its addon");
        const after = await prompt(terminal, machine.model, "Our mascot is a pangolin.");
        assert.equal(after.tools.includes("honcho_search"), generation === 2, "1.x lists its tools once");
        await showStatus(terminal);
      }),
    );
    cargo.release();
    await built(1);

    // An installed plugin does not need its repository, as when the user is offline.
    renameSync(repository.directory, `${repository.directory}.away`);
    const assertRemembers = await machine.tellFact();
    renameSync(`${repository.directory}.away`, repository.directory);
    assert.equal(cargo.calls().length, 1);
    for (const flag of ["--locked", "--release"]) assert.ok(cargo.calls()[0].args.includes(flag));

    appendFileSync(join(repository.directory, "src", "lib.rs"), "// A later commit.\n");
    const commit = repository.commit();
    cargo.hold();
    if (generation === 2) await machine.update();
    else await machine.opencode("plugin", `${spec}#${commit}`, "--global", "--force");
    await notices();
    await t.test("an addon that arrives before the first prompt brings its tools", () =>
      machine.inTui(async (terminal) => {
        await terminal.waitFor("building its addon");
        cargo.release();
        await built(2);
        await terminal.waitFor("honcho local only");
        const { text, tools } = await prompt(terminal, machine.model, "Which animal is our mascot?");
        assert.match(text, /pangolin/);
        assert.ok(tools.includes("honcho_search"));
      }),
    );
    cargo.release();
    await built(2);
    await assertRemembers();
    assert.equal(cargo.calls().length, 2);
    assert.deepEqual([...machine.registry.asked], []);
  });

  test(`OpenCode ${generation}.x keeps working without cargo, and after a failed build`, async (t) => {
    const { machine, count, notices } = await installedFromGit(t, generation);
    assert.match((await notices()).join("\n"), /^[^\n]*cargo was not found\. Install Rust[^\n]*$/);

    const cargo = failing(machine.bin);
    await notices();
    await until(() => count(".failed") === 1);
    assert.match((await notices()).join("\n"), /^[^\n]*failed to build: linker `cc` not found[^\n]*$/);
    await until(() => cargo.calls().length === 2 && count("lock") === 0);
  });
}

test("the command line installs from git and builds in the foreground, once", async (t) => {
  const machine = await openMachine(t, 2);
  const command = await machine.installCommand(repositoryIn(machine.home).url);
  quickCargo(machine.bin);
  const first = await command.run("--version");
  assert.match(first.stderr, new RegExp(`^Building the addon.*Compiling ${name}`, "s"));
  assert.deepEqual(await command.run("--version"), { stdout: `opencode-honcho ${version}\n`, stderr: "" });
  assert.equal(first.stdout, `opencode-honcho ${version}\n`);
  assert.deepEqual([...machine.registry.asked], []);
});
