#!/usr/bin/env node
// The `opencode-honcho` command. Rust parses the arguments and does the work.

import { AddonError, openBuilt, openShipped } from "./addon/open.js";
import { plannedBuild } from "./addon/sources.js";

async function openOrBuild() {
  const build = plannedBuild();
  return openBuilt(build) ?? (await import("./addon/foreground.js")).buildInForeground(build);
}

try {
  const native = openShipped() ?? (await openOrBuild());
  const env = /** @type {Record<string, string>} */ ({ ...process.env });
  process.exitCode = await native.runCli(process.argv.slice(2), env);
} catch (error) {
  console.error(`error: ${error instanceof AddonError ? error.message : error}`);
  process.exitCode = 1;
}
