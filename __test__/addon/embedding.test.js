// Recall by meaning, with the real model.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { modelFolder } from "../../scripts/lib/model.js";
import { NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { until } from "../support/wait.js";

const env = { HONCHO_EMBEDDING_MODEL: modelFolder() };
const FACT = "Shopping baskets are thrown away after a fortnight of inactivity";
const REWORDED = "How long until an abandoned shopping cart gets discarded?";

async function say(chat, texts) {
  const [one, later] = [chat(), chat()];
  const routine = ["header", "lockfile", "footer", "imports", "logo"].map((thing) => `Tidy the ${thing}`);
  for (const text of texts) await one.turn(text);
  // So that neither the latest prompts nor the hand-off holds them.
  for (const text of routine) await later.turn(text);
}

/** Serves the cached model, or fails with `status`. */
async function startHub(t) {
  const hub = { requests: 0, status: 200 };
  const server = createServer((request, response) => {
    hub.requests++;
    if (hub.status !== 200) return response.writeHead(hub.status).end();
    createReadStream(join(modelFolder(), request.url.split(/\/resolve\/\w{40}\//)[1])).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(hub, { env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}` } });
}

test("new text is embedded in the background, and then found by its meaning", async (t) => {
  const { chat, open, configure } = await setUpCli(t, { honcho: false, settings: {}, env });
  await say(chat, [FACT]);
  configure({ saveMessages: false });
  assert.equal(await open().chat().prompt(REWORDED), null);
  await until(async () => (await chat().prompt(REWORDED))?.includes(FACT), "the vectors");
  assert.equal(await chat().prompt("Write a haiku about autumn"), null);
});

test("a conclusion of Honcho's is judged by its meaning, when it is new and once it is indexed", async (t) => {
  const { chat, honcho, json } = await setUpCli(t, { env });
  honcho.distances = [0.05, 0.25];
  const others = ["Ann has a greyhound", "Invoices are numbered by year", "Ann drinks green tea"];
  for (const content of [FACT, ...others, ...Array.from({ length: 30 }, (_, at) => `filler${at}`)]) {
    honcho.workspace().conclude({ content, observer_id: "ann", observed_id: "ann" });
  }
  // A search waits for the model to load, as a prompt does not.
  await chat().tool("honcho_search", { query: "logo" });
  const given = async (prompt) => (await chat().prompt(prompt))?.match(/(?<=^- \(.*\) )(?!User).*/gm) ?? [];
  assert.deepEqual(await given("When is an idle cart discarded?"), [FACT]);
  assert.equal((await json(["index"], { env })).code, 0);
  assert.deepEqual(await given("Which hot beverage do I enjoy?"), [others[2]]);
  assert.deepEqual(await given("Explain tail recursion"), []);
});

test("index downloads once, embeds what is missing, and a failed download spoils nothing", async (t) => {
  const { chat, json, home } = await setUpCli(t, { honcho: false });
  const hub = await startHub(t);
  await say(chat, [FACT]);
  assert.equal((await json(["index"], { env: { ...hub.env, HONCHO_EMBEDDING_MODEL: "off" } })).model, null);
  assert.equal(hub.requests, 0);

  hub.status = 503;
  const failed = await json(["index"], hub);
  assert.equal(failed.code, 1);
  assert.match(failed.error, /Cannot download the embedding model from http:\/\/127.*503.*by words alone/);
  assert.match(await chat().prompt("When are baskets thrown away?"), /fortnight/);

  hub.status = 200;
  const first = await json(["index"], hub);
  assert.ok(first.downloaded && first.passages > 10 && first.model.startsWith(home.path));
  assert.ok(existsSync(join(first.model, "tokenizer.json")));
  hub.requests = 0;
  for (const more of [{}, env]) {
    const again = await json(["index"], { env: { ...hub.env, ...more } });
    assert.deepEqual([again.code, again.downloaded, again.embedded, hub.requests], [0, false, 0, 0]);
  }
  await until(async () => (await chat().prompt(REWORDED))?.includes(FACT), "the model to load");
});

test("the download goes through the proxy", async (t) => {
  const { json } = await setUpCli(t, { honcho: false });
  const [hub, proxy] = [await startHub(t), await startHub(t)];
  // An address that is known to be this machine's is never proxied.
  const HF_ENDPOINT = hub.env.HF_ENDPOINT.replace("127.0.0.1", "0.0.0.0");
  const { downloaded } = await json(["index"], { env: { HF_ENDPOINT, HTTP_PROXY: proxy.env.HF_ENDPOINT } });
  assert.deepEqual([downloaded, hub.requests, proxy.requests], [true, 0, 2]);
});

/** A store with much to embed, and an `index` that has begun on it. */
async function startIndexing(t) {
  const { chat, engine, json, start } = await setUpCli(t, { honcho: false });
  const one = chat();
  await one.submit("Describe the warehouse");
  for (let at = 0; at < 8; at++) await one.reply(`Shelf ${at} holds the spare parts. `.repeat(400));
  await engine.dispose();
  const progress = async () => (await json(["status"], { env })).index;
  const child = start(["index"], { env });
  t.after(() => child.kill("SIGKILL"));
  await until(async () => (await progress()).embedded > 0, "the first vectors", 60_000);
  return { json, progress, child };
}

const NEEDS_SIGNALS = { skip: process.platform === "win32" };

test("one process embeds at a time, and another takes over when it dies", NEEDS_SIGNALS, async (t) => {
  const { json, progress, child } = await startIndexing(t);
  child.kill("SIGSTOP");
  const [stopped, second] = [await progress(), json(["index"], { env })];
  assert.ok(stopped.embedded < stopped.passages);
  await sleep(2000);
  assert.deepEqual(await progress(), stopped);
  child.kill("SIGKILL");
  assert.equal((await second).code, 0);
  assert.equal((await progress()).embedded, stopped.passages);
});

test("an index that was interrupted goes on where it stopped, and status shows how far it is", async (t) => {
  const { json, progress, child } = await startIndexing(t);
  child.kill("SIGINT");
  await once(child, "close");
  const { embedded, passages } = await progress();
  assert.ok(embedded < passages, `${embedded} of ${passages}`);
  assert.equal((await json(["index"], { env })).embedded, passages - embedded);
  assert.equal((await progress()).embedded, passages);
});

test("text that the model cannot tell apart goes by its words alone", async (t) => {
  const { chat, json, configure } = await setUpCli(t, { honcho: false, settings: {}, env });
  await say(chat, [
    "Счета выставляем в последний день месяца",
    "Die Rechnungen werden am Monatsende verschickt",
    "Las facturas se envían a fin de mes",
    "发票在每个月底寄出",
    "9fceb02d0ae598e95dc970b74767f19372d61af8",
  ]);
  configure({ saveMessages: false });
  assert.equal((await json(["index"], { env })).code, 0);
  // A search waits for the model to load, as a prompt does not.
  await chat().tool("honcho_search", { query: "logo" });
  for (const prompt of [
    "Объясни, как работает рекурсия",
    "Was macht dieser reguläre Ausdruck?",
    "¿Qué significa este operador?",
    "解释一下这段递归代码",
    "e83c5163316f89bfbde7d9ab23ca2e25604af290",
  ]) {
    assert.equal(await chat().prompt(prompt), null, prompt);
  }
  assert.match(await chat().prompt("Когда выставляем счёт?"), /последний день/);
});

test("a folder without a model is reported once, and recall goes by words", async (t) => {
  const { home, open } = await setUpCli(t, { honcho: false });
  const { chat, notices } = open({ env: { HONCHO_EMBEDDING_MODEL: home.path } });
  await say(chat, [FACT]);
  assert.match(await chat().prompt("When are baskets thrown away?"), /fortnight/);
  assert.equal(notices.filter(({ message }) => /by words alone.*tokenizer\.json/.test(message)).length, 1);
});

test("recall prints what a new chat is given, and what fell short, and stores nothing", async (t) => {
  const { chat, json, run, status } = await setUpCli(t, { honcho: false });
  await say(chat, [FACT]);
  const before = (await status()).index;
  const prompt = "When are baskets thrown away?";
  const { snapshot, recall } = await json(["recall", prompt]);
  assert.match((await run(["recall", prompt])).stdout, /local-m1 \(matches the prompt, score \d\.\d\d\)/);
  const missed = await json(["recall", "Draw wicker baskets beside a quiet mountain river at dawn"]);
  assert.deepEqual([missed.recall.text, missed.fellShort.content], [null, FACT]);
  assert.deepEqual([(await status()).index, before.embedded], [before, null]);

  const one = chat();
  assert.equal(await one.prompt(prompt), recall.text);
  assert.ok((await one.step()).system.endsWith(snapshot.text));
});

test("recall agrees with a new chat on either side of the threshold", async (t) => {
  const { chat, json } = await setUpCli(t, { honcho: false });
  const names = ["alder", "birch", "cedar", "hazel", "larch", "maple", "rowan", "spruce"];
  await say(
    chat,
    names.map((name) => `The ${name} cluster is drained weekly`),
  );
  const given = [];
  for (const [at, name] of names.entries()) {
    const prompt = `Where is ${name} ${Array.from({ length: at }, (_, word) => `w${at}x${word}`).join(" ")}`;
    const { recall } = await json(["recall", prompt]);
    assert.equal(await chat().prompt(prompt), recall.text, prompt);
    given.push(recall.text !== null);
  }
  assert.deepEqual([given.at(0), given.at(-1)], [true, false]);
});

test("setup fetches the model after a yes, and never in a script", NEEDS_TERMINAL, async (t) => {
  const { run, terminal } = await setUpCli(t, { honcho: false });
  const hub = await startHub(t);
  const argv = ["setup", "--local", "--name", "ann"];
  assert.deepEqual([(await run(argv, hub)).code, hub.requests], [0, 0]);
  const screen = await terminal(argv, { ...hub.env, HONCHO_EMBEDDING_MODEL: "auto" });
  await screen.answer("[y/N]", "y");
  await screen.waitFor("exit 0");
  assert.match((await run(["status"])).stdout, /Index +0 passages · 0 embedded/);
});

test("the TUI offers the model once, when there is something to recall", async (t) => {
  const hub = await startHub(t);
  const { chat, engine, status } = await setUpCli(t, { honcho: false, env: hub.env });
  const request = async (type) => (await engine.request({ type })).ok;
  await say(chat, [FACT]);
  assert.equal(await request("modelOffer"), null);
  await chat().turn("Describe the warehouse", "This shelf holds spare parts. ".repeat(800));
  assert.match(await request("modelOffer"), /Download it/);
  assert.deepEqual([await request("modelOffer"), hub.requests], [null, 0]);
  assert.match((await request("modelDownload")).message, /model is here/);
  assert.notEqual((await status()).index.embedded, null);
});
