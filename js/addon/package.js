// Facts about this copy of the package and the machine that it runs on.

import { isAbsolute, join } from "node:path";

// The host waits for each import here, and that of this module would load its streams and promises too.
const { readFileSync } = process.getBuiltinModule("node:fs");

export const root = join(import.meta.dirname, "../../");

/** @returns {{ name: string, version: string, optionalDependencies?: Record<string, string> }} */
export function manifest() {
  return JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
}

/** napi-rs's name for this platform, such as `linux-x64-gnu`. */
export function platform() {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") return `${name}-${runsOnMusl() ? "musl" : "gnu"}`;
  return process.platform === "win32" ? `${name}-msvc` : name;
}

/** Asks about this process, since a machine can have both C libraries. */
function runsOnMusl() {
  return readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");
}

/** Where a checkout or a tarball keeps its addon. */
export function bundledAddon() {
  return join(root, `honcho.${platform()}.node`);
}

/** The per-user cache, beside OpenCode's own on every system. */
export function cacheDirectory() {
  const [base, { homedir }] = [process.env.XDG_CACHE_HOME, process.getBuiltinModule("node:os")];
  return join(base && isAbsolute(base) ? base : join(homedir(), ".cache"), "opencode-honcho-native");
}
