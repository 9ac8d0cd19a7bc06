import { fork } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { split } from 'shlex'
import { expect, onTestFinished, test } from 'vitest'
import { createProject, repo } from './support/project.js'

const readme = readFileSync(join(repo, 'README.md'), 'utf8')

/** The exit code and reply of each command, in the README's order. */
const EXPECTED = [
  [0, /^Changed \d+ files/],
  [1, /^FAILED 1 of 4/],
  [1, /^FAILED 1 of 1/],
  [0, /POST \/api\/quote 500/],
  [0, /aside#basket[^]*Monstera/],
  [0, /report\.html/],
  [0, /^PASSED 1/],
  [0, /Unknown coupon/],
  [0, /1 spec/],
  [0, /^OK 0 faults · 4 controls/],
  [0, /stopped/i],
]

test("the README's commands work on the example shop", async () => {
  const shop = join(repo, 'examples', 'shop')
  const app = fork(join(shop, 'server.js'), { env: { ...process.env, PORT: '0' }, silent: true })
  const [url] = await once(createInterface({ input: app.stdout }), 'line')
  const project = createProject({}, { env: { CYPRESS_BASE_URL: url } })
  onTestFinished(() => Promise.all([project.dispose(), app.kill()]))
  cpSync(shop, project.dir, {
    recursive: true,
    filter: (path) => !/node_modules|\.cyscope/.test(path.slice(shop.length)),
  })

  const replies = []
  for (const [, command] of readme.matchAll(/^npx cyscope (.*?)(?: +# .*)?$/gm)) {
    const { code, stdout } = await project.cli(...split(command))
    replies.push([code, stdout])
  }
  expect(replies, replies.join('\n')).toEqual(EXPECTED.map(([code, reply]) => [code, expect.stringMatching(reply)]))
  for (const line of readme.match(/^(?:f1|error|cause) .*/gm)) expect(replies[1][1]).toContain(line)
})

test('every link between the pages of the manual leads to a file', () => {
  const pages = ['README.md', 'CONTRIBUTING.md', ...readdirSync(join(repo, 'docs')).map((name) => join('docs', name))]
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...readFileSync(join(repo, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
        .filter(([, target]) => !existsSync(join(repo, dirname(page), target)))
        .map(([, target]) => `${page}: ${target}`),
    )
  expect(broken).toEqual([])
})
