// Runs a `honcho_*` tool for either generation, putting sensitive changes to the person first.

/** @import { Link } from "./link.js" */

/** The permission that the host asks for before the model may move memory. */
export const PERMISSION = "honcho_settings";

export const UNAVAILABLE = JSON.stringify({ ok: false, error: "memory is not available at the moment" });
let calls = 0;

/**
 * @param {Link} memory
 * @param {{ name: string, args: unknown, chatId: string, signal: AbortSignal }} call
 * @param {(change: string) => Promise<void>} ask the host's own prompt, which throws when refused
 * @returns {Promise<string>}
 */
export async function runTool(memory, { name, args, chatId, signal }, ask) {
  const id = String(++calls);
  const cancel = () => void memory.use((engine) => engine.cancelTool(id));
  signal.addEventListener("abort", cancel);
  try {
    /** @type {string | undefined} */
    let approved;
    for (;;) {
      const outcome = await memory.use(async (engine) => {
        const chat = await memory.chat(chatId);
        return signal.aborted ? undefined : engine.callTool({ id, name, args: args ?? {}, chat, approved });
      });
      if (!outcome?.approval) return outcome?.output ?? UNAVAILABLE;
      await ask(outcome.approval);
      approved = outcome.approval;
    }
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}
