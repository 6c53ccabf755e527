// Opens an addon that is already on disk.

import { createRequire } from "node:module";
import { join } from "node:path";
import { bundledAddon, manifest, platform, root } from "./package.js";

/** @import { Native } from "../addon.js" */
/** @import { Build } from "./sources.js" */

const { existsSync } = process.getBuiltinModule("node:fs");
const require = createRequire(import.meta.url);

/** A failure whose message names the cause and the fix. */
export class AddonError extends Error {}

/**
 * The addon in the package or in its platform package. Undefined means that it is to be built.
 * @returns {Native | undefined}
 */
export function openShipped() {
  const hasSources = () => existsSync(join(root, "Cargo.toml"));
  const bundled = bundledAddon();
  const file = existsSync(bundled) ? bundled : platformPackage();
  if (file) {
    return open(file, () =>
      hasSources() ? `Run "npm run build:native" in ${root}.` : "Reinstall the plugin.",
    );
  }
  if (hasSources()) return undefined;
  throw new AddonError(
    `The addon for ${platform()} is missing from ${root}. Reinstall the plugin with its optional ` +
      "dependencies, or install it from git, which builds the addon on this machine.",
  );
}

/**
 * @param {Build} build
 * @returns {Native | undefined}
 */
export function openBuilt({ addon }) {
  return existsSync(addon) ? open(addon, () => "Delete that file to have it built again.") : undefined;
}

/** Only a declared package is looked for: anyone could have put another there under that name. */
function platformPackage() {
  const { name, optionalDependencies } = manifest();
  const dependency = `${name}-${platform()}`;
  if (!optionalDependencies?.[dependency]) return undefined;
  try {
    return require.resolve(dependency);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {() => string} fix
 */
function open(file, fix) {
  /** @type {Native} */
  let native;
  let built;
  try {
    native = require(file);
    built = native.version();
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).split("\n")[0];
    throw new AddonError(`The addon ${file} does not load (${cause}). ${fix()}`);
  }
  const { version } = manifest();
  if (built !== version) {
    throw new AddonError(`The addon ${file} is version ${built}, but the plugin is ${version}. ${fix()}`);
  }
  return native;
}
