// Every tool, dialog request and command, on a small store and on a million messages.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BIN } from "../../__test__/support/cli.js";
import { configFor, openEngine } from "../../__test__/support/engine.js";
import { START } from "../../__test__/support/history.js";
import { makeHome } from "../../__test__/support/home.js";
import { importer } from "../../__test__/support/import.js";
import { requester } from "../../js/tui/request.js";
import { corpus } from "../support/corpus.js";
import { filledSite } from "../support/filled.js";
import { median, ms, timed, waits } from "../support/measure.js";
import { startServer } from "../support/server.js";

const [POLLED, ANSWERED, PURGED] = [5, 100, 10_000];
/** Flat memory adds less than this. Linear time costs each message at most this many times what a tenth did. */
const [FLAT_MB, LINEAR] = [50, 1.5];
const COMMANDS = [
  ["status"],
  ["search return errors as values"],
  ["recall how are errors returned"],
  ["remember Ann prefers pnpm to npm"],
  ["show local-c1"],
  ["flush"],
  ["doctor"],
];
const texts = corpus(1200, 110);
const PRINT_USAGE = `let peak = 0; const look = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  setInterval(look, 20).unref(); process.on("exit", () => console.error(JSON.stringify({ peak: look(), ...process.cpuUsage() })));`;

async function insideProcess({ directory, env }, row) {
  const { engine, chat, drained } = openEngine({ directory, env, timeScale: 1 });
  const talk = chat();
  const request = requester((body) => engine.request(body), { chat: () => talk.id });
  for (const prompt of texts.slice(0, 500)) await talk.turn(prompt);
  await drained();
  const saved = [];
  async function tool(name, args) {
    const result = await talk.tool(name, args);
    if (result.ok === false) throw new Error(`${name} failed: ${result.error}`);
    return result;
  }
  const query = (at) => texts[600 + at];
  for (const [name, target, work] of [
    ["A model step at turn 500", POLLED, () => talk.step()],
    ["The footer's poll", POLLED, () => request({ type: "footerAndSidebar", changed: false })],
    ["The check before a prompt", POLLED, () => request({ type: "beforePrompt" })],
    ["A prompt", ANSWERED, (at) => chat().prompt(texts[700 + at])],
    ["honcho_status", ANSWERED, () => tool("honcho_status")],
    ["honcho_search", ANSWERED, (at) => tool("honcho_search", { query: query(at) })],
    ["honcho_chat", undefined, (at) => tool("honcho_chat", { query: query(at) })],
    ["honcho_profile", undefined, () => tool("honcho_profile")],
    ["honcho_get_config", undefined, () => tool("honcho_get_config")],
    [
      "honcho_create_conclusion",
      ANSWERED,
      async (at) =>
        saved.push(await tool("honcho_create_conclusion", { content: `Note ${at}: ${texts[800 + at]}` })),
    ],
    ["The status dialog", ANSWERED, () => request({ type: "status" })],
    ["The settings dialog", undefined, () => request({ type: "settings" })],
    ["What the chat was given", undefined, () => request({ type: "given" })],
    ["The memory list", ANSWERED, () => request({ type: "find", query: "" })],
    ["A search in that list", ANSWERED, (at) => request({ type: "find", query: query(at) })],
    ["The replaced conclusions", undefined, () => request({ type: "replaced" })],
    ["A conclusion's details", undefined, (at) => request({ type: "details", target: saved[at].id })],
    [
      "Pinning or unpinning one",
      ANSWERED,
      (at) => request({ type: "edit", target: saved[0].id, pin: at % 2 > 0 }),
    ],
    ["The greeting", undefined, () => request({ type: "greet" })],
    ["The start of setup", undefined, () => request({ type: "setupStart" })],
    ["The memory switch", undefined, () => request({ type: "switch", reach: "chat", on: true })],
  ]) {
    row(`${name}, median`, median(await waits(11, work)), target);
  }
  // These two look through every message for restatements.
  for (const [name, work] of [
    [
      "Replacing",
      (at) => tool("honcho_create_conclusion", { content: `Note ${at} is void`, replaces: saved[at].id }),
    ],
    ["Forgetting", (at) => tool("honcho_forget", { id: saved[3 + at].id })],
  ]) {
    row(`${name} a conclusion, median`, median(await waits(3, work)));
  }
  const chats = Array.from({ length: 100 }, (_, n) => ({
    id: `ses_imported${n}`,
    directory: join(directory, "..", "project1"),
    start: START + n,
    texts: texts.slice(n, n + 50),
  }));
  row("Importing 5,000 more, with the dry run", (await timed(() => importer(engine, chats).run())).wait);
  await engine.dispose();
}

/** Gives the wait, the process's resident megabytes at their peak, and its microseconds of processor time. */
async function command({ directory, env }, args, stdout = "ignore") {
  const argv = [`--import=data:text/javascript,${encodeURIComponent(PRINT_USAGE)}`, BIN, ...args];
  let [stderr, code] = [];
  const { wait } = await timed(async () => {
    const child = spawn(process.execPath, argv, { cwd: directory, env, stdio: ["ignore", stdout, "pipe"] });
    [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  });
  // doctor finds that the plugin is not registered.
  if (code !== 0 && args[0] !== "doctor") throw new Error(`${args[0]} failed: ${stderr}`);
  const { peak, user, system } = JSON.parse(stderr.trim().split("\n").at(-1));
  return { wait, peak: peak / 1e6, cpu: user + system };
}

async function commands(site, lines, row) {
  for (const [line, target] of lines) {
    const args = line.split(" ");
    const { wait, peak } = await command(site, args);
    row(`\`${args[0]}\`, as a process`, wait, target, `, ${peak.toFixed(0)} MB at the peak`);
  }
}

/** What each message cost in the last store that was measured, by command. */
const costs = {};

/**
 * Exports the store, and imports that in a new home. Each is judged against a process that does little.
 * `afterExport` runs before the import has filled the disk's queue and the page cache.
 */
async function move(site, count, report, afterExport) {
  const other = makeHome(configFor());
  const file = join(other.path, "memory.json");
  const [out, idle] = [openSync(file, "w"), await command(site, ["status"])];
  try {
    for (const [name, run] of Object.entries({
      export: () => command(site, ["export", "--local", "--json"], out),
      import: () => command({ directory: other.project(), env: other.env }, ["import", file, "--yes"]),
    })) {
      const { wait, peak, cpu } = await run();
      const [cost, added] = [(cpu - idle.cpu) / count, peak - idle.peak];
      const figure = `${ms(wait)}, ${cost.toFixed(1)} µs of processor time a message, ${added.toFixed(0)} MB added at the peak`;
      report(
        `\`${name}\` of it all, as a process`,
        figure,
        added < FLAT_MB && !(cost > costs[name] * LINEAR),
      );
      costs[name] = cost;
      if (name === "export") await afterExport();
    }
  } finally {
    closeSync(out);
    other.remove();
  }
}

const at = (count) => async (reportAny) => {
  const server = await startServer(0);
  const report = (name, ...rest) => reportAny(`${count.toLocaleString("en")} messages: ${name}`, ...rest);
  const row = (name, wait, target, more = "") => report(name, ms(wait) + more, target && wait < target);
  const site = await filledSite(count, server);
  try {
    await insideProcess(site, row);
    await commands(site, COMMANDS, row);
    await move(site, count, report, () => commands(site, [["purge --yes", PURGED]], row));
  } finally {
    server.stop();
    site.remove();
  }
};

export const [smallStore, largeStore, hugeStore] = [10_000, 100_000, 1_000_000].map(at);
