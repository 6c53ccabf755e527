// A process of its own that types each line of its input as a prompt in the project that it is given.

import { createInterface } from "node:readline";
import { openEngine } from "./engine.js";

if (process.env.TYPIST_UID) process.setuid(Number(process.env.TYPIST_UID));
const onNotice = ({ message }) => console.log(message);
const { engine, chat } = openEngine({ directory: process.argv[2], env: { ...process.env }, onNotice });
const one = chat();
for await (const line of createInterface(process.stdin)) {
  await one.prompt(line);
  await one.end();
  console.log("typed");
}
await engine.dispose();
