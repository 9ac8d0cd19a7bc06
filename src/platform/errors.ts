/** A problem that the caller can fix. The message says how. */
export class UserError extends Error {
  override name = 'UserError'

  /** `detail` is text from outside, such as a compiler's output, and is shown as data. */
  constructor(
    message: string,
    readonly detail?: string,
  ) {
    super(message)
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

/** Such as `ENOENT`. */
export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code
