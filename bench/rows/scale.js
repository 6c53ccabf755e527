// Every tool, dialog request and command, on a small store and on a million messages.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BIN } from "../../__test__/support/cli.js";
import { openEngine } from "../../__test__/support/engine.js";
import { START } from "../../__test__/support/history.js";
import { importer } from "../../__test__/support/import.js";
import { requester } from "../../js/tui/request.js";
import { corpus } from "../support/corpus.js";
import { filledSite } from "../support/filled.js";
import { median, ms, timed, waits } from "../support/measure.js";
import { startServer } from "../support/server.js";

const [POLLED, ANSWERED, PURGED] = [5, 100, 10_000];
const texts = corpus(1200, 110);
const PRINT_PEAK = `let peak = 0; const look = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  setInterval(look, 20).unref(); process.on("exit", () => console.error(look()));`;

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
    ["Forgetting a conclusion", undefined, (at) => request({ type: "forget", target: saved[at].id })],
  ]) {
    row(`${name}, median`, median(await waits(11, work)), target);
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

async function commands({ directory, env }, row) {
  for (const [line, target] of [
    ["status"],
    ["search return errors as values"],
    ["remember Ann prefers pnpm to npm"],
    ["flush"],
    ["doctor"],
    ["export --local --json"],
    ["purge --yes", PURGED],
  ]) {
    const argv = [`--import=data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`, BIN, ...line.split(" ")];
    let [stderr, code] = [];
    const { wait } = await timed(async () => {
      const child = spawn(process.execPath, argv, {
        cwd: directory,
        env,
        stdio: ["ignore", "ignore", "pipe"],
      });
      [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
    });
    // doctor finds that the plugin is not registered.
    if (code !== 0 && line !== "doctor") throw new Error(`${line} failed: ${stderr}`);
    const peak = Number(stderr.trim().split("\n").at(-1)) / 1e6;
    row(`\`${line.split(" ")[0]}\`, as a process`, wait, target, `, ${peak.toFixed(0)} MB at the peak`);
  }
}

const at = (count) => async (report) => {
  const server = await startServer(0);
  const row = (name, wait, target, more = "") =>
    report(`${count.toLocaleString("en")} messages: ${name}`, ms(wait) + more, target && wait < target);
  try {
    const site = await filledSite(count, server);
    await insideProcess(site, row);
    await commands(site, row);
  } finally {
    server.stop();
  }
};

export const [smallStore, largeStore, hugeStore] = [10_000, 100_000, 1_000_000].map(at);
