import { Command, CommanderError } from 'commander'
import { split } from 'shlex'
import { z } from 'zod'
import { messageOf, UserError } from '../platform/errors.ts'
import { declareParams, flagOf, paramsOf } from '../tools/flags.ts'
import type { Param, Params, Tool } from '../tools/tool.ts'

const listedParams = (tool: Tool) => Object.entries(tool.params).filter(([, param]) => !param.rare)

/** What the CLI takes before or after any command, and MCP in `options`. */
const callParams: Params = { project: { type: 'string', help: '' }, json: { type: 'boolean', help: '' } }

export function inputSchema(tool: Tool) {
  const properties = listedParams(tool).map(([name, { type, choices, help }]) => {
    const value = { type: type === 'list' ? 'string' : type, ...(choices && { enum: choices }) }
    return [
      name,
      { ...(type === 'list' ? { type: 'array', items: value } : value), ...(help && { description: help }) },
    ]
  })
  return { type: 'object' as const, properties: Object.fromEntries([...properties, ['options', { type: 'string' }]]) }
}

function validator({ type, choices }: Param): z.ZodType {
  if (type === 'number') return z.number().nonnegative()
  if (type === 'boolean') return z.boolean()
  const text = choices ? z.enum(choices) : z.string()
  return type === 'list' ? z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(text)) : text
}

function parseOptions(tool: Tool, options: string): Record<string, unknown> {
  const flags = Object.entries({ ...paramsOf(tool), ...callParams }).filter(([, param]) => !param.positional)
  const command = new Command(tool.name)
    .helpOption(false)
    .configureOutput({ outputError() {} })
    .exitOverride()
  const read = declareParams(command, Object.fromEntries(flags))
  try {
    command.parse(split(options), { from: 'user' })
    return read()
  } catch (error) {
    const problem = error instanceof CommanderError ? error.message.replace(/^error: /, '') : messageOf(error)
    const known = flags.map(([name]) => flagOf(name)).join(' ')
    throw new UserError(`In options: ${problem}\n${tool.name} takes: ${known}`)
  }
}

/** The arguments of an MCP call, with those in `options` among the rest. */
export function parseArguments(tool: Tool, given: unknown): Record<string, unknown> {
  const shape = Object.fromEntries(listedParams(tool).map(([name, param]) => [name, validator(param).nullish()]))
  const parsed = z.strictObject({ ...shape, options: z.string().nullish() }).safeParse(given ?? {})
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ')
    const keys = [...Object.keys(shape), 'options'].join(', ')
    throw new UserError(`${problems}. ${tool.name} takes ${keys}; \`help ${tool.name}\` lists what goes in options.`)
  }
  const { options, ...listed } = parsed.data
  const isGiven = (value: unknown) => value != null && value !== '' && !(Array.isArray(value) && value.length === 0)
  return {
    ...Object.fromEntries(Object.entries(listed).filter(([, value]) => isGiven(value))),
    ...parseOptions(tool, options ?? ''),
  }
}
