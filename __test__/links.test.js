// Every link between the pages leads to a file, and to a heading in it.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const root = new URL("../", import.meta.url);
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(new URL("docs", root)).map((name) => `docs/${name}`),
];

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = readFileSync(page, "utf8").match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map(
    (text) =>
      `#${text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-")}`,
  );
}

for (const name of PAGES) {
  test(`the links in ${name} lead somewhere`, () => {
    const page = new URL(name, root);
    const links = readFileSync(page, "utf8").match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
    const broken = links.filter((link) => {
      const target = new URL(link, page);
      return !existsSync(target) || (target.hash && !anchorsOf(target).includes(target.hash));
    });
    assert.deepEqual(broken, []);
  });
}
