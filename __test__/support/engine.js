// Drives the real addon as an adapter would, without OpenCode.

import { randomUUID } from "node:crypto";
import { openShipped } from "../../js/addon/open.js";
import { makeHome } from "./home.js";
import { startHoncho } from "./honcho/index.js";
import { until } from "./wait.js";

export const native = openShipped();
export const SESSION = "per-directory-opencode-shop-opencode";

/** A config file for the user `ann`, with `host` as further settings. */
export const configFor = (honcho, host = {}) => ({
  baseUrl: honcho?.url,
  apiKey: honcho?.key,
  peerName: "ann",
  hosts: { opencode: { observationMode: "unified", removeUserPrefix: true, ...host } },
});

/** The prompts of each chat. A host keeps them across restarts. */
const histories = new Map();

/** At the default scale, retries start after 50 ms, requests get 3 s, and a write settles in 750 ms. */
export function openEngine({ env, directory, timeScale = 0.05, onNotice }) {
  const notices = [];
  const engine = new native.Engine({ directory, worktree: directory, env, timeScale }, (notice) => {
    notices.push(notice);
    onNotice?.(notice);
  });

  function chat(id = `ses_${randomUUID()}`, parent = undefined) {
    const ref = { id, parent };
    const history = histories.get(id) ?? new Set();
    histories.set(id, history);
    const self = {
      id,
      /** Gives the recall that follows the prompt. */
      async prompt(text, messageId = `msg_${randomUUID()}`) {
        await self.submit(text, messageId);
        return (await self.step()).recalls[messageId] ?? null;
      },
      /** The prompt hook alone. */
      submit(text, messageId = `msg_${randomUUID()}`) {
        history.add(messageId);
        return engine.prompt({ chat: ref, id: messageId, parts: [{ text }], event: "chat.message" });
      },
      reply(text, messageId = `msg_${randomUUID()}`) {
        engine.replyText(id, messageId, "part", text);
        return engine.replyEnded(id, messageId, "event.message.updated");
      },
      ran: (command, failed = false) =>
        engine.toolRan({ chat: ref, callId: "call_0", tool: "bash", args: { command }, failed }),
      end: () => engine.turnEnded(id, "event.session.idle"),
      step: () => engine.step({ chat: ref, prompts: [...history] }),
      /** All the memory that the next model request would hold. */
      async seen() {
        const { system, recalls } = await self.step();
        return [system ?? "", ...Object.values(recalls)].join("\n");
      },
      async turn(text, reply = "Done.") {
        const recall = await self.prompt(text);
        await self.reply(reply);
        await self.end();
        return recall;
      },
      call: (name, args = {}, more = {}) =>
        engine.callTool({ id: randomUUID(), name, args, chat: ref, ...more }),
      tool: async (name, args, more) => JSON.parse((await self.call(name, args, more)).output),
    };
    return self;
  }

  const status = () => chat().tool("honcho_status");
  return {
    engine,
    notices,
    chat,
    status,
    /** Waits until nothing is queued, and gives the rest of the queue's counts. */
    drained: (limit) =>
      until(
        async () => {
          const { queue } = await status();
          return queue.waiting === 0 && queue;
        },
        "the queue to drain",
        limit,
      ),
  };
}

/**
 * A home, a double unless `honcho` is false, and an engine in the project `shop`. `open` makes another
 * engine, as a restart or a second project would.
 */
export async function setUp(t, { honcho: options = {}, settings, config, ...first } = {}) {
  const honcho = options ? await startHoncho(options) : undefined;
  const home = makeHome(config ?? (honcho || settings ? configFor(honcho, settings) : undefined));
  const opened = [];
  function open({ project = "shop", env, ...more } = {}) {
    opened.push(openEngine({ directory: home.project(project), env: { ...home.env, ...env }, ...more }));
    return opened.at(-1);
  }
  t.after(async () => {
    await Promise.all(opened.map(({ engine }) => engine.dispose()));
    await honcho?.stop();
    home.remove();
  });
  const configure = (more) => home.configure(configFor(honcho, { ...settings, ...more }));
  return { honcho, home, open, configure, ...open(first) };
}

export const contents = (rows) => rows.map((row) => row.content);
