import { Command } from 'commander'
import { messageOf, UserError } from '../../platform/errors.ts'

export interface OpenFlags {
  browser?: string
  config?: string
  configFile?: string
  env?: string
  expose?: string
  port?: string
  e2e?: boolean
  component?: boolean
}

/** Reads the arguments of `cypress open`, which starts here through its module API. */
export function parseOpenArguments(args: string[]): OpenFlags {
  const command = new Command()
    .option('-b, --browser <name>')
    .option('-c, --config <settings>')
    .option('-C, --config-file <file>')
    .option('-e, --env <values>')
    .option('-x, --expose <values>')
    .option('-p, --port <port>')
    .option('--e2e')
    .option('--component')
    .helpOption(false)
    .configureOutput({ outputError() {} })
    .exitOverride()
  try {
    command.parse(args, { from: 'user' })
  } catch (error) {
    const known = command.options.map(({ long }) => long).join(' ')
    throw new UserError(`${messageOf(error).replace(/^error: /, '')}\nAfter \`open --\`, Cypress takes: ${known}`)
  }
  const flags = command.opts<OpenFlags>()
  if (flags.e2e && flags.component) throw new UserError('Pass --e2e or --component, not both.')
  return flags
}
