// npm run lint [-- rust | js] [--fix]

import { parseArgs } from "node:util";
import { findCargo } from "../js/addon/cargo.js";
import { cargoEnvironment } from "./lib/addon.js";
import { main, run, ScriptError, tool } from "./lib/run.js";

const LANGUAGES = {
  rust(fix) {
    run(findCargo(), fix ? ["fmt"] : ["fmt", "--check"]);
    const env = cargoEnvironment("debug");
    run(findCargo(), ["clippy", "--locked", "--all-targets", "--", "-D", "warnings"], { env });
  },
  js(fix) {
    tool("@biomejs/biome/bin/biome", ["check", "--error-on-warnings", ...(fix ? ["--write"] : [])]);
    tool("typescript/bin/tsc", []);
  },
};

await main(() => {
  const { values, positionals } = parseArgs({
    options: { fix: { type: "boolean" } },
    allowPositionals: true,
  });
  for (const language of positionals.length > 0 ? positionals : Object.keys(LANGUAGES)) {
    if (!Object.hasOwn(LANGUAGES, language)) throw new ScriptError(`${language} is neither rust nor js`);
    LANGUAGES[language](values.fix);
  }
});
