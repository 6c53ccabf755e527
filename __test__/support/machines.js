// Several machines of one person.

import { execFileSync } from "node:child_process";
import { setUpCli } from "./cli.js";
import { configFor } from "./engine.js";

/** Another home, local only unless it is given a `honcho`. */
export const machine = (t, honcho, settings) =>
  setUpCli(t, { honcho: false, config: configFor(honcho, settings) });

/** Makes `project` a clone of the repository `name`, and gives its folder's name. */
export function clone(home, project, name = project) {
  const url = `https://git.example.test/ann/${name}.git`;
  execFileSync("git", ["-C", home.project(project), "remote", "add", "origin", url]);
  return project;
}

/** The requests that would change something in Honcho. */
export const writes = (requests) =>
  requests.filter(
    ({ method, route }) =>
      method !== "GET" && !/\/(list|query|search)$|^POST peers\/:p\/sessions/.test(route),
  );
