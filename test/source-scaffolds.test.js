import { execFile } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { repo } from './support/project.js'
import { sourceApp } from './support/source-app.js'

const modules = join(repo, 'node_modules')

function scaffold(name, args, cwd) {
  const { bin } = JSON.parse(readFileSync(join(modules, name, 'package.json'), 'utf8'))
  return promisify(execFile)(process.execPath, [join(modules, name, bin[name] ?? bin), ...args.split(' ')], { cwd })
}

test("a monorepo of apps made by their frameworks' own scaffolders", async () => {
  const project = sourceApp({})
  await scaffold('create-vue', 'vue --router --ts', project.dir)
  await scaffold('sv', 'create svelte --template demo --types ts --no-add-ons --no-install', project.dir)
  // create-next-app asks the registry for updates when it runs, so its template is copied.
  cpSync(join(modules, 'create-next-app/dist/templates/default/ts'), join(project.dir, 'next'), { recursive: true })

  const { routes, skipped, unresolved } = await project.json('source', 'routes')
  expect(routes.map(({ path, file }) => `${path} ${file}`)).toEqual([
    '/ next/pages/index.tsx',
    '/api/hello next/pages/api/hello.ts',
    '/ svelte/src/routes/+page.svelte',
    '/about svelte/src/routes/about/+page.svelte',
    '/sverdle svelte/src/routes/sverdle/+page.svelte',
    '/sverdle/how-to-play svelte/src/routes/sverdle/how-to-play/+page.svelte',
    '/ vue/src/views/HomeView.vue',
    '/about vue/src/views/AboutView.vue',
  ])
  expect([...skipped, ...unresolved]).toEqual([])
  const forms = await project.json('source', 'forms', '/sverdle', '--app', 'svelte')
  expect(forms.routes[0].forms).toMatchObject([{ method: 'POST', action: '?/enter' }])
})
