// The process that builds the addon apart from the host, and outlives it.

import { constants, setPriority } from "node:os";
import { tryBuild } from "./build.js";

try {
  setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // It is lower than that already.
}
await tryBuild("log");
