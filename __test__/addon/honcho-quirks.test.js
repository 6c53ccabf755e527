// What a real Honcho does that an idealised one would not.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { onPath } from "../../scripts/lib/run.js";
import { makeKey, setUpCli } from "../support/cli.js";
import { configFor, contents, SESSION, setUp } from "../support/engine.js";
import { makeHome } from "../support/home.js";
import { startBackend } from "../support/honcho/backend.js";
import { createOAuth } from "../support/oauth.js";
import { until } from "../support/wait.js";

const KEY = makeKey("s");
const ABOUT_ANN = { observer_id: "ann", observed_id: "ann" };
const facts = (count, from = 0) => Array.from({ length: count }, (_, at) => `Ann owns item ${from + at}`);

describe("conclusions that share a time", () => {
  test("are all exported, and any of them can be forgotten", async (t) => {
    const backend = await startBackend(t);
    const { json } = await setUpCli(t, { honcho: false, config: backend.config() });
    await backend.call("POST", "peers", { id: "ann" });
    const made = [];
    for (const size of [30, 100, 70, 100, 30]) {
      const conclusions = facts(size, made.length).map((content) => ({ content, ...ABOUT_ANN }));
      made.push(...(await backend.call("POST", "conclusions", { conclusions })));
    }
    assert.deepEqual(contents((await json(["export"])).conclusions).sort(), contents(made).sort());
    for (const { id, content } of [made[40], made[220]]) {
      assert.equal((await json(["forget", id])).kind, "conclusion");
      assert.equal((await backend.call("POST", "conclusions/list", { filters: { content } })).total, 0);
    }
  });

  test("are all exported when they fill several pages", async (t) => {
    const { honcho, json } = await setUpCli(t);
    for (const content of facts(330))
      honcho.workspace().conclude({ content, ...ABOUT_ANN, created_at: "2026-01-01T00:00:00Z" });
    assert.deepEqual(contents((await json(["export"])).conclusions).sort(), facts(330).sort());
  });
});

describe("a scoped key", () => {
  const setup = ({ honcho, json }, ...more) =>
    json(["setup", "--url", honcho.url, "--key-stdin", ...more], { input: KEY });

  for (const scope of [{ keyPeer: "ann" }, { keySession: SESSION }]) {
    test(`with ${Object.keys(scope)} is refused by setup, and named by doctor`, async (t) => {
      const world = await setUpCli(t, {
        honcho: { key: KEY, keyWorkspace: "opencode", ...scope },
        config: {},
      });
      const { code, error } = await setup(world);
      assert.equal(code, 4);
      assert.match(error, /limited to one peer or session/);
      assert.doesNotMatch(world.configText(), /apiKey/);
      world.configure();
      const { findings } = await world.json(["doctor"]);
      assert.match(findings.find(({ check }) => check === "credential").message, /one peer or session/);
    });
  }

  test("for another workspace is set up by naming that workspace", async (t) => {
    const world = await setUpCli(t, { honcho: { key: KEY, keyWorkspace: "team" }, config: {} });
    const { code, error } = await setup(world);
    assert.equal(code, 4);
    assert.match(error, /not for the workspace opencode.*--workspace/);
    assert.equal((await setup(world, "--workspace", "team")).code, 0);
    assert.equal((await world.json(["remember", "Ann likes tea"])).code, 0);
    assert.deepEqual(contents(world.honcho.workspace("team").conclusions), ["Ann likes tea"]);
  });
});

test("a request that meets the close of an idle connection costs nothing", async (t) => {
  const { honcho, chat, notices, drained } = await setUp(t, { timeScale: 1 });
  const talk = chat();
  await talk.turn("Good morning");
  await drained();
  honcho.workspace().conclude({ content: "Ann deploys with kamal", ...ABOUT_ANN });
  await sleep(honcho.idleLimit + 100);
  assert.match(await talk.turn("How does Ann deploy, with kamal?"), /deploys with kamal/);
  await drained();
  assert.equal(honcho.messages().length, 4);
  assert.deepEqual(honcho.requestsTo("POST sessions/:s/messages/list"), [], "no write was left in doubt");
  assert.deepEqual(notices, []);
});

test("a refused query is no outage", async (t) => {
  const { honcho, chat, notices, status } = await setUp(t);
  honcho.workspace().conclude({ content: "Ann deploys with kamal", ...ABOUT_ANN });
  const refuse = () => honcho.fault({ on: "POST conclusions/query", status: 422, times: 1 });
  refuse();
  const talk = chat();
  await talk.turn("Good morning");
  honcho.workspace().conclude({ content: "Ann monitors with grafana", ...ABOUT_ANN });
  assert.match(await talk.turn("Is it grafana that Ann monitors with?"), /monitors with grafana/);
  assert.deepEqual([notices, (await status()).trouble], [[], null]);
  refuse();
  const { output } = await talk.call("honcho_search", { query: "kamal" });
  assert.match(output, /because Honcho refused the request/);
});

describe("a token that is refused before its time", () => {
  async function signedIn(t) {
    const server = createOAuth();
    const oauth = Object.assign((...request) => server.handle(...request), { accepts: server.accepts });
    const world = await setUp(t, { honcho: { oauth } });
    const grant = server.grant(world.honcho.url);
    world.home.configure({ ...configFor(world.honcho), oauth: grant });
    return { ...world, server, grant };
  }

  test("is renewed once, and the turn goes on", async (t) => {
    const { honcho, chat, notices, drained, server, grant } = await signedIn(t);
    server.expire(grant.accessToken);
    await chat().turn("Good morning");
    await drained();
    assert.deepEqual([honcho.messages().length, server.refreshes, server.revocations], [2, 1, 0]);
    assert.deepEqual(notices, []);
  });

  test("is not renewed again and again when its successor is refused too", async (t) => {
    const { honcho, chat, server } = await signedIn(t);
    honcho.fault({ status: 401, body: { detail: "Invalid JWT" } });
    await chat().turn("Good morning");
    await until(() => honcho.requestsTo("POST sessions").length > 4);
    assert.equal(server.refreshes, 1);
  });
});

for (const [observationMode, observers] of [
  ["unified", ["ann"]],
  ["directional", ["ann", "opencode"]],
]) {
  test(`in ${observationMode} mode, what the user says is derived for ${observers.join(" and ")}`, async (t) => {
    const { honcho, chat, drained } = await setUp(t, { settings: { observationMode } });
    const workspace = honcho.workspace();
    workspace.join(workspace.ensureSession(SESSION), "opencode", { observe_others: true });
    await chat().turn("I deploy with kamal");
    await drained();
    workspace.derive();
    assert.deepEqual(workspace.conclusions.map(({ observer_id }) => observer_id).sort(), observers);
  });
}

test("an authority in NODE_EXTRA_CA_CERTS is trusted", {
  skip: !onPath("openssl") && "needs openssl",
}, async (t) => {
  const files = makeHome();
  t.after(() => files.remove());
  const read = (name) => readFileSync(join(files.path, name), "utf8");
  function certify(name, more = "") {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`;
    const words = `${request} -keyout ${name}.key -out ${name}.pem ${more}`.trim().split(" ");
    execFileSync("openssl", words, { cwd: files.path, stdio: "ignore" });
    return read(`${name}.pem`);
  }
  const [other, office] = [certify("other"), certify("office")];
  const leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  const cert = certify("honcho", `-CA office.pem -CAkey office.key ${leaf}`);
  const { honcho, json } = await setUpCli(t, { honcho: { tls: { cert, key: read("honcho.key") } } });

  for (const NODE_EXTRA_CA_CERTS of [join(files.path, "other.pem"), join(files.path, "missing.pem")]) {
    const { live } = await json(["status"], { env: { NODE_EXTRA_CA_CERTS } });
    assert.match(live.error, /certificate.*NODE_EXTRA_CA_CERTS/);
  }
  const damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  const env = { NODE_EXTRA_CA_CERTS: files.write("bundle.pem", `# Ours\n${other}${damaged}${office}`) };
  assert.equal((await json(["remember", "Ann likes tea"], { env })).code, 0);
  assert.deepEqual(contents(honcho.workspace().conclusions), ["Ann likes tea"]);
});

test("a saved conclusion outlasts the deriver and its session", async (t) => {
  const { honcho, chat, drained } = await setUp(t);
  const [talk, workspace, content] = [chat(), honcho.workspace(), "I deploy with kamal"];
  workspace.conclude({ content, ...ABOUT_ANN, session_id: SESSION });
  await talk.tool("honcho_create_conclusion", { content });
  await talk.turn(content);
  await drained();
  workspace.derive();
  assert.deepEqual(contents(workspace.conclusions), [content, `ann said: ${content}`]);
  workspace.purge(SESSION);
  assert.deepEqual(contents(workspace.conclusions), [content]);
});

test("the profile has what lasts, however many conclusions are newer", async (t) => {
  const { honcho, chat } = await setUp(t);
  const conclude = (content, day) =>
    honcho
      .workspace()
      .conclude({ content, observer_id: "ann", observed_id: "ann", created_at: `${day}T00:00:00Z` });
  conclude("The user always prefers tabs", "2024-01-01");
  for (let at = 0; at < 60; at++) conclude(`ann asked about ticket ${at}`, "2025-01-01");
  const one = chat();
  await one.prompt("Good morning");
  assert.match((await one.step()).system, /always prefers tabs/);
});
