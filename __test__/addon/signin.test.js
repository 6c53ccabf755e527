// login, logout and token refresh, through the command line.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { makeKey, NEEDS_TERMINAL, setUpCli } from "../support/cli.js";
import { configFor } from "../support/engine.js";
import { createOAuth } from "../support/oauth.js";
import { until } from "../support/wait.js";

const KEY = makeKey("a");

/** With `grant`, the home starts signed in. `beforeToken` can hold a token request up. */
async function hosted(t, { grant, apiKey, beforeToken } = {}) {
  const server = createOAuth();
  async function oauth(request, response, body) {
    if (request.url === "/oauth/token") await beforeToken?.();
    return server.handle(request, response, body);
  }
  const world = await setUpCli(t, {
    honcho: { key: KEY, oauth: Object.assign(oauth, { accepts: server.accepts }) },
  });
  const { honcho, home } = world;
  home.configure({ ...configFor(honcho), apiKey, oauth: grant && server.grant(honcho.url, grant) });

  /** Starts a login, and gives the first match of `pattern` in what it prints. */
  async function login(argv, pattern) {
    const child = world.start(["login", ...argv]);
    let printed = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (printed += chunk));
    const ended = once(child, "close").then(([code]) => ({ code, printed }));
    const [shown] = await until(() => printed.match(pattern));
    return { child, shown, ended, printed: () => printed };
  }
  const saved = () => JSON.parse(world.configText());
  const isConnected = async () => (await world.json(["status"])).live.connected;
  return { ...world, server, login, saved, isConnected };
}

test("signing in to another server leaves the first one's key and sign-in where they are", async (t) => {
  const { home, honcho, server, login, saved, run } = await hosted(t);
  const first = `${honcho.url}/first`;
  const root = { baseUrl: first, apiKey: makeKey("first"), oauth: server.grant(first, {}) };
  home.configure({ ...configFor(honcho), ...root });
  const { shown, ended } = await login(["--device", "--url", honcho.url], /(?<=the code )\S+/);
  server.approve(shown);
  assert.equal((await ended).code, 0);
  const { baseUrl, apiKey, oauth, hosts } = saved();
  assert.deepEqual({ baseUrl, apiKey, oauth }, root);
  assert.equal((await run(["status"])).code, 0);

  Object.assign(hosts.opencode.oauth, { accessExpiresAt: 1, refreshToken: "withdrawn" });
  home.configure({ ...saved(), hosts });
  assert.equal((await run(["status"])).code, 4);
  assert.ok(honcho.requests.every(({ headers }) => !headers.authorization?.includes(root.apiKey)));
  await run(["logout"]);
  assert.deepEqual([saved().oauth, saved().hosts.opencode.oauth], [root.oauth, undefined]);
});

test("a shared sign-in can still be revoked after signing out here alone", async (t) => {
  const { run, saved } = await hosted(t, { grant: {} });
  await run(["logout"]);
  assert.ok(saved().oauth);
  assert.match((await run(["logout", "--revoke"])).stdout, /is revoked/);
  assert.equal(saved().oauth, undefined);
});

describe("refresh", () => {
  test("four processes with one expired token refresh once", async (t) => {
    // Held up, so that the others arrive while the first refresh is under way.
    const { server, json, saved, honcho } = await hosted(t, {
      grant: { expiresIn: -10 },
      beforeToken: () => sleep(1_500),
    });
    const expired = saved().oauth;
    const results = await Promise.all([1, 2, 3, 4].map(() => json(["status"])));
    assert.deepEqual(
      results.map(({ code }) => code),
      [0, 0, 0, 0],
    );
    assert.deepEqual([server.refreshes, server.revocations], [1, 0]);
    const renewed = saved().oauth;
    assert.notEqual(renewed.refreshToken, expired.refreshToken);
    const tokens = honcho.requests
      .filter(({ path }) => path.startsWith("/v3"))
      .map(({ headers }) => headers.authorization);
    assert.deepEqual([...new Set(tokens)], [`Bearer ${renewed.accessToken}`]);
  });

  test("a sign-in that has ended says to log in again", async (t) => {
    const { run, home, saved } = await hosted(t, { grant: { expiresIn: -10 } });
    home.configure({ ...saved(), oauth: { ...saved().oauth, refreshToken: "withdrawn" } });
    const { code, stdout } = await run(["status"]);
    assert.equal(code, 4);
    assert.match(stdout, /`opencode-honcho login`/);
  });

  test("a token is never sent to another host", async (t) => {
    const { run, home, honcho, saved } = await hosted(t, { grant: {} });
    const oauth = { ...saved().oauth, host: `${honcho.url}/elsewhere` };
    home.configure({ ...saved(), oauth });
    assert.equal((await run(["status"])).code, 4);
    assert.ok(!JSON.stringify(honcho.requests).includes(oauth.accessToken));
  });
});

describe("login", () => {
  const PAGE = /http:\S+authorize\S+(?=\n)/;

  test("through a browser on this machine", async (t) => {
    const { login, saved, isConnected } = await hosted(t);
    const { shown, ended } = await login([], PAGE);
    assert.match(await (await fetch(shown)).text(), /Signed in/);
    const { code, printed } = await ended;
    assert.deepEqual([code, await isConnected()], [0, true]);
    for (const token of [saved().oauth.accessToken, saved().oauth.refreshToken])
      assert.ok(!printed.includes(token));
  });

  test("over SSH, by pasting the address back", async (t) => {
    const { login, isConnected } = await hosted(t);
    const { child, shown, ended, printed } = await login(["--no-browser"], PAGE);
    child.stdin.write(`${shown.split("?")[0]}\n`);
    await until(() => printed().includes("not the address"));
    child.stdin.write(`${(await fetch(shown, { redirect: "manual" })).headers.get("location")}\n`);
    assert.deepEqual([(await ended).code, await isConnected()], [0, true]);
  });

  test("by device code, at an address that is not saved yet", async (t) => {
    const { login, server, home, honcho, isConnected, configText } = await hosted(t);
    home.configure("{}");
    for (const [approved, code] of [
      [false, 4],
      [true, 0],
    ]) {
      assert.equal(configText(), "{}");
      const { shown, ended } = await login(["--device", "--url", honcho.url], /(?<=the code )\S+(?=\n)/);
      server.approve(shown, approved);
      assert.equal((await ended).code, code);
    }
    assert.equal(await isConnected(), true);
  });

  test("with a key, which is checked first", async (t) => {
    const { run, saved, isConnected } = await hosted(t);
    const wrong = await run(["login", "--key"], { input: makeKey("b") });
    assert.deepEqual([wrong.code, saved().apiKey], [4, undefined]);
    assert.equal((await run(["login", "--key"], { input: KEY })).code, 0);
    assert.equal(await isConnected(), true);
  });

  test("is refused where it could not work", async (t) => {
    const { run } = await setUpCli(t);
    const keysOnly = await run(["login"]);
    assert.equal(keysOnly.code, 1);
    assert.match(keysOnly.stderr, /login --key/);
    assert.match(
      (await run(["login"], { env: { HONCHO_API_KEY: KEY } })).stderr,
      /HONCHO_API_KEY would override/,
    );
  });
});

describe("logout", () => {
  test("leaves a shared sign-in and a root key to the other tools", async (t) => {
    const { run, saved, server, isConnected } = await hosted(t, { grant: {}, apiKey: KEY });
    const before = saved();
    assert.equal((await run(["logout"])).code, 0);
    assert.deepEqual([saved().apiKey, saved().oauth, server.revocations], [KEY, before.oauth, 0]);
    assert.equal(await isConnected(), false);
  });

  test("--revoke ends the sign-in for every tool", async (t) => {
    const { run, saved, server } = await hosted(t, { grant: {}, apiKey: KEY });
    assert.match((await run(["logout", "--revoke"])).stdout, /revoked/);
    assert.deepEqual([saved().apiKey, saved().oauth, server.revocations], [KEY, undefined, 1]);
  });

  test("on a terminal it asks before revoking", NEEDS_TERMINAL, async (t) => {
    const { terminal, server } = await hosted(t, { grant: {} });
    const screen = await terminal(["logout"]);
    await screen.waitFor("sign them out too?");
    assert.equal(server.revocations, 0);
    await screen.answer("[y/N]", "y");
    await screen.waitFor("exit 0");
    assert.equal(server.revocations, 1);
  });

  test("fails while a variable still holds a key", async (t) => {
    const { run } = await hosted(t);
    const { code, stdout } = await run(["logout"], { env: { HONCHO_API_KEY: KEY } });
    assert.equal(code, 1);
    assert.match(stdout, /HONCHO_API_KEY is still in use/);
  });
});
