// An npm registry on loopback that serves only what a test publishes to it.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pack } from "../../scripts/lib/packages.js";

export async function startRegistry(t) {
  const packuments = new Map();
  const tarballs = new Map();
  /** The name of each package that was asked about, and the `name@version` of each that was downloaded. */
  const [asked, downloaded] = [new Set(), new Set()];

  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://registry").pathname.slice(1));
    const [name, file] = path.split("/-/");
    if (file) downloaded.add(`${name}@${file.replace(/\.tgz$/, "")}`);
    else if (request.method === "GET") asked.add(name);
    const body = file ? tarballs.get(path) : JSON.stringify(packuments.get(name));
    const type = file ? "application/octet-stream" : "application/json";
    response.writeHead(body ? 200 : 404, { "content-type": type, "cache-control": "no-store" });
    response.end(body ?? '{"error":"Not found"}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;

  /** Packs a staged package and makes it the latest version. */
  function publish(directory) {
    const manifest = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    const { name, version } = manifest;
    const tarball = readFileSync(pack(directory, join(directory, "..")));
    const path = `${name}/-/${version}.tgz`;
    tarballs.set(path, tarball);
    const dist = {
      tarball: url + path,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    };
    const versions = { ...packuments.get(name)?.versions, [version]: { ...manifest, dist } };
    packuments.set(name, { name, "dist-tags": { latest: version }, versions });
  }

  return { url, publish, asked, downloaded };
}
