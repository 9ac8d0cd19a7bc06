import { UserError } from '../platform/errors.ts'
import type { Tool } from '../tools/tool.ts'

const onlyReads = (tool: Tool, args: Record<string, unknown>) => tool.readOnly || !!tool.readOnlyWhen?.(args as never)

/** The tools as a read-only server lists them: without those, and those choices, that it would refuse. */
export function readOnlyTools(tools: Tool[]): Tool[] {
  return tools
    .filter((tool) => tool.readOnly || tool.readOnlyWhen)
    .map((tool) => {
      const params = Object.entries(tool.params).map(([name, param]) => {
        const allowed = (choice: string) => onlyReads(tool, { [name]: param.type === 'list' ? [choice] : choice })
        const choices = param.choices?.filter(allowed)
        return [name, choices?.length ? { ...param, choices } : param]
      })
      return { ...tool, readOnly: true, params: Object.fromEntries(params) }
    })
}

export function assertOnlyReads(tool: Tool, args: Record<string, unknown>): void {
  if (onlyReads(tool, args)) return
  throw new UserError(
    `This call of ${tool.name} would run code or change something, and the server was started with --read-only.`,
  )
}
