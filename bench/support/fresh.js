// What can only be measured in a process that has loaded nothing yet.

import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { startPlugin } from "./plugin.js";

async function time(work) {
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

function resident() {
  globalThis.gc();
  return process.memoryUsage.rss() / 1e6;
}

const PROBES = {
  sdk: async () => (await time(() => import("@honcho-ai/sdk")))[0],

  async start(site) {
    const [load, plugin] = await time(() => startPlugin(site));
    const chat = plugin.chat();
    const [turn] = await time(() => chat.submit("How should this function return errors?").then(chat.step));
    await chat.idle();
    await plugin.dispose();
    return { load, turn };
  },

  async redact({ texts }) {
    const { redact } = (await import("../../js/addon/open.js")).openShipped();
    return (await time(() => redact(texts[0])))[0];
  },

  async resident({ texts, ...site }) {
    const plugin = await startPlugin(site);
    const chat = plugin.chat();
    for (const text of texts) await chat.submit(text).then(() => sleep(20));
    const size = resident();
    await plugin.dispose();
    return size;
  },

  async memory({ texts, ...site }) {
    const before = resident();
    const plugin = await startPlugin(site);
    const added = [];
    for (let turn = 0, chat; turn < 10_000; turn++) {
      if (turn % 20 === 0) chat = plugin.chat();
      await chat.submit(texts[turn % texts.length].slice(0, 200));
      await chat.step();
      await chat.tool(`cargo test case${turn}`);
      await chat.reply(texts[(turn * 7) % texts.length]);
      await chat.idle();
      if (turn % 2500 === 2499) added.push((await sleep(300).then(resident)) - before);
    }
    await plugin.dispose();
    return added;
  },
};

console.log(JSON.stringify(await PROBES[process.argv[2]](JSON.parse(await text(process.stdin)))));
