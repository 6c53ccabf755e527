// OpenCode 2.x's background service, with a Honcho double behind it.

import assert from "node:assert/strict";
import { configFor } from "./engine.js";
import { startHoncho } from "./honcho/index.js";
import { openHost } from "./opencode.js";

/** `options` are those of `openHost`. The service runs once `service("start")` or any client starts it. */
export async function withService(t, options = {}) {
  t.after(() => service("stop"));
  const [honcho, unused] = [await startHoncho(), await startHoncho()];
  await unused.stop();
  t.after(() => honcho.stop());
  const host = await openHost(t, 2, { honcho: configFor(honcho), ...options });

  async function succeed(args, options) {
    const { code, stdout, stderr } = await host.launch(args, options).exited;
    assert.equal(code, 0, stderr);
    return stdout;
  }
  const service = (...args) => succeed(["service", ...args]);
  // The default port is the same for every home.
  await service("set", "port", String(unused.port));

  return {
    honcho,
    host,
    service,
    /** One `opencode run` through the service. */
    run: (input, env, ...args) => succeed(["run", ...args], { input, env }),
    sent: () => honcho.messages().map(({ content }) => content),
  };
}
