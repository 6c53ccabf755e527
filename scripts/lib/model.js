// The embedding model that the tests and a checkout use, kept in the per-user cache beside the pinned hosts.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { cacheDirectory, root } from "../../js/addon/package.js";
import { run, TO_STDERR } from "./run.js";

export const modelFolder = () => join(cacheDirectory(), "models", "all-MiniLM-L6-v2");

export const hasModel = () => existsSync(join(modelFolder(), "onnx", "model_quantized.onnx"));

const CLI = join(root, "js", "cli.js");

/** Needs the addon. It works on an empty store, so that nobody's own memory is embedded. */
export function fetchModel() {
  const folder = mkdtempSync(join(tmpdir(), "honcho-model-"));
  const env = {
    ...process.env,
    XDG_CACHE_HOME: dirname(cacheDirectory()),
    OPENCODE_HONCHO_CONFIG_PATH: join(folder, "config.json"),
    HONCHO_EMBEDDING_MODEL: "auto",
    HONCHO_ENABLED: "true",
  };
  try {
    run(process.execPath, [CLI, "index"], { ...TO_STDERR, env });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** For someone's own use, if their settings want it. Recall goes by words without it, so a failure stops nothing. */
export function provideModel() {
  if (hasModel()) return;
  const setting = spawnSync(process.execPath, [CLI, "config", "get", "embeddingModel"], { encoding: "utf8" });
  if (setting.stdout.trim() !== "auto") return;
  console.error(`Downloading the embedding model into ${modelFolder()}`);
  try {
    fetchModel();
  } catch {
    // The command has said why.
  }
}
