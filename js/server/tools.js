// Runs a `honcho_*` tool for either generation, under the host's permission rules.

/** @import { Memory } from "./chats.js" */

/** @typedef {{ name: string, args: unknown, chatId: string, signal: AbortSignal }} Call */
/** @typedef {(permission: string, change: string) => Promise<void>} Ask asks the host, which throws when refused */
/** @typedef {(call: Call, ask: Ask) => Promise<string>} RunTool */

/** The permission that the host always asks for before the model may change a setting. */
export const PERMISSION = "honcho_settings";

const UNAVAILABLE = JSON.stringify({ ok: false, error: "memory is not available at the moment" });
let calls = 0;

/**
 * @param {Memory} memory
 * @param {Call} call
 * @param {Ask} ask
 * @returns {Promise<string>}
 */
export async function runTool(memory, { name, args: given, chatId, signal }, ask) {
  const [id, args] = [String(++calls), given ?? {}];
  await memory.chats.admit(chatId);
  const chat = memory.chats.admitted(chatId);
  const write = await memory.use((engine) => engine.toolWrite(name, args));
  if (!chat || write === undefined) return UNAVAILABLE;
  // Neither host applies an "ask" rule to a plugin's tool by itself.
  if (write) await ask(name, write);
  const cancel = () => void memory.use((engine) => engine.cancelTool(id));
  signal.addEventListener("abort", cancel);
  try {
    /** @type {string | undefined} */
    let approved;
    for (;;) {
      const outcome = await memory.use((engine) =>
        signal.aborted ? undefined : engine.callTool({ id, name, args, chat, approved }),
      );
      if (!outcome?.approval) return outcome?.output ?? UNAVAILABLE;
      await ask(PERMISSION, outcome.approval);
      approved = outcome.approval;
    }
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}
