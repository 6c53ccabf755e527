// npm run demo [-- 1 | 2]
// Two chats in real OpenCode of that generation, with a scripted model and no Honcho, in a temporary home.

import { openHost } from "../__test__/support/opencode.js";
import { buildAddon, releaseInPlace } from "./lib/addon.js";
import { main, ScriptError } from "./lib/run.js";

const TOLD = "Remember that I use pnpm, never npm. Our staging server is called heron.";
const ASKED = "How do I install the packages on the staging server?";

async function chat(host, title, prompt) {
  console.log(`\n${title}\n  You: ${prompt}`);
  const { code, stderr } = await host.run(prompt);
  if (code !== 0) throw new ScriptError(`OpenCode failed:\n${stderr}`);
}

async function show(host) {
  const save = {
    tool: "honcho_create_conclusion",
    args: { content: "The user installs packages with pnpm." },
  };
  host.model.script(TOLD, save, "Noted.");
  await chat(host, "First chat", TOLD);
  console.log(`  The scripted model calls ${save.tool}: ${save.args.content}`);

  await chat(host, "Second chat, in a new process", ASKED);
  const [request] = host.model.turns(ASKED);
  const memory = `${request.system}\n${request.prompt}`.match(/<honcho-memory>.*?<\/honcho-memory>/gs);
  if (!memory) throw new ScriptError("the second chat was given no memory");
  console.log(`\nWhat the second chat's model request held:\n\n${memory.join("\n")}`);
}

await main(async () => {
  const [generation = "2", ...more] = process.argv.slice(2);
  if (!["1", "2"].includes(generation) || more.length > 0) {
    throw new ScriptError('give 1 or 2 for the generation of OpenCode, as in "npm run demo -- 1"');
  }
  await buildAddon(releaseInPlace() ? "release" : "debug");
  const cleanUps = [];
  try {
    await show(await openHost({ after: (cleanUp) => cleanUps.push(cleanUp) }, Number(generation)));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
});
