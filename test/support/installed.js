import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { createProject, repo } from './project.js'

/** A project that has cyscope among its packages. `cypress(args)` calls its Cypress, as `npx cypress` would. */
export function createProjectWithCyscope(files, { modules = join(repo, 'node_modules'), env } = {}) {
  const project = createProject(files, { modules: null, env })
  const own = join(project.dir, 'node_modules')
  mkdirSync(own, { recursive: true })
  symlinkSync(repo, join(own, 'cyscope'), 'junction')
  for (const name of ['cypress', 'typescript']) symlinkSync(join(modules, name), join(own, name), 'junction')
  const cypress = (args, moreEnv) =>
    new Promise((resolve) => {
      const options = { cwd: project.dir, env: { ...project.env, ...moreEnv } }
      execFile(process.execPath, [join(own, 'cypress/bin/cypress'), ...args], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      )
    })
  return { ...project, cypress }
}
