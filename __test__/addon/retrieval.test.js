// What local recall finds, and in what context, by words alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setUp } from "../support/engine.js";

/** Each of `chats` is prompts and replies by turns. Routine work follows, and takes their place in the snapshot. */
async function remember(t, chats) {
  const world = await setUp(t, { honcho: false });
  const routine = ["header", "lockfile", "footer", "imports", "helper", "logo"];
  for (const texts of [...chats, routine.flatMap((thing) => [`Tidy the ${thing}`, "Done."])]) {
    const one = world.chat();
    for (let at = 0; at < texts.length; at += 2) {
      await sleep(2);
      await one.turn(texts[at], texts[at + 1]);
    }
  }
  return world;
}

const FILLER = "I read through the surrounding modules and their recent history before going further.\n\n";

test("a proposal comes with the refusal that followed it", async (t) => {
  const proposal = `I suggest caching the catalogue in Redis.\n\n${FILLER.repeat(12)}Shall I?`;
  const { chat } = await remember(t, [
    ["The shop feels slow", proposal, "No, ops will not run another service.", "Understood."],
  ]);
  assert.match(
    await chat().prompt("Should we cache the catalogue in Redis?"),
    /User: The shop feels slow\n {2}You: I suggest caching.*\n {2}User: No, ops will not/s,
  );
});

test("a failed attempt comes with the fix, its code intact", async (t) => {
  const fix =
    "The pool leaked. This holds:\n```js\ntry {\n  await job();\n} finally {\n  pool.release();\n}\n```";
  const { chat } = await remember(t, [
    [
      "The nightly export hits a timeout",
      "I doubled the timeout.",
      "That didn't work.",
      FILLER.repeat(9) + fix,
    ],
  ]);
  const recall = await chat().prompt("the nightly export timeout is back");
  assert.match(recall, /I doubled the timeout\.\n {2}User: That didn't work\./);
  assert.ok(recall.includes(fix.replaceAll("\n", "\n    ")), recall);
});

test("a verdict comes with what it judges, however it is worded, through to the try that held", async (t) => {
  const cases = [
    [
      "Should the thumbnails go through a CDN?",
      "Thumbnails load slowly",
      "I suggest serving the thumbnails through a CDN.",
      "Finance would have a fit. Compress them.",
    ],
    [
      "Are we hashing the cursors?",
      "Cursors show row ids",
      "We could start hashing the cursors. Shall I?",
      "How long would that take?",
      "About a day of work.",
      "Overkill, then",
    ],
    [
      "The ledger sync deadlocks again",
      "The ledger sync deadlocks",
      "I lowered the batch size of the ledger sync.",
      "Zero effect",
      "I added an index on the account column.",
      "LockError: timed out waiting for row",
      "Taking the rows in id order is what holds.",
    ],
  ];
  const newTask = ["The footer overlaps the map", "I gave the map a margin.", "Write the release notes"];
  const { chat } = await remember(t, [...cases.map(([, ...said]) => said), newTask]);
  for (const [prompt, ...said] of cases) {
    const recall = await chat().prompt(prompt);
    for (const text of said.slice(1)) assert.ok(recall.includes(text), `${text} is not in\n${recall}`);
  }
  assert.doesNotMatch(await chat().prompt("The footer overlaps the map again"), /release notes/);
});

for (const [where, honcho] of [
  ["the store", false],
  ["Honcho too", {}],
]) {
  test(`a search of ${where} gives a correction, however often the old value was echoed`, async (t) => {
    const { chat, drained } = await setUp(t, { honcho });
    const echo = ["Which port is the billing queue on?", "The billing queue listens on port 7400."];
    for (const said of [
      ["The billing queue listens on port 7400"],
      ...Array(5).fill(echo),
      ["we moved billing to 8200"],
    ]) {
      await sleep(2);
      await chat().turn(...said);
    }
    await drained();
    const { items } = await chat().tool("honcho_search", {
      query: "billing queue listens on port",
      max_items: 4,
    });
    assert.equal(items.filter(({ content }) => content.includes("8200")).length, 1, JSON.stringify(items));
  });
}

test("echoes of an old value give way to its correction", async (t) => {
  const echo = ["Which port is the staging database on?", "The staging database listens on port 5433."];
  const { chat } = await remember(t, [
    ["The staging database listens on port 5433", "Noted."],
    echo,
    echo,
    echo,
    ["we moved the staging database to 6100", "Noted."],
  ]);
  const one = chat();
  await one.prompt("What port does the staging database listen on?");
  const seen = await one.seen();
  assert.match(seen, /6100/);
  assert.equal(seen.split("5433").length - 1, 1, seen);
});

test("a correction is found through the old value, with no word of the prompt", async (t) => {
  const { chat } = await remember(t, [
    ["Receipts are mailed through Sendwell", "Noted."],
    ["I cancelled Sendwell, so it is Postbird from here", "Noted."],
  ]);
  assert.match(await chat().prompt("How are receipts mailed?"), /through Sendwell.*Postbird/s);
});

test("a later value comes with the earlier one, however it is worded", async (t) => {
  const cases = [
    [
      "What do we draw charts with?",
      "Charts are drawn with Plotwell",
      "Graphite won over Plotwell in the vote",
    ],
    ["What is the export quota?", "The export quota is 40 files a day", "Tenants get 90 files a day"],
    [
      "Where is the depot?",
      "The depot is in the north hall of the Leeds site",
      "Move the depot in Leeds to the annex",
    ],
    ["What is the idle timeout?", "The idle timeout is 20 minutes", "Could you make the idle timeout 45?"],
    ["Where do crashes get reported?", "Crashes get reported to Bugnest", "Remove Bugnest and add Tracely"],
    [
      "Who signs the contracts?",
      "Contracts are signed by Odile",
      "Bram took over from Odile",
      "Bram quit, ask Yusuf",
    ],
  ];
  const { chat } = await remember(
    t,
    cases.flatMap(([, ...said]) => said.map((text) => [text, "Noted."])),
  );
  for (const [prompt, ...said] of cases) {
    const one = chat();
    await one.prompt(prompt);
    const seen = await one.seen();
    for (const text of said) assert.ok(seen.includes(text), `${text} is not in\n${seen}`);
  }
});

test("an acknowledgement is not worth quoting", async (t) => {
  const { chat } = await remember(t, [["The kiosk reboots on Mondays", "Got it."]]);
  assert.match(await chat().prompt("When does the kiosk reboot?"), /on Mondays\n<\/honcho-memory>/);
});

test("what the user took back at once comes with the retraction", async (t) => {
  const { chat } = await remember(t, [
    ["The kiosk reboots on Mondays", "Noted.", "Sorry, Thursdays", "Noted."],
  ]);
  assert.match(await chat().prompt("When does the kiosk reboot?"), /on Mondays.*Sorry, Thursdays/s);
});

test("a follow-up takes its subject from the prompt before, and needs a word of its own", async (t) => {
  const others = ["mail relay", "admin console", "metrics agent", "image proxy", "build cache"];
  const { chat } = await remember(t, [
    ["The ledger service is written in Go and was set up by the finance team", "Noted."],
    ...others.map((name, at) => [`The ${name} has port ${8000 + at}`, "Noted."]),
    ["Traffic for ledger comes in on port 7420", "Noted."],
  ]);
  const one = chat();
  await one.submit("Who set up the ledger service?");
  assert.match(await one.prompt("and its port?"), /7420/);
  assert.equal(await one.prompt("Make it faster"), null);
});

test("a rule stated in passing is there for a task that shares no word with it", async (t) => {
  const bot = ["You are a commit message bot. Always answer in one line.", "fix: typo"];
  const { chat, open } = await remember(t, [["Fix the menu. And never use default exports.", "Done."], bot]);
  const [here, elsewhere] = [chat(), open({ project: "blog" }).chat()];
  for (const one of [here, elsewhere]) await one.prompt("Create a tooltip");
  assert.match(await here.seen(), /\) And never use default exports\.\n/);
  assert.doesNotMatch(await here.seen(), /Fix the menu|one line/);
  assert.doesNotMatch(await elsewhere.seen(), /default exports/);
});

test("a rule comes with the task or the second thought that ended it", async (t) => {
  const ended = [
    ["Always bundle with Packwell", "Switch from Packwell to Rollo"],
    ["Always rebase before merging", "I changed my mind about rebasing"],
  ];
  const { chat } = await remember(
    t,
    [...ended.flat(), "Remove Lintwell"].map((text) => [text, "Done."]),
  );
  const one = chat();
  await one.prompt("Create a tooltip");
  const seen = await one.seen();
  for (const [rule, end] of ended) assert.match(seen, new RegExp(`${end}.*${rule}`, "s"));
  assert.doesNotMatch(seen, /Lintwell/);
});

test("what a script tells each of its runs is no rule, and a rule that is said again stays one", async (t) => {
  const runs = [101, 102, 103].map((id) => [
    `Ticket ${id}: label this. Never explain the label.\n+ ${id}`,
    "bug",
  ]);
  const { chat } = await remember(t, [...runs, ...Array(3).fill(["Never mock the clock", "Understood."])]);
  const one = chat();
  await one.prompt("Create a tooltip");
  assert.match(await one.seen(), /Never mock the clock/);
  assert.doesNotMatch(await one.seen(), /explain the label/);
});

test("a word is found in another of its forms, and a request after a pasted log", async (t) => {
  const { chat } = await remember(t, [
    ["Миграции запускаем только через make migrate", "Хорошо."],
    ["Le chiavi sono nella cassaforte", "Va bene."],
    ["Las migraciones van en la carpeta db", "Vale."],
    ["Die Datenbankverbindung läuft über den Tunnel", "Gut."],
    ["The invoice worker needs the ghostscript package", "Noted."],
  ]);
  const log = "10:00:01 INFO heartbeat ok seq=1\n".repeat(500);
  for (const [prompt, expected] of [
    ["Как запустить миграцию?", /make migrate/],
    ["Dove trovo la chiave?", /cassaforte/],
    ["¿Dónde va la migracion?", /carpeta db/],
    ["Wie läuft die Verbindung?", /Tunnel/],
    [`${log}What does the invoice worker need?`, /ghostscript/],
  ]) {
    assert.match(String(await chat().prompt(prompt)), expected, prompt.slice(-40));
  }
});

test("a chat's own turns are recalled once compaction has taken them out of its requests", async (t) => {
  const { chat, engine, drained } = await setUp(t, { honcho: false });
  const one = chat();
  await one.turn("The ledger export runs on the host Marigold", "Noted.");
  assert.equal(await one.prompt("Which host runs the ledger export?"), null);
  await sleep(2);
  await engine.compacted(one.id);
  await drained();
  await one.step();
  assert.match(await one.prompt("Remind me of the host for the ledger export"), /Marigold/);
});

test("runs of a script do not push the user's own work out of the snapshot", async (t) => {
  const { chat } = await setUp(t, { honcho: false });
  await chat().turn("Port the basket page to the new router");
  for (let run = 0; run < 6; run++) {
    await chat().turn(`You are a commit message bot. Describe change ${run}`);
    await chat().turn(`Build ${run}: give the outcome of this pipeline in a line of JSON`);
  }
  const one = chat();
  await one.prompt("Good morning to you");
  assert.match(await one.seen(), /basket page/);
  assert.doesNotMatch(await one.seen(), /commit message bot/);
});

test("Honcho is asked the request at the end of a paste", async (t) => {
  const { chat, honcho } = await setUp(t);
  await chat().prompt(
    `${"10:00:01 INFO heartbeat ok seq=1\n".repeat(900)}Why does the invoice worker stall?`,
  );
  const asked = honcho.requestsTo("POST conclusions/query").map(({ body }) => body.query);
  assert.ok(asked.includes("Why does the invoice worker stall?"), asked.join("|").slice(0, 200));
});
