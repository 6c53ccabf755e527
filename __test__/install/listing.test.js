// How `npm run register` edits the list of plugins.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CHECKOUT, withCheckout } from "../../scripts/lib/opencode.js";

const OURS = JSON.stringify(CHECKOUT);
const edit = (text, listed) => withCheckout({ text, source: "opencode.json", key: "plugins", listed });
const config = (list) => `{ "plugins": ${list.replace("OURS", () => OURS)}, "theme": "dark" }`;

test("removing takes the entry and one comma, and nothing else", async () => {
  for (const [before, after] of [
    ['["other", OURS]', '["other"]'],
    ['[OURS, "other"]', '["other"]'],
    ['["a", OURS, "b",]', '["a", "b",]'],
    ["[OURS]", "[]"],
    ['[{ "package": OURS, "options": { "a": [1, 2] } }, "b"]', '["b"]'],
    [
      '[\n  "other", // why, and so on\n  // "old",\n  OURS\n]',
      '[\n  "other" // why, and so on\n  // "old",\n]',
    ],
    ['[\r\n  // first\r\n  OURS,\r\n  "other"\r\n]', '[\r\n  // first\r\n  "other"\r\n]'],
    ['[\n  "other", // why\n  OURS]', '[\n  "other" // why\n]'],
  ]) {
    assert.equal(await edit(config(before), false), config(after));
  }
});

test("adding keeps the other entries and their comments", async () => {
  const { parse } = await import("jsonc-parser");
  for (const list of [
    '["other"]',
    '["other",]',
    '[\n  "other" // why\n]',
    '[\n  "other", // why\n  // "old"\n]',
  ]) {
    const [added, errors] = [await edit(config(list), true), []];
    assert.deepEqual(parse(added, errors, { allowTrailingComma: true }).plugins, ["other", CHECKOUT]);
    assert.deepEqual([errors, added.match(/\/\/ .*/g)], [[], list.match(/\/\/ .*/g)]);
  }
});
