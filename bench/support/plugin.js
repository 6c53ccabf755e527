// Calls the plugin's real server entry as OpenCode 1.x does.

const client = { session: { get: async () => ({ data: {} }) }, tui: { showToast: async () => {} } };
const model = { id: "m", providerID: "bench" };
let ids = 0;

/** The plugin reads the environment once, when it starts. */
export async function startPlugin({ home, directory }) {
  for (const name of Object.keys(process.env))
    if (/^(HONCHO|XDG|OPENCODE)_/.test(name)) delete process.env[name];
  Object.assign(process.env, { HOME: home, USERPROFILE: home });
  const { default: entry } = await import("../../js/server.js");
  const hooks = await entry.server({ client, directory, worktree: directory });
  const emit = (type, properties) => hooks.event({ event: { type, properties } });

  function chat() {
    const sessionID = `ses_${process.pid}_${++ids}`;
    const messages = [];
    const info = (role) => ({
      id: `msg_${process.pid}_${++ids}`,
      sessionID,
      role,
      time: { created: Date.now() },
    });
    return {
      async submit(text) {
        const message = { info: info("user"), parts: [{ id: "prt_1", type: "text", text }] };
        await hooks["chat.message"]({ sessionID }, { message: message.info, parts: message.parts });
        messages.push(message);
      },
      async step() {
        const request = { messages: messages.map((one) => ({ ...one })) };
        await hooks["experimental.chat.messages.transform"]({}, request);
        await hooks["experimental.chat.system.transform"](
          { sessionID, model },
          { system: ["You are OpenCode."] },
        );
        return { recalled: request.messages.at(-1).parts.length > 1 };
      },
      tool: (command) =>
        hooks["tool.execute.after"](
          { tool: "bash", sessionID, callID: "call", args: { command } },
          { metadata: { exit: 0 } },
        ),
      async reply(text) {
        const started = info("assistant");
        await emit("message.updated", { sessionID, info: started });
        const part = { id: "prt_2", sessionID, messageID: started.id, type: "text", text, time: { end: 1 } };
        await emit("message.part.updated", { sessionID, part });
        await emit("message.updated", {
          sessionID,
          info: { ...started, time: { created: 1, completed: 2 } },
        });
      },
      idle: () => emit("session.idle", { sessionID }),
    };
  }
  return { chat, emit, dispose: hooks.dispose };
}
