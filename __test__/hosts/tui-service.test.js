// OpenCode 2.x's TUI against a background service that was started with other variables.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { configFor } from "../support/engine.js";
import { startHoncho } from "../support/honcho/index.js";
import { openHost } from "../support/opencode.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";
import { until } from "../support/wait.js";

test("a terminal with variables of its own, on a shared service", NEEDS_TMUX, async (t) => {
  const open = terminalsFor(t);
  t.after(() => service("stop"));
  const [honcho, unused] = [await startHoncho(), await startHoncho()];
  await unused.stop();
  t.after(() => honcho.stop());
  const host = await openHost(t, 2, { honcho: "{ broken" });
  const service = async (...args) => assert.equal((await host.launch(["service", ...args]).exited).code, 0);
  const run = async (input) => assert.equal((await host.launch(["run"], { input }).exited).code, 0);
  const attached = (env, argv = [host.binary]) => open({ ...host.tui({ env }), argv });
  // The default port is the same for every home.
  await service("set", "port", String(unused.port));
  await service("start");

  await run("said while the config is broken");
  const first = await attached({});
  await first.waitFor("Memory is paused");
  await first.waitFor("○ honcho paused");
  host.home.configure(configFor(honcho));
  await first.waitFor("● honcho ann");

  const env = { HONCHO_ENABLED: "false", HONCHO_WORKSPACE: "elsewhere" };
  const pidFile = join(host.home.path, "quiet.pid");
  // Under a shell that outlives it, since tmux resumes its own child when that is stopped.
  const shell = ["sh", "-c", 'trap : TERM; "$@"; :', "sh", "sh", "-c", 'echo $$ > "$0"; exec "$@"', pidFile];
  const quiet = await attached(env, [...shell, host.binary, "--prompt", "private from the command line"]);
  await quiet.waitFor("HONCHO_WORKSPACE");
  await quiet.waitFor("Done.");
  await quiet.waitFor(/○ honcho off\s*$/m);
  await quiet.command("/new");
  await quiet.waitForAbsence("Done.");
  await quiet.send("private in a new chat");
  await quiet.waitFor("Done.");
  await quiet.command("/honcho:status");
  await quiet.waitFor(/differ in\s+HONCHO_WORKSPACE\.[\s\S]+turns memory off in this terminal/);
  await quiet.press("Enter");

  // A terminal that finds the service gone starts one with its own variables, so this one must not.
  const quietPid = Number(readFileSync(pidFile, "utf8"));
  process.kill(quietPid, "SIGSTOP");
  await service("restart").finally(() => process.kill(quietPid, "SIGCONT"));
  await quiet.command("/honcho:status");
  await quiet.waitFor("turns memory off in this terminal");
  await quiet.press("Enter");
  await quiet.send("private after a restart");
  await until(() => host.model.turns("private after a restart").length);

  await first.send("public, from the other terminal");
  await until(() => honcho.messages().length >= 2);
  const sent = honcho.messages().map(({ content }) => content);
  assert.deepEqual(sent, ["public, from the other terminal", "Done."]);
  assert.equal(host.model.turns("private").length, 3);
  assert.ok(host.model.turns("private").every(({ text }) => !text.includes("honcho-memory tags")));
  process.kill(quietPid, "SIGTERM");
});
