// Builds the checkout's addon, and the TypeScript declarations of its exports.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, findCargo, place } from "../../js/addon/cargo.js";
import { bundledAddon, root } from "../../js/addon/package.js";
import { CAPTURE, installDependencies, run, ScriptError } from "./run.js";

/**
 * napi-derive writes the exports' types to the folder named here. Cargo compiles the crate again
 * whenever this variable changes, so every cargo command of ours gets the same one.
 */
export function cargoEnvironment(profile) {
  const metadata = run(findCargo(), ["metadata", "--no-deps", "--format-version=1"], CAPTURE);
  const types = join(JSON.parse(metadata).target_directory, profile, "napi-types");
  mkdirSync(types, { recursive: true });
  return { ...process.env, NAPI_TYPE_DEF_TMP_FOLDER: types };
}

/** Gives the library that cargo made. Cargo decides whether anything has changed. */
export async function compileAddon(profile) {
  const flags = profile === "release" ? ["--release"] : [];
  const library = await compile({ cwd: root, flags, env: cargoEnvironment(profile), output: "inherit" });
  if (!library) throw new ScriptError("the addon failed to build");
  return library;
}

/** Puts the addon where the loader looks for it. */
export async function buildAddon(profile) {
  const library = await compileAddon(profile);
  const addon = bundledAddon();
  if (!existsSync(addon) || !readFileSync(addon).equals(readFileSync(library))) place(library, addon);
}

/** What `js/native.d.ts` should hold, going by the last build. */
export async function declarations(profile) {
  installDependencies();
  const { generateTypeDef } = await import("@napi-rs/cli");
  const { dts } = await generateTypeDef({
    cwd: root,
    typeDefDir: cargoEnvironment(profile).NAPI_TYPE_DEF_TMP_FOLDER,
    dtsHeader: '// Generated from src/binding by "npm run build:native". Do not edit.\n',
  });
  if (!dts) throw new ScriptError('the build left no types; run "cargo clean -p opencode-honcho-native"');
  return dts;
}
