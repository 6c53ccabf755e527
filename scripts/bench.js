// npm run bench [-- GROUP...]

import { join } from "node:path";
import { root } from "../js/addon/package.js";
import { buildAddon } from "./lib/addon.js";
import { fetchModel, hasModel } from "./lib/model.js";
import { installDependencies, main, run } from "./lib/run.js";

await main(async () => {
  installDependencies();
  installDependencies(join(root, "bench"));
  await buildAddon("release");
  if (!hasModel()) fetchModel();
  // When V8 decides that a process is idle, it collects twenty times as often. Whether it does is chance.
  run(process.execPath, ["--no-memory-reducer", "bench/run.js", ...process.argv.slice(2)]);
});
