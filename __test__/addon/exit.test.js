import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { opencodeBinary } from "../../scripts/hosts.js";
import { setUp } from "../support/engine.js";
import { until } from "../support/wait.js";

const LEAVER = fileURLToPath(new URL("../support/leaver.js", import.meta.url));

/** The Bun that matters is the one inside OpenCode. */
const RUNTIMES = { Node: async () => process.execPath, Bun: () => opencodeBinary(1) };

for (const [runtime, find] of Object.entries(RUNTIMES)) {
  for (const way of ["exit", "terminate"]) {
    test(`fifty times in a row, ${way} with requests in flight is clean on ${runtime}`, async (t) => {
      const { honcho, home } = await setUp(t, { settings: { recallTimeoutMs: 100 } });
      honcho.fault({ hang: true });
      const binary = await find();
      for (let round = 0; round < 50; round++) {
        honcho.requests.length = 0;
        const child = spawn(binary, [LEAVER, home.project(), way], {
          env: { ...home.env, BUN_BE_BUN: "1" },
          timeout: 60_000,
        });
        const ended = Promise.all([once(child, "close"), text(child.stderr)]);
        await until(() => honcho.requests.length > 0);
        child.stdin.end("leave");
        assert.deepEqual(await ended, [[0, null], ""], `round ${round}`);
      }
    });
  }
}
