// Made-up chats in the form of each OpenCode generation's exports, which its import also takes.

export const DAY = 86_400_000;
export const START = Date.UTC(2025, 0, 1);

/**
 * @typedef {object} Chat
 * @property {string} id
 * @property {string} directory
 * @property {(string | object)[]} texts a prompt, its reply, and so on; an object overrides `messagesOf`'s fields
 * @property {number} [start] the first message's time; the rest follow ten minutes apart
 * @property {object} [info] overrides fields of the export's `info`
 */

/** @param {Chat} chat */
export function messagesOf({ id, texts, start = START }) {
  return texts.map((text, at) => ({
    id: `msg_${id.slice(4)}x${String(at).padStart(5, "0")}`,
    role: at % 2 ? "assistant" : "user",
    created: start + at * 600_000,
    ...(typeof text === "string" ? { text } : text),
  }));
}

/** `count` texts that no other chat has. */
export function textsOf(label, count) {
  return Array.from({ length: count }, (_, at) => `${at % 2 ? "Reply" : "Prompt"} ${at} of ${label}.`);
}

/**
 * @param {1 | 2} generation
 * @param {Chat} chat
 */
export function exportOf(generation, chat) {
  const { id, directory, info } = chat;
  const messages = messagesOf(chat);
  const time = { created: chat.start ?? START, updated: messages.at(-1)?.created ?? START };
  const shared = { id, projectID: "global", title: `Chat ${id}`, time };
  const usage = { cost: 0, tokens: { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } } };
  if (generation === 2) {
    const model = { id: "m", providerID: "mock" };
    return {
      info: { ...shared, ...usage, location: { directory }, ...info },
      messages: messages.map(({ id, role: type, created, text }) =>
        type === "user"
          ? { id, type, time: { created }, text }
          : {
              id,
              type,
              time: { created, completed: created + 9 },
              agent: "build",
              model,
              content: [{ type: "text", text }],
              finish: "stop",
              ...usage,
            },
      ),
    };
  }
  const model = { providerID: "mock", modelID: "m" };
  return {
    info: { ...shared, slug: id, directory, path: "", version: "1.19.5", ...info },
    messages: messages.map(({ id: messageID, role, created, text, synthetic }, at) => {
      const info = { id: messageID, sessionID: id, role, agent: "build" };
      const part = (suffix) => ({
        id: `prt_${messageID.slice(4)}${suffix}`,
        sessionID: id,
        messageID,
        type: "text",
      });
      const answering = {
        parentID: messages[at - 1]?.id,
        mode: "build",
        path: { cwd: directory, root: directory },
        finish: "stop",
      };
      return {
        info:
          role === "user"
            ? { ...info, time: { created }, model }
            : { ...info, time: { created, completed: created + 9 }, ...model, ...answering, ...usage },
        parts: [
          { ...part("a"), text },
          ...(synthetic ? [{ ...part("b"), text: synthetic, synthetic: true }] : []),
        ],
      };
    }),
  };
}
