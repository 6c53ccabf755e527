// The pinned OpenCode builds that the tests, the demo and `npm start` use.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { cacheDirectory, platform } from "../js/addon/package.js";
import { npm, TO_STDERR } from "./lib/run.js";

const HOSTS = {
  1: { prefix: "opencode", version: "1.19.5" },
  2: { prefix: "@opencode/cli", version: "2.2.5" },
};

/** OpenCode's name for this platform. Its baseline builds also run on processors without AVX2. */
function hostPlatform() {
  const system = process.platform === "win32" ? "windows" : process.platform;
  const baseline = process.arch === "x64" ? "-baseline" : "";
  return `${system}-${process.arch}${baseline}${platform().endsWith("-musl") ? "-musl" : ""}`;
}

/**
 * The executable of OpenCode 1.x or 2.x, installed from npm on first use into the per-user cache,
 * or into OPENCODE_HONCHO_HOSTS. With BUN_BE_BUN=1 it acts as the Bun that it embeds.
 * @param {1 | 2} generation
 */
export async function opencodeBinary(generation) {
  const { prefix, version } = HOSTS[generation];
  const name = `${prefix}-${hostPlatform()}`;
  const cache = resolve(process.env.OPENCODE_HONCHO_HOSTS || join(cacheDirectory(), "hosts"));
  const directory = join(cache, `${version}-${hostPlatform()}`);
  const binary = join(directory, "bin", process.platform === "win32" ? "opencode.exe" : "opencode");
  if (existsSync(binary)) return binary;

  console.error(`Installing OpenCode ${version} into ${directory}`);
  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(join(cache, "partial-"));
  try {
    const flags = ["--prefix", staging, "--ignore-scripts", "--no-save", "--no-audit", "--no-fund"];
    npm(["install", ...flags, `${name}@${version}`], { ...TO_STDERR, cwd: staging });
    renameSync(join(staging, "node_modules", name), directory);
  } catch (error) {
    // Another process may have got there first.
    if (!existsSync(binary)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return binary;
}
