// The Honcho double, or a proxy to a real server, in a process of its own, so that its work is not counted as the plugin's.

import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { startHoncho } from "../../__test__/support/honcho/index.js";
import { proxyRealHoncho } from "./real-server.js";

const FILE = fileURLToPath(import.meta.url);

/** As at the start, since starting the plugin clears every HONCHO_ variable. */
const env = { ...process.env };
export const HAS_REAL_SERVER = Boolean(env.HONCHO_TEST_URL);

const CONCLUSIONS = Array.from({ length: 50 }, (_, at) => ({
  content: `The user wants function number${at} to return errors as values`,
  observer_id: "ann",
  observed_id: "ann",
}));

async function startDouble(latency) {
  const honcho = await startHoncho({ latency, record: false });
  let requests = 0;
  honcho.fault({ on: () => ++requests < 0 });
  for (const conclusion of CONCLUSIONS) honcho.workspace().conclude(conclusion);
  return {
    account: { url: honcho.url, workspace: "opencode" },
    counts: () => ({ requests, messages: honcho.messages().length }),
    hang: () => Boolean(honcho.fault({ hang: true })),
  };
}

if (process.argv[1] === FILE) {
  const { latency, real } = JSON.parse(process.argv[2]);
  const server = await (real ? proxyRealHoncho(latency, CONCLUSIONS) : startDouble(latency));
  process.on("message", async (order) => process.send(await server[order]()));
  process.on("disconnect", () => process.exit());
  process.send(server.account);
}

export async function startServer(latency, real) {
  const child = fork(FILE, [JSON.stringify({ latency, real })], { execArgv: [], env });
  const [account] = await once(child, "message");
  const ask = async (order) => {
    child.send(order);
    return (await once(child, "message"))[0];
  };
  return { ...account, counts: () => ask("counts"), hang: () => ask("hang"), stop: () => child.disconnect() };
}
