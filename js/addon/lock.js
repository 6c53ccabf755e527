// A lock file that a killed holder cannot leave shut. Node has no flock.

import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";

const HEARTBEAT_MS = 5_000;
/** After a reboot the holder's process id may belong to something else, so age counts too. */
const ABANDONED_MS = 60_000;

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** @param {string} file */
export function isHeld(file) {
  try {
    if (Date.now() - statSync(file).mtimeMs > ABANDONED_MS) return false;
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
