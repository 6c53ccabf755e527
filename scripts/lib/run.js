// Starts the programs that the scripts need, in the same way on every system.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { AddonError } from "../../js/addon/open.js";
import { root } from "../../js/addon/package.js";

/** A failure that needs no stack trace. */
export class ScriptError extends Error {}

/** Runs a script's body, and ends with a plain message if it fails in an expected way. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    const badOption = error.code?.startsWith?.("ERR_PARSE_ARGS");
    if (!(error instanceof ScriptError || error instanceof AddonError || badOption)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}

/** Runs to the end in the checkout. Gives the standard output if `stdio` pipes it. */
export function run(command, args, options = {}) {
  const result = spawnSync(command, args, { cwd: root, stdio: "inherit", encoding: "utf8", ...options });
  if (result.status === 0) return result.stdout;
  const cause = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
  throw new ScriptError(`${[command, ...args].join(" ")} failed (${cause})`);
}

export const CAPTURE = { stdio: ["ignore", "pipe", "inherit"] };
/** Keeps the standard output for the program that the user asked for. */
export const TO_STDERR = { stdio: ["ignore", 2, 2] };

/** On Windows `npm` is a batch file, which needs a shell and its quoting. Its script needs neither. */
export function npm(args, options) {
  if (process.platform !== "win32") return run("npm", args, options);
  const script =
    process.env.npm_execpath ?? join(dirname(process.execPath), "node_modules/npm/bin/npm-cli.js");
  return run(process.execPath, [script, ...args], options);
}

/** Runs a development dependency's command. */
export function tool(script, args) {
  installDependencies();
  return run(process.execPath, [join(root, "node_modules", script), ...args]);
}

export function installDependencies(folder = root) {
  const lockfile = readFileSync(join(folder, "package-lock.json"), "utf8");
  const installed = join(folder, "node_modules", ".installed-lockfile");
  if (existsSync(installed) && readFileSync(installed, "utf8") === lockfile) return;
  npm(["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], {
    ...TO_STDERR,
    cwd: folder,
  });
  writeFileSync(installed, lockfile);
}

export function onPath(name, windowsEnding = ".exe") {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, process.platform === "win32" ? name + windowsEnding : name))
    .find((file) => existsSync(file));
}
