// Has the addon built by another process, and waits for it without keeping the host alive.

import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { findCargo } from "./cargo.js";
import { isHeld } from "./lock.js";
import { AddonError, openBuilt } from "./open.js";
import { plannedBuild } from "./sources.js";

/** @import { AddonNotice, Native } from "../addon.js" */
/** @import { Build } from "./sources.js" */

const POLL_MS = 500;

/**
 * @param {Build} build
 * @param {(notice: AddonNotice) => void} tell
 * @returns {Promise<Native | undefined>}
 */
export async function buildInBackground(build, tell) {
  if (!isHeld(build.lock)) findCargo();
  // A short run ends before the build does, so a failure is also told at the next start.
  const earlierFailure = failedAt(build);
  tell(
    earlierFailure
      ? { level: "error", message: `Honcho memory is off. ${describeFailure(build)}` }
      : {
          level: "info",
          message:
            "Honcho memory is building its addon in the background. That takes a few minutes, once, " +
            "and goes on if you quit. Memory starts when it is done.",
        },
  );

  /** @type {Builder | undefined} */
  let builder;
  while (!existsSync(build.addon)) {
    if (failedAt(build) !== earlierFailure) {
      if (earlierFailure) return undefined;
      throw new AddonError(describeFailure(build));
    }
    if (builder?.fault) {
      throw new AddonError(
        `The build of its addon stopped (${builder.fault}). Restart OpenCode to resume it.`,
      );
    }
    if (!builder?.running && !isHeld(build.lock)) {
      if (plannedBuild().addon !== build.addon) {
        throw new AddonError("The plugin was updated while its addon was being built. Restart OpenCode.");
      }
      builder = startBuilder(build);
    }
    await sleep(POLL_MS, undefined, { ref: false });
  }
  const native = openBuilt(build);
  tell({ level: "info", message: "Honcho memory has built its addon and is on." });
  return native;
}

/** @param {Build} build */
function failedAt({ failure }) {
  const file = statSync(failure, { throwIfNoEntry: false });
  return file?.size ? file.mtimeMs : undefined;
}

/** @param {Build} build */
function describeFailure({ failure, log }) {
  return (
    `Its addon failed to build: ${readFileSync(failure, "utf8")}. It needs a current Rust ("rustup update"), ` +
    `a C compiler and the network, and is tried again at each start. Details: ${log}`
  );
}

/** @typedef {{ running: boolean, fault?: string }} Builder */

/** @param {Build} build */
function startBuilder({ directory }) {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const child = spawn(process.execPath, [fileURLToPath(new URL("builder.js", import.meta.url))], {
    // Not the project, whose bunfig.toml and .env Bun would obey.
    cwd: directory,
    // The executable is OpenCode itself. These make it act as the runtime that it is built on.
    env: { ...process.env, BUN_BE_BUN: "1", ELECTRON_RUN_AS_NODE: "1" },
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  /** @type {Builder} */
  const builder = { running: true };
  child.on("error", (error) => Object.assign(builder, { running: false, fault: error.message }));
  child.on("exit", (code, signal) => {
    Object.assign(builder, {
      running: false,
      fault: code === 0 ? undefined : (signal ?? `exit code ${code}`),
    });
  });
  child.unref();
  return builder;
}
