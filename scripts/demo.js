// npm run demo [-- 1 | 2]
// Three chats in real OpenCode of that generation, with a scripted model and no Honcho, in a temporary home.

import { openHost } from "../__test__/support/opencode.js";
import { buildAddon, releaseInPlace } from "./lib/addon.js";
import { main, ScriptError } from "./lib/run.js";

const TOLD = "Remember that our staging server is called heron.";
const WORK = "Add a deploy script. Staging has moved to egret, by the way.";
const ASKED = "Pick it up from where we stopped.";

async function chat(host, title, prompt) {
  console.log(`\n${title}\n  You: ${prompt}`);
  const { code, stderr } = await host.run(prompt);
  if (code !== 0) throw new ScriptError(`OpenCode failed:\n${stderr}`);
}

async function show(host, generation) {
  const tool = "honcho_create_conclusion";
  const fact = { content: "The staging server is called heron.", scope: "project" };
  host.model.script(TOLD, { tool, args: fact }, "Noted.");
  await chat(host, "First chat", TOLD);
  console.log(`  The scripted model saves: ${fact.content}`);

  const content = "The staging server is called egret.";
  const idIn = ({ text }) => text.match(/local-c\d+/)?.[0];
  host.model.script(
    WORK,
    (request) => ({ tool, args: { content, replaces: idIn(request) } }),
    { tool: "write", args: { [generation === 1 ? "filePath" : "path"]: "deploy.sh", content: "exit 1\n" } },
    { tool: generation === 1 ? "bash" : "shell", args: { command: "sh deploy.sh" } },
    "The script is written, but it still needs the upload step.",
  );
  await chat(host, "Second chat, in a new process", WORK);
  console.log(`  It corrects that fact, writes deploy.sh and runs it.`);

  await chat(host, "Third chat", ASKED);
  const [request] = host.model.turns(ASKED);
  const memory = `${request.system}\n${request.prompt}`.match(/<honcho-memory>.*?<\/honcho-memory>/gs);
  if (!memory) throw new ScriptError("the third chat was given no memory");
  console.log(`\nWhat the third chat's model request held:\n\n${memory.join("\n")}`);
}

await main(async () => {
  const [generation = "2", ...more] = process.argv.slice(2);
  if (!["1", "2"].includes(generation) || more.length > 0) {
    throw new ScriptError('give 1 or 2 for the generation of OpenCode, as in "npm run demo -- 1"');
  }
  await buildAddon(releaseInPlace() ? "release" : "debug");
  const cleanUps = [];
  try {
    const host = await openHost({ after: (cleanUp) => cleanUps.push(cleanUp) }, Number(generation));
    await show(host, Number(generation));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
});
