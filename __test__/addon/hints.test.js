// Hints while the agent works.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setUp } from "../support/engine.js";

const MISSING = "Error: Cannot find module 'sharp'\n    at load (/home/ann/shop/src/thumbs.js:3:1)";

async function world(t, options = { honcho: false }) {
  const opened = await setUp(t, options);
  const ran = (chat, tool, args, output = "", failed = output !== "") =>
    opened.engine.toolRan({ chat: { id: chat.id }, callId: "call_0", tool, args, failed, output });
  let steps = 0;
  /** What the step after a tool call adds to its result. */
  async function hint(chat, ...call) {
    await ran(chat, ...call);
    const [prompts, reply] = [[`msg_0${chat.id}`], `msg_z${String(++steps).padStart(3, "0")}`];
    chat.replies = [...(chat.replies ?? []), reply];
    const step = () => opened.engine.step({ chat: { id: chat.id }, prompts, replies: chat.replies });
    // The look-up shares the store's reader with this call, so it has ended once that has.
    await chat.tool("honcho_status");
    await sleep(100);
    await chat.tool("honcho_status");
    chat.recalls = (await step()).recalls;
    return chat.recalls[reply] ?? "";
  }
  return { ...opened, ran, hint };
}

test("an error that an earlier chat got past brings its fix, once, and no other does", async (t) => {
  const { chat, ran, hint, home, engine } = await world(t);
  const earlier = chat();
  await earlier.prompt("Make the thumbnails");
  await ran(earlier, "bash", { command: "npm run thumbs" }, `${MISSING}\nzebra-output`);
  await ran(earlier, "bash", { command: "npm rebuild --platform=linux" });
  await ran(earlier, "bash", { command: "npm run thumbs" });
  await ran(earlier, "bash", { command: "npm run sync" }, "Error: socket hang up from the mirror");
  await earlier.reply("The thumbnails are made.");
  await earlier.end();

  const now = chat();
  await now.prompt("ok", `msg_0${now.id}`);
  const fail = (output) => hint(now, "bash", { command: "node resize.js" }, output);
  for (const other of ["Command failed with exit code 1", "Error: Cannot find module 'lodash'"])
    assert.equal(await fail(other), "", other);
  const fix = await fail(MISSING.replace(":3:1", ":9:4"));
  assert.match(fix, /Ran: npm rebuild --platform=linux/);
  assert.ok(fix.length <= 150 * 4);
  assert.equal(await fail("Error: socket hang up from the mirror"), "");
  assert.equal(await fail(MISSING), "");
  assert.deepEqual(Object.values(now.recalls), [fix]);
  await engine.dispose();
  assert.doesNotMatch(home.storedBytes(), /zebra-output|find module/);
});

test("an error that the user once pasted brings the answer that worked", async (t) => {
  const { chat, hint } = await world(t);
  const error = "FATAL: remaining connection slots are reserved for superuser";
  const earlier = chat();
  await earlier.turn(`I get this: ${error}`, "The fix is to restart the laptop.");
  await earlier.turn("That didn't work", "Lower POOL_SIZE to 5 in the worker.");
  await earlier.turn("that worked");
  const now = chat();
  await now.prompt("ok", `msg_0${now.id}`);
  const fix = await hint(now, "bash", { command: "make seed" }, `psql: ${error}`);
  assert.match(fix, /POOL_SIZE/);
  assert.doesNotMatch(fix, /laptop/);
});

for (const recallMode of ["hybrid", "tools"]) {
  test(`in ${recallMode} mode, opening a file ${recallMode === "tools" ? "brings nothing" : "brings its facts"}`, async (t) => {
    const { chat, hint, home } = await world(t, { honcho: false, settings: { recallMode } });
    const file = home.write("shop/src/schema.ts", "");
    const now = chat();
    await now.prompt("ok", `msg_0${now.id}`);
    const save = (content, files) =>
      chat().tool("honcho_create_conclusion", { content, files, scope: "project" });
    await save("It is generated, so edit the template.", [file, "src/old.ts"]);
    await save("Keep money.ts free of floats.");
    const read = (filePath) => hint(now, "read", { filePath });
    assert.equal(await read(`${home.project()}/src/other.ts`), "");
    const given = (await read(file)) + (await read("src/money.ts"));
    assert.match(
      given,
      recallMode === "tools"
        ? /^$/
        : /edit the template\. \(src\/old\.ts no longer exists\)[\s\S]*free of floats/,
    );
    assert.equal(await read(file), "");
  });
}

test("a diagnosis, or a later fix of something else, is no hint", async (t) => {
  const { chat, ran, hint } = await world(t);
  const error = "psql: connection to the seed database refused";
  const earlier = chat();
  await earlier.prompt("Seed it");
  await ran(earlier, "bash", { command: "make seed" }, error);
  await earlier.reply("The seed failed because the database refused the connection. Shall I investigate?");
  await earlier.turn("Correct the README title", "Fixed the typo in the README title.");
  const now = chat();
  await now.prompt("ok", `msg_0${now.id}`);
  assert.equal(await hint(now, "bash", { command: "make seed" }, error), "");
});
