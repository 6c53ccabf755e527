// The parts of a chat's history that `chat-history.js` reads, in both OpenCode generations.

export interface Part {
  type: string;
  id?: string;
  text?: string;
  synthetic?: boolean;
  ignored?: boolean;
  /** A tool's name and its call's id on 1.x. 2.x has `name` and `id`. */
  tool?: string;
  callID?: string;
  name?: string;
  state?: {
    input?: unknown;
    output?: unknown;
    error?: unknown;
    content?: { text?: string }[];
    /** A subagent's chat. */
    metadata?: { sessionID?: string; sessionId?: string };
  };
}

export interface MessageV1 {
  info: { id: string; role: string; time: object; parentID?: string; summary?: unknown };
  parts: Part[];
}

export interface MessageV2 {
  id: string;
  type: string;
  time: object;
  text?: string;
  content?: Part[];
  previous?: unknown;
  summary?: string;
  /** Of a shell command that the person ran. */
  command?: string;
  output?: unknown;
  files?: { mime?: string; data?: string }[];
}

export interface Slim {
  parts?: Part[];
  [field: string]: unknown;
}
