// Builds the checkout's addon, and the TypeScript declarations of its exports.

import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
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
  if (!isInPlace(library)) place(library, bundledAddon());
}

function isInPlace(library) {
  return existsSync(bundledAddon()) && readFileSync(bundledAddon()).equals(readFileSync(library));
}

/** Cargo's release library, if that is what the checkout runs. */
export function releaseInPlace() {
  const folder = join(cargoEnvironment("release").NAPI_TYPE_DEF_TMP_FOLDER, "..");
  const libraries = readdirSync(folder).filter((name) => /\.(so|dylib|dll)$/.test(name));
  return libraries.map((name) => join(folder, name)).find(isInPlace);
}

/** Until this process ends. Someone's OpenCode may be running the release from this checkout. */
export async function useDebugAddon() {
  const release = releaseInPlace();
  await buildAddon("debug");
  if (!release) return;
  process.on("exit", () => place(release, bundledAddon()));
  process.on("SIGINT", () => process.exit(130));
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
