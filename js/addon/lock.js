// A lock file that a killed holder cannot leave shut. Node has no flock.

import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const HEARTBEAT_MS = 5_000;
/** After a reboot the holder's process id may belong to something else, so age counts too. */
const ABANDONED_MS = 60_000;

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** @param {string} file */
export const isHeld = (file) => holderLives(file) && !isSilent(file);

/**
 * After the machine has slept, a live holder looks silent until its next heartbeat. This waits for that.
 * @param {string} file
 */
export async function hearHolder(file) {
  const end = performance.now() + 2 * HEARTBEAT_MS;
  while (holderLives(file) && isSilent(file) && performance.now() < end) await sleep(100);
}

/** @param {string} file */
function isSilent(file) {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > ABANDONED_MS;
}

/** @param {string} file */
function holderLives(file) {
  try {
    const holder = Number(readFileSync(file, "utf8"));
    // The file is empty for a moment after it is created.
    if (holder > 0) process.kill(holder, 0);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} file
 * @returns {(() => void) | undefined} a function that releases the lock, unless another process has it
 */
export function tryLock(file) {
  if (!create(file)) {
    // Those who find an abandoned lock take turns, or one would remove the lock of the next.
    const turn = `${file}.turn`;
    if (!create(turn)) {
      if (!isHeld(turn)) rmSync(turn, { force: true });
      return undefined;
    }
    if (!isHeld(file)) rmSync(file, { force: true });
    rmSync(turn, { force: true });
    if (!create(file)) return undefined;
  }
  const heartbeat = setInterval(() => utimesSync(file, new Date(), new Date()), HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    rmSync(file, { force: true });
  };
}

/** @param {string} file */
function create(file) {
  try {
    writeFileSync(file, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
