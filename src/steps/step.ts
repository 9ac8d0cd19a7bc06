import type { Json } from '../trace/events.ts'
import type { Subject } from '../trace/page.ts'

/** A parsed step. Its parameters are already replaced by their values. */
export interface Step {
  /** One word, or two for `expect text` and the like. */
  verb: string
  args: string[]
  flags?: Record<string, string | true>
  /** The environment variables that it refers to, with their values. */
  env?: Record<string, string>
  /** Such as `login.flow:3`, for a step that came from a flow. */
  origin?: string
}

export interface RequestSummary {
  method: string
  url: string
  /** CDP's resource type in lower case. */
  kind: string
  status?: number
  error?: string
  /** No answer has come yet. */
  open: boolean
  /** It got no answer, or one of 400 and up, and no ignore rule hides it. */
  failed: boolean
  ignored?: boolean
  sent?: string
  answer?: string
}

export interface PageError {
  kind: 'exception' | 'console' | 'browser'
  text: string
  /** Set for a promise that nothing caught. */
  rejection?: boolean
  /** `file:line` in the project, or else in the script that was served. */
  at?: string
  /** Who raised it when not the page: `worker`, `main`. */
  from?: string
}

/** What the app did since some moment. */
export interface Activity {
  requests: RequestSummary[]
  errors: PageError[]
  /** Dialogs, new tabs and downloads, each in a few words. */
  notices: string[]
  /** Errors and failed requests that an ignore rule hid. */
  ignored: number
  /** Errors and failed requests that are too old or too many to be listed. */
  unlisted: number
}

/** What an action caused. */
export interface Effects extends Activity {
  /** Set when the page is now at another URL, or was loaded anew. */
  navigation?: { url: string; title: string; loaded: boolean }
  /** The first lines of visible text that came and went, and how many did in all. */
  changes: { added: string[]; removed: string[]; count: number }
}

/** What a verb has to say when it passes. */
export interface Result {
  /** A few words for the step's line. */
  note?: string
  /** Lines below the step's line. */
  output?: string
  value?: Json
  /** A PNG, in base64. */
  image?: string
}

export interface Outcome extends Result {
  /** The step as it may be shown: a typed secret is masked. */
  step: Step
  /** Its number in the session's trace. Steps that touch no page have none. */
  n?: number
  durationMs: number
  /** A stable selector for the element that it used, as `cy.get` takes it. */
  selector?: string
  /** The shadow hosts and frames that hold it, from the outside in. */
  through?: { kind: 'shadow' | 'frame'; selector: string }[]
  subject?: Subject
  effects?: Effects
  /** `couldNotRun` means that the fault lies with the step or the browser, not with the app. */
  failure?: { message: string; evidence: string[]; couldNotRun?: boolean }
}

/** The app did not do what a step needed. `evidence` is lines that help to see why. */
export class StepFailure extends Error {
  override name = 'StepFailure'

  constructor(
    message: string,
    readonly evidence: string[] = [],
  ) {
    super(message)
  }
}
