// Runs imports through the real addon, with the dialog's own loop over made-up history.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runImport } from "../../js/tui/import.js";
import { requester } from "../../js/tui/request.js";
import { exportOf, messagesOf } from "./history.js";

/** An item of `chats` that has `read` is read by calling that. */
export function importer(engine, chats, { generation = 1, templates = [], selection = {} } = {}) {
  const request = requester((body) => engine.request(body), { chat: () => undefined });
  const byId = new Map(chats.map((chat) => [chat.id, chat]));
  const history = {
    messages: async ({ id }) => byId.get(id).read?.() ?? exportOf(generation, byId.get(id)).messages,
  };
  const order = { chats: chats.map((chat) => exportOf(generation, chat).info), templates, selection };
  const pass = (confirmed, { update = () => {}, signal = new AbortController().signal } = {}) =>
    runImport(request, history, { ...order, confirmed }, { update, signal });
  return {
    /** A dry run without `confirmed`. Gives the summary, the report and the offers. */
    pass,
    preview: async () => (await pass()).summary,
    /** A dry run, and then the last thing that it offers. */
    run: async (progress) => (await pass((await pass()).offers.at(-1).confirmed, progress)).summary,
  };
}

/** The chats that the incumbent's state file has. */
export function marks(home) {
  const path = join(home.path, ".honcho", "opencode-import-state.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).imported : {};
}

/** What Honcho has of a chat, in the form of `expected`. */
export const held = (honcho, { id }, workspace) =>
  honcho
    .messages(workspace)
    .filter(({ metadata }) => metadata.openCodeSessionId === id)
    .map(({ peer_id, content, created_at }) => [peer_id, content, Date.parse(created_at)]);

export const expected = (chat) =>
  messagesOf(chat).map(({ role, text, created }) => [role === "user" ? "ann" : "opencode", text, created]);

export const reportText = ({ title, sections }) =>
  [
    title,
    ...sections.flatMap(({ heading, rows }) => [
      heading,
      ...rows.map(({ label, text }) => `${label ?? ""} ${text}`),
    ]),
  ].join("\n");
