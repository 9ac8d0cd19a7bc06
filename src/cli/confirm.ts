import { createInterface } from 'node:readline'

/** Asks on the terminal. Ctrl-C, Ctrl-D and any answer but yes are a no. */
export function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  return new Promise<boolean>((resolve) => {
    terminal.once('close', () => resolve(false))
    terminal.question(`${question} [y/N] `, (answer) => resolve(/^y(es)?$/i.test(answer.trim())))
  }).finally(() => terminal.close())
}
