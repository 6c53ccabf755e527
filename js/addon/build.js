// Builds the addon from the package's sources into the per-user cache.

import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { compile, place } from "./cargo.js";
import { hearHolder, tryLock } from "./lock.js";
import { plannedBuild, readSources } from "./sources.js";

/** @import { Build } from "./sources.js" */

/** OpenCode 1.x, 2.x and the command line may each be at a different commit. */
const BUILDS_KEPT = 4;

/**
 * Leaves the addon, or the cause of the failure, in the cache.
 * @param {"terminal" | "log"} output where cargo's progress goes
 * @returns {Promise<boolean>} false if another process is building, and nothing was done
 */
export async function tryBuild(output) {
  const sources = readSources();
  const build = plannedBuild(sources);
  mkdirSync(build.directory, { recursive: true, mode: 0o700 });
  await hearHolder(build.lock);
  const release = tryLock(build.lock);
  if (!release) return false;
  try {
    if (!existsSync(build.addon)) await compileInto(build, sources, output);
  } catch (error) {
    writeFileSync(build.failure, error instanceof Error ? error.message : String(error));
  } finally {
    release();
  }
  return true;
}

/**
 * @param {Build} build
 * @param {Map<string, Buffer>} sources
 * @param {"terminal" | "log"} output
 */
async function compileInto(build, sources, output) {
  // A copy, since the host may replace the package meanwhile, and cargo goes by modification times.
  const crate = join(build.directory, "crate");
  rmSync(crate, { recursive: true, force: true });
  for (const [file, content] of sources) {
    mkdirSync(dirname(join(crate, file)), { recursive: true });
    writeFileSync(join(crate, file), content);
  }

  // Compiled dependencies are kept, so that an update builds only this crate.
  const target = process.env.CARGO_TARGET_DIR || join(build.directory, "target");
  const log = openSync(build.log, "w");
  const library = await compile({
    cwd: crate,
    flags: ["--release"],
    env: { ...process.env, CARGO_TARGET_DIR: target, ...(output === "log" && { CARGO_TERM_COLOR: "never" }) },
    output: output === "log" ? log : "inherit",
  }).finally(() => closeSync(log));
  if (!library)
    throw new Error(/^error\S*: (.+?):?\r?$/m.exec(readFileSync(build.log, "utf8"))?.[1] ?? "cargo failed");

  place(library, build.addon);
  rmSync(build.failure, { force: true });
  prune(build.directory);
}

/** @param {string} directory */
function prune(directory) {
  const logs = readdirSync(directory)
    .filter((name) => name.endsWith(".log"))
    .map((name) => join(directory, name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const log of logs.slice(BUILDS_KEPT)) {
    try {
      for (const ending of [".node", ".failed", ".log"])
        rmSync(log.replace(/\.log$/, ending), { force: true });
    } catch {
      // Windows keeps a loaded addon. It goes after the next build.
    }
  }
}
