// npm run register [-- --remove]
// Builds the addon and lists this checkout in the user's global OpenCode config.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildAddon } from "./lib/addon.js";
import { provideModel } from "./lib/model.js";
import { CHECKOUT, PLUGINS_KEY, usersOpencode, withCheckout } from "./lib/opencode.js";
import { main, ScriptError } from "./lib/run.js";

const { OPENCODE_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
const directory = OPENCODE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");

/** The files of that name that exist, the one that wins first. */
function existing(name) {
  return [`${name}.jsonc`, `${name}.json`]
    .map((file) => join(directory, file))
    .filter((file) => existsSync(file));
}

function placesToAdd() {
  const generation = usersOpencode()?.generation;
  if (!generation) throw new ScriptError('opencode is not on the PATH; install it, or try "npm start"');
  return (generation === 1 ? ["opencode", "tui"] : ["opencode"]).map((name) => ({
    file: existing(name)[0] ?? join(directory, `${name}.json`),
    keys: [PLUGINS_KEY[generation]],
  }));
}

/** OpenCode may have changed generation since, or be gone. */
function placesToRemove() {
  return ["opencode", "tui"].flatMap(existing).map((file) => ({ file, keys: Object.values(PLUGINS_KEY) }));
}

await main(async () => {
  const { remove } = parseArgs({ options: { remove: { type: "boolean" } } }).values;
  const places = remove ? placesToRemove() : placesToAdd();
  if (!remove) {
    await buildAddon("release");
    provideModel();
  }

  // Every file is checked before any is written.
  const edits = [];
  for (const { file, keys } of places) {
    const before = existsSync(file) ? readFileSync(file, "utf8") : "";
    let text = before;
    for (const key of keys) text = await withCheckout({ text, source: file, key, listed: !remove });
    if (text !== before) edits.push({ file, text });
  }
  for (const { file, text } of edits) {
    mkdirSync(directory, { recursive: true });
    writeFileSync(file, text);
    console.log(remove ? `Removed ${CHECKOUT} from ${file}` : `Added ${CHECKOUT} to ${file}`);
  }
  if (edits.length === 0) console.log(`${CHECKOUT} is ${remove ? "not" : "already"} registered.`);
  if (!remove) console.log(`The opencode-honcho command is: node "${join(CHECKOUT, "js", "cli.js")}"`);
  console.log('Restart OpenCode to apply changes (on 2.x: "opencode service restart").');
});
