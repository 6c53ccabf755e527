#!/usr/bin/env node
// The `opencode-honcho` command. Rust parses the arguments and does the work.

import { AddonError, openBuilt, openShipped } from "./addon/open.js";

async function openOrBuild() {
  const build = (await import("./addon/sources.js")).plannedBuild();
  return openBuilt(build) ?? (await import("./addon/foreground.js")).buildInForeground(build);
}

try {
  const native = openShipped() ?? (await openOrBuild());
  const env = /** @type {Record<string, string>} */ ({ ...process.env });
  // A second Ctrl-C, or one with no upload to take back, ends the process as usual.
  const interrupt = () => native.interruptImport() || process.kill(process.pid, "SIGINT");
  if (process.argv.includes("import")) process.once("SIGINT", interrupt);
  process.exitCode = await native.runCli(process.argv.slice(2), env);
} catch (error) {
  console.error(`error: ${error instanceof AddonError ? error.message : error}`);
  process.exitCode = 1;
}
