// A temporary home with projects in it.

import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function makeHome(config) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "honcho-home-")));
  const state = join(path, ".honcho", "opencode");
  const home = {
    path,
    /** The folder of the store and the log. */
    state,
    configPath: join(path, ".honcho", "config.json"),
    env: { HOME: path, USERPROFILE: path },

    /** Writes text as it is, and anything else as JSON. */
    write(file, content) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(
        join(path, file),
        typeof content === "string" ? content : JSON.stringify(content, null, 2),
      );
      return join(path, file);
    },
    configure: (content) => home.write(".honcho/config.json", content),

    /** A git repository on the branch main. */
    project(name = "shop") {
      const directory = join(path, name);
      if (!existsSync(join(directory, ".git"))) {
        execFileSync("git", ["init", "-q", "-b", "main", directory], {
          env: { ...home.env, PATH: process.env.PATH },
        });
      }
      return directory;
    },

    /** Every byte of the store and the log. Closing a file drops this process's locks on it, so dispose first. */
    storedBytes() {
      const files = existsSync(state) ? readdirSync(state) : [];
      return files.map((file) => readFileSync(join(state, file), "latin1")).join("\n");
    },
    remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }),
  };
  if (config) home.configure(config);
  return home;
}
