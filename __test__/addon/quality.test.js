// Floors a few points under the figures in docs/retrieval.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { modelFolder } from "../../scripts/lib/model.js";
import { measureQuality } from "../support/quality.js";

for (const [way, model, least] of [
  ["by words", "off", 76],
  ["with the model", modelFolder(), 81],
]) {
  test(`recall ${way} gives what the coding set asks for, and seldom what it does not`, async (t) => {
    const figures = await measureQuality(t, model);
    t.diagnostic(JSON.stringify(figures));
    assert.ok(
      figures.given >= least && figures.wrong <= 16 && figures.staleOnly <= 2,
      JSON.stringify(figures),
    );
  });
}
