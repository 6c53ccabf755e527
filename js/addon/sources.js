// What the addon is built from, and where the result goes.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cacheDirectory, platform, root } from "./package.js";

/**
 * @typedef {object} Build
 * @property {string} directory shared by all builds, as is `lock`
 * @property {string} lock
 * @property {string} addon named after the sources, as are `log` and `failure`
 * @property {string} log cargo's output
 * @property {string} failure holds the cause, if the last attempt failed
 */

/** @returns {Map<string, Buffer>} the content of each file, by its path in the package */
export function readSources() {
  const files = ["Cargo.toml", "Cargo.lock", "build.rs", ...[".cargo", "skills", "src"].flatMap(filesIn)];
  return new Map(files.sort().map((file) => [file, readFileSync(join(root, file))]));
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
  );
}

/** @returns {Build} */
export function plannedBuild(sources = readSources()) {
  const hash = createHash("sha256");
  for (const [file, content] of sources) hash.update(`${file}\0${content.length}\0`).update(content);

  const directory = join(cacheDirectory(), "builds");
  const stem = join(directory, `${platform()}-${hash.digest("hex").slice(0, 16)}`);
  return {
    directory,
    lock: join(directory, "lock"),
    addon: `${stem}.node`,
    log: `${stem}.log`,
    failure: `${stem}.failed`,
  };
}
