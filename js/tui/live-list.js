// The state of a list that is searched again as the user types.

/** @import { Choice, Solid } from "./ui.js" */

/** A search may go to Honcho, so it waits for a pause in the typing. */
const PAUSE_MS = 120;

/**
 * @template T
 * @param {Solid} solid
 * @param {string} first
 * @param {(text: string, signal: AbortSignal) => Promise<{ choices: Choice<T>[], note?: string }>} find
 */
export function liveList(solid, first, find) {
  const [typed, setTyped] = solid.createSignal(first);
  const [choices, setChoices] = solid.createSignal(/** @type {Choice<T>[]} */ ([]));
  const [note, setNote] = solid.createSignal("Looking…");
  const [position, setPosition] = solid.createSignal(0);
  let running = new AbortController();

  /**
   * @param {string} text
   * @param {number} wait
   */
  async function search(text, wait) {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (signal.aborted) return;
    const found = await find(text, signal).catch((error) => ({ choices: [], note: String(error.message) }));
    if (signal.aborted) return;
    setChoices(found.choices);
    setPosition(0);
    setNote(found.note ?? (found.choices.length > 0 ? "" : "Nothing matches."));
  }
  let latest = search(first, 0);
  solid.onCleanup(() => running.abort());

  return {
    typed,
    choices,
    note,
    position,
    /** @param {string} text */
    type(text) {
      if (text === typed()) return;
      setTyped(text);
      latest = search(text, PAUSE_MS);
    },
    /** @param {number} by */
    move: (by) => setPosition(Math.max(0, Math.min(choices().length - 1, position() + by))),
    /** Of the list for what has been typed, which may still be on its way. */
    chosen: () => latest.then(() => choices().at(position())),
  };
}
