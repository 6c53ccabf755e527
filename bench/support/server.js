// The Honcho double in a process of its own, so that its work is not counted as the plugin's.

import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { startHoncho } from "../../__test__/support/honcho/index.js";

const FILE = fileURLToPath(import.meta.url);

if (process.argv[1] === FILE) {
  const honcho = await startHoncho({ latency: Number(process.argv[2]), record: false });
  let requests = 0;
  honcho.fault({ on: () => ++requests < 0 });
  for (let at = 0; at < 50; at++) {
    const content = `The user wants function number${at} to return errors as values`;
    honcho.workspace().conclude({ content, observer_id: "ann", observed_id: "ann" });
  }
  process.on("message", (order) => {
    if (order === "hang") honcho.fault({ hang: true });
    process.send({ requests, messages: honcho.messages().length });
  });
  process.on("disconnect", () => process.exit());
  process.send(honcho.url);
}

export async function startServer(latency = 50) {
  const child = fork(FILE, [latency], { execArgv: [] });
  const [url] = await once(child, "message");
  const ask = async (order) => {
    child.send(order);
    return (await once(child, "message"))[0];
  };
  return { url, counts: () => ask("counts"), hang: () => ask("hang"), stop: () => child.disconnect() };
}
