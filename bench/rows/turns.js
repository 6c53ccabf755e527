// What a turn costs.

import { setTimeout as sleep } from "node:timers/promises";
import { native } from "../../__test__/support/engine.js";
import { until } from "../../__test__/support/wait.js";
import * as baseline from "../support/baseline.js";
import { corpus } from "../support/corpus.js";
import {
  inFreshProcess,
  median,
  ms,
  onEachServer,
  quantile,
  roundTrip,
  timed,
  times,
  waits,
  withSite,
} from "../support/measure.js";
import { startPlugin } from "../support/plugin.js";

const prompts = corpus(1000, 200);
const replies = corpus(1000, 2000);
const delivered = (server, count) => until(async () => (await server.counts()).messages >= count);

export const prompt = onEachServer((report, server) =>
  withSite(server, async (site) => {
    const bare = await roundTrip(site.url);
    const plugin = await startPlugin(site);
    const chat = plugin.chat();
    const [ours, baselines] = [[], []];
    // By turns, so that both meet the server in the same state.
    for (let at = 0; at < 40; at++) {
      baselines.push((await timed(() => baseline.prompt(site, prompts[at]))).wait);
      await sleep(150);
      ours.push((await timed(() => chat.submit(prompts[at]).then(chat.step))).wait);
      await chat.reply(replies[at]);
      await chat.idle();
      await sleep(500);
    }
    const theirs = median(baselines);
    await plugin.dispose();
    const wait = median(ours);
    report(
      "Wait added to a prompt, median",
      `${ms(wait)}: ${times(wait / bare)} a round trip of ${ms(bare)}`,
      wait <= bare * 1.15,
    );
    report(
      "The same, against the baseline",
      `${times(theirs / wait)} less than ${ms(theirs)}`,
      theirs >= wait * 6,
    );
    const first = median(Array.from({ length: 15 }, () => inFreshProcess("start", site).turn));
    report("A process's first turn, median", `a round trip plus ${ms(first - bare)}`, first - bare <= 40);
  }),
);

export const hooks = onEachServer((report, server) =>
  withSite(server, async (site) => {
    const theirs = median(await waits(15, () => baseline.tool(site, "cargo test")));
    const plugin = await startPlugin(site);
    const [tool, reply, step] = [[], [], []];
    for (let at = 0, chat; at < 2000; at++) {
      if (at % 200 === 0) chat = plugin.chat();
      if (at % 10 === 0) await chat.submit(prompts[at / 10]);
      step.push(await timed(chat.step));
      reply.push(await timed(() => chat.reply(replies[at % 1000])));
      tool.push(await timed(() => chat.tool(`cargo test case${at} && git commit -am 'Fix case ${at}'`)));
      await sleep(2);
    }
    for (const [name, samples] of Object.entries({
      "Tool hook": tool,
      "Reply capture": reply,
      "Model step": step,
    })) {
      const busy = quantile(
        samples.map(({ busy }) => busy),
        0.99,
      );
      report(`${name}, p99 of JavaScript-thread time`, ms(busy), busy < 1);
    }
    const wait = median(tool.map(({ wait }) => wait));
    report(
      "Tool hook's wait, median",
      `${ms(wait)}: ${times(theirs / wait)} less than ${ms(theirs)}`,
      theirs >= wait * 300,
    );

    const { prototype } = native.Engine;
    const methods = Object.getOwnPropertyDescriptors(prototype);
    let crossings = 0;
    for (const name of Object.keys(methods)) prototype[name] = () => crossings++;
    for (let at = 0; at < 5000; at++) {
      await plugin.emit("message.part.delta", { sessionID: "s", delta: "word" });
      await plugin.emit("message.part.updated", {
        sessionID: "s",
        part: { type: "text", text: "word", time: {} },
      });
    }
    Object.defineProperties(prototype, methods);
    report("Calls into Rust for 10,000 streaming events", crossings, crossings === 0);
    await plugin.dispose();
  }),
);

/** One thread serves the hooks of every project in a process. */
export const neighbours = (report) =>
  withSite({ latency: null }, async (site, _, home) => {
    const plugins = [
      await startPlugin(site),
      await startPlugin({ ...site, directory: home.project("other") }),
    ];
    const [loud, quiet] = plugins.map((plugin) => plugin.chat());
    await Promise.all([loud, quiet].map((chat) => chat.submit(prompts[0])));
    const large = corpus(2500, 2000).join("\n").slice(0, 5_000_000);
    let [isStoring, longest] = [true, 0];
    const stored = loud
      .submit(large)
      .then(() => loud.reply(large))
      .finally(() => (isStoring = false));
    await sleep(1);
    while (isStoring) {
      const { wait, busy } = await timed(quiet.step);
      longest = Math.max(longest, wait - busy);
    }
    await stored;
    report("A model step beside another project's 5 MB prompt and reply, longest wait for Rust", ms(longest));
    await Promise.all(plugins.map((plugin) => plugin.dispose()));
  });

export const outage = (report) =>
  withSite({}, async (site, server) => {
    const plugin = await startPlugin(site);
    await server.hang();
    let chat = plugin.chat();
    await chat.submit("The first prompt finds out.");
    const all = await waits(1000, (at) => {
      if (at % 20 === 0) chat = plugin.chat();
      return chat.submit(prompts[at]).then(chat.step);
    });
    report("Prompt while Honcho is known to be down, p99", ms(quantile(all, 0.99)), quantile(all, 0.99) < 10);
    await plugin.dispose();
  });

export async function requests(report) {
  for (const writeFrequency of ["turn", "async"]) {
    await withSite({ settings: { writeFrequency } }, async (site, server) => {
      const plugin = await startPlugin(site);
      const chat = plugin.chat();
      const counts = [];
      for (const turn of [1, 2]) {
        await chat.submit(prompts[turn]);
        for (let at = 0; at < 10; at++) {
          await chat.step();
          // A model takes longer than a request does, so nothing is batched by luck.
          await sleep(200);
          await chat.tool(`cargo test case${at}`);
        }
        await sleep(200);
        await chat.reply(replies[turn]);
        await chat.idle();
        await delivered(server, turn * 12);
        counts.push((await server.counts()).requests);
      }
      const used = counts[1] - counts[0];
      report(
        `Requests for a turn of ten tool steps, writeFrequency ${writeFrequency}`,
        used,
        writeFrequency === "turn" ? used <= 3 : undefined,
      );
      if (writeFrequency === "async") {
        await sleep(65_000);
        const idle = (await server.counts()).requests - counts[1];
        report("Requests in 65 idle seconds", idle, idle === 0);
      }
      await plugin.dispose();
    });
  }
}
