// npm run test:install [-- --debug] [ROUTE]...
// Installs the plugin by each route into real OpenCode. --debug packs the debug addon instead of a release.

import { parseArgs } from "node:util";
import { compileAddon, useDebugAddon } from "./lib/addon.js";
import { installDependencies, main } from "./lib/run.js";
import { nodeTest, testsIn } from "./lib/tests.js";

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { debug: { type: "boolean" } },
    allowPositionals: true,
  });
  installDependencies();
  await useDebugAddon();
  if (!values.debug) process.env.OPENCODE_HONCHO_RELEASE = await compileAddon("release");
  const chosen = positionals.map((route) => `__test__/install/${route}.test.js`);
  nodeTest(chosen.length > 0 ? chosen : testsIn("__test__/install"));
});
