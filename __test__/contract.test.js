// Replays exchanges recorded from a real Honcho against the double. They are not part of this project:
// HONCHO_EXCHANGES names the file, which by default is looked for beside the checkout.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { startHoncho } from "./support/honcho/index.js";

const file =
  process.env.HONCHO_EXCHANGES ?? new URL("../../shared/reference/honcho-exchanges.json", import.meta.url);
const skip = !existsSync(file) && "the recorded exchanges are not here";

/** Streaming and listing workspaces, which the plugin never does. */
const isUnused = ({ body, path }) => body?.stream || path === "/v3/workspaces/list";
const expand = (_, value) => (value?.$repeat ? value.$repeat[0].repeat(value.$repeat[1]) : value);

/** Hides what the server chooses. An error keeps its kind and place, but not its wording. */
function mask(response, sent) {
  return JSON.parse(JSON.stringify(response), (key, value) => {
    if (key === "detail")
      return Array.isArray(value) ? value.map(({ type, loc }) => ({ type, loc })) : "text";
    if (key === "token_count" || (key === "created_at" && !sent.includes(value))) return key;
    if (typeof value !== "string") return value;
    return /^[\w-]{21}$/.test(value) && key.endsWith("id")
      ? "id"
      : value.replace(/\[[\d :-]{19}\]/g, "[time]");
  });
}

/** For answers that depend on a model. */
function shape(value) {
  if (Array.isArray(value)) return value.slice(0, 1).map(shape);
  if (value === null || typeof value !== "object") return value === null ? null : typeof value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shape(inner)]));
}

test("the double answers as the real server did", { skip }, async (t) => {
  const exchanges = JSON.parse(readFileSync(file, "utf8"), expand).filter((one) => !isUnused(one));
  const sent = JSON.stringify(exchanges.map(({ body }) => body));
  const honcho = await startHoncho({ key: "valid" });
  t.after(() => honcho.stop());
  const answers = new Map();
  for (const exchange of exchanges) {
    await t.test(exchange.name, async () => {
      const { method, body, raw_body, auth, id_from } = exchange;
      if (exchange.wait) honcho.workspace("contract").derive();
      honcho.keyWorkspace = auth === "other-workspace" ? "other" : "contract";
      const headers = { "content-type": "application/json" };
      if (auth !== "none") headers.authorization = `Bearer ${auth === "invalid" ? "wrong" : "valid"}`;
      const path = id_from ? exchange.path.replace(/[^/]+$/, answers.get(id_from)[0].id) : exchange.path;
      const response = await fetch(honcho.url + path, {
        method,
        headers,
        body: raw_body ?? (body ? JSON.stringify(body) : undefined),
      });
      const answer = JSON.parse((await response.text()) || "null");
      answers.set(exchange.name, answer);

      assert.equal(response.status, exchange.status);
      const [actual, expected] = [answer, exchange.response].map((one) => {
        if (exchange.unordered) one.items.sort((a, b) => a.id.localeCompare(b.id));
        return exchange.model ? shape(one) : mask(one, sent);
      });
      assert.deepEqual(actual, expected);
    });
  }
});
