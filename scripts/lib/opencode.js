// Finds the user's OpenCode, and lists this checkout in its configuration.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../../js/addon/package.js";
import { CAPTURE, installDependencies, onPath, run, ScriptError } from "./run.js";

export const CHECKOUT = resolve(root);

/** The key that lists plugins, by generation. */
export const PLUGINS_KEY = { 1: "plugin", 2: "plugins" };

/** @returns {{ binary: string, generation: 1 | 2 } | undefined} */
export function usersOpencode() {
  const binary = onPath("opencode") ?? behindNpmShim();
  if (!binary) return undefined;
  const version = run(binary, ["--version"], CAPTURE).trim();
  // Development builds, numbered 0.0.0, differ from 1.x in the same way: they say their name.
  return { binary, generation: version.startsWith("opencode") ? 2 : 1 };
}

/** On Windows npm puts a batch file on the PATH, which could be started only through a shell. */
function behindNpmShim() {
  const shim = onPath("opencode", ".cmd");
  if (!shim) return undefined;
  return ["@opencode/cli", "opencode-ai"]
    .map((name) => join(dirname(shim), "node_modules", name, "bin", "opencode.exe"))
    .find((file) => existsSync(file));
}

/**
 * A config's text with this checkout in the list under `key`, or out of it. Comments are kept.
 * @param {{ text: string, source: string, key: string, listed: boolean }} edit `source` names it in an error
 */
export async function withCheckout({ text, source, key, listed }) {
  installDependencies();
  const jsonc = await import("jsonc-parser");
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const json = text.slice(mark.length).trim() ? text.slice(mark.length) : "{}\n";
  const errors = [];
  const plugins = jsonc.parse(json, errors, { allowTrailingComma: true })?.[key] ?? [];
  if (errors.length > 0) {
    const line = json.slice(0, errors[0].offset).split("\n").length;
    throw new ScriptError(`${source} does not parse at line ${line}; fix it and try again`);
  }
  if (!Array.isArray(plugins))
    throw new ScriptError(`"${key}" in ${source} is not a list; fix it and try again`);

  const at = plugins.findIndex((entry) => isCheckout(entry?.package ?? [entry].flat()[0]));
  if (at >= 0 === listed) return text;
  if (!listed) return mark + withoutEntry(jsonc, json, key, at);
  const formattingOptions = { insertSpaces: !/^\t/m.test(json), tabSize: 2 };
  // 1.x tells duplicates by their URL, and makes none of a path that comes from the environment.
  const spec = key === PLUGINS_KEY[1] ? pathToFileURL(CHECKOUT).href : CHECKOUT;
  return mark + jsonc.applyEdits(json, jsonc.modify(json, [key, -1], spec, { formattingOptions }));
}

/** The library's own removal takes the comments before a last entry, and breaks a list on one line. */
function withoutEntry(jsonc, json, key, at) {
  const entries = jsonc.findNodeAtLocation(jsonc.parseTree(json), [key]).children;
  const endOf = ({ offset, length }) => offset + length;
  function commaAfter(entry) {
    const scanner = jsonc.createScanner(json, true);
    scanner.setPosition(endOf(entry));
    scanner.scan();
    return json[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }
  const [entry, own] = [entries[at], commaAfter(entries[at])];
  const comma = own ?? (at > 0 ? commaAfter(entries[at - 1]) : undefined);
  const cut = (from, to) =>
    comma >= from && comma < to ? json.slice(from, comma) + json.slice(comma + 1, to) : json.slice(from, to);
  const [before, after] = [cut(0, entry.offset), cut(endOf(entry), json.length)];
  const [kept, rest] = [before.replace(/[ \t]*$/, ""), after.replace(/^[ \t]*/, "")];
  if (kept.endsWith("\n") && /^\r?\n/.test(rest)) return kept + rest.replace(/^\r?\n/, "");
  return own === undefined ? kept + after : before + rest;
}

function isCheckout(spec) {
  return [CHECKOUT, pathToFileURL(CHECKOUT).href].includes(String(spec).replace(/[\\/]$/, ""));
}
