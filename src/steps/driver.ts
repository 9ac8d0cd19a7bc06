import type { Found, PageApi } from '../recorder/live/api.ts'
import type { Json } from '../trace/events.ts'
import type { PageState, Subject } from '../trace/page.ts'
import type { Keystroke } from './keys.ts'
import type { Activity, Effects, Outcome, Step } from './step.ts'

export const LAST_ACTION = 'last-action'

export interface Point {
  x: number
  y: number
}

/** Real input, as a person's would arrive. */
export interface Input {
  /** Where the element that was found last lies in the window. */
  pointOf(found: Found): Promise<Point>
  move(to: Point): Promise<void>
  /** False when the element had moved, and the click was kept from the app. */
  click(at: Point, how: { button: 'left' | 'right'; count: number }): Promise<boolean>
  /** `findEnd` runs while the button is down, since a drop zone may appear only then. */
  drag(from: Point, findEnd: () => Promise<Point>): Promise<void>
  press(stroke: Keystroke): Promise<void>
  insertText(text: string): Promise<void>
  /** Gives files to the input that was found last, or to the chooser that `open` brings up. */
  setFiles(paths: string[], open?: () => Promise<unknown>): Promise<void>
}

export interface NetworkRule {
  pattern: string
  method?: string
  /** Absent for a block. */
  answer?: { status: number; body: string; delayMs: number }
}

export interface Emulation {
  screen?: { width: number; height: number; scale?: number; mobile?: boolean; userAgent?: string }
  scheme?: string
  locale?: string
  timezone?: string
  network?: { offline: boolean; latencyMs: number; kbps: number }
}

export interface Evaluation {
  value: Json | undefined
  truthy: boolean
}

/** What the verbs need of a browser. */
export interface Driver {
  readonly input: Input
  readonly recorder: Recorder
  readonly url: string
  /** Calls the script in the current frame. */
  page<Method extends keyof PageApi>(
    method: Method,
    ...args: Parameters<PageApi[Method]>
  ): Promise<Awaited<ReturnType<PageApi[Method]>>>
  /** A throw of the code is a `StepFailure`. */
  evaluate(code: string, options: { timeoutMs: number; inMain?: boolean }): Promise<Evaluation>
  /** Opens a URL, reloads (0), or moves through the history by that many entries. */
  navigate(to: string | number, timeoutMs: number): Promise<void>
  /** Waits for what was started since a mark: requests, short timers and a frame. */
  settle(mark: string, timeoutMs: number): Promise<void>
  activity(sinceMark: string): Promise<Activity>
  mark(name: string): void
  answerDialog(answer: { accept: boolean; text?: string }): Promise<void>
  changeRules(change: (rules: NetworkRule[]) => NetworkRule[]): Promise<void>
  emulate(changes: Emulation): Promise<void>
  /** Reads storage and cookies, and writes them to the trace. */
  state(): Promise<PageState>
  clearCookies(keep: (name: string) => boolean): Promise<number>
  outline(options: { inTarget: boolean; diff: boolean }): Promise<string>
  /** A PNG, in base64. */
  screenshot(): Promise<string>
  selectorOf(subject: Subject): Pick<Outcome, 'selector' | 'through'>
  targets(): Promise<string[]>
  /** Each gives false when nothing fits `which`. */
  useTab(which: string, close: boolean): Promise<boolean>
  useFrame(which: string): Promise<boolean>
}

/** The frame around each step, which writes it to the trace. */
export interface Recorder {
  begin(step: Step, isAction: boolean): Promise<void>
  /** From now on, `value` is redacted, and a saved flow refers to `variable` in its place. */
  keepSecret(value: string, variable: string): void
  /** Gives the step's number. */
  announce(step: Step): number
  /** `original` is the step with nothing masked. A failed check gets the effects of the last action. */
  end(outcome: Outcome, original: Step, kind: 'action' | 'check' | 'setup' | 'read'): Promise<Effects | undefined>
}

export type WayIn =
  | { kind: 'launch'; browser?: string; headed?: boolean; profile?: string }
  | { kind: 'attach'; port: number; target?: string; inspect?: number }
  | { kind: 'electron'; app: string; args: string[]; binary?: string; target?: string }

/** The session that a call names, which may not have started yet. */
export interface Sessions {
  /** Starts the session in its default way if need be. */
  driver(): Promise<Driver>
  /** Gives the reason that its target was chosen. */
  start(way: WayIn): Promise<string>
  end(how: 'close' | 'detach'): Promise<string>
  list(): string[]
  /** The steps that passed since it started or was last saved, as a flow repeats them. */
  doneSteps(): Step[]
  markSaved(): void
}
