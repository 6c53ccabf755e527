// What the tests of the server plugin share.

import { test } from "node:test";
import { startBackend } from "../support/honcho/backend.js";
import { GENERATIONS, openHost } from "../support/opencode.js";
import { until } from "../support/wait.js";

/** One body, run in real OpenCode of each generation. */
export function onBothHosts(name, body) {
  for (const generation of GENERATIONS) test(`${generation}.x: ${name}`, (t) => body(t, generation));
}

/** A host with a Honcho behind it. */
export async function connect(t, generation, options = {}) {
  const honcho = await startBackend(t);
  const host = await openHost(t, generation, { honcho: honcho.config(), ...options });
  return {
    honcho,
    host,
    configure: (settings) => host.home.configure(honcho.config(settings)),
    /** A chat's messages in Honcho, once `last` has arrived. Delivery is in order, so no earlier one is to come. */
    sent: (chat, last) =>
      until(async () => {
        const messages = (await honcho.messages()).filter(({ metadata }) => metadata.sessionId === chat.id);
        return messages.some(({ content }) => content === last) && messages;
      }, `"${last}" to reach Honcho`),
  };
}

export const lines = (messages) => messages.map(({ peer_id, content }) => `${peer_id}: ${content}`);
export const count = (text, part) => text.split(part).length - 1;

/** Has the model call one of our tools, and gives the result that it was shown. */
export async function callTool(chat, tool, args = {}) {
  const requests = await chat.say(
    `Use a tool (${crypto.randomUUID().slice(0, 4)}).`,
    { tool, args },
    "Used.",
  );
  return JSON.parse(requests.at(-1).results[0]);
}
