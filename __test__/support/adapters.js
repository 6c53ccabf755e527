// Calls the plugin's server entry as each OpenCode generation does, so that a test can make the host fail.

import { randomUUID } from "node:crypto";
import entry from "../../js/server.js";

/**
 * `sessions` gives what the host says of a chat, or throws. The plugin reads the environment as it starts.
 * Gives `prompt(chat, text)`, and `request(chat, reply)`, which gives all the text of a model request
 * whose history has that reply. On 2.x, `subscribe` gives the host's events and `tools` are its own.
 */
export async function startAdapter(t, generation, { home, sessions = () => ({}), ...more }) {
  const saved = { ...process.env };
  for (const name of Object.keys(saved)) if (/^(HONCHO|XDG|OPENCODE)_/.test(name)) delete process.env[name];
  Object.assign(process.env, home.env);
  t.mock.method(console, "error", () => {});
  try {
    return await (generation === 1 ? startV1 : startV2)(home.project(), sessions, more);
  } finally {
    for (const name of Object.keys(home.env)) delete process.env[name];
    Object.assign(process.env, saved);
  }
}

async function startV1(directory, sessions) {
  // This client reports a failure in its answer.
  const get = ({ path: { id } }) =>
    Promise.resolve(id)
      .then(sessions)
      .then(
        (session) => ({ data: { id, title: "A chat", time: { created: 0 }, ...session } }),
        (error) => ({ error }),
      );
  const client = {
    session: { get, messages: async () => ({ data: [] }) },
    tui: { showToast: async () => {} },
  };
  const hooks = await entry.server({ client, directory, worktree: directory });
  const info = (sessionID, role) => ({
    id: `msg_${randomUUID()}`,
    sessionID,
    role,
    time: { created: Date.now() },
  });
  return {
    dispose: hooks.dispose,
    prompt: (sessionID, text) =>
      hooks["chat.message"](
        { sessionID },
        { message: info(sessionID, "user"), parts: [{ type: "text", text }] },
      ),
    async request(sessionID, text) {
      const [messages, system] = [
        [{ info: info(sessionID, "assistant"), parts: [{ type: "text", text }] }],
        [""],
      ];
      await hooks["experimental.chat.messages.transform"]({}, { messages });
      await hooks["experimental.chat.system.transform"]({ sessionID, model: {} }, { system });
      return JSON.stringify([system, messages]);
    },
  };
}

const silence = () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) });

async function startV2(directory, sessions, { subscribe = silence, tools = [] }) {
  const hooks = {};
  const hook = async (name, run) => void Object.assign(hooks, { [name]: run });
  const dispose = await entry.setup({
    app: { version: "2" },
    location: { directory, project: { directory } },
    event: { subscribe },
    session: { hook, get: async ({ sessionID }) => sessions(sessionID), context: async () => [] },
    tool: { hook, transform: async () => {}, list: async () => tools },
    shell: { hook },
    permission: { hook },
    rpc: { register: async () => ({ events: { emit: async () => {} } }) },
  });
  return {
    dispose,
    prompt: (sessionID, text) =>
      hooks.prompt({ sessionID, messageID: `msg_${randomUUID()}`, prompt: { text } }),
    async request(sessionID, text) {
      const [messages, system] = [
        [{ id: "msg_reply", role: "assistant", content: [{ type: "text", text }] }],
        [],
      ];
      await hooks.context({ sessionID, model: {}, system, messages });
      return JSON.stringify([system, messages]);
    },
  };
}
