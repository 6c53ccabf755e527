// npm run simulate [-- SEED]
// 10,000 messages through 280 faults and kills, with the waits at a fifth of their real length.

import { useDebugAddon } from "./lib/addon.js";
import { main, ScriptError } from "./lib/run.js";

await main(async () => {
  const seed = Number(process.argv[2] ?? 1);
  if (!Number.isInteger(seed)) throw new ScriptError("The seed must be a whole number.");
  await useDebugAddon();
  const { simulate } = await import("../__test__/support/simulation/index.js");
  const result = await simulate({ seed, messages: 10_000, rounds: 280, timeScale: 0.2 });
  console.log(result);
  if (result.lost + result.duplicated + result.outOfOrder + result.setAside > 0) {
    throw new ScriptError(`Delivery was not exact with seed ${seed}.`);
  }
});
