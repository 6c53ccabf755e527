import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` gives something truthy without throwing, and gives that. The limit only ends a failing test. */
export async function until(check, what = String(check), limit = 60_000) {
  for (const end = Date.now() + limit; ; await sleep(20)) {
    let cause;
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}`, { cause });
  }
}
