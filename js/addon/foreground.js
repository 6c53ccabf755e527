// Builds the addon while the user of the command line watches.

import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { tryBuild } from "./build.js";
import { findCargo } from "./cargo.js";
import { isHeld } from "./lock.js";
import { AddonError, openBuilt } from "./open.js";

/** @import { Build } from "./sources.js" */

/** @param {Build} build */
export async function buildInForeground(build) {
  if (isHeld(build.lock)) {
    console.error("Waiting for the addon, which another process is building.");
    await follow(build);
  }
  if (!existsSync(build.addon)) {
    findCargo();
    console.error("Building the addon. That takes a few minutes, once.");
    while (!(await tryBuild("terminal"))) await sleep(200);
  }
  const native = openBuilt(build);
  if (native) return native;
  throw new AddonError(
    `The addon failed to build: ${readFileSync(build.failure, "utf8")}. It needs a current Rust ` +
      '("rustup update"), a C compiler and the network. Run this command again to retry.',
  );
}

/**
 * Shows the other process's progress until it ends.
 * @param {Build} build
 */
async function follow({ lock, log }) {
  let shown = 0;
  while (isHeld(lock)) {
    const progress = existsSync(log) ? readFileSync(log) : Buffer.alloc(0);
    process.stderr.write(progress.subarray(shown));
    shown = progress.length;
    await sleep(200);
  }
}
