import assert from "node:assert/strict";
import { modelFolder } from "../../scripts/lib/model.js";
import { openEngine } from "../support/engine.js";
import { openHost } from "../support/opencode.js";
import { onBothHosts } from "./both.js";

const EXITS = Number(process.env.OPENCODE_HONCHO_EXITS ?? 3);

onBothHosts("exits in the middle of embedding are clean", async (t, generation) => {
  const env = { HONCHO_EMBEDDING_MODEL: modelFolder() };
  const { home, model, run, shell } = await openHost(t, generation, { env });
  const withEngine = async (more, work) => {
    const opened = openEngine({ env: { ...home.env, ...more }, directory: home.project() });
    return work(opened).finally(() => opened.engine.dispose());
  };
  // More than all the runs together can embed.
  await withEngine({}, async ({ chat }) => {
    const one = chat();
    await one.submit("Describe the warehouse");
    for (let at = 0; at < 60 * EXITS; at++)
      await one.reply(`Shelf ${at} holds the spare parts. `.repeat(600));
  });
  // A turn long enough for the model to load and get going.
  model.script("spare parts", { tool: shell, args: { command: "sleep 3" } }, "On the shelves.");
  for (let exit = 0; exit < EXITS; exit++) {
    const { code, stderr } = await run(`Where are the spare parts, take ${exit}?`);
    assert.equal(code, 0, stderr);
  }
  const { index } = await withEngine(env, ({ status }) => status());
  assert.ok(index.embedded > 0 && index.embedded < index.passages, JSON.stringify(index));
});
