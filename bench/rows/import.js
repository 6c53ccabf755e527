// Import's memory, scaling and rate.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { openEngine } from "../../__test__/support/engine.js";
import { exportOf, START } from "../../__test__/support/history.js";
import { importer } from "../../__test__/support/import.js";
import { corpus } from "../support/corpus.js";
import { onEachServer, timed, times, withSite } from "../support/measure.js";

const FILE = fileURLToPath(import.meta.url);
const [PER_CHAT, PROJECTS] = [60, 20];
const [prompts, replies] = [corpus(997, 200), corpus(991, 1000)];
const seconds = (millis) => `${(millis / 1000).toFixed(1)} s`;

function textsOf(chat) {
  return Array.from({ length: PER_CHAT }, (_, at) => {
    const pool = at % 2 ? replies : prompts;
    return pool[(chat * PER_CHAT + at) % pool.length];
  });
}

/** Runs in a process of its own, whose peak memory is then the import's. Chats are made as they are read. */
async function importHere({ home, directory, count }) {
  const { engine } = openEngine({ directory, env: { HOME: home, USERPROFILE: home }, timeScale: 1 });
  const chats = Array.from({ length: count }, (_, n) => {
    const chat = { id: `ses_${n}`, directory: join(home, `project${n % PROJECTS}`), start: START + n };
    return { ...chat, texts: [], read: () => exportOf(1, { ...chat, texts: textsOf(n) }).messages };
  });
  const [history, before] = [importer(engine, chats), process.memoryUsage.rss()];
  let offers;
  const preview = await timed(async () => ({ offers } = await history.pass()));
  const upload = await timed(() => history.pass(offers[0].confirmed));
  const again = await timed(() => history.pass());
  const megabytes = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
  await engine.dispose();
  return { preview: preview.wait, upload: upload.wait, again: again.wait, megabytes };
}

const measure = (count, options) =>
  withSite(options, async (site, server) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      FILE,
      "--child",
      JSON.stringify({ ...site, count }),
    ]);
    const { messages, requests } = await server.counts();
    if (messages !== count * PER_CHAT)
      throw new Error(`Honcho has ${messages} of ${count * PER_CHAT} messages`);
    return { ...JSON.parse(stdout), messages, requests };
  });

export async function importScale(report) {
  const tenth = Math.ceil(100_000 / PER_CHAT / 10);
  const [small, large] = [await measure(tenth, { latency: 0 }), await measure(tenth * 10, { latency: 0 })];
  const [short, long] = [small, large].map(({ preview, upload }) => preview + upload);
  const work = `Import of ${large.messages.toLocaleString("en")} messages`;
  report(`${work}: memory added`, `${large.megabytes.toFixed(0)} MB at the peak`, large.megabytes < 150);
  report(
    `${work}: time, against a tenth of them`,
    `${seconds(long)} with its dry run, ${times(long / short)} the ${seconds(short)}; a dry run afterwards ${seconds(large.again)}`,
    long / short <= 12,
  );
}

export const importRate = onEachServer(async (report, options) => {
  const baseline = await import("../support/baseline.js");
  const chats = 200;
  const ours = await measure(chats, options);
  const theirs = await withSite(options, async (site, server) => {
    const { wait } = await timed(async () => {
      for (let n = 0; n < chats; n++) await baseline.importChat(site, `project${n % PROJECTS}`, textsOf(n));
    });
    return { wait, requests: (await server.counts()).requests };
  });
  report(
    `Import of ${chats} chats of ${PER_CHAT} messages in ${PROJECTS} projects`,
    `${seconds(ours.upload)} after a dry run of ${seconds(ours.preview)}, ${ours.requests} requests in all: ${times(theirs.wait / ours.upload)} the baseline's rate (${seconds(theirs.wait)} and ${theirs.requests} requests)`,
    theirs.wait / ours.upload >= 10,
  );
});

if (process.argv[2] === "--child") {
  console.log(JSON.stringify(await importHere(JSON.parse(process.argv[3]))));
}
