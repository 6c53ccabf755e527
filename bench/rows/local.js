// What needs no server: loading, redaction, local recall and memory.

import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { BIN } from "../../__test__/support/cli.js";
import { native } from "../../__test__/support/engine.js";
import { corpus } from "../support/corpus.js";
import { inFreshProcess, median, ms, quantile, timed, times, withSite } from "../support/measure.js";
import { MODEL } from "../support/model.js";
import { startPlugin } from "../support/plugin.js";

export const load = (report) =>
  withSite({}, (site) => {
    const runs = Array.from({ length: 21 }, () => [
      inFreshProcess("start", site).load,
      inFreshProcess("sdk", site),
    ]);
    const [ours, theirs] = [0, 1].map((side) => median(runs.map((run) => run[side])));
    report(
      "Loading the entry and starting, median",
      `${ms(ours)}: ${times(theirs / ours)} less than the SDK's ${ms(theirs)}`,
      theirs >= ours * 5,
    );
  });

export async function redaction(report) {
  const texts = corpus(2000, 2048);
  const config = { rules: [{ id: "@secretlint/secretlint-rule-preset-recommend", rule: creator }] };
  const secretlint = (content) =>
    lintSource({
      source: { content, filePath: "message.txt", ext: ".txt", contentType: "text" },
      options: { config },
    });
  async function perMessage(check) {
    for (const text of texts.slice(0, 200)) await check(text);
    const { wait } = await timed(async () => {
      for (const text of texts) await check(text);
    });
    return wait / texts.length;
  }
  const [ours, theirs] = [await perMessage(native.redact), await perMessage(secretlint)];
  const figure = `${(ours * 1000).toFixed(0)} µs: ${times(theirs / ours)} secretlint's rate (${ms(theirs)})`;
  report("Redaction of a 2 kB message, mean", figure, theirs >= ours * 25);
  const first = median(texts.slice(0, 21).map((text) => inFreshProcess("redact", { texts: [text] })));
  report("Redaction's first call, median", ms(first), first < 10);
}

async function timePrompts(report, work, plugin, prompts, target) {
  let [chat, found] = [undefined, 0];
  const all = [];
  for (const [at, text] of prompts.entries()) {
    if (at % 10 === 0) chat = plugin.chat();
    all.push((await timed(() => chat.submit(text))).wait);
    found += (await chat.step()).recalled;
  }
  const figure = `${ms(quantile(all, 0.99))} (median ${ms(median(all))}, first ${ms(all[0])}; ${found} of ${all.length} recalled something)`;
  report(`${work}, p99`, figure, quantile(all, 0.99) < target);
}

export const recall = (report) =>
  withSite({ latency: null }, async (site) => {
    const plugin = await startPlugin(site);
    const [texts, prompts] = [corpus(100_000, 400), corpus(4000, 160).filter((_, at) => at % 8 < 2)];
    let stored = 0;
    for (const size of [10_000, 100_000]) {
      for (let chat; stored < size; stored++) {
        if (stored % 50 === 0) chat = plugin.chat();
        await (stored % 50 === 0 ? chat.submit(texts[stored]) : chat.reply(texts[stored]));
      }
      await timePrompts(report, `Local recall at ${size.toLocaleString("en")} messages`, plugin, prompts, 10);
      stored += prompts.length;
    }
    // The home's cache is where the plugin looks. Embedding it all takes ten minutes or more.
    cpSync(MODEL, join(site.home, ".cache/opencode-honcho-native/models", basename(MODEL)), {
      recursive: true,
    });
    const embedding = await timed(() =>
      promisify(execFile)(process.execPath, [BIN, "index"], { cwd: site.directory }),
    );
    report("Embedding 100,000 messages", `${(embedding.wait / 1000).toFixed(0)} s`);
    const before = process.memoryUsage.rss();
    await timePrompts(report, "Local recall at 100,000 messages with the model", plugin, prompts, 25);
    const added = (process.memoryUsage.rss() - before) / 1e6;
    report("Resident memory added by the model", `${added.toFixed(0)} MB`, added < 60);
    await plugin.dispose();
  });

export async function memory(report) {
  // V8 lets its young generation grow with any steady allocation, and that space counts as resident.
  const heaps = {
    "V8's default heap": [],
    "V8's young generation fixed at 1 MB": ["--max-semi-space-size=1"],
  };
  for (const [heap, flags] of Object.entries(heaps)) {
    const probe = (site) => inFreshProcess("memory", { ...site, texts: corpus(500, 1000) }, flags);
    const added = await withSite({ latency: 0 }, probe);
    report(
      `Resident memory added after each 2,500 of 10,000 turns, ${heap}`,
      `${added.map((size) => size.toFixed(1)).join(", ")} MB`,
      Math.max(...added) < 25 && added[3] - added[1] < 2,
    );
  }
}
