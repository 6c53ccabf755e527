// Honcho's routes within a workspace. A handler gives a body, or [status, body] through `reply`.

import * as rules from "./rules.js";
import { insertionTime, nearest } from "./workspace.js";

const { Refusal, crash, invalid, missing } = rules;
const MESSAGE_COLUMNS = ["metadata", "peer_id", "session_id", "created_at", "token_count"];
const CONCLUSION_COLUMNS = [
  "id",
  "observer_id",
  "observed_id",
  "session_id",
  "content",
  "created_at",
  "level",
];
const LEVELS = ["minimal", "low", "medium", "high", "max"];

export class Reply {
  constructor(status, body) {
    Object.assign(this, { status, body });
  }
}

function representation(facts, options) {
  const most = rules.number(options.max_conclusions, ["query", "max_conclusions"], 25);
  const top = rules.number(options.search_top_k, ["query", "search_top_k"], Math.ceil(most / 3));
  const near = options.search_query
    ? nearest(facts, options.search_query, options.search_max_distance ?? 1)
    : [];
  const newest = facts.toReversed().slice(0, options.search_query ? Math.max(0, most - top) : most);
  const chosen = [...new Set([...near.slice(0, top), ...newest])];
  chosen.sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const lines = chosen.map((one) => `[${one.created_at.slice(0, 19).replace("T", " ")}] ${one.content}\n`);
  return lines.length ? `## Explicit Observations\n\n${lines.join("")}` : "";
}

function checkMessage(message, at, { poison }) {
  const loc = ["body", "messages", at];
  const content = rules.text(message.content, [...loc, "content"], 0, 25_000).replaceAll("\0", "");
  const metadata = rules.metadata(message.metadata, [...loc, "metadata"]);
  if (rules.END_MARKER.test(content)) throw invalid("value_error", loc, message);
  if (!rules.LEGAL_ID.test(message.peer_id)) throw new Refusal(422, "A peer's name is no legal id");
  if (message.created_at && Number.isNaN(new Date(message.created_at).getTime())) {
    throw invalid("datetime_parsing", [...loc, "created_at"], message.created_at);
  }
  const poisoned = poison && content.includes(poison.text);
  if (poisoned && poison.status === 422) throw invalid("value_error", loc, message);
  if (poisoned || rules.FIM_MARKER.test(content)) throw crash();
  return { ...message, content, metadata };
}

function search(messages, { body, server }) {
  const query = rules.embeddable(body.query, ["body", "query"]);
  if (server.embeddingDown) throw crash();
  const found = nearest(messages.filter(rules.filter(body.filters, MESSAGE_COLUMNS)), query);
  return found.slice(0, rules.number(body.limit, ["body", "limit"], 10));
}

/** Rows that share a time come in another order in each answer. */
function newestFirst(rows) {
  const ranked = rows.map((row) => ({ row, time: rules.microseconds(row.created_at), luck: Math.random() }));
  return ranked.sort((a, b) => b.time - a.time || a.luck - b.luck).map(({ row }) => row);
}

const messagesOf = (w, session) => w.sessions.get(session)?.messages ?? [];
const allMessages = (w) => [...w.sessions.values()].flatMap((session) => session.messages);

function messageIn(w, session, id) {
  const found = messagesOf(w, session).find((message) => message.id === id);
  if (!found) throw missing(`Message ${id}`);
  return found;
}

function member(w, session, peer) {
  const flags = w.session(session).members.get(peer);
  if (!flags) throw missing(`Member ${peer}`);
  return flags;
}

function addPeers(w, session, peers) {
  for (const [peer, flags] of Object.entries(peers ?? {}))
    w.join(session, rules.id(peer, ["body", "peers"]), flags);
  return session.record;
}

/** The routes that create their workspace. The others answer as if it were empty. */
export const CREATING =
  /^(POST (peers|sessions|sessions\/:s\/(messages|peers)|peers\/:p\/chat)|PUT peers\/:p\/card)$/;

export const ROUTES = {
  "POST peers": ({ w, body }) => {
    const status = w.peers.has(rules.id(body.id, ["body", "id"])) ? 200 : 201;
    const peer = w.ensurePeer(body.id);
    if (body.metadata) peer.metadata = rules.metadata(body.metadata, ["body", "metadata"]);
    if (body.configuration) peer.configuration = body.configuration;
    return new Reply(status, peer);
  },
  "POST sessions": ({ w, body }) => {
    const status = w.sessions.has(rules.id(body.id, ["body", "id"])) ? 200 : 201;
    const session = w.ensureSession(body.id);
    if (body.metadata) session.record.metadata = rules.metadata(body.metadata, ["body", "metadata"]);
    Object.assign(session.record.configuration, body.configuration);
    return new Reply(status, addPeers(w, session, body.peers));
  },
  "POST sessions/list": ({ w, query }) => {
    const records = [...w.sessions.values()].map((session) => session.record);
    return rules.page(
      records.filter((record) => record.is_active),
      query,
    );
  },
  "POST peers/:p/sessions": ({ w, p, query }) => {
    const joined = [...w.sessions.values()].filter(
      ({ record, members }) => record.is_active && members.has(p),
    );
    return rules.page(
      joined.map(({ record }) => record),
      query,
    );
  },
  "DELETE sessions/:s": ({ w, s }) => {
    w.session(s).record.is_active = false;
    return new Reply(202, { message: "Session deleted successfully" });
  },
  "POST sessions/:s/peers": ({ w, s, body }) => addPeers(w, w.ensureSession(s), body),
  "GET sessions/:s/peers": ({ w, s, query }) =>
    rules.page(
      [...(w.sessions.get(s)?.members.keys() ?? [])].map((peer) => w.peer(peer)),
      query,
    ),
  "GET sessions/:s/peers/:p/config": ({ w, s, p }) => member(w, s, p),
  "PUT sessions/:s/peers/:p/config": ({ w, s, p, body }) => {
    const flags = member(w, s, p);
    for (const flag of ["observe_me", "observe_others"]) flags[flag] = body[flag] ?? flags[flag];
    return new Reply(204);
  },

  "POST sessions/:s/messages": ({ w, s, body, server }) => {
    const checked = rules
      .batch(body.messages, ["body", "messages"])
      .map((one, at) => checkMessage(one, at, server));
    if (!rules.LEGAL_ID.test(s) || !rules.LEGAL_ID.test(w.id)) throw crash();
    return new Reply(
      201,
      checked.map((message) => w.addMessage(s, message)),
    );
  },
  "POST sessions/:s/messages/list": ({ w, s, body, query }) =>
    rules.page(messagesOf(w, s).filter(rules.filter(body.filters, MESSAGE_COLUMNS)), query),
  "GET sessions/:s/messages/:m": ({ w, s, m }) => messageIn(w, s, m),
  "PUT sessions/:s/messages/:m": ({ w, s, m, body }) => {
    const metadata = rules.metadata(body.metadata, ["body", "metadata"]);
    return Object.assign(messageIn(w, s, m), body.metadata && { metadata });
  },
  "POST sessions/:s/search": (call) => search(messagesOf(call.w, call.s), call),
  "POST peers/:p/search": (call) =>
    search(
      allMessages(call.w).filter((one) => one.peer_id === call.p),
      call,
    ),
  "POST search": (call) => search(allMessages(call.w), call),

  "GET sessions/:s/summaries": ({ w, s }) => ({
    id: s,
    short_summary: w.sessions.get(s)?.summary ?? null,
    long_summary: null,
  }),
  "GET sessions/:s/context": ({ w, s, query }) => {
    const { peer_target: target, peer_perspective: observer = target } = query;
    if (observer && !target) throw new Refusal(422, "peer_perspective needs peer_target");
    if (observer) w.peer(observer);
    let tokens = rules.number(query.tokens, ["query", "tokens"], 100_000, Number.NEGATIVE_INFINITY, 100_000);
    const summary = (query.summary !== "false" && w.sessions.get(s)?.summary) || null;
    const all = messagesOf(w, s);
    const since = all.slice(
      Math.max(
        0,
        all.findIndex((one) => one.id === summary?.message_id),
      ),
    );
    const fits = (message) => {
      tokens -= message.token_count;
      return tokens >= 0;
    };
    return {
      id: s,
      messages: since.toReversed().filter(fits).reverse(),
      summary,
      peer_representation: observer ? representation(w.collection(observer, target), query) : null,
      peer_card: observer ? w.card(observer, target) : null,
    };
  },
  "GET peers/:p/context": ({ w, p, query }) => ({
    peer_id: w.peer(p).id,
    target_id: query.target ?? p,
    representation: representation(w.collection(p, query.target), { max_conclusions: 100, ...query }),
    peer_card: w.card(p, query.target),
  }),
  "POST peers/:p/representation": ({ w, p, body }) => ({
    representation: representation(w.collection(p, body.target ?? p), body),
  }),
  "GET peers/:p/card": ({ w, p, query }) => ({ peer_card: w.card(w.peer(p).id, query.target) }),
  "PUT peers/:p/card": ({ w, p, query, body }) => {
    if (!Array.isArray(body.peer_card)) throw invalid("list_type", ["body", "peer_card"], body.peer_card);
    w.setCard(p, query.target, body.peer_card);
    return { peer_card: body.peer_card };
  },
  "POST peers/:p/chat": ({ w, p, body }) => {
    rules.text(body.query, ["body", "query"], 1, 10_000);
    if (!LEVELS.includes(body.reasoning_level ?? "low"))
      throw invalid("literal_error", ["body", "reasoning_level"]);
    w.ensurePeer(p);
    if (body.target) w.peer(body.target);
    if (body.session_id) w.session(body.session_id);
    const facts = w.collection(p, body.target ?? p).map((one) => one.content);
    return { content: facts.length ? `It seems that ${facts.join("; ")}` : null };
  },

  "POST conclusions": ({ w, body, server }) => {
    for (const [at, one] of rules.batch(body.conclusions, ["body", "conclusions"]).entries()) {
      rules.embeddable(one.content, ["body", "conclusions", at, "content"], 65_535);
      w.peer(one.observer_id);
      w.peer(one.observed_id);
      if (one.session_id) w.session(one.session_id);
    }
    if (server.embeddingDown) throw crash();
    const created_at = insertionTime();
    return new Reply(
      201,
      body.conclusions.map((one) => w.conclude({ ...one, created_at })),
    );
  },
  "POST conclusions/list": ({ w, body, query }) =>
    rules.page(newestFirst(w.conclusions.filter(rules.filter(body.filters, CONCLUSION_COLUMNS))), query),
  "POST conclusions/query": ({ w, body, server }) => {
    const query = rules.embeddable(body.query, ["body", "query"]);
    const top = rules.number(body.top_k, ["body", "top_k"], 10);
    const distance = rules.number(body.distance, ["body", "distance"], 1, 0, 1);
    if (!body.filters?.observer_id || !body.filters.observed_id)
      throw new Refusal(422, "The pair is required");
    if (server.embeddingDown) throw crash();
    return nearest(
      w.conclusions.filter(rules.filter(body.filters, CONCLUSION_COLUMNS)),
      query,
      distance,
      server.distances,
    ).slice(0, top);
  },
  "DELETE conclusions/:c": ({ w, c }) => {
    const at = w.conclusions.findIndex((one) => one.id === c);
    if (at < 0) throw missing(`Conclusion ${c}`);
    w.conclusions.splice(at, 1);
    return new Reply(204);
  },
  "GET queue/status": ({ w }) => ({
    total_work_units: w.underived.length,
    completed_work_units: 0,
    in_progress_work_units: 0,
    pending_work_units: w.underived.length,
    sessions: null,
  }),
};
