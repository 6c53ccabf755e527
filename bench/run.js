// Prints the figures of docs/performance.md. Arguments name the groups to run.

import { cpus, totalmem } from "node:os";
import * as agents from "./rows/agents.js";
import * as imports from "./rows/import.js";
import * as local from "./rows/local.js";
import * as quality from "./rows/quality.js";
import * as recall from "./rows/recall.js";
import * as scale from "./rows/scale.js";
import * as turns from "./rows/turns.js";

const groups = { ...turns, ...local, ...recall, ...quality, ...imports, ...agents, ...scale };
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(groups, name));
if (unknown) throw new Error(`${unknown} is not one of: ${Object.keys(groups).join(", ")}`);

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, ${process.platform} ${process.arch}, Node ${process.versions.node}\n`);
console.log("| Work | Figure | Target met |\n|---|---|---|");
const report = (work, figure, met) =>
  console.log(`| ${work} | ${figure} | ${met === undefined ? "" : met ? "yes" : "no"} |`);
for (const name of asked.length ? asked : Object.keys(groups)) await groups[name](report);
