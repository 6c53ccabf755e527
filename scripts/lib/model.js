// The embedding model that the tests use, kept in the per-user cache beside the pinned hosts.

import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { cacheDirectory, root } from "../../js/addon/package.js";
import { run } from "./run.js";

export const modelFolder = () => join(cacheDirectory(), "models", "all-MiniLM-L6-v2");

export const hasModel = () => existsSync(join(modelFolder(), "onnx", "model_quantized.onnx"));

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
    run(process.execPath, [join(root, "js", "cli.js"), "index"], { env });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
