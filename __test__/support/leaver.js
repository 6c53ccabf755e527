// Starts requests that never end, and then leaves in the way that it is told to.

import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

const [directory, way] = isMainThread ? process.argv.slice(2) : workerData;

if (way === "terminate" && isMainThread) {
  const worker = new Worker(new URL(import.meta.url), { workerData: [directory, way] });
  await Promise.all([once(worker, "message"), once(process.stdin, "data")]);
  await worker.terminate();
  // The requests end after the Worker has, and must find nothing to call into.
  await new Promise((resolve) => setTimeout(resolve, 60));
  process.stdin.destroy();
} else {
  const { openEngine } = await import("./engine.js");
  const { chat } = openEngine({ directory, env: { ...process.env }, timeScale: 0.001 });
  for (let at = 0; at < 5; at++) {
    void chat().tool("honcho_chat", { query: "anything" });
    void chat().submit("in flight");
  }
  if (isMainThread) {
    await once(process.stdin, "data");
    process.exit(0);
  }
  parentPort.postMessage("busy");
  setInterval(() => {}, 1000);
}
