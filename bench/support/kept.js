// Homes whose stores are slow to fill. Each store is kept under target/ until its format changes.

import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { root } from "../../js/addon/package.js";

const HOMES = join(root, "target", "bench");
const MIGRATIONS = join(root, "src/store/migrations");

/** Gives the home `name`, with a fresh copy of the store that `fill` made in it under `config`. */
export async function keptHome(name, config, fill) {
  const format = createHash("sha256");
  for (const file of readdirSync(MIGRATIONS)) format.update(readFileSync(join(MIGRATIONS, file)));
  mkdirSync(HOMES, { recursive: true });
  const home = join(realpathSync(HOMES), name);
  const [state, kept] = [join(home, ".honcho", "opencode"), join(home, format.digest("hex").slice(0, 12))];
  const isKept = existsSync(kept);
  const site = {
    home,
    state,
    env: { HOME: home, USERPROFILE: home },
    configure: (settings) => writeFileSync(join(home, ".honcho", "config.json"), JSON.stringify(settings)),
    remove: () => rmSync(state, { recursive: true }),
  };
  rmSync(isKept ? state : home, { recursive: true, force: true });
  mkdirSync(join(home, ".honcho"), { recursive: true });
  site.configure(config);
  if (!isKept) {
    await fill(site);
    renameSync(state, kept);
  }
  cpSync(kept, state, { recursive: true });
  return site;
}
