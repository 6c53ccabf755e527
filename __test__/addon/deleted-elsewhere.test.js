// Conclusions that leave Honcho without this machine's doing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { onPath } from "../../scripts/lib/run.js";
import { setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { startBackend } from "../support/honcho/backend.js";
import { until } from "../support/wait.js";

const [KEPT, DELETED] = ["Ann likes oolong", "Ann deploys with kamal"];
const storedIn = async ({ json }) => contents((await json(["export", "--local"])).conclusions).sort();

test("what was deleted in Honcho is gone here once a chat has started", async (t) => {
  const backend = await startBackend(t);
  const world = await setUpCli(t, { honcho: false, config: backend.config() });
  for (const fact of [KEPT, DELETED]) await world.run(["remember", fact]);
  await backend.conclude("Ann monitors with grafana");
  await world.run(["search"]);
  assert.equal((await storedIn(world)).length, 3);
  for (const { id, content } of await backend.conclusions())
    if (content !== KEPT) await backend.call("DELETE", `conclusions/${id}`);

  await world.chat().turn("Good morning");
  await until(async () => (await storedIn(world)).length === 1);
  assert.deepEqual([await storedIn(world), contents(await backend.conclusions())], [[KEPT], [KEPT]]);
});

for (const [how, lose] of Object.entries({
  wiped: (honcho) => honcho.workspaces.clear(),
  "restored from before it"(honcho) {
    honcho.workspace().conclusions.length = 0;
    honcho.workspace().session(SESSION).messages.length = 0;
  },
})) {
  test(`a fact stays when the server was ${how}`, async (t) => {
    const world = await setUpCli(t);
    const { honcho, chat, drained, run } = world;
    await run(["remember", KEPT]);
    await chat().turn("Good morning");
    await drained();
    lose(honcho);
    const lookUps = () =>
      honcho.requestsTo("POST conclusions/list").filter(({ body }) => body.filters.content);
    for (const text of ["Good day", "Good evening"]) {
      const before = lookUps().length;
      await chat().turn(text);
      await until(() => lookUps().length > before);
      await drained();
    }
    assert.deepEqual(await storedIn(world), [KEPT]);
  });
}

test("one that format 1 sent, and the deriver replaced, is sent again", {
  skip: !onPath("sqlite3"),
}, async (t) => {
  const { honcho, home, chat, run } = await setUpCli(t);
  const long = Array.from({ length: 24 }, (_, at) => `word${at}`).join(" ");
  await run(["remember", long]);
  execFileSync("sqlite3", [join(home.state, "memory.db"), "UPDATE facts SET sent_at = NULL"]);
  const workspace = honcho.workspace();
  workspace.conclusions[0].session_id = SESSION;
  workspace.addMessage(SESSION, { content: long, peer_id: "ann" });
  workspace.derive();
  assert.deepEqual(contents(workspace.conclusions), [`ann said: ${long}`]);
  await chat().turn("Good morning");
  await until(() => workspace.conclusions.length === 2);
  assert.deepEqual([workspace.conclusions[1].content, workspace.conclusions[1].session_id], [long, null]);
});
