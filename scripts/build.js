// npm run build:native [-- --debug] [--check]
// With --check, declarations that are out of date are an error instead of being rewritten.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../js/addon/package.js";
import { buildAddon, declarations } from "./lib/addon.js";
import { main, ScriptError } from "./lib/run.js";

await main(async () => {
  const { values } = parseArgs({ options: { debug: { type: "boolean" }, check: { type: "boolean" } } });
  const profile = values.debug ? "debug" : "release";
  await buildAddon(profile);

  const file = join(root, "js", "native.d.ts");
  const generated = await declarations(profile);
  if (existsSync(file) && readFileSync(file, "utf8") === generated) return;
  if (values.check)
    throw new ScriptError('js/native.d.ts is out of date; run "npm run build:native" and commit it');
  writeFileSync(file, generated);
});
