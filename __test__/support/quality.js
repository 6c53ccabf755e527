// Measures recall on the coding set: made-up chats, with model-labelled questions and unrelated prompts.

import { readFileSync } from "node:fs";
import { setUpCli } from "./cli.js";

const [corpus] = JSON.parse(readFileSync(new URL("../cases/coding.json", import.meta.url), "utf8")).corpora;
const holds = (text, needles) => needles.some((needle) => text.replace(/\s+/g, " ").includes(needle));
const percent = (list) => (100 * list.filter(Boolean).length) / list.length;

/** Each prompt is the first of a new chat. `model` is a folder, or `off`. */
export async function measureQuality(t, model) {
  const env = { HONCHO_EMBEDDING_MODEL: model };
  const { chat, configure, run } = await setUpCli(t, {
    honcho: false,
    settings: { recallMode: "tools" },
    env,
  });
  for (const { messages } of corpus.chats) {
    const one = chat();
    for (const { role, text } of messages) await (role === "user" ? one.submit(text) : one.reply(text));
    await one.end();
  }
  await run(["index"], { env });
  configure({ recallMode: "hybrid", saveMessages: false });
  // A search waits for the model to load, as a prompt does not.
  await chat().tool("honcho_search", { query: "anything" });

  const [given, stale, blocks] = [[], [], []];
  for (const { text, evidence, stale: old = [] } of corpus.questions) {
    const one = chat();
    await one.submit(text);
    const seen = await one.seen();
    given.push(holds(seen, evidence.flat()));
    stale.push(!given.at(-1) && holds(seen, old));
  }
  for (const text of corpus.unrelated) blocks.push(await chat().prompt(text));
  return { given: percent(given), wrong: percent(blocks), staleOnly: stale.filter(Boolean).length };
}
