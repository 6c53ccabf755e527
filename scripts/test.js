// npm test [-- SUITE | FILE | --option-of-node's-test-runner]...
// The suites are rust, support, addon and hosts. With no suite or file, all of them run.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { findCargo } from "../js/addon/cargo.js";
import { root } from "../js/addon/package.js";
import { cargoEnvironment, useDebugAddon } from "./lib/addon.js";
import { fetchModel, hasModel } from "./lib/model.js";
import { installDependencies, main, onPath, run, ScriptError } from "./lib/run.js";
import { nodeTest, testsIn } from "./lib/tests.js";

const words = process.argv.slice(2).filter((word) => !word.startsWith("-"));
const options = process.argv.slice(2).filter((word) => word.startsWith("-"));

const SUITES = {
  rust: () => run(findCargo(), ["test", "--locked"], { env: cargoEnvironment("debug") }),
  support: () => nodeTest(testsIn("__test__"), options),
  // These mostly wait.
  addon: () => nodeTest(testsIn("__test__/addon"), options, 8),
  hosts: () => nodeTest(testsIn("__test__/hosts"), options, 2),
};

await main(async () => {
  const files = words.filter((word) => !Object.hasOwn(SUITES, word));
  const unknown = files.find((file) => !existsSync(join(root, file)));
  if (unknown)
    throw new ScriptError(`${unknown} is neither a file nor one of: ${Object.keys(SUITES).join(", ")}`);

  if (words.join() !== "rust" || !hasModel()) {
    installDependencies();
    await useDebugAddon();
  }
  if (!hasModel()) fetchModel();
  for (const [name, suite] of Object.entries(SUITES)) {
    if (words.length > 0 && !words.includes(name)) continue;
    const began = performance.now();
    suite();
    console.error(`The ${name} suite took ${Math.round((performance.now() - began) / 1000)} s.`);
  }
  nodeTest(files, options);
  if (!onPath("tmux")) console.error("Skipped: the tests that drive a terminal. Install tmux to run them.");
});
