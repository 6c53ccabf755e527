import assert from "node:assert/strict";
import { test } from "node:test";
import { CAN_STEP_DATE } from "../support/simulation/date.js";
import { simulate } from "../support/simulation/index.js";

for (const seed of [1, 2, 3]) {
  test(`every message arrives once and in order through faults and kills (seed ${seed})`, async () => {
    const { faults, ...result } = await simulate({ seed, messages: 400, rounds: 14, timeScale: 0.08 });
    assert.equal(Object.keys(faults).length, CAN_STEP_DATE ? 14 : 13);
    assert.deepEqual(result, { messages: 400, lost: 0, duplicated: 0, outOfOrder: 0, setAside: 0 });
  });
}
