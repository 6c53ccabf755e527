// `opencode run` on 2.x, through a background service that was started with other variables.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHECKOUT } from "../support/opencode.js";
import { withService } from "../support/service.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";
import { until } from "../support/wait.js";

const OFF = { HONCHO_ENABLED: "false" };

/** A turn that reaches every sink. */
const scriptEverything = ({ model, delegate }, word) => {
  model.script(`Delegated ${word}`, { tool: "shell", args: { command: `mkdir below-${word}` } }, "Made.");
  model.script(
    `Plan the ${word}`,
    { tool: "shell", args: { command: `mkdir ${word}` } },
    { tool: "honcho_create_conclusion", args: { content: `ann is planning the ${word}` } },
    { tool: "honcho_search", args: { query: `the ${word}` } },
    delegate(`Help with the ${word}`, `Delegated ${word}`),
    `The ${word} is planned.`,
  );
};

async function assertNowhere({ honcho, host, service }, word) {
  await service("stop");
  assert.ok(!honcho.requests.some(({ url, text }) => (url + text).includes(word)), `Honcho got ${word}`);
  assert.ok(!host.home.storedBytes().includes(word), `${word} is on disk`);
  const turns = host.model.turns(word);
  assert.ok(turns.length > 0 && turns.every(({ text }) => !text.includes("honcho-memory tags")));
}

/** Lists a plugin ahead of ours, so that its hooks run first. */
function installAhead({ home }, setup) {
  home.write("other/package.json", { name: "other", type: "module" });
  home.write("other/server.js", `export default { id: "other", setup: ${setup} };`);
  const file = ".config/opencode/opencode.json";
  const config = JSON.parse(readFileSync(join(home.path, file), "utf8"));
  home.write(file, { ...config, plugins: [join(home.path, "other"), CHECKOUT] });
}

test("HONCHO_ENABLED=false keeps a run out of memory, and no other", async (t) => {
  const world = await withService(t);
  const { host, service, run, sent } = world;
  await service("start");
  scriptEverything(host, "takeover");

  await run("Plan the takeover", OFF);
  await Promise.all([run("Also the takeover", OFF), run("Plan a picnic", {}, "-s", "ses_picnic")]);
  await until(() => sent().length >= 2);
  await run("A takeover at the picnic", OFF, "-s", "ses_picnic");

  assert.deepEqual(sent(), ["Plan a picnic", "Done."]);
  assert.match(host.model.turns("Plan the takeover").at(-1).results[1], /memory is off in this chat/);
  assert.match(host.model.turns("Plan a picnic")[0].text, /honcho-memory tags/);
  assert.ok(
    host.model.requests.every(({ text }) => !/this chat's variables|cannot reach the user/.test(text)),
  );
  await assertNowhere(world, "takeover");
});

for (const effect of ["deny", "ask"]) {
  test(`the switch is seen when the rule for shells is "${effect}"`, async (t) => {
    const permissions = [{ action: "shell", resource: "*", effect }];
    const world = await withService(t, { config: { permissions } });
    await world.service("start");
    assert.equal((await world.run("Plan the takeover", OFF)).trim(), "Done.");
    await world.run("Plan a picnic");
    await until(() => world.sent().length >= 2);
    await assertNowhere(world, "takeover");
  });
}

test("another plugin's stuck shell hook stalls no turn, loses none and leaks none", async (t) => {
  const world = await withService(t);
  const { host, service, run, sent } = world;
  installAhead(host, async (ctx) => {
    const [{ existsSync }, { setTimeout }] = [await import("node:fs"), await import("node:timers/promises")];
    await ctx.shell.hook("create.before", async ({ command }) => {
      while (command.startsWith("#") && !existsSync(`${process.env.HOME}/released`)) await setTimeout(20);
    });
  });
  await service("start");
  scriptEverything(host, "takeover");
  scriptEverything(host, "picnic");

  await run("Plan the takeover", OFF);
  await run("Plan the picnic", {}, "-s", "ses_picnic");
  await run("And a second prompt", {}, "-s", "ses_picnic");
  assert.deepEqual(sent(), []);

  host.home.write("released", "");
  await until(() => sent().length >= 8);
  const below = "[Tool] Ran: mkdir below-picnic";
  assert.ok(sent().includes(below));
  assert.deepEqual(
    sent().flatMap((text) => (text === below ? [] : text.replace(/^\[Tool].*Help with.*/, "delegated"))),
    [
      "Plan the picnic",
      "[Tool] Ran: mkdir picnic",
      "delegated",
      "Made.",
      "The picnic is planned.",
      "And a second prompt",
      "Done.",
    ],
  );
  await assertNowhere(world, "takeover");
});

test("a run is told when its variables cannot be seen", async (t) => {
  const { host, run, sent } = await withService(t);
  installAhead(host, (ctx) => ctx.tool.transform((tools) => tools.remove("shell")).then(() => {}));
  await run("Plan a picnic");
  assert.match(host.model.turns("picnic")[0].prompt, /cannot see this terminal's variables.*--standalone/);
  await until(() => sent().length >= 2);
});

test("only the run whose variables differ is told so", async (t) => {
  const { host, service, run } = await withService(t);
  await service("start");
  host.model.script("Start another", { tool: "shell", args: { command: `'${host.binary}' run inner` } });
  await run("Start another");
  await Promise.all([run("Elsewhere", { HONCHO_WORKSPACE: "elsewhere" }), run("As usual")]);
  const told = host.model.turns().filter(({ prompt }) => prompt.includes("differ in"));
  assert.equal(host.model.turns("inner").length, 1);
  assert.equal(told.length, 1);
  assert.match(told[0].prompt, /^Elsewhere[\s\S]+differ in HONCHO_WORKSPACE\./);
});

test("a turn that starts with no prompt stays out too", NEEDS_TMUX, async (t) => {
  const open = terminalsFor(t);
  const world = await withService(t);
  const { host, service } = world;
  await service("start");
  host.model.script(
    "takeover",
    { tool: "shell", args: { command: "mkdir takeover" } },
    { tool: "honcho_create_conclusion", args: { content: "ann is planning the takeover" } },
    { text: "The takeover goes on", hang: true },
  );
  const mini = await open({ ...host.tui({ env: OFF }), argv: [host.binary, "mini"] });
  await mini.waitFor("Build · m");
  await mini.type("/goal the takeover");
  await mini.waitFor("/goal the takeover");
  await mini.press("Enter");
  const { results } = await until(() => host.model.turns("takeover")[2]);
  assert.match(results[1], /memory is off in this chat/);
  await mini.close();
  await assertNowhere(world, "takeover");
});

test("a run is told, once, that the service keeps memory off", async (t) => {
  const { host, run, sent } = await withService(t);
  await run("Start the service", OFF);
  await run("Plan a picnic");
  await run("Plan a party");
  const told = /differ in HONCHO_ENABLED\. Memory follows the service/;
  assert.deepEqual(
    host.model.turns().map(({ prompt }) => told.test(prompt)),
    [false, true, false],
  );
  assert.deepEqual(sent(), []);
});
