// npm start [-- OpenCode's arguments]
// Opens OpenCode with this checkout's plugin, which is named in the environment of that process alone.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { opencodeBinary } from "./hosts.js";
import { buildAddon } from "./lib/addon.js";
import { provideModel } from "./lib/model.js";
import { PLUGINS_KEY, usersOpencode, withCheckout } from "./lib/opencode.js";
import { main } from "./lib/run.js";

async function serverEnvironment(generation) {
  const source = "OPENCODE_CONFIG_CONTENT";
  const text = process.env[source] ?? "";
  return { [source]: await withCheckout({ text, source, key: PLUGINS_KEY[generation], listed: true }) };
}

/** 1.x lists TUI plugins apart, and only in a file. */
async function launchV1(args, scratch) {
  const source = process.env.OPENCODE_TUI_CONFIG;
  const text = source && existsSync(source) ? readFileSync(source, "utf8") : "";
  const file = join(scratch, "tui.json");
  writeFileSync(file, await withCheckout({ text, source, key: PLUGINS_KEY[1], listed: true }));
  return { args, env: { ...(await serverEnvironment(1)), OPENCODE_TUI_CONFIG: file } };
}

async function launchV2(args, binary) {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, end);
  const help = spawnSync(binary, [...own, "--help"], { encoding: "utf8" }).stdout;
  const elsewhere = own.some((word) => /^--server(=|$)/.test(word));
  // Such a command may start the user's background service, which would keep this environment.
  if (elsewhere || !/^\s*--standalone\b/m.test(help)) return { args, env: {} };
  const standalone = own.includes("--standalone") ? args : args.toSpliced(end, 0, "--standalone");
  return { args: standalone, env: await serverEnvironment(2) };
}

async function runToEnd(binary, { args, env }) {
  // npm runs scripts in the checkout; the project is wherever the user was.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const child = spawn(binary, args, { cwd, env: { ...process.env, ...env, PWD: cwd }, stdio: "inherit" });
  // The terminal sends Ctrl-C to OpenCode as well, which decides whether to quit.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "exit");
  return code ?? 128 + constants.signals[signal];
}

await main(async () => {
  await buildAddon("release");
  provideModel();
  const { binary, generation } = usersOpencode() ?? { binary: await opencodeBinary(2), generation: 2 };
  const args = process.argv.slice(2);
  const scratch = mkdtempSync(join(tmpdir(), "opencode-honcho-"));
  try {
    const launch = generation === 1 ? await launchV1(args, scratch) : await launchV2(args, binary);
    process.exitCode = await runToEnd(binary, launch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
});
