// OpenCode 2.x's TUI against a background service that was started with other variables.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { configFor } from "../support/engine.js";
import { withService } from "../support/service.js";
import { NEEDS_TMUX, terminalsFor } from "../support/terminal.js";
import { until } from "../support/wait.js";

test("a terminal with variables of its own, on a shared service", NEEDS_TMUX, async (t) => {
  const open = terminalsFor(t);
  const { honcho, host, service, run, sent } = await withService(t, { honcho: "{ broken" });
  const attached = (env, argv = [host.binary]) => open({ ...host.tui({ env }), argv });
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
  try {
    await service("restart");
    // A terminal that reconnects before the service has loaded the plugin drops its commands for a moment.
    await run("load the plugin", env);
  } finally {
    process.kill(quietPid, "SIGCONT");
  }
  await quiet.command("/honcho:status");
  await quiet.waitFor("turns memory off in this terminal");
  await quiet.press("Enter");
  await quiet.send("private after a restart");
  await until(() => host.model.turns("private after a restart").length);

  await first.send("public, from the other terminal");
  await until(() => honcho.messages().length >= 2);
  assert.deepEqual(sent(), ["public, from the other terminal", "Done."]);
  assert.equal(host.model.turns("private").length, 3);
  assert.ok(host.model.turns("private").every(({ text }) => !text.includes("honcho-memory tags")));
  process.kill(quietPid, "SIGTERM");
});

test("a shared chat turns private when a terminal with memory off prompts in it", NEEDS_TMUX, async (t) => {
  const open = terminalsFor(t);
  const { host, service, run, sent } = await withService(t);
  host.home.write(".config/opencode/commands/greet.md", "Write a warm greeting, in one line, for $ARGUMENTS");
  const attached = (env, ...args) => open({ ...host.tui({ env }), argv: [host.binary, ...args] });
  const off = { HONCHO_ENABLED: "false" };
  await service("start");
  await run("the first prompt", {}, "-s", "ses_shared");

  const first = await attached({}, "-s", "ses_shared");
  await first.waitFor("● honcho ann");
  // Opening a chat is enough to leave a terminal's variables with it.
  const looking = await attached(off, "-s", "ses_shared");
  await looking.waitFor("the first prompt");
  await looking.waitFor("○ honcho off");
  await first.send("while the other only looks");
  await until(() => sent().length >= 4);
  await first.send("/greet bo");
  await until(() => sent().length >= 6);

  await attached(off, "-s", "ses_shared", "--prompt", "private, on resuming");
  await until(() => host.model.turns("private, on resuming").length);
  await first.waitFor("○ honcho off");
  await first.command("/honcho:on");
  await first.choose("In this chat");
  await first.waitFor("● honcho ann");
  await first.send("on again");
  await until(() => sent().length >= 8);
  assert.deepEqual(
    sent().filter((text) => text !== "Done."),
    ["the first prompt", "while the other only looks", "/greet bo", "on again"],
  );
});
