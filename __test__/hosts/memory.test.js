// Corrections, the hand-off and hints, as the model meets them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { GENERATIONS, openHost } from "../support/opencode.js";
import { callTool, connect } from "./both.js";

const FAILS = `test -e ready.flag || { echo "Error: Cannot find module 'sharp'"; exit 1; }`;

for (const generation of GENERATIONS) {
  for (const withHoncho of [true, false]) {
    test(`${generation}.x, ${withHoncho ? "with Honcho" : "local only"}: memory with a life`, async (t) => {
      const host = withHoncho ? (await connect(t, generation)).host : await openHost(t, generation);
      const server = await host.serve();
      const shell = (command) => ({ tool: generation === 1 ? "bash" : "shell", args: { command } });
      const build = shell("sh build.sh");
      host.home.write("shop/build.sh", FAILS);

      const first = await server.chat();
      await first.say(
        "Fix the thumbnail build",
        build,
        shell("touch ready.flag"),
        build,
        "It builds. The docs are next.",
      );

      await t.test("a new chat is told where the work stopped", async () => {
        const [request] = await (await server.chat()).say("Pick it up from where we stopped");
        assert.match(request.system.join(), /Task \(.*\): Fix the thumbnail build[\s\S]*The docs are next/);
      });

      await t.test("the same error brings its fix, and earlier bytes stay", async () => {
        const chat = await server.chat();
        const wait = shell("sleep 0.2");
        const requests = await chat.say("Go on", shell("rm ready.flag"), build, wait, wait, "Done.");
        const [before, last] = requests.slice(-2);
        assert.match(before.results.join(), /<honcho-memory>[\s\S]*Ran: touch ready\.flag/);
        assert.deepEqual(last.messages.slice(0, before.messages.length), before.messages);
      });

      await t.test(
        "a file brings its fact, a correction replaces it, and forgetting removes it",
        async () => {
          const chat = await server.chat();
          await chat.say("Hello there");
          const other = await server.chat();
          const save = (content, more) => callTool(other, "honcho_create_conclusion", { content, ...more });
          const { id } = await save("It must stay POSIX.", { scope: "project", files: ["build.sh"] });
          const path = join(host.home.project(), "build.sh");
          const read = { tool: "read", args: generation === 1 ? { filePath: path } : { path } };
          assert.match(
            (await chat.say("Go on", read, shell("sleep 0.2"), "Done.")).at(-1).results.join(),
            /stay POSIX/,
          );

          const next = await save("It may use Bash.", { replaces: id });
          const corrected = (await chat.say("ok"))[0].text;
          assert.deepEqual([/stay POSIX/.test(corrected), /may use Bash/.test(corrected)], [false, true]);
          await callTool(other, "honcho_forget", { id: next.id });
          assert.doesNotMatch((await chat.say("ok then"))[0].text, /may use Bash/);
        },
      );
    });
  }
}
