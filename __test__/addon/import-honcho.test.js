// `import --from honcho`, and catching up afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { makeKey, setUpCli } from "../support/cli.js";
import { contents, SESSION } from "../support/engine.js";
import { exportOf, START } from "../support/history.js";
import { clone, machine, writes } from "../support/machines.js";
import { until } from "../support/wait.js";

const PULL = ["import", "--from", "honcho"];
const LIST = "POST sessions/:s/messages/list";
const ann = { observer_id: "ann", observed_id: "ann" };
const stored = async ({ json }) => contents((await json(["export", "--local"])).messages);

function seed(honcho, session, count) {
  const texts = Array.from({ length: count }, (_, n) => `Remark ${n} in ${session}.`);
  for (const content of texts) honcho.workspace().addMessage(session, { content, peer_id: "ann" });
  return texts;
}

for (const sessionStrategy of ["per-directory", "per-session", "global"]) {
  test(`under ${sessionStrategy}, the first machine's chats are recalled offline, each in its project`, async (t) => {
    const first = await setUpCli(t, { settings: { sessionStrategy } });
    const { honcho } = first;
    const chat = first.open({ project: clone(first.home, "till") }).chat();
    await chat.turn("The billing worker must retry webhooks with jitter.", "It retries five times.");
    await chat.tool("honcho_create_conclusion", {
      content: "Webhooks are signed with HMAC",
      scope: "project",
    });
    await first.open({ project: "blog" }).chat().turn("Posts are written in AsciiDoc.");
    await first.json(["remember", "Ann prefers pnpm to npm"]);
    await first.json(["flush"]);

    const [second, before] = [await machine(t, honcho, { sessionStrategy }), honcho.requests.length];
    assert.deepEqual([(await second.json(PULL)).total.messages.new, await stored(second)], [4, []]);
    const { code, imported, conclusions } = await second.json([...PULL, "--yes"]);
    assert.deepEqual([code, imported, conclusions.imported], [0, 4, 2]);
    assert.equal((await second.json([...PULL, "--yes"])).imported, 0);
    await second.json(["import", "--yes"]);
    await second.json(["flush"]);
    assert.deepEqual(writes(honcho.requests.slice(before)), []);

    await honcho.stop();
    const recall = async (project, prompt) => {
      const asking = second.open({ project }).chat();
      return asking.prompt(prompt).then(asking.seen);
    };
    const question = "How does the billing worker retry webhooks?";
    assert.match(await recall(clone(second.home, "code/checkout", "till"), question), /jitter/);
    assert.match(await recall("code/checkout", "Are webhooks signed with HMAC?"), /Webhooks are signed/);
    assert.match(await recall("blog", "Are posts written in AsciiDoc?"), /Posts are written/);
    assert.match(await recall("blog", "Do I prefer pnpm or npm?"), /Ann prefers pnpm/);
    assert.doesNotMatch(
      (await second.open({ project: "blog" }).chat().prompt(question)) ?? "",
      /jitter|five times|Webhooks are signed/,
    );
  });
}

test("only the user's own come down, redacted, and history does not repeat them", async (t) => {
  const { honcho, home, json } = await setUpCli(t);
  const add = (peer_id, content, sessionId, at = 0) =>
    honcho.workspace().addMessage(SESSION, {
      peer_id,
      content,
      metadata: { sessionId },
      created_at: new Date(START + at).toISOString(),
    });
  add("ann", `Use ${makeKey("a")}`, "ses_ann");
  add("bob", "Bob's prompt.", "ses_bob");
  add("opencode", "For Bob.", "ses_bob");
  add("opencode", "For Ann.", "ses_ann", 600_000);
  honcho.workspace().conclude({ content: "Bob likes tea", observer_id: "bob", observed_id: "bob" });

  assert.equal((await json([...PULL, "--yes"])).conclusions.imported, 0);
  assert.deepEqual(await stored({ json }), ["Use [redacted]", "For Ann."]);
  const history = { id: "ses_ann", directory: home.project(), texts: [`Use ${makeKey("a")}`, "For Ann."] };
  await json(["import", home.write("chat.json", exportOf(1, history)), "--yes"]);
  assert.deepEqual([await stored({ json }), honcho.messages().length], [["Use [redacted]", "For Ann."], 4]);
});

test("it goes on from where it stopped, and reads a session again that was made anew", async (t) => {
  const world = await setUpCli(t);
  const { honcho, json } = world;
  const texts = seed(honcho, SESSION, 450);
  const mend = honcho.fault({ on: ({ route, query }) => route === LIST && query.page === "4", status: 401 });
  const stopped = await json([...PULL, "--yes"]);
  assert.deepEqual([stopped.code, stopped.imported], [4, 300]);
  mend();
  const before = honcho.requestsTo(LIST).length;
  assert.equal((await json([...PULL, "--yes"])).imported, 150);
  assert.deepEqual(
    honcho
      .requestsTo(LIST)
      .slice(before)
      .map(({ query, body }) => (body.filters.metadata ? "marks" : query.page)),
    ["marks", "3", "4", "5"],
  );
  assert.deepEqual(await stored(world), texts);

  honcho.workspace().sessions.delete(SESSION);
  honcho.workspace().addMessage(SESSION, { content: "A new start.", peer_id: "ann" });
  assert.equal((await json([...PULL, "--yes"])).imported, 1);
});

test("what an exclusion or a period left out comes with a later import", async (t) => {
  const { honcho, home, json, configure } = await setUpCli(t);
  seed(honcho, SESSION, 2);
  seed(honcho, SESSION.replace("shop", "bank"), 3);
  assert.equal((await json([...PULL, "--yes", "--until", "2020-01-01"])).imported, 0);
  configure({ excludePaths: [home.project("bank")] });
  assert.deepEqual((await json([...PULL, "--yes"])).carried.messages, {
    new: 2,
    alreadyThere: 0,
    excluded: 3,
  });
  configure({});
  assert.equal((await json([...PULL, "--yes"])).imported, 3);
  assert.equal((await json([...PULL, "old.json"])).code, 2);
  const local = await (await machine(t)).json(PULL);
  assert.match(local.error, /needs Honcho/);
});

test("a chat's start catches up with at most eight requests, and nothing else does", async (t) => {
  const world = await setUpCli(t, { settings: { recallMode: "tools" } });
  const { honcho, json, chat, drained, engine } = world;
  // Asking by id is the check for deleted conclusions, which has a bound of its own.
  const catchesUp = ({ route, body }) => /\/list$|peers\/:p\/sessions/.test(route) && !body?.filters?.id;
  const reads = () => honcho.requests.filter(catchesUp).length;
  async function start(asking = chat()) {
    const before = reads();
    await asking.turn("Hello.");
    await drained();
    for (let seen = -1; seen !== reads(); await sleep(300)) seen = reads();
    return reads() - before;
  }
  assert.equal(await start(), 0);
  const stale = honcho.workspace().conclude({ content: "Ann uses yarn", ...ann });
  assert.match(JSON.stringify(await engine.request({ type: "importPull" })), /Brought down from Honcho/);

  const texts = [
    ...seed(honcho, SESSION, 120),
    ...Array.from({ length: 8 }, (_, n) => seed(honcho, `other-${n}`, 1)).flat(),
  ];
  honcho.workspace().conclusions.splice(honcho.workspace().conclusions.indexOf(stale), 1);
  honcho.workspace().conclude({ content: "Ann uses pnpm", ...ann });
  const open = chat();
  assert.equal(await start(open), 8);
  assert.deepEqual(contents((await json(["export", "--local"])).conclusions), ["Ann uses pnpm"]);
  assert.equal(await start(open), 0);
  assert.equal(await start(), 8);
  const remarks = async () => (await stored(world)).filter((text) => text.startsWith("Remark")).sort();
  await until(async () => (await remarks()).length === texts.length, "every remark");
  assert.deepEqual(await remarks(), texts.sort());
  assert.equal(honcho.messages().length, texts.length + 8);
});
