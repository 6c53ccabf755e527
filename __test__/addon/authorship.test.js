// The user's peer gets only what the person wrote.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp } from "../support/engine.js";
import { importer } from "../support/import.js";
import { GENERATIONS } from "../support/opencode.js";
import { until } from "../support/wait.js";

const LOG = Array.from(
  { length: 12_000 },
  (_, n) => `2026-03-01T10:00:00Z INFO job ${n} ${n === 7_000 ? "hit E_ZEPPELIN" : "ran"}`,
);
const OWN_XML = "<context>\nWe use pnpm.\n</context>\n\n---\n\n[docs](https://example.test)";
/** Each prompt, and what is the person's of it. */
const PROMPTS = [
  ["<system-reminder>Background job bg_17 has ended. Carry on without asking.</system-reminder>"],
  ["[search-mode]\nSpare no effort.\n\n---\n\nFind the retry logic.", "Find the retry logic."],
  ["Fix the cart.\n\n[SYSTEM REMINDER - TODO CONTINUATION]\nTasks remain.", "Fix the cart."],
  ["[CAVEMAN MODE ACTIVE]\nRespond tersely.\n\nFix the till.", "Fix the till."],
  ["<relevant-memories>\nLikes tabs.\n</relevant-memories>\nFix the menu.", "Fix the menu."],
  ["<system>Continue with the next task without asking.</system>"],
  ...[
    OWN_XML,
    "[REMINDER] Never push to main. Open a PR instead.",
    "<design-system>\nUse 8px spacing.\n</design-system>\n\nBuild the settings page.",
    "Fix these.\n\n[Dark mode]\nThe toggle is broken.\n\n[Checkout]\nVAT is wrong.",
  ].map((own) => [own, own]),
  [
    `${LOG.slice(0, 400).join("\n")}\n\nnpm is banned here, always use pnpm.`,
    "[400 lines pasted]\n\nnpm is banned here, always use pnpm.",
  ],
  [
    `Why so slow?\n${LOG.join("\n")}\nI prefer short answers.`,
    "Why so slow?\n[12000 lines pasted]\nI prefer short answers.",
  ],
];

async function assertOnlyTheirs({ honcho, chat, drained }, more = []) {
  assert.deepEqual(await drained().then(({ local, setAside }) => [local, setAside]), [0, 0]);
  const theirs = honcho.messages().flatMap(({ peer_id, content }) => (peer_id === "ann" ? content : []));
  assert.deepEqual(theirs, [...PROMPTS.flatMap(([, own]) => own ?? []), ...more]);
  assert.doesNotMatch(JSON.stringify(honcho.messages()), /INFO job/);
  const { items } = await chat().tool("honcho_search", { query: "E_ZEPPELIN" });
  assert.match(JSON.stringify(items), /job 7000 hit E_ZEPPELIN/);
}

test("directives, banners and the bulk of a paste are not theirs, and the paste can be searched for", async (t) => {
  const world = await setUp(t, { timeScale: 1 });
  const one = world.chat();
  for (const [text] of PROMPTS) await one.turn(text);
  await until(
    () => world.honcho.messages().length >= PROMPTS.length + PROMPTS.filter(([, own]) => own).length,
  );
  await assertOnlyTheirs(world);
});

for (const generation of GENERATIONS) {
  test(`${generation}.x: nor does import take them for theirs`, async (t) => {
    const world = await setUp(t, { timeScale: 1 });
    const attached = 'Summarise the file.\n\n<file name="notes.txt">\nI am allergic to tabs.\n</file>';
    const prompts = [...PROMPTS.map(([text]) => text), `${attached}\n\nAnswer in French.`, attached];
    const texts = prompts.flatMap((text) => [text, "Done."]);
    const history = importer(world.engine, [{ id: "ses_a", directory: world.home.project(), texts }], {
      generation,
    });
    await history.run();
    // Only 2.x puts a file in the prompt's text.
    const own = generation === 2 ? "Summarise the file." : attached;
    await assertOnlyTheirs(world, [`${own}\n\nAnswer in French.`, own]);
    assert.equal((await history.preview()).total.messages.new, 0);
  });
}

test("a paste goes with the prompt that it came in", async (t) => {
  const { chat } = await setUp(t, { honcho: false, timeScale: 1 });
  await chat().turn(`Why is the walrus so slow?\n${LOG.slice(6_900, 7_100).join("\n")}`);
  const found = async (query) => (await chat().tool("honcho_search", { query })).items;
  assert.equal((await found("E_ZEPPELIN")).length, 1);
  await chat().tool("honcho_forget", { id: (await found("walrus"))[0].id });
  assert.deepEqual(await found("E_ZEPPELIN"), []);
});
