import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { messageOf } from '../../../platform/errors.ts'
import { builtFile, insideProject } from '../../../platform/paths.ts'
import type { Editor } from './editors.ts'
import { readExactly } from './files.ts'
import { json } from './json.ts'
import { launchFor } from './launch.ts'
import { register, type Change } from './register.ts'
import { toml } from './toml.ts'

export type Step = Change & { file: string; what: string }

/** `home` is given when the user's own files may change. */
export interface Scope {
  root: string
  home?: string
}

function step(file: string, what: string, { root, home }: Scope, plan: (text: string) => Change): Step {
  try {
    // A project's `.cursor` may be a link to the user's.
    if (!home) insideProject(root, file)
    return { file, what, ...plan(readExactly(file)) }
  } catch (error) {
    return { file, what, state: 'failed', reason: messageOf(error).replace(/\. Use a path inside it.*/, '') }
  }
}

/** Nothing for an editor that has only a file in the user's home, unless that may change. */
export function serverStep(editor: Editor, scope: Scope): Step[] {
  const userFile = scope.home && editor.userFile
  const named = userFile || editor.projectFile
  if (!named) return []
  const file = resolve(scope.root, named)
  const launch = launchFor(editor, scope.root, !!userFile)
  const format = file.endsWith('.toml') ? toml : json
  const planned = step(file, editor.name, scope, (text) => register(text, format, editor.key ?? 'mcpServers', launch))
  return [planned.state === 'failed' ? { ...planned, launch } : planned]
}

export function skillSteps(editors: Editor[], scope: Scope): Step[] {
  const path = join('skills', 'cyscope', 'SKILL.md')
  const skill = readFileSync(builtFile(join('..', path)), 'utf8')
  const words = (text: string) => text.trim().split(/\s+/).join(' ')
  return [...new Set(editors.flatMap(({ skills }) => skills ?? []))].map((folder) =>
    step(join(scope.home ?? scope.root, folder, path), 'agent skill', scope, (text) =>
      text.trim() ? { state: words(text) === words(skill) ? 'unchanged' : 'custom' } : { state: 'add', text: skill },
    ),
  )
}
