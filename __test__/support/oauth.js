// A strict double of Honcho's OAuth server. Codes and refresh tokens work once, and a second use
// revokes the whole grant. The authorization page approves at once; a device code waits for approve().

import { createHash, randomBytes } from "node:crypto";

const CLI_CLIENT = "honcho-cli";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const CODE_SECONDS = 60;
const DEVICE_SECONDS = 600;

const now = () => Date.now() / 1000;
const random = (prefix) => `${prefix}-${randomBytes(16).toString("hex")}`;
const refuse = (error, status = 400) => ({ status, body: { error } });

/** `interval` is the seconds between device polls, and `expiresIn` the life of an access token. */
export function createOAuth({ interval = 0.2, expiresIn = 3600 } = {}) {
  const clients = new Map([[CLI_CLIENT, { redirects: [] }]]);
  const codes = new Map();
  const devices = new Map();
  const accessTokens = new Map();
  const refreshTokens = new Map();
  const counts = { refreshes: 0, revocations: 0 };

  function issue(grant, seconds = expiresIn) {
    const [access, refresh] = [random("access"), random("refresh")];
    accessTokens.set(access, { grant, expiresAt: now() + seconds });
    refreshTokens.set(refresh, { grant, used: false });
    const body = { access_token: access, refresh_token: refresh, token_type: "Bearer", scope: "write" };
    return { body: { ...body, expires_in: seconds } };
  }

  function revoke(grant) {
    if (!grant.revoked) counts.revocations++;
    grant.revoked = true;
  }

  /** Spends a code or a refresh token. False if it is not this client's, or was spent before. */
  function spend(entry, form) {
    if (entry?.grant.clientId !== form.client_id) return false;
    if (entry.used) revoke(entry.grant);
    entry.used = true;
    return !entry.grant.revoked;
  }

  const grantTypes = {
    authorization_code(form) {
      const code = codes.get(form.code);
      const challenge = createHash("sha256")
        .update(form.code_verifier ?? "")
        .digest("base64url");
      const valid =
        spend(code, form) &&
        code.expiresAt > now() &&
        code.redirect === form.redirect_uri &&
        code.challenge === challenge;
      return valid ? issue(code.grant) : refuse("invalid_grant");
    },
    refresh_token(form) {
      counts.refreshes++;
      const token = refreshTokens.get(form.refresh_token);
      return spend(token, form) ? issue(token.grant) : refuse("invalid_grant");
    },
    [DEVICE_GRANT](form) {
      const device = devices.get(form.device_code);
      if (!device || form.client_id !== CLI_CLIENT) return refuse("invalid_grant");
      if (device.expiresAt < now()) return refuse("expired_token");
      // A tenth of slack, for the difference between two clocks.
      const early = now() - device.polledAt < device.interval * 0.9;
      device.polledAt = now();
      if (early) {
        device.interval += 5;
        return refuse("slow_down");
      }
      if (device.approved === undefined) return refuse("authorization_pending");
      devices.delete(form.device_code);
      return device.approved ? issue({ clientId: CLI_CLIENT }) : refuse("access_denied");
    },
  };

  const routes = {
    "GET /.well-known/oauth-authorization-server": (_, origin) => ({
      body: {
        issuer: origin,
        authorization_endpoint: `${origin}/oauth/authorize`,
        token_endpoint: `${origin}/oauth/token`,
        device_authorization_endpoint: `${origin}/oauth/device_authorization`,
        revocation_endpoint: `${origin}/oauth/revoke`,
        registration_endpoint: `${origin}/oauth/register`,
        grant_types_supported: Object.keys(grantTypes),
      },
    }),
    "POST /oauth/register"(client) {
      const redirects = client.redirect_uris;
      const valid = client.client_name && Array.isArray(redirects) && client.scope === "write";
      if (!valid || client.grant_types?.includes(DEVICE_GRANT)) return refuse("invalid_client_metadata");
      const id = random("client");
      clients.set(id, { redirects });
      return { status: 201, body: { ...client, client_id: id } };
    },
    "GET /oauth/authorize"(query) {
      const registered = query.redirect_uri?.replace(/^(http:\/\/127\.0\.0\.1):\d+/, "$1");
      if (!clients.get(query.client_id)?.redirects.includes(registered)) return refuse("invalid_client");
      const hasPkce = query.code_challenge && query.code_challenge_method === "S256";
      if (query.response_type !== "code" || query.scope !== "write" || !query.state || !hasPkce) {
        return refuse("invalid_request");
      }
      const code = random("code");
      codes.set(code, {
        grant: { clientId: query.client_id },
        redirect: query.redirect_uri,
        challenge: query.code_challenge,
        expiresAt: now() + CODE_SECONDS,
      });
      const location = `${query.redirect_uri}?${new URLSearchParams({ code, state: query.state })}`;
      return { status: 302, headers: { location } };
    },
    "POST /oauth/device_authorization"(form, origin) {
      if (form.client_id !== CLI_CLIENT) return refuse("unauthorized_client");
      if (form.scope !== "write" || !form.source) return refuse("invalid_request");
      const code = random("device");
      const userCode = randomBytes(4).toString("hex").toUpperCase().replace(/.{4}/, "$&-");
      devices.set(code, { userCode, interval, polledAt: 0, expiresAt: now() + DEVICE_SECONDS });
      const page = { verification_uri: `${origin}/device`, user_code: userCode };
      return { body: { ...page, device_code: code, expires_in: DEVICE_SECONDS, interval } };
    },
    "POST /oauth/token"(form) {
      if (!clients.has(form.client_id)) return refuse("invalid_client", 401);
      if (!Object.hasOwn(grantTypes, form.grant_type)) return refuse("unsupported_grant_type");
      return grantTypes[form.grant_type](form);
    },
    "POST /oauth/revoke"(form) {
      if (!clients.has(form.client_id)) return refuse("invalid_client", 401);
      const grant = (refreshTokens.get(form.token) ?? accessTokens.get(form.token))?.grant;
      if (grant?.clientId === form.client_id) revoke(grant);
      return {};
    },
  };

  return {
    /** Answers an OAuth request and gives true, or leaves any other alone and gives false. */
    handle(request, response, bodyText) {
      const url = new URL(request.url, `http://${request.headers.host}`);
      const route = routes[`${request.method} ${url.pathname}`];
      if (!route) return false;
      const fields = fieldsOf(request, url, bodyText);
      const { status = 200, headers, body } = fields ? route(fields, url.origin) : refuse("invalid_request");
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify(body));
      return true;
    },
    accepts(token) {
      const found = accessTokens.get(token);
      return found !== undefined && !found.grant.revoked && found.expiresAt > now();
    },
    /** Ends an access token before its time, as a server that changes its signing key does. */
    expire(token) {
      accessTokens.get(token).expiresAt = 0;
    },
    /** The `oauth` block that the honcho CLI would have saved. A negative `expiresIn` gives an expired one. */
    grant(host, { expiresIn: seconds = expiresIn } = {}) {
      const { body } = issue({ clientId: CLI_CLIENT }, seconds);
      const tokens = { accessToken: body.access_token, refreshToken: body.refresh_token };
      return { ...tokens, accessExpiresAt: now() + seconds, clientId: CLI_CLIENT, scope: "write", host };
    },
    /** Answers as the user would on the device page. */
    approve(userCode, approved = true) {
      const device = [...devices.values()].find((device) => device.userCode === userCode);
      if (!device) throw new Error(`no device is waiting with the code ${userCode}`);
      device.approved = approved;
    },
    /** Refresh requests, refused ones included. */
    get refreshes() {
      return counts.refreshes;
    },
    /** Grants revoked, on request or for a reused token. */
    get revocations() {
      return counts.revocations;
    },
  };
}

/** Registration takes JSON and the other posts take a form. Anything else gives undefined. */
function fieldsOf(request, url, bodyText) {
  if (request.method === "GET") return Object.fromEntries(url.searchParams);
  const type = request.headers["content-type"]?.split(";")[0];
  if (url.pathname !== "/oauth/register") {
    const isForm = type === "application/x-www-form-urlencoded";
    return isForm ? Object.fromEntries(new URLSearchParams(bodyText)) : undefined;
  }
  try {
    return type === "application/json" ? JSON.parse(bodyText) : undefined;
  } catch {
    return undefined;
  }
}
