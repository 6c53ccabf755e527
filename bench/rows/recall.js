// The prompt hook on one large project: by words, with the model, and with Honcho too.

import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { BIN } from "../../__test__/support/cli.js";
import { configFor } from "../../__test__/support/engine.js";
import { corpus } from "../support/corpus.js";
import { keptHome } from "../support/kept.js";
import { inFreshProcess, median, ms, quantile, roundTrip, timed, times } from "../support/measure.js";
import { MODEL } from "../support/model.js";
import { startPlugin } from "../support/plugin.js";
import { startServer } from "../support/server.js";

const prompts = corpus(4000, 160).filter((_, at) => at % 8 < 2);
const [BY_WORDS, WITH_MODEL] = ["off", MODEL].map((embeddingModel) => ({ embeddingModel }));

/** Every message goes through the hooks, as in use. */
async function withProject(size, settings, work) {
  const inProject = (site) => ({ ...site, directory: join(site.home, "project") });
  const site = await keptHome(`recall-${size}`, configFor(undefined, BY_WORDS), async (empty) => {
    const { directory, env } = inProject(empty);
    mkdirSync(directory);
    const plugin = await startPlugin(inProject(empty));
    let chat;
    for (const [at, text] of corpus(size, 400).entries()) {
      if (at % 50 === 0) chat = plugin.chat();
      await (at % 50 === 0 ? chat.submit(text) : chat.reply(text));
    }
    await plugin.dispose();
    empty.configure(configFor(undefined, settings));
    await promisify(execFile)(process.execPath, [BIN, "index"], { cwd: directory, env });
  });
  const under = (more, server) => {
    site.configure(configFor(server, more));
    return inProject(site);
  };
  await work(under).finally(site.remove);
}

/** Ten prompts to a chat, with `pause` ms between them. */
async function timePrompts(site, texts, pause) {
  const plugin = await startPlugin(site);
  // The wait of a process's first prompt has its own row.
  await plugin.chat().submit("What does the first prompt wait for?");
  await sleep(1000);
  let [chat, found] = [undefined, 0];
  const all = [];
  for (const [at, text] of texts.entries()) {
    if (at % 10 === 0) chat = plugin.chat();
    all.push((await timed(() => chat.submit(text))).wait);
    found += (await chat.step()).recalled;
    if (pause) await sleep(pause);
  }
  await plugin.dispose();
  return { all, found };
}

async function locally(report, work, site, texts, target) {
  const { all, found } = await timePrompts(site, texts);
  const figure = `${ms(quantile(all, 0.99))} (median ${ms(median(all))}; ${found} of ${all.length} recalled something)`;
  report(`${work}, p99`, figure, quantile(all, 0.99) < target);
}

export async function recall(report) {
  await withProject(10_000, BY_WORDS, (under) =>
    locally(report, "Recall by words at 10,000 messages", under(BY_WORDS), prompts, 10),
  );
  // Each run stores its prompts, so each has a fresh copy. The first embeds it, which takes ten minutes or more.
  const large = (work) => withProject(100_000, WITH_MODEL, work);
  await large((under) => locally(report, "At 100,000", under(BY_WORDS), prompts, 10));
  await large((under) => locally(report, "At 100,000 with the model", under(WITH_MODEL), prompts, 25));
  await large(async (under) => {
    const starts = Array.from({ length: 9 }, () => inFreshProcess("start", under(WITH_MODEL)));
    const first = Math.max(...starts.map(({ turn }) => turn));
    report("A process's first prompt with the model, slowest of 9", ms(first), first < 300);
    const [byWords, withModel] = [BY_WORDS, WITH_MODEL].map((settings) =>
      inFreshProcess("resident", { ...under(settings), texts: prompts.slice(0, 100) }),
    );
    report(
      "Resident memory added by the model",
      `${(withModel - byWords).toFixed(0)} MB`,
      withModel - byWords < 60,
    );
  });
  await large(async (under) => {
    const server = await startServer(50);
    try {
      const bare = await roundTrip(server.url);
      const wait = median((await timePrompts(under(WITH_MODEL, server), prompts.slice(0, 60), 500)).all);
      report(
        "At 100,000 with the model and the double, median",
        `${ms(wait)}: ${times(wait / bare)} a round trip of ${ms(bare)}`,
        wait <= bare * 1.15,
      );
    } finally {
      server.stop();
    }
  });
}
