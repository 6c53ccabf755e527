// A user's machine: real OpenCode with no plugin yet, a registry on loopback, and no cargo.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { bundledAddon } from "../../js/addon/package.js";
import { PLUGINS_KEY } from "../../scripts/lib/opencode.js";
import { pack, stageStandalone } from "../../scripts/lib/packages.js";
import { onPath } from "../../scripts/lib/run.js";
import { openHost } from "../support/opencode.js";
import { freePort } from "../support/serve.js";
import { openTerminal } from "../support/terminal.js";
import { until } from "../support/wait.js";
import { startRegistry } from "./registry.js";

const RELEASE = process.env.OPENCODE_HONCHO_RELEASE;
/** What goes into the packages. */
export const ADDON = RELEASE ?? bundledAddon();
export const releaseOnly = { skip: !RELEASE && "needs the release build" };

/** This machine's programs, without those whose presence a test decides. */
function linkPrograms(directory) {
  mkdirSync(directory);
  const linked = new Set(["cargo", "opencode"]);
  for (const folder of process.env.PATH.split(delimiter).filter((folder) => existsSync(folder))) {
    for (const name of readdirSync(folder).filter((name) => !linked.has(name))) {
      linked.add(name);
      symlinkSync(join(folder, name), join(directory, name));
    }
  }
}

export async function openMachine(t, generation, options) {
  const registry = await startRegistry(t);
  const host = await openHost(t, generation, { plugins: [], ...options });
  const { home, model, env } = host;
  const bin = join(home.path, "bin");
  linkPrograms(bin);
  // Otherwise `npm start` and `npm run register` would fetch the model from the hub.
  env.HONCHO_EMBEDDING_MODEL = "off";
  Object.assign(env, { PATH: bin, npm_config_registry: registry.url, npm_config_update_notifier: "false" });

  const exec = (command, args, more) =>
    promisify(execFile)(command, args, { cwd: home.project(), env: { ...env, ...more } });

  /** Runs OpenCode and gives its output, if it succeeds. */
  async function opencode(...args) {
    const { code, stdout, stderr } = await host.launch(args).exited;
    assert.equal(code, 0, stdout + stderr);
    return stdout + stderr;
  }

  /** One chat. Gives what the model was sent. */
  async function say(prompt, run = host.run) {
    const { code, stderr } = await run(prompt);
    assert.equal(code, 0, stderr);
    return model.turns(prompt).at(-1);
  }

  /** Gives a check that a new chat is reminded of this one. */
  async function tellFact(run) {
    const fact = `harbour-${randomUUID().slice(0, 6)}`;
    await say(`Our staging cluster is called ${fact}.`, run);
    return async () => {
      const { text, tools } = await say("What is our staging cluster called?", run);
      assert.ok(text.includes(fact), "the new chat was not given the fact");
      assert.ok(tools.includes("honcho_search"), "the agent has no memory tools");
    };
  }

  /** Closes before the home is removed, unlike `t.after`. */
  async function inTui(steps, program = host.tui()) {
    if (!onPath("tmux")) return t.diagnostic("Skipped the TUI: tmux is not installed.");
    const terminal = await openTerminal({ ...program, columns: 120, rows: 40 });
    try {
      await steps(terminal);
    } finally {
      await terminal.close();
    }
  }

  const assertTuiWorks = (program) => inTui(showStatus, program);

  return {
    ...host,
    bin,
    registry,
    exec,
    opencode,
    say,
    tellFact,
    inTui,
    assertTuiWorks,

    /** The memory loop and the slash commands. Gives the check of `tellFact`. */
    async assertWorks() {
      const assertRemembers = await tellFact();
      await assertRemembers();
      await assertTuiWorks();
      return assertRemembers;
    },

    async assertNoMemory() {
      const { text, tools } = await say("Is anything remembered about staging?");
      assert.doesNotMatch(text, /<honcho-memory>|harbour-/);
      assert.ok(!tools.includes("honcho_search"));
    },

    /** The generation's own install command. */
    add: (spec) =>
      generation === 2 ? opencode("plugin", "add", spec) : opencode("plugin", spec, "--global"),

    /** Gives the tarball. */
    async addTarball() {
      const tarball = tarballIn(home);
      if (generation === 1) await this.add(`file:${tarball}`);
      else this.listByHand([`file:${tarball}`]);
      return tarball;
    },

    /** `opencode plugin update` on 2.x, which asks a service that has loaded the plugin. */
    async update() {
      await opencode("service", "set", "port", String(await freePort()));
      try {
        await until(async () => /opencode-honcho-native/.test(await opencode("plugin", "list")));
        assert.match(await opencode("plugin", "update"), /Updated Server plugin/);
      } finally {
        await opencode("service", "stop");
      }
    },

    /** Sets the list of plugins as someone with an editor would. */
    listByHand(specs) {
      for (const name of generation === 2 ? ["opencode"] : ["opencode", "tui"]) {
        const file = `.config/opencode/${name}.json`;
        const config = JSON.parse(readFileSync(join(home.path, file), "utf8"));
        home.write(file, { ...config, [PLUGINS_KEY[generation]]: specs });
      }
    },

    /** Installs the command line with npm, scripts off. Gives a function that runs it, and its folder. */
    async installCommand(spec) {
      const prefix = join(home.path, "global");
      await exec("npm", ["install", "--global", "--prefix", prefix, "--ignore-scripts", spec]);
      return {
        run: (...args) => exec(join(prefix, "bin", "opencode-honcho"), args),
        directory: join(prefix, "lib", "node_modules", "opencode-honcho-native"),
      };
    },
  };
}

export function tarballIn({ path }) {
  stageStandalone(join(path, "staged"), ADDON);
  return pack(join(path, "staged"), path);
}

export async function showStatus(terminal) {
  await terminal.waitFor("honcho local only");
  await terminal.command("/honcho:status");
  await terminal.waitFor(/Honcho status[\s\S]*Workspace/);
}

export function assertSmall(t, directory) {
  const bytes = readdirSync(directory, { recursive: true })
    .map((file) => statSync(join(directory, file)))
    .reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
  t.diagnostic(`${(bytes / 1e6).toFixed(1)} MB installed`);
  assert.ok(bytes < 20e6, `${bytes} bytes`);
}
