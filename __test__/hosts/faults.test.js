// Whatever goes wrong with memory, the turn completes and the person hears of it once.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { configFor, contents } from "../support/engine.js";
import { makeHome } from "../support/home.js";
import { startHoncho } from "../support/honcho/index.js";
import { CHECKOUT, openHost } from "../support/opencode.js";
import { until } from "../support/wait.js";
import { connect, lines, onBothHosts } from "./both.js";

/** Runs a turn of two steps, and gives what was printed. The model passes on what it is asked to. */
async function printedBy(host) {
  const reply = ({ prompt }) => `It is made.\n${prompt.split("End your reply with this, once:")[1] ?? ""}`;
  host.model.script("Make a folder", { tool: host.shell, args: { command: "mkdir -p out" } }, reply);
  const { code, stdout, stderr } = await host.run("Make a folder");
  assert.equal(code, 0, stderr);
  assert.match(stdout, /It is made\./);
  return stdout + stderr;
}

function assertOneMessage(printed, expected) {
  const messages = printed.split("\n").filter((line) => /honcho|memory|panic/i.test(line));
  assert.equal(messages.length, 1, printed);
  assert.match(messages[0], expected);
}

onBothHosts("a broken config is reported once, and left as it is", async (t, generation) => {
  const broken = '{\n  "peerName": "ann",\n  "apiKey": }\n';
  const host = await openHost(t, generation, { honcho: broken });
  assertOneMessage(await printedBy(host), /Memory is paused: .*config\.json.*line 3/);
  assert.equal(readFileSync(host.home.configPath, "utf8"), broken);
});

test("2.x: the model is not asked to pass on what a terminal can show", async (t) => {
  const host = await openHost(t, 2);
  const server = await host.serve();
  const chat = await server.chat();
  await chat.say("Hello");
  host.home.configure("{ broken");
  const here = new URLSearchParams({ "location[directory]": host.home.project() });
  await server.call("POST", `/api/rpc/honcho/request?${here}`, { input: { type: "footerAndSidebar" } });
  assert.equal((await chat.say("Hello again"))[0].prompt, "Hello again");
  assert.match(
    JSON.stringify(await server.call("POST", `/api/rpc/honcho/notices?${here}`, { input: {} })),
    /Memory is paused/,
  );
});

onBothHosts("a missing addon is reported once, and a typed key is still removed", async (t, generation) => {
  const copy = makeHome();
  t.after(copy.remove);
  for (const name of ["package.json", "js"])
    cpSync(join(CHECKOUT, name), join(copy.path, name), { recursive: true });
  const host = await openHost(t, generation, { plugins: [copy.path] });
  assertOneMessage(await printedBy(host), /addon .* is missing .* Reinstall the plugin/);
  await host.run("/honcho:setup a-typed-key");
  assert.match(host.model.turns().at(-1).prompt, /has not started/);
  assert.doesNotMatch(JSON.stringify(host.model.requests), /a-typed-key/);
});

onBothHosts("a panic is reported once", async (t, generation) => {
  const host = await openHost(t, generation, { env: { HONCHO_TEST_PANIC: "1" } });
  assertOneMessage(await printedBy(host), /fault in the plugin .*a panic on request/);
});

onBothHosts(
  "while Honcho hangs, turns complete from local memory and nothing is lost",
  async (t, generation) => {
    const honcho = await startHoncho();
    const host = await openHost(t, generation, { honcho: configFor(honcho) });
    t.after(() => honcho.stop());
    const recover = honcho.fault({ hang: true });
    assert.equal((await host.run("Our staging server is called heron")).code, 0);
    assert.ok(honcho.requests.length > 0);
    const server = await host.serve();
    const [request] = await (await server.chat()).say("What is the staging server called?", "Heron.");
    assert.match(request.text, /Our staging server is called heron/);
    assert.deepEqual(honcho.messages(), []);

    // The requests that hang are cut, as they would be by a restart.
    recover();
    await honcho.stop();
    await honcho.start();
    await until(() => lines(honcho.messages()).includes("opencode: Heron."), "the queue to be sent");
    assert.deepEqual(lines(honcho.messages()), [
      "ann: Our staging server is called heron",
      "opencode: Done.",
      "ann: What is the staging server called?",
      "opencode: Heron.",
    ]);
  },
);

/** This plugin, with an event stream that loses all from a reply that says "Cut" to its turn's end, and then ends. */
const WITH_CUT_STREAM = `
import plugin from ${JSON.stringify(pathToFileURL(join(CHECKOUT, "js/server.js")))};
async function* cut(events) {
  let isCut = false;
  for await (const event of events) {
    isCut ||= event.data.text === "Cut before.";
    if (!isCut) yield event;
    else if (event.type === "session.execution.succeeded") return;
    isCut ||= event.data.text === "Cut after.";
  }
}
const setup = (ctx) => plugin.setup({ ...ctx, event: { subscribe: (options) => cut(ctx.event.subscribe(options)) } });
export default { ...plugin, setup };`;

test("2.x: an event stream that ends loses no reply, then or later", async (t) => {
  const { host, sent } = await connect(t, 2);
  host.home.write("cut/package.json", { name: "cut", type: "module" });
  host.home.write("cut/server.js", WITH_CUT_STREAM);
  const file = ".config/opencode/opencode.json";
  const config = JSON.parse(readFileSync(join(host.home.path, file), "utf8"));
  host.home.write(file, { ...config, plugins: [join(host.home.path, "cut")] });
  const [chat, said] = [await (await host.serve()).chat(), []];
  for (const reply of ["Cut before.", "Cut after.", "Whole."]) {
    said.push(`Prompt ${said.length}`, reply);
    await chat.say(said.at(-2), reply);
    assert.deepEqual(contents(await sent(chat, reply)), said);
  }
});
