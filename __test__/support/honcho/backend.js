// Honcho for a test that needs no injected fault: the server at HONCHO_TEST_URL (with HONCHO_TEST_KEY),
// or else a double. Either way the test has a workspace of its own, and reads it through the API.

import { randomUUID } from "node:crypto";
import { startHoncho } from "./index.js";

export async function startBackend(t) {
  const double = process.env.HONCHO_TEST_URL ? undefined : await startHoncho({ key: `key-${randomUUID()}` });
  t.after(() => double?.stop());
  const url = double?.url ?? process.env.HONCHO_TEST_URL.replace(/\/$/, "");
  const key = double?.key ?? process.env.HONCHO_TEST_KEY;
  const workspace = `test-${randomUUID()}`;

  async function call(method, path, body) {
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    // Honcho drops idle connections, and fetch does not try again on a new one.
    const request = { method, headers: { ...headers, connection: "close" }, body: JSON.stringify(body) };
    const response = await fetch(`${url}/v3/workspaces/${workspace}/${path}`, request);
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}`);
    return response.status === 204 ? undefined : response.json();
  }

  async function list(path) {
    const items = [];
    for (let page = 1, pages = 1; page <= pages; page++) {
      const found = await call("POST", `${path}/list?size=100&page=${page}`, {});
      items.push(...found.items);
      pages = found.pages;
    }
    return items;
  }

  return {
    url,
    key,
    workspace,
    /** Undefined against a real server. */
    double,
    call,
    /** A config file for the user `ann`, with `host` as further settings. */
    config: (host = {}) => ({
      baseUrl: url,
      apiKey: key,
      peerName: "ann",
      hosts: { opencode: { workspace, observationMode: "unified", removeUserPrefix: true, ...host } },
    }),
    conclusions: () => list("conclusions"),
    async messages() {
      const sessions = await list("sessions");
      return (await Promise.all(sessions.map(({ id }) => list(`sessions/${id}/messages`)))).flat();
    },
    flags: (session, peer) => call("GET", `sessions/${session}/peers/${peer}/config`),
    async conclude(content, observer_id = "ann", observed_id = "ann") {
      for (const id of new Set([observer_id, observed_id])) await call("POST", "peers", { id });
      return (await call("POST", "conclusions", { conclusions: [{ content, observer_id, observed_id }] }))[0];
    },
  };
}
