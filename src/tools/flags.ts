import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { commonParams, type Param, type Params, type Tool } from './tool.ts'

export const flagOf = (name: string) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`

export const paramsOf = (tool: Tool): Params => ({ ...tool.params, ...commonParams })

function parseValue({ type, choices }: Param, text: string, previous: unknown): unknown {
  const value = choices ? choices.find((choice) => choice === text.toLowerCase()) : text
  if (value === undefined) throw new InvalidArgumentError(`Use one of: ${choices!.join(', ')}.`)
  if (type === 'list') return [...((previous as string[] | undefined) ?? []), value]
  if (type !== 'number') return value
  if (!text.trim() || !(Number(text) >= 0)) throw new InvalidArgumentError('Use a number, 0 or more.')
  return Number(text)
}

/** Declares `params` on a command, and returns what reads their values after it has parsed. */
export function declareParams(command: Command, params: Params): () => Record<string, unknown> {
  const positional: string[] = []
  for (const [name, param] of Object.entries(params)) {
    const help = param.choices ? `${param.choices.join(' | ')}. ${param.help}` : param.help
    const parse = (text: string, previous: unknown) => parseValue(param, text, previous)
    if (param.positional) {
      positional.push(name)
      command.addArgument(new Argument(`[${name}${param.type === 'list' ? '...' : ''}]`, help).argParser(parse))
    } else if (param.type === 'boolean') {
      command.addOption(new Option(flagOf(name), help))
    } else {
      command.addOption(
        new Option(`${flagOf(name)} <${param.type === 'number' ? 'n' : 'text'}>`, help).argParser(parse),
      )
    }
  }
  function valueOf(name: string) {
    if (positional.includes(name)) return command.processedArgs[positional.indexOf(name)]
    if (!/^no[A-Z]/.test(name)) return command.opts()[name]
    // Commander reads `--no-x` as "x is false".
    return command.opts()[name[2]!.toLowerCase() + name.slice(3)] === false || undefined
  }
  return () => {
    const entries = Object.keys(params).map((name) => [name, valueOf(name)])
    return Object.fromEntries(
      entries.filter(([, value]) => (value !== undefined && value.length !== 0) || value === ''),
    )
  }
}
