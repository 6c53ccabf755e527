// The parts of OpenCode 2.x's TUI plugin interface that the adapter uses.

import type { Reply } from "../addon.js";
import type { Notice } from "../native.js";
import type { ClientV2 } from "./history.js";
import type { Choice, Element, Renderer } from "./ui.js";

interface Location {
  directory: string;
}

export type Send = (input: { sessionID: string; text?: string }) => Promise<unknown>;

/** The client for `RPC` in `server/rpc.js`. */
export interface Rpc {
  request(envelope: object, options: { location: Location }): Promise<Reply>;
  notices(nothing: object, options: { location: Location }): Promise<{ notices: Notice[] }>;
  events: { on(name: "notice", listener: (event: { data: Notice & Location }) => void): () => void };
}

interface Theme {
  text: {
    base: unknown;
    muted: unknown;
    feedback: Record<"success" | "info" | "warning" | "error", { base: unknown }>;
  };
  background: { base: unknown };
  surface(name: "dialog"): Theme;
}

export interface Context {
  location?: Location;
  renderer: Renderer;
  theme: Theme;
  client: ClientV2 & {
    rpc(definition: object): Rpc;
    session: { command: Send; create(input: { location: Location }): Promise<{ id: string }> };
  };
  data: {
    on(type: string, listener: () => void): () => void;
    location: { default(): Location };
    /** `prompt` is what the composer calls. It outlives a reconnection, which replaces `client`. */
    session: { root(id: string): string; prompt: Send };
  };
  keymap: { layer(make: () => { mode: string; commands: object[] }): void };
  ui: {
    toast: { show(toast: { title: string; variant: string; message: string }): void };
    slot(claim: { append: string; render(): Element }): void;
    router: { current(): { type: string; sessionID: string }; navigate(route: object): void };
    dialog: {
      show(render: () => Element, onClose: () => void): void;
      set(options: { size: "large" }): void;
      clear(): void;
      prompt(options: { title: string }): Promise<string | undefined>;
      select<T>(options: { title: string; options: Choice<T>[]; current?: T }): Promise<T | undefined>;
    };
  };
}
