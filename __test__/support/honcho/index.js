// A strict double of Honcho 3.0.12 on loopback, with switchable faults.
//
// `honcho.fault(rule)` adds a rule and gives a function that removes it. A rule applies to requests
// whose `route` (such as "POST sessions/:s/messages") equals `on`, or that `on(request)` accepts, or to
// all; and to the next `times` of them, or to every one. It has one of:
//   status (with headers, html or body)   answers so, storing nothing
//   hang: true                            never answers, storing nothing
//   delay: ms                             answers late
//   drop: "before" | "after"              cuts the connection before or after the commit
//   drop: ms                              cuts the connection, and commits that much later
//   after: { status, html }               commits, and then answers so, as a proxy might

import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CREATING, Reply, ROUTES } from "./routes.js";
import * as rules from "./rules.js";
import { Workspace } from "./workspace.js";

export const ADD_MESSAGES = "POST sessions/:s/messages";

const MATCHERS = Object.keys(ROUTES).map((route) => {
  const [method, path] = route.split(" ");
  return {
    route,
    method,
    pattern: new RegExp(`^/v3/workspaces/(?<w>[^/]+)/${path.replace(/:(\w)/g, "(?<$1>[^/]+)")}$`),
  };
});

class Honcho {
  /** Every request that arrived: method, path, route, headers, text, body. */
  requests = [];
  workspaces = new Map();
  /** Added to every request, in milliseconds. */
  latency = 0;
  /** Searches and new conclusions give 500. */
  embeddingDown = false;
  /** How far its embedding model puts a conclusion from a query that is the same, and from an unrelated one. */
  distances = [0, 1];
  /** `{ text, status }`: a batch with a message that contains `text` gives 500, or 422. */
  poison = undefined;
  /** A request on a connection that was idle for this long meets the server's close, and is never read. */
  idleLimit = 5000;
  #rules = [];
  #idleSince = new WeakMap();
  #server;

  /**
   * `key` turns authentication on; `keyWorkspace` scopes it, and `keyPeer` or `keySession` narrows it further.
   * `oauth` is a handler to try first, whose `accepts(token)` admits more tokens. `prefix` is a proxy's path.
   * `tls` is a key and its certificate. `record: false` keeps no requests.
   */
  constructor(options) {
    Object.assign(this, { prefix: "", record: true }, options);
    // Idle connections stay open past the limit, so that a client which reuses one always loses the race.
    this.#server = (this.tls ? createTlsServer : createServer)(
      { keepAliveTimeout: 60_000, ...this.tls },
      (req, res) => this.#serve(req, res).catch(() => res.destroy()),
    );
  }

  /** Also comes back on the same port after `stop`. */
  async start() {
    await once(this.#server.listen(this.port ?? 0, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
    this.url = `${this.tls ? "https" : "http"}://127.0.0.1:${this.port}${this.prefix}`;
    return this;
  }

  /** Connections are refused from here on. The data stays. */
  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  fault(rule) {
    const active = { times: Number.POSITIVE_INFINITY, ...rule };
    this.#rules.push(active);
    return () => {
      active.times = 0;
    };
  }

  /** For seeding and reading state directly. */
  workspace(id = "opencode") {
    if (!this.workspaces.has(id)) this.workspaces.set(id, new Workspace(id));
    return this.workspaces.get(id);
  }

  /** The messages of every session that has not been deleted, in order within each. */
  messages(workspace = "opencode") {
    const sessions = [...(this.workspaces.get(workspace)?.sessions.values() ?? [])];
    return sessions.flatMap(({ record, messages }) => (record.is_active ? messages : []));
  }

  requestsTo(route) {
    return this.requests.filter((request) => request.route === route);
  }

  async #serve(req, res) {
    const { socket } = req;
    if (performance.now() - this.#idleSince.get(socket) >= this.idleLimit) return res.destroy();
    res.on("finish", () => this.#idleSince.set(socket, performance.now()));
    const request = this.#describe(req, await text(req));
    if (this.record) this.requests.push(request);
    if (await this.oauth?.(req, res, request.text)) return;
    this.#rules = this.#rules.filter((rule) => rule.times > 0);
    const applies = ({ on }) => !on || (typeof on === "function" ? on(request) : on === request.route);
    const rule = this.#rules.find(applies) ?? { times: 1 };
    rule.times--;
    if (this.latency || rule.delay) await sleep(this.latency + (rule.delay ?? 0));
    if (rule.hang) return;
    if (rule.status) return send(res, rule);
    if (rule.drop === undefined) {
      const reply = this.#answer(request);
      return send(res, rule.after ?? reply);
    }
    if (rule.drop === "after") this.#answer(request);
    res.destroy();
    if (typeof rule.drop === "number") setTimeout(() => this.#answer(request), rule.drop);
  }

  #describe({ method, url, headers }, text) {
    const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
    const path = pathname.startsWith(this.prefix) ? pathname.slice(this.prefix.length) : "";
    const matches = MATCHERS.filter(({ pattern }) => pattern.test(path));
    const match = matches.find((one) => one.method === method);
    const request = {
      method,
      url,
      path,
      headers,
      text,
      at: Date.now(),
      query: Object.fromEntries(searchParams),
    };
    try {
      request.body = text ? JSON.parse(text) : {};
    } catch {}
    const route = match?.route ?? `${method} ${path}`;
    return {
      ...request,
      route,
      params: match?.pattern.exec(path).groups,
      wrongMethod: !match && matches.length > 0,
    };
  }

  #answer(request) {
    try {
      const result = this.#handle(request);
      return result instanceof Reply ? result : new Reply(200, result);
    } catch (error) {
      if (error instanceof rules.Refusal) return new Reply(error.status, { detail: error.detail });
      console.error(error);
      return new Reply(500, { detail: "The double has a fault" });
    }
  }

  #handle({ route, params, body, query, headers, text, wrongMethod }) {
    if (route === "GET /health") return { status: "ok" };
    const creating = route === "POST /v3/workspaces";
    if (wrongMethod) throw new rules.Refusal(405, "Method Not Allowed");
    if (!params && !creating) throw new rules.Refusal(404, "Not Found");
    this.#authenticate(headers.authorization?.replace(/^Bearer /, ""), route, params ?? { w: body?.id });
    if (!body) throw rules.invalid("json_invalid", ["body", 1], {});
    if (text && !headers["content-type"]?.startsWith("application/json")) {
      throw rules.invalid("model_attributes_type", ["body"], text);
    }
    if (creating) {
      if (this.workspaces.has(rules.id(body.id, ["body", "id"]))) return this.workspace(body.id).record;
      this.workspace(body.id).record.metadata = rules.metadata(body.metadata, ["body", "metadata"]);
      return new Reply(201, this.workspace(body.id).record);
    }
    const known = CREATING.test(route) || this.workspaces.has(params.w);
    const w = known ? this.workspace(params.w) : new Workspace(params.w);
    return ROUTES[route]({ ...params, w, body, query, server: this });
  }

  #authenticate(token, route, { w, s, p }) {
    if (!this.key && !this.oauth) return;
    if (!token) throw new rules.Refusal(401, "No access token provided");
    if (token !== this.key && !this.oauth?.accepts(token)) throw new rules.Refusal(401, "Invalid JWT");
    const inWorkspace = !this.keyWorkspace || this.keyWorkspace === w;
    // These routes look at the key's workspace alone.
    if (["POST /v3/workspaces", "POST peers", "POST sessions"].includes(route)) {
      if (!inWorkspace) throw new rules.Refusal(401, "Unauthorized access to resource");
    } else if (
      !inWorkspace ||
      (this.keySession ? this.keySession !== s : this.keyPeer && this.keyPeer !== p)
    ) {
      throw new rules.Refusal(401, "JWT not permissioned for this resource");
    }
  }
}

function send(res, { status, headers, html, body = { detail: "An unexpected error occurred" } }) {
  res.writeHead(status, { "content-type": html ? "text/html" : "application/json", ...headers });
  res.end(status === 204 ? undefined : html ? "<html><body>Gateway</body></html>" : JSON.stringify(body));
}

export function startHoncho(options = {}) {
  return new Honcho(options).start();
}
