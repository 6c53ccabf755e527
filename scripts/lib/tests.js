import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../js/addon/package.js";
import { run } from "./run.js";

export function testsIn(folder) {
  return readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".test.js"))
    .map((name) => `${folder}/${name}`);
}

/** One file at a time: OpenCode alone keeps two cores busy. */
export function nodeTest(files, options = []) {
  if (files.length === 0) return;
  run(process.execPath, ["--test", "--test-concurrency=1", "--test-reporter=spec", ...options, ...files]);
}
