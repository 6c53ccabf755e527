import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { configFor } from "../../__test__/support/engine.js";
import { makeHome } from "../../__test__/support/home.js";
import { HAS_REAL_SERVER, startServer } from "./server.js";

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => quantile(values, 0.5);
export const ms = (value) => `${value.toFixed(value < 10 ? 2 : 1)} ms`;
export const times = (value) => `${value.toFixed(value < 10 ? 2 : 0)}×`;

/** How long `work` was waited for, and how much of that the JavaScript thread was busy. */
export async function timed(work) {
  const [began, before] = [performance.now(), performance.eventLoopUtilization()];
  await work();
  return { wait: performance.now() - began, busy: performance.eventLoopUtilization(before).active };
}

export async function waits(count, work) {
  const all = [];
  for (let at = 0; at < count; at++) all.push((await timed(() => work(at))).wait);
  return all;
}

export const roundTrip = async (url) =>
  median(await waits(30, async () => (await fetch(`${url}/health`)).text()));

/**
 * Runs `work` with a temporary home, and with a server unless `latency` is null: the double, or with
 * `real` the one at HONCHO_TEST_URL.
 */
export async function withSite({ latency = 50, real = false, settings }, work) {
  const server = latency === null ? undefined : await startServer(latency, real);
  const { url, key, workspace } = server ?? {};
  const home = makeHome(configFor(server, { workspace, ...settings }));
  try {
    return await work({ home: home.path, directory: home.project(), url, key, workspace }, server, home);
  } finally {
    server?.stop();
    home.remove();
  }
}

/**
 * A group that is compared with the baseline. It runs on the real server if there is one, and each row
 * says which. The targets were set for the double.
 */
export const onEachServer = (group) => async (report) => {
  const servers = HAS_REAL_SERVER ? [0, 50].map((latency) => ({ real: true, latency })) : [{ latency: 50 }];
  for (const server of servers) {
    const name = `${server.real ? "real Honcho" : "the double"}, ${server.latency} ms added`;
    await group(
      (work, figure, met) => report(`${work} (${name})`, figure, server.real ? undefined : met),
      server,
    );
  }
};

/** Runs one of fresh.js's probes in a new process. */
export function inFreshProcess(probe, site, flags = []) {
  const script = fileURLToPath(new URL("fresh.js", import.meta.url));
  const args = ["--expose-gc", ...flags, script, probe];
  return JSON.parse(execFileSync(process.execPath, args, { input: JSON.stringify(site), encoding: "utf8" }));
}
