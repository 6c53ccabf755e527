// Import and the memory on this machine: local only, forgetting, and a switch of observation mode.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { messagesOf, START } from "../support/history.js";
import { startHoncho } from "../support/honcho/index.js";
import { importer, marks, reportText } from "../support/import.js";

async function connect(t, home, settings) {
  const honcho = await startHoncho();
  t.after(() => honcho.stop());
  home.configure(configFor(honcho, settings));
  return honcho;
}

test("with no Honcho it fills the store alone, and a later import sends what Honcho lacks", async (t) => {
  const { home, engine, chat, drained } = await setUp(t, { honcho: false });
  const old = {
    id: "ses_a",
    directory: home.project(),
    texts: ["We deploy the cart with Nomad.", "Project Falcon it is."],
  };
  const history = importer(engine, [old]);
  assert.match(reportText((await history.pass()).report), /This machine alone: no Honcho is configured/);
  assert.equal((await history.run()).imported, 2);
  assert.deepEqual([(await history.preview()).total.messages.alreadyThere, marks(home)], [2, {}]);
  const recalled = await chat().tool("honcho_search", { query: "Nomad" });
  assert.deepEqual(contents(recalled.items), [old.texts[0]]);

  const honcho = await connect(t, home, { redactPatterns: ["Falcon"] });
  const metadata = { backfill: true, openCodeSessionId: old.id };
  honcho
    .workspace()
    .addMessage(SESSION, { content: old.texts[0], peer_id: "ann", metadata, created_at: START });
  // The export file is gone by now.
  const { imported, total } = await importer(engine, []).run();
  assert.deepEqual([imported, total.secrets, (await drained()).local], [1, 1, 0]);
  assert.match(
    contents(honcho.messages()).join("|"),
    /^We deploy the cart with Nomad\.\|Project \[redacted.*\] it is\.$/,
  );
});

test("what was saved while local only goes up with import alone, to today's sessions", async (t) => {
  const { home, engine, chat, open, drained } = await setUp(t, { honcho: false });
  const known = {
    id: "ses_a",
    directory: home.project(),
    texts: ["Before the plugin.", "Yes.", "Live.", "Built."],
  };
  const [listed, unlisted, [, , prompt, reply]] = [chat(known.id), chat(), messagesOf(known)];
  await listed.prompt(prompt.text, prompt.id);
  await listed.reply(reply.text, reply.id);
  await unlisted.prompt("Not in history.");
  await unlisted.ran("cargo build");
  await unlisted.tool("honcho_create_conclusion", { content: "Ann likes tabs." });
  const payroll = open({ project: "payroll" }).chat();
  await payroll.turn("Salaries.");
  await payroll.tool("honcho_create_conclusion", { content: "Ann earns plenty." });
  execFileSync("git", ["-C", home.project(), "symbolic-ref", "HEAD", "refs/heads/today"]);

  const honcho = await connect(t, home, {
    workspace: "team",
    sessionStrategy: "git-branch",
    excludePaths: ["~/payroll"],
  });
  const history = importer(engine, [known]);
  const preview = await history.preview();
  await drained();
  assert.deepEqual(
    [preview.total.messages.new, preview.conclusions.local, honcho.messages("team")],
    [6, 1, []],
  );

  await history.run();
  const sessions = [...honcho.workspace("team").sessions].map(([id, { messages }]) => [
    id,
    contents(messages),
  ]);
  assert.deepEqual(Object.fromEntries(sessions), {
    "git-branch-team-shop-opencode": ["Before the plugin.", "Yes."],
    "git-branch-team-main-opencode": ["Live.", "Built.", "Not in history.", "[Tool] Ran: cargo build"],
  });
  assert.deepEqual(preview.projects.at(-1).sessions, sessions.map(([id]) => id).sort());
  const conclusions = honcho
    .workspace("team")
    .conclusions.map(({ content, session_id }) => [content, session_id]);
  assert.deepEqual(conclusions, [["Ann likes tabs.", null]]);
  assert.equal((await history.pass()).offers[0].confirmed.expected, 0);
});

test("what was forgotten or deleted does not come back", async (t) => {
  const { home, engine, chat } = await setUp(t, { honcho: false });
  const texts = [
    "My doctor is in Leeds.",
    "Noted.",
    "What do you know?",
    "Ann has a cat. Also tea.",
    "I own two cats.",
  ];
  const [kept, deleted] = [
    { id: "ses_a", texts },
    { id: "ses_b", texts: ["Regretted."] },
  ].map((one) => ({ ...one, directory: home.project() }));
  const history = importer(engine, [kept, deleted]);
  await history.run();
  const agent = chat();
  await agent.tool("honcho_create_conclusion", { content: "Ann has a cat." });
  const [message] = (await agent.tool("honcho_search", { query: "Leeds" })).items;
  const { id } = await agent.tool("honcho_create_conclusion", { content: "Ann has a cat." });
  for (const target of [message.id, id]) assert.ok((await engine.request({ type: "forget", target })).ok);
  await engine.chatDeleted(deleted.id);

  const honcho = await connect(t, home);
  await history.run();
  assert.deepEqual(contents(honcho.messages()), ["What do you know?", "[forgotten] Also tea."]);
  assert.deepEqual(honcho.workspace().conclusions, []);
});

test("a forgotten fact stays out under another name and in other words, and the preview says so", async (t) => {
  const { honcho, home, engine, chat, configure } = await setUp(t);
  const texts = [
    "I have diabetes and take insulin.",
    "So you take insulin for diabetes. The build is green.",
  ];
  const { id } = await chat().tool("honcho_create_conclusion", {
    content: "Ann has diabetes and takes insulin.",
  });
  await engine.request({ type: "forget", target: id });
  configure({ userPeer: "anne" });

  const history = importer(engine, [{ id: "ses_a", directory: home.project(), texts }]);
  assert.match(reportText((await history.pass()).report), /Forgotten 1 prompt excluded/);
  await history.run();
  assert.deepEqual(contents(honcho.messages()), ["[forgotten] The build is green."]);
});

test("a local prompt of which forgetting has left nothing is not imported", async (t) => {
  const { home, engine, chat } = await setUp(t, { honcho: false });
  await chat().prompt("I have diabetes and take insulin.");
  await chat().prompt("The build is green.");
  const { id } = await chat().tool("honcho_create_conclusion", {
    content: "Ann has diabetes and takes insulin.",
  });
  await engine.request({ type: "forget", target: id });

  const honcho = await connect(t, home);
  await importer(engine, []).run();
  assert.deepEqual(contents(honcho.messages()), ["The build is green."]);
});

test("copying conclusions keeps to excludePaths and to the chosen project", async (t) => {
  const { honcho, home, engine, open, configure, drained } = await setUp(t, {
    settings: { observationMode: "directional" },
  });
  const conclude = (content, project) =>
    honcho.workspace().conclude({
      content,
      observer_id: "opencode",
      observed_id: "ann",
      session_id: project && `per-directory-opencode-${project}-opencode`,
    });
  await open({ project: "clients/acme" }).chat().turn("Hello.");
  await open({ project: "clients/initech" }).chat().tool("honcho_create_conclusion", { content: "Saved." });
  await drained();
  home.project("tax");
  for (const project of ["acme", "tax", "shop", "blog", undefined]) conclude(`Of ${project}.`, project);
  configure({ observationMode: "unified", excludePaths: ["~/clients", "~/tax"] });

  const chats = [{ id: "ses_a", directory: home.project(), texts: ["Hi."] }];
  const copied = () => contents(honcho.workspace().collection("ann")).sort();
  await importer(engine, chats, { selection: { project: "." } }).run();
  assert.deepEqual(copied(), ["Of shop."]);
  await importer(engine, chats).run();
  assert.deepEqual(copied(), ["Of blog.", "Of shop.", "Of undefined."]);
});

test("after a switch of mode it offers the conclusions that only the old collection has", async (t) => {
  const { honcho, engine, chat, configure } = await setUp(t, {
    settings: { observationMode: "directional" },
  });
  const workspace = honcho.workspace();
  const conclude = (observer_id, content, session_id) =>
    workspace.conclude({ content, observer_id, observed_id: "ann", session_id });
  const many = Array.from({ length: 110 }, (_, n) => `Fact number ${n}.`);
  for (const content of [...many, "In both.", "Twice.", "Twice."]) conclude("opencode", content, SESSION);
  conclude("opencode", "From another tool.", "ann-shop");
  conclude("ann", "In both.");
  const { id } = await chat().tool("honcho_create_conclusion", { content: "Regretted." });
  await engine.request({ type: "forget", target: id });
  conclude("opencode", "regretted");
  configure({ observationMode: "unified" });

  const history = importer(engine, []);
  const { offers } = await history.pass();
  assert.equal(offers[1].title, "Import, and copy 112 conclusions from directional");
  await history.pass(offers[0].confirmed);
  assert.deepEqual(contents(workspace.collection("ann")), ["In both."]);

  assert.equal((await history.pass(offers[1].confirmed)).summary.conclusions.imported, 112);
  assert.deepEqual(
    contents(workspace.collection("ann")).sort(),
    [...many, "In both.", "Twice.", "From another tool."].sort(),
  );
  assert.deepEqual([...workspace.sessions.keys()], []);
  assert.equal((await history.pass()).offers.length, 1);
});

test("a message of which nothing is left to send does not count as kept here", async (t) => {
  const { home, engine, chat, drained } = await setUp(t, { honcho: false });
  await chat().turn("I am allergic to peanuts.");
  const other = chat();
  await other.prompt("Hello.");
  const { id } = await other.tool("honcho_create_conclusion", { content: "Ann is allergic to peanuts" });
  await other.tool("honcho_forget", { id });
  const honcho = await connect(t, home);
  await importer(engine, []).run();
  assert.deepEqual([(await drained()).local, contents(honcho.messages()).sort()], [0, ["Done.", "Hello."]]);
});
