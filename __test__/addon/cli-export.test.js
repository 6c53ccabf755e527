// `opencode-honcho export`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { queue, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { until } from "../support/wait.js";

const ann = { observer_id: "ann", observed_id: "ann" };

describe("export", () => {
  async function seeded(t) {
    const world = await setUpCli(t);
    const workspace = world.honcho.workspace();
    workspace.setCard("ann", "ann", ["Name: Ann", "Ann lives in Leeds"]);
    const { id } = workspace.conclude({ content: "Ann lives in Leeds", ...ann });
    workspace.conclude({ content: "Ann uses pnpm", created_at: "2026-01-02T03:04:05Z", ...ann }).id = "kept";
    workspace.addMessage("older", {
      content: "# Not a heading\n```\n\tcode",
      peer_id: "ann",
      created_at: "2026-01-02T03:04:05Z",
    });
    workspace.addMessage("bobs", { content: "Bob's own", peer_id: "bob" });
    await queue(world, ["You know that Ann lives in Leeds. Fix the cart.", "my embarrassing remark"]);
    await world.run(["flush"]);
    const remark = world.honcho.messages().find(({ content }) => content.includes("remark"));
    for (const one of [id, remark.id]) assert.equal((await world.run(["forget", one])).code, 0);
    // Honcho may derive a forgotten fact again.
    workspace.conclude({ content: "ann lives in Leeds.", ...ann });
    await queue(world, ["not sent yet"]);
    return world;
  }

  test("JSON has Honcho's memory and what is unsent, each once, and nothing forgotten", async (t) => {
    const { json } = await seeded(t);
    const { code, userPeer, source, card, conclusions, messages } = await json(["export"]);
    assert.deepEqual([code, userPeer, source, card], [0, "ann", "honcho", ["Name: Ann"]]);
    assert.deepEqual(conclusions, [
      { id: "kept", content: "Ann uses pnpm", createdAt: "2026-01-02T03:04:05Z" },
    ]);
    assert.deepEqual(
      messages.map(({ sessionId, content }) => [sessionId, content]),
      [
        ["older", "# Not a heading\n```\n\tcode"],
        [SESSION, "[forgotten] Fix the cart."],
        [SESSION, "not sent yet"],
      ],
    );
  });

  test("Markdown keeps a message inside its quote", async (t) => {
    const { run } = await seeded(t);
    const { stdout } = await run(["export"]);
    const expected = [
      "## Card",
      "",
      "- Name: Ann",
      "",
      "## Conclusions",
      "",
      "- Ann uses pnpm (2026-01-02, `kept`)",
      "",
      "## Session older",
      "",
      "**ann**, 2026-01-02T03:04:05Z",
      "",
      "> # Not a heading",
      "> ```",
      "> \tcode",
      "",
      `## Session ${SESSION}`,
    ];
    assert.ok(stdout.startsWith("# Memory of ann\n") && stdout.includes(expected.join("\n")), stdout);
    assert.doesNotMatch(stdout, /leeds|embarrassing/i);
  });

  test("an outage fails it, and --local gives the store's part", async (t) => {
    const { run, json, honcho } = await seeded(t);
    honcho.fault({ on: "POST sessions/:s/messages/list", status: 503 });
    const failed = await run(["export", "--format", "json"]);
    assert.equal(failed.code, 5);
    assert.match(failed.stderr, /export is incomplete.*--local/);
    assert.throws(() => JSON.parse(failed.stdout), SyntaxError);
    const before = honcho.requests.length;
    const local = await json(["export", "--local"]);
    assert.deepEqual(
      [local.source, contents(local.messages)],
      ["local", ["[forgotten] Fix the cart.", "not sent yet"]],
    );
    assert.equal(honcho.requests.length, before);
  });

  async function large(t) {
    const world = await setUpCli(t);
    for (let number = 0; number < 2_000; number++) {
      world.honcho
        .workspace()
        .addMessage(SESSION, { content: `${number} ${"and so on ".repeat(100)}`, peer_id: "ann" });
      if (number < 250) world.honcho.workspace().conclude({ content: `Fact number ${number}`, ...ann });
    }
    return { ...world, pagesRead: () => world.honcho.requestsTo("POST sessions/:s/messages/list").length };
  }

  test("it reads Honcho only as fast as it is read, and loses nothing", async (t) => {
    const { start, pagesRead } = await large(t);
    const child = start(["export", "--json"]);
    await until(pagesRead);
    await sleep(500);
    assert.ok(pagesRead() < 20, `${pagesRead()} pages were read ahead`);
    const { conclusions, messages } = JSON.parse(await text(child.stdout));
    assert.deepEqual([conclusions.length, messages.length], [250, 2_000]);
  });

  test("a closed pipe ends it quietly", async (t) => {
    const { start, pagesRead } = await large(t);
    const child = start(["export"]);
    await once(child.stdout, "data");
    child.stdout.destroy();
    assert.deepEqual(await Promise.all([text(child.stderr), once(child, "close")]), ["", [0, null]]);
    assert.ok(pagesRead() < 20);
  });
});
