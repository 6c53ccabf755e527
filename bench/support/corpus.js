// Real prose and source: the files of the packages that the lockfiles pin.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

function read(ending, bytes) {
  let text = "";
  for (const folder of ["../node_modules", "../../node_modules"].map((to) =>
    fileURLToPath(new URL(to, import.meta.url)),
  )) {
    const files = readdirSync(folder, { recursive: true, withFileTypes: true });
    const paths = files
      .filter((one) => one.isFile() && one.name.endsWith(ending))
      .map((one) => join(one.parentPath, one.name));
    for (const path of paths.sort()) {
      if (text.length < bytes) text += readFileSync(path, "utf8").slice(0, 60_000);
    }
  }
  return text;
}

let sources;

/** `count` texts of `size` characters, prose and source by turns. They start to overlap once the files run out. */
export function corpus(count, size) {
  sources ??= [read(".md", 2_000_000), read(".js", 2_000_000)];
  return Array.from({ length: count }, (_, at) => {
    const source = sources[at % 2];
    const start = ((at >> 1) * (size + 7)) % (source.length - size);
    return source.slice(start, start + size).toWellFormed();
  });
}
