// Runs cargo and puts the library that it made in place.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import { AddonError } from "./open.js";

/** Also looks in rustup's folder, which an app started from a desktop does not have on its PATH. */
export function findCargo() {
  const rustup = join(process.env.CARGO_HOME || join(homedir(), ".cargo"), "bin");
  const cargo = [...(process.env.PATH ?? "").split(delimiter), rustup]
    // A relative entry would run a program out of whichever project is open.
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === "win32" ? "cargo.exe" : "cargo"))
    .find((file) => existsSync(file));
  if (cargo) return cargo;
  throw new AddonError(
    "The addon has to be built from its sources, and cargo was not found. " +
      "Install Rust (https://rustup.rs) and start again.",
  );
}

/**
 * @param {object} options
 * @param {string} options.cwd the crate
 * @param {string[]} options.flags for `cargo build`
 * @param {NodeJS.ProcessEnv} options.env
 * @param {"inherit" | number} options.output where progress and errors go
 * @returns {Promise<string | undefined>} the library, or undefined if the build failed
 */
export async function compile({ cwd, flags, env, output }) {
  const args = ["build", "--locked", "--message-format=json-render-diagnostics", ...flags];
  const cargo = spawn(findCargo(), args, { cwd, env, stdio: ["ignore", "pipe", output], windowsHide: true });
  /** @type {string | undefined} */
  let library;
  createInterface(/** @type {NodeJS.ReadableStream} */ (cargo.stdout)).on("line", (line) => {
    if (!line.startsWith("{")) return;
    /** @type {{ target?: { kind: string[] }, filenames?: string[] }} */
    const { target, filenames } = JSON.parse(line);
    if (target?.kind.includes("cdylib")) library = filenames?.find((file) => /\.(so|dylib|dll)$/.test(file));
  });
  const [code] = await once(cargo, "close");
  return code === 0 ? library : undefined;
}

/**
 * By rename: writing over a library crashes the processes that have it loaded.
 * @param {string} library
 * @param {string} destination
 */
export function place(library, destination) {
  const partial = `${destination}.${process.pid}.partial`;
  copyFileSync(library, partial);
  renameSync(partial, destination);
}
