import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../js/addon/package.js";
import { run } from "./run.js";

export function testsIn(folder) {
  return readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".test.js"))
    .map((name) => `${folder}/${name}`);
}

export function nodeTest(files, options = [], atOnce = 1) {
  if (files.length === 0) return;
  const flags = ["--test", `--test-concurrency=${atOnce}`, "--test-reporter=spec"];
  run(process.execPath, [...flags, ...options, ...files]);
}
