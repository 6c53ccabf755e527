// Steps the date of other processes, by whole days. It needs Linux and a C compiler.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DAY } from "../history.js";

export const CAN_STEP_DATE = process.platform === "linux";

/** `env` is for the processes whose date `set` moves. */
export function steppedDate(home) {
  const [library, file] = [join(home.path, "date.so"), home.write("days-ahead", "\0")];
  execFileSync("cc", [
    "-shared",
    "-fPIC",
    "-o",
    library,
    fileURLToPath(new URL("date.c", import.meta.url)),
    "-ldl",
  ]);
  return {
    env: { LD_PRELOAD: library, DAYS_AHEAD_FILE: file },
    set: (daysAhead) => writeFileSync(file, Int8Array.of(daysAhead), { flag: "r+" }),
  };
}

/** What this process's clock showed when a stepped one showed `time`, within the last half day. */
export const unstepped = (time) => time - Math.round((time - Date.now()) / DAY) * DAY;
