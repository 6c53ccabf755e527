// A `cargo` for the PATH of a test, which records each build and holds it until the test lets it go.

import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { findCargo } from "../../js/addon/cargo.js";
import { bundledAddon } from "../../js/addon/package.js";
import { cargoEnvironment } from "../../scripts/lib/addon.js";

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * @param {string} directory to put on the PATH
 * @param {string} build shell commands that do the building
 */
function gatedCargo(directory, build) {
  const [calls, gate] = [join(directory, "calls"), join(directory, "gate")];
  mkdirSync(directory, { recursive: true });
  const script = `#!/bin/sh
PATH=${quote(process.env.PATH)}
echo "$PPID $*" >>${quote(calls)}
echo "   Compiling something" >&2
while [ -e ${quote(gate)} ]; do sleep 0.1; done
${build}
`;
  writeFileSync(join(directory, "cargo"), script, { mode: 0o755 });
  return {
    hold: () => writeFileSync(gate, ""),
    release: () => rmSync(gate, { force: true }),
    /** @returns {{ builder: number, args: string[] }[]} */
    calls: () =>
      (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n") : []).map((line) => {
        const [builder, ...args] = line.split(" ");
        return { builder: Number(builder), args };
      }),
  };
}

/** Reports the checkout's addon as what it built. */
export function succeeding(directory) {
  const library = join(directory, "library.so");
  mkdirSync(directory, { recursive: true });
  copyFileSync(bundledAddon(), library);
  const artifact = { reason: "compiler-artifact", target: { kind: ["cdylib"] }, filenames: [library] };
  return gatedCargo(directory, `echo ${quote(JSON.stringify(artifact))}`);
}

export const failing = (directory) =>
  gatedCargo(directory, "echo 'error: linker `cc` not found' >&2; exit 101");

/** The real cargo, offline. It makes a debug build in the checkout's target folder, which takes seconds. */
export function quickCargo(directory) {
  const { NAPI_TYPE_DEF_TMP_FOLDER } = cargoEnvironment("debug");
  const variables = {
    HOME: homedir(),
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(CARGO|RUST)\w*$/.test(name))),
    NAPI_TYPE_DEF_TMP_FOLDER,
    CARGO_TARGET_DIR: join(NAPI_TYPE_DEF_TMP_FOLDER, "..", ".."),
    CARGO_NET_OFFLINE: "true",
  };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`);
  return gatedCargo(
    directory,
    `for word; do shift; [ "$word" = --release ] || set -- "$@" "$word"; done
${assignments.join(" ")} exec ${quote(findCargo())} "$@"`,
  );
}
