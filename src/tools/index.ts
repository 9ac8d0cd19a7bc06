import { UserError } from '../platform/errors.ts'
import { explore } from './explore/tool.ts'
import { exportTool } from './export/tool.ts'
import { help } from './help/tool.ts'
import { doTool } from './do/tool.ts'
import { dom } from './dom/tool.ts'
import { probe } from './probe/tool.ts'
import { project } from './project/tool.ts'
import { results } from './results/tool.ts'
import { run } from './run/tool.ts'
import { screenshot } from './screenshot/tool.ts'
import { source } from './source/tool.ts'
import { timeline } from './timeline/tool.ts'
import type { Tool } from './tool.ts'

export const tools: Tool[] = [
  // One per line, in the order that clients list them.
  run,
  results,
  timeline,
  dom,
  screenshot,
  exportTool,
  doTool,
  probe,
  source,
  explore,
  project,
  help,
]

export function findTool(name: string): Tool {
  const tool = tools.find((each) => each.name === name)
  if (!tool) throw new UserError(`There is no tool ${name}. The tools are ${tools.map((t) => t.name).join(', ')}.`)
  return tool
}
