// A loopback proxy to the Honcho at HONCHO_TEST_URL, which adds the latency and counts the requests.

import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { startBackend } from "../../__test__/support/honcho/backend.js";

export async function proxyRealHoncho(latency, conclusions) {
  if (!process.env.HONCHO_TEST_URL) throw new Error("HONCHO_TEST_URL names no server");
  const backend = await startBackend({ after() {} });
  await backend.call("POST", "peers", { id: "ann" });
  await backend.call("POST", "conclusions", { conclusions });
  const { Agent, request } = backend.url.startsWith("https:") ? https : http;
  // Honcho closes a connection after five idle seconds.
  const agent = new Agent({ keepAlive: true, timeout: 3000 });
  let requests = 0;
  const proxy = http.createServer({ keepAliveTimeout: 60_000 }, async (req, res) => {
    requests++;
    if (latency) await sleep(latency);
    const { host, ...headers } = req.headers;
    const forwarded = request(backend.url + req.url, { method: req.method, headers, agent }, (answer) =>
      answer.pipe(res.writeHead(answer.statusCode, answer.headers)),
    );
    req.pipe(forwarded.on("error", () => res.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    account: {
      url: `http://127.0.0.1:${proxy.address().port}`,
      key: backend.key,
      workspace: backend.workspace,
    },
    counts: async () => ({ requests, messages: (await backend.messages()).length }),
  };
}
