// One workspace's data, with the side effects that the real server has.

import { randomBytes } from "node:crypto";
import { countTokens, missing, Refusal } from "./rules.js";

const newId = () => randomBytes(16).toString("base64url").slice(0, 21);
export const timestamp = (time = Date.now()) => new Date(time).toISOString().replace(".000Z", "Z");

let lastInsertion = 0;

/** The time of a transaction, which no other shares. */
export function insertionTime() {
  lastInsertion = Math.max(Date.now() * 1000, lastInsertion + 1);
  const time = new Date(Math.floor(lastInsertion / 1000)).toISOString();
  return time.replace("Z", `${String(lastInsertion % 1000).padStart(3, "0")}Z`);
}

const words = (text) => new Set(text.toLowerCase().match(/[a-z0-9]{4,}|[^\0-\x7f]/g));

/** Stands in for embeddings: near when a word is shared, and nearer the more are. */
export function nearest(rows, query, furthest = 1, [same, unrelated] = [0, 1]) {
  const asked = words(query);
  const distance = (row) => 1 / (1 + [...words(row.content)].filter((word) => asked.has(word)).length);
  const ranked = rows
    .map((row) => ({ row, distance: same + (unrelated - same) * distance(row) }))
    .filter((one) => one.distance <= furthest);
  return ranked.sort((a, b) => a.distance - b.distance).map(({ row }) => row);
}

export class Workspace {
  peers = new Map();
  sessions = new Map();
  cards = new Map();
  conclusions = [];
  underived = [];

  constructor(id, metadata = {}) {
    this.id = id;
    this.record = { id, metadata, configuration: {}, created_at: timestamp() };
  }

  #record(id) {
    return { id, workspace_id: this.id, metadata: {}, configuration: {}, created_at: timestamp() };
  }

  ensurePeer(id) {
    if (!this.peers.has(id)) this.peers.set(id, this.#record(id));
    return this.peers.get(id);
  }

  peer(id) {
    if (!this.peers.has(id)) throw missing(`Peer ${id}`);
    return this.peers.get(id);
  }

  ensureSession(id) {
    if (!this.sessions.has(id)) {
      const record = { ...this.#record(id), is_active: true };
      this.sessions.set(id, { record, members: new Map(), messages: [], summary: null });
    }
    return this.session(id);
  }

  session(id) {
    if (!this.sessions.get(id)?.record.is_active) throw missing(`Session ${id}`);
    return this.sessions.get(id);
  }

  /** A member keeps the flags that it first joined with. */
  join(session, peer, flags) {
    this.ensurePeer(peer);
    if (session.members.has(peer)) return;
    if (
      flags?.observe_others &&
      [...session.members.values()].filter((one) => one.observe_others).length >= 10
    ) {
      throw new Refusal(400, "Too many observers");
    }
    session.members.set(peer, { observe_me: null, observe_others: null, ...flags });
  }

  addMessage(sessionId, { content, peer_id, metadata = {}, created_at, configuration }) {
    const session = this.ensureSession(sessionId);
    this.join(session, peer_id);
    const message = {
      id: newId(),
      content,
      peer_id,
      session_id: sessionId,
      workspace_id: this.id,
      metadata,
      created_at: timestamp(created_at ?? undefined),
      token_count: countTokens(content),
    };
    session.messages.push(message);
    if (this.isObserved(sessionId, peer_id) && configuration?.reasoning?.enabled !== false)
      this.underived.push(message);
    return message;
  }

  isObserved(sessionId, peer) {
    const flag = this.sessions.get(sessionId).members.get(peer).observe_me;
    return flag ?? this.peers.get(peer).configuration.observe_me ?? true;
  }

  conclude({ content, observer_id, observed_id, session_id = null, created_at = insertionTime() }) {
    this.ensurePeer(observer_id);
    this.ensurePeer(observed_id);
    const conclusion = {
      id: newId(),
      content,
      observer_id,
      observed_id,
      session_id,
      level: "explicit",
      created_at,
    };
    this.conclusions.push(conclusion);
    return conclusion;
  }

  collection(observer, observed = observer) {
    return this.conclusions.filter((one) => one.observer_id === observer && one.observed_id === observed);
  }

  setCard(observer, observed, card) {
    this.ensurePeer(observer);
    this.cards.set(`${observer} ${observed ?? observer}`, card);
  }

  card(observer, observed) {
    return this.cards.get(`${observer} ${observed ?? observer}`) ?? null;
  }

  summarise(sessionId, content) {
    const session = this.ensureSession(sessionId);
    session.summary = {
      content,
      message_id: session.messages.at(-1)?.id ?? newId(),
      summary_type: "honcho_chat_summary_short",
      created_at: timestamp(),
      token_count: countTokens(content),
    };
  }

  /** The background worker. The real one may take half an hour, so this runs only when asked. */
  derive() {
    for (const { content, peer_id, session_id, created_at } of this.underived.splice(0)) {
      const members = [...(this.sessions.get(session_id)?.members ?? [])];
      const observers = members.filter(([peer, flags]) => peer === peer_id || flags.observe_others);
      for (const [observer_id] of observers) {
        const place = { observer_id, observed_id: peer_id, session_id };
        this.#replaceAlike({ ...place, content: `${peer_id} said: ${content}`, created_at });
      }
    }
    for (const [id, { record, messages, summary }] of this.sessions) {
      if (!record.is_active) this.purge(id);
      else if (messages.length >= 20 && !summary) this.summarise(id, "A summary of the session.");
    }
  }

  /** The deriver drops the session's conclusions that a new one restates at more length, whoever wrote them. */
  #replaceAlike(derived) {
    const isAlike = (one) =>
      ["observer_id", "observed_id", "session_id"].every((field) => one[field] === derived[field]) &&
      derived.content.endsWith(one.content);
    this.conclusions = this.conclusions.filter((one) => !isAlike(one));
    this.conclude(derived);
  }

  /** The end of a deletion, which takes the session's conclusions too. */
  purge(sessionId) {
    this.sessions.delete(sessionId);
    this.conclusions = this.conclusions.filter((one) => one.session_id !== sessionId);
  }
}
