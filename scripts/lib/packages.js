// Assembles what is shipped. The checkout's own manifest names no platform package, so a git install
// cannot fetch one from whoever holds those names.

import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundledAddon, manifest, root } from "../../js/addon/package.js";
import { CAPTURE, installDependencies, npm } from "./run.js";

const DOCUMENTS = ["README.md", "CHANGELOG.md", "LICENSE"];

/** Copies the plugin, without its Rust sources, into `directory`. */
function stagePlugin(directory, fields) {
  const { private: _, scripts, devDependencies, napi, ...shipped } = manifest();
  rmSync(directory, { recursive: true, force: true });
  for (const name of ["js", "skills", ...DOCUMENTS].filter((name) => existsSync(join(root, name)))) {
    cpSync(join(root, name), join(directory, name), { recursive: true });
  }
  writeManifest(directory, { ...shipped, files: ["js", "skills", "*.node", ...DOCUMENTS], ...fields });
}

function writeManifest(directory, fields) {
  writeFileSync(join(directory, "package.json"), `${JSON.stringify(fields, null, 2)}\n`);
}

/** What npm goes by to leave out another platform's package. */
function restriction(platform) {
  const [os, cpu, abi] = platform.split("-");
  return { os: [os], cpu: [cpu], ...(os === "linux" && { libc: [abi === "gnu" ? "glibc" : "musl"] }) };
}

const platformOf = (addon) => basename(addon).split(".")[1];

/** One package that holds this platform's addon. */
export function stageStandalone(directory, addon) {
  stagePlugin(directory, restriction(platformOf(bundledAddon())));
  copyFileSync(addon, join(directory, basename(bundledAddon())));
}

/**
 * A package in `directory/<platform>` for each addon, and the plugin in `directory/plugin`.
 * @param {string[]} addons files named `honcho.<platform>.node`
 * @param {object} fields set in every manifest
 * @returns {string[]} the packages, in the order to publish them
 */
export function stageForRegistry(directory, addons, fields = {}) {
  const { name, version, license, engines } = { ...manifest(), ...fields };
  const optionalDependencies = {};
  const platformPackages = addons.map((addon) => {
    const platform = platformOf(addon);
    const staged = join(directory, platform);
    mkdirSync(staged, { recursive: true });
    copyFileSync(addon, join(staged, basename(addon)));
    copyFileSync(join(root, "LICENSE"), join(staged, "LICENSE"));
    writeManifest(staged, {
      name: `${name}-${platform}`,
      version,
      description: `The ${platform} addon of ${name}`,
      main: basename(addon),
      license,
      engines,
      ...restriction(platform),
      ...fields,
    });
    optionalDependencies[`${name}-${platform}`] = version;
    return staged;
  });
  stagePlugin(join(directory, "plugin"), { optionalDependencies, ...fields });
  return [...platformPackages, join(directory, "plugin")];
}

/** The addon's file name for each target in package.json. */
export async function releasedAddons() {
  installDependencies();
  const { parseTriple } = await import("@napi-rs/cli");
  const { binaryName, targets } = manifest().napi;
  return targets.map((target) => `${binaryName}.${parseTriple(target).platformArchABI}.node`);
}

/** Gives the tarball's path. */
export function pack(directory, destination) {
  const flags = ["--ignore-scripts", "--loglevel=error", "--pack-destination", destination];
  return join(destination, npm(["pack", ...flags], { ...CAPTURE, cwd: directory }).trim());
}
