// One of the simulation's processes. It stores each message that it is sent, as a hook would.

import { openEngine } from "../engine.js";

const [directory, timeScale] = process.argv.slice(2);
const { engine, chat, drained } = openEngine({
  directory,
  env: { ...process.env },
  timeScale: Number(timeScale),
});
await engine.start();

let queue = Promise.resolve();
process.on("message", ({ chatId, id, text, quit }) => {
  queue = queue.then(async () => {
    if (quit) return engine.dispose().then(() => process.exit());
    if (!id) return process.send({ queue: await drained(600_000) });
    const began = performance.now();
    await chat(chatId).submit(text, id);
    // A hook that took its whole 50 ms may have returned before its commit.
    process.send({ id, committedAt: performance.now() - began < 45 ? Date.now() : undefined });
  });
});
process.on("disconnect", () => process.exit());
process.send({ ready: true });
