import { Command, CommanderError } from 'commander'
import { version } from '../../package.json'
import { Client } from '../daemon/client.ts'
import { mcpParams } from '../mcp/params.ts'
import { UserError } from '../platform/errors.ts'
import { findProject } from '../platform/paths.ts'
import { declareParams, paramsOf } from '../tools/flags.ts'
import { tools } from '../tools/index.ts'
import type { Answer } from '../tools/pipeline.ts'
import type { Tool } from '../tools/tool.ts'
import { progressLine } from './progress.ts'

interface GlobalFlags {
  project?: string
  cwd?: string
  json?: boolean
  daemon: boolean
}

const print = ({ text }: Answer) => void process.stdout.write(`${text}\n`)

const rootOf = (flags: GlobalFlags) => findProject(process.cwd(), flags.project ?? flags.cwd)

function clientFor(root: string, flags: GlobalFlags, lasting: boolean): Client {
  const inCi = !['', '0', 'false'].includes(process.env.CI?.toLowerCase() ?? '')
  return new Client(root, { daemon: flags.daemon && !inCi, lasting })
}

/** Where nothing can open it, the reply still names the file. */
async function openFile(file: string): Promise<void> {
  // As a CommonJS `import()`, the build would take the whole of this ES module for its default export.
  const { default: open } = require('open') as typeof import('open')
  ;(await open(file)).on('error', () => {})
}

async function callTool(tool: Tool, args: Record<string, unknown>, flags: GlobalFlags): Promise<number> {
  const client = clientFor(rootOf(flags), flags, false)
  const progress = progressLine()
  const cancel = new AbortController()
  // A second Ctrl-C finds no listener and ends the process at once.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cancel.abort())
  const show = (answer: Answer) => {
    progress.clear()
    print(answer)
    for (const line of answer.annotations ?? []) process[flags.json ? 'stderr' : 'stdout'].write(`${line}\n`)
  }
  try {
    const answer = await client.call(
      { tool: tool.name, args, json: flags.json, via: 'cli', cwd: process.cwd(), env: process.env },
      { signal: cancel.signal, progress: progress.show, interim: show },
    )
    show(answer)
    if (answer.open && !flags.json) await openFile(answer.open)
    if (!answer.ask || flags.json || !process.stdin.isTTY || !process.stdout.isTTY) return answer.exit
    const { confirm } = await import('./confirm.ts')
    return (await confirm(answer.ask)) ? await callTool(tool, { ...args, yes: true }, flags) : answer.exit
  } finally {
    await client.close()
  }
}

export async function main(argv: string[]): Promise<number> {
  let exit = 0
  const program = new Command('cyscope')
    .description('Run Cypress tests, drive a live app, and ask what the browser did.')
    .version(version)
    .option('--project <dir>', 'The project. Default: the nearest folder with a Cypress config')
    .option('--cwd <dir>', 'The same as --project')
    .option('--json', 'Print JSON')
    .option('--no-daemon', 'Work in this process and leave nothing running. The default when CI is set')
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError() {} })
    .exitOverride()

  function addCommand(name: string, description: string, tool: Tool, fixed: Record<string, string> = {}) {
    const command = program.command(name).description(description)
    // Declaring the options of every command would be a tenth of a call's time.
    if (!argv.includes(name)) return
    const params = Object.entries(paramsOf(tool)).filter(([param]) => !(param in fixed))
    const read = declareParams(command, Object.fromEntries(params))
    command.action(async () => void (exit = await callTool(tool, { ...read(), ...fixed }, program.opts())))
  }

  for (const tool of tools) addCommand(tool.name, tool.description, tool)
  for (const tool of tools) {
    const { commandsFrom: param } = tool
    for (const choice of param ? tool.params[param]!.choices! : []) {
      addCommand(choice, `The same as \`${tool.name} ${choice}\``, tool, { [param!]: choice })
    }
  }
  const mcp = program.command('mcp').description('Serve the tools over MCP, on stdio unless --http.')
  const readMcpFlags = declareParams(mcp, mcpParams)
  mcp.action(async () => {
    const flags = program.opts<GlobalFlags>()
    const { serve } = await import('../mcp/serve.ts')
    await serve(rootOf(flags), (root) => clientFor(root, flags, true), { ...readMcpFlags(), json: flags.json })
  })

  try {
    await program.parseAsync(argv, { from: 'user' })
    return exit
  } catch (error) {
    if (error instanceof CommanderError && /help|version/.test(error.code)) return error.exitCode && 2
    const fault =
      error instanceof CommanderError
        ? new UserError(`${error.message.replace(/^error: /, '')}\nAdd --help to see the usage.`)
        : error
    const { errorReply, toAnswer } = await import('../tools/pipeline.ts')
    print(toAnswer(errorReply(fault), { env: process.env, json: argv.includes('--json'), args: {} }))
    return 2
  }
}
