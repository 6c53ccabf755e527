// Asks the engine what each model request carries. A step repeats the recalls of the last, so those
// are kept here, and the engine gives only what is new.

import { keepForChat, MOST_AT_WORK } from "./chats.js";

/** @import { Engine, Injection, Step } from "../native.js" */

export function steps() {
  /** @type {Map<string, Injection>} */
  const latest = new Map();
  /** @type {(engine: Engine, step: Step) => Promise<Injection>} */
  return async (engine, step) => {
    const held = latest.get(step.chat.id);
    const injection = await engine.step({ ...step, held: held?.revision });
    if (held && injection.addsToHeld) injection.recalls = { ...held.recalls, ...injection.recalls };
    if (!step.chat.parent) keepForChat(latest, step.chat.id, injection, MOST_AT_WORK);
    return injection;
  };
}
