// Generated from src/binding by "npm run build:native". Do not edit.

export declare class Engine {
  /** Opens nothing and starts nothing. `onNotice` gets what the user should be told. */
  constructor(options: EngineOptions, onNotice: (arg: Notice) => void)
  /** Installs the skill. Shortly afterwards, what earlier runs left is sent. */
  start(): Promise<void>
  /** Stores a prompt, and chooses the memory that follows it. */
  prompt(prompt: Prompt): Promise<void>
  /** What a model request carries. It never waits for the network. */
  step(step: Step): Promise<Injection>
  /** Another plugin cut the recalls of `turns` from a request. `left` is all the memory that it kept. */
  pruned(chat: Chat, turns: Array<string>, left: string): Promise<void>
  /** Learns a chat's secrets from its messages: a JSON list, in the form of the host's exports. */
  readHistory(chat: Chat, messages: string): Promise<void>
  /** Call it before a fork's first prompt. `origins` are the chats that it may have been copied from. */
  forked(chat: string, origins: Array<string>): Promise<void>
  /** The person has undone the message `first` and all after it, or with null, has redone everything. */
  undone(chat: string, first?: string | undefined | null): Promise<void>
  /** The host has removed a message for good, and `withLater`, all after it. */
  messageRemoved(chat: string, id: string, withLater?: boolean | undefined | null): Promise<void>
  /** A message of the host's own, such as the report of a subagent in the background. */
  hostSaid(chat: string, id: string, text: string): Promise<void>
  /** The texts with every forgotten fact removed, or null if they could not be checked. */
  withhold(texts: Array<string>): Promise<string[] | null>
  /** The memory worth carrying into a compaction's summary. */
  compacting(chat: Chat): Promise<string | null>
  compacted(chat: string): Promise<void>
  toolRan(run: ToolRun): Promise<void>
  /** One finished text part of an assistant message. */
  replyText(chat: string, messageId: string, partId: string, text: string): void
  replyEnded(chat: string, messageId: string, event: string): Promise<void>
  turnEnded(chat: string, event: string): Promise<void>
  chatDeleted(chat: string): Promise<void>
  shellEnv(): Promise<Record<string, string>>
  tools(): Array<ToolDefinition>
  /** What a call would write, to put to the host's permission rules first. */
  toolWrite(name: string, args: unknown): string | null
  callTool(call: ToolCall): Promise<ToolOutcome>
  cancelTool(id: string): void
  /** Tells the user, once, of a hook that failed. */
  reportFault(cause: string): void
  /** Sends what it can for up to two seconds, and stops all background work. */
  dispose(): Promise<void>
  /** Answers one of the requests in `src/tui_api/request.rs`. */
  request(body: object): Promise<{ ok: unknown } | { error: string }>
  /**
   * Call it before `prompt` with the variables of a terminal that sent no `beforePrompt` request, or
   * null if they could not be read. Gives what that terminal should be told.
   */
  followTerminal(chat: Chat, variables?: Record<string, string> | undefined | null): Promise<string | null>
}

export interface Chat {
  id: string
  /** For a subagent, the person's own chat at the top of the chain. */
  parent?: string
}

export interface EngineOptions {
  directory: string
  /** The worktree that the host reports. */
  worktree: string
  env: Record<string, string>
  hostVersion?: string
  /** The plugin option of that name. */
  configPath?: string
  /** Scales every retry and request time limit, for fault simulations. */
  timeScale?: number
}

export interface Injection {
  /** For the end of the existing system message. */
  system?: string
  /** The memory that follows each prompt, by its id. */
  recalls: Record<string, string>
  /** `system` and the recalls that are held are left out, and still stand. */
  addsToHeld: boolean
  revision: string
  /** The chat's history must pass through `withhold`. */
  withholding: boolean
}

/** Cancels the upload of `opencode-honcho import`, and says whether there was one. */
export declare function interruptImport(): boolean

export interface Notice {
  level: 'info' | 'warning' | 'error'
  message: string
}

export interface Prompt {
  chat: Chat
  /** The host's id for the message. */
  id: string
  parts: Array<TextPart>
  /** The host does not say whether a slash command wrote this text, or which of it is attached files. */
  mayBeExpansion?: boolean
  /** The host's name for this event. */
  event: string
  /** Epoch milliseconds; now if left out. */
  createdAt?: number
}

/** Applies the built-in redaction rules. The benchmark measures them through this. */
export declare function redact(text: string): string

/**
 * Runs `opencode-honcho` on this process's standard streams, and gives its exit code.
 * `argv` leaves out the runtime and the script.
 */
export declare function runCli(argv: Array<string>, env: Record<string, string>): Promise<number>

/** A model request. */
export interface Step {
  chat: Chat
  /** The ids of its user messages, in order. */
  prompts?: Array<string>
  /** The ids of its assistant messages that called tools. */
  replies?: Array<string>
  /** As `provider/model`. */
  model?: string
  /** The `honcho_*` tools that the host offers this agent. */
  tools?: Array<string>
  /** The `revision` of an earlier step whose recalls the caller still has. */
  held?: string
  /** The messages that the engine has not read, as for `readHistory`. The step does not wait for that. */
  unread?: string
  /** Another plugin cut our system text from the last request. */
  isSystemCut?: boolean
}

/** For a prompt that is one of our slash commands with an argument, the text to send instead. */
export declare function strayCommand(prompt: string): string | null

export interface TextPart {
  text: string
  synthetic?: boolean
  ignored?: boolean
}

export interface ToolCall {
  /** Any id that is unique among running calls, for `cancelTool`. */
  id: string
  name: string
  args: unknown
  chat: Chat
  /** The `approval` that the person has granted. */
  approved?: string
}

export interface ToolDefinition {
  name: string
  description: string
  parameters: { properties: Record<string, object> }
}

/** Exactly one field is set. */
export interface ToolOutcome {
  output?: string
  /** The change to put to the person before calling again. */
  approval?: string
}

export interface ToolRun {
  chat: Chat
  callId: string
  tool: string
  args: unknown
  /** It is scanned for secrets, and never stored. */
  output?: string
  /** It threw, or exited with a status other than zero. */
  failed: boolean
}

/** The version that this addon was built as, which the loader checks. */
export declare function version(): string
