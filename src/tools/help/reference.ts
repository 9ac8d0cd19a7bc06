import { flagOf } from '../flags.ts'
import type { Param, Tool } from '../tool.ts'

function usageOf(name: string, { type, positional }: Param): string {
  if (positional) return `[${name}${type === 'list' ? '...' : ''}]`
  return flagOf(name) + { boolean: '', number: ' N', string: ' TEXT', list: ' TEXT...' }[type]
}

/** A tool's parameters as people and `scripts/docs.mjs` read them. `key` is missing for one that goes in `options`. */
export function referenceOf({ name, description, params, commandsFrom, readOnly, readOnlyWhen }: Tool) {
  const options = Object.entries(params).map(([key, param]) => ({
    usage: usageOf(key, param),
    positional: !!param.positional,
    key: param.rare ? undefined : key,
    help: [param.choices?.join(' | '), param.help].filter(Boolean).join('. '),
  }))
  const positional = options.filter((option) => option.positional).map((option) => option.usage)
  return {
    name,
    description,
    usage: ['cyscope', name, ...positional, '[options]'].join(' '),
    commands: commandsFrom ? params[commandsFrom]!.choices! : [],
    readOnly: readOnly ? 'always' : readOnlyWhen ? 'some calls' : 'never',
    options,
  }
}

export function referenceText(tool: Tool, via: 'cli' | 'mcp'): string[] {
  const { name, description, usage, options } = referenceOf(tool)
  const line = (label: string, help: string) => `  ${label}  ${help}`.trimEnd()
  const common = '--project DIR, --json, --max-tokens N'
  const repeats = options.some((option) => option.usage.endsWith('TEXT...')) && 'Repeat a flag that shows TEXT...'
  const closing = [`Every tool also takes ${common}`, repeats].filter(Boolean).join('. ')
  if (via === 'cli') return [usage, description, ...options.map((each) => line(each.usage, each.help)), closing]
  const rare = options.filter(({ key }) => !key)
  return [
    `${name}: ${description}`,
    ...options.filter(({ key }) => key).map(({ key, help }) => line(key!, help)),
    ...(rare.length ? ['In `options`, as one string:'] : []),
    ...rare.map((each) => line(each.usage, each.help)),
    closing,
  ]
}
