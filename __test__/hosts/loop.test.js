// The memory loop under `opencode run`, which exits as soon as it has answered.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { openHost } from "../support/opencode.js";
import { connect, lines, onBothHosts } from "./both.js";

onBothHosts("a prompt, a tool note and a reply each reach Honcho once", async (t, generation) => {
  const { honcho, host } = await connect(t, generation);
  host.model.script("Make a folder", { tool: host.shell, args: { command: "mkdir -p out" } }, "It is made.");
  assert.equal((await host.run("Make a folder for the build")).code, 0);

  const messages = await honcho.messages();
  assert.deepEqual(lines(messages), [
    "ann: Make a folder for the build",
    "opencode: [Tool] Ran: mkdir -p out",
    "opencode: It is made.",
  ]);
  const session = messages[0].session_id;
  assert.equal((await honcho.flags(session, "opencode")).observe_me, false);
  assert.equal((await honcho.flags(session, "ann")).observe_me, true);
});

onBothHosts(
  "with no config, a second chat remembers the first and nothing connects",
  async (t, generation) => {
    const attempts = [];
    const proxy = createServer((socket) =>
      socket
        .on("error", () => {})
        .once("data", (data) => {
          attempts.push(String(data).split("\r")[0]);
          socket.destroy();
        }),
    );
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    t.after(() => proxy.close());
    const url = `http://127.0.0.1:${proxy.address().port}`;
    const host = await openHost(t, generation, {
      env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1,localhost" },
    });

    await host.run("Our staging server is called heron");
    await host.run("What is the staging server called?");
    const [request] = host.model.turns("What is the staging");
    assert.match(request.text, /Our staging server is called heron/);
    assert.equal(request.system.length, 1);
    assert.deepEqual(attempts, []);
  },
);
