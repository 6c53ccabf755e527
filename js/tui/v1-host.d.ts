// The parts of OpenCode 1.x's TUI plugin interface that the adapter uses.

import type { ClientV1 } from "./history.js";
import type { Choice, Element, Renderer } from "./ui.js";

export interface Api {
  renderer: Renderer;
  theme: { current: Record<string, unknown> };
  state: {
    /** Empty until the TUI has heard from its server. */
    path: { directory: string; worktree: string };
    session: { get(id: string): { parentID?: string } | undefined };
  };
  route: {
    current: { name: string; params?: { sessionID: string } };
    navigate(name: string, params: object): void;
  };
  client: ClientV1 & {
    session: { create(body: object, options: { throwOnError: true }): Promise<{ data: { id: string } }> };
  };
  event: { on(type: string, listener: () => void): void };
  lifecycle: { onDispose(cleanup: () => unknown): void };
  keymap: { registerLayer(layer: { commands: object[] }): void };
  slots: { register(plugin: { order: number; slots: Record<string, () => Element> }): void };
  ui: {
    toast(toast: { title: string; variant: string; message: string }): void;
    dialog: {
      replace(render: () => unknown, onClose: () => void): void;
      clear(): void;
      setSize(size: "large"): void;
    };
    DialogPrompt(properties: {
      title: string;
      description(): Element;
      onConfirm(value: string): void;
    }): Element;
    DialogSelect<T>(properties: {
      title: string;
      options: Choice<T>[];
      current?: T;
      onSelect(choice: Choice<T>): void;
    }): Element;
  };
}
