// The loader, in copies of the package laid out as each way of installing leaves it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { describe, test } from "node:test";
import { hearHolder, isHeld, tryLock } from "../../js/addon/lock.js";
import { bundledAddon, manifest, platform, root } from "../../js/addon/package.js";
import { opencodeBinary } from "../../scripts/hosts.js";
import { failing, succeeding } from "../install/cargo.js";
import { until } from "../support/wait.js";

const { name, version } = manifest();
const ADDON = basename(bundledAddon());
const SOURCES = ["Cargo.toml", "Cargo.lock", "build.rs", ".cargo/config.toml", "skills/a.md", "src/lib.rs"];
const posix = { skip: process.platform === "win32" && "the stand-in for cargo is a shell script" };

/** Plays the host. With "stay" it lives until the loader is done; otherwise it exits when idle. */
const HOST = `
import { loadAddon } from "./js/addon.js";
const notices = [];
const addon = await loadAddon((notice) => notices.push(notice));
const atOnce = addon.current()?.version();
if (process.argv.includes("stay")) {
  const alive = setInterval(() => {}, 1000);
  if ((await addon.ready) !== addon.current()) throw new Error("ready and current disagree");
  clearInterval(alive);
}
process.on("exit", () => console.log(JSON.stringify({ atOnce, later: addon.current()?.version(), notices })));
`;

function write(file, content) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function temporaryHome(t) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "honcho löader ")));
  t.after(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  return home;
}

function installed(t, runtime, { fields = {}, addon = false, sources = false } = {}) {
  const home = temporaryHome(t);
  const directory = join(home, "node_modules", name);
  const bin = join(home, "bin");
  const builds = join(home, ".cache", name, "builds");
  fs.cpSync(join(root, "js"), join(directory, "js"), { recursive: true });
  write(join(directory, "package.json"), JSON.stringify({ ...manifest(), ...fields }));
  write(join(directory, "host.js"), HOST);
  if (addon) fs.copyFileSync(bundledAddon(), join(directory, ADDON));
  if (sources) for (const file of SOURCES) write(join(directory, file), file);

  async function run(script, args, { env, onStderr } = {}) {
    const child = spawn(runtime, [join(directory, script), ...args], {
      cwd: home,
      env: { HOME: home, USERPROFILE: home, PATH: bin, BUN_BE_BUN: "1", ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].on("data", (data) => {
        output[stream] += data;
        onStderr?.(output.stderr);
      });
    }
    const [code] = await once(child, "close");
    return { code, ...output };
  }

  async function host(args, env) {
    const { code, stdout, stderr } = await run("host.js", args, { env });
    assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
    return JSON.parse(stdout);
  }

  return {
    home,
    directory,
    bin,
    builds,
    stay: (env) => host(["stay"], env),
    visit: () => host([]),
    cli: (argument, onStderr) => run("js/cli.js", [argument], { onStderr }),
    built: (ending) => fs.readdirSync(builds).filter((file) => file.endsWith(ending)),
    addPlatformPackage() {
      const beside = join(home, "node_modules", `${name}-${platform()}`);
      write(join(beside, "package.json"), JSON.stringify({ main: ADDON }));
      fs.copyFileSync(bundledAddon(), join(beside, ADDON));
    },
  };
}

function assertOff({ atOnce, later, notices }, message) {
  assert.deepEqual([atOnce, later, notices.map(({ level }) => level)], [undefined, undefined, ["error"]]);
  assert.match(notices[0].message, message);
}

const LOADED = { atOnce: version, later: version, notices: [] };
const DECLARED = { optionalDependencies: { [`${name}-${platform()}`]: version } };

for (const [title, runtime] of [
  ["Node", process.execPath],
  ["OpenCode's Bun", await opencodeBinary(2)],
]) {
  describe(`on ${title}`, () => {
    test("an addon in the package is there at once, and nothing is written", async (t) => {
      const copy = installed(t, runtime, { addon: true, sources: true });
      assert.deepEqual(await copy.stay(), LOADED);
      assert.ok(!fs.existsSync(copy.builds));
    });

    test("so is one in the platform package", async (t) => {
      const copy = installed(t, runtime, { fields: DECLARED });
      copy.addPlatformPackage();
      assert.deepEqual(await copy.stay(), LOADED);
    });

    test("a platform package that the manifest does not name is not loaded", async (t) => {
      const copy = installed(t, runtime);
      copy.addPlatformPackage();
      assertOff(await copy.stay(), /is missing/);
    });

    test("a missing platform package is named, with the fix", async (t) => {
      const copy = installed(t, runtime, { fields: DECLARED });
      assertOff(await copy.stay(), new RegExp(`addon for ${platform()} is missing .* Reinstall`));
      const { code, stderr } = await copy.cli("status");
      assert.equal(code, 1);
      assert.match(stderr, /^error: The addon for .* is missing[^\n]*\n$/);
    });

    test("an addon of another version is refused", async (t) => {
      const fields = { version: "99.0.0" };
      const shipped = await installed(t, runtime, { addon: true, fields }).stay();
      assertOff(shipped, new RegExp(`is version ${version}, but the plugin is 99.0.0. Reinstall`));
      const checkout = await installed(t, runtime, { addon: true, sources: true, fields }).stay();
      assertOff(checkout, /npm run build:native/);
    });

    test("a damaged addon is reported", async (t) => {
      const copy = installed(t, runtime);
      write(join(copy.directory, ADDON), "not a library");
      assertOff(await copy.stay(), /does not load \(.+\)\. Reinstall/);
    });

    test("without cargo, one message says to install Rust", async (t) => {
      const copy = installed(t, runtime, { sources: true });
      assertOff(await copy.stay(), /cargo was not found\. Install Rust/);
      const { code, stderr } = await copy.cli("status");
      assert.equal(code, 1);
      assert.match(stderr, /^error: .*Install Rust[^\n]*\n$/);
    });

    test("cargo is found in rustup's folder, but not through a relative PATH entry", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      succeeding(copy.bin);
      assertOff(await copy.stay({ PATH: "bin" }), /cargo was not found/);
      succeeding(join(copy.home, ".cargo", "bin"));
      assert.equal((await copy.stay({ PATH: "bin" })).later, version);
    });

    test("hosts that start together share one build, and get the addon when it ends", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = succeeding(copy.bin);
      cargo.hold();
      const hosts = Promise.all([copy.stay(), copy.stay(), copy.stay()]);
      await until(() => cargo.calls().length > 0);
      await copy.visit();
      cargo.release();
      for (const { later } of await hosts) assert.equal(later, version);
      const { notices } = (await hosts).find(({ atOnce }) => !atOnce);
      assert.deepEqual(
        notices.map(({ level, message }) => [level, /in the background|is on/.exec(message)?.[0]]),
        [
          ["info", "in the background"],
          ["info", "is on"],
        ],
      );
      assert.deepEqual(await copy.stay(), LOADED);
      assert.equal(cargo.calls().length, 1);
      for (const flag of ["--locked", "--release"]) assert.ok(cargo.calls()[0].args.includes(flag));
    });

    test("the build neither keeps the host alive nor ends with it", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = succeeding(copy.bin);
      cargo.hold();
      assert.equal((await copy.visit()).later, undefined);
      cargo.release();
      await until(() => copy.built(".node").length > 0);
      assert.deepEqual(await copy.visit(), LOADED);
    });

    test("changed sources are built again, and old builds go", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = succeeding(copy.bin);
      for (const file of SOURCES) {
        write(join(copy.directory, file), "changed");
        const { atOnce, later } = await copy.stay();
        assert.deepEqual([atOnce, later], [undefined, version], file);
      }
      write(join(copy.directory, "README.md"), "not a source");
      assert.deepEqual(await copy.stay(), LOADED);
      assert.equal(cargo.calls().length, SOURCES.length);
      assert.equal(copy.built(".node").length, 4);
    });

    test("a failure gives its cause, now and at the next start, which tries again", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = failing(copy.bin);
      const cause = /failed to build: linker `cc` not found\. .* a C compiler .* Details: (.+)$/;
      const first = await copy.stay();
      assertOff({ ...first, notices: first.notices.slice(1) }, cause);
      assert.match(fs.readFileSync(cause.exec(first.notices[1].message)[1], "utf8"), /Compiling something/);
      assertOff(await copy.stay(), cause);
      assert.equal(cargo.calls().length, 2);

      succeeding(copy.bin);
      assert.equal((await copy.stay()).later, version);
      assert.deepEqual(await copy.stay(), LOADED);
    });

    test("a build that was killed is reported, and resumed at the next start", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = succeeding(copy.bin);
      cargo.hold();
      const host = copy.stay();
      await until(() => cargo.calls().length > 0);
      process.kill(-cargo.calls()[0].builder, "SIGKILL");
      assert.match((await host).notices[1].message, /stopped \(SIGKILL\)\. Restart OpenCode/);
      cargo.release();
      assert.equal((await copy.stay()).later, version);
    });

    test("the command line builds in the foreground, with progress on stderr", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      failing(copy.bin);
      const failed = await copy.cli("--version");
      assert.deepEqual([failed.code, failed.stdout], [1, ""]);
      assert.match(
        failed.stderr,
        /linker `cc` not found\nerror: The addon failed to build.*again to retry\.\n$/,
      );

      succeeding(copy.bin);
      const { code, stdout, stderr } = await copy.cli("--version");
      assert.deepEqual([code, stdout], [0, `opencode-honcho ${version}\n`]);
      assert.match(stderr, /^Building the addon.*\n +Compiling something\n$/);
      assert.deepEqual(await copy.visit(), LOADED);
    });

    test("the command line follows a build that a host has started", posix, async (t) => {
      const copy = installed(t, runtime, { sources: true });
      const cargo = succeeding(copy.bin);
      cargo.hold();
      await copy.visit();
      await until(() => cargo.calls().length > 0);
      const { code, stderr } = await copy.cli(
        "--version",
        (shown) => /Compiling/.test(shown) && cargo.release(),
      );
      assert.equal(code, 0);
      assert.match(stderr, /^Waiting for the addon.*\n +Compiling something\n$/);
      assert.equal(cargo.calls().length, 1);
    });
  });
}

describe("the build lock", () => {
  test("has one holder at a time", (t) => {
    const file = join(temporaryHome(t), "lock");
    const release = tryLock(file);
    assert.deepEqual([isHeld(file), tryLock(file)], [true, undefined]);
    release();
    assert.deepEqual(fs.readdirSync(dirname(file)), []);
  });

  test("stays with a holder that only slept", async (t) => {
    const file = join(temporaryHome(t), "lock");
    const release = tryLock(file);
    fs.utimesSync(file, 0, 0);
    await hearHolder(file);
    assert.equal(tryLock(file), undefined);
    release();
  });

  test("is taken from a live process id that has long been silent, as after a reboot", (t) => {
    const file = join(temporaryHome(t), "lock");
    write(file, String(process.ppid));
    assert.equal(tryLock(file), undefined);
    fs.utimesSync(file, 0, 0);
    const release = tryLock(file);
    assert.equal(fs.readFileSync(file, "utf8"), String(process.pid));
    release();
  });
});
