// What the flows are written against, and what each OpenCode generation supplies for it.

export type Tone = "plain" | "muted" | "good" | "warning" | "error";

/** The text wraps, and the labels of a report line up. */
export interface Row {
  label?: string;
  text: string;
  tone?: Tone;
}

export interface Report {
  title: string;
  sections: { heading?: string; rows: Row[] }[];
}

export interface Choice<T> {
  title: string;
  value: T;
  description?: string;
}

export interface Progress {
  update(text: string): void;
  /** Escape aborts it. */
  signal: AbortSignal;
}

export interface Command {
  /** Without the slash. */
  name: string;
  title: string;
  run(): void;
}

/** What is always on screen. */
export interface FooterAndSidebar {
  footer: { mark: string; text: string; tone: Tone };
  sidebar: Row[];
}

/** Escape gives `undefined`, or `false` from `confirm`. Text is shown as given: the engine cleans it. */
export interface Ui {
  select<T>(options: { title: string; choices: Choice<T>[]; current?: T }): Promise<T | undefined>;
  prompt(options: {
    title: string;
    description?: string;
    placeholder?: string;
    value?: string;
  }): Promise<string | undefined>;
  /** A list that `find` fills again as the user types. */
  search<T>(options: {
    title: string;
    placeholder: string;
    value: string;
    find(text: string, signal: AbortSignal): Promise<{ choices: Choice<T>[]; note?: string }>;
  }): Promise<T | undefined>;
  secret(options: { title: string; description?: string }): Promise<string | undefined>;
  /** With `cautious`, Enter alone declines. */
  confirm(options: {
    title: string;
    message: string;
    yes?: string;
    no?: string;
    cautious?: boolean;
  }): Promise<boolean>;
  /** Says whether it was left by Enter, whose effect `action` names. */
  report(report: Report, action?: string): Promise<boolean>;
  /** Stays open until `work` settles, and gives its result even after Escape. `link` can be copied. */
  progress<T>(
    options: { title: string; text: string; link?: string },
    work: (progress: Progress) => Promise<T>,
  ): Promise<T>;
  toast(level: "info" | "success" | "warning" | "error", message: string): void;
  /** Asks the terminal to put `text` on the clipboard. False if it is known not to. */
  copy(text: string): boolean;
  /** The open chat, or the person's own chat while a subagent's is open. */
  chat(): string | undefined;
  /** Creates an empty chat and opens it. */
  newChat(): Promise<void>;
  commands(commands: Command[]): void;
  /** Mounts the footer item and the sidebar section, and gives the function that fills them. */
  slots(): (shown: FooterAndSidebar) => void;
  /** Calls `listener` now, and whenever another chat is opened. Gives the function that stops it. */
  onChat(listener: () => void): () => void;
}

export interface Body {
  type: string;
  [field: string]: unknown;
}

/** Rejects with a message for the user, or with the signal's reason. The results are in `src/tui_api`. */
// biome-ignore lint/suspicious/noExplicitAny: each request has a result of its own
export type Request = (body: Body, signal?: AbortSignal) => Promise<any>;

/** One of OpenTUI's renderables. The members are a scroll box's. */
export interface Element {
  scrollTop: number;
  scrollHeight: number;
  viewport: { height: number };
  scrollBy(lines: number): void;
}

/** The host's own copies of `solid-js` and `@opentui/solid`, as one object. */
export interface Solid {
  createElement(tag: string): Element;
  insert(parent: Element, children: unknown): void;
  setProp(element: Element, name: string, value: unknown): void;
  createSignal<T>(value: T): [() => T, (value: T) => void];
  createRenderEffect(effect: () => void): void;
  createRoot<T>(run: (dispose: () => void) => T): T;
  untrack<T>(run: () => T): T;
  onCleanup(cleanup: () => void): void;
  useTerminalDimensions(): () => { width: number; height: number };
}

export interface Input {
  preventDefault(): void;
  stopPropagation(): void;
}

export interface Key extends Input {
  name: string;
  sequence: string;
  ctrl: boolean;
  meta: boolean;
}

export interface Paste extends Input {
  bytes: Uint8Array;
}

export interface Renderer {
  keyInput: Keyboard;
  copyToClipboardOSC52(text: string): boolean;
}

interface Keyboard {
  prependListener(event: "keypress", listener: (key: Key) => void): void;
  prependListener(event: "paste", listener: (paste: Paste) => void): void;
  off(event: string, listener: (input: never) => void): void;
}

/** One generation of OpenCode. */
export interface Host extends Pick<Ui, "select" | "prompt" | "toast" | "chat" | "newChat" | "commands"> {
  solid: Solid;
  renderer: Renderer;
  /** The theme's colour. Reactive. */
  color(role: Tone | "accent" | "panel"): unknown;
  /** Shows a dialog in place of any other. `onClose` is called however it goes. */
  show(render: () => Element, onClose: () => void): void;
  /** Makes the dialog that is being rendered wide. */
  widen(): void;
  /** The blank columns at each side of the host's own dialogs. */
  inset: number;
  clear(): void;
  footer(render: () => Element): void;
  sidebar(render: () => Element): void;
}
