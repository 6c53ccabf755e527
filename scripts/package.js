// npm run package                 a tarball that holds this platform's addon
// npm run package -- --from DIR   the registry's packages, in npm/, from every platform's addon in DIR

import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../js/addon/package.js";
import { compileAddon } from "./lib/addon.js";
import { pack, releasedAddons, stageForRegistry, stageStandalone } from "./lib/packages.js";
import { main, ScriptError } from "./lib/run.js";

const staging = join(root, "npm");

async function tarball() {
  const directory = join(staging, "standalone");
  stageStandalone(directory, await compileAddon("release"));
  return [pack(directory, root)];
}

async function registryPackages(from) {
  const addons = (await releasedAddons()).map((name) => resolve(from, name));
  const missing = addons.filter((addon) => !existsSync(addon));
  if (missing.length > 0)
    throw new ScriptError(`a release needs every platform; missing:\n${missing.join("\n")}`);
  // npm accepts provenance only from the repository that the manifest names.
  const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
  const repository = { type: "git", url: `git+${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git` };
  return stageForRegistry(staging, addons, GITHUB_REPOSITORY ? { repository } : {});
}

await main(async () => {
  const { from } = parseArgs({ options: { from: { type: "string" } } }).values;
  rmSync(staging, { recursive: true, force: true });
  console.log((await (from ? registryPackages(from) : tarball())).join("\n"));
});
