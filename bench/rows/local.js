// Loading, redaction and memory.

import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { native } from "../../__test__/support/engine.js";
import { corpus } from "../support/corpus.js";
import { inFreshProcess, median, ms, timed, times, withSite } from "../support/measure.js";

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
  report("Redaction of a 2 kB message, mean", figure);
  const first = median(texts.slice(0, 21).map((text) => inFreshProcess("redact", { texts: [text] })));
  report("Redaction's first call, median", ms(first), first < 10);
}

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
      flags.length > 0 ? added[3] - added[1] < 2 : undefined,
    );
  }
}
